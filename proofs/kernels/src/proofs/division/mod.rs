//! A division by divsteps, for any odd prime. Each function is proved with those that it calls replaced by what is
//! proved of them.
//!
//! n divsteps from (δ, f, g) take (f, g) to M·(f, g)/2ⁿ, where the *matrix* M is the product of the steps' own. So it
//! depends only on δ and on f and g mod 2ⁿ, it is the same for (−f, −g), and in each row the magnitudes add up to at most
//! 2ⁿ. Those three inductions are not checked here.

mod limbs;
mod steps;
mod whole;

use num_bigint::BigInt;
use scalar_prover::{Program, Type};

const I64: Type = Type::Signed(64);
const U64: Type = Type::Unsigned(64);

/// The steps of a short run.
const SHORT: u32 = 20;
/// The steps of a long run, and the bits of a limb.
const LONG: u32 = 60;

/// The source of a division, and its prime.
pub struct Division {
    pub program: Program,
    pub p: BigInt,
}

impl Division {
    fn bits(&self) -> u32 {
        self.p.bits() as u32
    }
}
