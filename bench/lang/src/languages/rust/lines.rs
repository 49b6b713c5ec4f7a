use gvg_base::re;

use crate::lines::{Function, Header, Import, Kind, LineRules, Visibility, first_header};
use crate::{Language, paths};

pub static RULES: LineRules = LineRules {
    function_pattern: r"(fn| as) NAME\b",
    method_pattern: r"(fn| as) NAME\b",
    type_pattern: crate::any_language::TYPE,
    mention_pattern: r"\bNAME(\(|:*<| as )",
    capitalised_mention_pattern: None,
    declaration_pattern: r"\bNAME[?!]?(:| =) .*[A-Z]",
    outline_pattern: r"^\s*(pub\S* )?(\w+ )?(fn|impl|mod|trait)\b|^(pub\S* )?(static|const|macro)",
    top_level_pattern: r"^(pub\S* )?(\w+ )?(fn|impl|mod|trait)\b",
    import_pattern: r"^ *(pub\S* )?use [^;]*(\bNAME\b|\*)[^;]*;",
    module_use_pattern: r"\bNAME::",
    lead_in_pattern: r"^[afp].*\n(\B.*\n){0,REACH} |fn .*\n((    [ )].*|.?)\n){0,REACH}     ",
    extension_glob: "rs",
    test_globs: ("!tests", "!tests"),
    builtins: "Err Fn FnMut FnOnce Ok Some drop fn for if in let match mut pub return while",
    standard_methods: "and_then any as_bytes as_mut as_ref as_slice as_str borrow borrow_mut clear clone cloned collect \
        contains contains_key default ends_with enumerate expect extend filter find fmt from get insert into \
        into_iter is_empty is_err is_none is_ok is_some iter iter_mut join len lock map map_err map_or next \
        ok ok_or_else pop push push_str starts_with take to_owned to_path_buf to_string to_vec trim trim_end unwrap \
        unwrap_or unwrap_or_else write write_all",
    standard_modules: "Arc Box HashMap Path PathBuf Rc String Vec alloc core std",
    module_separators: &['/', ':'],
    submodule_separator: Some("::"),
    comments_and_strings: || {
        re!(r##"//.*|'(\\.[^']*|[^'\\])'|(?s:/\*.*?(\*/|\z)|\br#+".*?("#|\z)|"(\\.|[^"\\])*("|\z))"##)
    },
    interpolation: |_| None,
    header,
    is_unindented: |_| false,
    is_called: |before, after| re!(r"^(::<.*?>)?\(").is_match(after) && !before.trim_start().starts_with("#["),
    imports: |text| {
        re!(r"(?m)^\s*(?:pub\S* )?use ([^;]*);").captures_iter(text).flat_map(|it| use_tree(&it[1])).collect()
    },
    relative_module,
    visibility,
};

fn header(code: &str) -> Option<Header> {
    let code = re!(r"^\s*(?:(?:pub(?:\(.*?\))?|async|unsafe|default|extern) +)*").replace(code, "");
    let forms = [
        (re!(r"^(?:const )?(?:unsafe )?fn (\w+)(?:<.*>)?\((?:&(?:'\w+ )?)?(?:mut )?self\b"), Kind::Method),
        (re!(r"^(?:const )?(?:unsafe )?fn (\w+)"), Kind::Function),
        (re!(r"^(?:struct|enum|union|trait|type) (\w+)"), Kind::Type),
        (re!(r"^impl\b.* for (?:&(?:'\w+ )?(?:mut )?)?(?:\w+::)*(\w+)"), Kind::Impl),
        (re!(r"^impl(?:<.*?>)? (?:\w+::)*(\w+)"), Kind::Impl),
        (re!(r"^mod (\w+) \{"), Kind::Module),
        (re!(r"^(?:const|static(?: mut)?|macro_rules!) (\w+)"), Kind::Value),
    ];
    first_header(&code, &forms)
}

/// Flattens `a::{b, c::{self, d as e}}`.
fn use_tree(text: &str) -> Vec<Import> {
    let mut all = Vec::new();
    let mut prefixes: Vec<&str> = Vec::new();
    for item in re!(r"([\w:]*)\{|\}|[\w:*]+(?: as \w+)?").captures_iter(text) {
        match (item.get(1), &item[0]) {
            (Some(prefix), _) => prefixes.push(prefix.as_str()),
            (None, "}") => drop(prefixes.pop()),
            (None, leaf) => {
                let (leaf, alias) = leaf.split_once(" as ").map_or((leaf, None), |(leaf, alias)| (leaf, Some(alias)));
                let path = prefixes.concat() + leaf;
                let path = path.trim_end_matches("::self");
                let (module, name) = path.rsplit_once("::").map_or((path, None), |(module, name)| (module, Some(name)));
                all.push(Import::new(alias.or(name).unwrap_or(module), module, name));
            }
        }
    }
    all
}

fn relative_module(module: &str, from: &str) -> Option<String> {
    let steps = re!(r"\bsuper\b").replace_all(module, "..").replace("::", "/");
    let steps = re!(r"\bself\b").replace_all(&steps, ".");
    steps.starts_with('.').then(|| paths::join(Language::Rust.module_path(from), &steps))
}

fn visibility(Function { path, text, is_inner, outer_impl, .. }: Function<'_>) -> Visibility<'_> {
    // The methods of a trait are as public as the trait.
    let is_inherent = outer_impl().is_some_and(|line| !line.contains(" for "));
    match !text.starts_with("pub") && (!is_inner || is_inherent) {
        true if re!(r"\b(mod|lib|main)\.rs$").is_match(path) => Visibility::Folder(paths::folder_of(path)),
        true => Visibility::Module(path.trim_end_matches(".rs")),
        false if text.starts_with("pub(") => Visibility::Folder(path.rsplit_once("/src/").map_or("", |(root, _)| root)),
        false => Visibility::Public,
    }
}
