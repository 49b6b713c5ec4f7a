//! One machine's part of a plan.

use std::fmt;
use std::str::FromStr;

use gvg_base::{Problem, Result};

const MOST_SHARDS: usize = 100_000;

/// Shard `index + 1` of `count`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shard {
    pub index: usize,
    pub count: usize,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    /// `I/N`, or `auto` or `auto/N` to ask the scheduler's variables.
    pub fn from_argument(argument: &str) -> Result<Self> {
        let number = |variable| std::env::var(variable).ok()?.trim().parse::<usize>().ok();
        let given = match argument.strip_prefix("auto") {
            None => return argument.parse(),
            Some("") => None,
            Some(count) => Some(format!("1{count}").parse::<Self>()?.count),
        };
        if let Some(task) = number("SLURM_ARRAY_TASK_ID") {
            // With a count given, the tasks are 1 to N, so that some of them can be submitted again.
            let slurm = |name| number(name).filter(|_| given.is_none());
            let (first, step) =
                (slurm("SLURM_ARRAY_TASK_MIN").unwrap_or(1), slurm("SLURM_ARRAY_TASK_STEP").unwrap_or(1));
            let count = given.or(number("SLURM_ARRAY_TASK_COUNT")).unwrap_or(0);
            let span = count.saturating_sub(1).saturating_mul(step);
            let is_even = slurm("SLURM_ARRAY_TASK_MAX").is_none_or(|last| last.checked_sub(first) == Some(span));
            let index = task.checked_sub(first).and_then(|offset| offset.checked_div(step)).filter(|_| is_even);
            return index.and_then(|index| Self::new(index, count)).ok_or_else(|| {
                let remedy = "submit a range such as --array=1-8; for only some of its tasks, add --shard auto/8";
                Problem::new(format!("task {task} of this job array does not map to a shard"), remedy)
            });
        }
        let index = number("JOB_COMPLETION_INDEX").ok_or_else(|| {
            let cause = "--shard auto found neither SLURM_ARRAY_TASK_ID nor JOB_COMPLETION_INDEX";
            Problem::new(cause, "run it in a Slurm job array or a Kubernetes Indexed Job, or write --shard I/N")
        })?;
        given.or(number("JOB_COMPLETIONS")).and_then(|count| Self::new(index, count)).ok_or_else(|| {
            let cause = format!("Kubernetes says that this is pod {index}, but not of how many");
            Problem::new(cause, "write --shard auto/N with the Job's `completions`, or set JOB_COMPLETIONS to that")
        })
    }

    fn new(index: usize, count: usize) -> Option<Self> {
        (index < count && count <= MOST_SHARDS).then_some(Self { index, count })
    }

    /// The shard as a file's name writes it: `2-of-8`.
    pub(crate) fn label(self) -> String {
        self.to_string().replace('/', "-of-")
    }

    pub(crate) fn from_label(label: &str) -> Option<Self> {
        label.replace("-of-", "/").parse().ok()
    }

    /// Whether the two may hold the same run.
    pub(crate) fn overlaps(self, other: Self) -> bool {
        self.count != other.count || self.index == other.index
    }
}

impl FromStr for Shard {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self> {
        let parse = |(number, count): (&str, &str)| {
            Self::new(number.parse::<usize>().ok()?.checked_sub(1)?, count.parse().ok()?)
        };
        text.split_once('/').and_then(parse).ok_or_else(|| {
            Problem::new(format!("`{text}` is not a valid shard"), "write I/N with I from 1 to N, as in 2/8, or auto")
        })
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index + 1, self.count)
    }
}
