//! Translates paths between a CLI's copy of the tree and a server's. In real use the two are one folder, so a model
//! hands a server the paths that it sees, and reads the files that a server names.

use std::path::Path;

use gvg_session::edit_strings;
use serde_json::Value;

#[derive(Clone)]
pub(super) struct TreePaths {
    cli: String,
    server: String,
}

impl TreePaths {
    pub fn new(cli: &Path, server: &Path) -> Self {
        Self { cli: cli.display().to_string(), server: server.display().to_string() }
    }

    /// Changes only a text that is a whole path, since the CLI's may be as short as `/tree`. Returns whether it did.
    pub fn for_server(&self, message: &mut Value) -> bool {
        edit(message, |text| {
            let path = text.strip_prefix("file://").unwrap_or(text);
            if Path::new(path).starts_with(&self.cli) {
                text.replacen(&self.cli, &self.server, 1)
            } else {
                text.to_owned()
            }
        })
    }

    pub fn for_cli(&self, message: &mut Value) -> bool {
        edit(message, |text| text.replace(&self.server, &self.cli))
    }
}

fn edit(message: &mut Value, edited: impl Fn(&str) -> String) -> bool {
    let before = message.clone();
    edit_strings(message, &edited);
    *message != before
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_paths_in_the_tree_are_changed() {
        let paths = TreePaths::new(Path::new("/tree"), Path::new("/copy/shed"));
        let mut request = json!(["/tree", {"uri": "file:///tree/a/tree"}, "/treetop", "GET /tree"]);
        assert!(paths.for_server(&mut request));
        assert_eq!(request, json!(["/copy/shed", {"uri": "file:///copy/shed/a/tree"}, "/treetop", "GET /tree"]));
        let mut reply = json!({"text": "in /copy/shed/a.py and /copy/shed/b.py"});
        assert!(paths.for_cli(&mut reply) && !paths.for_cli(&mut reply));
        assert_eq!(reply["text"], "in /tree/a.py and /tree/b.py");
    }
}
