//! Small instances that are really solved by guessing, with the guesses counted and held against the prediction.

use std::collections::HashMap;

use latkex_estimate::security::{Guessing, Secret};

use super::random::Random;
use super::*;

/// A prime.
const Q: i64 = 12289;

struct Sample {
    a: Vec<i64>,
    b: i64,
}

struct Instance {
    secret: Vec<i64>,
    samples: Vec<Sample>,
}

fn dot(a: &[i64], s: &[i64]) -> i64 {
    a.iter().zip(s).map(|(a, s)| a * s).sum::<i64>().rem_euclid(Q)
}

fn centred(x: i64) -> i64 {
    (x + Q / 2).rem_euclid(Q) - Q / 2
}

impl Instance {
    fn draw(lwe: &Lwe, law: Secret, random: &mut Random) -> Self {
        let entry = |_| match law {
            Secret::Binary => random.below(2) as i64,
            Secret::Ternary => random.below(3) as i64 - 1,
            Secret::Gaussian(width) => random.rounded_gaussian(width.sigma()),
            _ => random.rounded_gaussian(lwe.noise.sigma()),
        };
        let secret: Vec<i64> = (0..lwe.dimension).map(entry).collect();
        let sample = |_| {
            let a: Vec<i64> = secret.iter().map(|_| random.below(Q as usize) as i64).collect();
            let b = (dot(&a, &secret) + random.rounded_gaussian(lwe.noise.sigma())).rem_euclid(Q);
            Sample { a, b }
        };
        Self { samples: (0..lwe.samples).map(sample).collect(), secret }
    }
}

/// How an attacker, who sees only the samples, knows that a guess is right.
fn explains(guess: &[i64], samples: &[Sample]) -> bool {
    samples.iter().all(|sample| centred(sample.b - dot(&sample.a, guess)).abs() < 20)
}

/// Gauss and Jordan's elimination on n samples, as if they had no error.
fn solve(samples: &[Sample]) -> Option<Vec<i64>> {
    let n = samples.len();
    let mut rows: Vec<Vec<i64>> = samples.iter().map(|sample| [&sample.a[..], &[sample.b]].concat()).collect();
    for column in 0..n {
        let pivot_row = (column..n).find(|&row| rows[row][column] != 0)?;
        rows.swap(column, pivot_row);
        let factor = inverse(rows[column][column]);
        let pivot: Vec<i64> = rows[column].iter().map(|x| x * factor % Q).collect();
        for row in &mut rows {
            let multiple = Q - row[column];
            row.iter_mut().zip(&pivot).skip(column).for_each(|(x, p)| *x = (*x + multiple * p) % Q);
        }
        rows[column] = pivot;
    }
    Some(rows.iter().map(|row| centred(row[n])).collect())
}

/// x^(Q − 2).
fn inverse(x: i64) -> i64 {
    (0..=Q.ilog2()).rev().fold(1, |power, bit| power * power * if (Q - 2) >> bit & 1 == 1 { x } else { 1 } % Q)
}

/// Bets on n random samples, at most `budget` times. Returns the bets made, and the secret if one was right.
fn bet_on_samples(samples: &mut [Sample], budget: usize, random: &mut Random) -> (usize, Option<Vec<i64>>) {
    let n = samples[0].a.len();
    for bets in 1..=budget {
        (0..n).for_each(|place| samples.swap(place, place + random.below(samples.len() - place)));
        if let Some(secret) = solve(&samples[..n]).filter(|guess| explains(guess, samples)) {
            return (bets, Some(secret));
        }
    }
    (budget, None)
}

/// Odlyzko's search over pairs of these halves. Returns the halves tried, and the secret if a pair was right.
fn meet_in_the_middle(samples: &[Sample], halves: &[Vec<i64>]) -> (usize, Option<Vec<i64>>) {
    const MATCHED_SAMPLES: usize = 8;
    // The right pair differs only by the noise, so it nearly always lies in the same quarters of the modulus.
    let quarters = |value: &dyn Fn(&Sample) -> i64| -> Vec<i64> {
        samples[..MATCHED_SAMPLES].iter().map(|sample| 4 * value(sample).rem_euclid(Q) / Q).collect()
    };
    let mut lefts = HashMap::<Vec<i64>, Vec<&Vec<i64>>>::new();
    for left in halves {
        // The offset keeps the likeliest half, which is zero, off the edge between two quarters.
        lefts.entry(quarters(&|sample| Q / 8 + dot(&sample.a, left))).or_default().push(left);
    }
    for (right, tried) in halves.iter().zip(halves.len() + 1..) {
        let key = quarters(&|sample| Q / 8 + sample.b - dot(&sample.a[right.len()..], right));
        let mut guesses = lefts.get(&key).into_iter().flatten().map(|left| [&left[..], right].concat());
        if let Some(secret) = guesses.find(|guess| explains(guess, samples)) {
            return (tried, Some(secret));
        }
    }
    (2 * halves.len(), None)
}

fn all_vectors(len: u32, values: &[i64]) -> Vec<Vec<i64>> {
    let extend = |vectors: Vec<Vec<i64>>, _| {
        vectors.iter().flat_map(|start| values.iter().map(move |&value| [&start[..], &[value]].concat())).collect()
    };
    (0..len).fold(vec![Vec::new()], extend)
}

fn predicted(lwe: Lwe, secret: Secret) -> Guessing {
    with_secret(lwe, secret).guessing.unwrap()
}

/// Attacks fresh instances until enough have fallen, and compares the guesses for each of those with the prediction.
#[track_caller]
fn assert_costs_about(
    log2_predicted: f64,
    lwe: Lwe,
    law: Secret,
    attack: impl Fn(&mut [Sample], &mut Random) -> (usize, Option<Vec<i64>>),
) {
    const SOLVED: u32 = 40;
    let random = &mut Random(19);
    let predicted = log2_predicted.exp2();
    let mut guesses = 0;
    let mut solved = 0;
    while solved < SOLVED {
        let mut instance = Instance::draw(&lwe, law, random);
        let (made, found) = attack(&mut instance.samples, random);
        guesses += made;
        if let Some(found) = found {
            assert_eq!(found, instance.secret);
            solved += 1;
        }
        assert!((guesses as f64) < 4.0 * predicted * f64::from(SOLVED), "over four times {predicted} guesses");
    }
    let measured = guesses as f64 / f64::from(SOLVED);
    println!("n = {}, secret {law}: predicted {predicted:.1} guesses, measured {measured:.1}", lwe.dimension);
    assert!(measured > predicted / 4.0, "{measured} guesses, under a quarter of {predicted}");
}

#[test]
fn betting_on_exact_samples_costs_what_is_predicted() {
    for (n, sigma, samples) in [(64, 0.1, 72), (48, 0.25, 56), (32, 0.33, 64), (20, 0.42, 400), (8, 0.7, 200)] {
        let lwe = lwe(n, Q as u64, sigma * sigma, samples);
        let cost = predicted(lwe, Secret::Noise).samples.classical;
        // An instance with too many errors never falls, so the attacker moves on, the sooner the fewer the samples.
        let budget = (samples / n).pow(2) as usize;
        assert_costs_about(cost, lwe, Secret::Noise, |samples, random| bet_on_samples(samples, budget, random));
    }
}

#[test]
fn guessing_the_secret_costs_what_is_predicted() {
    let mut likely_halves = all_vectors(6, &[0, 1, -1]);
    likely_halves.retain(|half| half.iter().filter(|&&entry| entry != 0).count() <= 1);
    for (n, law, halves) in [
        (16, Secret::Binary, all_vectors(8, &[0, 1])),
        (24, Secret::Binary, all_vectors(12, &[0, 1])),
        (14, Secret::Ternary, all_vectors(7, &[0, 1, -1])),
        (12, Secret::Gaussian(gaussian(0.2)), likely_halves),
    ] {
        let lwe = lwe(n, Q as u64, 4.0, 2 * n);
        let cost = predicted(lwe, law).secret.classical;
        assert_costs_about(cost, lwe, law, |samples, _| meet_in_the_middle(samples, &halves));
    }
}
