//! Where a sequential design stands, in plain words.

use gvg_analysis::{BillUnit, End, Ruling, Sequence, Stopping, Track};

use super::numbers::{counted, whole};
use super::{Label, bill, phrases};

/// A line for each verdict that has taken a step since it had judged as many questions as `shown` says.
pub fn progress(sequence: &Sequence, shown: &mut Vec<usize>) -> Vec<String> {
    shown.resize(sequence.tracks.len(), 0);
    let line = |((track, ruling), shown): ((&Track, &Ruling), &mut usize)| {
        let evidence =
            track.evidence.as_ref().filter(|_| std::mem::replace(shown, track.judged()) != track.judged())?;
        let (stopping, bill) = (sequence.stopping(track), evidence.bill()?);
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
            None => further(&stopping, bill.unit).map_or("no end in sight".to_owned(), |it| format!("{it} to go")),
        };
        Some(format!(
            "{name}after {}, the bill {}; accuracy {}; {outlook}",
            counted(stopping.questions, "question"),
            bill::change(&bill),
            phrases::accuracy_in_points(&evidence.overall_accuracy()),
        ))
    };
    sequence.tracks.iter().zip(&sequence.rulings).zip(shown).filter_map(line).collect()
}

/// "about 40 more questions (1.20 in money)".
fn further(stopping: &Stopping, unit: BillUnit) -> Option<String> {
    let (questions, cost) = stopping.further_questions.zip(stopping.further_cost)?;
    Some(format!("about {} ({})", counted(questions, "more question"), bill::amount(cost, unit)))
}

pub(crate) fn sentence(stopping: &Stopping, unit: BillUnit) -> String {
    let (asked, unasked) = (counted(stopping.questions, "question"), whole(stopping.unasked as f64));
    match stopping.end {
        Some(End::Verdict | End::Withheld | End::RepositoriesDisagree) => format!("It stopped after {asked}."),
        Some(End::Beaten) => format!("It stopped after {asked}, when another arm was shown to be better."),
        None if stopping.is_contested => {
            format!("It has judged {asked}. Running the plan again asks more, to tell it from its rivals.")
        }
        Some(End::OutOfQuestions) => format!("It has asked all of its {asked}."),
        None => {
            let outlook =
                further(stopping, unit).map_or("no end is in sight".to_owned(), |it| format!("it may take {it}"));
            format!(
                "It has judged {asked} and has {unasked} left; {outlook}. Running the plan again continues it validly, \
                 also with a higher budget."
            )
        }
    }
}
