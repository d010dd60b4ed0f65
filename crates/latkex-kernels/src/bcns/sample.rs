//! BCNS15's Gaussian sampler: each 192-bit random number is compared with all 51 entries of the table.
//!
//! A number is twelve 16-bit limbs, one in each of twelve vectors, so that sixteen samples share every instruction.
//! Limbs are held less 2¹⁵, which makes signed comparisons order them. From the lowest limb up, "y ≥ T so far" is a
//! mask g, and the next is `y > T + g`: two instructions a limb.

use super::{Noise, table::TABLE};
use crate::simd::{Block, Lanes, opaque};
use crate::{Backend, NoiseSource};

const LIMBS: usize = 12;
/// Four vectors of samples against three entries keep twelve masks in registers.
const VECTORS: usize = 4;
const ENTRIES: usize = 3;

/// The random numbers of 64 samples: limb i of vector j is at `VECTORS * i + j`.
pub(super) type Numbers = Block<{ LIMBS * VECTORS }>;

#[derive(Clone, Copy)]
struct Group {
    limbs: [[[i16; 2]; ENTRIES]; LIMBS],
    /// From this limb up the group's entries are all ones, and y ≥ T needs y's to be too.
    length: usize,
}

static GROUPS: [Group; TABLE.len() / ENTRIES] = {
    let mut groups = [Group { limbs: [[[0; 2]; ENTRIES]; LIMBS], length: 0 }; TABLE.len() / ENTRIES];
    let mut at = 0;
    while at < TABLE.len() * LIMBS {
        let (entry, limb) = (at / LIMBS, at % LIMBS);
        let (value, group) = ((TABLE[entry][2 - limb / 4] >> (limb % 4 * 16)) as u16, &mut groups[entry / ENTRIES]);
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
        let (mut noise, mut signs, mut numbers) = (Self(Block::ZERO), Block::<4>::ZERO, Numbers::ZERO);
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
        let (mut upper_all_ones, mut checked) = ([V::splat(-1); VECTORS], LIMBS);
        for group in &GROUPS {
            while checked > group.length {
                checked -= 1;
                for j in 0..VECTORS {
                    upper_all_ones[j] = upper_all_ones[j] & opaque(y[checked][j].equal(V::splat(i16::MAX)));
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
                let [first, second, third] = at_least[j];
                magnitudes[j] = magnitudes[j] - ((first + second + third) & upper_all_ones[j]);
            }
        }
        for j in 0..VECTORS {
            samples[j] = magnitudes[j].negate_where(V::from_bits(signs[j])).get();
        }
    });
}
