use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Python, check, check_with_pets, fixture};

#[test]
fn a_syntax_error_spares_the_rest_of_the_file() {
    check(
        "//- main.py
def before(): after()  #> before -> after
def broken():
    x = = 1
def after(): before()  #> after -> before
",
    );
}

#[test]
fn deep_nesting_does_not_overflow() {
    let (open, close) = ("([".repeat(20_000), "])".repeat(20_000));
    let sum = "x + ".repeat(20_000);
    check(&format!("//- main.py\nx = {open}1{close}\ny = {sum}x\ndef f(): f()  #> f -> f\n"));
}

#[test]
fn long_chains_and_growing_types_are_given_up() {
    let (copies, doublings) = ("    a = a or [a]\n".repeat(5_000), "    b = (b, b)\n".repeat(200));
    check_with_pets(&format!(
        "
def run(a, b):
{copies}{doublings}    a.speak()  #> run -> ?speak
    b.speak()  #> run -> ?speak
"
    ));
}

#[test]
fn cycles_end() {
    check(
        "//- a.py
from b import B, loop
class A(B):  #> A &> b.py:B
    def own(self): self.missing()  #> A.own -> ?missing
def ping(): return ping()  #> ping -> ping
ping().own()  #> - -> ping; - -> ?own
loop()  #> - -> ?loop
//- b.py
from a import A, loop
class B(A): ...  #> B &> a.py:A
def missing(): ...
",
    );
}

const FRAGMENTS: &str = "def f(self, *a: 'C'):|class C(C, T[C]):|\n|\n    |\n        |x|self.x| = |f(x)|C|(|)|[|]|,|.|:|\
    lambda |for x in |if isinstance(x, C)|else|global x|return |yield |with x as |try:|except C as x:|match x:|case |\
    from . import *|import main|@|'x'|super()| or |await |type |*|T = TypeVar('T', bound=T)|def __get__(self): ";

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_text_leaves_the_code_before_it_intact(
        parts in prop::collection::vec(prop::sample::select(FRAGMENTS.split('|').collect::<Vec<_>>()), 0..60)
    ) {
        let symbols = fixture::symbols::<Python>(&format!("//- main.py\ndef first(): ...\npass\n{}", parts.concat()));
        prop_assert!(symbols.first().is_some_and(|first| first.starts_with("main.py:1 ")), "{symbols:?}");
    }
}
