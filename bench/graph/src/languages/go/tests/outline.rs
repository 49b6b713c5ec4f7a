use super::{Go, check, fixture};

#[track_caller]
fn assert_symbols(files: &str, expected: &[&str]) {
    assert_eq!(fixture::symbols::<Go>(files), expected);
}

#[track_caller]
fn assert_entries(files: &str, expected: &[&str]) {
    let mut symbols = fixture::symbols::<Go>(files);
    symbols.retain(|symbol| ["Route(", "Command(", " Main"].iter().any(|entry| symbol.contains(entry)));
    assert_eq!(symbols, expected);
}

#[test]
fn lists_declarations_and_knows_test_code() {
    assert_symbols(
        "//- a.go
package a
const Low, High = 1, 2
var _, count = 1, 2
type List[T any] struct { *Base; next, last *List[T] }
type Store interface { Get() }
func (l *List[T]) Push() { var local int }
func main() {}
func Seed(t *testing.T) {}
//- a_test.go
package a
func TestPush() {}
//- testdata/b.go
package b
func F() {}",
        &[
            "a.go:2 Value Low",
            "a.go:2 Value High",
            "a.go:3 Value count",
            "a.go:4 Type List",
            "a.go:4 Value List.Base",
            "a.go:4 Value List.next",
            "a.go:4 Value List.last",
            "a.go:5 Interface Store",
            "a.go:5 Method Store.Get",
            "a.go:6 Method List.Push",
            "a.go:7 Function main",
            "a.go:8 Function Seed test",
            "a_test.go:2 Function TestPush test",
            "testdata/b.go:2 Function F test",
        ],
    );
}

const ROUTES: &str = r#"
//- echo.go
package main
import "github.com/labstack/echo/v4"
func echoRoutes(e *echo.Echo) { e.PUT("/cart", put, guard) }    //> echoRoutes &> h.go:put; echoRoutes &> h.go:guard
//- h.go
package main
type API struct{}
func (API) list() {}
func (API) page(int) func()
func put() {}
func remove() {}
func guard(any) any
//- main.go
package main
import ("net/http"; "github.com/gin-gonic/gin"; "github.com/go-chi/chi/v5")
var result int
func main() {
    var (api API; g *gin.Engine; r *chi.Mux)
    http.HandleFunc("GET /health", func() { put() })    //> GET /health -> h.go:put
    http.Handle("/", guard(http.HandlerFunc(func() {    //> main -> h.go:guard
        put()                                           //> / -> h.go:put
    })))
    g.GET("/items", guard, api.list)                    //> main &> h.go:guard; main &> h.go:API.list
    r.Get("/page", api.page(result))                    //> main -> h.go:API.page
    r.Method(http.MethodDelete, "/cart", guard(remove)) //> main -> h.go:guard; main &> h.go:remove
    client().Get("/items", result)                      //> main -> client
    client().Post("/items", encode(result))             //> main -> client; main -> encode
}
func client() *http.Client
func encode(int) []byte
"#;

#[test]
fn names_routes_and_marks_their_handlers() {
    check(ROUTES);
    assert_entries(
        ROUTES,
        &[
            r#"h.go:3 Method API.list Route("GET /items")"#,
            r#"h.go:4 Method API.page Route("GET /page")"#,
            r#"h.go:5 Function put Route("PUT /cart")"#,
            r#"h.go:6 Function remove Route("DELETE /cart")"#,
            "main.go:4 Function main Main",
            r#"main.go:6 Function GET /health Route("GET /health")"#,
            r#"main.go:7 Function / Route("/")"#,
        ],
    );
}

const COMMANDS: &str = r#"
//- a.go
package a
import "github.com/spf13/cobra"
var serveCmd = &cobra.Command{
    Use: "serve [port]",
    PreRunE: func() { work() },     //> serveCmd.PreRunE -> work
    RunE: func() { work() },        //> serveCmd.RunE -> work
}
func newSync() {
    _ = []*cobra.Command{{Use: "pull", Run: pull}}  //> newSync &> pull
    cmd := &cobra.Command{}
    cmd.RunE = func() { work() }    //> newSync.RunE -> work
    _ = Job{Run: func() { work() }} //> newSync -> work
}
func pull() {}
func work() {}
"#;

#[test]
fn names_commands_and_their_hooks() {
    check(COMMANDS);
    assert_entries(
        COMMANDS,
        &[
            r#"a.go:6 Function serveCmd.RunE Command("serve")"#,
            r#"a.go:11 Function newSync.RunE Command("newSync")"#,
            r#"a.go:14 Function pull Command("pull")"#,
        ],
    );
}
