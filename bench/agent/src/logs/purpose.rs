//! What a call of a tool is for, by its name and arguments.

use std::ops::BitOrAssign;

use gvg_base::re;
use serde_json::Value;

use super::shell;

/// A command or a script may do several of these, or none.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Purpose {
    /// It searches, lists or reads files.
    pub reads: bool,
    pub edits: bool,
    pub does_more: bool,
}

impl Purpose {
    pub const READING: Self = Self { reads: true, edits: false, does_more: false };
    pub const EDITING: Self = Self { reads: false, edits: true, does_more: false };
    pub const OTHER: Self = Self { reads: false, edits: false, does_more: true };

    pub fn of_tool(name: &str, arguments: &Value) -> Self {
        match name {
            "Read" | "Grep" | "Glob" | "LS" | "LSP" | "NotebookRead" => Self::READING,
            "read_file" | "grep_files" | "list_dir" => Self::READING,
            "Agent" | "Task" if arguments["subagent_type"] == "Explore" => Self::READING,
            "Edit" | "MultiEdit" | "Write" if is_own_note(&arguments["file_path"]) => Self::OTHER,
            "Edit" | "MultiEdit" | "Write" | "NotebookEdit" | "apply_patch" => Self::EDITING,
            "Bash" | "PowerShell" | "exec_command" | "shell" | "shell_command" | "local_shell" => {
                match arguments.get("cmd").unwrap_or(&arguments["command"]) {
                    Value::Array(words) => shell::of_words(&Vec::from_iter(words.iter().filter_map(Value::as_str))),
                    script => shell::of_script(script.as_str().unwrap_or_default()),
                }
            }
            "exec" => Self::of_javascript(arguments.as_str().unwrap_or_default()),
            _ if server_of(name).is_some() => Self::of_server_tool(&name.to_lowercase()),
            _ => Self::OTHER,
        }
    }

    pub fn only_reads(self) -> bool {
        self == Self::READING
    }

    /// Codex's newer models call their tools from a script.
    fn of_javascript(script: &str) -> Self {
        let mut all = Self::default();
        for tool in re!(r"\btools\.(\w+)").captures_iter(script) {
            all |= Self::of_tool(&tool[1], &Value::Null);
        }
        // The commands may stand in a list, away from the call.
        let has_named_commands = re!(r#"\b(?:cmd|command)["']?\s*:\s*["'`]"#).is_match(script);
        let strings =
            re!(r#"(?s)(\b(?:cmd|command)["']?\s*:\s*)?("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`(?:\\.|[^`\\])*`)"#);
        let has_shell = re!(r"\btools\.(?:exec_command|shell)").is_match(script);
        let script = re!(r#"["'](cmd|command)["']\s*:"#).replace_all(script, "$1:");
        for string in strings.captures_iter(&script).filter(|it| has_shell && it.get(1).is_some() == has_named_commands)
        {
            let quoted = &string[2];
            let command = quoted[1..quoted.len() - 1].replace("\\n", "\n");
            all |= shell::of_script(&re!(r"\\(.)").replace_all(&command, "$1"));
        }
        all
    }

    /// Only a server's and a tool's names tell whether it works on code.
    fn of_server_tool(name: &str) -> Self {
        let tool = name.rsplit("__").next().unwrap_or(name);
        if re!(r"(?:edit|write|replace|insert|rename|create).*(?:file|symbol|lines|regex|content)").is_match(tool) {
            return Self::EDITING;
        }
        let reads = re!(r"graph(?:[^q]|$)|symbol|code|file|grep|_dir|pattern|reference|definition|caller|callee");
        if reads.is_match(name) { Self::READING } else { Self::OTHER }
    }
}

impl BitOrAssign for Purpose {
    fn bitor_assign(&mut self, other: Self) {
        self.reads |= other.reads;
        self.edits |= other.edits;
        self.does_more |= other.does_more;
    }
}

/// Both CLIs name a server's tool `mcp__SERVER__TOOL`.
pub(super) fn server_of(tool: &str) -> Option<&str> {
    Some(tool.strip_prefix("mcp__")?.split_once("__")?.0)
}

/// Claude Code writes its plans and memories with the tools that edit code.
fn is_own_note(path: &Value) -> bool {
    path.as_str().is_some_and(|path| re!(r"[/\\]\.claude[/\\](?:plans|projects)[/\\]").is_match(path))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_script_does_what_its_tools_do() {
        let of = |script: &str| Purpose::of_tool("exec", &json!(script));
        assert_eq!(of(r#"text(await tools.exec_command({"cmd": "rg \"a|b\" src", workdir: "/x"}))"#), Purpose::READING);
        assert_eq!(of("for (const cmd of ['ls', `cat a`]) text(await tools.exec_command({cmd}))"), Purpose::READING);
        assert_eq!(of("text(await tools.mcp__graph__graph({op: 'callers'}))"), Purpose::READING);
        assert_eq!(of("await tools.apply_patch('*** Begin Patch\\n+cat a')"), Purpose::EDITING);
        assert_eq!(of("await tools.exec_command({cmd: 'cargo test'})"), Purpose::OTHER);
    }

    #[test]
    fn a_server_that_does_not_work_on_code_neither_reads_nor_edits() {
        let of = |tool| Purpose::of_tool(tool, &Value::Null);
        assert_eq!(["mcp__serena__find_symbol", "mcp__codegraph__explore"].map(of), [Purpose::READING; 2]);
        assert_eq!(["mcp__serena__replace_symbol_body", "mcp__fs__write_file"].map(of), [Purpose::EDITING; 2]);
        assert_eq!(["mcp__tracker__edit_issue", "mcp__api__graphql", "WebSearch"].map(of), [Purpose::OTHER; 3]);
    }
}
