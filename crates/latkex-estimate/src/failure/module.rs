use super::Failure;
use super::law::Law;
use super::sum::Sum;
use crate::error::check_range;
use crate::noise::binomial;
use crate::{Error, Modulus, limits};

/// A scheme on module LWE shaped like ML-KEM, in the notation of FIPS 203.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Module {
    /// The degree of the ring.
    pub degree: u32,
    /// The rank k of the module.
    pub rank: u32,
    /// q.
    pub modulus: Modulus,
    /// The binomial parameter of both secrets and of the key's error.
    pub eta1: u32,
    /// The binomial parameter of the ciphertext's errors.
    pub eta2: u32,
    /// The bits kept of each coefficient of u.
    pub du: u32,
    /// The bits kept of each coefficient of v.
    pub dv: u32,
}

impl Module {
    /// The probability that some coefficient's error reaches ⌊q/4⌋, taking compression errors to be independent.
    pub fn failure(&self) -> Result<Failure, Error> {
        self.failure_from(self.checked_modulus()? as u32 / 4)
    }

    /// The same for another threshold. ML-KEM's rate is also quoted for 833 instead of 832.
    pub fn failure_from(&self, threshold: u32) -> Result<Failure, Error> {
        let q = self.checked_modulus()?;
        check_range("the threshold", threshold, 1..=q as u32 / 2)?;
        let [secret, noise] = [self.eta1, self.eta2].map(|eta| Law::symmetric(&binomial(eta)));
        let in_u = noise.plus(&Law::compression_error(q, self.du)?)?;
        let in_v = noise.plus(&Law::compression_error(q, self.dv)?)?;
        let n = self.degree * self.rank;
        let error = Sum(vec![(secret.times(&secret)?, n), (secret.times(&in_u)?, n), (in_v, 1)]);
        let [below, above] = [error.negated(), error].map(|error| error.upper_tail(threshold.into(), |_| 1.0));
        Ok(below.or(above).any_of(self.degree))
    }

    fn checked_modulus(&self) -> Result<u64, Error> {
        let q = self.modulus.at_most_bits(limits::MODULE_MODULUS_BITS)?;
        check_range("the degree", self.degree, 1..=limits::DIMENSION)?;
        check_range("the rank, at this degree,", self.rank, 1..=limits::DIMENSION / self.degree)?;
        check_range("eta1", self.eta1, 1..=limits::ETA)?;
        check_range("eta2", self.eta2, 1..=limits::ETA)?;
        let modulus_bits = q.next_power_of_two().ilog2();
        for (name, bits) in [("du", self.du), ("dv", self.dv)] {
            if !(1..=modulus_bits).contains(&bits) {
                return Err(Error::invalid(name, format_args!("from 1 to the modulus's {modulus_bits} bits"), bits));
            }
        }
        Ok(q)
    }
}
