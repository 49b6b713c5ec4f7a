//! What changed between two studies, in plain words.

use gvg_analysis::{ArmDiff, DiffFinding, Difference, ModelArm, SetAsideReason, StudyDiff, group_by};

use super::numbers::{counted, joined, percent, points, rounded_percent, shortened};

const MOST_NAMED: usize = 3;

pub(crate) fn label(finding: DiffFinding) -> &'static str {
    match finding {
        DiffFinding::Regression => "regression",
        DiffFinding::Incomplete => "incomplete",
        DiffFinding::TooFew => "too few",
        DiffFinding::NotShown => "none shown",
        DiffFinding::RuledOut => "ruled out",
    }
}

/// "graph", or "graph → graph-2".
pub(crate) fn renamed(before: impl ToString, after: impl ToString) -> String {
    let (before, after) = (before.to_string(), after.to_string());
    if before == after { before } else { format!("{before} → {after}") }
}

/// Its model is named only where there are several.
pub(crate) fn name(arm: &ArmDiff, diff: &StudyDiff) -> String {
    let own = renamed(&arm.before.arm, &arm.after.arm);
    match diff.arms.iter().all(|other| other.after.actor == arm.after.actor) {
        true => own,
        false => format!("{own} with {}", arm.after.actor),
    }
}

/// A job's log may show nothing else, so it also says what the earlier study had and was not compared.
pub(crate) fn conclusion(diff: &StudyDiff) -> String {
    let questions = diff.set_aside.iter().filter(|it| it.reason != SetAsideReason::OnlyAfter).count();
    let rest = [(diff.only_before.len(), "arm"), (questions, "question")].into_iter().filter(|(count, _)| *count > 0);
    match joined(rest.map(|(count, noun)| counted(count, noun)), " and ") {
        none if none.is_empty() => finding(diff),
        rest => format!("{} That leaves out {rest} of the earlier study.", finding(diff)),
    }
}

fn finding(diff: &StudyDiff) -> String {
    let (rise, loss) = (percent(diff.tolerance.bill_rise), points(diff.tolerance.accuracy_loss));
    let finding = diff.finding();
    let worst = diff.arms.iter().filter(|arm| arm.finding == finding);
    let each = |cause: fn(&ArmDiff) -> String| {
        joined(worst.clone().map(|arm| format!("In {}, {}.", name(arm, diff), cause(arm))), " ")
    };
    match finding {
        DiffFinding::Regression => format!("Regression. {}", each(regression)),
        DiffFinding::Incomplete => {
            let gone = "The later study lacks an arm: run it, or choose the others with --arm or --model.";
            let causes = [each(gap)].into_iter().chain(diff.only_before.first().map(|_| gone.to_owned()));
            format!("The comparison is incomplete. {}", joined(causes, " ").trim_start())
        }
        DiffFinding::TooFew => format!("There is too little data to show any regression. {}", each(too_few)),
        DiffFinding::NotShown => format!("No regression is shown, but none is ruled out either. {}", each(doubt)),
        DiffFinding::RuledOut => {
            format!(
                "No regression: in every arm, a rise of {rise} in the bill and a loss of {loss} points are ruled out."
            )
        }
    }
}

fn regression(arm: &ArmDiff) -> String {
    let named = |is_such: fn(&[f64; 2], &[f64; 2]) -> bool| {
        let mut questions = Vec::from_iter(arm.questions.iter().filter(|it| is_such(&it.bill, &it.accuracy)));
        questions.sort_by(|a, b| (a.bill[0] - a.bill[1]).total_cmp(&(b.bill[0] - b.bill[1])));
        joined(shortened(questions.iter().map(|it| &it.question), MOST_NAMED), ", ")
    };
    let difference = arm.difference.as_ref();
    let dearer = difference.filter(|it| it.is_dearer).and_then(|it| it.bill.as_ref()).map(|bill| {
        format!("the bill rose {} (on {})", rounded_percent(bill.ratio - 1.0), named(|bill, _| bill[1] > bill[0]))
    });
    let wrong = difference.filter(|it| it.is_less_accurate).map(|Difference { accuracy: [before, after], .. }| {
        format!("accuracy fell {} points (on {})", points(before - after), named(|_, right| right[1] < right[0]))
    });
    let server = arm.lost_its_server.then(|| "the server no longer works or is no longer called".to_owned());
    joined([server, dearer, wrong].into_iter().flatten(), ", and ")
}

fn gap(arm: &ArmDiff) -> String {
    match arm.unfinished_after {
        missing @ 1.. => {
            format!("the later study has no finished run of {}: run it again", counted(missing, "question"))
        }
        0 if arm.difference.as_ref().is_some_and(|it| !it.has_costs()) => "a study reports no tokens".to_owned(),
        0 => "more questions were set aside than compared".to_owned(),
    }
}

fn too_few(arm: &ArmDiff) -> String {
    format!("both studies have finished {}", counted(arm.questions.len(), "question"))
}

fn doubt(arm: &ArmDiff) -> String {
    let Some(difference) = &arm.difference else { return too_few(arm) };
    let rise = match difference.bill.as_ref().and_then(|bill| bill.high) {
        Some(high) if high <= 1.0 => "the bill has not risen".to_owned(),
        Some(high) => format!("the bill may have risen by up to {}", rounded_percent(high - 1.0)),
        None => "the bill may have risen by any amount".to_owned(),
    };
    match difference.accuracy_low {
        0.0.. => rise,
        low => format!("{rise}, and accuracy may have fallen by up to {} points", points(-low)),
    }
}

pub(crate) fn notes(diff: &StudyDiff, has_plans: bool) -> Vec<String> {
    let by_reason = group_by(&diff.set_aside, |it| it.reason).into_iter();
    let mut notes = Vec::from_iter(by_reason.map(|(reason, questions)| {
        let why = match reason {
            SetAsideReason::OtherCode => "asked about another version of the code",
            SetAsideReason::OtherQuestion => "asked differently",
            SetAsideReason::OtherKey => "graded by another key",
            SetAsideReason::OnlyBefore => "only in the earlier study",
            SetAsideReason::OnlyAfter => "only in the later study",
        };
        let ids = joined(shortened(questions.iter().map(|it| &it.question), MOST_NAMED), ", ");
        format!("Set aside: {} {why} ({ids}).", counted(questions.len(), "question"))
    }));
    for (arms, which) in [(&diff.only_before, "earlier"), (&diff.only_after, "later")] {
        let names = joined(arms.iter().map(|ModelArm { actor, arm }| format!("{arm} with {actor}")), ", ");
        notes.extend(
            (!arms.is_empty()).then(|| format!("Not compared, since only the {which} study has them: {names}.")),
        );
    }
    notes.extend(diff.arms.iter().filter(|arm| arm.unfinished_before > 0).map(|arm| {
        let questions = counted(arm.unfinished_before, "question");
        format!("In {}, the earlier study has no finished run of {questions}.", name(arm, diff))
    }));
    let remarks = [
        (diff.arms.iter().any(|arm| arm.spare_runs > 0), "Where one study has more repetitions, those are left out."),
        (!has_plans, "Runs were read without their plan, so a reworded question or a changed key may go unnoticed."),
        (diff.arms.iter().any(|arm| arm.is_same_runs), "Both sides hold the very same runs: nothing was run again."),
        (diff.arms.iter().any(|arm| arm.after.actor.scripted), "Scripted runs measure the tools, not a model."),
    ];
    notes.extend(remarks.into_iter().filter(|(applies, _)| *applies).map(|(_, remark)| remark.to_owned()));
    notes
}
