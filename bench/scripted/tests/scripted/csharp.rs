use gvg_session::TaskType::*;

use super::Repo;

const FILES: &str = r#"
== Till/Till.csproj
<Project Sdk="Microsoft.NET.Sdk"></Project>
== Till/IStock.cs
namespace Till;

public interface IStock
{
    Task<Shelf> FindAsync(string name);
}
== Till/Shelf.cs
namespace Till
{
    public partial class Shelf
    {
        private const int MaxItems = 40;

        public int Count { get; set; }

        public void Take(int amount = 1)
        {
            Check($"take {amount}");
        }
    }
}
== Till/Shelf.Checks.cs
namespace Till
{
    public partial class Shelf
    {
        private void Check(string reason)
        {
            var limit = Environment.GetEnvironmentVariable("TILL_LIMIT")
                ?? throw new InvalidOperationException($"no limit is set for {reason}");
        }
    }
}
== Till/ShelfExtensions.cs
namespace Till;

public static class ShelfExtensions
{
    public static bool IsBare(this Shelf shelf) => shelf.Count == 0;
}
== Till/Sale.cs
namespace Till;

public class Sale(IStock stock)
{
    [Obsolete("Take() is better")]
    public async Task SellAsync(string name)
    {
        var found = await stock.FindAsync(name).ConfigureAwait(false);
        if (!found.IsBare())
        {
            found.Take();
        }

        Shelf spare = new();
    }

    public string Preview(List<string> names) => string.Join(", ", names.Take(3));
}
== Till.Tests/ShelfTests.cs
public class ShelfTests
{
    public void Takes() => new Till.Shelf().Take();
}
"#;

#[tokio::test]
async fn calls_are_followed_through_var_extension_methods_and_partial_types() {
    let repo = Repo::new(FILES);
    repo.check(Callers, "Shelf.Take", &["SellAsync: found.Take()"]).await;
    repo.check(Callees, "Sale.SellAsync", &["FindAsync: Task<Shelf>", "IsBare: this Shelf", "Take: int amount"]).await;
    repo.check(Impact, "Shelf.Check", &["Take: Check(", "SellAsync: found.Take()"]).await;
    repo.check(Chain, "Sale.SellAsync > Shelf.Check", &["SellAsync", "Take", "Check"]).await;
}

#[tokio::test]
async fn exact_questions_are_answered() {
    let repo = Repo::new(FILES);
    repo.check(Definition, "Shelf.Check", &["Check: private void"]).await;
    repo.check(Config, "MaxItems", &["40: MaxItems"]).await;
    repo.check(Env, "TILL_LIMIT", &["Check: GetEnvironmentVariable"]).await;
    repo.check(Error, "no limit is set", &["Check: throw new"]).await;
}
