//! A forecast, for a terminal.

use gvg_analysis::Recommendation::{DoNotMount, Inconclusive, MoreAccurate, Mount};
use gvg_analysis::forecast::{CellForecast, CostBasis, CostForecast, Power, VerdictForecast};
use gvg_study::{Design, Measure};

use super::table::Table;
use super::terminal::wrap;
use crate::Forecast;
use crate::wording::Label;
use crate::wording::numbers::{NONE, counted, joined, or_none, p_value, ratio, share, whole};

const PILOT: &str = "If you have earlier runs, `gvg plan check --pilot` estimates from those.";

pub(crate) fn forecast(forecast: &Forecast) -> String {
    let sections = [cost(forecast), verdicts(forecast), cells(forecast), power(forecast), designs(forecast)];
    let sections: Vec<_> = sections.iter().filter(|lines| !lines.is_empty()).map(|lines| lines.join("\n")).collect();
    sections.join("\n\n") + "\n"
}

fn heading(measure: Measure) -> &'static str {
    match measure {
        Measure::Runs => "runs",
        Measure::TokenEquiv => "tokenEquiv",
        Measure::Money => "cost",
        Measure::PremiumRequests => "premium requests",
    }
}

fn cost(forecast: &Forecast) -> Vec<String> {
    let mut table = Table::of(&forecast.models)
        .text("model", |cost| &cost.model)
        .number(forecast.work.many(), |cost| cost.questions)
        .number("repetitions", |cost| cost.repetitions);
    let (mut totals, is_sequential) = (Vec::new(), forecast.design == Design::Sequential);
    for measure in Measure::ALL {
        let of = |cost: &CostForecast| cost.amounts.get(&measure).copied();
        let Some(total) = forecast.models.iter().filter_map(of).reduce(|a, b| a + b) else { continue };
        let figure = |value| match measure {
            Measure::Runs | Measure::TokenEquiv => whole(value),
            Measure::Money => forecast.money.figure(value),
            Measure::PremiumRequests => share(value),
        };
        table = table.number(heading(measure), |cost| of(cost).map_or(NONE.to_owned(), figure));
        let budget = forecast.budget.get(&measure).map_or_else(String::new, |&most| {
            let over = if is_sequential { "but no more than" } else { "OVER" };
            format!(" ({} the budget of {})", if total > most { over } else { "within" }, figure(most))
        });
        totals.push(match measure {
            Measure::Money => forecast.money.amount(total) + &budget,
            _ => format!("{} {}{budget}", figure(total), heading(measure)),
        });
    }
    let table = table.text("estimated from", |cost| joined(&cost.basis, ", "));
    let extent = if is_sequential { "It stops as soon as it has a verdict. At most" } else { "In all" };
    let mut notes = vec![format!("{extent}: {}.", totals.join(", "))];
    if forecast.models.iter().any(|cost| cost.basis.contains(&CostBasis::Typical)) {
        notes.push(format!(
            "This rests on what another study's questions cost, so it can be off several times. {PILOT}"
        ));
    }
    if forecast.models.iter().any(|cost| cost.basis.contains(&CostBasis::Assumed)) {
        notes.push(format!("The cost of an editing run is assumed, not measured. {PILOT}"));
    }
    notes.extend_from_slice(&forecast.notes);
    section(&table, &notes)
}

fn verdicts(forecast: &Forecast) -> Vec<String> {
    if forecast.verdicts.is_empty() {
        return Vec::new();
    }
    let by_kind =
        |it: &VerdictForecast| joined(it.questions.iter().map(|(kind, count)| format!("{count} {kind}")), ", ");
    let reach = |it: &VerdictForecast| {
        let is_enough = |count: &usize| it.fewest_to_mount.is_some_and(|fewest| *count >= fewest);
        let kinds = Vec::from_iter(it.questions.iter().filter(|(_, count)| is_enough(count)).map(|(kind, _)| kind));
        match kinds.len() {
            0 => "out of reach".to_owned(),
            all if all == it.questions.len() => "possible".to_owned(),
            _ => format!(
                "possible unless the arm saves on {}",
                joined(it.questions.keys().filter(|kind| !kinds.contains(kind)), " or ")
            ),
        }
    };
    let named = || {
        let table = Table::of(&forecast.verdicts).text("verdict on", |it| &it.model);
        table.text("arm", |it| &it.arm).text("size", |it| it.size)
    };
    let table = named()
        .text(forecast.work.many(), by_kind)
        .number("mount needs", |it| or_none(it.fewest_to_mount.map(|count| count as f64), whole))
        .text("mount is", reach);
    let note = format!(
        "To be mounted, an arm must show that it keeps its accuracy on each kind of work where it saves. \"Mount needs\" \
         is how many {} of that kind this takes, at best. Fewer can show that an arm costs more.",
        forecast.work.many()
    );
    let mut lines = section(&table, &[note]);
    if forecast.verdicts.iter().any(|it| it.simulated.is_some()) {
        let table = [Mount, MoreAccurate, DoNotMount, Inconclusive].into_iter().fold(named(), |table, verdict| {
            let chance = |it: &VerdictForecast| Some(*it.simulated.as_ref()?.shares.get(&verdict).unwrap_or(&0.0));
            table.number(verdict.label().split(',').next().unwrap_or_default(), |it| or_none(chance(it), share))
        });
        let table = table.number("asks", |it| or_none(it.simulated.as_ref().map(|it| it.questions), whole));
        let note = format!(
            "This is the simulated chance of each verdict, and how many {} the study uses on average. It assumes that \
             they are like the pilot's, and that the budget lasts.",
            forecast.work.many()
        );
        lines.push(String::new());
        lines.extend(section(&table, &[note]));
    }
    lines
}

fn cell_table<'a, 'p>(cells: &'a [&'p CellForecast]) -> Table<'a, &'p CellForecast> {
    Table::of(cells)
        .text("model", |it| &it.cell.model)
        .text("arm", |it| &it.cell.arm)
        .text("size", |it| it.cell.size)
        .text("kind", |it| it.cell.kind)
}

fn cells(forecast: &Forecast) -> Vec<String> {
    let cells = Vec::from_iter(&forecast.cells);
    if cells.is_empty() {
        return Vec::new();
    }
    let table = cell_table(&cells)
        .number(forecast.work.many(), |it| it.questions)
        .number("smallest Holm p", |it| or_none(it.smallest_p_holm, p_value))
        .text("test", |it| match it.smallest_p_holm {
            None => "descriptive",
            Some(p) if p > forecast.alpha => "cannot pass",
            Some(_) => "can pass",
        });
    let note = format!(
        "These tests are for the table and the hypotheses, not the verdict. One passes if its p, corrected for the \
         others (Holm), is at most {}. The smallest p is the best that any data could give.",
        forecast.alpha
    );
    section(&table, &[note])
}

fn power(forecast: &Forecast) -> Vec<String> {
    let cells = Vec::from_iter(forecast.cells.iter().filter(|it| it.power.is_some()));
    if cells.is_empty() {
        return Vec::new();
    }
    let figure = |show: fn(&Power) -> String| move |it: &&CellForecast| it.power.as_ref().map(show).unwrap_or_default();
    let table = cell_table(&cells)
        .text("pilot", figure(|it| format!("{} of {}", it.pilot_questions, it.pilot_source.label())))
        .number("ratio", figure(|it| ratio(it.pilot_ratio)))
        .number("power", figure(|it| share(it.cost)))
        .number("detects", figure(|it| or_none(it.detectable_ratio, ratio)))
        .number("accuracy", figure(|it| share(it.accuracy)));
    let mut notes = vec![
        "These are simulated. \"Power\" is the chance of a significant difference in cost, if the pilot's ratio is true. \
         \"Detects\" is the ratio nearest 1 that is found 4 times in 5. \"Accuracy\" is the chance of showing that any \
         loss is within the plan's margin."
            .to_owned(),
    ];
    if cells.iter().flat_map(|it| &it.power).any(|power| !power.pilot_repeats) {
        notes.push("Where the pilot has no repetitions, they are taken to add nothing.".to_owned());
    }
    if cells.iter().any(|it| it.cell.agent == gvg_session::AgentKind::Scripted) {
        notes.push(crate::wording::phrases::SCRIPTED.to_owned());
    }
    section(&table, &notes)
}

fn designs(forecast: &Forecast) -> Vec<String> {
    let Some(best) = forecast.designs.first() else { return Vec::new() };
    let table = Table::of(&forecast.designs)
        .number(&format!("{} a cell", forecast.work.many()), |design| design.questions)
        .number("repetitions", |design| design.repetitions)
        .number("detects", |design| or_none(design.detectable_ratio, ratio))
        .number("accuracy", |design| share(design.accuracy_power))
        .text("needs", |design| {
            if design.has_questions { "nothing new".to_owned() } else { format!("more {}", forecast.work.many()) }
        });
    let advice = match best.detectable_ratio {
        None => "None of them can pass, so test fewer cells or raise the budget.".to_owned(),
        Some(_) => format!(
            "Proposed: {} a cell, with {}.",
            forecast.work.counted(best.questions),
            counted(best.repetitions as usize, "repetition")
        ),
    };
    let note = format!(
        "These are ways to spend the budget or, if there is none, what the plan costs. Each is judged by its weakest \
         test. {advice}"
    );
    section(&table, &[note])
}

fn section<Row>(table: &Table<Row>, notes: &[String]) -> Vec<String> {
    table.lines().into_iter().chain(notes.iter().flat_map(|note| wrap(note))).collect()
}
