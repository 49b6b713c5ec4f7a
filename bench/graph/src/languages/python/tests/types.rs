use super::check_with_pets;

#[test]
fn annotations() {
    check_with_pets(
        "
Alias = Optional['Cat']
type Modern = Dog | None
def run(a: Optional[Cat], b: 'Dog | None', c: Annotated[Cat, 1], d: Alias, e: Modern, f: Union[Cat, Dog], g: type[Cat]):
    a.speak()  #> run -> Cat.speak
    b.speak()  #> run -> Dog.speak
    c.speak()  #> run -> Cat.speak
    d.speak()  #> run -> Cat.speak
    e.speak()  #> run -> Dog.speak
    f.speak()  #> run ~> Cat.speak; run ~> Dog.speak
    g().speak()  #> run ~> Cat; run -> Cat.speak
    cast('Dog', f).speak()  #> run -> Dog.speak
",
    );
}

#[test]
fn containers() {
    check_with_pets(
        "
def run(cats: list[Cat], dogs: Mapping[str, Dog], pair: tuple[Cat, Dog], *rest: Dog):
    cats[0].speak()  #> run -> Cat.speak
    dogs.get('a').speak()  #> run -> Dog.speak
    pair[1].speak()  #> run -> Dog.speak
    first, *_ = pair
    first.speak()  #> run -> Cat.speak
    for name, dog in dogs.items(): dog.speak()  #> run -> Dog.speak
    for index, cat in enumerate(sorted(cats[1:])): cat.speak()  #> run -> Cat.speak
    [one.speak() for one in rest]  #> run -> Dog.speak
    next(cat for cat in cats).speak()  #> run -> Cat.speak
",
    );
}

#[test]
fn a_method_on_a_result_is_not_a_free_function() {
    check_with_pets(
        "
def speak(): ...
def declared() -> Cat: ...
def inferred(flag):
    if flag: return None
    return Dog()  #> inferred -> Dog
def litter(): yield Cat()  #> litter -> Cat
async def later() -> Dog: ...
async def run(unknown):
    declared().speak()  #> run -> declared; run -> Cat.speak
    inferred(1).speak()  #> run -> inferred; run -> Dog.speak
    for cat in litter(): cat.speak()  #> run -> litter; run -> Cat.speak
    (await later()).speak()  #> run -> later; run -> Dog.speak
    unknown().speak()  #> run -> ?speak
",
    );
}

#[test]
fn with_and_except_bind_types() {
    check_with_pets(
        "
from contextlib import asynccontextmanager
class Basket:
    def __enter__(self) -> Cat: ...
class Escape(Exception):
    def where(self): ...
@asynccontextmanager
async def walk() -> AsyncIterator[Dog]: yield
async def run():
    with Basket() as cat: cat.speak()  #> run -> Basket; run -> Cat.speak
    try:
        async with walk() as dog: dog.speak()  #> run -> walk; run -> Dog.speak
    except Escape as error:  #> run &> Escape
        error.where()  #> run -> Escape.where
",
    );
}

#[test]
fn tests_narrow_a_value() {
    check_with_pets(
        "
def run(pet, either: Cat | Dog, other):
    if isinstance(pet, Cat) and pet.speak():  #> run &> Cat; run -> Cat.speak
        pet.speak()  #> run -> Cat.speak
    pet.speak()  #> run -> ?speak
    if not isinstance(either, Cat):  #> run &> Cat
        return either.speak()  #> run -> Dog.speak
    either.speak()  #> run -> Cat.speak
    assert isinstance(other.pet, Dog)  #> run &> Dog
    other.pet.speak()  #> run -> Dog.speak
    match pet:
        case Dog(): pet.speak()  #> run -> Dog.speak
        case Cat() as cat: cat.speak()  #> run -> Cat.speak
",
    );
}

#[test]
fn type_variables() {
    check_with_pets(
        "
T = TypeVar('T')
Feline = TypeVar('Feline', bound='Cat')
class Box(Generic[T]):
    def __init__(self, item: T): self.item = item
    def take(self) -> T: ...
    def again(self) -> Self: ...
class Kennel(Box[Dog]):
    def clean(self): ...
def load[M](model: type[M]) -> list[M]: ...
def run(box: Box[Cat], kennel: Kennel, feline: Feline, dog: Dog):
    box.take().speak()  #> run -> Box.take; run -> Cat.speak
    kennel.item.speak()  #> run -> Dog.speak
    kennel.again().clean()  #> run -> Box.again; run -> Kennel.clean
    feline.speak()  #> run -> Cat.speak
    load(Cat)[0].speak()  #> run -> load; run &> Cat; run -> Cat.speak
    Box(dog).item.speak()  #> run -> Box; run ~> Box.__init__; run -> Dog.speak
",
    );
}

#[test]
fn model_libraries_hand_back_project_objects() {
    check_with_pets(
        "
from django.db.models import Model
from sqlalchemy import select
from sqlalchemy.orm import Session
class Parrot(Model):
    def speak(self): ...
async def run(session: Session, key):
    session.get(Cat, key).speak()  #> run &> Cat; run -> Cat.speak
    (await session.get(Dog, key)).speak()  #> run &> Dog; run -> Dog.speak
    for cat in session.scalars(select(Cat).where(key)): cat.speak()  #> run &> Cat; run -> Cat.speak
    Parrot.objects.filter(key).first().speak()  #> run -> Parrot.speak
    Parrot.objects.values().first().speak()  #> run -> ?speak
    session.get(key).speak()  #> run -> ?speak
",
    );
}

#[test]
fn a_field_that_is_computed_from_itself_keeps_its_type() {
    check_with_pets(
        "
class Walk:
    def __init__(self): self.step = Walk()  #> Walk.__init__ -> Walk; Walk.__init__ ~> Walk.__init__
    def onward(self) -> 'Walk': ...
    def run(self):
        self.step.onward()  #> Walk.run -> Walk.onward
        step = self.step
        while step:
            step = step.onward()  #> Walk.run -> Walk.onward
        self.step = step
",
    );
}

#[test]
fn calls_through_brackets() {
    check_with_pets(
        "
class Box(Generic[AnyStr]): ...
def feed(): ...
ACTIONS = {'feed': feed}  #> ACTIONS &> feed
def run(key, cats: list[Cat]):
    Box[str]()  #> run -> Box
    ACTIONS[key]()  #> run ~> feed
    for cat in [*cats]: cat.speak()  #> run -> Cat.speak
    assert isinstance(key, Dog)  #> run &> Dog
    return lambda: key.speak()  #> run -> Dog.speak
",
    );
}

#[test]
fn records_and_exit_stacks() {
    check_with_pets(
        "
from contextlib import AsyncExitStack
class Row(TypedDict):
    pet: Cat
class Pair(NamedTuple):
    cat: Cat
    dog: Dog
class Kennel:
    async def __aenter__(self) -> Dog: ...
async def run(row: Row, pair: Pair, kennel: Kennel):
    row['pet'].speak()  #> run -> Cat.speak
    pair[1].speak()  #> run -> Dog.speak
    cat, _ = pair
    cat.speak()  #> run -> Cat.speak
    async with AsyncExitStack() as stack:
        (await stack.enter_async_context(kennel)).speak()  #> run -> Dog.speak
",
    );
}

#[test]
fn relations_and_proxies_are_not_taken_for_library_objects() {
    check_with_pets(
        "
from django.db import models
from flask_login import current_user
from werkzeug.local import LocalProxy
class Home(models.Model):
    cat = models.ForeignKey(Cat)  #> Home.cat &> Cat
    dog = models.ForeignKey('pets.Dog')
    name = models.CharField()
favourite = LocalProxy(lambda: None)
def run(home: Home):
    home.cat.speak()  #> run -> Cat.speak
    home.dog.speak()  #> run -> ?speak
    home.name.speak()
    favourite.speak()  #> run -> ?speak
    current_user.speak()  #> run -> ?speak
",
    );
}
