use super::{check, check_with_pets};

#[test]
fn a_local_shadows_an_import() {
    check(
        "//- mail.py
def send(): ...
//- main.py
import mail
from mail import send
LATER = [lambda: send() for send in []]
def by_parameter(send): send()
def by_assignment(other):
    mail = other
    mail.send()  #> by_assignment -> ?send
def by_loop(senders):
    for send in senders: send()
def by_lambda(): return lambda send: send()
def by_comprehension(senders):
    [send() for send in senders]
    [lambda: send() for send in senders]
def after_comprehension(senders):
    [send for send in senders]
    send()  #> after_comprehension -> mail.py:send
",
    );
}

#[test]
fn a_library_method_is_not_tied_to_a_project_method() {
    check(
        "//- main.py
import httpx
class Store:
    def get(self): ...
def get(): ...
def run(client: httpx.Client, anything):
    client.get()
    httpx.Client().get()
    {}.get(1)
    anything.get()  #> run -> ?get
    get = anything.get  #> run &> ?get
    get()  #> run -> ?get
    anything.only_libraries_have_this()
    httpx.connect().get()  #> run -> ?get
",
    );
}

#[test]
fn closures_see_later_bindings_and_skip_class_bodies() {
    check(
        "//- main.py
def helper(): ...
def outer():
    def first():
        def deep(): second()  #> deep -> second
        return lambda: helper()  #> first -> helper
    def second(): ...
class Box:
    def helper(self): ...
    def use(self): helper()  #> Box.use -> helper
",
    );
}

#[test]
fn variables_follow_the_flow() {
    check_with_pets(
        "
def run(flag):
    pet = Cat()  #> run -> Cat
    pet.speak()  #> run -> Cat.speak
    if flag:
        pet = Dog()  #> run -> Dog
        return pet.speak()  #> run -> Dog.speak
    pet.speak()  #> run -> Cat.speak
    while flag:
        pet.speak()  #> run ~> Cat.speak; run ~> Dog.speak
        pet = Dog()  #> run -> Dog
    try:
        pet = Cat()  #> run -> Cat
    except KeyError, ValueError:
        raise
    pet.speak()  #> run -> Cat.speak
",
    );
}

#[test]
fn a_global_statement_assigns_to_the_module() {
    check_with_pets(
        "
_pet = None
def set_up():
    global _pet
    _pet = Cat()  #> set_up -> Cat
def use(): _pet.speak()  #> use -> Cat.speak
",
    );
}

#[test]
fn functions_passed_as_values_are_references() {
    check(
        "//- main.py
from typing import Annotated
from fastapi import Depends
def connect(): ...
def audit(): ...
def logged(function): return function
Database = Annotated[object, Depends(connect)]  #> Database &> connect
HOOKS = {'after': audit}  #> HOOKS &> audit
@logged  #> show -> logged
def show(db: Database, _=Depends(audit)):  #> show &> Database; show &> audit
    hook = audit  #> show &> audit
    hook()  #> show ~> audit
check = audit  #> check &> audit
check()  #> - -> check; - ~> audit
",
    );
}

#[test]
fn a_decorator_written_out_leaves_the_function() {
    check(
        "//- main.py
from functools import cache
def load(): ...
load = cache(load)  #> - &> load
def run(): load()  #> run -> load
",
    );
}

#[test]
fn a_default_tells_a_parameter_type() {
    check_with_pets(
        "
TOM = Cat()  #> TOM -> Cat
def run(pet=TOM, make=Dog):  #> run &> Dog
    pet.speak()  #> run -> Cat.speak; run -> ?speak
    make().speak()  #> run ~> Dog; run -> Dog.speak; run -> ?speak
",
    );
}

#[test]
fn a_method_of_a_decorated_function_refers_to_it() {
    check(
        "//- jobs.py
from celery import shared_task
@shared_task
def notify(): ...
//- main.py
import jobs
from jobs import notify
def by_name(): notify.delay()  #> by_name &> jobs.py:notify
def by_module(): jobs.notify.delay()  #> by_module &> jobs.py:notify
",
    );
}
