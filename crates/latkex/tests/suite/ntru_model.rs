//! NTRUEncrypt's encryption in plain, variable-time integers. It pads as it is told, so it can also break the rules.

use sha2::{Digest, Sha256};

pub struct Model {
    pub n: usize,
    pub lists: [usize; 3],
    pub g_list: usize,
    pub seed_len: usize,
    pub position_bits: usize,
    candidate_bits: usize,
    hlen: usize,
    dm: usize,
}

pub const EES443EP1: Model = Model {
    n: 443,
    lists: [18, 16, 10],
    g_list: 297,
    seed_len: 32,
    position_bits: 9,
    candidate_bits: 9,
    hlen: 16,
    dm: 115,
};
pub const EES743EP1: Model = Model {
    n: 743,
    lists: [22, 22, 30],
    g_list: 495,
    seed_len: 64,
    position_bits: 10,
    candidate_bits: 13,
    hlen: 32,
    dm: 204,
};

pub fn pack(width: usize, values: &[i32]) -> Vec<u8> {
    let bits: Vec<_> =
        values.iter().flat_map(|value| (0..width).rev().map(move |bit| (value >> bit & 1) as u8)).collect();
    bits.chunks(8).map(|bits| bits.iter().fold(0, |byte, bit| byte << 1 | bit) << (8 - bits.len())).collect()
}

/// The values of `width` bits in the bytes, and then zeros for ever.
pub fn fields(width: usize, bytes: impl IntoIterator<Item = u8>) -> impl Iterator<Item = i32> {
    let mut bits = bytes.into_iter().flat_map(|byte| (0..8).rev().map(move |bit| i32::from(byte >> bit & 1)));
    std::iter::repeat_with(move || (0..width).fold(0, |value, _| value << 1 | bits.next().unwrap_or(0)))
}

fn stream(seed: &[u8]) -> impl Iterator<Item = u8> + use<> {
    let z = Sha256::digest(seed);
    (0_u32..).flat_map(move |counter| Sha256::new_with_prefix(z).chain_update(counter.to_be_bytes()).finalize())
}

impl Model {
    pub fn indices<const K: usize>(&self, seed: &[u8], lengths: [usize; K]) -> [Vec<u16>; K] {
        let (n, range) = (self.n as i32, 1 << self.candidate_bits);
        let candidates = fields(self.candidate_bits, stream(seed));
        let mut positions = candidates.filter(|&v| v < range - range % n).map(|v| (v % n) as u16);
        lengths.map(|length| {
            let mut list = vec![];
            while list.len() < length {
                list.push(positions.find(|position| !list.contains(position)).unwrap());
            }
            list
        })
    }

    fn times_list(&self, a: &[i32], list: &[u16]) -> Vec<i32> {
        let mut product = vec![0; self.n];
        for (k, &position) in list.iter().enumerate() {
            let sign = if 2 * k < list.len() { 1 } else { -1 };
            (0..self.n).for_each(|i| product[(i + usize::from(position)) % self.n] += sign * a[i]);
        }
        product
    }

    /// The trits, as 0, 1 and 2, of b ‖ length ‖ rest.
    pub fn trits(&self, b: &[u8], length: usize, rest: &[u8]) -> Vec<i32> {
        fields(3, [b, &[length as u8], rest].concat()).flat_map(|v| [v / 3, v % 3]).take(self.n).collect()
    }

    /// Hides any trits with the r of m and b. Also tells whether they were balanced once masked.
    pub fn encrypt(&self, public: &[u8], m: &[u8], b: &[u8], trits: &[i32]) -> (Vec<u8>, bool) {
        let h: Vec<_> = fields(11, public[5..].to_vec()).take(self.n).collect();
        let [r1, r2, r3] = self.indices(&[&public[2..5], m, b, &public[5..][..self.hlen]].concat(), self.lists);
        let (first, second) = (self.times_list(&self.times_list(&h, &r1), &r2), self.times_list(&h, &r3));
        let big_r: Vec<_> = first.iter().zip(second).map(|(x, y)| x + y).collect();
        let mask =
            stream(&pack(2, &big_r)).filter(|&byte| byte < 243).flat_map(|byte| [1, 3, 9, 27, 81].map(|p| byte / p));
        let t: Vec<_> = trits.iter().zip(mask).map(|(trit, digit)| (trit + i32::from(digit) + 1) % 3 - 1).collect();
        let balanced = (-1..=1).all(|value| t.iter().filter(|&&trit| trit == value).count() >= self.dm);
        (pack(11, &big_r.iter().zip(t).map(|(r, t)| r + t).collect::<Vec<_>>()), balanced)
    }
}
