//! A document as Markdown.

use gvg_base::escape::markdown as escape;

use super::chart::Chart;
use super::document::{Block, Document, Part, Question, Questions, Side};
use super::prose::{Piece, pieces};
use super::session::clipped;
use super::table::{Align, Column, Table, padded};
use crate::wording::decision::Decision;
use crate::wording::numbers::joined;

struct Writer {
    blocks: Vec<String>,
    /// Charts are links to the files beside the page, so they appear only in one that is stored.
    has_figures: bool,
}

pub(crate) fn markdown(document: &Document, is_stored: bool) -> String {
    let blocks = vec![format!("# {}", escape(&document.title)), text(&format!("{}.", document.subject))];
    let mut writer = Writer { blocks, has_figures: is_stored };
    writer.decision(document);
    for section in &document.sections {
        writer.blocks.push(format!("## {}", section.title));
        section.blocks.iter().for_each(|block| writer.block(block, 3));
    }
    writer.blocks.extend([text(&document.source), format!("<!-- gvg report, format {} -->", document.format)]);
    writer.blocks.join("\n\n") + "\n"
}

impl Writer {
    fn decision(&mut self, Document { decision, chart, figures, .. }: &Document) {
        let Decision { headline, warnings, money, next, standing, others, stopped, conditions } = decision;
        self.blocks.push(format!("**{}**", escape(&headline.sentence())));
        self.blocks.extend(warnings.iter().map(|warning| format!("> **Warning.** {}", prose(warning))));
        self.blocks.extend([money, next, standing].into_iter().flatten().map(|sentence| text(sentence)));
        match chart {
            Some(chart) if self.has_figures => self.chart(chart),
            Some(_) => self.blocks.extend([table(&figures.columns), text(&figures.caption)]),
            None => {}
        }
        self.blocks.extend(stopped.iter().map(|sentence| text(sentence)));
        self.blocks.extend((!others.is_empty()).then(|| list(others.iter().map(|sentence| text(sentence)))));
        self.blocks.extend((!conditions.is_empty()).then(|| text(&conditions.join(" "))));
    }

    /// A heading within it has so many `marks`.
    fn block(&mut self, block: &Block, marks: usize) {
        match block {
            Block::Lead(paragraph) | Block::Paragraph(paragraph) => self.blocks.push(text(paragraph)),
            Block::Quote(quote) => {
                self.blocks.push(joined(quote.lines().map(|line| format!("> {}", text(line))), "\n"))
            }
            Block::Heading(heading) => self.blocks.push(format!("{} {}", "#".repeat(marks), escape(heading))),
            Block::List(items) => self.blocks.push(list(items.iter().map(|item| text(item)))),
            Block::Facts(facts) => self.blocks.push(list(facts.iter().map(|(label, lines)| match &lines[..] {
                [only] => format!("**{}:** {}", escape(label), prose(only)),
                _ => format!(
                    "**{}:**{}",
                    escape(label),
                    String::from_iter(lines.iter().map(|it| format!("\n  - {}", text(it))))
                ),
            }))),
            Block::Table(it) => self.blocks.extend([table(&it.columns), text(&it.caption)]),
            Block::Chart(chart) => self.chart(chart),
            Block::Part(part) => self.part(part, marks),
            Block::Columns(parts) => parts.iter().for_each(|part| self.part(part, marks)),
            Block::Questions(all) => self.blocks.push(questions(all)),
        }
    }

    fn part(&mut self, Part { title, badge, blocks, .. }: &Part, marks: usize) {
        if !self.has_figures && blocks.iter().all(|block| matches!(block, Block::Chart(_))) {
            return;
        }
        let badge = badge.as_ref().map(|(badge, _)| format!(": {}", escape(badge))).unwrap_or_default();
        self.blocks.push(format!("{} {}{badge}", "#".repeat(marks), escape(title)));
        blocks.iter().for_each(|block| self.block(block, marks + 1));
    }

    fn chart(&mut self, chart: &Chart) {
        if self.has_figures {
            self.blocks.extend([format!("![{}]({})", chart.title, chart.file()), text(&chart.caption)]);
        }
    }
}

fn prose(text: &str) -> String {
    let markup = |piece| match piece {
        Piece::Words(words) => escape(words),
        Piece::Command(command) => format!("`{command}`"),
    };
    pieces(text).into_iter().map(markup).collect()
}

/// Text that starts a line, where a name such as `- x` or `1. x` would start a list.
fn text(text: &str) -> String {
    let mut text = prose(text.trim_start());
    let digits = text.len() - text.trim_start_matches(|c: char| c.is_ascii_digit()).len();
    let marks: &[&str] = if digits == 0 { &["-", "+", "="] } else { &[". ", ") "] };
    if marks.iter().any(|mark| text[digits..].starts_with(mark)) {
        text.insert(digits, '\\');
    }
    text
}

fn list(items: impl Iterator<Item = String>) -> String {
    joined(items.map(|item| format!("- {item}")), "\n")
}

fn table(columns: &[Column]) -> String {
    let mut lines = padded(columns, prose);
    let rule = columns.iter().zip(&lines[0]).map(|(column, heading)| {
        "-".repeat(heading.len().max(2) - 1) + if column.align == Align::Left { "-" } else { ":" }
    });
    lines.insert(1, rule.collect());
    joined(lines.iter().map(|line| format!("| {} |", line.join(" | "))), "\n")
}

fn questions(Questions { noun, success, facets, rows, .. }: &Questions) -> String {
    let versus = |row: &Question, figure: fn(&Side) -> &str| joined(row.sides.iter().map(figure), " vs ");
    let faults = |row: &Question| {
        let wrong = row.sides.iter().filter_map(|side| side.session.as_ref()).filter(|it| !it.faults.is_empty());
        joined(wrong.map(|it| format!("{}: {}", it.arm, clipped(&it.faults.join("; "), 120))), ". ")
    };
    let has_records = rows.iter().any(|row| row.sides[0].session.is_some());
    let table = Table::of(rows).text(noun, |row| &row.id);
    let table = (facets.iter().enumerate())
        .fold(table, |table, (at, (name, _))| table.text(name, |row| &row.facets[at]))
        .number("cost", |row| versus(row, |side| &side.cost))
        .number("change", |row| &row.change)
        .number(success, |row| versus(row, |side| &side.right))
        .text("runs", |row| versus(row, |side| side.session.as_ref().map_or("", |it| &it.run)))
        .only_if(has_records)
        .text("faults", faults)
        .only_if(has_records);
    self::table(&table.columns)
}
