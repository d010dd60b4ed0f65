//! AES on vectors, and the generator of the papers' noise.
//!
//! Each 128 bits of a vector are one AES state, in the standard's order of bytes, and a round key is repeated in all.
//!
//! The cipher is that of FIPS 197, by the CPU's round instructions. A back end without those uses the `aes` crate.

use crate::Backend;
use crate::secret::{SecretBytes, declassify};
use crate::simd::{AesVector, Block, Lanes, Vector};
use aes::cipher::{Array, BlockCipherEncrypt, KeyInit};
use bytemuck::must_cast_slice_mut;

/// The rounds of AES-256. It has one more round key than that.
const ROUNDS: usize = 14;
const BLOCKS_PER_VECTOR: u32 = 2;

/// KeyExpansion (FIPS 197, Algorithm 2) for a key of 16 or 32 bytes. Each round key fills both halves of its vector.
#[inline(always)]
pub(crate) fn expand_key<V: Vector + AesVector>(key: &[u8], round_keys: &mut [V]) {
    // Shuffles that copy one word of a round key to all four columns.
    const LAST_WORD: u32 = u32::from_le_bytes([12, 13, 14, 15]);
    const LAST_WORD_ROTATED: u32 = u32::from_le_bytes([13, 14, 15, 12]);
    const SECOND_WORD: u32 = u32::from_le_bytes([4, 5, 6, 7]);

    // The round keys that are the key itself: one or two.
    let given = key.len() / 16;
    let mut rcon = 1_u32;
    for (round_key, bytes) in round_keys.iter_mut().zip(key.as_chunks().0) {
        *round_key = V::splat128(bytes);
    }
    for round in given..round_keys.len() {
        // With the same word in all four columns, ShiftRows does nothing and the last round is SubWord.
        let previous = round_keys[round - 1];
        let word = if round & (given - 1) == 0 {
            let word = previous.shuffle8(V::splat32(LAST_WORD_ROTATED)).aes_last_round(V::splat32(rcon));
            // Times x in AES's field.
            rcon = (rcon << 1) ^ ((rcon >> 7) * 0x11b);
            word
        } else {
            previous.shuffle8(V::splat32(LAST_WORD)).aes_last_round(V::zero())
        };
        // Each new word is the sum of `word` and of the older key's words up to its own.
        let older = round_keys[round - given];
        let pairs = older ^ older.shl64(V::splat64(32));
        let carried = V::zero().zip64(pairs.shuffle8(V::splat32(SECOND_WORD)))[0];
        round_keys[round] = pairs ^ carried ^ word;
    }
}

/// AES-256 in counter mode: block i is the encryption of i as a little-endian number.
///
/// One is made for each operation from fresh randomness, and ends with it.
pub struct NoiseSource {
    backend: Backend,
    /// The key and nothing else, if the back end has no AES.
    round_keys: Block<{ ROUNDS + 1 }>,
    next_block: u32,
}

impl NoiseSource {
    /// Starts the stream of `key`.
    pub fn new(backend: Backend, key: &[u8; 32]) -> Self {
        let mut round_keys = Block::ZERO;
        dispatch_aes!(backend, |V| expand_key::<V>(key, round_keys.values_mut()))
            .unwrap_or_else(|| round_keys.values_mut()[..32].copy_from_slice(key));
        Self { backend, round_keys, next_block: 0 }
    }

    /// The next `N` bytes, up to 256.
    pub fn bytes<const N: usize>(&mut self) -> SecretBytes<N> {
        let mut lanes = Block::<8>::ZERO;
        let mut bytes = SecretBytes::ZERO;
        self.fill(&mut lanes[..N.div_ceil(32)]);
        bytes.copy_from_slice(&lanes.values()[..N]);
        bytes
    }

    /// The next `N` bytes, as the seed of a public parameter.
    pub fn public_seed<const N: usize>(&mut self) -> [u8; N] {
        let mut seed = *self.bytes();
        // Public: the seed is sent. As AES output it says nothing of the key, nor of the system's generator.
        declassify(&mut seed);
        seed
    }

    pub(crate) fn backend(&self) -> Backend {
        self.backend
    }

    /// Fills `output` with the next blocks.
    pub(crate) fn fill(&mut self, output: &mut [Lanes]) {
        let first = self.next_block;
        // No operation takes more than a few megabytes of the 64 GiB.
        self.next_block = first + BLOCKS_PER_VECTOR * output.len() as u32;
        let hardware = dispatch_aes!(self.backend, |V, W| {
            let keys = self.round_keys.values();
            let rest = encrypt_counters::<W, 8>(keys, first, output);
            encrypt_counters::<V, 1>(keys, self.next_block - BLOCKS_PER_VECTOR * rest.len() as u32, rest);
        });
        if hardware.is_none() {
            let blocks: &mut [[u8; 16]] = must_cast_slice_mut(output);
            for (block, counter) in blocks.iter_mut().zip(first..) {
                *block = u128::from(counter).to_le_bytes();
            }
            let key: &[u8; 32] = &self.round_keys.values()[0];
            aes::Aes256::new(key.into()).encrypt_blocks(Array::cast_slice_from_core_mut(blocks));
        }
    }
}

/// Fills `output` with the blocks from `first` on, `N` vectors at a time. Returns the part too short for that.
#[inline(always)]
fn encrypt_counters<'a, W: AesVector, const N: usize>(
    keys: &[[[u8; 16]; 2]],
    first: u32,
    output: &'a mut [Lanes],
) -> &'a mut [Lanes] {
    let mut counter = W::from_blocks(|i| first + i);
    let step = W::from_blocks(|_| W::LANES as u32 / 8);
    let (batches, rest) = output.split_at_mut(output.len() - output.len() % const { N * W::LANES / 16 });
    for batch in W::view_mut(batches).as_chunks_mut::<N>().0 {
        let mut states = [W::splat128(&keys[0][0]); N];
        for state in &mut states {
            *state = *state ^ counter;
            counter = counter.add32(step);
        }
        for [key, _] in &keys[1..ROUNDS] {
            for state in &mut states {
                *state = state.aes_round(W::splat128(key));
            }
        }
        for i in 0..N {
            batch[i] = states[i].aes_last_round(W::splat128(&keys[ROUNDS][0]));
        }
    }
    rest
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::Buffer;

    #[test]
    fn the_stream_is_aes_256_of_a_counter_that_never_repeats() {
        let key: [u8; 32] = core::array::from_fn(|i| (i * 37 + 5) as u8);
        let cipher = aes::Aes256::new(&key.into());
        for backend in Backend::available() {
            let (mut source, mut counter) = (NoiseSource::new(backend, &key), 0_u128);
            for vectors in [1, 8, 0, 19, 200] {
                let mut output = Buffer::zeroed(vectors);
                source.fill(&mut output);
                for block in output.values::<[u8; 16]>() {
                    let mut expected = counter.to_le_bytes().into();
                    cipher.encrypt_block(&mut expected);
                    assert_eq!(expected, *block, "{backend:?}, block {counter}");
                    counter += 1;
                }
            }
        }
    }

    #[test]
    fn bytes_and_public_seeds_each_take_their_own_part_of_the_stream() {
        let start = || NoiseSource::new(Backend::current(), &[7; 32]);
        let mut stream = Buffer::zeroed(4);
        start().fill(&mut stream);
        let stream = stream.values::<u8>();

        let mut source = start();
        assert_eq!(source.public_seed::<16>(), stream[..16]);
        assert_eq!(*source.bytes::<33>(), stream[32..65]);
        assert_eq!(source.public_seed::<32>(), stream[96..]);
    }
}
