//! A C caller who makes every mistake that the contract allows.

use std::ffi::CStr;
use std::ptr;

use latkex_ffi::Status::{self, *};
use latkex_ffi::latkex_last_error;

use crate::choices::Choices;

const FILLER: u8 = 0xa5;
/// Bytes on each side of a buffer, which nothing may touch.
const FENCE: usize = 16;

/// A pointer and a length, either of which may be wrong.
pub struct Buffer {
    fenced: Vec<u8>,
    pub len: usize,
    right_len: usize,
    is_null: bool,
    is_output: bool,
}

impl Buffer {
    pub fn input(choices: &mut Choices, bytes: &[u8], right_len: usize) -> Self {
        let fenced = [&[FILLER; FENCE], bytes, &[FILLER; FENCE]].concat();
        Self { fenced, len: bytes.len(), right_len, is_null: choices.below(32) == 31, is_output: false }
    }

    pub fn output(choices: &mut Choices, right_len: usize) -> Self {
        let is_wrong = choices.below(32) == 31;
        let len = if is_wrong { choices.pick(&[0, right_len - 1, right_len + 1]) } else { right_len };
        Self { is_output: true, ..Self::input(choices, &vec![FILLER; len], right_len) }
    }

    /// Room for keys, whose length the caller chooses.
    pub fn keys(choices: &mut Choices) -> Self {
        let most = latkex_ffi::LATKEX_MAX_KEYS_LEN;
        let len = choices.pick(&[92, 1, 32, 33, 92, most, 0, most + 1]);
        Self { is_output: true, ..Self::input(choices, &vec![FILLER; len], len.clamp(1, most)) }
    }

    pub fn pointer(&mut self) -> *mut u8 {
        if self.is_null { ptr::null_mut() } else { self.fenced[FENCE..].as_mut_ptr() }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.fenced[FENCE..][..self.len]
    }
}

/// Checks a call's status against its buffers and against `allowed`, what the peer's message deserves. Tells whether it
/// succeeded.
pub fn succeeded(status: Status, allowed: &[Status], buffers: &[&Buffer]) -> bool {
    let mut mistakes = Vec::new();
    for buffer in buffers {
        mistakes.extend(buffer.is_null.then_some(LATKEX_NULL_POINTER));
        mistakes.extend((buffer.len != buffer.right_len).then_some(LATKEX_WRONG_LENGTH));
        let may_change = if buffer.is_output && status != LATKEX_OK { 0 } else { buffer.len };
        let mut untouched = buffer.fenced[..FENCE].iter().chain(&buffer.fenced[FENCE + may_change..]);
        assert!(untouched.all(|&byte| byte == FILLER), "a call that gave {status:?} wrote where it must not");
    }
    // A call that has both a mistake and a bad message may name either.
    let is_fair_refusal = status == LATKEX_REFUSED && allowed.contains(&status);
    let expected = if mistakes.is_empty() { allowed } else { &mistakes };
    assert!(expected.contains(&status) || is_fair_refusal, "{status:?} is none of {expected:?}");
    if status != LATKEX_OK {
        // SAFETY: the text ends in a zero byte, and lasts until the next call.
        let cause = unsafe { CStr::from_ptr(latkex_last_error()) }.to_str().unwrap();
        assert!(!cause.is_empty() && !cause.contains(char::is_control), "{cause:?}");
    }
    status == LATKEX_OK
}

/// The status for a message that the Rust interface accepts, or refuses.
pub fn verdict(is_accepted: bool) -> &'static [Status] {
    if is_accepted { &[LATKEX_OK] } else { &[LATKEX_REFUSED] }
}
