//! The rows of the catalogue. Names and code points are a public contract.

use super::entry::{Body::Alone, Entry, Hybrid};
use crate::contract::Curve::{P256, P384, X25519};
use crate::contract::Status::{Research, Standard, Weak};
use crate::contract::{Claim, Strength, TlsGroup};
use crate::schemes::frodo::{exchange as frodo, kem as frodo_kem};
use crate::schemes::{bcns15, ml_kem, newhope, ntru, x_wing};

/// Every strength is what `latkex estimate` gives, rounded down, and so at most the bits of the shared secret. A test
/// of the program holds the two together.
const fn core_svp(classical_bits: u16, quantum_bits: u16) -> Strength {
    Strength { classical_bits, quantum_bits, basis: "core-SVP", claim: None }
}

pub(crate) const ML_KEM_512: Entry = Entry {
    name: "ML-KEM-512",
    status: Standard,
    strength: core_svp(118, 107),
    tls: Some(TlsGroup { name: "MLKEM512", code: 0x0200, security_bits: 128 }),
    body: Alone(&ml_kem::ML_KEM_512),
};

pub(crate) const ML_KEM_768: Entry = Entry {
    name: "ML-KEM-768",
    status: Standard,
    strength: core_svp(181, 164),
    tls: Some(TlsGroup { name: "MLKEM768", code: 0x0201, security_bits: 192 }),
    body: Alone(&ml_kem::ML_KEM_768),
};

pub(crate) const ML_KEM_1024: Entry = Entry {
    name: "ML-KEM-1024",
    status: Standard,
    strength: core_svp(253, 230),
    tls: Some(TlsGroup { name: "MLKEM1024", code: 0x0202, security_bits: 256 }),
    body: Alone(&ml_kem::ML_KEM_1024),
};

pub(crate) const X_WING: Entry = Entry { name: "X-Wing", tls: None, body: Alone(&x_wing::XWing), ..ML_KEM_768 };

pub(crate) const FRODO_640_AES: Entry = Entry {
    name: "FrodoKEM-640-AES",
    status: Standard,
    strength: core_svp(128, 128),
    tls: Some(TlsGroup { name: "frodo640aes", code: 0xfe23, security_bits: 128 }),
    body: Alone(&frodo_kem::FRODO_640_AES),
};

const EFRODO_640_AES: Entry = Entry {
    name: "eFrodoKEM-640-AES",
    tls: Some(TlsGroup { name: "efrodo640aes", code: 0xfe00, security_bits: 128 }),
    body: Alone(&frodo_kem::FRODO_640_AES.ephemeral()),
    ..FRODO_640_AES
};

pub(crate) const FRODO_640_SHAKE: Entry = Entry {
    name: "FrodoKEM-640-SHAKE",
    tls: Some(TlsGroup { name: "frodo640shake", code: 0xfe26, security_bits: 128 }),
    body: Alone(&frodo_kem::FRODO_640_SHAKE),
    ..FRODO_640_AES
};

const EFRODO_640_SHAKE: Entry = Entry {
    name: "eFrodoKEM-640-SHAKE",
    tls: Some(TlsGroup { name: "efrodo640shake", code: 0xfe03, security_bits: 128 }),
    body: Alone(&frodo_kem::FRODO_640_SHAKE.ephemeral()),
    ..FRODO_640_SHAKE
};

pub(crate) const FRODO_976_AES: Entry = Entry {
    name: "FrodoKEM-976-AES",
    status: Standard,
    strength: core_svp(192, 186),
    tls: Some(TlsGroup { name: "frodo976aes", code: 0xfe29, security_bits: 192 }),
    body: Alone(&frodo_kem::FRODO_976_AES),
};

const EFRODO_976_AES: Entry = Entry {
    name: "eFrodoKEM-976-AES",
    tls: Some(TlsGroup { name: "efrodo976aes", code: 0xfe06, security_bits: 192 }),
    body: Alone(&frodo_kem::FRODO_976_AES.ephemeral()),
    ..FRODO_976_AES
};

pub(crate) const FRODO_976_SHAKE: Entry = Entry {
    name: "FrodoKEM-976-SHAKE",
    tls: Some(TlsGroup { name: "frodo976shake", code: 0xfe2c, security_bits: 192 }),
    body: Alone(&frodo_kem::FRODO_976_SHAKE),
    ..FRODO_976_AES
};

const EFRODO_976_SHAKE: Entry = Entry {
    name: "eFrodoKEM-976-SHAKE",
    tls: Some(TlsGroup { name: "efrodo976shake", code: 0xfe09, security_bits: 192 }),
    body: Alone(&frodo_kem::FRODO_976_SHAKE.ephemeral()),
    ..FRODO_976_SHAKE
};

pub(crate) const FRODO_1344_AES: Entry = Entry {
    name: "FrodoKEM-1344-AES",
    status: Standard,
    strength: core_svp(256, 245),
    tls: Some(TlsGroup { name: "frodo1344aes", code: 0xfe2f, security_bits: 256 }),
    body: Alone(&frodo_kem::FRODO_1344_AES),
};

const EFRODO_1344_AES: Entry = Entry {
    name: "eFrodoKEM-1344-AES",
    tls: Some(TlsGroup { name: "efrodo1344aes", code: 0xfe0c, security_bits: 256 }),
    body: Alone(&frodo_kem::FRODO_1344_AES.ephemeral()),
    ..FRODO_1344_AES
};

pub(crate) const FRODO_1344_SHAKE: Entry = Entry {
    name: "FrodoKEM-1344-SHAKE",
    tls: Some(TlsGroup { name: "frodo1344shake", code: 0xfe31, security_bits: 256 }),
    body: Alone(&frodo_kem::FRODO_1344_SHAKE),
    ..FRODO_1344_AES
};

const EFRODO_1344_SHAKE: Entry = Entry {
    name: "eFrodoKEM-1344-SHAKE",
    tls: Some(TlsGroup { name: "efrodo1344shake", code: 0xfe0e, security_bits: 256 }),
    body: Alone(&frodo_kem::FRODO_1344_SHAKE.ephemeral()),
    ..FRODO_1344_SHAKE
};

/// 112 bits is the least that Debian's default security level lets TLS use. The paper claims more, and core-SVP less.
const BCNS15: Entry = Entry {
    name: "bcns15",
    status: Research,
    strength: core_svp(86, 78),
    tls: Some(TlsGroup { name: "bcns15", code: 0xfe80, security_bits: 112 }),
    body: Alone(&bcns15::BCNS15),
};

const NEWHOPE_2015: Entry = Entry {
    name: "newhope2015",
    status: Research,
    strength: core_svp(256, 246),
    tls: Some(TlsGroup { name: "newhope2015", code: 0xfe84, security_bits: 192 }),
    body: Alone(&newhope::NEWHOPE_2015),
};

const NEWHOPE_2016: Entry = Entry {
    name: "newhope2016",
    status: Research,
    strength: core_svp(256, 255),
    tls: Some(TlsGroup { name: "newhope2016", code: 0xfe88, security_bits: 192 }),
    body: Alone(&newhope::NEWHOPE_2016),
};

const FRODO_RECOMMENDED: Entry = Entry {
    name: "frodo-recommended",
    status: Research,
    strength: core_svp(142, 129),
    tls: Some(TlsGroup { name: "frodo-recommended", code: 0xfe8c, security_bits: 128 }),
    body: Alone(&frodo::RECOMMENDED),
};

const FRODO_PARANOID: Entry = Entry {
    name: "frodo-paranoid",
    status: Research,
    strength: core_svp(169, 153),
    tls: Some(TlsGroup { name: "frodo-paranoid", code: 0xfe90, security_bits: 128 }),
    body: Alone(&frodo::PARANOID),
};

/// It declares 112 bits for the same reason as `bcns15`.
pub(crate) const EES443EP1: Entry = Entry {
    name: "ees443ep1",
    status: Research,
    strength: Strength { claim: Some(Claim { classical_bits: 128, quantum_bits: 128 }), ..core_svp(93, 85) },
    tls: Some(TlsGroup { name: "ees443ep1", code: 0xfe94, security_bits: 112 }),
    body: Alone(&ntru::EES443EP1),
};

pub(crate) const EES743EP1: Entry = Entry {
    name: "ees743ep1",
    status: Research,
    strength: Strength { claim: Some(Claim { classical_bits: 256, quantum_bits: 128 }), ..core_svp(175, 159) },
    tls: Some(TlsGroup { name: "ees743ep1", code: 0xfe98, security_bits: 192 }),
    body: Alone(&ntru::EES743EP1),
};

const FRODO_CLASSICAL: Entry = Entry {
    name: "frodo-classical",
    status: Weak,
    strength: core_svp(128, 116),
    tls: None,
    body: Alone(&frodo::CLASSICAL),
};

const FRODO_CHALLENGE: Entry = Entry {
    name: "frodo-challenge",
    status: Weak,
    strength: core_svp(64, 64),
    tls: None,
    body: Alone(&frodo::CHALLENGE),
};

/// RFC 10024 defines this hybrid and the next two: their names, code points and order of parts.
pub(crate) const DEFAULT: Entry =
    Hybrid { name: "X25519MLKEM768", code: 0x11ec, curve: X25519, lattice: &ML_KEM_768 }.lattice_first();
pub(super) const P256_ML_KEM_768: Entry =
    Hybrid { name: "SecP256r1MLKEM768", code: 0x11eb, curve: P256, lattice: &ML_KEM_768 }.curve_first();
pub(super) const P384_ML_KEM_1024: Entry =
    Hybrid { name: "SecP384r1MLKEM1024", code: 0x11ed, curve: P384, lattice: &ML_KEM_1024 }.curve_first();

/// The default comes first, and the schemes for production before the others.
pub(crate) static CATALOGUE: &[&Entry] = &[
    &DEFAULT,
    &P256_ML_KEM_768,
    &P384_ML_KEM_1024,
    &ML_KEM_512,
    &ML_KEM_768,
    &ML_KEM_1024,
    &X_WING,
    &FRODO_640_AES,
    &Hybrid { name: "x25519_frodo640aes", code: 0xfe25, curve: X25519, lattice: &FRODO_640_AES }.curve_first(),
    &Hybrid { name: "p256_frodo640aes", code: 0xfe24, curve: P256, lattice: &FRODO_640_AES }.curve_first(),
    &FRODO_640_SHAKE,
    &Hybrid { name: "x25519_frodo640shake", code: 0xfe28, curve: X25519, lattice: &FRODO_640_SHAKE }.curve_first(),
    &Hybrid { name: "p256_frodo640shake", code: 0xfe27, curve: P256, lattice: &FRODO_640_SHAKE }.curve_first(),
    &FRODO_976_AES,
    &Hybrid { name: "p384_frodo976aes", code: 0xfe2a, curve: P384, lattice: &FRODO_976_AES }.curve_first(),
    &FRODO_976_SHAKE,
    &Hybrid { name: "p384_frodo976shake", code: 0xfe2d, curve: P384, lattice: &FRODO_976_SHAKE }.curve_first(),
    &FRODO_1344_AES,
    &FRODO_1344_SHAKE,
    &EFRODO_640_AES,
    &Hybrid { name: "x25519_efrodo640aes", code: 0xfe02, curve: X25519, lattice: &EFRODO_640_AES }.curve_first(),
    &Hybrid { name: "p256_efrodo640aes", code: 0xfe01, curve: P256, lattice: &EFRODO_640_AES }.curve_first(),
    &EFRODO_640_SHAKE,
    &Hybrid { name: "x25519_efrodo640shake", code: 0xfe05, curve: X25519, lattice: &EFRODO_640_SHAKE }.curve_first(),
    &Hybrid { name: "p256_efrodo640shake", code: 0xfe04, curve: P256, lattice: &EFRODO_640_SHAKE }.curve_first(),
    &EFRODO_976_AES,
    &Hybrid { name: "p384_efrodo976aes", code: 0xfe07, curve: P384, lattice: &EFRODO_976_AES }.curve_first(),
    &EFRODO_976_SHAKE,
    &Hybrid { name: "p384_efrodo976shake", code: 0xfe0a, curve: P384, lattice: &EFRODO_976_SHAKE }.curve_first(),
    &EFRODO_1344_AES,
    &EFRODO_1344_SHAKE,
    &BCNS15,
    &Hybrid { name: "x25519_bcns15", code: 0xfe81, curve: X25519, lattice: &BCNS15 }.curve_first(),
    &Hybrid { name: "p256_bcns15", code: 0xfe82, curve: P256, lattice: &BCNS15 }.curve_first(),
    &NEWHOPE_2015,
    &Hybrid { name: "x25519_newhope2015", code: 0xfe85, curve: X25519, lattice: &NEWHOPE_2015 }.curve_first(),
    &Hybrid { name: "p256_newhope2015", code: 0xfe86, curve: P256, lattice: &NEWHOPE_2015 }.curve_first(),
    &NEWHOPE_2016,
    &Hybrid { name: "x25519_newhope2016", code: 0xfe89, curve: X25519, lattice: &NEWHOPE_2016 }.curve_first(),
    &Hybrid { name: "p256_newhope2016", code: 0xfe8a, curve: P256, lattice: &NEWHOPE_2016 }.curve_first(),
    &FRODO_RECOMMENDED,
    &Hybrid { name: "x25519_frodo-recommended", code: 0xfe8d, curve: X25519, lattice: &FRODO_RECOMMENDED }
        .curve_first(),
    &Hybrid { name: "p256_frodo-recommended", code: 0xfe8e, curve: P256, lattice: &FRODO_RECOMMENDED }.curve_first(),
    &FRODO_PARANOID,
    &Hybrid { name: "x25519_frodo-paranoid", code: 0xfe91, curve: X25519, lattice: &FRODO_PARANOID }.curve_first(),
    &Hybrid { name: "p256_frodo-paranoid", code: 0xfe92, curve: P256, lattice: &FRODO_PARANOID }.curve_first(),
    &EES443EP1,
    &Hybrid { name: "x25519_ees443ep1", code: 0xfe95, curve: X25519, lattice: &EES443EP1 }.curve_first(),
    &Hybrid { name: "p256_ees443ep1", code: 0xfe96, curve: P256, lattice: &EES443EP1 }.curve_first(),
    &EES743EP1,
    &Hybrid { name: "x25519_ees743ep1", code: 0xfe99, curve: X25519, lattice: &EES743EP1 }.curve_first(),
    &Hybrid { name: "p256_ees743ep1", code: 0xfe9a, curve: P256, lattice: &EES743EP1 }.curve_first(),
    &FRODO_CLASSICAL,
    &FRODO_CHALLENGE,
];
