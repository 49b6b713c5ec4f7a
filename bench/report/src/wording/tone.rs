//! Colour that stresses what the words already say.

use gvg_analysis::Recommendation;
use serde::Serialize;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Tone {
    #[default]
    Plain,
    Good,
    Bad,
    Warning,
    Quiet,
}

impl Tone {
    pub fn of(recommendation: Option<Recommendation>) -> Self {
        match recommendation {
            Some(Recommendation::Mount) => Self::Good,
            Some(Recommendation::MoreAccurate) => Self::Plain,
            Some(Recommendation::DoNotMount) => Self::Bad,
            Some(Recommendation::Inconclusive) => Self::Warning,
            None => Self::Quiet,
        }
    }
}
