//! One small program in each language, with the same functions on the same lines.
//!
//! `price_of` is also named in a comment, a string, a template's file name and a test. None of those is a call.

pub const SHOPS: [(&str, &str, &str, &str); 4] = [
    ("shop.py", PYTHON, "tests/test_shop.py", "from shop import price_of\ndef test_price():\n    price_of(1)\n"),
    ("shop.go", GO, "shop_test.go", "package shop\nfunc TestPrice() { price_of(1) }\n"),
    ("shop.ts", TYPESCRIPT, "shop.test.ts", "import { price_of } from './shop';\nfunction check() { price_of(1); }\n"),
    ("src/lib.rs", RUST, "Cargo.toml", "[package]\nname = \"shop\"\nversion = \"0.1.0\"\n"),
];

const PYTHON: &str = r#"import os
MAX_ITEMS = 20_000
def price_of(item): return item
def tax_on(item): return price_of(item)
def total_of(item): return price_of(item) + tax_on(item)
def bill_for(item): return total_of(item)
def check_out(item): return bill_for(item)
def receipt(): return ["price_of(item)", "price_of.html"]  # price_of(item)
def region(): return os.environ["SHOP_REGION"]
def refuse(item): raise ValueError(f"the shelf has run out of {item}")
"#;

const GO: &str = r#"package shop; import ("fmt"; "os")
const MAX_ITEMS = 20_000
func price_of(item int) int { return item }
func tax_on(item int) int { return price_of(item) }
func total_of(item int) int { return price_of(item) + tax_on(item) }
func bill_for(item int) int { return total_of(item) }
func check_out(item int) int { return bill_for(item) }
func receipt() []string { return []string{"price_of(item)", `price_of.html`} } // price_of(item)
func region() string { return os.Getenv("SHOP_REGION") }
func refuse(item int) error { return fmt.Errorf("the shelf has run out of %d", item) }
"#;

const TYPESCRIPT: &str = r#"export {};
const MAX_ITEMS = 20_000;
export function price_of(item: number) { return item; }
const tax_on = (item: number) => price_of(item);
function total_of(item: number) { return price_of(item) + tax_on(item); }
function bill_for(item: number) { return [item].map((one) => total_of(one)); }
function check_out(item: number) { return bill_for(item); }
function receipt() { return [`price_of(item)`, "price_of.html"]; } // price_of(item)
function region() { return process.env.SHOP_REGION; }
function refuse(item: number) { throw new Error(`the shelf has run out of ${item}`); }
"#;

const RUST: &str = r#"use std::env;
const MAX_ITEMS: u32 = 20_000;
fn price_of(item: u32) -> u32 { item }
fn tax_on(item: u32) -> u32 { price_of(item) }
fn total_of(item: u32) -> u32 { price_of(item) + tax_on(item) }
fn bill_for(item: u32) -> String { format!("{}", total_of(item)) }
fn check_out(item: u32) -> String { bill_for(item) }
fn receipt() -> [&'static str; 2] { ["price_of(item)", "price_of.html"] } // price_of(item)
fn region() -> bool { env::var("SHOP_REGION").is_ok() }
fn refuse(item: u32) { panic!("the shelf has run out of {item}") }
#[cfg(test)]
mod tests {
    #[test]
    fn price() { super::price_of(1); }
}
"#;
