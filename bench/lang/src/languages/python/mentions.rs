use crate::Node;
use crate::mentions::{Conventions, Holder, MentionRules, Special, annotation, evaluated, is_callee};

pub static RULES: MentionRules = MentionRules {
    special,
    code_in_comment: Some(|line| Some(line.split_once("# type: ")?.1).filter(|rest| !rest.starts_with("ignore"))),
    handover: |line| annotation(line, "@", INERT_DECORATORS),
    conventions: Conventions {
        places: "asgi commands conf conftest migrations settings versions wsgi",
        names: "Meta pytest_ lambda_handler urlpatterns",
        members: "Config Media Meta close fileno flush items keys read readline seek tell write",
    },
    is_dynamic: true,
};

const INERT_DECORATORS: &str = "abstractmethod asynccontextmanager cache cached_property classmethod contextmanager \
    dataclass deleter final getter lru_cache overload override property setter staticmethod wraps";

fn special(node: Node) -> Option<Special> {
    match node.kind() {
        "import_statement" | "import_from_statement" => Some(Special::Import(node.children().next()?.text())),
        "expression_statement" if node.text().starts_with("__all__") => Some(Special::Import("")),
        "expression_statement" => {
            let string = node.children().next().filter(|first| first.kind() == "string")?;
            string.child("interpolation").is_none().then_some(Special::Inert)
        }
        "call" => {
            let argument = |position| node.field("arguments")?.children().nth(position);
            let (holder, key) = match node.children().next()?.text() {
                "getattr" | "setattr" | "hasattr" => (holder(argument(0)?), argument(1)?),
                "methodcaller" | "attrgetter" | "operator.methodcaller" | "operator.attrgetter" => {
                    (Holder::Unknown, argument(0)?)
                }
                "dir" | "getmembers" | "inspect.getmembers" => (holder(argument(0)?), node.children().next()?),
                "globals().items" | "globals().values" => (Holder::File, node.children().next()?),
                "globals().get" | "locals().get" => (Holder::File, argument(0)?),
                "eval" | "exec" => return Some(evaluated(argument(0)?)),
                // These offer all that they are given to a command line or a network.
                "Fire" | "fire.Fire" => return Some(exposed(argument(0).map_or(Holder::File, holder), node)),
                callee if callee.ends_with(".register_instance") => return Some(exposed(holder(argument(0)?), node)),
                _ => return None,
            };
            Some(Special::Lookup { holder, key, is_called: is_callee(node) || key.text().ends_with("getmembers") })
        }
        "subscript" => {
            let table = node.children().next()?;
            let holder = match table.text() {
                "globals()" | "locals()" | "vars()" => Holder::File,
                text if text.ends_with(".__dict__") => holder(table.field("object")?),
                text if text.starts_with("vars(") => holder(table.field("arguments")?.children().next()?),
                _ => return None,
            };
            Some(Special::Lookup { holder, key: node.field("subscript")?, is_called: is_callee(node) })
        }
        _ => None,
    }
}

fn exposed<'t>(holder: Holder<'t>, call: Node<'t>) -> Special<'t> {
    Special::Lookup { holder, key: call, is_called: true }
}

fn holder(object: Node) -> Holder {
    match object.text() {
        "self" | "cls" | "type(self)" | "self.__class__" | "super()" => Holder::Own,
        "sys.modules[__name__]" => Holder::File,
        _ => Holder::Other(object),
    }
}
