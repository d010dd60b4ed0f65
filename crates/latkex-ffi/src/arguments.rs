//! Checks of C's pointers and lengths. Each `unsafe fn` here relies on the contract in the crate's documentation.
//!
//! Outputs are written through raw pointers, after all the work is done. So they may be uninitialised, may overlap the
//! inputs, and stay as they were on failure.

use std::ffi::{CStr, CString, c_char};
use std::ops::RangeInclusive;
use std::ptr::{self, NonNull};
use std::slice;

use zeroize::Zeroizing;

use crate::LATKEX_MAX_KEYS_LEN;
use crate::status::{Result, Status};

fn non_null<T>(pointer: *const T, name: &str) -> Result<NonNull<T>> {
    NonNull::new(pointer.cast_mut()).ok_or_else(|| Status::LATKEX_NULL_POINTER.because(format!("{name} is null")))
}

fn check_length(len: usize, allowed: RangeInclusive<usize>, name: &str) -> Result {
    let wanted = match (*allowed.start(), *allowed.end()) {
        _ if allowed.contains(&len) => return Ok(()),
        (least, most) if least == most => least.to_string(),
        (least, most) => format!("{least} to {most}"),
    };
    Err(Status::LATKEX_WRONG_LENGTH.because(format!("the length of {name} is {len}, but should be {wanted}")))
}

pub unsafe fn borrow<'a, T>(pointer: *const T, name: &str) -> Result<&'a T> {
    // SAFETY: a pointer that is not null is valid, by the contract.
    Ok(unsafe { non_null(pointer, name)?.as_ref() })
}

pub unsafe fn input_within<'a, T>(
    pointer: *const T,
    len: usize,
    allowed: RangeInclusive<usize>,
    name: &str,
) -> Result<&'a [T]> {
    let pointer = non_null(pointer, name)?;
    check_length(len, allowed, name)?;
    // SAFETY: it is valid for `len` items, by the contract, and `len` is far below `isize::MAX`.
    Ok(unsafe { slice::from_raw_parts(pointer.as_ptr(), len) })
}

pub unsafe fn input<'a>(pointer: *const u8, len: usize, expected: usize, name: &str) -> Result<&'a [u8]> {
    // SAFETY: the same contract.
    unsafe { input_within(pointer, len, expected..=expected, name) }
}

/// Bytes that need no pointer if there are none.
pub unsafe fn input_up_to<'a>(pointer: *const u8, len: usize, most: usize, name: &str) -> Result<&'a [u8]> {
    // SAFETY: the same contract.
    if len == 0 { Ok(&[]) } else { unsafe { input_within(pointer, len, 0..=most, name) } }
}

/// A stored key in any form. Its parser knows the right length.
pub unsafe fn stored_key<'a>(pointer: *const u8, len: usize, name: &str) -> Result<&'a [u8]> {
    // SAFETY: the same contract.
    unsafe { input_within(pointer, len, 0..=latkex::key_file::LONGEST_FILE, name) }
}

pub unsafe fn array<'a, const N: usize>(pointer: *const u8, len: usize, name: &str) -> Result<&'a [u8; N]> {
    // SAFETY: the same contract.
    Ok(unsafe { input(pointer, len, N, name) }?.try_into().expect("the length is checked"))
}

pub unsafe fn text<'a>(pointer: *const c_char) -> Result<&'a str> {
    // SAFETY: a name ends in a zero byte, by the contract.
    let text = unsafe { CStr::from_ptr(non_null(pointer, "name")?.as_ptr()) };
    text.to_str().map_err(|_| Status::LATKEX_UNKNOWN_NAME.because("the name is not UTF-8"))
}

pub fn c_name(name: &str) -> CString {
    CString::new(name).expect("no scheme's name holds a zero byte")
}

/// A buffer of the caller's, to be filled.
pub struct Output(NonNull<u8>, usize);

impl Output {
    pub unsafe fn new(pointer: *mut u8, len: usize, expected: usize, name: &str) -> Result<Self> {
        let pointer = non_null(pointer, name)?;
        check_length(len, expected..=expected, name)?;
        Ok(Self(pointer, len))
    }

    pub fn write(self, bytes: impl AsRef<[u8]>) {
        assert_eq!(bytes.as_ref().len(), self.1);
        // SAFETY: `new` was promised room for this many bytes.
        unsafe { ptr::copy(bytes.as_ref().as_ptr(), self.0.as_ptr(), self.1) }
    }
}

/// A buffer of the caller's for keys, whose length the caller chooses.
pub struct KeysOutput(Output);

impl KeysOutput {
    pub unsafe fn new(pointer: *mut u8, len: usize, name: &str) -> Result<Self> {
        let pointer = non_null(pointer, name)?;
        check_length(len, 1..=LATKEX_MAX_KEYS_LEN, name)?;
        Ok(Self(Output(pointer, len)))
    }

    /// `derive` fills a buffer of ours, which is copied out only if it succeeds.
    pub fn fill(self, derive: impl FnOnce(&mut [u8]) -> Result) -> Result {
        let Self(output @ Output(_, len)) = self;
        let mut keys = Zeroizing::new(vec![0; len]);
        derive(&mut keys)?;
        output.write(keys);
        Ok(())
    }
}

/// A variable of the caller's, to be set.
pub struct Slot<T>(NonNull<T>);

impl<T> Slot<T> {
    pub unsafe fn new(pointer: *mut T, name: &str) -> Result<Self> {
        non_null(pointer, name).map(Self)
    }

    pub fn set(&self, value: T) {
        // SAFETY: `new` was promised a valid pointer.
        unsafe { self.0.write(value) }
    }
}

impl<T> Slot<*mut T> {
    /// For a new handle, which is null until `give`.
    pub unsafe fn for_handle(pointer: *mut *mut T, name: &str) -> Result<Self> {
        // SAFETY: the same contract.
        unsafe { Self::new(pointer, name) }.inspect(|slot| slot.set(ptr::null_mut()))
    }

    pub fn give(self, object: T) {
        self.set(Box::into_raw(Box::new(object)));
    }
}

/// Takes a handle away from the caller, whose variable becomes null, so that it can't be used twice.
pub unsafe fn consume<T>(variable: *mut *mut T, name: &str) -> Result<Box<T>> {
    // SAFETY: the variable is valid, and holds null or a live handle from `give`, by the contract.
    unsafe {
        let handle = non_null(variable, name)?.replace(ptr::null_mut());
        Ok(Box::from_raw(non_null(handle, &format!("*{name}, which can be used only once,"))?.as_ptr()))
    }
}

pub unsafe fn free<T>(handle: *mut T) {
    if !handle.is_null() {
        // SAFETY: it is a live handle from `give`, by the contract.
        drop(unsafe { Box::from_raw(handle) });
    }
}
