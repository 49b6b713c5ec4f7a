//! From values to places along one side of a chart.

use crate::wording::numbers::short;

/// More would crowd a phone.
const MOST_TICKS: usize = 6;

pub(super) struct Axis {
    low: f64,
    high: f64,
    is_log: bool,
    pub ticks: Vec<f64>,
    pub label: fn(f64) -> String,
}

impl Axis {
    /// Around the positive ones of `values`, with ticks at round numbers.
    pub fn log(values: impl IntoIterator<Item = f64>) -> Self {
        let positive = values.into_iter().filter(|value| *value > 0.0);
        let (least, most) = positive.fold((f64::MAX, 0.0_f64), |(least, most), it| (least.min(it), most.max(it)));
        let (least, most) = if least > most { (1.0, 1.0) } else { (least, most) };
        let room = (most / least).powf(0.06).max((2.5 * least / most).sqrt());
        let (low, high) = (least / room, most * room);
        let decades = low.log10().floor() as i32..=high.log10().ceil() as i32;
        let ticks = |steps: &[f64], stride: i32| {
            let decades = decades.clone().filter(|decade| decade % stride == 0);
            let all = decades.flat_map(|decade| steps.iter().map(move |step| step * 10_f64.powi(decade)));
            Vec::from_iter(all.filter(|tick| (low..=high).contains(tick)))
        };
        let choices: [(&[f64], i32); 5] =
            [(&[1.0, 1.5, 2.0, 3.0, 5.0, 7.0], 1), (&[1.0, 2.0, 5.0], 1), (&[1.0, 3.0], 1), (&[1.0], 1), (&[1.0], 3)];
        let fitting = choices.iter().map(|&(steps, stride)| ticks(steps, stride)).find(|it| it.len() <= MOST_TICKS);
        Self { low, high, is_log: true, ticks: fitting.unwrap_or_else(|| ticks(&[1.0], 9)), label: short }
    }

    /// From `low` to a round number at or past `most`, in whole steps.
    pub fn linear(low: f64, most: f64) -> Self {
        let steps = (0..20).flat_map(|decade| [1.0, 2.0, 5.0].map(|step| step * 10_f64.powi(decade)));
        let step = steps.into_iter().find(|step| most / step < MOST_TICKS as f64 - 0.5).unwrap_or(most);
        let last = (most / step).ceil().max(1.0);
        let ticks = (0..=last as usize).map(|tick| tick as f64 * step).filter(|tick| *tick >= low).collect();
        Self { low, high: (last * step).max(low + 1.0), is_log: false, ticks, label: short }
    }

    pub fn ends(&self) -> [f64; 2] {
        [self.low, self.high]
    }

    /// Where `value` lies, if the axis runs from `start` to `end`.
    pub fn place(&self, value: f64, [start, end]: [f64; 2]) -> f64 {
        let [value, low, high] = [value, self.low, self.high].map(|it| if self.is_log { it.ln() } else { it });
        start + (end - start) * (value - low) / (high - low)
    }
}
