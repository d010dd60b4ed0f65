//! The secrets of a case. On Linux this program has its own `getrandom` in the place of libc's, so that it chooses and
//! records all that the library, the C API or the provider draws.

use std::cell::RefCell;
use std::convert::Infallible;

use latkex::rand_core::{Rng, TryCryptoRng, TryRng, utils::fill_bytes_via_next_word};
use latkex_kernels::checker::{classify, start_marking_secrets};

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
        start_marking_secrets();
        classify(&mut word);
        Ok(word[0])
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        fill_bytes_via_next_word(bytes, || self.try_next_u64())
    }
}

impl TryCryptoRng for Seeded {}

/// What answers `getrandom` during the steps of one run.
pub struct Source {
    rng: Seeded,
    /// The bits that may be set in all but the last bytes of each piece of a draw.
    mask: u8,
    /// Every draw, end to end.
    bytes: Vec<u8>,
    /// The length of each.
    lengths: Vec<usize>,
}

thread_local! {
    static CURRENT: RefCell<Option<Source>> = const { RefCell::new(None) };
}

impl Source {
    /// The room for the record is taken here, so that it does not count as a case's own memory.
    pub fn new(seed: u64) -> Self {
        Self { rng: Seeded(seed), mask: 0xff, bytes: Vec::with_capacity(1 << 16), lengths: Vec::with_capacity(64) }
    }

    /// Gives secrets with long runs of zeros, on which arithmetic that takes short cuts would take them.
    pub fn sparse(seed: u64) -> Self {
        Self { mask: 0, ..Self::new(seed) }
    }

    /// Each draw so far.
    pub fn draws(&self) -> impl Iterator<Item = &[u8]> {
        let mut rest = &self.bytes[..];
        self.lengths.iter().map_while(move |&length| rest.split_off(..length))
    }

    /// Answers this thread's calls while `work` runs.
    pub(crate) fn supply(self, work: impl FnOnce()) -> Self {
        CURRENT.set(Some(self));
        work();
        CURRENT.take().expect("the source stays in place")
    }

    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    fn draw(&mut self, bytes: &mut [u8]) {
        /// One draw may hold several secrets, and a shared secret of all zeros is refused.
        const PIECE: usize = 32;
        const KEPT: usize = 3;
        self.rng.fill_bytes(bytes);
        // Without a branch, because this is traced too.
        for piece in bytes.rchunks_mut(PIECE) {
            piece.iter_mut().rev().skip(KEPT).for_each(|byte| *byte &= self.mask);
        }
        self.bytes.extend_from_slice(bytes);
        self.lengths.push(bytes.len());
    }
}

/// # Safety
///
/// As getrandom(2): `buffer` has room for `length` bytes.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
#[unsafe(no_mangle)]
unsafe extern "C" fn getrandom(buffer: *mut u8, length: usize, flags: u32) -> isize {
    CURRENT.with_borrow_mut(|source| match source {
        Some(source) if length > 0 => {
            // SAFETY: the caller's promise. Zeroing comes first, because the bytes may be uninitialised.
            source.draw(unsafe {
                buffer.write_bytes(0, length);
                std::slice::from_raw_parts_mut(buffer, length)
            });
            length as isize
        }
        // SAFETY: the caller's own arguments.
        _ => unsafe { libc::syscall(libc::SYS_getrandom, buffer, length, flags) as isize },
    })
}
