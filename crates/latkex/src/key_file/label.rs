//! The labels of PEM. A DER file has none, but its shape tells which it would have.

use crate::contract::Problem;
use pkcs8::der::Tag::{BitString, Integer, Null, OctetString, Sequence};
use pkcs8::der::{self, Decode, Reader, SliceReader, Tagged, asn1::AnyRef};

// RFC 7468's labels.
pub(super) const PRIVATE_KEY: &str = "PRIVATE KEY";
pub(super) const ENCRYPTED_PRIVATE_KEY: &str = "ENCRYPTED PRIVATE KEY";
pub(super) const PUBLIC_KEY: &str = "PUBLIC KEY";
pub(super) const CERTIFICATE: &str = "CERTIFICATE";

// Early drafts of X-Wing had these, around the same DER.
pub(super) const X_WING_PRIVATE_KEY: &str = "X-WING PRIVATE KEY";
pub(super) const X_WING_PUBLIC_KEY: &str = "X-WING PUBLIC KEY";

const SEQUENCE: u8 = 0x30;
const INTEGER: u8 = 0x02;
const OBJECT_IDENTIFIER: u8 = 0x06;
/// The first field of PKCS #12 is this version, where PKCS #8 has 0 or 1.
const PKCS12_VERSION: &[u8] = &[3];

/// Whether the file begins as a key or a certificate does. No text does, since each pattern has a byte that is not.
pub(super) fn begins_as_der(contents: &[u8]) -> bool {
    let has_long_length = matches!(contents, [SEQUENCE, 0x81..=0x84, ..]);
    has_long_length
        || matches!(contents, [SEQUENCE, _, INTEGER, ..] | [SEQUENCE, _, SEQUENCE, _, OBJECT_IDENTIFIER, ..])
}

/// The label that the file would have as PEM.
pub(super) fn of_der(contents: &[u8]) -> Result<&'static str, Problem> {
    let fields = first_fields(contents)
        .map_err(|_| Problem::Malformed("its DER is cut short, has more after its end, or is otherwise invalid"))?;
    match fields.map(|field| field.tag()) {
        [Integer, Sequence, _] if fields[0].value() == PKCS12_VERSION => Ok("PKCS12"),
        [Integer, Sequence, OctetString] => Ok(PRIVATE_KEY),
        [Sequence, OctetString, Null] => Ok(ENCRYPTED_PRIVATE_KEY),
        [Sequence, BitString, Null] => Ok(PUBLIC_KEY),
        [Sequence, Sequence, BitString] => Ok(CERTIFICATE),
        [Integer, OctetString, _] => Ok("EC PRIVATE KEY"),
        [Integer, Integer, _] => Err(Problem::OtherAlgorithm("RSA, DSA or Diffie-Hellman".into())),
        _ => Err(Problem::Malformed("its DER is not that of a key or a certificate")),
    }
}

/// Those of the outer sequence. A missing one is null.
fn first_fields(contents: &[u8]) -> Result<[AnyRef<'_>; 3], der::Error> {
    let mut reader = SliceReader::new(AnyRef::from_der(contents)?.value())?;
    let mut fields = [AnyRef::NULL; 3];
    for field in &mut fields {
        if !reader.is_finished() {
            *field = reader.decode()?;
        }
    }
    Ok(fields)
}
