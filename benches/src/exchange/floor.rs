//! The floor of a scheme: the time of the Keccak permutations, AES rounds and multiplications that it cannot avoid.
//!
//! Additions, shuffles, comparisons, memory, SHA-2 and the system's generator count as free, so no code reaches it.
//!
//! The counts are those of our algorithms at 256 bits, and bare loops in the same run give their prices.

use std::time::Duration;

use latkex::{Kem, Parameters};
use latkex_kernels::{Backend, yardstick};
use latkex_stopwatch::{Steps, microseconds, time};

use super::Contender;

const YARDSTICKS: [fn(Backend) -> usize; 4] = [
    yardstick::single_permutations,
    yardstick::parallel_permutations,
    yardstick::aes_rounds,
    yardstick::multiplications,
];

/// The bytes in a block of SHAKE128, and of SHAKE256 and SHA3-256.
const RATE_128: usize = 168;
const RATE_256: usize = 136;
/// Montgomery's method takes three multiplications.
const MODULAR: usize = 3;

/// What each operation takes on this CPU, in µs.
pub struct Prices {
    pub lanes: usize,
    pub single_permutation: f64,
    /// Of one state among [`Prices::lanes`].
    pub parallel_permutation: f64,
    pub aes_round: f64,
    pub multiplication: f64,
}

/// What one step of an exchange must compute.
#[derive(Default)]
pub struct Work {
    /// Each stage waits for the one before. It lists its hashes, by the permutations that each takes in a row.
    stages: Vec<Vec<usize>>,
    pub aes_rounds: usize,
    pub multiplications: usize,
}

/// The bare loops, to take turns with the exchanges.
pub fn yardsticks() -> impl Iterator<Item = Contender<'static>> {
    YARDSTICKS.into_iter().map(|run| -> Contender {
        Box::new(move || Ok([time(|| run(Backend::current())), Duration::ZERO, Duration::ZERO]))
    })
}

impl Prices {
    /// From the times of the [`yardsticks`]. `None` if the back end has no AES.
    pub fn new(times: &[Steps<3>]) -> Option<Self> {
        let backend = Backend::current();
        let price =
            |i: usize| Some(microseconds(times[i][0]) / YARDSTICKS[i](backend) as f64).filter(|x| x.is_finite());
        Some(Self {
            lanes: yardstick::lanes(backend),
            single_permutation: price(0)?,
            parallel_permutation: price(1)?,
            aes_round: price(2)?,
            multiplication: price(3)?,
        })
    }

    /// A stage takes as long as its longest hash, or as all of them in full lanes. AES and multiplication may overlap.
    pub fn of(&self, work: &Work) -> f64 {
        let in_a_row = self.single_permutation.min(self.parallel_permutation * self.lanes as f64);
        let stage = |hashes: &Vec<usize>| {
            let (longest, all) = (hashes.iter().copied().max().unwrap_or(0), hashes.iter().sum::<usize>());
            (longest as f64 * in_a_row).max(all as f64 * self.parallel_permutation)
        };
        let arithmetic =
            (work.aes_rounds as f64 * self.aes_round).max(work.multiplications as f64 * self.multiplication);
        work.stages.iter().map(stage).sum::<f64>() + arithmetic
    }
}

impl Work {
    pub fn permutations(&self) -> usize {
        self.stages.iter().flatten().sum()
    }
}

/// Generation, encapsulation and decapsulation. `None` for a hybrid.
pub fn work(kem: &Kem) -> Option<[Work; 3]> {
    match kem.parameters() {
        _ if kem.hybrid().is_some() || kem.name() == "X-Wing" => None,
        Parameters::MlKem { k, eta1, .. } => Some(ml_kem(kem, k, eta1 as usize)),
        Parameters::NewHope { k, .. } => Some(newhope(k as usize)),
        Parameters::Frodo(set) => Some(frodo(set.n())),
        Parameters::FrodoKem(set) => Some(frodo_kem(kem, set.n())),
        Parameters::Bcns15 => Some(bcns15()),
        // Toom–Cook leaves 7 products of 112 coefficients, or 35 of 64.
        _ if kem.name() == "ees443ep1" => Some(ntru(7 * 112 * 112)),
        _ if kem.name() == "ees743ep1" => Some(ntru(35 * 64 * 64)),
        _ => None,
    }
}

fn ml_kem(kem: &Kem, k: usize, eta1: usize) -> [Work; 3] {
    let (h, j) = (kem.public_key_len() / RATE_256 + 1, (32 + kem.ciphertext_len()) / RATE_256 + 1);
    let (matrix, secret) = (vec![3; k * k], vec![(64 * eta1).div_ceil(RATE_256); k]);
    let noise = [&secret[..], &vec![1; k + 1]].concat();
    let work = |stages, ntts: usize, products: usize| Work {
        stages,
        aes_rounds: 0,
        multiplications: ntts * 7 * 128 * MODULAR + products * 4 * 128,
    };
    [
        work(vec![vec![1], [&matrix[..], &secret, &secret].concat()], 2 * k, k * k),
        work(vec![[&[h], &matrix[..]].concat(), vec![1], noise.clone()], 2 * k + 1, k * k + k),
        work(vec![vec![h, j], vec![1], noise], 3 * k + 2, k * k + 2 * k),
    ]
}

/// Transforms of length 1024, and pointwise products.
const fn ring_1024(ntts: usize, products: usize) -> usize {
    (ntts * 10 * 512 + products * 1024) * MODULAR
}

/// The rounds of AES-256 that give so many random bits.
const fn random(bits: usize) -> usize {
    bits / 128 * 14
}

fn newhope(k: usize) -> [Work; 3] {
    // Parse keeps three words in four under the rule of 2015, and fifteen in sixteen under that of 2016.
    let (parse, noise) = (if k == 12 { 17 } else { 13 }, random(1024 * 2 * k));
    [
        Work { stages: vec![vec![parse]], aes_rounds: 2 * noise, multiplications: ring_1024(2, 1) },
        Work { stages: vec![vec![parse, 1]], aes_rounds: 3 * noise, multiplications: ring_1024(3, 2) },
        Work { stages: vec![vec![1]], aes_rounds: 0, multiplications: ring_1024(1, 1) },
    ]
}

/// Two primes, and three limbs of each public polynomial.
fn bcns15() -> [Work; 3] {
    let work = |samples: usize, ntts, products| Work {
        stages: Vec::new(),
        aes_rounds: random(samples * 1024 * 192),
        multiplications: ring_1024(ntts, products),
    };
    [work(2, 2 + 6, 6), work(3, 2 + 6 + 12, 12), work(0, 6 + 6, 6)]
}

/// Of the ten rounds of a block of A, two are shared.
fn frodo_matrix(n: usize) -> Work {
    Work { stages: Vec::new(), aes_rounds: n * n / 8 * 8, multiplications: 8 * n * n }
}

fn frodo(n: usize) -> [Work; 3] {
    let with_noise = || Work { aes_rounds: frodo_matrix(n).aes_rounds + random(16 * n * 16), ..frodo_matrix(n) };
    [with_noise(), with_noise(), Work { multiplications: 64 * n, ..Work::default() }]
}

fn frodo_kem(kem: &Kem, n: usize) -> [Work; 3] {
    let rate = if n == 640 { RATE_128 } else { RATE_256 };
    let [noise, key, ciphertext] =
        [32 * n, kem.public_key_len(), kem.ciphertext_len()].map(|bytes| bytes.div_ceil(rate));
    let work = |mut stages: Vec<Vec<usize>>| {
        if kem.name().ends_with("AES") {
            return Work { stages, ..frodo_matrix(n) };
        }
        // The matrix could fill the lanes that the noise leaves idle.
        let beside_noise = stages.iter_mut().find(|stage| stage[0] == noise);
        beside_noise.into_iter().for_each(|stage| stage.extend(vec![(2 * n).div_ceil(RATE_128); n]));
        Work { stages, aes_rounds: 0, ..frodo_matrix(n) }
    };
    [work(vec![vec![noise, key]]), work(vec![vec![key], vec![noise, ciphertext]]), work(vec![vec![noise, ciphertext]])]
}

/// Generation takes seven dense products, five of them to invert.
fn ntru(product: usize) -> [Work; 3] {
    [7, 2, 3].map(|products| Work { multiplications: products * product, ..Work::default() })
}
