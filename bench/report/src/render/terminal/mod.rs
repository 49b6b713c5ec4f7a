//! A report for a terminal, in the page's order: the decision, why, how far to trust it, and the main table.

mod screen;

use unicode_width::UnicodeWidthStr;

pub(super) use self::screen::wrap;
use self::screen::{Screen, Style, WIDTH};
use super::sections::editing_remarks;
use super::standings::{Setting, Standing, settings};
use super::table::Table;
use crate::Report;
use crate::wording::decision::{Decision, by_importance};
use crate::wording::money::Unit;
use crate::wording::numbers::{counted, joined, listed, or_none, ratio, whole};
use crate::wording::verdict::{self, VerdictReport};
use crate::wording::{Tone, audit, caveats, monthly, phrases, why};

const LONGEST_BAR: f64 = 24.0;
/// Columns that give way, in this order, when large figures leave no room.
const SPARE: [&str; 3] = ["median cost", "totals", "cheaper"];

pub(crate) fn terminal(report: &Report, has_colour: bool) -> String {
    let mut screen = Screen { text: String::new(), has_colour };
    decision(&mut screen, report);
    screen.gap();
    grounds(&mut screen, report);
    if !report.cells.is_empty() {
        screen.gap();
        main_table(&mut screen, report);
    }
    screen.text
}

fn decision(screen: &mut Screen, report: &Report) {
    let Decision { headline, warnings, money, next, standing, others, stopped, .. } = Decision::of(report);
    let action = (&*format!("{}:", headline.action), Style::bold(headline.tone));
    screen.say_after(action, &format!(" {}.", headline.reason), Style::BOLD);
    warnings.iter().for_each(|it| screen.say_after(("Warning: ", Style::bold(Tone::Warning)), it, Style::PLAIN));
    let has_money = money.is_some();
    let sentences = Vec::from_iter([money, next, standing].into_iter().flatten());
    if !sentences.is_empty() {
        screen.say(&sentences.join(" "), Style::PLAIN);
    }
    match &settings(report)[..] {
        [] => {}
        [only] => {
            bars(screen, only, report, has_money);
            others.iter().for_each(|sentence| screen.say(sentence, Style::PLAIN));
        }
        several => {
            screen.gap();
            verdict_table(screen, several, report);
        }
    }
    stopped.iter().for_each(|sentence| screen.say(sentence, Style::of(Tone::Warning)));
}

/// The page's first chart. It says what its figures are for, unless a sentence on the money has done so.
fn bars(screen: &mut Screen, setting: &Setting, report: &Report, follows_money: bool) {
    let rows = setting.standings(report);
    let longest = rows.iter().filter_map(|row| row.cost.as_ref()).map(|cost| cost.value).fold(1.0, f64::max);
    let money = setting.verdicts.iter().map(|(_, it)| it.unit).find(|unit| *unit != Unit::Tokens);
    let unit = match (money, follows_money) {
        (Some(_), true) => String::new(),
        (Some(money), false) => format!(" for {}", money.batch(report.names.work)),
        (None, true) => " tokens".to_owned(),
        (None, false) => format!(" tokens {}", Unit::Tokens.batch(report.names.work)),
    };
    let bar =
        |row: &Standing| row.cost.as_ref().map_or(0.0, |cost| (LONGEST_BAR * cost.value / longest).round().max(1.0));
    let table = Table::of(&rows)
        .text("", |row| format!("  {}", row.arm))
        .text("", |row| "■".repeat(bar(row) as usize))
        .toned(|row| row.tone)
        .number("", |row| {
            row.cost
                .iter()
                .filter(|it| !it.label.is_empty())
                .map(|it| format!("{}{unit}", it.label))
                .collect::<String>()
        })
        .number("", |row| &row.change)
        .toned(|row| row.tone)
        .number("", |row| {
            row.accuracy.iter().map(|it| format!("{} {}", it.label, report.names.work.success())).collect::<String>()
        })
        .text("", |row| row.verdict.unwrap_or_default())
        .toned(|row| row.tone);
    screen.print(screen.lines(&table.columns).into_iter().skip(1));
}

/// For several models or sizes, a line for each verdict.
fn verdict_table(screen: &mut Screen, settings: &[Setting], report: &Report) {
    let rows = Vec::from_iter(settings.iter().flat_map(|setting| setting.verdicts.iter().map(|(_, it)| *it)));
    let is_judged = |it: &VerdictReport| it.figures.recommendation.is_some();
    let tone = |it: &&VerdictReport| Tone::of(it.figures.recommendation);
    let table = Table::by_arm(&rows, |it| (&it.figures.actor, &it.figures.arm))
        .text(report.names.place_heading(), |it| report.names.place(it.figures.size))
        .text(&format!("bill vs {}", report.method.baseline), |it| verdict::bill_in_figures(&it.figures))
        .text("accuracy, points", |it| verdict::accuracy_in_figures(&it.figures))
        .text("verdict", |it| verdict::label(it.figures.recommendation))
        .toned(tone);
    screen.print(screen.lines(&table.columns));
    // The headline has explained the first, and a script needs no more.
    let lead = by_importance(report).first().map(|&at| &report.verdicts[at].text.reason);
    let withheld = rows.iter().filter(|it| {
        !is_judged(it)
            && !it.figures.actor.scripted
            && it.figures.server_fault.is_none()
            && Some(&it.text.reason) != lead
    });
    for VerdictReport { figures, text, .. } in withheld {
        screen.say(
            &format!("{}{}: {}", figures.arm, report.names.scope(&figures.actor, figures.size), text.reason),
            Style::PLAIN,
        );
    }
}

fn grounds(screen: &mut Screen, report: &Report) {
    let lead = by_importance(report).first().copied();
    if let Some(why) = lead.and_then(|at| why::summary(report, &report.verdicts[at].figures)) {
        screen.say_after(("Why: ", Style::BOLD), &why, Style::PLAIN);
    }
    if let Some(usage) = &report.usage {
        screen.say_after(("A month: ", Style::BOLD), &usage.notes.join(" "), Style::PLAIN);
        let others = by_importance(report).into_iter().skip(1);
        monthly::headlines(report, others).iter().for_each(|sentence| screen.say(sentence, Style::PLAIN));
    }
    let mut trust = phrases::exploratory_cells(report);
    trust.extend(lead.into_iter().flat_map(|at| caveats::limits(report, at)));
    trust.push(audit::summary(&report.audit));
    let has_a_model = report.names.actors().iter().any(|actor| !actor.scripted);
    trust.extend(has_a_model.then(|| verdict::scope(report.names.work).to_owned()));
    screen.say_after(("Trust: ", Style::BOLD), &trust.join(" "), Style::PLAIN);
    screen.say_after(("Answer keys: ", Style::BOLD), &report.keys.in_brief(), Style::PLAIN);
    let notes = report.amendments.iter().map(phrases::amendment).chain(editing_remarks(report));
    notes.chain(report.notes.iter().cloned()).for_each(|note| screen.say(&note, Style::PLAIN));
}

fn main_table(screen: &mut Screen, report: &Report) {
    let (cells, names) = (phrases::reading_order(&report.cells), &report.names);
    let mut table = Table::of(&cells)
        .text(names.place_heading(), |cell| names.place(cell.size))
        .text("kind", |cell| format!("{}{}", cell.kind, if cell.complete { "" } else { "*" }))
        .number("median cost", |cell| phrases::versus(&cell.comparison, |arm| or_none(arm.median_cost, whole)))
        .text(&phrases::estimate_heading(report), |cell| phrases::estimate(cell))
        .toned(|cell| cell.cost.finding.pays().map_or(Tone::Quiet, |pays| if pays { Tone::Good } else { Tone::Bad }))
        .number("totals", |cell| or_none(cell.comparison.ratio_of_totals, ratio))
        .number("cheaper", |cell| phrases::cheaper_on(&cell.comparison))
        .number("Holm p", |cell| phrases::holm(cell))
        .only_if(!report.method.is_sequential())
        .number("correct", |cell| phrases::versus(&cell.comparison, phrases::correct));
    for spare in SPARE {
        if table.lines()[0].width() > WIDTH {
            table.columns.retain(|column| column.entries[0] != spare);
        }
    }
    let mut lines = screen.lines(&table.columns).into_iter();
    screen.print(lines.next());
    let blocks = Vec::from_iter(cells.chunk_by(|a, b| phrases::model_and_arms(a) == phrases::model_and_arms(b)));
    for block in &blocks {
        if blocks.len() > 1 {
            screen.say(&phrases::model_and_arms(block[0]), Style::BOLD);
        }
        screen.print(lines.by_ref().take(block.len()));
    }

    let which = if let [only] = blocks[..] { phrases::model_and_arms(only[0]) } else { "Arm vs baseline".to_owned() };
    let mut footer = vec![format!("{which}, {}, in tokenEquiv.", counted(report.runs_used, "run"))];
    footer.push(phrases::test_in_brief(report));
    footer.extend(cells.iter().any(|cell| !cell.complete).then(|| "* Runs are missing.".to_owned()));
    footer.extend(cells.iter().any(|cell| cell.comparison.actor.scripted).then(|| phrases::SCRIPTED.to_owned()));
    // A script's runs judge no hypothesis.
    let claims = report.hypotheses.iter().filter(|claim| claim.cells.iter().any(|it| !it.cell.actor.scripted));
    let claims = listed(claims.map(|claim| format!("{} is {}", claim.id, claim.status)));
    footer.extend((!claims.is_empty()).then(|| format!("{claims}.")));
    screen.say(&joined(footer, " "), Style::DIM);
}
