use crate::Node;
use crate::mentions::{Conventions, Holder, MentionRules, Special, annotation};

pub static RULES: MentionRules = MentionRules {
    special,
    code_in_comment: None,
    handover: |line| {
        let code = line.split("//").next().filter(|code| !code.starts_with(['*', '/']))?;
        code.match_indices('@').find_map(|(at, _)| annotation(&code[at..], "@", INERT_ANNOTATIONS))
    },
    conventions: Conventions {
        places: "",
        names: "",
        // Serialization, agents, services, and the properties of beans.
        members: "agentmain finalize get* is* main premain provider readObject readObjectNoData readResolve \
            serialPersistentFields serialVersionUID set* writeObject writeReplace",
    },
    is_dynamic: false,
};

const INERT_ANNOTATIONS: &str = "CanIgnoreReturnValue CheckForNull CheckReturnValue Contract Deprecated Documented \
    FunctionalInterface GuardedBy Immutable InlineMe NonNull Nonnull NotNull Nullable Override Retention SafeVarargs \
    SuppressWarnings Target ThreadSafe VisibleForTesting interface";

fn special(node: Node) -> Option<Special> {
    match node.kind() {
        // A package's name says for certain whether it is the project's.
        "import_declaration" => Some(Special::Import("")),
        "package_declaration" => Some(Special::Inert),
        "method_invocation" => {
            let name = node.field("name")?.text();
            let is_reflection = matches!(name, "getMethod" | "getDeclaredMethod" | "getField" | "getDeclaredField");
            let key = node.field("arguments").filter(|_| is_reflection)?.children().next()?;
            Some(Special::Lookup { holder: Holder::Unknown, key, is_called: false })
        }
        _ => None,
    }
}
