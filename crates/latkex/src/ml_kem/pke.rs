//! K-PKE (FIPS 203, section 5).
//!
//! Keys are filled in place, so that no copy of one is left behind. Some functions take a `rider`: an unrelated hash of
//! the caller's, computed in a lane that would otherwise be idle.

use super::MlKem;
use crate::{Error, Input};
use core::iter::repeat_n;
use latkex_kernels::Backend;
use latkex_kernels::keccak::{self, Job, SHA3_512 as G, SHAKE128 as XOF, SHAKE256 as PRF};
use latkex_kernels::ml_kem::{Multiplier, Poly, SLACK, Transform, UNIFORM_BYTES};
use latkex_kernels::secret::{SecretBytes, declassify};

const ETA2: usize = 2;

/// `PAIRS[i][j]` is i ‖ j, for hash jobs to borrow.
static PAIRS: [[[u8; 2]; 4]; 4] = {
    const fn row(i: u8) -> [[u8; 2]; 4] {
        [[i, 0], [i, 1], [i, 2], [i, 3]]
    }
    [row(0), row(1), row(2), row(3)]
};

pub(super) struct EncryptionKey<const K: usize> {
    a_transposed: [[Transform; K]; K],
    t: [Transform; K],
}

pub(super) struct DecryptionKey<const K: usize> {
    s: [Transform; K],
}

/// The outputs of PRF(σ, 0), PRF(σ, 1), …, nine at most, and then bytes that a sampler may read past the end.
struct NoiseBytes(SecretBytes<{ 9 * 128 + SLACK }>);

impl NoiseBytes {
    const EMPTY: Self = Self(SecretBytes::ZERO);

    /// The jobs that make one output for each η.
    fn jobs<'a>(&'a mut self, sigma: &'a [u8], etas: impl Iterator<Item = usize>) -> impl Iterator<Item = Job<'a>> {
        let (mut rest, counters) = (&mut self.0[..], &[[0], [1], [2], [3], [4], [5], [6], [7], [8]]);
        etas.zip(counters).map_while(move |(eta, n)| Some(PRF.job(sigma, n, rest.split_off_mut(..64 * eta)?)))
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

fn encode_vector(backend: Backend, vector: &[Transform], bytes: &mut [u8]) {
    for (entry, bytes) in vector.iter().zip(bytes.as_chunks_mut::<384>().0) {
        entry.encode(backend, bytes);
    }
}

/// ByteDecode₁₂, refusing any coefficient of 3329 or more.
pub(super) fn decode_vector(
    backend: Backend,
    input: Input,
    bytes: &[u8],
    vector: &mut [Transform],
) -> Result<(), Error> {
    let mut too_large = [0];
    for (entry, bytes) in vector.iter_mut().zip(bytes.as_chunks::<384>().0) {
        too_large[0] |= entry.decode(backend, bytes);
    }
    // Public: it is zero for every valid key.
    declassify(&mut too_large);
    if too_large == [0] { Ok(()) } else { Err(Error::Coefficient(input)) }
}

impl<const K: usize> EncryptionKey<K> {
    pub(super) const EMPTY: Self = Self { a_transposed: [const { [Transform::ZERO; K] }; K], t: [Transform::ZERO; K] };

    /// Algorithm 13, K-PKE.KeyGen.
    pub(super) fn generate(&mut self, backend: Backend, d: &[u8], dk: &mut DecryptionKey<K>, ek: &mut [u8]) {
        let mut seeds = SecretBytes::<64>::ZERO;
        G.hash(backend, d, &[K as u8], &mut *seeds);
        // Public: ρ is part of the public key.
        declassify(&mut seeds[..32]);
        let (rho, sigma) = seeds.split_at(32);

        let mut noise = NoiseBytes::EMPTY;
        self.expand(backend, rho, None, noise.jobs(sigma, repeat_n(MlKem::<K>::ETA1, 2 * K)));
        let (mut sample, mut poly) = (noise.sampler(backend), Poly::ZERO);
        for entry in dk.s.iter_mut().chain(&mut self.t) {
            sample(MlKem::<K>::ETA1, &mut poly);
            entry.ntt(backend, &poly);
        }

        // t̂ ← Â ∘ ŝ + ê
        let mut by_s = [Multiplier::ZERO; K];
        by_s.iter_mut().zip(&dk.s).for_each(|(multiplier, s)| multiplier.prepare(backend, s));
        for (i, t) in self.t.iter_mut().enumerate() {
            t.add_product(backend, &self.a_transposed.each_ref().map(|row| &row[i]), &by_s);
        }

        encode_vector(backend, &self.t, ek);
        ek[384 * K..].copy_from_slice(rho);
    }

    /// Lines 2 to 8 of Algorithm 14, with the modulus check.
    pub(super) fn parse(&mut self, backend: Backend, input: Input, ek: &[u8], rider: Job) -> Result<(), Error> {
        decode_vector(backend, input, ek, &mut self.t)?;
        self.expand(backend, &ek[384 * K..], Some(rider), core::iter::empty());
        Ok(())
    }

    /// Sets entry (i, j) of Âᵀ to SampleNTT(ρ ‖ i ‖ j). The jobs of `first` and `last` run in the same batch.
    fn expand<'a>(
        &mut self,
        backend: Backend,
        rho: &[u8],
        first: Option<Job<'a>>,
        last: impl Iterator<Item = Job<'a>>,
    ) {
        let pair = |entry: usize| &PAIRS[entry / K][entry % K];
        let mut streams = [[[0; UNIFORM_BYTES + SLACK]; K]; K];
        let streams = streams.as_flattened_mut();
        let entries = streams.iter_mut().enumerate().map(|(at, out)| XOF.job(rho, pair(at), &mut out[..UNIFORM_BYTES]));
        // The identity maps let the callers' jobs take on the shorter lifetime of ours.
        #[allow(clippy::map_identity)]
        keccak::run(backend, first.into_iter().map(|job| job).chain(entries).chain(last.map(|job| job)));
        for (at, entry) in self.a_transposed.as_flattened_mut().iter_mut().enumerate() {
            entry.sample_vartime(backend, rho, pair(at), &streams[at]);
        }
    }

    /// The rest of Algorithm 14, K-PKE.Encrypt.
    pub(super) fn encrypt(&self, backend: Backend, m: &[u8; 32], r: &[u8], mut c: &mut [u8], rider: Option<Job>) {
        let (eta1, du, mut noise) = (MlKem::<K>::ETA1, MlKem::<K>::DU, NoiseBytes::EMPTY);
        keccak::run(backend, rider.into_iter().chain(noise.jobs(r, repeat_n(eta1, K).chain(repeat_n(ETA2, K + 1)))));
        let (mut sample, mut poly) = (noise.sampler(backend), Poly::ZERO);

        let (mut y, mut by_y) = (Transform::ZERO, [Multiplier::ZERO; K]);
        for multiplier in &mut by_y {
            sample(eta1, &mut poly);
            y.ntt(backend, &poly);
            multiplier.prepare(backend, &y);
        }

        // u ← NTT⁻¹(Âᵀ ∘ ŷ) + e₁
        for row in &self.a_transposed {
            let c1;
            (c1, c) = c.split_at_mut(32 * du as usize);
            sample(ETA2, &mut poly);
            poly.add_product(backend, &row.each_ref(), &by_y);
            poly.compress(backend, du, c1);
        }

        // v ← NTT⁻¹(t̂ᵀ ∘ ŷ) + e₂ + μ
        let mut v = Poly::ZERO;
        v.decompress(backend, 1, m);
        sample(ETA2, &mut poly);
        v.add_noise(backend, &poly);
        v.add_product(backend, &self.t.each_ref(), &by_y);
        v.compress(backend, MlKem::<K>::DV, c);
    }
}

impl<const K: usize> DecryptionKey<K> {
    pub(super) const EMPTY: Self = Self { s: [Transform::ZERO; K] };

    pub(super) fn parse(&mut self, backend: Backend, dk: &[u8]) -> Result<(), Error> {
        decode_vector(backend, Input::SecretKey, dk, &mut self.s)
    }

    pub(super) fn encode(&self, backend: Backend, dk: &mut [u8]) {
        encode_vector(backend, &self.s, dk);
    }

    /// Algorithm 15, K-PKE.Decrypt.
    pub(super) fn decrypt(&self, backend: Backend, mut c: &[u8]) -> SecretBytes<32> {
        let (mut poly, mut u, mut by_u) = (Poly::ZERO, Transform::ZERO, [Multiplier::ZERO; K]);
        for multiplier in &mut by_u {
            let c1;
            (c1, c) = c.split_at(32 * MlKem::<K>::DU as usize);
            poly.decompress(backend, MlKem::<K>::DU, c1);
            u.ntt(backend, &poly);
            multiplier.prepare(backend, &u);
        }

        // w ← v′ − NTT⁻¹(ŝᵀ ∘ NTT(u′))
        let mut m = SecretBytes::ZERO;
        poly.decompress(backend, MlKem::<K>::DV, c);
        poly.sub_product(backend, &self.s.each_ref(), &by_u);
        poly.compress(backend, 1, &mut *m);
        m
    }
}
