//! A radix-2 Fourier transform. The spectrum is left in bit-reversed order, which pointwise products don't mind.

use std::f64::consts::TAU;

use num_complex::Complex64;

pub(super) struct Fft {
    /// The first half of the roots of unity.
    roots: Vec<Complex64>,
}

impl Fft {
    /// For slices of `len` cells, a power of two.
    pub fn new(len: usize) -> Self {
        Self { roots: (0..len / 2).map(|i| Complex64::cis(-TAU * i as f64 / len as f64)).collect() }
    }

    pub fn forward(&self, cells: &mut [Complex64]) {
        if cells.len() > 1 {
            let (low, high) = cells.split_at_mut(cells.len() / 2);
            self.butterflies(low, high, |a, b, root| (a + b, (a - b) * root));
            self.forward(low);
            self.forward(high);
        }
    }

    pub fn inverse(&self, cells: &mut [Complex64]) {
        if cells.len() > 1 {
            let (low, high) = cells.split_at_mut(cells.len() / 2);
            self.inverse(low);
            self.inverse(high);
            self.butterflies(low, high, |a, b, root| ((a + b * root.conj()) * 0.5, (a - b * root.conj()) * 0.5));
        }
    }

    fn butterflies(
        &self,
        low: &mut [Complex64],
        high: &mut [Complex64],
        butterfly: impl Fn(Complex64, Complex64, Complex64) -> (Complex64, Complex64),
    ) {
        let stride = self.roots.len() >> low.len().ilog2();
        for (i, (a, b)) in low.iter_mut().zip(high).enumerate() {
            (*a, *b) = butterfly(*a, *b, self.roots[i * stride]);
        }
    }
}
