//! Branches that a secret reaches and does not steer. They are in dependencies, which cannot call `declassify`.

use super::compare::{Evidence, Fault};
use super::effects::Sink;

/// Modules, and the ends of their functions' names.
const HARMLESS: [(&str, &[&str]); 3] = [
    // Whether a scalar is in range. If not, a random candidate is thrown away.
    ("graviola::mid::", &["::from_bytes", "::from_bytes_checked"]),
    // Whether the result is on the curve, which it always is.
    ("graviola::mid::", &["::public_point", "::public_key_uncompressed", "::diffie_hellman", "::on_curve"]),
    // Whether the scalar has a next bit: `Option<bool>` is one byte. Valgrind, which marks single bits, runs this code.
    ("&curve25519_dalek::montgomery::", &["Scalar::mul"]),
];

/// The runs must still take such a branch alike.
pub fn is_harmless(fault: &Fault) -> bool {
    let function = &fault.location.function;
    let is_listed = HARMLESS
        .iter()
        .any(|(module, names)| function.starts_with(module) && names.iter().any(|name| function.ends_with(name)));
    is_listed && fault.evidence == Evidence::Taint && fault.sink == Sink::Branch
}
