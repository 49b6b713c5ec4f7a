//! Holds the reference's tables of keys against the types that read and write them.
//!
//! Such a table follows a comment like `<!-- keys of ModelTable in study -->`, which names a type and a folder of
//! `bench/`. Its first column must name exactly the type's keys, or for `values of` an enum's variants.

use std::collections::BTreeSet;

use gvg_base::re;
use heck::{ToKebabCase, ToSnakeCase};
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, Fields, Ident, Item, Lit, Meta, Token, Type};
use walkdir::WalkDir;

use super::Page;
use crate::context::{Context, project};

type Names = BTreeSet<String>;

/// Each source file below `bench/`, by its path there.
struct Sources(Vec<(String, String)>);

impl Sources {
    fn read() -> Self {
        let bench = project().join("bench");
        let files = WalkDir::new(&bench).sort_by_file_name().into_iter().map(|file| file.unwrap().into_path());
        let files = files.filter(|path| path.extension() == Some("rs".as_ref()));
        let named = files.map(|path| (path.strip_prefix(&bench).unwrap().display().to_string(), path));
        Self(named.map(|(name, path)| (name, std::fs::read_to_string(path).unwrap())).collect())
    }

    /// The type of that name which serde reads or writes, in `folder`, or else among the shared types, or else anywhere.
    fn find(&self, name: &str, folder: &str) -> Item {
        let pattern = format!(r"(?m)^#\[derive.*erialize.*\n(#.*\n)*(pub\S* )?(struct|enum) {name}\b");
        let definition = regex::Regex::new(&pattern).unwrap();
        let files = self.0.iter().filter(|(_, text)| text.contains(name) && definition.is_match(text));
        let (_, text) = files
            .min_by_key(|(path, _)| [folder, "session/"].map(|it| !path.starts_with(it)))
            .unwrap_or_else(|| panic!("no {name}"));
        let is_named = |item: &Item| match item {
            Item::Struct(item) => item.ident == name,
            Item::Enum(item) => item.ident == name,
            _ => false,
        };
        syn::parse_file(text).unwrap().items.into_iter().find(is_named).unwrap()
    }

    fn keys(&self, name: &str, folder: &str) -> Names {
        match self.find(name, folder) {
            Item::Struct(item) => self.keys_of_fields(&item.fields, folder),
            Item::Enum(item) => match setting(&item.attrs, "tag") {
                Some(tag) => {
                    item.variants.iter().flat_map(|it| self.keys_of_fields(&it.fields, folder)).chain([tag]).collect()
                }
                None => self.values(name, folder),
            },
            _ => unreachable!(),
        }
    }

    fn keys_of_fields(&self, fields: &Fields, folder: &str) -> Names {
        let stored = fields.iter().filter(|field| setting(&field.attrs, "skip").is_none());
        let keys = stored.flat_map(|field| match (&field.ty, setting(&field.attrs, "flatten")) {
            (Type::Path(ty), Some(_)) => self.keys(&ty.path.segments.last().unwrap().ident.to_string(), folder),
            _ => field.ident.iter().map(|ident| stored_name(ident, &field.attrs, &[])).collect(),
        });
        keys.collect()
    }

    fn values(&self, name: &str, folder: &str) -> Names {
        let Item::Enum(item) = self.find(name, folder) else { panic!("{name} is no enum") };
        item.variants.iter().map(|variant| stored_name(&variant.ident, &variant.attrs, &item.attrs)).collect()
    }
}

/// The value of `name` in a `#[serde(...)]`, which is empty if it has none.
fn setting(attributes: &[Attribute], name: &str) -> Option<String> {
    let lists = attributes.iter().filter(|attribute| attribute.path().is_ident("serde"));
    let mut settings =
        lists.flat_map(|list| list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated).unwrap());
    Some(match settings.find(|setting| setting.path().is_ident(name))? {
        Meta::NameValue(syn::MetaNameValue { value: Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }), .. }) => {
            text.value()
        }
        _ => String::new(),
    })
}

fn stored_name(ident: &Ident, own: &[Attribute], of_its_type: &[Attribute]) -> String {
    setting(own, "rename").unwrap_or_else(|| match setting(of_its_type, "rename_all").as_deref() {
        Some("kebab-case") => ident.to_string().to_kebab_case(),
        Some("lowercase") => ident.to_string().to_lowercase(),
        Some(_) => ident.to_string().to_snake_case(),
        None => ident.to_string(),
    })
}

/// The names in the first column of the table with which `text` starts.
fn first_column(text: &str) -> Names {
    let rows = text.trim_start().lines().take_while(|line| line.starts_with('|')).skip(2);
    let cells = rows.map(|row| row.split('|').nth(1).unwrap());
    cells.flat_map(|cell| re!(r"`\[*([\w-]+)[^`]*`").captures_iter(cell)).map(|name| name[1].to_owned()).collect()
}

fn difference(place: &str, listed: &Names, real: &Names) -> Option<String> {
    let (missing, extra) = (real - listed, listed - real);
    (listed != real).then(|| format!("{place} lacks {missing:?}, and has {extra:?} too many\n"))
}

#[test]
fn each_table_names_the_keys_of_its_type() {
    let sources = Sources::read();
    let mut faults = String::new();
    for page in Page::all() {
        for comment in re!(r"(?m)^<!-- (keys|values) of (\w+) in (\S+) -->").captures_iter(&page.text) {
            let (whole, [sort, name, folder]) = comment.extract();
            let real = if sort == "keys" { sources.keys(name, folder) } else { sources.values(name, folder) };
            let listed = first_column(&page.text[comment.get(0).unwrap().end()..]);
            faults.extend(difference(&format!("{}: {whole}", page.path), &listed, &real));
        }
    }
    assert!(faults.is_empty(), "{faults}");
}

/// A type that refuses unknown keys reads what a person wrote.
#[test]
fn each_part_of_a_file_that_people_write_has_a_table() {
    let docs = String::from_iter(Page::all().into_iter().map(|page| page.text));
    let sources = Sources::read();
    let readers = sources.0.iter().filter(|(path, _)| path.starts_with("study/") || path.starts_with("task/"));
    let types =
        readers.flat_map(|(_, text)| re!(r"deny_unknown_fields.*\n(?:pub\S* )?struct (\w+)").captures_iter(text));
    let names = Vec::from_iter(types.map(|found| found[1].to_owned()));
    assert!(names.contains(&"PlanFile".to_owned()));
    let without = Vec::from_iter(names.iter().filter(|name| !docs.contains(&format!("<!-- keys of {name} in "))));
    assert!(without.is_empty(), "the reference has no table for {without:?}");
}

#[test]
fn the_columns_of_the_table_of_runs_are_listed() {
    let context = Context::with_sample();
    context.shorten_sample(1);
    context.gvg(&["run", "sample"]).ok();
    let real = context.read("analysis/sample/runs.csv").lines().next().unwrap().split(',').map(String::from).collect();
    let page = Page::read("docs/reference/reports.md");
    let listed = first_column(page.text.split_once("<!-- columns of runs.csv -->").unwrap().1);
    assert_eq!(difference(&page.path, &listed, &real), None);
}
