use unicode_width::UnicodeWidthStr;

use crate::files::{HEADER, csv, one_cell};
use crate::study::Pilot;
use crate::verdicts::questions;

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
There is no verdict on the graph yet: 1 of 5 runs is missing or has failed.
  grep   ■■■■■■■■■■■■■■■■■■■■■■■■  8,000 tokens a question        50% right
  graph  ■■■■■■■■■■■■■■            4,751 tokens a question  −41%  50% right  no verdict

Trust: Exploratory: the runs were read without a sealed plan. The audit checked for 2 faults, and
found: unequal failures and too little data. This covers questions about code, not editing tasks.
Answer keys: 3 from an unknown source. Your own keys and editing tasks do not depend on gvg's graph.
The figures leave out 1 run in grep. It failed.
1 run in graph hit a limit. Each counts as wrong, at its cost so far.
The table has fewer than 6 questions in 1 row, so the interval there is less sure than 95%.

repository  kind       median cost  ratio (95% CI)    totals  cheaper  Holm p     correct
shop        exact*  4,751 vs 8,000  1.06 (0.12–2.00)    0.59   1 of 2       1  1/2 vs 1/2
m: graph vs grep, 4 runs, in tokenEquiv. Wilcoxon on differences, Holm over 1 test. * Runs are
missing.
";
    assert_eq!(csv(one_cell(rows)).unwrap().terminal(), expected);
}

#[test]
fn long_names_and_large_figures_stay_within_100_columns() {
    let table = csv(with_names(&"模型".repeat(70), &"long ".repeat(50), u64::MAX)).unwrap().terminal();
    assert!(table.lines().all(|line| line.width() <= 100), "{table}");
    assert!(table.matches('模').count() >= 70, "no name is cut");
    assert!(table.contains("Holm p"));
}

#[test]
fn names_stay_text() {
    let report =
        csv(with_names("<b>a|b</b> [x](y) *z* _u_ a_b `c`", "\u{1b}[2J\n# h \u{202e} http://example.com", 5)).unwrap();
    let (page, table) = (report.markdown(), report.terminal());
    assert!(page.contains(r"| \<b\>a\|b\</b\> \[x\](y) \*z\* \_u\_ a_b \`c\` |"), "{page}");
    assert!(page.contains(r"\\u{1b}\[2J\\n\# h \\u{202e} http\://example.com"), "{page}");
    assert!(table.replace('\n', " ").contains(r"<b>a|b</b> [x](y) *z* _u_ a_b `c`: \u{1b}[2J\n# h"), "{table}");
    assert!(report.html().contains(">&lt;b&gt;a|b&lt;/b&gt; [x](y)"));
    assert!(![page, table, report.html(), report.latex(), report.csv()].concat().contains(['\u{1b}', '\u{202e}']));
}

#[test]
fn a_model_is_not_called_scripted() {
    let report = csv(with_names("m", "graph", 5)).unwrap();
    assert!(![report.markdown(), report.terminal()].concat().contains("Scripted"));
    assert!(csv(with_names("Scripted", "graph", 5)).unwrap().terminal().starts_with("No model was measured"));
}

#[test]
fn colour_adds_nothing_but_colour() {
    let rows = questions("structural", 40, |_| (400, true)).replace("shop", &"a-long-name-".repeat(9));
    let report = csv(format!("{HEADER}{rows}")).unwrap();
    let coloured = report.terminal_in_colour();
    assert!(coloured.starts_with("\x1b[1;32mMount the graph:\x1b[0m"), "{coloured:?}");
    let plain =
        String::from_iter(coloured.split('\x1b').map(|piece| piece.split_once('m').map_or("", |(_, text)| text)));
    assert!(plain.lines().map(str::trim_end).eq(report.terminal().lines()), "{plain}");
}

#[test]
fn latex_sets_names_as_text() {
    let table = csv(with_names(r"\input{x}_1 & 5% #$ ~^ <é模>", "[2mm]*--", 5)).unwrap().latex();
    let name = r"\textbackslash{}input\{x\}\_1 \& 5\% \#\$ \textasciitilde{}\textasciicircum{} \textless{}é{[}U+6A21{]}\textgreater{}";
    assert!(table.contains(&format!("\n{name} & structural (incomplete) & ")), "{table}");
    assert!(table.contains("{[}2mm{]}{*}-{}-") && table.contains("Exploratory."), "{table}");
}

#[test]
fn latex_has_the_verdicts_and_splits_a_table_that_would_not_fit_a_page() {
    let of_model = |number| questions("exact", 8, |_| (500, true)).replace("m,shop", &format!("m{number},shop"));
    let table = csv(format!("{HEADER}{}", String::from_iter((0..30).map(of_model)))).unwrap().latex();
    assert_eq!(table.matches(r"shop & exact & 500 vs 1,000 & 0.50 (0.50--0.50) & 0.50 & 8 of 8 & ").count(), 30);
    assert_eq!([r"\begin{table}", r"& $-$50\% (", "& inconclusive"].map(|it| table.matches(it).count()), [4, 30, 30]);
}

#[test]
fn a_figure_needs_no_style_sheet() {
    let (pilot, folder) = (Pilot::new(""), tempfile::tempdir().unwrap());
    pilot.store("a", &pilot.records());
    pilot.report().unwrap().store(folder.path()).unwrap();
    let figures = Vec::from_iter(std::fs::read_dir(folder.path().join("figures")).unwrap());
    assert_eq!(figures.len(), 5);
    for figure in figures {
        let svg = std::fs::read_to_string(figure.unwrap().path()).unwrap();
        // This one class only marks the file as gvg's own.
        let svg = svg.replacen(r#" class="chart""#, "", 1);
        assert!(!["var(", "<style", "class=", "%\""].iter().any(|css| svg.contains(css)), "{svg}");
        assert!(svg.contains("not a model's results.</text>"), "{svg}");
    }
}
