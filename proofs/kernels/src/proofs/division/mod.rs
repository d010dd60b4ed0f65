//! The division by divsteps, for each prime. Each function is proved with those that it calls replaced by what is
//! proved of them.
//!
//! n divsteps from (δ, f, g) take (f, g) to M·(f, g)/2ⁿ, where the *matrix* M is the product of the steps' own. So it
//! depends only on δ and on f and g mod 2ⁿ, it is the same for (−f, −g), and in each row the magnitudes add up to at most
//! 2ⁿ. Those three inductions are not checked here.

mod limbs;
mod steps;
mod whole;

use anyhow::{Result, ensure};
use num_bigint::BigInt;
use scalar_prover::{Program, Type, Value, for_all};

use super::{Proof, curves};
use crate::divide::{P256, P384, P25519, Prime, divide};
use crate::source::{U64, known, program};

pub const PROOFS: &[Proof] = &[
    // These three functions do not see the prime.
    Proof { name: "divide/step", run: || mod_p384()?.step() },
    Proof { name: "divide/short-run", run: || mod_p384()?.short_run() },
    Proof { name: "divide/long-run", run: || mod_p384()?.long_run() },
    Proof { name: "divide/whole-25519", run: || mod_25519()?.whole() },
    Proof { name: "divide/whole-p256", run: || mod_p256()?.whole() },
    Proof { name: "divide/whole-p384", run: || mod_p384()?.whole() },
    Proof { name: "divide/combine-25519", run: || mod_25519()?.combine() },
    Proof { name: "divide/combine-p256", run: || mod_p256()?.combine() },
    Proof { name: "divide/combine-p384", run: || mod_p384()?.combine() },
    Proof { name: "divide/reduced-25519", run: || mod_25519()?.reduced() },
    Proof { name: "divide/reduced-p256", run: || mod_p256()?.reduced() },
    Proof { name: "divide/reduced-p384", run: || mod_p384()?.reduced() },
    Proof { name: "divide/words-25519", run: || mod_25519()?.conversions() },
    Proof { name: "divide/words-p256", run: || mod_p256()?.conversions() },
    Proof { name: "divide/words-p384", run: || mod_p384()?.conversions() },
    Proof { name: "divide/as-compiled-25519", run: || mod_25519()?.is_as_compiled() },
    Proof { name: "divide/as-compiled-p256", run: || mod_p256()?.is_as_compiled() },
    Proof { name: "divide/as-compiled-p384", run: || mod_p384()?.is_as_compiled() },
];

const I64: Type = Type::Signed(64);

/// The argument that only names the prime.
const PRIME: Value = Value::List(Vec::new());

/// The steps of a short run.
const SHORT: u32 = 20;
/// The steps of a long run, and the bits of a limb.
const LONG: u32 = 60;

/// From the words of a numerator and a denominator, those of the quotient.
type Compiled = dyn Fn(&[u64], &[u64]) -> Vec<u64>;

/// The source of the division, for one prime.
struct Division {
    program: Program,
    p: BigInt,
    word_count: u32,
    compiled: Box<Compiled>,
}

fn mod_25519() -> Result<Division> {
    Division::new::<_, 5, 4>(&P25519, "P25519", curves::p25519())
}

fn mod_p256() -> Result<Division> {
    Division::new::<_, 5, 7>(&P256, "P256", curves::p256())
}

fn mod_p384() -> Result<Division> {
    Division::new::<_, 7, 7>(&P384, "P384", curves::p384())
}

impl Division {
    fn new<P: Prime<L>, const L: usize, const W: usize>(prime: &'static P, name: &str, p: BigInt) -> Result<Self> {
        let program = program("divide/mod.rs")?.with_type("P", name).given("L", known(L)).given("W", known(W));
        let array = |words: &[u64]| <[u64; W]>::try_from(words).expect("there are so many");
        let compiled = move |above: &[u64], below: &[u64]| divide(prime, [array(above)], array(below)).concat();
        Ok(Self { program, p, word_count: W as u32, compiled: Box::new(compiled) })
    }

    fn bits(&self) -> u32 {
        self.p.bits() as u32
    }

    /// The inputs are below 2^this.
    fn input_bits(&self) -> u32 {
        (self.bits() + 2).min(64 * self.word_count)
    }

    /// How many of those bits each word holds.
    fn word_widths(&self) -> impl Iterator<Item = u32> {
        (0..self.word_count).map(|i| self.input_bits().saturating_sub(64 * i).min(64))
    }

    /// The interpreter reads the source as the compiler does, on some inputs.
    fn is_as_compiled(&self) -> Result<()> {
        let rng = &mut fastrand::Rng::with_seed(600);
        let greatest: Vec<u64> = self.word_widths().map(|width| ((1_u128 << width) - 1) as u64).collect();
        let random: Vec<u64> = greatest.iter().map(|&most| rng.u64(..=most)).collect();
        let list = |words: &[u64]| Value::List(words.iter().copied().map(known).collect());
        for (numerator, denominator) in [(&greatest, &random), (&random, &greatest)] {
            let compiled = Value::List(vec![list(&(self.compiled)(numerator, denominator))]);
            for_all(|case| {
                let arguments = vec![PRIME, Value::List(vec![list(numerator)]), list(denominator)];
                let interpreted = self.program.run(case, "divide", arguments)?;
                ensure!(interpreted == compiled, "the compiled division gives something else");
                Ok(())
            })?;
        }
        Ok(())
    }
}
