/// Checks `body` in a file that can use two classes whose methods have the same name.
#[track_caller]
fn check(body: &str) {
    let pets = "export class Cat { kind: 'cat'; feed() {} }\nexport class Dog { kind: 'dog'; feed() {} bark() {} }";
    let marked = body.replace("> Cat", "> pets.ts:Cat").replace("> Dog", "> pets.ts:Dog");
    super::check(&format!("//- pets.ts\n{pets}\n//- a.ts\nimport {{ Cat, Dog }} from './pets';\n{marked}"));
}

#[test]
fn follows_declared_and_inferred_results() {
    check(
        r#"
declare function declared(): Promise<Cat | undefined>;
async function inferred(dog: Dog) { if (!dog) return null; return dog; }
async function f(dog: Dog) {
    (await declared())!.feed(); //> f -> declared; f -> Cat.feed
    inferred(dog).then((it) => it.feed()); //> f -> inferred; f -> Dog.feed
    const [a, b] = await Promise.all([declared(), inferred(dog)]); //> f -> declared; f -> inferred
    a.feed(); //> f -> Cat.feed
    b.feed(); //> f -> Dog.feed
}
"#,
    );
}

#[test]
fn follows_collections_and_their_callbacks() {
    check(
        r#"
function f(cats: readonly Cat[], owners: Map<Cat, Dog[]>, byName: Record<string, Dog>) {
    cats[0].feed(); //> f -> Cat.feed
    cats.filter(Boolean).map((cat) => owners.get(cat)).flat().forEach((it) => it.feed()); //> f -> Dog.feed
    for (const [cat, [dog]] of owners) {
        cat.feed(); //> f -> Cat.feed
        dog.feed(); //> f -> Dog.feed
    }
    [...owners.keys()].find((cat) => cat).feed(); //> f -> Cat.feed
    Array.from(new Set(cats)).at(0).feed(); //> f -> Cat.feed
    Object.values(byName)[0].feed(); //> f -> Dog.feed
    byName.rex.feed(); //> f -> Dog.feed
}
"#,
    );
}

#[test]
fn follows_destructuring_aliases_and_utility_types() {
    check(
        r#"
type Home = { pet: Cat; guests: [Dog, Cat] };
type Swapped = Omit<Home, "pet"> & { pet: Dog };
declare function home(): Promise<Partial<Home>>;
function f({ pet: mine, guests: [, second] }: Home, swapped: Swapped, pet: Awaited<ReturnType<typeof home>>["pet"]) {
    mine.feed(); //> f -> Cat.feed
    second.feed(); //> f -> Cat.feed
    swapped.pet.feed(); //> f -> Dog.feed
    pet.feed(); //> f -> Cat.feed
    (pet as unknown as Dog).feed(); //> f -> Dog.feed
}
"#,
    );
}

#[test]
fn fills_type_parameters() {
    check(
        r#"
interface Listen<T> { (listener: (event: T) => void): void }
class Box<T> {
    constructor(readonly item: T) {}
    changed: Listen<T>;
    same(): this { return this; }
}
class Basket extends Box<Cat> { own: Dog; } //> Basket &> Box
declare function make<T>(type: new () => T): T;
function f<P extends Dog>(box: Basket, pet: P) {
    box.item.feed(); //> f -> Cat.feed
    box.changed((cat) => cat.feed()); //> f -> Box.changed; f -> Cat.feed
    box.same().own.feed(); //> f -> Box.same; f -> Dog.feed
    new Box(pet).item.feed(); //> f -> Box; f -> Dog.feed
    make(Cat).feed(); //> f -> make; f &> Cat; f -> Cat.feed
    make<Dog>(null).feed(); //> f -> make; f -> Dog.feed
}
"#,
    );
}

#[test]
fn gives_each_alternative_of_a_union_as_possible() {
    check(
        r#"
function f(pet: Cat | Dog, maybe: Cat | null) {
    pet.feed(); //> f ~> Cat.feed; f ~> Dog.feed
    maybe?.feed(); //> f -> Cat.feed
}
"#,
    );
}

#[test]
fn narrows_by_conditions() {
    check(
        r#"
declare function isDog(value: unknown): value is Dog;
function f(pet: Cat | Dog, home: { pet: unknown }, all: unknown[]) {
    if (pet instanceof Cat) pet.feed(); //> f -> Cat.feed
    else pet.feed(); //> f -> Dog.feed
    isDog(home.pet) && home.pet.feed(); //> f -> isDog; f -> Dog.feed
    home.pet.feed(); //> f -> ?feed
    "bark" in pet ? 0 : pet.feed(); //> f -> Cat.feed
    switch (pet.kind) {
        case "cat": return pet.feed(); //> f -> Cat.feed
    }
    all.filter(isDog)[0].feed(); //> f &> isDog; f -> Dog.feed
    if (pet.kind !== "dog") return;
    pet.feed(); //> f -> Dog.feed
    all.map((pet) => pet.feed()); //> f -> ?feed
}
"#,
    );
}

#[test]
fn follows_assignments_to_an_untyped_variable() {
    check(
        r#"
function f(cat: Cat, dog: Dog) {
    let pet;
    if (cat) { pet = cat; } else { pet = dog; }
    pet.feed(); //> f ~> Cat.feed; f ~> Dog.feed
    pet = dog;
    pet.feed(); //> f -> Dog.feed
}
"#,
    );
}

#[test]
fn chooses_among_overloads_and_reads_accessors() {
    check(
        r#"
function adopt(kind: "cat"): Cat;
function adopt(kind: "dog"): Dog;
function adopt(kind: string, name: string): Dog;
function adopt(kind: string): any {}
class Home { get pet(): Cat { return null; } set pet(pet) {} }
function f(home: Home) {
    adopt("cat").feed(); //> f -> adopt; f -> Cat.feed
    adopt("dog").feed(); //> f -> adopt; f -> Dog.feed
    adopt("cat", "Rex").feed(); //> f -> adopt; f -> Dog.feed
    home.pet.feed(); //> f -> Cat.feed
}
"#,
    );
}

#[test]
fn types_parameters_by_their_surroundings() {
    check(
        r#"
type Visit = (cat: Cat) => void;
declare function register(options: { visitors: Visit[]; dog?(dog: Dog): void }): void;
const typed: Visit = (it) => it.feed(); //> typed -> Cat.feed
function made(): Visit { return (it) => it.feed(); } //> made -> Cat.feed
register({ //> - -> register
    visitors: [(it) => it.feed()], //> - -> Cat.feed
    dog(it) { it.feed(); }, //> dog -> Dog.feed
});
"#,
    );
}

#[test]
fn corrects_the_grammar_on_precedence() {
    check(
        r#"
declare function get<T>(): T;
async function f(cat?: Cat) {
    1 + 2 === cat!.feed(); //> f -> Cat.feed
    !!get<Dog>(); //> f -> get
    const dog = await get<Promise<Dog>>(); //> f -> get
    dog.feed(); //> f -> Dog.feed
}
"#,
    );
}
