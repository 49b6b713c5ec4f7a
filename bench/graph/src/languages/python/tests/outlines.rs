use super::{Python, check, fixture};

#[track_caller]
fn check_symbols(source: &str, expected: &[&str]) {
    assert_eq!(fixture::symbols::<Python>(source), expected);
}

#[test]
fn definitions() {
    check_symbols(
        "//- a.py
LIMIT = 1
LIMIT = 2
class Store(Protocol):
    size: int
    def __init__(self):
        self.size = self.name = local = 0
    @overload
    def get(self, key: int): ...
    def get(self, key): ...
",
        &[
            "a.py:1 Value LIMIT",
            "a.py:3 Interface Store",
            "a.py:4 Value Store.size",
            "a.py:5 Method Store.__init__",
            "a.py:6 Value Store.name",
            "a.py:9 Method Store.get",
        ],
    );
}

#[test]
fn routes_and_commands() {
    check_symbols(
        "//- app.py
router = APIRouter(prefix='/pets')
@router.post('/{id}')
def feed(): ...
@app.route('/login', methods=['GET', 'POST'])
def login(): ...
@mock.patch('app.login')
def patched(): ...
@cli.command()
def sync_all(): ...
@app.command('ls')
def listing(): ...
def main(): ...
if __name__ == '__main__':
    main()
//- shop/management/commands/restock.py
class Command(BaseCommand):
    def handle(self): ...
",
        &[
            "app.py:1 Value router",
            r#"app.py:3 Function feed Route("POST /pets/{id}")"#,
            r#"app.py:5 Function login Route("GET,POST /login")"#,
            "app.py:7 Function patched",
            r#"app.py:9 Function sync_all Command("sync-all")"#,
            r#"app.py:11 Function listing Command("ls")"#,
            "app.py:12 Function main Main",
            "shop/management/commands/restock.py:1 Type Command",
            r#"shop/management/commands/restock.py:2 Method Command.handle Command("restock")"#,
        ],
    );
}

#[test]
fn a_routing_table_leads_to_its_views() {
    let source = "//- urls.py
from django.urls import include, path
from caching import cached
import views
urlpatterns = [
    path('pets/', cached(views.pets)),  #> urlpatterns &> views.py:pets
    path('vets/', views.Vets.as_view()),  #> urlpatterns &> views.py:Vets
    path('more/', include('more.urls')),
]
//- views.py
from django.views import View
def pets(request): ...
class Vets(View):
    def get(self): ...
";
    check(source);
    check_symbols(
        source,
        &[
            "urls.py:4 Value urlpatterns",
            r#"views.py:2 Function pets Route("/pets/")"#,
            r#"views.py:3 Type Vets Route("/vets/")"#,
            r#"views.py:4 Method Vets.get Route("GET")"#,
        ],
    );
}

#[test]
fn test_code() {
    check_symbols(
        "//- kit/test/client.py
def request(): ...
//- kit/tests/support.py
def make(): ...
//- kit/tool.py
def test_connection(): ...
class Checks(unittest.TestCase):
    def test_one(self): ...
//- kit/tool_test.py
def check(): ...
",
        &[
            "kit/test/client.py:1 Function request",
            "kit/tests/support.py:1 Function make test",
            "kit/tool.py:1 Function test_connection",
            "kit/tool.py:2 Type Checks test",
            "kit/tool.py:3 Method Checks.test_one test",
            "kit/tool_test.py:1 Function check test",
        ],
    );
}

#[test]
fn a_manifest_declares_commands() {
    check_symbols(
        "//- tool/pyproject.toml
[project.scripts]
tidy = 'tidy.cli:run'
gone = 'tidy.missing:run'
//- tool/src/tidy/cli.py
def run(): ...
//- broken/pyproject.toml
[project
//- broken/a.py
",
        &[r#"tool/src/tidy/cli.py:1 Function run Command("tidy")"#],
    );
}
