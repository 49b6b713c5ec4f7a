//! The first screen's chart: a row for each arm, with a bar for its cost and one for its accuracy.

use super::shapes::{Font, Ink, Panel, Stroke, at, ellipsised};
use super::{Chart, LONGEST_NAME, Name, SHORT_TITLE, room_for};
use crate::Report;
use crate::render::standings::{Figure, Setting, Standing, settings};
use crate::wording::money::Unit;
use crate::wording::names::Work;
use crate::wording::numbers::{capitalised, percent};
use crate::wording::why;

/// An interval may stretch the axis to so many times the longest bar. Beyond that it is cut.
const MOST_STRETCH: f64 = 1.5;

/// A chart with no more rows than this draws them larger.
const FEW_ROWS: usize = 6;

/// Where things stand in a row: across in percent, and down in pixels.
struct Layout {
    cost: [f64; 2],
    accuracy: [f64; 2],
    /// The right ends of these three labels.
    amount: f64,
    change: f64,
    share: f64,
    /// The middle of the arm's name and verdict. On a phone they have a line of their own, above the bars.
    name_at: f64,
    bars_at: f64,
    bar_height: f64,
    row_height: f64,
    font_size: u8,
    /// In letters.
    longest_heading: usize,
}

impl Layout {
    const PHONE: Self = Self {
        cost: [0.0, 30.0],
        accuracy: [67.0, 86.0],
        amount: 47.5,
        change: 62.0,
        share: 100.0,
        name_at: 10.0,
        bars_at: 30.0,
        bar_height: 16.0,
        row_height: 45.0,
        font_size: 13,
        longest_heading: SHORT_TITLE + 6,
    };

    fn wide(rows: &[&Standing]) -> Self {
        let end = if rows.iter().any(|row| row.verdict.is_some()) { 84.5 } else { 100.0 };
        let (change, is_large) = (end - 28.0, rows.len() <= FEW_ROWS);
        let (row_height, bar_height, font_size) = if is_large { (38.0, 22.0, 14) } else { (28.0, 16.0, 13) };
        Self {
            cost: [room_for(rows.iter().map(|row| &*row.arm)), change - 16.5],
            accuracy: [end - 24.0, end - 7.0],
            amount: change - 7.5,
            change,
            share: end,
            name_at: row_height / 2.0,
            bars_at: row_height / 2.0,
            bar_height,
            row_height,
            font_size,
            longest_heading: 2 * SHORT_TITLE,
        }
    }
}

struct Group {
    heading: Option<String>,
    rows: Vec<Standing>,
}

pub(in crate::render) fn cost_and_accuracy(report: &Report) -> Option<Chart> {
    let settings = settings(report);
    let groups = settings.iter().map(|it| Group { heading: it.heading.clone(), rows: it.standings(report) });
    let groups = Vec::from_iter(groups.filter(|group| !group.rows.is_empty()));
    let rows = || groups.iter().flat_map(|group| &group.rows);
    rows().next()?;

    let drawn = || report.verdicts.iter().filter(|it| it.figures.bill.is_some());
    let work = Work::of(drawn().flat_map(|it| &it.figures.kinds).map(|it| it.kind));
    let in_tokens = drawn().filter(|it| it.unit == Unit::Tokens).count();
    let has_one_unit = [0, drawn().count()].contains(&in_tokens);
    let cost = match in_tokens {
        _ if !has_one_unit || work == Work::Both => "Cost".to_owned(),
        0 => format!("Cost of {}", Unit::Money.batch(work)),
        _ => format!("Cost of {}, in tokens", Unit::Tokens.batch(work)),
    };
    let mut caption = caption(report, &settings);
    if !has_one_unit || work == Work::Both {
        caption += &format!(" {}", why::amounts(drawn().map(|it| it.unit), work));
    }
    let layouts = [Layout::wide(&Vec::from_iter(rows())), Layout::PHONE];
    let [wide, phone] = layouts.map(|layout| panel(&groups, [&cost, work.successes()], &layout));
    let is_scripted = drawn().any(|it| it.figures.actor.scripted);
    Some(Chart {
        for_phones: Some(phone),
        ..Chart::new(Name::CostAndAccuracy, &caption, is_scripted, Vec::new(), vec![wide])?
    })
}

fn caption(report: &Report, settings: &[Setting]) -> String {
    let (baseline, level) = (&report.method.baseline, percent(1.0 - 2.0 * report.method.alpha));
    let mut caption = "Each row is an arm: the same agent, with other tools.".to_owned();
    if report.verdicts.iter().any(|it| it.figures.recommendation.is_some()) {
        caption += &format!(
            " To mount an arm is to give its tools to your own agent. Dashed lines mark {baseline}, and solid lines are \
             {level} confidence intervals."
        );
    } else {
        caption += &format!(" Dashed lines mark {baseline}.");
    }
    if settings.iter().any(Setting::has_unequal_baselines) {
        caption += &format!(
            " An arm that ran on other {} than the rest shows only how it differs from {baseline} on those.",
            report.names.work.many()
        );
    }
    caption
}

fn panel(groups: &[Group], [cost_heading, accuracy_heading]: [&str; 2], layout: &Layout) -> Panel {
    let costs = || groups.iter().flat_map(|group| &group.rows).filter_map(|row| row.cost.as_ref());
    let longest = costs().map(|cost| cost.value).fold(1.0, f64::max);
    let highest = costs().filter_map(|cost| Some(cost.bounds?[1])).fold(longest, f64::max).min(MOST_STRETCH * longest);
    let cost = Scale { across: layout.cost, most: highest, height: layout.bar_height };
    let accuracy = Scale { across: layout.accuracy, most: 1.0, ..cost };
    let (plain, bold) = (Font::PLAIN.sized(layout.font_size), Font::BOLD.sized(layout.font_size));

    let mut panel = Panel::new(0.0);
    panel.text(at(layout.cost[0], 12.0), Font::NOTE, cost_heading);
    panel.text(at(layout.accuracy[0], 12.0), Font::NOTE, accuracy_heading);
    let mut y = 20.0;
    for Group { heading, rows } in groups {
        panel.line(at(0.0, y + 0.5), at(100.0, y + 0.5), Ink::Rule, Stroke::Thin);
        y += 7.0;
        if let Some(heading) = heading {
            panel.text(at(0.0, y + 15.0), Font::NOTE, ellipsised(heading, layout.longest_heading));
            y += 21.0;
        }
        for (place, row) in rows.iter().enumerate() {
            let (name_at, middle) = (y + layout.name_at + 4.5, y + layout.bars_at);
            let [ink, bar] = Ink::of(row.tone);
            panel.text(at(0.0, name_at), if place == 0 { plain } else { bold }, ellipsised(&row.arm, LONGEST_NAME));
            panel.text(at(100.0, name_at), bold.right().in_ink(ink), row.verdict.map(capitalised).unwrap_or_default());
            panel.text(at(layout.change, middle + 4.5), bold.right(), &row.change);
            let sides = [
                (&cost, &row.cost, &rows[0].cost, layout.amount),
                (&accuracy, &row.accuracy, &rows[0].accuracy, layout.share),
            ];
            for (scale, figure, baseline, label_at) in sides {
                let Some((figure, baseline)) = figure.as_ref().zip(baseline.as_ref()) else { continue };
                scale.draw(&mut panel, figure, baseline.value, middle, bar);
                panel.text(at(label_at, middle + 4.5), plain.right(), &figure.label);
            }
            y += layout.row_height;
        }
        y += 7.0;
    }
    panel.line(at(0.0, y + 0.5), at(100.0, y + 0.5), Ink::Rule, Stroke::Thin);
    panel.height = y + 2.0;
    panel
}

/// From 0 to `most`.
struct Scale {
    across: [f64; 2],
    most: f64,
    height: f64,
}

impl Scale {
    fn x(&self, value: f64) -> f64 {
        self.across[0] + (self.across[1] - self.across[0]) * (value / self.most).min(1.0)
    }

    fn draw(&self, panel: &mut Panel, figure: &Figure, baseline: f64, y: f64, ink: Ink) {
        panel.bar(self.across, (y, self.height), Ink::Wash, String::new());
        panel.bar([self.across[0], self.x(figure.value)], (y, self.height), ink, String::new());
        let [top, bottom] = [-1.0, 1.0].map(|side| at(self.x(baseline), y + side * (self.height / 2.0 + 3.0)));
        panel.line(top, bottom, Ink::Faint, Stroke::Dashed);
        let Some([low, high]) = figure.bounds else { return };
        panel.line(at(self.x(low), y), at(self.x(high), y), Ink::Text, Stroke::Thin);
        let mut end = |x: f64, back: f64| {
            [-3.5, 3.5]
                .into_iter()
                .for_each(|side| panel.line(at(x, y), at(x - back, y + side), Ink::Text, Stroke::Thin));
        };
        end(self.x(low), 0.0);
        // An arrow says that the interval goes on.
        end(self.x(high), if high > self.most { 0.8 } else { 0.0 });
    }
}
