//! The ring of NTRUEncrypt, Z₂₀₄₈\[x\]/(x^N − 1) for N = 443 and N = 743: products, inverses, sampling and encodings.
//!
//! A polynomial is one 16-bit lane for each coefficient, from x⁰ up. Every one is dense, however few of its
//! coefficients are set, so no secret position becomes an address. A *row* is any run of vectors, seen as one list of
//! lanes.
//!
//! The definitions are those of EESS #1, as libntruencrypt 1.1.0 has them. Each file says how it gets the same results
//! in constant time.
//!
//! ```
//! use latkex_kernels::{Backend, ntru::{Degree, Poly, Ring}};
//!
//! let (mut ring, mut three, mut inverse) = (Ring::new(Backend::current(), Degree::N443), Poly::ZERO, Poly::ZERO);
//! ring.scale_and_add(&mut three, 0, 3);
//! assert!(ring.invert(&mut inverse, &three).to_bool());
//! ```

mod binary;
mod inverse;
mod product;
mod sample;
mod sieve;
mod toom;
mod trits;

use crate::Backend;
use crate::pack::{BitOrder::HighFirst, pack, unpack};
use crate::secret::Choice;
use crate::simd::{Block, Buffer, Lanes, Vector, Wide, sum_each};

pub use sample::Positions;
pub use trits::MESSAGE_BYTES;

/// log₂ q.
pub const LOG_Q: u32 = 11;
/// The vectors that hold the larger ring's coefficients.
const VECTORS: usize = 48;
const LANE_NUMBERS: [i16; 16] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

/// The two values of N.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Degree {
    N443 = 443,
    N743 = 743,
}

/// An element of the ring. Only the low 11 bits of a coefficient count, and the lanes from N on are zero.
///
/// *Trits* are a polynomial whose lanes are exactly −1, 0 or 1.
#[derive(Clone)]
pub struct Poly(Block<VECTORS>);

impl Poly {
    /// Zero, to be filled in place.
    pub const ZERO: Self = Self(Block::ZERO);
}

/// The ring's operations, and the working memory that they share. Make one for each operation of the scheme.
pub struct Ring {
    backend: Backend,
    degree: Degree,
    scratch: Scratch,
}

/// Wiped once, when the ring is dropped.
struct Scratch(Buffer);

impl Scratch {
    /// Vectors with any contents.
    fn take(&mut self, vectors: usize) -> &mut [Lanes] {
        if self.0.len() < vectors {
            self.0 = Buffer::zeroed(vectors);
        }
        &mut self.0[..vectors]
    }
}

impl Ring {
    /// The ring of this degree, on this back end.
    pub fn new(backend: Backend, degree: Degree) -> Self {
        Self { backend, degree, scratch: Scratch(Buffer::zeroed(product::scratch_len(degree))) }
    }

    /// The low `width` bits of each coefficient, high bit first.
    pub fn encode(&self, width: u32, a: &Poly, bytes: &mut [u8]) {
        pack(self.backend, HighFirst, width, &a.0.values()[..self.n()], bytes);
    }

    /// The inverse of [`Ring::encode`] for whole coefficients. It ignores the bits that fill the last byte.
    pub fn decode(&self, a: &mut Poly, bytes: &[u8]) {
        unpack(self.backend, HighFirst, LOG_Q, bytes, &mut a.0.values_mut()[..self.n()]);
    }

    /// a ← a + factor·b.
    pub fn add_multiple(&self, a: &mut Poly, factor: i16, b: &Poly) {
        dispatch!(self.backend, |V| for (a, &b) in self.view_mut::<V>(a).iter_mut().zip(V::view(&b.0)) {
            *a = *a + b * V::splat(factor);
        });
    }

    /// a ← factor·a + constant.
    pub fn scale_and_add(&self, a: &mut Poly, factor: i16, constant: i16) {
        dispatch!(self.backend, |V| for a in self.view_mut::<V>(a) {
            *a = *a * V::splat(factor);
        });
        let first = &mut a.0.values_mut::<i16>()[0];
        *first = first.wrapping_add(constant);
    }

    /// Whether a = b.
    pub fn equal(&self, a: &Poly, b: &Poly) -> Choice {
        let signs = dispatch!(self.backend, |V| {
            let mut difference = V::zero();
            for (&a, &b) in self.view::<V>(a).iter().zip(V::view(&b.0)) {
                difference = difference | (a ^ b);
            }
            // The shift drops the bits that do not count.
            (difference << (16 - LOG_Q)).equal(V::zero()).signs()
        });
        Choice::from_u16_eq(core::hint::black_box(u16::from_le_bytes(signs)), u16::MAX)
    }

    /// How many coefficients are 0, how many 1, and how many −1.
    pub fn census(&self, a: &Poly) -> [u16; 3] {
        let [zeros, ones, minus_ones, ..] = dispatch!(self.backend, |V| {
            // `sum_each` takes eight vectors, of which three are used.
            let mut counts = [V::zero(); 8];
            for &a in self.view::<V>(a) {
                let a = centre(a);
                counts[0] = counts[0] - a.equal(V::zero());
                counts[1] = counts[1] - a.equal(V::splat(1));
                counts[2] = counts[2] - a.equal(V::splat(-1));
            }
            sum_each::<V, V>(counts)
        });
        let padding = 16 * self.vectors() - self.n();
        [(zeros as u16).wrapping_sub(padding as u16), ones as u16, minus_ones as u16]
    }

    /// N.
    #[inline(always)]
    pub fn n(&self) -> usize {
        self.degree as usize
    }

    /// The vectors in use. Their number is even.
    #[inline(always)]
    fn vectors(&self) -> usize {
        2 * self.n().div_ceil(32)
    }

    #[inline(always)]
    fn view<'a, V: Vector>(&self, a: &'a Poly) -> &'a [V] {
        V::view(&a.0[..self.vectors()])
    }

    #[inline(always)]
    fn view_mut<'a, V: Vector>(&self, a: &'a mut Poly) -> &'a mut [V] {
        V::view_mut(&mut a.0[..self.vectors()])
    }

    /// Restores the zeros from lane N on.
    #[inline(always)]
    fn trim<V: Vector>(&self, a: &mut Poly) {
        let last = self.n() >> 4;
        let a = V::view_mut(&mut a.0);
        a[last] = a[last] & V::splat(self.n() as i16).greater(lane_numbers(last));
        a[last + 1] = V::zero();
    }
}

/// The representative in [−1024, 1023].
#[inline(always)]
fn centre<V: Vector>(a: V) -> V {
    (a << (16 - LOG_Q)).shr_signed(16 - LOG_Q)
}

/// The numbers of the lanes of a row's vector.
#[inline(always)]
fn lane_numbers<V: Vector>(vector: usize) -> V {
    V::new(LANE_NUMBERS) + V::splat(16 * vector as i16)
}

/// A vector of lanes from any public place.
#[inline(always)]
fn load<W: Wide>(lanes: &[i16], at: usize) -> W {
    bytemuck::pod_read_unaligned(bytemuck::must_cast_slice(&lanes[at..][..W::LANES]))
}

#[cfg(test)]
mod tests;
