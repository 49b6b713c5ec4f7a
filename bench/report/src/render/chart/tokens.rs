//! Where each arm's tokens went, as a bar in three parts.

use gvg_analysis::Tokens;

use super::shapes::{Font, Ink, Panel, at, ellipsised};
use super::{Chart, Key, LONGEST_NAME, Name, SHORT_TITLE, room_for};
use crate::Report;
use crate::render::standings::{Setting, settings};
use crate::wording::numbers::{tenths, whole};

type Part = (&'static str, Ink, fn(&Tokens) -> f64);

const PARTS: [Part; 3] = [
    ("fixed prompt", Ink::GreyBar, |it| it.fixed_prompt),
    ("tool results", Ink::BlueBar, |it| it.tool_results),
    ("output", Ink::Purple, |it| it.output.unwrap_or(0.0)),
];

struct Group<'a> {
    heading: Option<&'a String>,
    rows: Vec<(&'a String, Tokens)>,
}

pub(in crate::render) fn tokens(report: &Report) -> Option<Chart> {
    let settings = settings(report);
    let groups = Vec::from_iter(settings.iter().map(|it| Group::of(it, report)).filter(|it| !it.rows.is_empty()));
    groups.first()?;
    let names = room_for(groups.iter().flat_map(|group| &group.rows).map(|(arm, _)| arm.as_str()));
    let caption = format!(
        "The mean for one {}, with cached tokens counted in full. Every model call sends the fixed prompt again: the \
         instructions, the tools' descriptions and the request. It also sends all earlier tool results and replies again.",
        report.names.work.one()
    );
    let is_scripted = report.token_use.iter().any(|it| it.actor.scripted);
    let legend = PARTS.iter().map(|&(label, ink, _)| Key::bar(label, ink)).collect();
    let chart = Chart::new(Name::Tokens, &caption, is_scripted, legend, vec![panel(&groups, Some(names))])?;
    Some(Chart { for_phones: Some(panel(&groups, None)), ..chart })
}

impl<'a> Group<'a> {
    /// The baseline stands again before each arm that was compared with it on other questions.
    fn of(setting: &'a Setting, report: &'a Report) -> Self {
        let (mut rows, mut baseline) = (Vec::new(), None);
        for tokens in setting.verdicts.iter().filter_map(|(_, it)| report.token_use_of(&it.figures)) {
            if baseline.replace(tokens.in_baseline) != Some(tokens.in_baseline) {
                rows.push((&report.method.baseline, tokens.in_baseline));
            }
            rows.push((&tokens.arm, tokens.in_arm));
        }
        Self { heading: setting.heading.as_ref(), rows }
    }
}

/// Without room for `names` beside the bars, they stand above them.
fn panel(groups: &[Group], names: Option<f64>) -> Panel {
    let most = groups.iter().flat_map(|group| &group.rows).map(|(_, tokens)| tokens.total()).fold(1.0, f64::max);
    let [left, right] = names.map_or([0.0, 100.0], |names| [names, 76.0]);
    let (mut panel, mut y) = (Panel::new(0.0), 0.0);
    for Group { heading, rows } in groups {
        if let Some(heading) = heading {
            let room = if names.is_some() { 2 * SHORT_TITLE } else { SHORT_TITLE };
            panel.text(at(0.0, y + 15.0), Font::NOTE, ellipsised(heading, room + 6));
            y += 21.0;
        }
        for (arm, tokens) in rows {
            let (text_at, middle) = if names.is_some() { (y + 16.5, y + 12.0) } else { (y + 14.0, y + 28.0) };
            panel.text(at(0.0, text_at), Font::PLAIN, ellipsised(arm, LONGEST_NAME));
            let mut x = left;
            for (label, ink, part) in PARTS {
                let end = x + (right - left) * part(tokens) / most;
                panel.bar([x, end], (middle, 16.0), ink, format!("{label}: {}", whole(part(tokens))));
                x = end;
            }
            let total = format!("{} in {} calls", whole(tokens.total()), tenths(tokens.model_calls));
            match names {
                Some(_) => panel.text(at(x + 1.0, text_at), Font::NOTE, total),
                None => panel.text(at(100.0, text_at), Font::NOTE.right(), total),
            }
            y += if names.is_some() { 24.0 } else { 42.0 };
        }
        y += 8.0;
    }
    panel.height = y - 6.0;
    panel
}
