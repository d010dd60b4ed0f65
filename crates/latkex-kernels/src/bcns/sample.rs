//! BCNS15's Gaussian noise. A sample's magnitude is the number of entries T of the [table](super::table) that are at
//! most a random 192-bit number y. One more random bit is its sign.
//!
//! A number is twelve 16-bit limbs, one in each of twelve vectors, so that a vector of samples shares every instruction.
//! Limbs are held less 2¹⁵, which makes signed comparisons order them.
//!
//! This is the paper's inversion sampling, with every entry read for every sample. The comparison is our own. A number
//! has a *key* of one lane, which never falls as the number grows, and no two entries have the same. So the keys settle
//! y ≥ T for every entry but one, the first whose key is not below y's. Only that one is compared in full.

use super::{Noise, table::TABLE};
use crate::simd::{Block, Lanes, Wide};
use crate::{Backend, NoiseSource};

const LIMBS: usize = 12;
/// The vectors of samples that are drawn together.
const VECTORS: usize = 4;
/// One bit for each of 1024 samples.
const SIGN_VECTORS: usize = 1024 / 256;
/// A limb with every bit set, as it is held.
const ALL_ONES: i16 = i16::MAX;
/// The entries that one look-up chooses from.
const OCTET: usize = 8;

/// The random numbers of 64 samples: limb i of vector j is at `VECTORS * i + j`.
pub(super) type Numbers = Block<{ LIMBS * VECTORS }>;

/// One limb of every entry.
struct Column {
    /// The bits that the limb lacks.
    zeros: [i16; TABLE.len().next_multiple_of(OCTET)],
    /// From this entry on it lacks none.
    length: usize,
}

/// Limb 0 is the lowest.
const fn limb_of(entry: usize, limb: usize) -> u16 {
    (TABLE[entry][2 - limb / 4] >> (limb % 4 * 16)) as u16
}

static COLUMNS: [Column; LIMBS] = {
    let mut columns = [const { Column { zeros: [0; _], length: 0 } }; LIMBS];
    let mut at = 0;
    while at < TABLE.len() * LIMBS {
        let (entry, limb) = (at / LIMBS, at % LIMBS);
        columns[limb].zeros[entry] = !limb_of(entry, limb) as i16;
        if columns[limb].zeros[entry] != 0 {
            columns[limb].length = entry + 1;
        }
        at += 1;
    }
    columns
};

/// The [key](keys) of an entry.
const fn key_of(entry: usize) -> i16 {
    let mut full_limbs = 0;
    while limb_of(entry, LIMBS - 1 - full_limbs) == 0xffff {
        full_limbs += 1;
    }
    let [high, low] = limb_of(entry, LIMBS - 1 - full_limbs).to_be_bytes();
    512 * full_limbs as i16 + high as i16 + if high == 0xff { low as i16 } else { 0 }
}

/// The key of entry 8·octet + place is at `[place][octet]`. No key passes the last entry's place or those after it, so
/// there is always an entry to compare in full.
const KEYS: [[i16; OCTET]; OCTET] = {
    let mut keys = [[i16::MAX; OCTET]; OCTET];
    let mut entry = 0;
    while entry < TABLE.len() - 1 {
        assert!(key_of(entry) < key_of(entry + 1));
        keys[entry % OCTET][entry / OCTET] = key_of(entry);
        entry += 1;
    }
    keys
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
    dispatch!(backend, |V, W| {
        let mut magnitudes = [Lanes::ZERO; VECTORS];
        // Each step takes all the vectors in turn, which hides its latency.
        match W::PARTS {
            1 => count_entries::<W, VECTORS>(y, &mut magnitudes),
            _ => count_entries::<W, { VECTORS / 2 }>(y, &mut magnitudes),
        }
        for j in 0..VECTORS {
            samples[j] = V::new(magnitudes[j]).negate_where(V::from_bits(signs[j])).get();
        }
    });
}

#[inline(always)]
fn count_entries<W: Wide, const N: usize>(y: &Numbers, counts: &mut [Lanes; VECTORS]) {
    let y = &W::view(y).as_chunks::<N>().0[..LIMBS];
    let keys = keys(y);
    let mut passed = keys;
    for j in 0..N {
        passed[j] = count_keys_below(keys[j]);
    }
    let at_least = reach_entries(y, passed);
    for j in 0..N {
        W::view_mut(counts)[j] = passed[j] + (at_least[j] >> 15);
    }
}

/// First the whole octets of entries, and then the places of the next. A true comparison is −1.
#[inline(always)]
fn count_keys_below<W: Wide>(key: W) -> W {
    let [places @ .., last_place] = &KEYS;
    let mut octets = W::zero();
    for &last in &last_place[..TABLE.len() / OCTET] {
        octets = octets - key.greater(W::splat(last));
    }
    let mut count = octets << OCTET.ilog2();
    for place in places {
        count = count - key.greater(octets.look_up(place));
    }
    count
}

/// A key is 512 for each leading limb of all ones, plus the next limb's high byte, plus its low byte if the high one is
/// all ones.
#[inline(always)]
fn keys<W: Wide, const N: usize>(y: &[[W; N]]) -> [W; N] {
    let mut keys = [W::zero(); N];
    let mut next_limb = y[0];
    for limb in &y[1..] {
        for j in 0..N {
            let is_full = limb[j].equal(W::splat(ALL_ONES));
            keys[j] = (keys[j] + W::splat(512)) & is_full;
            next_limb[j] = limb[j].replace_where(is_full, next_limb[j]);
        }
    }
    for j in 0..N {
        let high = (next_limb[j] ^ W::splat(i16::MIN)) >> 8;
        let low = next_limb[j] & W::splat(0xff);
        keys[j] = keys[j] + high + (low & high.equal(W::splat(0xff)));
    }
    keys
}

/// Whether each y is at least the table's entry at its index, which is secret.
#[inline(always)]
fn reach_entries<W: Wide, const N: usize>(y: &[[W; N]], indices: [W; N]) -> [W; N] {
    // Masks choose among runs of entries, and a look-up within each. Plain arrays have no quick look-up.
    let run_len = if W::NATIVE { OCTET } else { 1 };
    let mut limbs = [[W::splat(ALL_ONES); N]; LIMBS];
    for run in 0..TABLE.len().div_ceil(run_len) {
        let mut is_in_run = indices;
        for j in 0..N {
            is_in_run[j] = (indices[j] >> run_len.ilog2()).equal(W::splat(run as i16));
        }
        for (limb, column) in limbs.iter_mut().zip(&COLUMNS) {
            if run * run_len >= column.length {
                continue;
            }
            for j in 0..N {
                let zeros = match W::NATIVE {
                    true => indices[j].look_up(&column.zeros.as_chunks().0[run]),
                    false => W::splat(column.zeros[run]),
                };
                limb[j] = limb[j] ^ (zeros & is_in_run[j]);
            }
        }
    }
    // From the lowest limb up, "y ≥ T so far" is a mask.
    let mut at_least = [W::splat(-1); N];
    for (y, limb) in y.iter().zip(&limbs) {
        for j in 0..N {
            at_least[j] = y[j].greater(limb[j]) | (y[j].equal(limb[j]) & at_least[j]);
        }
    }
    at_least
}
