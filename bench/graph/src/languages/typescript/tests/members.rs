use super::check;

#[test]
fn reaches_injected_services() {
    check(
        r#"
//- controller.ts
import * as angular from "@angular/core";
import { Mailer, Users } from "./services";
export class Controller {
    other = angular.inject(Users); //> Controller.other &> services.ts:Users
    @inject(Mailer) protected readonly mailer: Mailer; //> Controller.mailer &> services.ts:Mailer
    constructor(private readonly users: Users) {}
    register() {
        this.users.save(); //> Controller.register -> services.ts:Users.save
        this.other.save(); //> Controller.register -> services.ts:Users.save
        this.mailer?.save(); //> Controller.register -> services.ts:Mailer.save
    }
}
//- services.ts
export class Users { save() {} }
export class Mailer { save() {} }
"#,
    );
}

#[test]
fn dispatches_to_implementations_and_overrides() {
    check(
        r#"
//- a.ts
interface Shape { area(): number }
interface Solid extends Shape {}
class Plain { area() { return 0; } }
class Inherits extends Plain implements Solid {} //> Inherits &> Plain
class Square implements Shape { area() { return 1; } }
class Cube extends Square { //> Cube &> Square
    area() { return super.area(); } //> Cube.area -> Square.area
}
const dot: Shape = { area: () => 0 }; //> dot &> dot.area
function all(shape: Shape, square: Square) {
    shape.area(); //> all -> Shape.area; all ~> Square.area; all ~> Cube.area; all ~> Plain.area; all ~> dot.area
    square.area(); //> all -> Square.area; all ~> Cube.area
}
"#,
    );
}

#[test]
fn targets_the_class_for_new_and_super() {
    check(
        r#"
//- a.ts
class Base { static make() {} #secret() {} peek() { this.#secret(); } } //> Base.peek -> Base.#secret
class Child extends Base { //> Child &> Base
    constructor() { super(); } //> Child.constructor -> Base
}
new Child; //> - -> Child
Child.make(); //> - -> Base.make
new Map();
"#,
    );
}

#[test]
fn keeps_a_value_a_type_and_a_namespace_of_one_name_apart() {
    check(
        r#"
//- token.ts
export const Token = Symbol("Token");
export interface Token { read(): void }
export namespace Token {
    export function read() { helper(); } //> Token.read -> Token.helper
    export interface Options { apply(): void }
}
export namespace Token { export function helper() {} }
export namespace Deep.Inner { export const go = () => {}; }
//- main.ts
import { Deep, Token } from "./token";
function main(token: Token, options: Token.Options) {
    token.read(); //> main -> token.ts:Token.read
    Token.helper(); //> main -> token.ts:Token.helper
    options.apply(); //> main -> token.ts:Options.apply
    Deep.Inner.go(); //> main -> token.ts:Inner.go
}
"#,
    );
}

#[test]
fn looks_into_objects() {
    check(
        r#"
//- a.ts
function list() {}
const shared = { ping() {} }; //> shared &> shared.ping
const api = {
    ...shared,
    list, //> api &> list
    users: { find: () => {} }, //> api &> api.find
    get() { this.ping(); }, //> api &> api.get; api.get -> shared.ping
};
api.list(); //> - -> list
api.users.find(); //> - -> api.find
api["users"].find(); //> - -> api.find
"#,
    );
}

#[test]
fn does_not_take_a_method_on_a_result_for_a_free_function() {
    check(
        r#"
//- a.ts
import { query } from "orm";
function run() {}
class Task { run() {} }
function task() { return new Task(); } //> task -> Task
task().run(); //> - -> task; - -> Task.run
query().run(); //> - -> ?run
query().noSuchNameInTheProject();
"#,
    );
}

#[test]
fn respects_shadowing_and_hoisting() {
    check(
        r#"
//- a.ts
import { save } from "./b";
function outer({ save }: { save: any }) {
    save();
    later(); //> outer -> later
    function later() {}
}
function other() {
    { const save = pick(); save(); }
    for (const save of []) save();
    try {} catch (save) { save(); }
    save(); //> other -> b.ts:save
}
function hoisted() { save(); if (1) { var save; } }
//- b.ts
export function save() {}
"#,
    );
}

#[test]
fn takes_elements_templates_and_decorators_for_calls() {
    check(
        r#"
//- a.tsx
function Card() {}
Card.Title = () => {};
function div() {}
function sql() {}
function sealed() {}
@sealed class Box {} //> Box -> sealed
function Page() {
    const close = () => {};
    sql`select ${div()}`; //> Page -> sql; Page -> div
    return <div onClick={close}> {/* */} //> Page &> close
        <Card></Card> //> Page -> Card
        <Card.Title /> //> Page -> Card.Title
    </div>;
}
"#,
    );
}

#[test]
fn notes_functions_that_are_handed_on() {
    check(
        r#"
//- a.ts
import { action, limit } from "./b";
class View {
    draw() {}
    mount(count: number) {
        listen(this.draw, limit, count); //> View.mount &> View.draw
        this.draw.call(this); //> View.mount &> View.draw
        const chosen = action; //> View.mount &> b.ts:action
        chosen(); //> View.mount ~> b.ts:action
    }
}
//- b.ts
export const action = withAuth(async () => {}); //> action -> withAuth
export const limit = 3;
function withAuth<T>(handler: T): T { return handler; }
"#,
    );
}

#[test]
fn suggests_the_function_behind_a_variable() {
    check(
        r#"
//- a.ts
import { useCallback, useMemo } from "react";
function useDialog() {
    const open = useCallback(() => {}, []);
    return useMemo(() => ({ open }), []); //> useDialog &> open
}
function page() {
    const { open } = useDialog(); //> page -> useDialog
    open(); //> page ~> open
}
const alias = page; //> alias &> page
alias(); //> - -> alias; - ~> page
"#,
    );
}

#[test]
fn finds_members_that_are_declared_apart() {
    check(
        r#"
//- a.ts
class Log { write() {} }
const kLog = Symbol("log");
interface Emitter<T> { emit(): T }
class Emitter<T> { [kLog]: Log; }
declare global { interface Window { log: Log } }
export const Tabs = Object.assign(() => {}, { Item: wrap() });
new Emitter<Log>().emit().write(); //> - -> Emitter; - -> Emitter.emit; - -> Log.write
new Emitter()[kLog].write(); //> - -> Emitter; - -> Log.write
Log.prototype.write(); //> - -> Log.write
window.log.write(); //> - -> Log.write
Tabs.Item(); //> - -> Tabs.Item
"#,
    );
}

#[test]
fn dispatches_on_the_supertype_in_a_union() {
    check(
        r#"
//- a.ts
interface Sink { next(): void }
class Pipe implements Sink { next() {} }
function f(to: Pipe | Sink) { to.next(); } //> f -> Sink.next; f ~> Pipe.next
"#,
    );
}

#[test]
fn hands_a_lazy_import_on() {
    check(
        r#"
//- a.ts
const Page = lazy(() => import("./page")); //> Page &> page.ts:View
//- page.ts
export default function View() {}
"#,
    );
}

#[test]
fn follows_a_member_into_a_pattern() {
    check(
        r#"
//- a.ts
interface Props { close: () => void }
function known({ close }: Props) { close(); } //> known ~> Props.close
function unknown() {
    const { close, other } = load();
    close(); //> unknown -> ?close
    other();
}
"#,
    );
}
