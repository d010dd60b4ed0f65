//! What must be said beside a scheme's strength.

use latkex::{Claim, Kem, Status};
use serde_json::{Value, json};

pub const NOTE: &str =
    "Quantum bits are as in `latkex estimate`: the core-SVP cost in the `core` model, or the secret's length if less.";

pub const PRIVATE_GROUPS: &str =
    "FrodoKEM's hybrids and TLS groups are not standards: their code points are oqs-provider's private ones";

/// Whether the scheme is fit for production, but has a TLS code point from the range for private use.
pub fn has_private_group(kem: &Kem) -> bool {
    kem.status().is_for_production() && kem.tls_group().is_some_and(|group| (0xFE00..=0xFEFF).contains(&group.code))
}

/// What the scheme's designers say of it, for a report.
pub fn claim(kem: &Kem) -> Option<Value> {
    let Claim { classical_bits, quantum_bits } = kem.strength()?.claim?;
    Some(json!({"classical_bits": classical_bits, "quantum_bits": quantum_bits}))
}

/// A hybrid's lattice part, or else the scheme itself.
pub fn lattice_part(kem: &Kem) -> Kem {
    kem.hybrid().map_or_else(|| kem.clone(), |hybrid| hybrid.lattice.clone())
}

/// Sentences about the scheme, without their full stops.
pub fn cautions(kem: &Kem) -> Vec<String> {
    let lattice = lattice_part(kem);
    let mut cautions = Vec::new();
    if lattice.tls_group().is_some_and(|group| group.security_bits < 128) {
        cautions.push(format!("{lattice} falls far short of the 128 bits that it was designed for"));
    }
    if kem.status() == Status::Private {
        cautions.push(PRIVATE_GROUPS.into());
    }
    if let Some(Claim { classical_bits, quantum_bits }) = kem.strength().and_then(|strength| strength.claim) {
        cautions.push(format!(
            "For {lattice}, the designers' claim is {classical_bits} classical and {quantum_bits} quantum bits, by \
             another model. Hybrid attacks can only lower our figures"
        ));
    }
    cautions
}
