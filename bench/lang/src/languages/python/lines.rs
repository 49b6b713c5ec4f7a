use gvg_base::re;

use crate::lines::{Header, Import, Kind, LineRules, Visibility, first_header, imported_names};
use crate::paths;

pub static RULES: LineRules = LineRules {
    function_pattern: r"(def|class| as) NAME\b",
    method_pattern: r"(def|class| as) NAME\b",
    type_pattern: crate::any_language::TYPE,
    mention_pattern: r"\bNAME(\(| as )|@NAME\b",
    capitalised_mention_pattern: None,
    declaration_pattern: r"\bNAME[?!]?(:| =) .*[A-Z]",
    outline_pattern: r"^\s*(async def|def|class) |^\w.*[:(\[{]$",
    top_level_pattern: r"^(class|def|async) ",
    import_pattern: r"(?-s)^ *(from \S+ )?import (\([^)]*|.*)(\bNAME\b|\*).*",
    module_use_pattern: r"^\s*(from|import) .*\bNAME\b",
    lead_in_pattern: r"^[ad].*\n(\B.*\n){0,REACH} |def .*\n((    [ )].*|.?)\n){0,REACH}     ",
    extension_glob: "py{,i}",
    test_globs: ("!tests", "!tests"),
    builtins: "abs all and any assert bool bytes callable dict elif enumerate except float for frozenset getattr \
        hasattr if in int isinstance issubclass iter len list map max min next not open or print range repr \
        return set setattr sorted str sum super tuple type while with yield zip",
    standard_methods: "add all append clear close copy count decode encode endswith extend first format get index insert \
        items join keys lower lstrip match pop read remove replace rsplit rstrip search setdefault \
        sort split startswith strip update upper \
        values write",
    standard_modules: "collections datetime functools itertools json logging math os pathlib re sys time typing uuid",
    module_separators: &['.'],
    submodule_separator: Some("."),
    comments_and_strings: || {
        re!(r#"#.*|(\b[rf]+)?((?s:""".*?("""|\z)|'''.*?('''|\z))|"(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])*')"#)
    },
    interpolation: |string| re!("^r?f").is_match(string).then(|| re!(r"\{[^{}]*\}")),
    header,
    is_unindented: |_| false,
    is_called: |before, after| {
        after.starts_with('(') || (re!(r"^\s*@(\w+\.)*$").is_match(before) && !after.starts_with('.'))
    },
    imports,
    relative_module,
    visibility: |_| Visibility::Public,
};

fn header(code: &str) -> Option<Header> {
    let forms = [
        (re!(r"^\s+(?:async )?def (\w+)\((?:self|cls)\b"), Kind::Method),
        (re!(r"^\s*(?:async )?def (\w+)"), Kind::Function),
        (re!(r"^\s*class (\w+)\s*[(:\[]"), Kind::Type),
        (re!(r"^(\w+)(?:: [^=]+)? =(?: |$)"), Kind::Value),
    ];
    first_header(code, &forms)
}

fn imports(text: &str) -> Vec<Import> {
    let text = re!("#.*").replace_all(text, "");
    let mut all = Vec::new();
    for found in re!(r"(?m)^\s*(?:from (\S+) )?import (\([\w ,]*(?:\n +[\w ,]+)*|.*)").captures_iter(&text) {
        all.extend(imported_names(&found[2]).map(|(name, local)| match (found.get(1), name.split_once('.')) {
            (Some(module), _) => Import::new(local, module.as_str(), Some(name)),
            (None, Some((root, _))) if name == local => Import::new(root, root, None),
            (None, _) => Import::new(local, name, None),
        }));
    }
    all
}

fn relative_module(module: &str, from: &str) -> Option<String> {
    let rest = module.trim_start_matches('.');
    let levels_up = (module.len() - rest.len()).checked_sub(1)?;
    Some(paths::join(paths::folder_of(from), &("../".repeat(levels_up) + &rest.replace('.', "/"))))
}
