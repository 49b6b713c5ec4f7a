// As much of the standard library, of React and of Angular as it takes to follow a project's own types through them.
// A member that is not listed is still known to be the library's. `Awaited`, `AwaitedEach`, `InstanceType`, `Omit`,
// `Parameters`, `Pick` and `ReturnType` are built into the evaluator.

type Partial<T> = T;
type Required<T> = T;
type Readonly<T> = T;
type NonNullable<T> = T;
type NoInfer<T> = T;
type Exclude<T, _U> = T;
type Extract<T, U> = U & T;
type Record<_K, V> = { [key: string]: V };

declare class Iterable<T> {
  /** What `for ... of` gives. */
  __element: T;
  next(): { value: T };
}
type Iterator<T> = Iterable<T>;
type IterableIterator<T> = Iterable<T>;
type Generator<T> = Iterable<T>;
type AsyncIterable<T> = Iterable<T>;
type AsyncIterableIterator<T> = Iterable<T>;
type AsyncGenerator<T> = Iterable<T>;
type ArrayLike<T> = Array<T>;
type ReadonlyArray<T> = Array<T>;
type ReadonlySet<T> = Set<T>;
type ReadonlyMap<K, V> = Map<K, V>;
type PromiseLike<T> = Promise<T>;

declare class Array<T> extends Sequence<T> {
  static from<T>(items: Iterable<T>): T[];
  static from<T, U>(items: Iterable<T>, map: (item: T, index: number) => U): U[];
  static of<T>(...items: T[]): T[];
  static isArray(value: unknown): value is unknown[];
  [index: number]: T;
  length: number;
  at(index: number): T;
  pop(): T;
  shift(): T;
  push(...items: T[]): number;
  unshift(...items: T[]): number;
  join(separator?: string): string;
  slice(): T[];
  splice(): T[];
  concat(): T[];
  reverse(): T[];
  toReversed(): T[];
  fill(): T[];
  flat(): (T[number] | T)[];
  sort(order?: (a: T, b: T) => number): T[];
  toSorted(order?: (a: T, b: T) => number): T[];
  map<U>(map: (item: T, index: number, all: T[]) => U): U[];
  flatMap<U>(map: (item: T, index: number, all: T[]) => U | U[]): U[];
  filter<S>(test: (item: T) => item is S): S[];
  filter(test: (item: T, index: number, all: T[]) => unknown): T[];
  find<S>(test: (item: T) => item is S): S;
  find(test: (item: T, index: number, all: T[]) => unknown): T;
  findLast(test: (item: T) => unknown): T;
  findIndex(test: (item: T) => unknown): number;
  findLastIndex(test: (item: T) => unknown): number;
  some(test: (item: T) => unknown): boolean;
  every(test: (item: T) => unknown): boolean;
  reduce(fold: (total: T, item: T) => T): T;
  reduce<U>(fold: (total: U, item: T) => unknown, start: U): U;
  reduceRight<U>(fold: (total: U, item: T) => unknown, start: U): U;
  entries(): Iterable<[number, T]>;
}

declare class Set<T> extends Sequence<T> {
  constructor(items?: Iterable<T>);
  add(item: T): Set<T>;
  keys(): Iterable<T>;
  entries(): Iterable<[T, T]>;
}

declare class Sequence<T> extends Iterable<T> {
  forEach(visit: (item: T) => void): void;
  values(): Iterable<T>;
}

declare class Map<K, V> extends Iterable<[K, V]> {
  constructor(entries?: Iterable<[K, V]>);
  get(key: K): V;
  set(key: K, value: V): Map<K, V>;
  forEach(visit: (value: V, key: K) => void): void;
  keys(): Iterable<K>;
  values(): Iterable<V>;
  entries(): Iterable<[K, V]>;
}

declare class WeakMap<K, V> extends Map<K, V> {}

declare class WeakRef<T> {
  constructor(target: T);
  deref(): T;
}

declare class Promise<T> {
  constructor(run: (resolve: (value: T) => void, reject: (reason: unknown) => void) => void);
  static resolve<T>(value: T): Promise<Awaited<T>>;
  static reject(): Promise<never>;
  static all<T>(values: T): Promise<AwaitedEach<T>>;
  static allSettled<T>(values: Iterable<T>): Promise<{ value: Awaited<T> }[]>;
  static race<T>(values: Iterable<T>): Promise<Awaited<T>>;
  static any<T>(values: Iterable<T>): Promise<Awaited<T>>;
  then<U>(next: (value: T) => U): Promise<Awaited<U>>;
  catch(): Promise<T>;
  finally(): Promise<T>;
}

declare const Object: {
  keys(object: unknown): string[];
  values<T>(object: T): T[string][];
  entries<T>(object: T): [string, T[string]][];
  fromEntries<T>(entries: Iterable<[string, T]>): Record<string, T>;
  assign<A, B>(target: A, source: B): A & B;
  assign<A, B, C>(target: A, first: B, second: C): A & B & C;
  create<T>(prototype: T): T;
  freeze<T>(object: T): T;
  seal<T>(object: T): T;
};

declare function structuredClone<T>(value: T): T;

interface String {
  split(): string[];
}

/** Scripts hang their own functions on it, so only what is listed is certainly the browser's. */
interface Window {
  [name: string]: unknown;
  addEventListener(): void;
  removeEventListener(): void;
  dispatchEvent(): void;
  postMessage(): void;
  fetch(): unknown;
  open(): unknown;
  close(): void;
  focus(): void;
  confirm(): boolean;
  setTimeout(): number;
  setInterval(): number;
  clearTimeout(): void;
  clearInterval(): void;
  document: Document;
  history: History;
  location: Location;
  localStorage: Storage;
  sessionStorage: Storage;
}
declare const window: Window;
declare const self: Window;
declare const global: Window;
declare const globalThis: Window;

declare module "@angular/core" {
  function inject<T>(token: new () => T): T;
}

declare module "react" {
  type FC<P> = (props: P) => unknown;
  type FunctionComponent<P> = FC<P>;
  type PropsWithChildren<P> = P;
  interface RefObject<T> {
    current: T;
  }
  type MutableRefObject<T> = RefObject<T>;
  interface Context<T> {
    __value: T;
  }
  class Component<P, S> {
    constructor(props: P);
    props: P;
    state: S;
  }
  class PureComponent<P, S> extends Component<P, S> {}
  function createContext<T>(value: T): Context<T>;
  function createRef<T>(): RefObject<T>;
  function forwardRef<T, P>(render: (props: P, ref: RefObject<T>) => unknown): FC<P>;
  function memo<T>(component: T): T;
  function useCallback<T>(callback: T): T;
  function useContext<T>(context: Context<T>): T;
  function useMemo<T>(make: () => T): T;
  function useRef<T>(value: T): RefObject<T>;
  function useState<T>(value: T | (() => T)): [T, (next: T | ((last: T) => T)) => void];
}
