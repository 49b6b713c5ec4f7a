//! The verdicts and the table of costs, as floats for a paper.

use super::document::TableBlock;
use super::sections::SectionWriter;
use super::table::{Align, Table};
use crate::Report;
use crate::notes::clis;
use crate::wording::numbers::{NONE, joined};
use crate::wording::{monthly, phrases, verdict};

/// A float cannot break across pages, so a longer table becomes several.
const MOST_ROWS: usize = 24;
/// The letters beyond ASCII that LaTeX sets with its default fonts.
const ACCENTED: &str = "ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝßàáâãäåæçèéêëìíîïñòóôõöøùúûüýÿĆćČčĚěĞğİıŁłŃńŇňŐőŒœŘřŚśŞşŠšŰűŹźŻżŽž";

pub(crate) fn latex(report: &Report) -> String {
    let writer = SectionWriter::of(report);
    let costs = writer.cost_table().number("correct", |cell| phrases::versus(&cell.comparison, phrases::correct));
    let terms = [phrases::TOKEN_EQUIV.to_owned(), phrases::ratio_terms(report.names.work), phrases::test(report)];
    let keys = [&report.keys.origin[..], &report.keys.coverage, &report.keys.caveats].concat();
    let terms = [&terms[..], &keys, clis::removed_tools(&report.all_runs).as_slice()].concat();
    let mut text = format!("% gvg report, format {}. It needs \\usepackage{{booktabs,graphicx}}.\n", gvg_base::FORMAT);
    let title = format!("Cost and accuracy of {}", phrases::arms(report));
    text += &floats(&writer.grouped_table(costs, 2, &terms.join(" ")), &title, "cost");
    if report.verdicts.iter().any(|it| it.figures.recommendation.is_some()) {
        text += &floats(&writer.verdict_table(), &format!("Verdicts on {}", phrases::arms(report)), "verdicts");
    }
    text + &worth(report, &writer)
}

fn worth(report: &Report, writer: &SectionWriter) -> String {
    let ends = |at| report.monthly(at).into_iter().flat_map(|it| &it.figures.ends);
    let rows = report.verdicts.iter().enumerate().flat_map(|(at, it)| ends(at).map(move |end| (&it.figures, end)));
    let (rows, conditions) = (Vec::from_iter(rows), monthly::conditions(report, 0..report.verdicts.len()));
    if rows.is_empty() {
        return conditions.iter().map(|sentence| format!("% {}\n", escaped(sentence))).collect();
    }
    let table = Table::by_arm(&rows, |(it, _)| (&it.actor, &it.arm))
        .text(report.names.place_heading(), |(it, _)| report.names.place(it.size))
        .text("if all questions are", |(_, end)| end.questions.map_or(NONE.to_owned(), |kind| kind.to_string()))
        .text("a month", |(_, end)| monthly::effect(end.saving))
        .text("interval", |(_, end)| monthly::interval(end.low, end.high))
        .text("verdict", |(_, end)| verdict::label(end.verdict));
    floats(&writer.grouped_table(table, 2, &conditions.join(" ")), "What it is worth a month", "worth")
}

fn floats(table: &TableBlock, title: &str, label: &str) -> String {
    let columns = &table.columns[table.grouped_by..];
    let line = |row: usize| format!("{} \\\\\n", joined(columns.iter().map(|it| escaped(&it.entries[row])), " & "));
    let alignment = String::from_iter(columns.iter().map(|it| if it.align == Align::Left { 'l' } else { 'r' }));
    let mut text = String::new();
    for (number, rows) in Vec::from_iter(0..table.headings.len()).chunks(MOST_ROWS).enumerate() {
        let mut body = String::new();
        for &row in rows {
            // A table that goes on says again whose rows it holds.
            let since = if row == rows[0] { 0 } else { row };
            if let Some(heading) = table.headings[since..=row].iter().flatten().last() {
                body += &format!(
                    "\\midrule\n\\multicolumn{{{}}}{{@{{}}l}}{{\\itshape {}}} \\\\\n",
                    columns.len(),
                    escaped(heading)
                );
            }
            body += &line(row + 1);
        }
        let (continued, suffix) =
            if number == 0 { ("", String::new()) } else { (", continued", format!("-{}", number + 1)) };
        text += &format!(
            "\n\\begin{{table}}\n\\centering\\footnotesize\\setlength{{\\tabcolsep}}{{3pt}}\n\\caption{{{title}{continued}.}}\n\\label{{tab:gvg-{label}{suffix}}}\n\
             \\smallskip\n\\resizebox{{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}}{{!}}{{%\n\
             \\begin{{tabular}}{{@{{}}{alignment}@{{}}}}\n\\toprule\n{headings}{body}\\bottomrule\n\\end{{tabular}}}}\n\n\
             \\smallskip\n\\parbox{{\\linewidth}}{{\\footnotesize {notes}}}\n\\end{{table}}\n",
            title = escaped(title),
            headings = line(0),
            notes = escaped(&table.caption),
        );
    }
    text
}

/// Any text sets as itself with LaTeX's default fonts, or else as its code point.
fn escaped(text: &str) -> String {
    let text = gvg_base::escape::plain(text);
    let mut escaped = String::new();
    for (at, c) in text.char_indices() {
        match c {
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => escaped.extend(['\\', c]),
            // After the end of a row these would be read as its options, and the last would make a ligature.
            '[' | ']' | '*' | '`' => escaped.extend(['{', c, '}']),
            '-' if text[at + 1..].starts_with(['-', '–']) => escaped += "-{}",
            '\\' => escaped += "\\textbackslash{}",
            '~' => escaped += "\\textasciitilde{}",
            '^' => escaped += "\\textasciicircum{}",
            '<' => escaped += "\\textless{}",
            '>' => escaped += "\\textgreater{}",
            '|' => escaped += "\\textbar{}",
            '"' if at == 0 || text[..at].ends_with(' ') => escaped += "``",
            '"' => escaped += "''",
            '–' => escaped += "--",
            '−' => escaped += "$-$",
            '×' => escaped += "$\\times$",
            '÷' => escaped += "$\\div$",
            _ if c.is_ascii() || ACCENTED.contains(c) => escaped.push(c),
            _ => escaped += &format!("{{[}}U+{:04X}{{]}}", u32::from(c)),
        }
    }
    escaped
}
