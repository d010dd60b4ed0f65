//! The structures and numbers of `<openssl/core.h>` and `<openssl/core_dispatch.h>`, which are stable across versions.

use std::ffi::{c_char, c_int, c_void};
use std::ptr::null;

use crate::params::Param;

pub const OPERATION_KEYMGMT: c_int = 10;
pub const OPERATION_KEM: c_int = 14;

pub const SELECT_PRIVATE_KEY: c_int = 0x01;
pub const SELECT_PUBLIC_KEY: c_int = 0x02;
pub const SELECT_KEY_PAIR: c_int = SELECT_PRIVATE_KEY | SELECT_PUBLIC_KEY;

/// `OSSL_CALLBACK`.
pub type Callback = unsafe extern "C" fn(params: *const Param<'_>, argument: *mut c_void) -> c_int;

/// `OSSL_DISPATCH` and `OSSL_ITEM`: a number, and the function or text that it stands for.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Entry {
    pub id: c_int,
    pub pointer: *const c_void,
}

// SAFETY: an entry points to code or to constant text.
unsafe impl Sync for Entry {}

impl Entry {
    pub const END: Self = Self { id: 0, pointer: null() };
}

/// A dispatch table: `number => function` pairs, and the entry that ends it.
macro_rules! dispatch {
    ($($id:literal => $function:expr),* $(,)?) => {
        &[$($crate::abi::Entry { id: $id, pointer: $function as *const ::std::ffi::c_void },)* $crate::abi::Entry::END]
    };
}
pub(crate) use dispatch;

/// `OSSL_ALGORITHM`.
#[repr(C)]
pub struct Algorithm {
    pub names: *const c_char,
    pub properties: *const c_char,
    pub functions: *const Entry,
    pub description: *const c_char,
}

impl Algorithm {
    pub const END: Self = Self { names: null(), properties: null(), functions: null(), description: null() };
}

/// Frees an object that was handed to OpenSSL as a box.
pub unsafe extern "C" fn free<T>(object: Option<Box<T>>) {
    // No destructor of ours panics, and nobody could be told if one did.
    let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| drop(object)));
}
