//! Invented truths, and how often studies of them end in each verdict.

use std::fmt;
use std::sync::Arc;

use gvg_analysis::forecast::simulate_study;
use gvg_analysis::{Observation, Outcome, Recommendation, Rule, Track};
use gvg_sandbox::Size;
use gvg_session::Kind;
use gvg_study::{Decision, Design, Mix};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

pub const KINDS: [Kind; 2] = [Kind::Structural, Kind::Exact];
/// Of each kind: what a fixed study asks, and what a sequential one has at hand, as in `gvg try`.
const QUESTIONS: [usize; 2] = [64, 128];

/// Each pair of figures is for structural questions, then exact ones.
#[derive(Clone, Copy)]
pub struct Truth {
    /// The baseline's typical cost, around which it is log-normal with a deviation of 0.6.
    pub sizes: [f64; 2],
    /// The typical ratio, around which it is log-normal with the deviation `spread`.
    pub ratios: [f64; 2],
    pub spread: f64,
    /// In accuracy. Beyond these, the arms disagree on 4% of questions, half of them each way.
    pub gains: [f64; 2],
    pub is_always_wrong: bool,
    /// The chance that the arm's structural run costs so many times the baseline's.
    pub runaway: (f64, f64),
    pub baseline_runaway: (f64, f64),
    /// With four repositories: the deviation of the logarithm of a factor on each one's ratios. Its mean is 1.
    pub between_repositories: Option<f64>,
}

pub const PLAIN: Truth = Truth {
    sizes: [3.0, 1.0],
    ratios: [1.0; 2],
    spread: 0.4,
    gains: [0.0; 2],
    is_always_wrong: false,
    runaway: (0.0, 1.0),
    baseline_runaway: (0.0, 1.0),
    between_repositories: None,
};

/// The typical ratio at which the bills are equal, at the usual spread.
pub const EVEN: f64 = 0.923_116;

pub fn log_normal(random: &mut ChaCha8Rng, deviation: f64) -> f64 {
    let (radius, angle): (f64, f64) = (random.random(), random.random());
    (deviation * (-2.0 * (1.0 - radius).ln()).sqrt() * (std::f64::consts::TAU * angle).cos()).exp()
}

impl Truth {
    /// One study's source of questions.
    pub fn questions(self, mut random: ChaCha8Rng) -> impl FnMut(Kind) -> Observation {
        let mut repo = |name: &str, spread: f64| {
            (Arc::from(name), log_normal(&mut random, spread) / (spread * spread / 2.0).exp())
        };
        let repos: Vec<(Arc<str>, f64)> = match self.between_repositories {
            Some(spread) => ["a", "b", "c", "d"].map(|name| repo(name, spread)).into(),
            None => vec![repo("a", 0.0)],
        };
        move |kind| {
            let (at, (repo, factor)) = (usize::from(kind == Kind::Exact), &repos[random.random_range(0..repos.len())]);
            let cost = self.sizes[at] * log_normal(&mut random, 0.6);
            let usual = self.ratios[at] * factor * log_normal(&mut random, self.spread);
            let mut runaway = |(chance, times)| (at == 0 && random.random_bool(chance)).then_some(times);
            let bills = [runaway(self.runaway).unwrap_or(usual), runaway(self.baseline_runaway).unwrap_or(1.0)];
            let right = match random.random::<f64>() {
                _ if self.is_always_wrong => [0.0, 0.0],
                luck if luck < 0.02 + self.gains[at].max(0.0) => [1.0, 0.0],
                luck if luck < 0.04 + self.gains[at].abs() => [0.0, 1.0],
                _ => [1.0, 1.0],
            };
            let [arm, baseline] =
                [0, 1].map(|side| Outcome { bill: cost * bills[side], accuracy: right[side], at_limit: 0.0 });
            Observation { kind, repo: Arc::clone(repo), arm, baseline, used_server: Some(true) }
        }
    }

    /// In a fixed design, then in a sequential one.
    pub fn rates(self, name: &str) -> [Rates; 2] {
        let rates = [Design::Fixed, Design::Sequential]
            .map(|design| Rates::of(studies(), design, |random| self.questions(random)));
        println!("{name}\n  fixed       {}\n  sequential  {}", rates[0], rates[1]);
        rates
    }
}

pub fn rule(design: Design) -> Rule {
    Rule { alpha: 0.05, decision: Decision::default(), design }
}

pub fn even_mix() -> Mix {
    Mix::of(KINDS.map(|kind| (kind, 1.0))).unwrap()
}

pub fn track(questions: usize) -> Track {
    let queues = KINDS.map(|kind| (kind, vec![String::new(); questions]));
    Track::new(("model", "graph", Size::Large), queues.into(), even_mix())
}

/// Each study's verdict and number of questions.
pub struct Rates(Vec<(Option<Recommendation>, usize)>);

/// `GVG_STUDIES` asks for more than a test has time for.
pub fn studies() -> u64 {
    std::env::var("GVG_STUDIES").map_or(200, |count| count.parse().unwrap())
}

impl Rates {
    pub fn of<Draw: FnMut(Kind) -> Observation>(
        studies: u64,
        design: Design,
        source: impl Fn(ChaCha8Rng) -> Draw + Sync,
    ) -> Self {
        Self::at(QUESTIONS[usize::from(design == Design::Sequential)], studies, design, source)
    }

    pub fn at<Draw: FnMut(Kind) -> Observation>(
        questions: usize,
        studies: u64,
        design: Design,
        source: impl Fn(ChaCha8Rng) -> Draw + Sync,
    ) -> Self {
        let study = |seed| simulate_study(track(questions), rule(design), source(ChaCha8Rng::seed_from_u64(seed)));
        Self((0..studies).into_par_iter().map(study).collect())
    }

    pub fn share(&self, verdict: Recommendation) -> f64 {
        self.0.iter().filter(|study| study.0 == Some(verdict)).count() as f64 / self.0.len() as f64
    }

    pub fn mount(&self) -> f64 {
        self.share(Recommendation::Mount)
    }

    /// Whether "mount" comes no more often than `rate`, give or take two standard errors of the simulation.
    pub fn mounts_at_most(&self, rate: f64) -> bool {
        self.mount() <= rate + 2.0 * (rate * (1.0 - rate) / self.0.len() as f64).sqrt()
    }

    pub fn mean_runs(&self) -> f64 {
        2.0 * self.0.iter().map(|study| study.1).sum::<usize>() as f64 / self.0.len() as f64
    }
}

impl fmt::Display for Rates {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use Recommendation::{DoNotMount, Inconclusive, MoreAccurate, Mount};
        for verdict in [Mount, MoreAccurate, DoNotMount, Inconclusive] {
            write!(f, "{verdict:?} {:.1}%, ", 100.0 * self.share(verdict))?;
        }
        write!(f, "{:.0} runs", self.mean_runs())
    }
}
