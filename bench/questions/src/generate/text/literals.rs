//! The names and strings that exact questions are about, known by what stands around them.

use gvg_graph::source::Node;

use super::syntax::ancestors;

const BEFORE_VARIABLE: [&str; 14] = [
    "process.env.",
    "process.env?.",
    "process.env[",
    "import.meta.env.",
    "Deno.env.get(",
    "os.Getenv(",
    "os.LookupEnv(",
    "environ[",
    "environ.get(",
    "getenv(",
    "env::var(",
    "env::var_os(",
    " env!(",
    "option_env!(",
];

const BEFORE_MESSAGE: [&str; 11] = [
    "errors.New(",
    "errors.Errorf(",
    "fmt.Errorf(",
    "panic(",
    "anyhow!(",
    "bail!(",
    "panic!(",
    "Err(",
    "Err(format!(",
    "Error::new(",
    "Error::other(",
];

/// Whether what stands between `before` and `after` names an environment variable that is being read.
pub fn is_variable_read(before: &str, after: &str) -> bool {
    let before = before.trim_end();
    if !before.ends_with(['.', '[', '(']) || !BEFORE_VARIABLE.iter().any(|opening| before.ends_with(opening)) {
        return false;
    }
    let after = after.trim_start_matches([']', ' ']);
    let is_set = after.starts_with('=') && !after.starts_with("==");
    let statement = before.rsplit('\n').next().unwrap_or_default().trim_start();
    !is_set && !statement.starts_with("delete ") && !statement.starts_with("del ")
}

/// Whether the string `node` is the message of an error that is made here.
pub fn is_message(node: Node, before: &str) -> bool {
    let before = before.trim_end();
    if node.parent().is_some_and(|parent| parent.kind() == "tuple_struct_pattern") {
        return false;
    }
    let statement = ancestors(node).find(|outer| outer.kind().ends_with("_statement"));
    statement.is_some_and(|statement| matches!(statement.kind(), "raise_statement" | "throw_statement"))
        || BEFORE_MESSAGE.iter().any(|opening| before.ends_with(opening))
}
