use super::{TypeScript, check};
use crate::languages::fixture::symbols;

#[track_caller]
fn expect(files: &str, expected: &[&str]) {
    assert_eq!(symbols::<TypeScript>(files), expected);
}

#[test]
fn lists_definitions_once_each() {
    expect(
        "//- a.ts
export const LIMIT = 3, { picked } = source;
export function over(a: string): void;
export function over(a: unknown) { const plain = 1; const inner = () => {}; }
interface Port { open(): void; name: string }
class Door { get size() {} set size(to) {} shut = () => {}; constructor(private key: Key) {} }
enum Side { Left }
type Props = { close: () => void };
",
        &[
            "a.ts:1 Value LIMIT",
            "a.ts:1 Value picked",
            "a.ts:2 Function over",
            "a.ts:3 Function inner",
            "a.ts:4 Interface Port",
            "a.ts:4 Method Port.open",
            "a.ts:4 Value Port.name",
            "a.ts:5 Type Door",
            "a.ts:5 Method Door.size",
            "a.ts:5 Method Door.shut",
            "a.ts:5 Method Door.constructor",
            "a.ts:5 Value Door.key",
            "a.ts:6 Type Side",
            "a.ts:6 Value Side.Left",
            "a.ts:7 Type Props",
            "a.ts:7 Method Props.close",
        ],
    );
}

#[test]
fn gives_a_closure_to_the_nearest_name() {
    check(
        r#"
//- a.ts
function work() {}
export const POST = guard(async () => { [1].map(() => work()); }); //> POST -> work
export const Route = route({ beforeLoad: () => work() }); //> Route &> Route.beforeLoad; Route.beforeLoad -> work
app.get("/jobs", () => work()); //> GET /jobs -> work
router.post("/jobs", auth, work); //> POST /jobs &> work
socket.on("close", () => work()); //> on close -> work
function outer() { setTimeout(function tick() { work(); }); } //> outer &> tick; tick -> work
"#,
    );
}

#[test]
fn knows_routes() {
    expect(
        r#"
//- app/(shop)/cart/page.tsx
export default function Cart() {}
//- app/api/test/[id]/route.ts
export const POST = withAuth(async () => {});
function handler() {}
export { handler as GET };
//- nest.ts
@Controller("users")
export class Users { @Get(":id") find() {} helper() {} }
//- pages/api/ping.ts
export default (request) => {};
//- server.js
app.route("/books").put((request) => {});
axios.get("/books", options);
server.route({ method: "GET", url: "/up", handler() {} });
export const Route = createFileRoute("/login")({});
"#,
        &[
            r#"app/(shop)/cart/page.tsx:1 Function Cart Route("GET /cart")"#,
            r#"app/api/test/[id]/route.ts:1 Function POST Route("POST /api/test/[id]")"#,
            r#"app/api/test/[id]/route.ts:2 Function handler Route("GET /api/test/[id]")"#,
            "nest.ts:2 Type Users",
            r#"nest.ts:2 Method Users.find Route("GET /users/:id")"#,
            "nest.ts:2 Method Users.helper",
            r#"pages/api/ping.ts:1 Function ping Route("/api/ping")"#,
            r#"server.js:1 Function PUT /books Route("PUT /books")"#,
            r#"server.js:3 Method handler Route("GET /up")"#,
            r#"server.js:4 Value Route Route("/login")"#,
        ],
    );
}

#[test]
fn knows_commands_and_tests() {
    expect(
        r#"
//- cli.ts
program.command("add <name>").option("-f").action(async () => {});
yargs.command("serve [port]", "Serves", () => {}, () => {});
yargs.command({ command: "stop", handler: () => {} });
async function main() {}
//- cli.spec.ts
describe("cli", () => { it("adds a name", () => {}); });
//- tests/helper.ts
export function helper() {}
"#,
        &[
            "cli.spec.ts:1 Function adds a name test",
            r#"cli.ts:1 Function add command Command("add")"#,
            r#"cli.ts:2 Function serve command Command("serve")"#,
            r#"cli.ts:3 Method handler Command("stop")"#,
            "cli.ts:4 Function main Main",
            "tests/helper.ts:1 Function helper test",
        ],
    );
}
