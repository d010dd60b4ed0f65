//! Rejection sampling of public values: keeping some of a vector's candidates, in order, with no gaps.
//!
//! AVX-512 has an instruction for it. Other vectors use the textbook substitute, a table of shuffles indexed by the
//! lanes to keep. Both the table's index and the place of each store depend on the values.

use crate::simd::{Vector, Wide};
use bytemuck::must_cast_slice;

/// For each subset of eight lanes, given as bits, the shuffle of bytes that moves those lanes to the front.
static GATHER: [[u8; 16]; 256] = {
    let mut table = [[0; 16]; 256];
    let mut set = 0;
    while set < 256 {
        let mut lane = 0;
        let mut kept = 0;
        while lane < 8 {
            if set >> lane & 1 == 1 {
                table[set][2 * kept] = 2 * lane;
                table[set][2 * kept + 1] = 2 * lane + 1;
                kept += 1;
            }
            lane += 1;
        }
        set += 1;
    }
    table
};

/// Writes the lanes where `accept` is all ones to the start of `output`, and returns their number. It may overwrite
/// as many places as the vector has lanes.
#[inline(always)]
pub(crate) fn keep_vartime<V: Vector, W: Wide>(candidates: W, accept: W, output: &mut [i16]) -> usize {
    if let Some((gathered, count)) = candidates.compress(accept) {
        output[..W::LANES].copy_from_slice(must_cast_slice(&[gathered]));
        return count;
    }
    let mut kept = 0;
    for (&candidates, &accept) in must_cast_slice::<W, V>(&[candidates]).iter().zip(must_cast_slice(&[accept])) {
        kept += keep_sixteen(candidates, accept, &mut output[kept..][..16]);
    }
    kept
}

#[inline(always)]
fn keep_sixteen<V: Vector>(candidates: V, accept: V, output: &mut [i16]) -> usize {
    let mut kept = 0;
    if V::NATIVE {
        let sets = accept.signs();
        let gathered = candidates.shuffle8(V::from_halves(&GATHER[sets[0] as usize], &GATHER[sets[1] as usize]));
        for (half, set) in gathered.halves().into_iter().zip(sets) {
            output[kept..][..8].copy_from_slice(&bytemuck::must_cast::<_, [i16; 8]>(half));
            kept += set.count_ones() as usize;
        }
    } else {
        let candidates: [i16; 16] = candidates.get();
        let accept: [i16; 16] = accept.get();
        for lane in 0..16 {
            output[kept] = candidates[lane];
            kept += (accept[lane] & 1) as usize;
        }
    }
    kept
}
