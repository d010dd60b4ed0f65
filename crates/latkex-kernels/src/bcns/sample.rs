//! BCNS15's Gaussian noise. A sample's magnitude is the number of entries T of the [table](super::table) that are at
//! most a random 192-bit number y. One more random bit is its sign.
//!
//! A number is twelve 16-bit limbs, one in each of twelve vectors, so that sixteen samples share every instruction.
//! Limbs are held less 2¹⁵, which makes signed comparisons order them.
//!
//! This is the paper's inversion sampling, with every entry read for every sample. The comparison is our own: from the
//! lowest limb up, "y ≥ T so far" is a mask g of −1 or 0, and the next is `y > T + g`. That is two instructions a limb.

use super::{Noise, table::TABLE};
use crate::simd::{Block, Lanes};
use crate::{Backend, NoiseSource};

const LIMBS: usize = 12;
/// Four vectors of samples against three entries keep twelve masks in registers.
const VECTORS: usize = 4;
const ENTRIES: usize = 3;
/// One bit for each of 1024 samples.
const SIGN_VECTORS: usize = 1024 / 256;

/// The random numbers of 64 samples: limb i of vector j is at `VECTORS * i + j`.
pub(super) type Numbers = Block<{ LIMBS * VECTORS }>;

/// Neighbouring entries of the table, which are compared together.
#[derive(Clone, Copy)]
struct Group {
    /// For each limb, lowest first, that limb of each entry. It is stored twice, to be broadcast as 32 bits.
    limbs: [[[i16; 2]; ENTRIES]; LIMBS],
    /// From this limb up the group's entries are all ones, and y ≥ T needs y's to be too.
    length: usize,
}

static GROUPS: [Group; TABLE.len() / ENTRIES] = {
    let mut groups = [Group { limbs: [[[0; 2]; ENTRIES]; LIMBS], length: 0 }; TABLE.len() / ENTRIES];
    let mut at = 0;
    while at < TABLE.len() * LIMBS {
        let (entry, limb) = (at / LIMBS, at % LIMBS);
        let word = TABLE[entry][2 - limb / 4];
        let value = (word >> (limb % 4 * 16)) as u16;
        let group = &mut groups[entry / ENTRIES];
        assert!(value > 0, "T + g would wrap");
        group.limbs[limb][entry % ENTRIES] = [(value ^ 0x8000) as i16; 2];
        if value != 0xffff && limb >= group.length {
            group.length = limb + 1;
        }
        at += 1;
    }
    groups
};

impl Noise {
    /// Draws 1024 samples.
    pub fn sample(source: &mut NoiseSource) -> Self {
        let mut noise = Self(Block::ZERO);
        let mut signs = Block::<SIGN_VECTORS>::ZERO;
        let mut numbers = Numbers::ZERO;
        source.fill(&mut signs);
        for (samples, signs) in noise.0.as_chunks_mut().0.iter_mut().zip(signs.values()) {
            source.fill(&mut numbers);
            from_numbers(source.backend(), &numbers, signs, samples);
        }
        noise
    }
}

/// Each magnitude is the number of entries that are at most its y.
pub(super) fn from_numbers(backend: Backend, y: &Numbers, signs: &[[u8; 2]; VECTORS], samples: &mut [Lanes; VECTORS]) {
    dispatch!(backend, |V| {
        let y = V::view(y).as_chunks::<VECTORS>().0;
        let mut magnitudes = [V::zero(); VECTORS];
        // The groups get shorter, so each can carry on from what the one before found out about y's upper limbs.
        let mut upper_all_ones = [V::splat(-1); VECTORS];
        let mut lowest_checked = LIMBS;
        for group in &GROUPS {
            while lowest_checked > group.length {
                lowest_checked -= 1;
                for j in 0..VECTORS {
                    upper_all_ones[j] = upper_all_ones[j] & y[lowest_checked][j].equal(V::splat(i16::MAX));
                }
            }
            let mut at_least = [[V::splat(-1); ENTRIES]; VECTORS];
            for (y, entries) in y.iter().zip(&group.limbs[..group.length]) {
                for j in 0..VECTORS {
                    for k in 0..ENTRIES {
                        at_least[j][k] = y[j].greater(V::splat32(bytemuck::must_cast(entries[k])) + at_least[j][k]);
                    }
                }
            }
            for j in 0..VECTORS {
                // Each mask is −1 where its entry counts.
                let [first, second, third] = at_least[j];
                magnitudes[j] = magnitudes[j] - ((first + second + third) & upper_all_ones[j]);
            }
        }
        for j in 0..VECTORS {
            samples[j] = magnitudes[j].negate_where(V::from_bits(signs[j])).get();
        }
    });
}
