//! ML-KEM's kernels against FIPS 203.

use anyhow::{Context, Result};
use lane_prover::Width::Short;
use lane_prover::{Id, Interval, Monomial, power};

use super::{Proof, analyse, exhaust_each_lane, exhaust_rejection, exhaust_validation, inverse};
use crate::Backend;
use crate::ml_kem::{Multiplier, Poly, SLACK, Transform, ntt};
use crate::ring::field::Zq;
use crate::trace::{output, output_any_sign, trace};

pub const PROOFS: &[Proof] = &[
    Proof { name: "ml-kem/noise", run: noise },
    Proof { name: "ml-kem/uniform", run: uniform },
    Proof { name: "ml-kem/decode", run: decode },
    Proof { name: "ml-kem/compress", run: compress },
    Proof { name: "ml-kem/decompress", run: decompress },
    Proof { name: "ml-kem/add-noise", run: add_noise },
    Proof { name: "ml-kem/ntt", run: forward },
    Proof { name: "ml-kem/product", run: product },
    Proof { name: "ml-kem/inverse-of-product", run: inverse_of_product },
];

const Q: i64 = 3329;
const N: usize = 256;
const MOST_TERMS: usize = 4;
const MOST_BITS: u32 = 11;

const POLY: Interval = Interval::within(Q + 3);
const TRANSFORM: Interval = Interval::below(Q);
/// A `Poly` that was sampled, and one that was reduced or decompressed.
const NOISE: Interval = Interval::within(3);
const NOISELESS: Interval = Interval::within(Q);

/// γᵢ = ζ^(2·BitRev₇(i) + 1). Pair i of a transform is the polynomial modulo X² − γᵢ.
fn gamma(pair: usize) -> i64 {
    power(17, 2 * i64::from((pair as u8).reverse_bits() >> 1) + 1, Q)
}

fn is_in(range: Interval, value: i64) -> bool {
    range.includes(Interval::only(value))
}

/// Algorithm 8.
fn noise() -> Result<()> {
    for eta in [2, 3] {
        let circuits = trace(|backend| {
            let mut f = stale!(Poly);
            f.sample(backend, eta, &[0; 192 + SLACK]);
            output(&f.0);
        })?;
        let weight = |bits: i64| i64::from((bits % (1 << eta)).count_ones());
        exhaust_each_lane(&circuits, N, |bits, y| y == weight(bits) - weight(bits >> eta) && is_in(NOISE, y))?;
    }
    Ok(())
}

/// Algorithm 7.
fn uniform() -> Result<()> {
    let circuits = trace(|backend| stale!(Transform).sample_vartime(backend, &[], &[]))?;
    exhaust_rejection(&circuits, |n| n, TRANSFORM, |field| (field < Q).then_some(field))
}

/// ByteDecode₁₂, and the modulus check.
fn decode() -> Result<()> {
    let circuits = trace(|backend| {
        let mut f = stale!(Transform);
        let too_large = f.decode(backend, &[]);
        output(&f.0);
        output_any_sign(too_large != 0);
    })?;
    exhaust_each_lane(&circuits, N, |field, y| y == field % Q)?;
    circuits.iter().try_for_each(|circuit| exhaust_validation(circuit, TRANSFORM))
}

/// Equation 4.7, for any lane. Packing takes the result mod 2ᵈ.
fn compress() -> Result<()> {
    for d in 1..=MOST_BITS {
        let circuits = trace(|backend| any!(Poly in Short.range()).compress(backend, d, &mut []))?;
        let rounded = |x: i64| ((x.rem_euclid(Q) << (d + 1)) + Q) / (2 * Q);
        exhaust_each_lane(&circuits, N, |x, y| (y - rounded(x)) % (1 << d) == 0 && is_in(POLY, y))
            .with_context(|| format!("d = {d}"))?;
    }
    Ok(())
}

/// Equation 4.8.
fn decompress() -> Result<()> {
    for d in 1..=MOST_BITS {
        let circuits = trace(|backend| {
            let mut f = stale!(Poly);
            f.decompress(backend, d, &[]);
            output(&f.0);
        })?;
        exhaust_each_lane(&circuits, N, |y, x| x == (2 * Q * y + (1 << d)) >> (d + 1) && is_in(NOISELESS, x))
            .with_context(|| format!("d = {d}"))?;
    }
    Ok(())
}

fn add_noise() -> Result<()> {
    let circuits = trace(|backend| {
        let mut f = any!(Poly in NOISELESS);
        f.add_noise(backend, &any!(Poly in NOISE));
        output(&f.0);
    })?;
    for circuit in &circuits {
        let mut analysis = analyse(circuit);
        analysis.require_within(circuit.outputs(), POLY)?;
        analysis.modulo(Q).require(circuit.outputs(), &|i| vec![(lane(0, i), 1), (lane(1, i), 1)])?;
    }
    Ok(())
}

/// Coefficient i of the n-th polynomial among the inputs.
fn lane(n: usize, i: usize) -> Monomial {
    Monomial::of((N * n + i) as Id)
}

/// Equation 4.12.
fn forward() -> Result<()> {
    let circuits = trace(|backend| {
        let mut transform = stale!(Transform);
        transform.ntt(backend, &any!(Poly in POLY));
        output(&transform.0);
    })?;
    let definition = |i: usize| {
        let gamma = gamma(i / 2);
        (0..N / 2).map(|j| (lane(0, 2 * j + i % 2), power(gamma, j as i64, Q))).collect()
    };
    for circuit in &circuits {
        let mut analysis = analyse(circuit);
        analysis.require_within(circuit.outputs(), TRANSFORM)?;
        analysis.modulo(Q).require(circuit.outputs(), &definition)?;
    }
    Ok(())
}

/// Any aₖ and bₖ, each pair in turn, with the bₖ prepared. A `Multiplier` comes from nowhere else.
fn any_factors(backend: Backend, terms: usize) -> (Vec<Transform>, Vec<Multiplier>) {
    let pair = |_| {
        let (a, mut b) = (any!(Transform in TRANSFORM), stale!(Multiplier));
        b.prepare(backend, &any!(Transform in TRANSFORM));
        (a, b)
    };
    (0..terms).map(pair).unzip()
}

/// Value i of Σ aₖ ∘ bₖ (Algorithms 11 and 12), for the inputs of [`any_factors`].
fn dot_definition(terms: usize, i: usize) -> Vec<(Monomial, i64)> {
    let (first, gamma) = (i / 2 * 2, gamma(i / 2));
    let term = |k: usize| {
        let times =
            |a: usize, b: usize| Monomial::product((2 * k * N + first + a) as Id, ((2 * k + 1) * N + first + b) as Id);
        if i == first { [(times(0, 0), 1), (times(1, 1), gamma)] } else { [(times(0, 1), 1), (times(1, 0), 1)] }
    };
    (0..terms).flat_map(term).collect()
}

fn product() -> Result<()> {
    for terms in 1..=MOST_TERMS {
        let circuits = trace(|backend| {
            let ((a, b), mut sum) = (any_factors(backend, terms), any!(Transform in TRANSFORM));
            let a: Vec<&Transform> = a.iter().collect();
            sum.add_product(backend, &a, &b);
            output(&sum.0);
            output(&dispatch!(backend, |_V, W| ntt::dot::<W>(&a, &b)).0);
            output(&b[0].0);
        })?;
        let definition = |i: usize| [dot_definition(terms, i), vec![(lane(2 * terms, i), 1)]].concat();
        for circuit in &circuits {
            let (sum, dot, multiplier) =
                (&circuit.outputs()[..N], &circuit.outputs()[N..2 * N], &circuit.outputs()[2 * N..]);
            let mut analysis = analyse(circuit);
            analysis.require_within(multiplier, Interval::within(Zq::<3329>::PRODUCT_BOUND.into()))?;
            analysis.require_within(dot, Interval::within(Q - 1))?;
            analysis.require_within(sum, TRANSFORM)?;
            analysis.modulo(Q).require(sum, &definition)?;
        }
    }
    Ok(())
}

/// Adding and subtracting NTT⁻¹(h), whose coefficient 2j + b is 128⁻¹·Σᵢ h₂ᵢ₊ᵦ·γᵢ⁻ʲ.
fn inverse_of_product() -> Result<()> {
    let inverse_gammas: Vec<i64> = (0..N / 2).map(|pair| inverse(gamma(pair), Q)).collect();
    for (terms, sign) in (1..=MOST_TERMS).flat_map(|terms| [(terms, 1), (terms, -1)]) {
        let circuits = trace(|backend| {
            let ((a, b), mut sum) = (any_factors(backend, terms), any!(Poly in POLY));
            let kernel = if sign == 1 { Poly::add_product } else { Poly::sub_product };
            kernel(&mut sum, backend, &a.iter().collect::<Vec<_>>(), &b);
            output(&sum.0);
        })?;
        let (h, scale): (Vec<_>, _) = ((0..N).map(|i| dot_definition(terms, i)).collect(), sign * inverse(128, Q));
        let definition = |at: usize| {
            let mut sum = vec![(lane(2 * terms, at), 1)];
            for (pair, &inverse_gamma) in inverse_gammas.iter().enumerate() {
                let weight = scale * power(inverse_gamma, at as i64 / 2, Q);
                sum.extend(h[2 * pair + at % 2].iter().map(|&(monomial, factor)| (monomial, factor * weight)));
            }
            sum
        };
        for circuit in &circuits {
            let mut analysis = analyse(circuit);
            analysis.require_within(circuit.outputs(), NOISELESS)?;
            analysis.modulo(Q).require(circuit.outputs(), &definition)?;
        }
    }
    Ok(())
}
