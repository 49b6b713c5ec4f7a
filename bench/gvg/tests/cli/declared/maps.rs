//! A module map against each language's exports.

use super::{declared, fares};

/// What lint says of a file whose map lists `listed`.
fn complaints(path: &str, listed: &str, code: &str) -> Vec<String> {
    let context = fares();
    let fields = "PURPOSE: p\nSCOPE: s\nDEPENDS: none\nLINKS: M-ZONE";
    let header =
        format!("START_MODULE_CONTRACT\n{fields}\nEND_MODULE_CONTRACT\nSTART_MODULE_MAP\n{listed}\nEND_MODULE_MAP");
    let prefix = if path.ends_with(".py") { "#" } else { "//" };
    context.write(path, String::from_iter(header.lines().map(|line| format!("{prefix} {line}\n"))) + code);
    let report = declared(&context, &["lint", "--json"]).json();
    report["findings"].as_array().unwrap().iter().map(|finding| finding["message"].as_str().unwrap().into()).collect()
}

#[track_caller]
fn check(path: &str, code: &str, exports: &str, optional: &str, private: &str) {
    assert_eq!(complaints(path, &format!("{exports} - all\n{optional} - may be listed"), code), [""; 0]);
    let [lacking, extra] = &complaints(path, private, code)[..] else { panic!("two findings are expected") };
    assert_eq!(Vec::from_iter(lacking.split('`').skip(1).step_by(2)).join(", "), exports);
    assert_eq!(*extra, format!("the map lists `{private}`, which the file does not export"));
}

#[test]
fn python_exports_public_names_or_those_in_all() {
    let code = "import os\nA, B = 1, 2\n_c = 3\ntry:\n    def d(): e = 1\nexcept OSError: pass\n@wrap\nclass F:\n    def g(self): pass\nif __name__ == '__main__':\n    h = 1\n";
    check("a.py", code, "A, B, d, F", "F.g()", "_c");
    check("a.py", "from x import y\n__all__ = ['y', '_z']\ndef _z(): pass\ndef w(): pass\n", "_z, y", "", "w");
}

#[test]
fn go_exports_capitals() {
    let code = "package a\nconst (\n\tA = iota\n\tb\n)\nvar (\n\tC, D int\n)\ntype E struct{ F int }\ntype G = E\nfunc (E) H() {}\nfunc I() {}\n";
    check("a.go", code, "A, C, D, E, G, I", "E.H / F", "b");
}

#[test]
fn rust_exports_what_is_pub() {
    let code = "pub use x::{y::A, B as C};\npub(crate) const D: u8 = 1;\npub struct E;\nimpl E { pub fn f() {} }\nfn g() {}\n#[macro_export]\nmacro_rules! h { () => {} }\npub mod i;\n#[cfg(test)]\npub mod tests {}\n";
    check("a.rs", code, "A, C, D, E, h, i", "E::f", "g");
}

#[test]
fn typescript_exports_by_keyword_or_by_common_js() {
    let code = "export const a = 1, { b, c: d } = x;\nexport type E = 1;\nexport class F { g() {} }\nconst h = 1, i = 2;\nexport { h as j };\nexport * as k from './k';\nexport default function l() {}\n";
    check("a.ts", code, "a, b, d, E, F, j, k, default", "F.g, l", "i");
    check(
        "a.cjs",
        "function a() {}\nfunction b() {}\nmodule.exports = { a, c: 1 };\nexports.d = 2;\n",
        "a, c, d",
        "",
        "b",
    );
}
