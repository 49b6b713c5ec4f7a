use gvg_stats::{
    Interval, Scale, best_median_coverage, clopper_pearson, mean, median, median_interval, signed_rank, smallest_p,
};

#[test]
fn too_little_data_gives_no_number() {
    assert_eq!(median([]), None);
    assert_eq!(mean([]), None);
    assert_eq!(median_interval(&[], 0.95), None);
    assert_eq!(median_interval(&[0.4], 0.95), None);
    assert_eq!(clopper_pearson(0, 0, 0.95), None);
    assert_eq!(clopper_pearson(3, 2, 0.95), None);
}

#[test]
fn the_median_is_the_middle_or_between_the_middle_two() {
    assert_eq!(median([9.0, 1.0, 2.0]), Some(2.0));
    assert_eq!(median([9.0, 1.0, 5.0, 2.0]), Some(3.5));
    assert_eq!(mean([9.0, 1.0, 2.0]), Some(4.0));
}

#[test]
fn equal_values_give_a_point_and_no_evidence() {
    assert_eq!(median_interval(&[0.3; 8], 0.95), Some(Interval { low: 0.3, high: 0.3 }));
    assert_eq!(signed_rank(&[(5.0, 5.0); 8], Scale::LogRatio).p, 1.0);
}

#[test]
fn a_clean_sweep_gives_the_smallest_p() {
    for size in [0, 1, 2, 8, 60] {
        let pairs: Vec<_> = (0..size).map(|at| (1.0, 2.0 + at as f64)).collect();
        assert_eq!(signed_rank(&pairs, Scale::Difference).p, smallest_p(size));
    }
    assert_eq!(smallest_p(8), 2.0 / 256.0);
    assert_eq!(best_median_coverage(5), 0.9375);
}
