//! Where a sequential design stands, in plain words.

use gvg_analysis::{End, Ruling, Sequence, Stopping, Track};
use gvg_study::Plan;

use super::money::Unit;
use super::names::Work;
use super::numbers::whole;
use super::{Label, bill, phrases};

/// A line for each verdict that has taken a step since it had judged as many questions as `shown` says.
pub fn progress(plan: &Plan, sequence: &Sequence, shown: &mut Vec<usize>) -> Vec<String> {
    shown.resize(sequence.tracks.len(), 0);
    let line = |((track, ruling), shown): ((&Track, &Ruling), &mut usize)| {
        let evidence =
            track.evidence.as_ref().filter(|_| std::mem::replace(shown, track.judged()) != track.judged())?;
        let (stopping, bill) = (sequence.stopping(track), evidence.bill()?);
        let work = Work::of(track.due().map(|(kind, _)| kind));
        let name = match sequence.tracks.len() {
            1 => String::new(),
            _ => format!("{} with {}, {}: ", track.model, track.arm, track.size),
        };
        let outlook = match stopping.end {
            _ if evidence.flaw(0).is_some() => "no verdict".to_owned(),
            Some(End::Beaten) => "another arm is better".to_owned(),
            None if stopping.is_contested => {
                format!("{}, and it goes on for the ranking", ruling.recommendation.label())
            }
            Some(_) => ruling.recommendation.label().to_owned(),
            None => match further(&stopping, Unit::of(bill.unit, Some(plan), &track.model)) {
                Some(needed) if stopping.further_questions.is_some_and(|it| it > stopping.unasked) => {
                    format!("it needs {needed}, and has {} left", whole(stopping.unasked as f64))
                }
                Some(needed) => format!("it needs {needed}"),
                None => "no end in sight".to_owned(),
            },
        };
        Some(format!(
            "{name}after {}: bill {}; accuracy {}; {outlook}",
            work.counted(stopping.questions),
            bill::change_in_figures(&bill),
            phrases::accuracy_in_points(&evidence.overall_accuracy()),
        ))
    };
    sequence.tracks.iter().zip(&sequence.rulings).zip(shown).filter_map(line).collect()
}

/// "about 40 more ($1.20)".
fn further(stopping: &Stopping, unit: Unit) -> Option<String> {
    let (questions, cost) = stopping.further_questions.zip(stopping.further_cost)?;
    Some(format!("about {} more ({})", whole(questions as f64), unit.amount(cost)))
}

pub(crate) fn sentence(stopping: &Stopping, unit: Unit, work: Work) -> String {
    let (asked, unasked) = (work.counted(stopping.questions), whole(stopping.unasked as f64));
    match stopping.end {
        Some(End::Verdict | End::Withheld | End::RepositoriesDisagree) => format!("The study stopped after {asked}."),
        Some(End::Beaten) => format!("This arm stopped after {asked}, when another was shown to be better."),
        None if stopping.is_contested => {
            format!("The study has judged {asked}. Run the plan again to tell this arm from its rivals.")
        }
        Some(End::OutOfQuestions) => format!("The study has used all of its {asked}."),
        None => {
            let outlook =
                further(stopping, unit).map_or("No end is in sight".to_owned(), |it| format!("It may take {it}"));
            format!(
                "The study has judged {asked}, and has {unasked} left. {outlook}. Run the plan again to continue it, \
                 with a higher budget if need be."
            )
        }
    }
}
