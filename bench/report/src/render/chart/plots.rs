//! Plots with two axes: one panel for each model, arm and kind of work, and one colour for each size.

use std::collections::{BTreeSet, HashSet};

use gvg_analysis::{CellResult, group_by};

use super::axis::Axis;
use super::shapes::{Fill, Font, Ink, Panel, Point, Stroke, at, ellipsised};
use super::{Chart, Key, Name, SHORT_TITLE};
use crate::wording::names::{self, Work};
use crate::wording::numbers::whole;

const ACROSS: [f64; 2] = [14.0, 94.0];
const DOWN: [f64; 2] = [232.0, 64.0];
const HEIGHT: f64 = 272.0;

/// The axes that all panels of a chart share, so that they can be compared.
struct Frame {
    x: Axis,
    y: Axis,
    x_title: &'static str,
    y_title: &'static str,
}

impl Frame {
    fn at(&self, x: f64, y: f64) -> Point {
        at(self.x.place(x, ACROSS), self.y.place(y, DOWN))
    }

    fn panels(&self, cells: &[&CellResult], draw: impl Fn(&mut Panel, &[&CellResult])) -> Vec<Panel> {
        let groups = group_by(cells.iter().copied(), |cell| (&cell.comparison.actor, &cell.comparison.arm, cell.kind));
        let panel = |cells: Vec<&CellResult>| {
            let mut panel = self.empty_panel(cells[0]);
            draw(&mut panel, &cells);
            panel
        };
        groups.into_values().map(panel).collect()
    }

    fn empty_panel(&self, cell: &CellResult) -> Panel {
        let (mut panel, comparison) = (Panel::new(HEIGHT), &cell.comparison);
        let title = format!("{} vs {}, {}", comparison.arm, comparison.baseline, cell.kind);
        panel.text(at(0.0, 14.0), Font::BOLD, ellipsised(&title, SHORT_TITLE - 8));
        panel.text(at(0.0, 31.0), Font::NOTE, ellipsised(&names::model(&comparison.actor), SHORT_TITLE - 4));
        panel.text(at(0.0, 53.0), Font::NOTE, format!("↑ {}", self.y_title));
        panel.text(at(ACROSS[1], HEIGHT - 5.0), Font::NOTE.right(), format!("{} →", self.x_title));
        for &tick in &self.x.ticks {
            let x = self.x.place(tick, ACROSS);
            panel.line(at(x, DOWN[0]), at(x, DOWN[1]), Ink::Rule, Stroke::Thin);
            panel.text(at(x, DOWN[0] + 17.0), Font::NOTE.centred(), (self.x.label)(tick));
        }
        for &tick in &self.y.ticks {
            let y = self.y.place(tick, DOWN);
            panel.line(at(ACROSS[0], y), at(ACROSS[1], y), Ink::Rule, Stroke::Thin);
            panel.text(at(ACROSS[0] - 2.0, y + 4.0), Font::NOTE.right(), (self.y.label)(tick));
        }
        panel
    }
}

/// The legend starts with the sizes of repository, if there are several.
fn chart(name: Name, caption: &str, cells: &[&CellResult], more: Vec<Key>, panels: Vec<Panel>) -> Option<Chart> {
    let sizes = BTreeSet::from_iter(cells.iter().map(|cell| cell.size));
    let keys = sizes.iter().filter(|_| sizes.len() > 1).map(|&size| Key::dot(size, Ink::of_size(size), Fill::Solid));
    let caption = format!("{caption}{}", if sizes.len() > 1 { " Colours are sizes of repository." } else { "" });
    let is_scripted = cells.iter().any(|cell| cell.comparison.actor.scripted);
    Chart::new(name, &caption, is_scripted, keys.chain(more).collect(), panels)
}

fn drawable<'a>(cells: &[&'a CellResult], can_be_drawn: impl Fn(&CellResult) -> bool) -> Vec<&'a CellResult> {
    cells.iter().copied().filter(|cell| can_be_drawn(cell)).collect()
}

pub(in crate::render) fn paired_costs(cells: &[&CellResult], work: Work) -> Option<Chart> {
    let cells = drawable(cells, |cell| !cell.cost.costs.is_empty());
    let axis =
        || Axis::log(cells.iter().flat_map(|cell| &cell.cost.costs).flat_map(|&(arm, baseline)| [arm, baseline]));
    let frame = Frame { x: axis(), y: axis(), x_title: "cost in the baseline", y_title: "cost in the arm" };
    let panels = frame.panels(&cells, |panel, cells| {
        let [low, high] = frame.x.ends();
        panel.line(frame.at(low, low), frame.at(high, high), Ink::Faint, Stroke::Thin);
        for cell in cells {
            // A dot that another would hide is not drawn, which bounds the size of the file.
            let mut taken = HashSet::new();
            for (&(arm, baseline), question) in cell.cost.costs.iter().zip(&cell.question_ids) {
                let point = frame.at(baseline, arm);
                if taken.insert((point.x as i32, (point.y / 3.0) as i32)) {
                    let tip = format!("{question}: {} vs {}", whole(arm), whole(baseline));
                    panel.dot(point, Ink::of_size(cell.size), Fill::Light, tip);
                }
            }
        }
    });
    let caption = format!(
        "Each dot is one {} at its median cost in tokenEquiv, on log axes. Under the diagonal, the arm is cheaper.",
        work.one()
    );
    chart(Name::PairedCosts, &caption, &cells, Vec::new(), panels)
}

pub(in crate::render) fn context_growth(cells: &[&CellResult]) -> Option<Chart> {
    let cells = drawable(cells, |cell| cell.prompt_growth.iter().any(|prompts| !prompts.is_empty()));
    let lines = || cells.iter().flat_map(|cell| &cell.prompt_growth);
    let frame = Frame {
        x: Axis::linear(1.0, lines().map(Vec::len).max()? as f64),
        y: Axis::linear(0.0, lines().flatten().copied().fold(1.0, f64::max)),
        x_title: "model call",
        y_title: "prompt tokens",
    };
    let panels = frame.panels(&cells, |panel, cells| {
        for cell in cells {
            let ink = Ink::of_size(cell.size);
            for (side, stroke, fill) in [(1, Stroke::Dashed, Fill::Hollow), (0, Stroke::Thick, Fill::Solid)] {
                let prompts = &cell.prompt_growth[side];
                let points = Vec::from_iter(prompts.iter().zip(1..).map(|(&it, call)| frame.at(f64::from(call), it)));
                points.array_windows().for_each(|&[a, b]| panel.line(a, b, ink, stroke));
                if let Some((&end, &prompt)) = points.last().zip(prompts.last()) {
                    let tip =
                        format!("{}: {} at call {}", cell.comparison.arms[side].name, whole(prompt), points.len());
                    panel.dot(end, ink, fill, tip);
                }
            }
        }
    });
    let caption = "The median prompt at each model call, as far as half of the runs got. Every call sends the \
                   conversation again, so a run pays for the area under its line.";
    let legend = vec![Key::line("arm", Stroke::Thick), Key::line("baseline", Stroke::Dashed)];
    chart(Name::ContextGrowth, caption, &cells, legend, panels)
}
