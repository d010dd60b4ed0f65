//! The marks of memory.

use std::{io, ptr};

use anyhow::{Result, ensure};

/// A bit for each byte that a process can address. The system provides only the pages that are used.
pub struct Shadow(*mut u8);

impl Shadow {
    const ADDRESSES: u64 = 1 << 47;

    pub fn new() -> Result<Self> {
        let length = Self::ADDRESSES as usize / 8 + size_of::<u128>();
        let kind = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: the system chooses the place.
        let start = unsafe { libc::mmap(ptr::null_mut(), length, libc::PROT_READ | libc::PROT_WRITE, kind, -1, 0) };
        ensure!(start != libc::MAP_FAILED, "cannot reserve 16 TiB of addresses: {}", io::Error::last_os_error());
        Ok(Self(start.cast()))
    }

    /// The bits from `address` on, and the first one's place among them.
    fn window(&self, address: u64) -> (*mut u128, u64) {
        assert!(address < Self::ADDRESSES, "the code is about to use the address {address:#x}");
        (self.0.wrapping_add(address as usize / 8).cast(), address % 8)
    }

    /// The marks of the 64 bytes from `address` on.
    pub fn read(&self, address: u64) -> u64 {
        let (window, shift) = self.window(address);
        // SAFETY: every window is inside the mapping.
        (unsafe { window.read_unaligned() } >> shift) as u64
    }

    /// Sets the marks of those of the 64 bytes from `address` on that have a bit in `bytes`.
    pub fn write(&mut self, address: u64, bytes: u64, marks: u64) {
        let (window, shift) = self.window(address);
        let [bytes, marks] = [bytes, marks & bytes].map(|bits| u128::from(bits) << shift);
        // SAFETY: as above.
        unsafe { window.write_unaligned(window.read_unaligned() & !bytes | marks) };
    }
}

// SAFETY: the mapping has one owner.
unsafe impl Send for Shadow {}
