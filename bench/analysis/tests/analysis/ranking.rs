//! How often studies of several invented arms rank them wrongly, and what the ranking costs.

use gvg_analysis::Standing::{Behind, Best};
use gvg_analysis::{Contender, Evidence, Observation, Observations, RankedArm, Rivalry, Sequence, Track};
use gvg_sandbox::Size;
use gvg_study::Design::{self, Fixed, Sequential};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::truth::{KINDS, PLAIN, Truth, even_mix, rule, studies, track};

const ARMS: [&str; 3] = ["a", "b", "c"];
/// Of each kind, in a fixed design and in a sequential one.
const QUESTIONS: [usize; 2] = [64, 128];

/// An arm's typical ratio to the baseline, and the share of right answers that it loses.
type ArmTruth = (f64, f64);

struct Study {
    arms: Vec<RankedArm>,
    /// By arm.
    questions: Vec<usize>,
}

/// By arm and kind. The arms share each question's baseline, and differ from it independently.
fn draw(truths: [ArmTruth; 3], questions: usize, seed: u64) -> [[Vec<Observation>; 2]; 3] {
    let of_arm = |at: usize| {
        let truth = Truth { ratios: [truths[at].0; 2], gains: [-truths[at].1; 2], ..PLAIN };
        let mut draw = truth.questions(ChaCha8Rng::seed_from_u64(3 * seed + at as u64));
        KINDS.map(|kind| Vec::from_iter((0..questions).map(|_| draw(kind))))
    };
    let mut pools = [0, 1, 2].map(of_arm);
    let shared = pools[0].clone();
    for (own, shared) in pools.iter_mut().flat_map(|pool| pool.iter_mut().flatten().zip(shared.iter().flatten())) {
        own.arm.bill *= shared.baseline.bill / own.baseline.bill;
        own.baseline = shared.baseline;
    }
    pools
}

fn study(truths: [ArmTruth; 3], design: Design, seed: u64) -> Study {
    let (questions, rule) = (QUESTIONS[usize::from(design == Sequential)], rule(design));
    let pools = draw(truths, questions, seed);
    let observed = |questions| Observations { questions, ..Observations::default() };
    if design == Fixed {
        let evidence = pools.map(|pool| Evidence::of(&observed(pool.concat()), &even_mix(), rule).unwrap());
        let rulings = rule.decide(&evidence.each_ref().map(Evidence::support));
        let family = [0, 1, 2].map(|at| Contender {
            group: ("model", Size::Large),
            arm: ARMS[at],
            evidence: Some(&evidence[at]),
            recommendation: rulings[at].recommendation,
        });
        let mut rivalry = Rivalry::default();
        rivalry.look(&family);
        return Study { arms: RankedArm::all(&family, &rivalry, "grep", rule), questions: vec![2 * questions; 3] };
    }
    let mut tracks = ARMS.map(|_| track(questions));
    tracks.iter_mut().zip(ARMS).for_each(|(track, arm)| track.arm = arm.to_owned());
    let observe = |track: &&mut Track| {
        let pool = &pools[ARMS.iter().position(|arm| *arm == track.arm).unwrap()];
        observed(track.due().zip(pool).flat_map(|((_, due), pool)| pool[..due.len()].to_vec()).collect())
    };
    let Sequence { tracks, rulings, rivalry } =
        Sequence::follow(tracks.into(), rule, |open| Some(open.iter().map(observe).collect()));
    let family = Vec::from_iter(tracks.iter().zip(rulings).map(|(it, ruling)| it.as_contender(ruling.recommendation)));
    Study {
        arms: RankedArm::all(&family, &rivalry, "grep", rule),
        questions: tracks.iter().map(Track::judged).collect(),
    }
}

/// The share of studies of which `holds`, in a fixed design and in a sequential one.
fn shares(name: &str, truths: [ArmTruth; 3], holds: impl Fn(&Study) -> bool) -> [f64; 2] {
    [Fixed, Sequential].map(|design| {
        let all: Vec<Study> = (0..studies() / 2).into_par_iter().map(|seed| study(truths, design, seed)).collect();
        let share = all.iter().filter(|study| holds(study)).count() as f64 / all.len() as f64;
        let asked = [0, 1, 2].map(|at| all.iter().map(|study| study.questions[at]).sum::<usize>() / all.len());
        println!("{name}, {design:?}: {:.1}%, after {asked:?} questions", 100.0 * share);
        share
    })
}

impl Study {
    fn arm(&self, name: &str) -> &RankedArm {
        self.arms.iter().find(|arm| arm.arm == name).unwrap()
    }
}

#[test]
fn of_equal_arms_one_is_seldom_put_behind() {
    let any_is_behind = |study: &Study| ARMS.iter().any(|arm| study.arm(arm).standing == Behind);
    assert!(shares("one of three equal arms is behind", [(0.5, 0.0); 3], any_is_behind).iter().all(|it| *it <= 0.05));
}

#[test]
fn a_cheap_arm_that_loses_accuracy_seldom_wins() {
    let truths = |loss| [(0.6, 0.0), (0.2, loss), (0.2, loss)];
    let is_behind = |study: &Study| study.arm("a").standing == Behind;
    assert!(shares("behind arms that lose just the margin", truths(0.1), is_behind).iter().all(|it| *it <= 0.05));
    let is_best = |study: &Study| study.arm("a").standing == Best;
    assert!(shares("best, beside arms that lose 25 points", truths(0.25), is_best).iter().all(|it| *it >= 0.95));
}

#[test]
fn a_clear_winner_is_mostly_found() {
    let stands_alone = |study: &Study| study.arms[0].arm == "a" && study.arms[1].standing == Behind;
    assert!(
        shares("0.4 alone is best, beside 0.7 and 1.5", [(0.4, 0.0), (0.7, 0.0), (1.5, 0.0)], stands_alone)
            .iter()
            .all(|it| *it >= 0.6)
    );
}

#[test]
fn the_baseline_is_best_where_no_arm_saves() {
    let is_best = |study: &Study| study.arms[0].arm == "grep";
    assert!(
        shares("grep is best, beside 1.1, 1.2 and 1.5", [(1.1, 0.0), (1.2, 0.0), (1.5, 0.0)], is_best)
            .iter()
            .all(|it| *it >= 0.95)
    );
}
