use gvg_base::re;

use crate::lines::{Header, Import, Kind, LineRules, Visibility, first_header};

pub static RULES: LineRules = LineRules {
    function_pattern: r"^(func|var) NAME\b",
    method_pattern: r"^(func (\(.*\) )?|var |\t)NAME([(\[]| =)",
    type_pattern: crate::any_language::TYPE,
    mention_pattern: r"\bNAME[(\[]",
    capitalised_mention_pattern: None,
    declaration_pattern: r"\bNAME(, \w+)? +(:= |[*\w.]+([,)]|$))",
    outline_pattern: r"^(func|var|type) ",
    top_level_pattern: r"^type .*\{$",
    import_pattern: r#"(?-s)^(import|\t) ?(NAME ".*|(\w+ )?"(.*/)?NAME(/v\d+)?")$"#,
    module_use_pattern: r#"/NAME['"]"#,
    lead_in_pattern: r"^func .*\n(\B.*\n){0,REACH}\t",
    extension_glob: "go",
    test_globs: ("!{*_test.go,test,vendor}", "!*_test.go"),
    builtins: "append bool byte cap close copy delete float64 for func if int int32 int64 len make max min new panic \
        recover return rune string switch uint uint32 uint64",
    standard_methods: "Close Done Err Error Errorf Lock RLock RUnlock Read String Unlock Wait Write",
    standard_modules: "bufio bytes context crypto encoding errors fmt io log math net os path reflect regexp runtime slices \
        sort strconv strings sync time unicode",
    module_separators: &['/', ':'],
    submodule_separator: None,
    comments_and_strings: || re!(r#"//.*|'(\\.[^']*|[^'\\])'|"(\\.|[^"\\\n])*"|(?s:/\*.*?(\*/|\z)|`[^`]*(`|\z))"#),
    interpolation: |_| None,
    header,
    // Labels, and the text of raw strings.
    is_unindented: |line| !re!(r"^(\t|(func|var|const|type) |[})]$)").is_match(line),
    is_called: |_, after| re!(r"^(\[[*\w.]*([A-Z]\w+|string|int)(, [*\w.]+)*\])?\(").is_match(after),
    imports,
    relative_module: |_, _| None,
    visibility: |function| {
        if function.name.starts_with(char::is_uppercase) { Visibility::Public } else { Visibility::Home }
    },
};

fn header(code: &str) -> Option<Header> {
    if let Some(method) = re!(r"^func \((?:(\w+) )?\*?(\w+)(?:\[.*?\])?\) (\w+)").captures(code) {
        let object = method.get(1).map(|object| object.as_str().into());
        return Some(Header { name: method[3].into(), kind: Kind::Method, owner: Some(method[2].into()), object });
    }
    let forms = [
        (re!(r"^func (\w+)"), Kind::Function),
        (re!(r"^type (\w+)"), Kind::Type),
        (re!(r"^(?:var|const) (\w+)"), Kind::Value),
        // In an interface: a method has a result, or a parameter with a type. Otherwise it looks like a call.
        (re!(r"^\t(\w+)\((?:.*\) [\w(*\[][^=]*[^{,(]|\w+ [\w*\[].*\))$"), Kind::Method),
        (re!(r"^\t([A-Z]\w*)\([\w.*, ]*\)$"), Kind::MethodOrCall),
    ];
    first_header(code, &forms)
}

fn imports(text: &str) -> Vec<Import> {
    let mut all = Vec::new();
    for found in re!(r#"(?m)^(?:import|\t) ?(?:(\w+) )?"((?:.*?/)??([^/"]+)(/v[2-9])?)"$"#).captures_iter(text) {
        all.push(Import::new(found.get(1).map_or(&found[3], |alias| alias.as_str()), &found[2], None));
        // A last part such as `v2` is either the module's version or the package's name.
        all.extend(found.get(4).map(|version| Import::new(&version.as_str()[1..], &found[2], None)));
    }
    all
}
