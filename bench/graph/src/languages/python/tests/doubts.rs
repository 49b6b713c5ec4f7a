//! What the graph cannot resolve, it must admit.

use super::{Python, check, check_with_pets, fixture};

#[test]
fn an_unknown_alternative_stays_unresolved() {
    check_with_pets(
        "
class Home:
    def __init__(self, pet=None):
        self.pet = pet or Cat() #> Home.__init__ -> Cat
    def wake(self):
        self.pet.speak() #> Home.wake -> Cat.speak; Home.wake -> ?speak
",
    );
}

#[test]
fn an_import_may_start_at_a_folder_that_nothing_declares() {
    check(
        "
//- pyproject.toml
dependencies = ['celery>=5']
//- backend/app/crud.py
def create(): ...
//- lib/helpers.py
def clean(): ...
//- site/web/__init__.py
//- site/web/celery.py
def task(): ...
//- jobs/run.py
from app.crud import create
from celery import task
from helpers import clean, clean as tidy
def go():
    create() #> go -> backend/app/crud.py:create
    clean() #> go -> ?clean
    tidy() #> go -> ?tidy; go -> ?clean
    task()
",
    );
}

#[test]
fn a_method_of_an_unknown_receiver_may_be_handed_on() {
    check_with_pets(
        "
def start(pet, pool):
    print(pet.speak, pet.age) #> start &> ?speak
",
    );
}

#[test]
fn assigning_to_a_property_runs_its_setter() {
    let fixture = "
//- a.py
class User:
    @property
    def age(self): ...
    @age.setter
    def age(self, value): ...
def grow(user: User, other):
    user.age = 3 #> grow &> User.age
    other.age = 3 #> grow &> ?age
    user.name = ''
";
    check(fixture);
}

#[test]
fn the_class_of_self_may_be_a_subclass() {
    check(
        "
//- a.py
class Base:
    @classmethod
    def make(cls):
        return cls() #> Base.make ~> Base; Base.make ~> Sub
    def copy(self):
        self.__class__() #> Base.copy ~> Base; Base.copy ~> Sub
        type(self)() #> Base.copy ~> Base; Base.copy ~> Sub
class Sub(Base): ... #> Sub &> Base
",
    );
}

#[test]
fn special_methods_and_those_under_a_library_base_are_implicit() {
    let fixture = "
//- a.py
import threading
class Lock:
    def __init__(self): ...
    def __enter__(self): ...
    def hold(self): ...
class Worker(threading.Thread):
    def run(self): ...
class Failure(Exception):
    def explain(self): ...
";
    assert_eq!(fixture::implicit::<Python>(fixture), ["Lock.__enter__", "Worker.run"]);
}

#[test]
fn a_library_base_that_comes_first_may_have_the_method() {
    check(
        "
//- a.py
import threading
class Mixin:
    def start(self): ...
class Late(threading.Thread, Mixin): ... #> Late &> Mixin
class Early(Mixin, threading.Thread): ... #> Early &> Mixin
def f(late: Late, early: Early):
    late.start() #> f ~> Mixin.start
    early.start() #> f -> Mixin.start
",
    );
}
