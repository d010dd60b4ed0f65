//! How a file names its scheme: by an object identifier, or by a PEM label.

use crate::catalogue::{Entry, rows};
use crate::contract::{Error, Parameters, Problem};
use crate::kem::Kem;
use alloc::{format, string::String, string::ToString};
use pkcs8::{AlgorithmIdentifierRef, ObjectIdentifier};

const OWN_LABEL_START: &str = "LATKEX ";
pub(super) const NO_DER: Error =
    Error::Unsupported("this scheme has no object identifier, so its key files are PEM only");

const fn oid(dotted: &str) -> ObjectIdentifier {
    ObjectIdentifier::new_unwrap(dotted)
}

/// From RFC 9935, X-Wing's draft, and ISO/IEC 18033-2, Amendment 2.
static ASSIGNED: [(ObjectIdentifier, &Entry); 8] = [
    (oid("2.16.840.1.101.3.4.4.1"), &rows::ML_KEM_512),
    (oid("2.16.840.1.101.3.4.4.2"), &rows::ML_KEM_768),
    (oid("2.16.840.1.101.3.4.4.3"), &rows::ML_KEM_1024),
    (oid("1.3.6.1.4.1.62253.25722"), &rows::X_WING),
    (oid("1.0.18033.2.2.7.1"), &rows::FRODO_976_SHAKE),
    (oid("1.0.18033.2.2.7.2"), &rows::FRODO_1344_SHAKE),
    (oid("1.0.18033.2.2.7.5"), &rows::FRODO_976_AES),
    (oid("1.0.18033.2.2.7.6"), &rows::FRODO_1344_AES),
];

const EPHEMERAL_FRODO_KEM: [ObjectIdentifier; 4] =
    [oid("1.0.18033.2.2.7.3"), oid("1.0.18033.2.2.7.4"), oid("1.0.18033.2.2.7.7"), oid("1.0.18033.2.2.7.8")];

/// The keys that people are likely to bring by mistake, so that the error can name them.
const OTHERS: [(ObjectIdentifier, &str); 12] = [
    (oid("1.2.840.113549.1.1.1"), "RSA"),
    (oid("1.2.840.113549.1.1.10"), "RSA-PSS"),
    (oid("1.2.840.113549.1.3.1"), "Diffie-Hellman"),
    (oid("1.2.840.10040.4.1"), "DSA"),
    (oid("1.2.840.10045.2.1"), "an elliptic curve (EC)"),
    (oid("1.3.101.110"), "X25519"),
    (oid("1.3.101.111"), "X448"),
    (oid("1.3.101.112"), "Ed25519"),
    (oid("1.3.101.113"), "Ed448"),
    (oid("2.16.840.1.101.3.4.3.17"), "ML-DSA-44, a signature scheme"),
    (oid("2.16.840.1.101.3.4.3.18"), "ML-DSA-65, a signature scheme"),
    (oid("2.16.840.1.101.3.4.3.19"), "ML-DSA-87, a signature scheme"),
];

pub(super) fn identifier_of(kem: &Kem) -> Option<AlgorithmIdentifierRef<'static>> {
    let &(oid, _) = ASSIGNED.iter().find(|(_, entry)| entry.name == kem.name())?;
    Some(AlgorithmIdentifierRef { oid, parameters: None })
}

pub(super) fn by_identifier(algorithm: AlgorithmIdentifierRef) -> Result<Kem, Problem> {
    if EPHEMERAL_FRODO_KEM.contains(&algorithm.oid) {
        return Err(Problem::OneUseKey);
    }
    let Some((_, entry)) = ASSIGNED.iter().find(|(oid, _)| *oid == algorithm.oid) else {
        let known = OTHERS.iter().find(|(oid, _)| *oid == algorithm.oid);
        let name = known.map_or_else(|| format!("the algorithm {}", algorithm.oid), |(_, name)| name.to_string());
        return Err(Problem::OtherAlgorithm(name));
    };
    if algorithm.parameters.is_some() {
        return Err(Problem::Malformed("its algorithm has parameters, which the standard forbids"));
    }
    Ok(Kem::listed(entry))
}

/// Whether the scheme's PEM is the raw key under a label of ours. That holds for all of FrodoKEM, because its standard
/// form has no seed, and because its files and fingerprints must stay as they were stored.
pub(super) fn has_own_label(kem: &Kem) -> bool {
    !matches!(kem.parameters(), Parameters::MlKem { .. })
}

/// `kind` is the label that a scheme with an identifier would have.
pub(super) fn own_label(kem: &Kem, kind: &str) -> String {
    format!("{OWN_LABEL_START}{} {kind}", kem.name().to_ascii_uppercase())
}

/// The scheme for which we would write this label.
pub(super) fn by_own_label(label: &str, kind: &str) -> Result<Kem, Problem> {
    let mut with_own_labels = Kem::all().filter(|kem| kem.is_reusable() && has_own_label(kem));
    with_own_labels.find(|kem| own_label(kem, kind) == label).ok_or_else(|| Problem::OtherLabel(label.into()))
}
