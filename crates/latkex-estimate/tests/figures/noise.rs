use latkex_estimate::noise::{BcnsTable, Divergence, Table};
use sha2::{Digest, Sha256};

use super::*;

fn ln_renyi(table: &str, variance: f64, order: f64) -> f64 {
    Divergence::of_table(&table.parse().unwrap(), gaussian(variance)).unwrap().ln_renyi(order).unwrap()
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

#[test]
fn newhopes_binomials() {
    for (k, renyi, power) in [(12, 1.0010302, 194.75), (16, 1.0006357, 25.89)] {
        let ln_renyi = Divergence::of_binomial(k, gaussian(f64::from(k) / 2.0)).unwrap().ln_renyi(9.0).unwrap();
        assert_near(ln_renyi.exp(), renyi, 1e-7);
        assert_near((5120.0 * ln_renyi).exp(), power, 0.01);
    }
}

#[test]
fn frodos_divergences() {
    for (table, variance, order, renyi) in [
        (D1, 1.25, 20.0, 1.0020824),
        (D1, 1.25, 25.0, 1.0021674),
        (D2, 1.0, 5.0, 1.0000245),
        (D2, 1.0, 40.0, 1.0001925),
        (D3, 1.75, 100.0, 1.0003011),
        (D4, 1.75, 500.0, 1.0000284),
        (D4_REVISED, 1.75, 500.0, 1.0000146),
    ] {
        assert_near(ln_renyi(table, variance, order).exp(), renyi, 1e-7);
    }
}

#[test]
fn the_optimum_beats_rounding() {
    assert_eq!(Table::optimal(gaussian(1.0), 8, 100.0).unwrap().counts(), [98, 63, 15, 1]);
    assert_near(ln_renyi("98,63,15,1", 1.0, 100.0), 0.011964, 1e-6);
    assert_near(ln_renyi("100,62,15,1", 1.0, 100.0), 0.012338, 1e-6);
}

#[test]
fn frodos_tables_and_orders_are_found_again() {
    for (variance, bits, security, n, table, order) in [
        (1.25, 8, 85.0, 352, D1, 25.0),
        (1.0, 12, 137.0, 592, D2, 40.0),
        (1.75, 12, 138.0, 752, D3, 100.0),
        (1.75, 16, 129.0, 864, D4_REVISED, 500.0),
    ] {
        let choice = Table::best_for(gaussian(variance), bits, security, 16 * n + 64).unwrap();
        assert_eq!((choice.table.to_string().as_str(), choice.order), (table, order));
    }
}

#[test]
fn frodokems_tables_are_found_again() {
    for (sigma, order, table, expected) in [
        (2.8, 200.0, FRODOKEM_640, 3.237e-5),
        (2.3, 500.0, FRODOKEM_976, 1.395e-5),
        (1.4, 1000.0, FRODOKEM_1344, 2.636e-5),
    ] {
        let optimal = Table::optimal(Gaussian::from_sigma(sigma).unwrap(), 16, order).unwrap();
        assert_eq!(optimal.to_string(), table);
        assert_near(ln_renyi(table, sigma * sigma, order), expected, 1e-8);
        assert_near(optimal.fitted_gaussian().unwrap().sigma(), sigma, 0.001);
    }
}

#[test]
fn no_move_of_one_unit_improves_an_optimal_table() {
    for (variance, bits) in [(0.05, 6), (0.7, 3), (1.0, 10), (9.0, 4), (9.0, 14), (30.0, 9)] {
        for order in [1.01, 2.0, 40.0, f64::INFINITY] {
            let optimal = Table::optimal(gaussian(variance), bits, order).unwrap();
            assert_eq!(optimal.bits(), bits);
            let least = ln_renyi(&optimal.to_string(), variance, order);
            let counts = [optimal.counts(), &[0]].concat();
            let unit = |x| if x == 0 { 2 } else { 1 };
            for from in (0..counts.len()).filter(|&x| counts[x] > 0) {
                for to in 0..counts.len() {
                    let mut moved = counts.clone();
                    moved[from] -= unit(from);
                    moved[to] += unit(to);
                    assert!(ln_renyi(&Table::new(moved).unwrap().to_string(), variance, order) >= least - 1e-12);
                }
            }
        }
    }
}

#[test]
fn the_extremes_of_width_and_precision_stay_finite() {
    for (variance, bits) in [(1e-6, 1), (1e-6, 32), (16384.0, 1), (16384.0, 32)] {
        let table = Table::optimal(gaussian(variance), bits, 2.0).unwrap();
        assert!(ln_renyi(&table.to_string(), variance, 2.0).is_finite());
    }
    // ±3 lies 250 standard deviations out, where the Gaussian's mass is about exp(−31256).
    assert_near(ln_renyi(D1, 1e-4, f64::INFINITY), 31_252.0, 0.1);
}

#[test]
fn the_bcns_table() {
    let table = BcnsTable::compute();
    for (i, threshold) in [
        (0, "1fffffffffffffffffffffffffffffffffffffffffffffff"),
        (1, "5cef2c248806c827161abd186da13542e0c81da0d6a8bd22"),
        (25, "ffffffffffffb48f6abef8b144723d83fdb966a75f3604d9"),
        (50, "ffffffffffffffffffffffffffffffffffffffffffffffc7"),
    ] {
        assert_eq!(hex(&table.thresholds[i]), threshold);
    }
    let digest = Sha256::digest(table.thresholds.as_flattened());
    assert_eq!(hex(&digest), "1ae9b533097091fd6dbd4d78f841735bc5cbc157f2e129f4af435b3af4763367");
    assert_near(table.log2_distance, -189.02, TOLERANCE);
}
