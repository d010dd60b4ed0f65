//! The rows of the catalogue. Names and code points are a public contract.

use super::Status::{Research, Standard, Weak};
use super::{Body, Entry, Status, Strength, TlsGroup};
use crate::frodo::{exchange as frodo, kem as frodo_kem};
use crate::hybrid::Curve::{self, P256, P384, X25519};
use crate::hybrid::Pairing;
use crate::scheme::Scheme;
use crate::{bcns15, ml_kem, newhope, ntru};

const CORE_SVP: &str = "core-SVP";
const FRODO_MODEL: &str = "core-SVP with Frodo's cost model";
const DESIGNERS: &str = "designers' estimate";

pub(crate) const ML_KEM_512: Entry =
    row("ML-KEM-512", Standard, &ml_kem::ML_KEM_512).strength(118, 107, CORE_SVP).group("MLKEM512", 0x0200, 128);
pub(crate) const ML_KEM_768: Entry =
    row("ML-KEM-768", Standard, &ml_kem::ML_KEM_768).strength(183, 166, CORE_SVP).group("MLKEM768", 0x0201, 192);
pub(crate) const ML_KEM_1024: Entry =
    row("ML-KEM-1024", Standard, &ml_kem::ML_KEM_1024).strength(256, 232, CORE_SVP).group("MLKEM1024", 0x0202, 256);

pub(crate) const FRODO_640_AES: Entry = row("FrodoKEM-640-AES", Standard, &frodo_kem::FRODO_640_AES)
    .strength(149, 136, FRODO_MODEL)
    .group("frodo640aes", 0xfe23, 128);
const EFRODO_640_AES: Entry =
    Entry { name: "eFrodoKEM-640-AES", body: Body::Alone(&frodo_kem::FRODO_640_AES.ephemeral()), ..FRODO_640_AES }
        .group("efrodo640aes", 0xfe00, 128);
pub(crate) const FRODO_640_SHAKE: Entry = row("FrodoKEM-640-SHAKE", Standard, &frodo_kem::FRODO_640_SHAKE)
    .strength(149, 136, FRODO_MODEL)
    .group("frodo640shake", 0xfe26, 128);
const EFRODO_640_SHAKE: Entry = Entry {
    name: "eFrodoKEM-640-SHAKE",
    body: Body::Alone(&frodo_kem::FRODO_640_SHAKE.ephemeral()),
    ..FRODO_640_SHAKE
}
.group("efrodo640shake", 0xfe03, 128);
pub(crate) const FRODO_976_AES: Entry = row("FrodoKEM-976-AES", Standard, &frodo_kem::FRODO_976_AES)
    .strength(214, 195, FRODO_MODEL)
    .group("frodo976aes", 0xfe29, 192);
const EFRODO_976_AES: Entry =
    Entry { name: "eFrodoKEM-976-AES", body: Body::Alone(&frodo_kem::FRODO_976_AES.ephemeral()), ..FRODO_976_AES }
        .group("efrodo976aes", 0xfe06, 192);
pub(crate) const FRODO_976_SHAKE: Entry = row("FrodoKEM-976-SHAKE", Standard, &frodo_kem::FRODO_976_SHAKE)
    .strength(214, 195, FRODO_MODEL)
    .group("frodo976shake", 0xfe2c, 192);
const EFRODO_976_SHAKE: Entry = Entry {
    name: "eFrodoKEM-976-SHAKE",
    body: Body::Alone(&frodo_kem::FRODO_976_SHAKE.ephemeral()),
    ..FRODO_976_SHAKE
}
.group("efrodo976shake", 0xfe09, 192);
pub(crate) const FRODO_1344_AES: Entry = row("FrodoKEM-1344-AES", Standard, &frodo_kem::FRODO_1344_AES)
    .strength(279, 254, FRODO_MODEL)
    .group("frodo1344aes", 0xfe2f, 256);
const EFRODO_1344_AES: Entry =
    Entry { name: "eFrodoKEM-1344-AES", body: Body::Alone(&frodo_kem::FRODO_1344_AES.ephemeral()), ..FRODO_1344_AES }
        .group("efrodo1344aes", 0xfe0c, 256);
pub(crate) const FRODO_1344_SHAKE: Entry = row("FrodoKEM-1344-SHAKE", Standard, &frodo_kem::FRODO_1344_SHAKE)
    .strength(279, 254, FRODO_MODEL)
    .group("frodo1344shake", 0xfe31, 256);
const EFRODO_1344_SHAKE: Entry = Entry {
    name: "eFrodoKEM-1344-SHAKE",
    body: Body::Alone(&frodo_kem::FRODO_1344_SHAKE.ephemeral()),
    ..FRODO_1344_SHAKE
}
.group("efrodo1344shake", 0xfe0e, 256);

/// 112 bits is the least that Debian's default security level lets TLS use. The paper claims more, and core-SVP less.
const BCNS15: Entry = row("bcns15", Research, &bcns15::BCNS15).strength(86, 78, CORE_SVP).group("bcns15", 0xfe80, 112);
const NEWHOPE_2015: Entry =
    row("newhope2015", Research, &newhope::NEWHOPE_2015).strength(271, 246, CORE_SVP).group("newhope2015", 0xfe84, 192);
const NEWHOPE_2016: Entry =
    row("newhope2016", Research, &newhope::NEWHOPE_2016).strength(281, 255, CORE_SVP).group("newhope2016", 0xfe88, 192);
const FRODO_RECOMMENDED: Entry = row("frodo-recommended", Research, &frodo::RECOMMENDED)
    .strength(144, 130, DESIGNERS)
    .group("frodo-recommended", 0xfe8c, 128);
const FRODO_PARANOID: Entry = row("frodo-paranoid", Research, &frodo::PARANOID).strength(177, 161, DESIGNERS).group(
    "frodo-paranoid",
    0xfe90,
    128,
);
pub(crate) const EES443EP1: Entry =
    row("ees443ep1", Research, &ntru::EES443EP1).strength(128, 128, DESIGNERS).group("ees443ep1", 0xfe94, 128);
pub(crate) const EES743EP1: Entry =
    row("ees743ep1", Research, &ntru::EES743EP1).strength(256, 128, DESIGNERS).group("ees743ep1", 0xfe98, 192);

/// The default comes first.
pub(crate) static CATALOGUE: &[&Entry] = &[
    &hybrid("X25519MLKEM768", 0x11ec, X25519, &ML_KEM_768).lattice_first(),
    &hybrid("SecP256r1MLKEM768", 0x11eb, P256, &ML_KEM_768),
    &hybrid("SecP384r1MLKEM1024", 0x11ed, P384, &ML_KEM_1024),
    &ML_KEM_512,
    &ML_KEM_768,
    &ML_KEM_1024,
    &FRODO_640_AES,
    &hybrid("x25519_frodo640aes", 0xfe25, X25519, &FRODO_640_AES),
    &hybrid("p256_frodo640aes", 0xfe24, P256, &FRODO_640_AES),
    &FRODO_640_SHAKE,
    &hybrid("x25519_frodo640shake", 0xfe28, X25519, &FRODO_640_SHAKE),
    &hybrid("p256_frodo640shake", 0xfe27, P256, &FRODO_640_SHAKE),
    &FRODO_976_AES,
    &hybrid("p384_frodo976aes", 0xfe2a, P384, &FRODO_976_AES),
    &FRODO_976_SHAKE,
    &hybrid("p384_frodo976shake", 0xfe2d, P384, &FRODO_976_SHAKE),
    &FRODO_1344_AES,
    &FRODO_1344_SHAKE,
    &EFRODO_640_AES,
    &hybrid("x25519_efrodo640aes", 0xfe02, X25519, &EFRODO_640_AES),
    &hybrid("p256_efrodo640aes", 0xfe01, P256, &EFRODO_640_AES),
    &EFRODO_640_SHAKE,
    &hybrid("x25519_efrodo640shake", 0xfe05, X25519, &EFRODO_640_SHAKE),
    &hybrid("p256_efrodo640shake", 0xfe04, P256, &EFRODO_640_SHAKE),
    &EFRODO_976_AES,
    &hybrid("p384_efrodo976aes", 0xfe07, P384, &EFRODO_976_AES),
    &EFRODO_976_SHAKE,
    &hybrid("p384_efrodo976shake", 0xfe0a, P384, &EFRODO_976_SHAKE),
    &EFRODO_1344_AES,
    &EFRODO_1344_SHAKE,
    &BCNS15,
    &hybrid("x25519_bcns15", 0xfe81, X25519, &BCNS15),
    &hybrid("p256_bcns15", 0xfe82, P256, &BCNS15),
    &NEWHOPE_2015,
    &hybrid("x25519_newhope2015", 0xfe85, X25519, &NEWHOPE_2015),
    &hybrid("p256_newhope2015", 0xfe86, P256, &NEWHOPE_2015),
    &NEWHOPE_2016,
    &hybrid("x25519_newhope2016", 0xfe89, X25519, &NEWHOPE_2016),
    &hybrid("p256_newhope2016", 0xfe8a, P256, &NEWHOPE_2016),
    &FRODO_RECOMMENDED,
    &hybrid("x25519_frodo-recommended", 0xfe8d, X25519, &FRODO_RECOMMENDED),
    &hybrid("p256_frodo-recommended", 0xfe8e, P256, &FRODO_RECOMMENDED),
    &FRODO_PARANOID,
    &hybrid("x25519_frodo-paranoid", 0xfe91, X25519, &FRODO_PARANOID),
    &hybrid("p256_frodo-paranoid", 0xfe92, P256, &FRODO_PARANOID),
    &EES443EP1,
    &hybrid("x25519_ees443ep1", 0xfe95, X25519, &EES443EP1),
    &hybrid("p256_ees443ep1", 0xfe96, P256, &EES443EP1),
    &EES743EP1,
    &hybrid("x25519_ees743ep1", 0xfe99, X25519, &EES743EP1),
    &hybrid("p256_ees743ep1", 0xfe9a, P256, &EES743EP1),
    &row("frodo-classical", Weak, &frodo::CLASSICAL).strength(130, 119, DESIGNERS),
    &row("frodo-challenge", Weak, &frodo::CHALLENGE),
];

const fn row(name: &'static str, status: Status, scheme: &'static dyn Scheme) -> Entry {
    Entry { name, status, body: Body::Alone(scheme), strength: None, tls: None }
}

/// A hybrid is as strong as its stronger part.
const fn hybrid(name: &'static str, code: u16, curve: Curve, lattice: &'static Entry) -> Entry {
    let (classical, post_quantum) = (curve.security_bits(), lattice.tls.expect("it is a group").security_bits);
    let body = Body::Paired(Pairing { curve, lattice, curve_first: true });
    Entry { name, body, ..*lattice }.group(name, code, if classical > post_quantum { classical } else { post_quantum })
}

impl Entry {
    const fn strength(self, classical_bits: u16, quantum_bits: u16, basis: &'static str) -> Self {
        Self { strength: Some(Strength { classical_bits, quantum_bits, basis }), ..self }
    }

    const fn group(self, name: &'static str, code: u16, security_bits: u16) -> Self {
        Self { tls: Some(TlsGroup { code, name, security_bits }), ..self }
    }

    const fn lattice_first(mut self) -> Self {
        if let Body::Paired(pairing) = &mut self.body {
            pairing.curve_first = false;
        }
        self
    }
}
