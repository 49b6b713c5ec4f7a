use gvg_base::re;

use crate::lines::{Header, Import, Kind, LineRules, Visibility, first_header, imported_names};
use crate::{Language, paths};

pub const METHOD: &str = r"^\s*([a-z]+ )*NAME(<.*>)?(\((.*\{|.*\): .*;|\w+: .*,)?| = .*(=>.*|\())$";

pub static RULES: LineRules = LineRules {
    function_pattern: r"(function\*?|class|const| as) NAME\b",
    method_pattern: METHOD,
    type_pattern: crate::any_language::TYPE,
    mention_pattern: r"\bNAME([(<]|;$| as | = [a(])",
    capitalised_mention_pattern: Some(r"\bNAME(\(| as | =)|(<|default )NAME\b"),
    declaration_pattern: r"\bNAME[?!]?(:| =) .*[A-Z]",
    outline_pattern: concat!(
        r"^[^\s*/}i@]|^  [})]|^ +(export |(function|async) \w+\(|[\w ]+(:| =) (\w+\()?(async|\().*[{(]$)",
        r"|^\s{1,4}(p\w+ |static |override |async |get )*[\w$]+(<.*>)?\((.*\{|\w+: .*,)?$"
    ),
    top_level_pattern: r"^(export|class|abstract|function|async|const) ",
    import_pattern: r#"^import [^'"]*\bNAME\b[^'"]*['"]"#,
    module_use_pattern: r#"/NAME['"]"#,
    lead_in_pattern: r"^[a-f].*\n(\B.*\n){0,REACH}[ \t]|^    [\w ]+\b\(.* \{\r?\n((    [ )].*|.?)\n){0,REACH}     ",
    extension_glob: "*[jt]s{,x}",
    test_globs: ("!*[.-]{test,spec}.*,!test{,s}", "!*[.-]{test,spec}.*,!test{,s}"),
    builtins: "Array Boolean Date Error Map Number Promise Set String URL async catch for function if import \
        parseFloat parseInt require return setTimeout super switch while",
    standard_methods: "add catch concat delete endsWith entries error every filter find flatMap forEach get has includes \
        indexOf join json keys log map parse push reduce replace set slice some sort split startsWith \
        stringify then toLowerCase toString trim values warn",
    standard_modules: "Array Date JSON Math Object Promise console fs node path react",
    module_separators: &['/', ':'],
    submodule_separator: None,
    comments_and_strings: || {
        re!(r#"//.*|"(\\.|[^"\\\n])*"|\B'(\\.|[^'\\\n])*'|(?s:/\*.*?(\*/|\z)|`(\\.|[^`\\])*(`|\z))"#)
    },
    interpolation: |string| string.starts_with('`').then(|| re!(r"\$\{[^{}]*\}")),
    header,
    is_unindented: |_| false,
    is_called,
    imports,
    relative_module,
    visibility: |function| match function.is_inner && re!(r"^(private|const|let|function) |^#").is_match(function.text)
    {
        true => Visibility::Home,
        false => Visibility::Public,
    },
};

fn header(code: &str) -> Option<Header> {
    let modifiers = re!(
        r"^\s*(?:(?:export|default|declare|abstract|public|private|protected|static|readonly|override|async|get|set) )*"
    );
    let bare = modifiers.replace(code, "");
    let is_indented = code.starts_with([' ', '\t']);
    let is_modified = bare.len() < code.trim_start().len();
    let anywhere = [
        (re!(r"^function\*? ?([\w$]+)"), Kind::Function),
        (re!(r"^(?:class|interface|(?:const )?enum) ([\w$]+)"), Kind::Type),
        (re!(r"^type ([\w$]+)(?:<.*>)? ="), Kind::Type),
        (re!(r"^namespace ([\w$]+)"), Kind::Module),
        (
            re!(
                r"^(?:const|let|var) ([\w$]+)(?:: .*?)? = (?:async\b|function\b|useCallback\(|\(\{$|(?:\w+|(?:<.*>)?\(.*\).*) =>)"
            ),
            Kind::Function,
        ),
    ];
    let top_level = [(re!(r"^(?:const|let|var) ([\w$]+)"), Kind::Value)];
    let members = [
        (re!(r"^#?([\w$]+)(?:: .*?)? = (?:\w+\()?(?:async )?(?:\w+|\(.*\).*) =>"), Kind::Method),
        (re!(r"^([\w$]+): (?:async )?\(.*\).* =>"), Kind::Method),
        (
            re!(r"^[*#]?([\w$]+)\??(?:<.*>)?\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)(?:: .*[;{}]| \{(?:.*\})?)$"),
            Kind::Method,
        ),
        (re!(r"^[*#]?([\w$]+)(?:<.*>)?\([\w$]+\??: .*,$"), Kind::Method),
        (re!(r"^[*#]?([\w$]+)(?:<.*>)?\(\{?$"), if is_modified { Kind::Method } else { Kind::MethodOrCall }),
    ];
    let header = first_header(&bare, &anywhere)
        .or_else(|| first_header(&bare, if is_indented { &members } else { &top_level }))?;
    let is_keyword = ["if", "for", "while", "switch", "catch", "function", "extends"].contains(&header.name.as_str());
    (!is_keyword).then_some(header)
}

fn is_called(before: &str, after: &str) -> bool {
    let is_element = re!(r"(^|[^\w$)\]])<$").is_match(before) && re!(r"^(\s|/?>|$)").is_match(after);
    re!(r"^(<[^\n=;]*>|\?\.|!)?\(").is_match(after) || is_element
}

fn imports(text: &str) -> Vec<Import> {
    let statement = re!(r#"(?m)^import (?:type )?(\w+)?,? ?(?:\* as (\w+)|\{([^}]*)\})?\s*from ['"](.*?)['"]"#);
    let mut all = Vec::new();
    for found in statement.captures_iter(text) {
        let names = imported_names(found.get(3).map_or("", |names| names.as_str()));
        all.extend(found.get(1).map(|local| Import::new(local.as_str(), &found[4], Some("default"))));
        all.extend(found.get(2).map(|local| Import::new(local.as_str(), &found[4], None)));
        all.extend(names.map(|(name, local)| Import::new(local, &found[4], Some(name))));
    }
    all
}

/// `./a.mjs` may mean `a.mts`, so the extension says nothing.
fn relative_module(module: &str, from: &str) -> Option<String> {
    module.starts_with('.').then(|| paths::join(paths::folder_of(from), Language::TypeScript.module_path(module)))
}
