//! What it takes to check a stored ML-KEM key: leaving the NTT's domain, and telling whether the result is noise.
//!
//! No exchange runs this, so it is made of the other kernels and works on their layout. FIPS 203 has no such check.

use super::{F, Multiplier, Poly, Q, Transform};
use crate::Backend;

impl Poly {
    /// Sets `self` to NTT⁻¹(f) (Algorithm 10), as the product of f and the constant 1.
    pub fn inverse_ntt(&mut self, backend: Backend, f: &Transform) {
        let mut one = Self::ZERO;
        one.0.values_mut::<i16>()[0] = 1;
        let mut transformed_one = Transform::ZERO;
        transformed_one.ntt(backend, &one);
        let mut by_one = [Multiplier::ZERO];
        by_one[0].prepare(backend, &transformed_one);

        *self = Self::ZERO;
        self.add_product(backend, &[f], &by_one);
    }

    /// Returns 0 if every coefficient is in \[−bound, bound\] modulo q.
    #[must_use]
    pub fn exceeds(&self, backend: Backend, bound: i16) -> u8 {
        let [low, high] = dispatch!(backend, |V| {
            let mut outside = V::zero();
            for &value in V::view(&self.0) {
                // In [0, q), the large values are above the bound and below q − bound: both differences are negative.
                let x = F::canonical(value);
                outside = outside | ((V::splat(bound) - x) & (x - V::splat(Q - bound)));
            }
            outside.signs()
        });
        low | high
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_value_is_judged_by_its_distance_from_a_multiple_of_q() {
        for backend in Backend::available() {
            for value in -(Q + 3)..=Q + 3 {
                let mut poly = Poly::ZERO;
                poly.0.values_mut::<i16>()[value as usize % 256] = value;
                let distance = value.rem_euclid(Q).min((-value).rem_euclid(Q));
                for bound in [2, 3] {
                    assert_eq!(poly.exceeds(backend, bound) == 0, distance <= bound, "{value}");
                }
            }
        }
    }

    #[test]
    fn the_inverse_undoes_the_transform() {
        let mut rng = fastrand::Rng::with_seed(4);
        for backend in Backend::available() {
            let mut f = Poly::ZERO;
            f.0.values_mut::<i16>().fill_with(|| rng.i16(-3..=3));
            let mut transform = Transform::ZERO;
            transform.ntt(backend, &f);
            let mut again = f.clone();
            again.inverse_ntt(backend, &transform);
            assert!(f.0.values::<i16>().iter().zip(again.0.values::<i16>()).all(|(a, b)| (a - b) % Q == 0));
        }
    }

    #[test]
    fn two_large_values_do_not_cancel() {
        for backend in Backend::available() {
            for position in 1..256 {
                let mut poly = Poly::ZERO;
                poly.0.values_mut::<i16>()[0] = 3;
                poly.0.values_mut::<i16>()[position] = 3;
                assert_ne!(poly.exceeds(backend, 2), 0, "at 0 and {position}");
            }
        }
    }
}
