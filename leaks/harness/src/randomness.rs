//! The secrets of a case. On Linux this program has its own `getrandom` in the place of libc's, so that it chooses and
//! records all that the library, the C API or the provider draws, and can make any draw fail.

use std::cell::RefCell;
use std::convert::Infallible;

use latkex::rand_core::{Rng, TryCryptoRng, TryRng, utils::fill_bytes_via_next_word};
use latkex_kernels::checker::{classify, start_marking_secrets};

/// SplitMix64, so that runs repeat. It is no cryptographic generator. To Valgrind, its bytes are secret.
#[derive(Clone)]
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
    pub(crate) rng: Seeded,
    /// The bits that may be set in all but the last bytes of each piece of a draw.
    mask: u8,
    /// Every draw, end to end.
    bytes: Vec<u8>,
    /// The length of each.
    lengths: Vec<usize>,
    /// The number of the draw that fails, once it has filled its buffer.
    pub(crate) failing_draw: Option<usize>,
}

thread_local! {
    static CURRENT: RefCell<Option<Source>> = const { RefCell::new(None) };
}

impl Source {
    /// The room for the record is taken here, so that it does not count as a case's own memory.
    pub fn new(seed: u64) -> Self {
        let (bytes, lengths) = (Vec::with_capacity(1 << 16), Vec::with_capacity(256));
        Self { rng: Seeded(seed), mask: 0xff, bytes, lengths, failing_draw: None }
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

    pub(crate) fn draw_count(&self) -> usize {
        self.lengths.len()
    }

    /// Answers this thread's calls while `work` runs.
    pub(crate) fn supply(self, work: impl FnOnce()) -> Self {
        CURRENT.set(Some(self));
        work();
        CURRENT.take().expect("the source stays in place")
    }

    /// Tells whether the draw succeeds.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    fn draw(&mut self, bytes: &mut [u8]) -> bool {
        /// One draw may hold several secrets, and a shared secret of all zeros is refused.
        const PIECE: usize = 32;
        const KEPT: usize = 3;
        self.rng.fill_bytes(bytes);
        // Without a branch, because this is traced too.
        for piece in bytes.rchunks_mut(PIECE) {
            piece.iter_mut().rev().skip(KEPT).for_each(|byte| *byte &= self.mask);
        }
        let fails = self.failing_draw == Some(self.draw_count());
        self.bytes.extend_from_slice(bytes);
        self.lengths.push(bytes.len());
        !fails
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
            let bytes = unsafe {
                buffer.write_bytes(0, length);
                std::slice::from_raw_parts_mut(buffer, length)
            };
            if source.draw(bytes) {
                return length as isize;
            }
            // SAFETY: it is this thread's own `errno`.
            unsafe { *libc::__errno_location() = libc::EIO };
            -1
        }
        // SAFETY: the caller's own arguments.
        _ => unsafe { libc::syscall(libc::SYS_getrandom, buffer, length, flags) as isize },
    })
}
