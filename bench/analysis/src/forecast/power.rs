//! What each test is likely to find, and how a budget is best spent.

use gvg_stats::{AccuracyStudy, RankPower, median_variance};
use gvg_study::{Cell, Measure, Model, Plan};
use serde::Serialize;

use super::cost::{self, Amounts, CostForecast};
use super::pilot::{Pilot, PilotEstimate, PilotLacks, PilotSource};

/// A ratio is detectable if it would be found this often.
const POWER: f64 = 0.8;
const MOST_REPETITIONS: u32 = 5;
/// Nobody writes more questions for one cell.
const MOST_QUESTIONS: usize = 500;

#[derive(Debug, Serialize)]
pub struct Power {
    pub pilot_questions: usize,
    pub pilot_source: PilotSource,
    /// Whether the pilot had repetitions, and so shows what they are worth.
    pub pilot_repeats: bool,
    /// The geometric mean over the pilot's questions.
    pub pilot_ratio: f64,
    /// The chance of a significant difference in cost, if the pilot's ratio is the true one.
    pub cost: f64,
    /// The ratio nearest to 1 that is found four times in five. There is none if no ratio is.
    pub detectable_ratio: Option<f64>,
    /// The chance of showing that accuracy is within the plan's margin, if it is as in the pilot.
    pub accuracy: f64,
}

/// The same number of questions and repetitions in every cell, and what the weakest test then finds.
#[derive(Debug, Serialize)]
pub struct Design {
    pub questions: usize,
    pub repetitions: u32,
    /// No cell needs more questions than it has.
    pub has_questions: bool,
    pub detectable_ratio: Option<f64>,
    pub accuracy_power: f64,
}

/// Simulations for cells of one shape.
struct Simulation<'a> {
    plan: &'a Plan,
    ranks: RankPower,
    detectable_shift: Option<f64>,
    median_variance: f64,
    accuracy: AccuracyStudy,
}

impl Power {
    pub fn of(plan: &Plan, cell: &Cell, pilot: &Pilot) -> Result<Self, PilotLacks> {
        let repetitions = plan.model(&cell.model).map_or(1, |model| model.repetitions);
        Ok(Simulation::new(plan, plan.tasks_in(cell).count(), repetitions).power(&pilot.estimate(cell)?))
    }
}

impl<'a> Simulation<'a> {
    fn new(plan: &'a Plan, questions: usize, repetitions: u32) -> Self {
        // Holm's first step, which a cell must pass if no other has an effect.
        let level = plan.analysis.alpha / plan.family().len() as f64;
        let ranks = RankPower::new(questions, level, plan.seed);
        let margin = plan.decision.max_accuracy_loss;
        Self {
            plan,
            detectable_shift: ranks.detectable(POWER),
            ranks,
            median_variance: median_variance(repetitions as usize, plan.seed),
            accuracy: AccuracyStudy { questions, repetitions, margin, alpha: plan.analysis.alpha },
        }
    }

    fn power(&self, estimate: &PilotEstimate) -> Power {
        let variance = estimate.between + estimate.within.unwrap_or(0.0) * self.median_variance;
        let deviation = variance.sqrt().max(1e-9);
        Power {
            pilot_questions: estimate.accuracies.len(),
            pilot_source: estimate.source,
            pilot_repeats: estimate.within.is_some(),
            pilot_ratio: estimate.mean_ratio.exp(),
            cost: self.ranks.at(estimate.mean_ratio / deviation),
            detectable_ratio: self.detectable_shift.map(|shift| (-shift * deviation).exp()),
            accuracy: self.accuracy.power(&estimate.accuracies, self.plan.seed),
        }
    }
}

/// The designs that the budget covers or, without one, what the plan costs as it stands. The best comes first.
pub fn designs(plan: &Plan, pilot: &Pilot, with_usual_tools: &[&Model]) -> Result<Vec<Design>, PilotLacks> {
    let family = plan.family();
    let estimates = family.iter().map(|cell| pilot.estimate(cell)).collect::<Result<Vec<_>, _>>()?;
    let Some(at_hand) = family.iter().map(|cell| plan.tasks_in(cell).count()).min() else { return Ok(Vec::new()) };
    let rounds = affordable_rounds(plan, pilot, with_usual_tools);

    let spread =
        (1..=MOST_REPETITIONS).map(|repetitions| ((rounds / repetitions as usize).min(MOST_QUESTIONS), repetitions));
    let repeated = (at_hand, (rounds / at_hand).min(MOST_REPETITIONS as usize) as u32);
    let mut shapes: Vec<_> =
        spread.chain([repeated]).filter(|&(questions, times)| questions > 0 && times > 0).collect();
    shapes.sort();
    shapes.dedup();

    let design = |(questions, repetitions)| {
        let simulation = Simulation::new(plan, questions, repetitions);
        let powers: Vec<_> = estimates.iter().map(|estimate| simulation.power(estimate)).collect();
        Design {
            questions,
            repetitions,
            has_questions: questions <= at_hand,
            detectable_ratio: powers.iter().filter_map(|power| power.detectable_ratio).reduce(f64::min),
            accuracy_power: powers.iter().map(|power| power.accuracy).fold(1.0, f64::min),
        }
    };
    let mut designs: Vec<_> = shapes.into_iter().map(design).collect();
    let merit = |design: &Design| design.detectable_ratio.unwrap_or(0.0);
    designs.sort_by(|a, b| merit(b).total_cmp(&merit(a)).then(a.repetitions.cmp(&b.repetitions)));
    Ok(designs)
}

/// How often one question can be asked in every cell.
fn affordable_rounds(plan: &Plan, pilot: &Pilot, with_usual_tools: &[&Model]) -> usize {
    let (mut round, mut as_planned) = (Amounts::new(), Amounts::new());
    for model in &plan.models {
        for stratum in plan.strata(model) {
            cost::add(&mut round, &cost::round(plan, model, stratum, Some(pilot), with_usual_tools).0, 1.0);
        }
        cost::add(&mut as_planned, &CostForecast::of(plan, model, Some(pilot), with_usual_tools).amounts, 1.0);
    }
    let rounds = |(measure, most): (&Measure, &f64)| Some(most / round.get(measure).filter(|cost| **cost > 0.0)?);
    let within = |budget: &Amounts| budget.iter().filter_map(rounds).reduce(f64::min);
    (within(&plan.budget).or_else(|| within(&as_planned)).unwrap_or(0.0) + 1e-9) as usize
}
