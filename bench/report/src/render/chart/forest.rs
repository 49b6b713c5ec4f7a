//! Every cell's ratio with its interval, on a log axis.

use std::cmp::Ordering;

use gvg_analysis::CellResult;

use super::axis::Axis;
use super::shapes::{Fill, Font, Ink, Panel, Stroke, at, ellipsised};
use super::{Chart, Key, Name, SHORT_TITLE};
use crate::Report;
use crate::wording::numbers::percent;
use crate::wording::phrases;

/// Where the axis lies between the labels and the figures, which take more of a phone.
const ACROSS: [f64; 2] = [19.0, 82.0];
const ACROSS_A_PHONE: [f64; 2] = [33.0, 68.0];
const ROW: f64 = 24.0;

pub(in crate::render) fn forest(cells: &[&CellResult], report: &Report) -> Option<Chart> {
    let cells = Vec::from_iter(cells.iter().copied().filter(|cell| cell.cost.ratio.is_some()));
    cells.first()?;
    let legend = vec![
        Key::dot("significant saving", Ink::Good, Fill::Solid),
        Key::dot("significant loss", Ink::Bad, Fill::Solid),
        Key::dot("neither", Ink::Faint, Fill::Hollow),
    ];
    let caption = format!(
        "The median ratio with its {} interval, on a log axis. The dashed line is the saving of {} that would be worth \
         having. Significance is corrected for the number of tests, and the intervals are not.{}",
        percent(report.method.confidence),
        percent(report.method.decision.min_saving),
        if cells.iter().all(|cell| cell.complete) { "" } else { " A star means that runs are missing." },
    );
    let is_scripted = cells.iter().any(|cell| cell.comparison.actor.scripted);
    let chart =
        Chart::new(Name::Ratios, &caption, is_scripted, legend, vec![panel(&cells, report, ACROSS, 2 * SHORT_TITLE)])?;
    Some(Chart { for_phones: Some(panel(&cells, report, ACROSS_A_PHONE, SHORT_TITLE - 4)), ..chart })
}

fn panel(cells: &[&CellResult], report: &Report, across: [f64; 2], title_length: usize) -> Panel {
    let values = cells.iter().flat_map(|cell| [cell.cost.ratio, cell.cost.ci_low, cell.cost.ci_high]).flatten();
    let axis = Axis::log(values.chain([0.7, 1.4]));
    let x = |ratio: f64| axis.place(ratio, across);
    let (worthwhile, font) = (report.method.decision.worthwhile_ratio(), Font::NOTE.in_ink(Ink::Text));
    let has_one_size = cells.iter().all(|cell| cell.size == cells[0].size);

    let (mut panel, mut y) = (Panel::new(0.0), 0.0);
    for block in cells.chunk_by(|a, b| phrases::model_and_arms(a) == phrases::model_and_arms(b)) {
        panel.text(at(0.0, y + 20.0), Font::BOLD, ellipsised(&phrases::model_and_arms(block[0]), title_length));
        y += ROW + 4.0;
        let bottom = y + ROW * block.len() as f64;
        let mut guide = |ratio: f64, ink, stroke| panel.line(at(x(ratio), y), at(x(ratio), bottom), ink, stroke);
        axis.ticks.iter().for_each(|&tick| guide(tick, Ink::Rule, Stroke::Thin));
        guide(1.0, Ink::Faint, Stroke::Thin);
        if worthwhile > axis.ends()[0] {
            guide(worthwhile, Ink::Faint, Stroke::Dashed);
        }
        for cell in block {
            let (middle, ratio) = (y + ROW / 2.0, cell.cost.ratio.unwrap_or(1.0));
            let (ink, fill) = match cell.cost.significant_change(&report.method) {
                Some(Ordering::Less) => (Ink::Good, Fill::Solid),
                Some(_) => (Ink::Bad, Fill::Solid),
                None => (Ink::Faint, Fill::Hollow),
            };
            let size = if has_one_size { String::new() } else { format!("{}, ", cell.size) };
            panel.text(
                at(0.0, middle + 4.0),
                font,
                format!("{size}{}{}", cell.kind, if cell.complete { "" } else { "*" }),
            );
            if let Some((low, high)) = cell.cost.ci_low.zip(cell.cost.ci_high) {
                panel.line(at(x(low), middle), at(x(high), middle), ink, Stroke::Thick);
            }
            panel.dot(at(x(ratio), middle), ink, fill, format!("Holm p {}", phrases::holm(cell)));
            panel.text(at(100.0, middle + 4.0), font.right(), phrases::estimate(cell));
            y += ROW;
        }
    }
    // A phone has room for every other one.
    let stride = if across == ACROSS || axis.ticks.len() < 5 { 1 } else { 2 };
    for &tick in axis.ticks.iter().step_by(stride) {
        panel.text(at(x(tick), y + 16.0), Font::NOTE.centred(), (axis.label)(tick));
    }
    panel.text(at(x(1.0) - 1.0, y + 33.0), Font::NOTE.right(), "← cheaper");
    panel.text(at(x(1.0) + 1.0, y + 33.0), Font::NOTE, "costlier →");
    panel.height = y + 40.0;
    panel
}
