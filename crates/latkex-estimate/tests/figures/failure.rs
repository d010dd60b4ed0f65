use std::f64::consts::PI;

use latkex_estimate::failure::{Bcns, Failure, Module, NewHope, Observed};

use super::*;

#[track_caller]
fn assert_computed(failure: Failure, expected: f64, tolerance: f64) {
    assert!(matches!(failure, Failure::Computed(_)), "{failure:?}");
    assert_near(failure.log2(), expected, tolerance);
}

#[test]
fn frodo_and_frodokem() {
    for (decoding, n, log2_modulus, bits, table, expected) in [
        (Decoding::Reconciliation, 352, 11, 1, D1, -41.80),
        (Decoding::Reconciliation, 592, 12, 2, D2, -37.23),
        (Decoding::Reconciliation, 752, 15, 4, D3, -40.94),
        (Decoding::Reconciliation, 864, 15, 4, D4, -35.81),
        (Decoding::Reconciliation, 864, 15, 4, D4_REVISED, -35.78),
        (Decoding::Reconciliation, 352, 9, 1, D1, -1.137),
        (Decoding::Encryption, 640, 15, 2, FRODOKEM_640, -138.73),
        (Decoding::Encryption, 976, 16, 3, FRODOKEM_976, -199.56),
        (Decoding::Encryption, 1344, 16, 4, FRODOKEM_1344, -252.49),
    ] {
        let scheme = Frodo { decoding, ..frodo(n, log2_modulus, bits, table) };
        assert_computed(scheme.failure().unwrap(), expected, TOLERANCE);
    }
}

#[test]
fn frodo_with_truncation_or_other_widths() {
    for (n, table, truncated_bits, expected) in
        [(752, D3, 1, -33.0), (752, D3, 2, -20.0), (864, D4_REVISED, 1, -28.0), (864, D4_REVISED, 2, -18.0)]
    {
        assert_computed(Frodo { truncated_bits, ..frodo(n, 15, 4, table) }.failure().unwrap(), expected, 0.75);
    }
    assert_computed(Frodo { entries: 32 * 4, ..frodo(752, 15, 4, D3) }.failure().unwrap(), -39.94, TOLERANCE);
}

#[test]
fn frodo_at_the_extremes() {
    assert_eq!(frodo(8, 16, 1, D1).failure().unwrap(), Failure::Impossible);
    assert_eq!(frodo(752, 15, 4, "256").failure().unwrap(), Failure::Impossible);
    assert_eq!(frodo(752, 4, 2, D3).failure().unwrap().to_string(), "up to 1");
    // An error that wraps round the modulus many times leaves each of two bits a coin toss.
    assert_computed(frodo(752, 4, 2, D3).entry_failure().unwrap(), 0.75_f64.log2(), 1e-6);
    // Far below the range of a float, and still not reported as zero.
    let remote = frodo(752, 16, 1, D3).failure().unwrap().log2();
    assert!(remote.is_finite() && remote < -2000.0, "{remote}");
}

#[test]
fn ml_kem() {
    for (rank, eta1, du, dv, at_832, at_833) in
        [(2, 3, 10, 4, -138.77, -139.14), (3, 2, 10, 4, -164.81, -165.24), (4, 2, 11, 5, -174.76, -175.20)]
    {
        let scheme = Module { degree: 256, rank, modulus: modulus(3329), eta1, eta2: 2, du, dv };
        assert_computed(scheme.failure().unwrap(), at_832, TOLERANCE);
        assert_computed(scheme.failure_from(833).unwrap(), at_833, TOLERANCE);
    }
}

#[test]
fn newhopes_three_bounds() {
    for (k, published, tuned, direct) in [
        (12, [-115.07, -125.69, 9020.12, -110.85], -117.26, -178.94),
        (16, [-68.57, -73.58, 9209.94, -61.41], -67.73, -98.97),
    ] {
        let newhope = NewHope::new(1024, modulus(12289), k).unwrap();
        let bound = newhope.published_bound().unwrap();
        let steps = [bound.log2_large_norm, bound.log2_large_error, bound.radius, bound.failure.log2()];
        steps.into_iter().zip(published).for_each(|(found, expected)| assert_near(found, expected, TOLERANCE));
        assert_near(newhope.tuned_bound().failure.log2(), tuned, 0.05);
        assert_near(newhope.tuned_bound().radius, 9214.0, 1e-6);
        assert_near(newhope.direct_bound().log2(), direct, 0.05);
        assert!(matches!((bound.failure, newhope.direct_bound()), (Failure::AtMost(_), Failure::AtMost(_))));
    }
}

#[test]
fn newhope_with_other_parameters() {
    let roomy = NewHope::new(512, modulus(1 << 20), 2).unwrap();
    assert_eq!((roomy.published_bound(), roomy.direct_bound()), (None, Failure::Impossible));
    let hopeless = NewHope::new(1024, modulus(17), 8).unwrap();
    assert_eq!([hopeless.tuned_bound().failure, hopeless.direct_bound()], [Failure::AtMost(0.0); 2]);
}

#[test]
fn bcns_cannot_fail() {
    let bcns =
        Bcns { degree: 1024, modulus: modulus((1 << 32) - 1), noise: gaussian(32.0 / PI), largest_sample: Some(51) };
    assert_eq!(bcns.largest_error(), Some(5_326_899.0));
    assert_eq!(bcns.failure().unwrap(), Failure::Impossible);

    let uncut = Bcns { largest_sample: None, ..bcns };
    assert_near(uncut.chernoff_bound(0.5).unwrap().log2(), -3.80e7, 0.01e7);
    assert!(matches!(uncut.failure().unwrap(), Failure::AtMost(log2) if log2 < -7.5e7));
}

#[test]
fn wilsons_interval() {
    for (failures, trials, low, high) in [(81, 263, 0.2553, 0.3662), (0, 20, 0.0, 0.1611), (1, 29, 0.0061, 0.1718)] {
        let observed = Observed::new(failures, trials).unwrap();
        assert_near(observed.low, low, 1e-4);
        assert_near(observed.high, high, 1e-4);
    }
}
