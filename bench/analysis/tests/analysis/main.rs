//! Seeded studies with a known truth, judged by the real rule. `--nocapture` prints the rates that docs/reference/method.md gives.

mod published;
mod ranking;
mod rates;
mod regressions;
mod truth;
