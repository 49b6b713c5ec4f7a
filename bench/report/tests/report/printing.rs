use unicode_width::UnicodeWidthStr;

use crate::files::{HEADER, csv, one_cell};

fn with_names(model: &str, arm: &str, cost: u64) -> String {
    let run = |arm: &str, question| {
        format!("\"{model}\",\"{model}\",medium,structural,{question},\"{arm}\",1,{cost},true,ok\n")
    };
    [HEADER.to_owned(), run("grep", "a"), run(arm, "a"), run(arm, "b")].concat()
}

#[test]
fn the_terminal_table_is_short() {
    let rows = "a,grep,1,12000,true,ok a,graph,1,1500,true,ok b,grep,1,4001,false,ok b,graph,1,8002,true,limit c,grep,1,,,error";
    let expected = "\
m: graph vs grep
size   kind       median cost  ratio (95% CI)    totals  cheaper  Holm p     correct
small  exact*  4,751 vs 8,000  1.06 (0.12–2.00)    0.59   1 of 2       1  1/2 vs 1/2

Cost is tokenEquiv. The ratio is the median over questions; under 1, the first arm is cheaper.
Test: two-sided Wilcoxon signed-rank on differences, with Holm over 1 cell.
Exploratory (all cells): the runs were read without a sealed plan.
* Incomplete: runs are missing, so these figures may change.
4 runs used, 1 left out.
Left out, failed: 1 in grep.
Stopped by a limit (censored), so counted as wrong at the cost so far: 1 in graph.
Fewer than 6 questions in 1 cell: too few for an interval to hold its 95%.

Threats found: unequal failures, underpowered cells.

m with graph, small repositories: no verdict. Runs are missing.
This covers questions about code on the named repositories, not editing tasks.
";
    assert_eq!(csv(one_cell(rows)).unwrap().terminal(), expected);
}

#[test]
fn long_names_and_large_figures_stay_within_100_columns() {
    let table = csv(with_names(&"模型".repeat(70), &"long ".repeat(50), u64::MAX)).unwrap().terminal();
    assert!(table.lines().all(|line| line.width() <= 100), "{table}");
    assert_eq!(table.matches('模').count(), 2 * 70, "once over the table and once in the verdict");
    assert!(table.contains("Holm p"));
}

#[test]
fn names_stay_text() {
    let report =
        csv(with_names("<b>a|b</b> [x](y) *z* _u_ a_b `c`", "\u{1b}[2J\n# h \u{202e} http://example.com", 5)).unwrap();
    let (page, table) = (report.markdown(), report.terminal());
    assert!(page.contains(r"| \<b\>a\|b\</b\> \[x\](y) \*z\* \_u\_ a_b \`c\` |"), "{page}");
    assert!(page.contains(r"\\u{1b}\[2J\\n\# h \\u{202e} http\://example.com"), "{page}");
    assert!(table.contains(r"<b>a|b</b> [x](y) *z* _u_ a_b `c`: \u{1b}[2J\n# h"), "{table}");
    assert!(report.html().contains(">&lt;b&gt;a|b&lt;/b&gt; [x](y)"));
    assert!(![page, table, report.html(), report.csv()].concat().contains(['\u{1b}', '\u{202e}']));
}

#[test]
fn a_model_is_not_called_scripted() {
    let report = csv(with_names("m", "graph", 5)).unwrap();
    assert!(![report.markdown(), report.terminal()].concat().contains("Scripted"));
    assert!(csv(with_names("Scripted", "graph", 5)).unwrap().terminal().contains("not a model's results"));
}
