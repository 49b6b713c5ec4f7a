use gvg_base::re;

use crate::languages::class_based::lines as shared;
use crate::lines::{Import, LineRules};

pub static RULES: LineRules = LineRules {
    function_pattern: shared::FUNCTION,
    method_pattern: shared::METHOD,
    type_pattern: shared::TYPE,
    mention_pattern: r"\bNAME\(",
    capitalised_mention_pattern: Some(r"\bNAME(<.*>)?\(|class NAME\b"),
    declaration_pattern: shared::DECLARATION,
    outline_pattern: shared::OUTLINE,
    top_level_pattern: shared::TOP_LEVEL,
    import_pattern: r"^import [\w. ]*\.NAME;",
    module_use_pattern: r"\bNAME\b",
    lead_in_pattern: shared::LEAD_IN,
    extension_glob: "java",
    test_globs: ("!**/src/test*", "!**/src/test*"),
    builtins: "assert catch for if return super switch synchronized this throw try while",
    standard_methods: "add addAll append apply build charAt clear close collect contains containsKey debug endsWith \
        entrySet equals error filter forEach format get getClass getKey getMessage getName getValue hasNext hashCode \
        indexOf info isEmpty isPresent iterator keySet length map next of orElse put remove run set size startsWith \
        stream substring toArray toList toString trace trim valueOf values warn write",
    standard_modules: "ArrayList Arrays Boolean Character Class Collection Collections Collectors Double Files HashMap \
        Integer Iterator List Long Map Math Object Objects Optional Set Stream String StringBuilder System Thread class jakarta java javax",
    module_separators: &['.'],
    submodule_separator: Some("."),
    comments_and_strings: || re!(r#"//.*|'(\\.[^']*|[^'\\])'|(?s:/\*.*?(\*/|\z)|""".*?("""|\z))|"(\\.|[^"\\\n])*""#),
    interpolation: |_| None,
    header: shared::header,
    is_unindented: |_| false,
    is_called: shared::is_called,
    imports,
    relative_module: |_, _| None,
    visibility: shared::visibility,
};

fn imports(text: &str) -> Vec<Import> {
    let statements = re!(r"(?m)^import (?:static )?([\w.]+)\.(\w+|\*);").captures_iter(text);
    statements.map(|found| Import::new(&found[2], &found[1], Some(&found[2]))).collect()
}
