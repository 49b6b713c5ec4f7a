use gvg_base::re;

use crate::languages::class_based::lines as shared;
use crate::lines::{Import, LineRules, Visibility};

pub static RULES: LineRules = LineRules {
    function_pattern: shared::FUNCTION,
    method_pattern: shared::METHOD,
    type_pattern: shared::TYPE,
    mention_pattern: r"\bNAME[(<]",
    capitalised_mention_pattern: None,
    declaration_pattern: shared::DECLARATION,
    outline_pattern: shared::OUTLINE,
    top_level_pattern: shared::TOP_LEVEL,
    import_pattern: r"^using (static [\w.]*\.NAME|NAME = .*);",
    module_use_pattern: r"\bNAME\b",
    lead_in_pattern: shared::LEAD_IN,
    extension_glob: "cs",
    test_globs: ("!{tests,*Tests}", "!{tests,*Tests}"),
    builtins: "and async await base catch checked default fixed for foreach if in is lock nameof new not or return \
        sizeof switch this throw typeof using var when while",
    standard_methods: "Add AddRange All Any Append AsSpan Cast Clear ConfigureAwait Contains ContainsKey Count Dispose \
        Distinct EndsWith Equals First FirstOrDefault Format GetHashCode GetType GetValueOrDefault IndexOf Insert \
        Invoke LogDebug LogError LogInformation LogWarning OfType OrderBy Remove Replace Select SelectMany Skip Slice \
        Split StartsWith Substring Take ThrowIfCancellationRequested ToArray ToDictionary ToList ToString Trim TryAdd \
        TryGetValue Where",
    standard_modules: "ArgumentException ArgumentNullException Array Console Convert DateTime Directory Encoding Enum \
        Enumerable Environment File Guid IEnumerable ILogger IReadOnlyList List Dictionary Math Microsoft Path Regex \
        StringBuilder System Task TimeSpan bool byte char decimal double float int long object string",
    module_separators: &['.'],
    submodule_separator: Some("."),
    comments_and_strings: || {
        re!(concat!(
            r#"//.*|'(\\.[^']*|[^'\\])'|(?s:/\*.*?(\*/|\z)|\$*""".*?("""|\z)|(\$@|@\$?)"(""|[^"])*("|\z))"#,
            r#"|\$"(\\.|\{[^{}\n]*\}|[^"\\\n])*"|"(\\.|[^"\\\n])*""#
        ))
    },
    interpolation: |string| re!(r"^@?\$").is_match(string).then(|| re!(r#"\{[^{}]*\}"#)),
    header: shared::header,
    is_unindented: |line| line.trim_start().starts_with('#'),
    is_called: shared::is_called,
    imports,
    relative_module: |_, _| None,
    visibility: |function| match (function.path, shared::visibility(function)) {
        (path, Visibility::Home) => {
            Visibility::Parts(re!(r"(\.\w+)+$").find(path).map_or(path, |end| &path[..end.start()]))
        }
        (_, other) => other,
    },
};

fn imports(text: &str) -> Vec<Import> {
    let statements = re!(r"(?m)^\s*(?:global )?using (?:static )?(?:(\w+) = ([\w.]+)\.)?([\w.]+);").captures_iter(text);
    let import = |found: regex::Captures| match found.get(1) {
        Some(alias) => Import::new(alias.as_str(), &found[2], Some(&found[3])),
        None => Import::new("*", &found[3], Some("*")),
    };
    statements.map(import).collect()
}
