use gvg_base::re;

use crate::Node;
use crate::mentions::{Conventions, Holder, MentionRules, Special, annotation};

pub static RULES: MentionRules = MentionRules {
    special,
    code_in_comment: None,
    handover: |line| {
        let names = re!(r"(?:^\[|\] ?\[|, )(?:\w+: )?([A-Z][\w.]*)(?:\(.*?\))?").captures_iter(line);
        let mut names = names.take_while(|_| line.starts_with('[')).filter_map(|found| found.get(1));
        names.find_map(|name| annotation(name.as_str(), "", INERT_ATTRIBUTES))
    },
    conventions: Conventions {
        places: "Controllers Hubs Migrations Pages",
        names: "Program Startup",
        // What statements call by its name, and what ASP.NET, serializers and Unity look for.
        members: "Add Awake Configure ConfigureServices Current Deconstruct Dispose DisposeAsync FixedUpdate \
            GetAsyncEnumerator GetAwaiter GetEnumerator GetPinnableReference GetResult Invoke InvokeAsync IsCompleted \
            LateUpdate Main MoveNext MoveNextAsync On* ShouldSerialize* Start Update",
    },
    is_dynamic: false,
};

const INERT_ATTRIBUTES: &str = "AttributeUsage CLSCompliant Conditional DebuggerStepThrough DoesNotReturn \
    EditorBrowsable ExcludeFromCodeCoverage Flags MaybeNull MemberNotNull MemberNotNullWhen MethodImpl NotNull \
    NotNullIfNotNull Obsolete Pure RequiresDynamicCode RequiresUnreferencedCode SecuritySafeCritical \
    SupportedOSPlatform SuppressMessage UnconditionalSuppressMessage";

fn special(node: Node) -> Option<Special> {
    match node.kind() {
        // A namespace's name says for certain whether it is the project's.
        "using_directive" => Some(Special::Import("")),
        "qualified_name" if node.parent()?.kind().ends_with("namespace_declaration") => Some(Special::Inert),
        "preproc_if" | "preproc_pragma" | "preproc_region" | "preproc_endregion" => Some(Special::Inert),
        "invocation_expression" => {
            let name = node.field("function")?.field("name")?.text();
            let is_reflection = matches!(name, "GetMethod" | "GetProperty" | "GetField" | "GetMember");
            let key = node.field("arguments").filter(|_| is_reflection)?.children().next()?.children().last()?;
            Some(Special::Lookup { holder: Holder::Unknown, key, is_called: false })
        }
        _ => None,
    }
}
