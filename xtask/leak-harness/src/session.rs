//! What a case is given: secret randomness, and a place to say which results are secret and which public.

use std::convert::Infallible;
use std::ops::Range;

use latkex::Kem;
use latkex::rand_core::{TryCryptoRng, TryRng, utils::fill_bytes_via_next_word};
use latkex_kernels::secret::{classify, declassify_choice, equal, is_classified};

/// SplitMix64, so that runs repeat. It is no cryptographic generator. To Valgrind, its bytes are secret.
pub struct Seeded(pub u64);

impl Seeded {
    /// The next word, which Valgrind takes to be public.
    pub fn word(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let word = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let word = (word ^ (word >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        word ^ (word >> 31)
    }
}

impl TryRng for Seeded {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        self.try_next_u64().map(|word| word as u32)
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        let mut word = [self.word()];
        classify(&mut word);
        Ok(word[0])
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        fill_bytes_via_next_word(bytes, || self.try_next_u64())
    }
}

impl TryCryptoRng for Seeded {}

/// One run of one case.
pub struct Session {
    /// The source of every secret.
    pub rng: Seeded,
    /// Every message sent so far, end to end.
    pub sent: Vec<u8>,
    /// The lattice public keys among them: the scheme, and the place in `sent`.
    pub keys: Vec<(Kem, Range<usize>)>,
}

impl Session {
    /// The room for messages is taken here, so that it does not count as a case's own memory.
    pub fn new(seed: u64) -> Self {
        Self { rng: Seeded(seed), sent: Vec::with_capacity(1 << 18), keys: Vec::with_capacity(16) }
    }

    /// Notes a message that the peer sees. The library must have declared it public.
    pub fn send(&mut self, message: &[u8]) {
        assert_ne!(is_classified(message), Some(true), "a message is still secret to Valgrind");
        self.sent.extend_from_slice(message);
    }

    /// [`Session::send`] for a public key of `kem`.
    pub fn send_key(&mut self, kem: &Kem, public: &[u8]) {
        let (lattice, before) = match kem.hybrid() {
            Some(hybrid) => (hybrid.lattice, if hybrid.curve_first { hybrid.curve.share_len() } else { 0 }),
            None => (kem.clone(), 0),
        };
        let start = self.sent.len() + before;
        let place = start..start + lattice.public_key_len();
        self.keys.push((lattice, place));
        self.send(public);
    }

    /// Whether two secrets are equal. Both must still be secret to Valgrind, or its silence would prove nothing.
    pub fn same(&self, ours: &[u8], theirs: &[u8]) -> bool {
        for part in ours.chunks(8).chain(theirs.chunks(8)) {
            assert_ne!(is_classified(part), Some(false), "a secret was declared public on its way here");
        }
        declassify_choice(equal(ours, theirs))
    }
}
