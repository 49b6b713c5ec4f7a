//! The oracles of Java and C# bind the exact overload, and say nothing where a missing library leaves the choice open.

use serde_json::{Value, json};

use crate::context::{Context, Output, project};

/// The graph's score against the oracle of `language`, and what the oracle said.
fn score(language: &str, files: &[(&str, &str)]) -> (Value, String) {
    let context = Context::new();
    files.iter().for_each(|(path, text)| context.write(path, text));
    let oracle = project().join(format!("oracles/{language}/index.sh"));
    let mut index = context.program(oracle.to_str().unwrap(), &[".", "../index.scip"]);
    let said = Output::from(index.output().unwrap()).ok().stderr;
    assert_eq!(context.files("").len(), files.len());
    let mut score = context.gvg(&["graph", "score", "--scip", "../index.scip", "--json", "--all"]).ok().json();
    (score["languages"][0].take(), said)
}

#[track_caller]
fn assert_agrees(score: &Value, calls: u32) {
    let found = [&score["call_sites"], &score["found"], &score["precision"]];
    assert_eq!(found, [&json!(calls), &json!(calls), &json!(1.0)], "{score:#}");
}

#[test]
#[ignore = "needs a JDK"]
fn java() {
    let till = "\u{feff}package shop;\r
public class Till {\r
    public Till() { this(1); }\r
    public Till(int size) {}\r
    public int ring(int cents) { return cents; }\r
    public int ring(String item) { return ring(/* größer */ 1); }\r
}\r
";
    let clerk = "package app;
import shop.*;
class Clerk extends Till {
    record Item(String name) {}
    Clerk() { super(2); }
    void sell(org.missing.Basket basket) {
        new Till().ring(new Item(\"tea\").name());
        ring(basket.first());
        java.util.function.IntFunction<Item[]> make = Item[]::new;
        Settings.load();
    }
}
";
    let settings = "package app;\nclass Settings { static void load() {} }\n";
    let (score, said) = score(
        "java",
        &[
            ("core/src/main/java/shop/Till.java", till),
            ("app/src/main/java/app/Clerk.java", clerk),
            ("app/src/main/java/app/Settings.java", settings),
            ("admin/src/main/java/app/Settings.java", settings),
        ],
    );
    assert!(said.contains("4 files, 8 of 10 calls bound"), "{said}");
    assert_agrees(&score, 8);
}

#[test]
#[ignore = "needs the .NET SDK"]
fn csharp() {
    let project = |rest: &str| {
        let properties = "<TargetFramework>net8.0</TargetFramework><ImplicitUsings>enable</ImplicitUsings>\
                          <DefineConstants>$(DefineConstants);CASH</DefineConstants>";
        format!(
            "<Project Sdk=\"Microsoft.NET.Sdk\"><PropertyGroup>{properties}</PropertyGroup><ItemGroup>{rest}</ItemGroup></Project>"
        )
    };
    let till = "namespace Shop;
public class Till {
    public Till() : this(1) {}
    public Till(int size) {}
    public int Ring(int cents) => cents;
    public int Ring(string item) => Ring(1);
}
public static class Tills {
    public static int Close(this Till till) => 0;
}
";
    let clerk = "class Clerk : Till {
    Clerk() : base(2) {}
    void Sell(List<Till> tills, Missing.Basket basket) {
        Till till = new();
#if CASH && NET6_0_OR_GREATER
        tills.First().Ring(\"tea\");
#endif
        till.Close();
        Ring(basket.First);
    }
}
";
    let app = project(r#"<ProjectReference Include="..\Core\Core.csproj" /><Using Include="Shop" />"#);
    let files = [
        ("Core/Core.csproj", &*project("")),
        ("Core/Till.cs", till),
        ("App/App.csproj", &app),
        ("App/Clerk.cs", clerk),
    ];
    let (score, said) = score("csharp", &files);
    assert!(said.contains("2 files, 7 of 8 calls bound"), "{said}");
    assert_agrees(&score, 6);
}
