//! Holm's correction for many tests.

/// The adjusted p-value of each test of a family, in the order given.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let mut adjusted = vec![1.0; p_values.len()];
    let mut floor = 0.0_f64;
    for (passed, test) in order.into_iter().enumerate() {
        floor = floor.max((p_values.len() - passed) as f64 * p_values[test]);
        adjusted[test] = floor.min(1.0);
    }
    adjusted
}
