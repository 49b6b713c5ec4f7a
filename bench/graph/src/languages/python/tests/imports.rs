use super::check;

#[test]
fn import_root_below_the_repository_root() {
    check(
        "//- server/pyproject.toml
//- server/shop/__init__.py
//- server/shop/stock.py
def count(): ...
//- server/shop/web/views.py
from shop import stock
def show(): stock.count()  #> show -> server/shop/stock.py:count
//- libs/money/src/money/__init__.py
def add(): ...
//- tools/report.py
import shop.stock, money
shop.stock.count()  #> - -> server/shop/stock.py:count
money.add()  #> - -> libs/money/src/money/__init__.py:add
",
    );
}

#[test]
fn twin_packages_go_by_the_nearest_root() {
    check(
        "//- a/app/__init__.py
def run(): ...
//- b/app/__init__.py
def run(): ...
//- b/app/main.py
from app import run
run()  #> - -> b/app/__init__.py:run
//- other.py
from app import run
run()  #> - -> ?run
",
    );
}

#[test]
fn renamed_on_import() {
    check(
        "//- shop/stock.py
def count(): ...
def total(): ...
//- main.py
import shop.stock as s
from shop import stock as inventory
from shop.stock import count as total
s.count()  #> - -> shop/stock.py:count
inventory.total()  #> - -> shop/stock.py:total
total()  #> - -> shop/stock.py:count
",
    );
}

#[test]
fn relative_imports_and_re_exports() {
    check(
        "//- shop/__init__.py
from . import stock
from .price import price
from .web.views import show as display
stock.count()  #> - -> shop/stock.py:count
//- shop/price.py
def price(): ...
//- shop/stock.py
def count(): ...
//- shop/web/views.py
from ..stock import count
from .. import price
from .missing import gone
def show():
    count()  #> show -> shop/stock.py:count
    price()  #> show -> shop/price.py:price
    gone()  #> show -> ?gone
//- main.py
import shop
shop.display()  #> - -> shop/web/views.py:show
",
    );
}

#[test]
fn star_imports_respect_all_and_underscores() {
    check(
        "//- kit/__init__.py
from .listed import *
from .open import *
//- kit/listed.py
__all__ = ['a']
__all__ += ['b']
def a(): ...
def b(): ...
def hidden(): ...
//- kit/open.py
from kit import *
def c(): ...
def _private(): ...
//- main.py
from kit import *
a(); b(); c()  #> - -> kit/listed.py:a; - -> kit/listed.py:b; - -> kit/open.py:c
hidden(); _private()  #> - -> ?hidden; - -> ?_private
print()
",
    );
}

#[test]
fn a_project_file_does_not_capture_a_library_of_its_name() {
    check(
        "//- shop/__init__.py
//- shop/json.py
def dumps(): ...
//- shop/redis.py
def connect(): ...
//- shop/main.py
import json, redis
json.dumps()
redis.connect()  #> - -> ?connect
//- scripts/yaml.py
import yaml
def load(): yaml.load()
",
    );
}

#[test]
fn scripts_import_their_neighbours_whatever_the_folder_is_called() {
    check(
        "//- build/common.py
def log(): ...
//- deploy/common.py
def log(): ...
//- deploy/release.py
import common
from build.common import log
common.log()  #> - -> deploy/common.py:log
log()  #> - -> build/common.py:log
",
    );
}

#[test]
fn conditional_definitions_are_possible() {
    check(
        "//- unix.py
def lock(): ...
//- main.py
import os
try:
    from fastlib import parse
except ImportError:
    def parse(): ...
try:
    from unix import lock as optional
except ImportError:
    optional = None
if os.name == 'nt':
    def lock(): ...
else:
    from unix import lock
def run():
    parse()  #> run -> parse
    lock()  #> run ~> lock; run ~> unix.py:lock
    optional()  #> run -> unix.py:lock
",
    );
}

#[test]
fn a_stub_stands_in_only_for_a_missing_module() {
    check(
        "//- native.pyi
def fast() -> None: ...
//- plain.py
def slow(): ...
//- plain.pyi
def slow() -> None: ...
//- main.py
import native, plain
native.fast(); plain.slow()  #> - -> native.pyi:fast; - -> plain.py:slow
",
    );
}

#[test]
fn a_package_in_a_root_hides_the_standard_library() {
    check(
        "//- profile/__init__.py
def run(): ...
//- email/templates.py
//- main.py
import email, profile
profile.run()  #> - -> profile/__init__.py:run
email.message_from_string('')
",
    );
}
