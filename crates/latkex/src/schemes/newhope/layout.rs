//! NewHope's two messages as bytes. Each is a polynomial and a string of 2-bit values: the seed, or the hints r.

use crate::contract::{Error, Input};
use latkex_kernels::Backend;
use latkex_kernels::newhope::{Hints, Transform};
use latkex_kernels::pack::{BitOrder::LowFirst, pack, unpack};

pub(crate) const SEED_LEN: usize = 32;

const DEGREE: usize = 1024;
const COEFFICIENT_BITS: u32 = 14;
const PACKED_POLY_LEN: usize = DEGREE * COEFFICIENT_BITS as usize / 8;
/// The bits that a coefficient leaves in a 16-bit word, which is also the width of a hint.
const PAIR_BITS: u32 = 2;
const SEED_PAIRS: usize = 8 * SEED_LEN / PAIR_BITS as usize;

/// In both layouts, sixteen bits for each coefficient and its hint.
pub(super) const MSG2_LEN: usize = 2 * DEGREE;

/// Where a message keeps its 2-bit values.
#[derive(Clone, Copy)]
pub(super) enum Layout {
    /// In the top two bits of the polynomial's 16-bit words, as in 2015.
    Interleaved,
    /// After the polynomial's 14-bit values, as in 2016.
    Appended,
}

impl Layout {
    pub(super) fn msg1_len(self) -> usize {
        match self {
            Self::Interleaved => 2 * DEGREE,
            Self::Appended => PACKED_POLY_LEN + SEED_LEN,
        }
    }

    pub(super) fn encode_msg1(self, backend: Backend, b: &Transform, seed: &[u8; SEED_LEN], msg1: &mut [u8]) {
        match self {
            Self::Interleaved => {
                let mut pairs = [0; SEED_PAIRS];
                unpack(backend, LowFirst, PAIR_BITS, seed, &mut pairs);
                interleave(b, &pairs, msg1);
            }
            Self::Appended => pack_poly(backend, b, msg1).copy_from_slice(seed),
        }
    }

    /// Fills b, and gives the seed.
    pub(super) fn decode_msg1(self, backend: Backend, msg1: &[u8], b: &mut Transform) -> Result<[u8; SEED_LEN], Error> {
        let mut seed = [0; SEED_LEN];
        match self {
            Self::Interleaved => {
                let mut pairs = [0; SEED_PAIRS];
                separate(backend, Input::PublicKey, msg1, b, &mut pairs)?;
                pack(backend, LowFirst, PAIR_BITS, &pairs, &mut seed);
            }
            Self::Appended => seed.copy_from_slice(unpack_poly(backend, Input::PublicKey, msg1, b)?),
        }
        Ok(seed)
    }

    pub(super) fn encode_msg2(self, backend: Backend, u: &Transform, r: &Hints, msg2: &mut [u8]) {
        match self {
            Self::Interleaved => interleave(u, r.values(), msg2),
            Self::Appended => pack(backend, LowFirst, PAIR_BITS, r.values(), pack_poly(backend, u, msg2)),
        }
    }

    pub(super) fn decode_msg2(
        self,
        backend: Backend,
        msg2: &[u8],
        u: &mut Transform,
        r: &mut Hints,
    ) -> Result<(), Error> {
        match self {
            Self::Interleaved => separate(backend, Input::Ciphertext, msg2, u, r.values_mut())?,
            Self::Appended => {
                let packed_r = unpack_poly(backend, Input::Ciphertext, msg2, u)?;
                unpack(backend, LowFirst, PAIR_BITS, packed_r, r.values_mut());
            }
        }
        Ok(())
    }
}

/// Writes the start of the message, and gives the rest.
fn pack_poly<'a>(backend: Backend, poly: &Transform, message: &'a mut [u8]) -> &'a mut [u8] {
    let (packed, rest) = message.split_at_mut(PACKED_POLY_LEN);
    pack(backend, LowFirst, COEFFICIENT_BITS, poly.values(), packed);
    rest
}

/// Reads the start of the message, and gives the rest. Refuses a coefficient of q or more.
fn unpack_poly<'a>(backend: Backend, input: Input, message: &'a [u8], poly: &mut Transform) -> Result<&'a [u8], Error> {
    let (packed, rest) = message.split_at(PACKED_POLY_LEN);
    let is_reduced = poly.read_vartime(backend, |values| unpack(backend, LowFirst, COEFFICIENT_BITS, packed, values));
    if is_reduced { Ok(rest) } else { Err(Error::Coefficient(input)) }
}

fn interleave(poly: &Transform, pairs: &[i16], message: &mut [u8]) {
    let (with_pairs, rest) = message.as_chunks_mut().0.split_at_mut(pairs.len());
    for ((word, value), pair) in with_pairs.iter_mut().zip(poly.values()).zip(pairs) {
        *word = (value | pair << COEFFICIENT_BITS).to_le_bytes();
    }
    for (word, value) in rest.iter_mut().zip(&poly.values()[pairs.len()..]) {
        *word = value.to_le_bytes();
    }
}

/// Undoes [`interleave`]. Refuses any bit that is set where no pair belongs, and a coefficient of q or more.
fn separate(
    backend: Backend,
    input: Input,
    message: &[u8],
    poly: &mut Transform,
    pairs: &mut [i16],
) -> Result<(), Error> {
    let (with_pairs, rest) = message.as_chunks().0.split_at(pairs.len());
    // A stray bit makes its word too large for a coefficient, so only a refusal needs to tell the two apart.
    let is_reduced = poly.read_vartime(backend, |values| {
        let (first_values, other_values) = values.split_at_mut(pairs.len());
        for ((value, pair), &word) in first_values.iter_mut().zip(pairs).zip(with_pairs) {
            let word = u16::from_le_bytes(word);
            *value = (word & ((1 << COEFFICIENT_BITS) - 1)) as i16;
            *pair = (word >> COEFFICIENT_BITS) as i16;
        }
        for (value, &word) in other_values.iter_mut().zip(rest) {
            *value = i16::from_le_bytes(word);
        }
    });
    if is_reduced {
        return Ok(());
    }
    let has_stray_bit = rest.iter().any(|&word| u16::from_le_bytes(word) >> COEFFICIENT_BITS != 0);
    Err(if has_stray_bit { Error::Padding(input) } else { Error::Coefficient(input) })
}
