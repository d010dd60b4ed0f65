//! K-PKE (FIPS 203, section 5).
//!
//! Some functions take a `rider`: an unrelated hash of the caller's, computed in a lane that would otherwise be idle.

use super::MlKem;
use crate::{Error, Input};
use alloc::{vec, vec::Vec};
use latkex_kernels::Backend;
use latkex_kernels::keccak::{self, Job, SHA3_512 as G, SHAKE128 as XOF, SHAKE256 as PRF};
use latkex_kernels::ml_kem::{Multiplier, Poly, SLACK, Transform, UNIFORM_BYTES};
use latkex_kernels::secret::{SecretBytes, declassify};

const LARGEST_K: usize = 4;
const ETA2: usize = 2;
/// The byte strings 0, 1, 2, …, for hash jobs to borrow.
static COUNTER: [[u8; 1]; 2 * LARGEST_K + 1] = [[0], [1], [2], [3], [4], [5], [6], [7], [8]];
/// `INDEX[i][j]` is i ‖ j.
static INDEX: [[[u8; 2]; LARGEST_K]; LARGEST_K] = {
    const fn row(i: u8) -> [[u8; 2]; LARGEST_K] {
        [[i, 0], [i, 1], [i, 2], [i, 3]]
    }
    [row(0), row(1), row(2), row(3)]
};

pub(super) struct EncryptionKey {
    set: MlKem,
    /// Âᵀ, row by row.
    a_transposed: Vec<Transform>,
    t: Vec<Transform>,
}

pub(super) struct DecryptionKey {
    set: MlKem,
    s: Vec<Transform>,
}

/// The outputs of PRF(σ, 0), PRF(σ, 1), …, each followed by bytes that a sampler may read past its end.
struct NoiseBytes(SecretBytes<{ 128 * (2 * LARGEST_K + 1) + SLACK }>);

impl NoiseBytes {
    const EMPTY: Self = Self(SecretBytes::ZERO);

    /// The jobs that make one output for each η.
    fn jobs<'a>(&'a mut self, sigma: &'a [u8], etas: impl Iterator<Item = usize>) -> impl Iterator<Item = Job<'a>> {
        let mut rest = &mut self.0[..];
        etas.zip(&COUNTER).map_while(move |(eta, n)| Some(PRF.job(sigma, n, rest.split_off_mut(..64 * eta)?)))
    }

    /// SamplePolyCBD on each output in turn.
    fn sampler(&self, backend: Backend) -> impl FnMut(usize, &mut Poly) {
        let mut rest = &self.0[..];
        move |eta, poly| {
            poly.sample(backend, eta, rest);
            rest = &rest[64 * eta..];
        }
    }
}

/// Âᵀ, whose entry (i, j) is SampleNTT(ρ ‖ i ‖ j). The jobs of `first` and `last` run in the same batch.
fn expand_transposed<'a>(
    backend: Backend,
    k: usize,
    rho: &[u8],
    first: Option<Job<'a>>,
    last: impl Iterator<Item = Job<'a>>,
) -> Vec<Transform> {
    let indices = || INDEX[..k].iter().flat_map(|row| &row[..k]);
    let mut streams = vec![[0; UNIFORM_BYTES + SLACK]; k * k];
    let entries = indices().zip(&mut streams).map(|(index, stream)| XOF.job(rho, index, &mut stream[..UNIFORM_BYTES]));
    // The identity maps let the callers' jobs take on the shorter lifetime of ours.
    #[allow(clippy::map_identity)]
    keccak::run(backend, first.into_iter().map(|job| job).chain(entries).chain(last.map(|job| job)));
    let mut matrix = vec![Transform::ZERO; k * k];
    for ((entry, index), stream) in matrix.iter_mut().zip(indices()).zip(&streams) {
        entry.sample_vartime(backend, rho, index, stream);
    }
    matrix
}

fn transpose(matrix: &mut [Transform], k: usize) {
    for (i, j) in (0..k).flat_map(|i| (0..i).map(move |j| (i, j))) {
        matrix.swap(i * k + j, j * k + i);
    }
}

fn encode_vector(backend: Backend, vector: &[Transform], bytes: &mut [u8]) {
    for (entry, bytes) in vector.iter().zip(bytes.as_chunks_mut::<384>().0) {
        entry.encode(backend, bytes);
    }
}

/// ByteDecode₁₂, refusing any coefficient of 3329 or more.
pub(super) fn decode_vector(backend: Backend, input: Input, bytes: &[u8]) -> Result<Vec<Transform>, Error> {
    let encoded = bytes.as_chunks::<384>().0;
    let (mut vector, mut too_large) = (vec![Transform::ZERO; encoded.len()], [0]);
    for (entry, bytes) in vector.iter_mut().zip(encoded) {
        too_large[0] |= entry.decode(backend, bytes);
    }
    // Public: it is zero for every valid key.
    declassify(&mut too_large);
    if too_large == [0] { Ok(vector) } else { Err(Error::Coefficient(input)) }
}

/// Algorithm 13, K-PKE.KeyGen.
pub(super) fn generate(set: MlKem, backend: Backend, d: &[u8], ek: &mut [u8]) -> (EncryptionKey, DecryptionKey) {
    let MlKem { k, eta1, .. } = set;
    let mut seeds = SecretBytes::<64>::ZERO;
    G.hash(backend, d, &[k as u8], &mut *seeds);
    // Public: ρ is part of the public key.
    declassify(&mut seeds[..32]);
    let (rho, sigma) = seeds.split_at(32);

    let mut noise = NoiseBytes::EMPTY;
    let mut a = expand_transposed(backend, k, rho, None, noise.jobs(sigma, core::iter::repeat_n(eta1, 2 * k)));
    let (mut sample, mut poly) = (noise.sampler(backend), Poly::ZERO);
    let (mut s, mut t) = (vec![Transform::ZERO; k], vec![Transform::ZERO; k]);
    for entry in s.iter_mut().chain(&mut t) {
        sample(eta1, &mut poly);
        entry.ntt(backend, &poly);
    }

    // t̂ ← Â ∘ ŝ + ê
    let mut by_s = vec![Multiplier::ZERO; k];
    by_s.iter_mut().zip(&s).for_each(|(multiplier, s)| multiplier.prepare(backend, s));
    transpose(&mut a, k);
    for (i, t) in t.iter_mut().enumerate() {
        t.add_product(backend, &a[i * k..][..k], &by_s);
    }
    transpose(&mut a, k);

    encode_vector(backend, &t, ek);
    ek[384 * k..].copy_from_slice(rho);
    (EncryptionKey { set, a_transposed: a, t }, DecryptionKey { set, s })
}

impl EncryptionKey {
    /// Lines 2 to 8 of Algorithm 14, with the modulus check.
    pub(super) fn parse(set: MlKem, backend: Backend, input: Input, ek: &[u8], rider: Job) -> Result<Self, Error> {
        let (t, rho) = ek.split_at(384 * set.k);
        let t = decode_vector(backend, input, t)?;
        Ok(Self { set, t, a_transposed: expand_transposed(backend, set.k, rho, Some(rider), core::iter::empty()) })
    }

    /// The rest of Algorithm 14, K-PKE.Encrypt.
    pub(super) fn encrypt(&self, backend: Backend, m: &[u8; 32], r: &[u8], c: &mut [u8], rider: Option<Job>) {
        let MlKem { k, eta1, du, dv } = self.set;
        let mut noise = NoiseBytes::EMPTY;
        let etas = core::iter::repeat_n(eta1, k).chain(core::iter::repeat_n(ETA2, k + 1));
        keccak::run(backend, rider.into_iter().chain(noise.jobs(r, etas)));
        let (mut sample, mut poly) = (noise.sampler(backend), Poly::ZERO);

        let (mut y, mut by_y) = (Transform::ZERO, vec![Multiplier::ZERO; k]);
        for multiplier in &mut by_y {
            sample(eta1, &mut poly);
            y.ntt(backend, &poly);
            multiplier.prepare(backend, &y);
        }

        // u ← NTT⁻¹(Âᵀ ∘ ŷ) + e₁
        let (c1, c2) = c.split_at_mut(32 * du as usize * k);
        for i in 0..k {
            sample(ETA2, &mut poly);
            poly.add_product(backend, &self.a_transposed[i * k..][..k], &by_y);
            poly.compress(backend, du, &mut c1[32 * du as usize * i..][..32 * du as usize]);
        }

        // v ← NTT⁻¹(t̂ᵀ ∘ ŷ) + e₂ + μ
        let mut v = Poly::ZERO;
        v.decompress(backend, 1, m);
        sample(ETA2, &mut poly);
        v.add_noise(backend, &poly);
        v.add_product(backend, &self.t, &by_y);
        v.compress(backend, dv, c2);
    }
}

impl DecryptionKey {
    pub(super) fn parse(set: MlKem, backend: Backend, dk: &[u8]) -> Result<Self, Error> {
        Ok(Self { set, s: decode_vector(backend, Input::SecretKey, dk)? })
    }

    pub(super) fn encode(&self, backend: Backend, dk: &mut [u8]) {
        encode_vector(backend, &self.s, dk);
    }

    /// Algorithm 15, K-PKE.Decrypt.
    pub(super) fn decrypt(&self, backend: Backend, c: &[u8]) -> SecretBytes<32> {
        let MlKem { k, du, dv, .. } = self.set;
        let (c1, c2) = c.split_at(32 * du as usize * k);
        let (mut poly, mut u, mut by_u) = (Poly::ZERO, Transform::ZERO, vec![Multiplier::ZERO; k]);
        for (i, multiplier) in by_u.iter_mut().enumerate() {
            poly.decompress(backend, du, &c1[32 * du as usize * i..][..32 * du as usize]);
            u.ntt(backend, &poly);
            multiplier.prepare(backend, &u);
        }

        // w ← v′ − NTT⁻¹(ŝᵀ ∘ NTT(u′))
        let mut m = SecretBytes::ZERO;
        poly.decompress(backend, dv, c2);
        poly.sub_product(backend, &self.s, &by_u);
        poly.compress(backend, 1, &mut *m);
        m
    }
}
