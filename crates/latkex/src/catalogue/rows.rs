//! The rows of the catalogue. Names and code points are a public contract.

use super::Status::{Research, Standard, Weak};
use super::{Body, Entry, Status, Strength, TlsGroup};
use crate::hybrid::Curve::{self, P256, P384, X25519};
use crate::hybrid::Pairing;
use crate::ml_kem;
use crate::scheme::Scheme;

const CORE_SVP: &str = "core-SVP";
const DESIGNERS: &str = "designers' estimate";

pub(crate) const ML_KEM_512: Entry =
    row("ML-KEM-512", Standard, &ml_kem::ML_KEM_512).strength(118, 107, CORE_SVP).group("MLKEM512", 0x0200, 128);
pub(crate) const ML_KEM_768: Entry =
    row("ML-KEM-768", Standard, &ml_kem::ML_KEM_768).strength(183, 166, CORE_SVP).group("MLKEM768", 0x0201, 192);
pub(crate) const ML_KEM_1024: Entry =
    row("ML-KEM-1024", Standard, &ml_kem::ML_KEM_1024).strength(256, 232, CORE_SVP).group("MLKEM1024", 0x0202, 256);

/// The default comes first.
pub(crate) static CATALOGUE: &[&Entry] = &[
    &hybrid("X25519MLKEM768", 0x11ec, X25519, &ML_KEM_768).lattice_first(),
    &hybrid("SecP256r1MLKEM768", 0x11eb, P256, &ML_KEM_768),
    &hybrid("SecP384r1MLKEM1024", 0x11ed, P384, &ML_KEM_1024),
    &ML_KEM_512,
    &ML_KEM_768,
    &ML_KEM_1024,
];

const fn row(name: &'static str, status: Status, scheme: &'static dyn Scheme) -> Entry {
    Entry { name, status, body: Body::Alone(scheme), strength: None, tls: None, tls_security_bits: 0 }
}

/// A hybrid is as strong as its stronger part.
const fn hybrid(name: &'static str, code: u16, curve: Curve, lattice: &'static Entry) -> Entry {
    let (classical, post_quantum) = (curve.security_bits(), lattice.tls_security_bits);
    let body = Body::Paired(Pairing { curve, lattice, curve_first: true });
    Entry { name, body, ..*lattice }.group(name, code, if classical > post_quantum { classical } else { post_quantum })
}

impl Entry {
    const fn strength(self, classical_bits: u16, quantum_bits: u16, basis: &'static str) -> Self {
        Self { strength: Some(Strength { classical_bits, quantum_bits, basis }), ..self }
    }

    const fn group(self, name: &'static str, code: u16, tls_security_bits: u16) -> Self {
        Self { tls: Some(TlsGroup { code, name }), tls_security_bits, ..self }
    }

    const fn lattice_first(mut self) -> Self {
        if let Body::Paired(pairing) = &mut self.body {
            pairing.curve_first = false;
        }
        self
    }
}
