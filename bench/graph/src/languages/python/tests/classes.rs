use super::{check, check_with_pets};

#[test]
fn methods_follow_the_resolution_order() {
    check(
        "//- main.py
class Base:
    def save(self): ...
class Left(Base): ...  #> Left &> Base
class Right(Base):  #> Right &> Base
    def save(self): super().save()  #> Right.save -> Base.save
class Both(Left, Right):  #> Both &> Left; Both &> Right
    def run(self):
        self.save()  #> Both.run -> Right.save
        super(Right, self).save()  #> Both.run -> Base.save; Both.run &> Right
        Base.save(self)  #> Both.run -> Base.save
",
    );
}

#[test]
fn overrides_and_mixins_are_possible() {
    check(
        "//- main.py
class Job:
    def step(self): ...
    def run(self): self.step()  #> Job.run -> Job.step; Job.run ~> Copy.step; Job.run ~> Retry.step
class Retry:
    def step(self): ...
class Copy(Job):  #> Copy &> Job
    def step(self): ...
class Upload(Retry, Job): ...  #> Upload &> Retry; Upload &> Job
",
    );
}

#[test]
fn a_protocol_is_implemented_by_what_fits_it() {
    check(
        "//- main.py
from typing import Protocol
class Sink(Protocol):
    def put(self): ...
    def flush(self): ...
class File:
    def put(self): ...
    def flush(self): ...
class Half:
    def put(self): ...
def run(sink: Sink): sink.put()  #> run -> Sink.put; run ~> File.put
",
    );
}

#[test]
fn calling_a_class_targets_the_class() {
    check(
        "//- main.py
class Base:
    def __init__(self): ...
    @classmethod
    def make(cls): return cls()  #> Base.make ~> Base; Base.make ~> Child
class Child(Base):  #> Child &> Base
    def play(self): ...
Child()  #> - -> Child; - ~> Base.__init__
Child.make().play()  #> - -> Base.make; - -> Child.play
",
    );
}

#[test]
fn fields_and_properties_have_types() {
    check_with_pets(
        "
class Home:
    guest: 'Dog'
    def __init__(self, dog: Dog):
        self.cat, self.dog = Cat(), dog  #> Home.__init__ -> Cat
        self.late = None
    def adopt(self): self.late = Cat()  #> Home.adopt -> Cat
    @property
    def first(self): return self.cat
    @first.setter
    def first(self, pet): ...
    def wake(self):
        self.cat.speak()  #> Home.wake -> Cat.speak
        self.dog.speak()  #> Home.wake -> Dog.speak
        self.guest.speak()  #> Home.wake -> Dog.speak
        self.late.speak()  #> Home.wake -> Cat.speak
        self.first.speak()  #> Home.wake -> Cat.speak; Home.wake &> Home.first
",
    );
}

#[test]
fn library_bases_and_mixins() {
    check(
        "//- main.py
from threading import Thread
class Setup:
    def __init__(self): ...
    def start(self): self.prepare()  #> Setup.start -> ?prepare
class Other:
    def prepare(self): ...
class Worker(Thread):
    def go(self): self.start()
class Mixed(Thread, Setup):  #> Mixed &> Setup
    def __init__(self): super().__init__()  #> Mixed.__init__ ~> Setup.__init__
",
    );
}

#[test]
fn metaclasses_descriptors_and_enums() {
    check_with_pets(
        "
from enum import Enum
class Registry(type):
    def find(cls): ...
class Slot:
    def __get__(self, instance, owner) -> Cat: ...
class Model(metaclass=Registry):  #> Model &> Registry
    pet = Slot()  #> Model.pet -> Slot
class Colour(Enum):
    RED = 1
    def paint(self): ...
def run(model: Model):
    Model.find()  #> run -> Registry.find
    model.pet.speak()  #> run -> Cat.speak
    Colour.RED.paint()  #> run -> Colour.paint
",
    );
}

#[test]
fn a_mixin_reaches_what_its_subclasses_bring() {
    check(
        "//- main.py
from threading import Thread
class Logged(Thread):
    def save(self):
        self.describe()  #> Logged.save ~> Page.describe
        super().save()  #> Logged.save ~> Stored.save
class Stored:
    def save(self): ...
class Page(Logged, Stored):  #> Page &> Logged; Page &> Stored
    def describe(self): ...
",
    );
}
