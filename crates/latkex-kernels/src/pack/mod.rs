//! Strings of values of any width from 1 to 16 bits.
//!
//! Values are 16-bit lanes on one side, and follow each other without gaps on the other, in either [`BitOrder`].
//!
//! Low bit first, this is ByteEncode and ByteDecode of FIPS 203 (Algorithms 5 and 6), less the reduction mod q. High
//! bit first, it is Frodo's Pack and Unpack. One method serves every width, and is our own.
//!
//! ```
//! use latkex_kernels::{Backend, pack::{BitOrder, unpack}};
//!
//! let mut values = [0; 2];
//! unpack(Backend::current(), BitOrder::LowFirst, 12, &[0xBC, 0x3A, 0x12], &mut values);
//! assert_eq!(values, [0xABC, 0x123]);
//! ```

mod codec;

use crate::Backend;
use bytemuck::{cast_slice, cast_slice_mut, pod_read_unaligned};
use codec::Codec;

pub(crate) use codec::read_fields;

/// Which end of a value goes first, and which end of a byte is filled first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BitOrder {
    /// As in NewHope and ML-KEM.
    LowFirst,
    /// As in Frodo and NTRUEncrypt.
    HighFirst,
}

/// The bytes that `count` values of `width` bits take.
pub const fn packed_len(width: u32, count: usize) -> usize {
    (count * width as usize).div_ceil(8)
}

/// The buffer for the end of a string: twice the [`Codec::reach`] of the widest vector.
const TAIL: usize = 128;

/// Writes the low `width` bits of each value, then zero bits to the end of the last byte.
pub fn pack(backend: Backend, order: BitOrder, width: u32, values: &[i16], bytes: &mut [u8]) {
    assert!((1..=16).contains(&width) && bytes.len() == packed_len(width, values.len()));
    dispatch!(backend, |_V, W| {
        let codec = Codec::<W>::new(order, width);
        let mut values = values;
        let mut bytes = bytes;
        // Each block is written as sixteen bytes, of which the next overwrites the surplus. The last few go through a
        // buffer with room for that.
        while values.len() >= W::LANES && bytes.len() >= codec.reach() {
            codec.write(pod_read_unaligned(cast_slice(&values[..W::LANES])), bytes);
            values = &values[W::LANES..];
            bytes = &mut bytes[codec.step()..];
        }
        let mut tail = [0; TAIL];
        let mut at = 0;
        while values.len() >= W::LANES {
            codec.write(pod_read_unaligned(cast_slice(&values[..W::LANES])), &mut tail[at..]);
            values = &values[W::LANES..];
            at += codec.step();
        }
        if !values.is_empty() {
            let mut last = [W::zero()];
            cast_slice_mut(&mut last)[..values.len()].copy_from_slice(values);
            codec.write(last[0], &mut tail[at..]);
        }
        bytes.copy_from_slice(&tail[..bytes.len()]);
    });
}

/// The inverse of [`pack`]. It ignores the bits after the last value; see [`fill_bits_are_zero`].
pub fn unpack(backend: Backend, order: BitOrder, width: u32, bytes: &[u8], values: &mut [i16]) {
    assert!((1..=16).contains(&width) && bytes.len() == packed_len(width, values.len()));
    dispatch!(backend, |_V, W| {
        // The last few blocks come from a copy with room after it. It is made first, or reading it would stall.
        let mut tail = [0; TAIL];
        let tail_start = bytes.len().saturating_sub(TAIL / 2);
        match bytes.last_chunk::<{ TAIL / 2 }>() {
            Some(last) => tail[..TAIL / 2].copy_from_slice(last),
            None => tail[..bytes.len()].copy_from_slice(bytes),
        }
        let codec = Codec::<W>::new(order, width);
        let mut values = values;
        let mut rest = bytes;
        while values.len() >= W::LANES && rest.len() >= codec.reach() {
            values[..W::LANES].copy_from_slice(cast_slice(&[codec.read(rest)]));
            values = &mut values[W::LANES..];
            rest = &rest[codec.step()..];
        }
        let mut at = bytes.len() - rest.len() - tail_start;
        while values.len() >= W::LANES {
            values[..W::LANES].copy_from_slice(cast_slice(&[codec.read(&tail[at..])]));
            values = &mut values[W::LANES..];
            at += codec.step();
        }
        if !values.is_empty() {
            values.copy_from_slice(&cast_slice(&[codec.read(&tail[at..])])[..values.len()]);
        }
    });
}

/// Whether the bits that follow `count` values in a public string are all zero.
pub fn fill_bits_are_zero(order: BitOrder, width: u32, count: usize, bytes: &[u8]) -> bool {
    let used = count * width as usize % 8;
    match (bytes.last(), order) {
        (Some(last), BitOrder::LowFirst) if used > 0 => last >> used == 0,
        (Some(last), BitOrder::HighFirst) if used > 0 => last << used == 0,
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::{vec, vec::Vec};

    fn bit_by_bit(order: BitOrder, width: usize, values: &[i16]) -> Vec<u8> {
        let mut bytes = vec![0; (values.len() * width).div_ceil(8)];
        for at in 0..values.len() * width {
            let (from, to) = match order {
                BitOrder::LowFirst => (at % width, at % 8),
                BitOrder::HighFirst => (width - 1 - at % width, 7 - at % 8),
            };
            bytes[at / 8] |= ((values[at / width] >> from & 1) as u8) << to;
        }
        bytes
    }

    #[test]
    fn every_width_order_and_length_matches_the_definition() {
        let mut rng = fastrand::Rng::with_seed(3);
        for (width, order) in (1..=16).flat_map(|w| [(w, BitOrder::LowFirst), (w, BitOrder::HighFirst)]) {
            for count in (0..70).chain(240..275) {
                let values: Vec<i16> = (0..count).map(|_| if count % 5 == 0 { -1 } else { rng.i16(..) }).collect();
                let masked: Vec<i16> = values.iter().map(|v| v & ((1_i32 << width) - 1) as i16).collect();
                let expected = bit_by_bit(order, width as usize, &values);
                for backend in Backend::available() {
                    let (mut bytes, mut read) = (vec![0xa5; expected.len()], vec![-1; count]);
                    pack(backend, order, width, &values, &mut bytes);
                    unpack(backend, order, width, &expected, &mut read);
                    assert_eq!((&bytes, &read), (&expected, &masked), "{backend:?} {order:?} {width} {count}");
                }
                assert!(fill_bits_are_zero(order, width, count, &expected));
                let whole_bytes = (count * width as usize).is_multiple_of(8);
                assert_eq!(fill_bits_are_zero(order, width, count, &vec![0xff; expected.len()]), whole_bytes);
            }
        }
    }
}
