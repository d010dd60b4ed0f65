//! A public key's file: a SubjectPublicKeyInfo or a certificate (RFC 5280), or the raw key under our own label.

use super::label::PUBLIC_KEY;
use super::{algorithm, pem};
use crate::contract::{Error, Problem};
use crate::public_key::ParsedPublicKey;
use alloc::{string::String, vec::Vec};
use pkcs8::SubjectPublicKeyInfoRef;
use pkcs8::der::asn1::{AnyRef, BitStringRef};
use pkcs8::der::{Decode, Encode, Tagged};
use sha2::{Digest, Sha256};

/// The serial number, the signature's algorithm, the issuer, the validity and the subject.
const FIELDS_BEFORE_THE_KEY: usize = 5;

impl ParsedPublicKey {
    /// The key as PEM. A scheme that [is not reusable](crate::Kem::is_reusable) gives [`Error::Unsupported`].
    pub fn to_pem(&self) -> Result<String, Error> {
        if !self.kem().is_reusable() {
            return Err(Error::ONE_USE_ONLY);
        }
        Ok(match self.der_in_pem() {
            Some(der) => pem::encode(PUBLIC_KEY, &der),
            None => pem::encode(&algorithm::own_label(self.kem(), PUBLIC_KEY), self.as_ref()),
        })
    }

    /// The key as a SubjectPublicKeyInfo in DER. A scheme without an object identifier gives
    /// [`Error::Unsupported`].
    pub fn to_der(&self) -> Result<Vec<u8>, Error> {
        if !self.kem().is_reusable() {
            return Err(Error::ONE_USE_ONLY);
        }
        let algorithm = algorithm::identifier_of(self.kem()).ok_or(algorithm::NO_DER)?;
        let encode = |subject_public_key| SubjectPublicKeyInfoRef { algorithm, subject_public_key }.to_der();
        Ok(BitStringRef::from_bytes(self.as_ref()).and_then(encode).expect("a key is far shorter than DER's limit"))
    }

    /// SHA-256 of what the key's PEM holds: a SubjectPublicKeyInfo for ML-KEM and X-Wing, and otherwise the raw key.
    pub fn fingerprint(&self) -> [u8; 32] {
        Sha256::digest(self.der_in_pem().as_deref().unwrap_or(self.as_ref())).into()
    }

    fn der_in_pem(&self) -> Option<Vec<u8>> {
        self.to_der().ok().filter(|_| !algorithm::has_own_label(self.kem()))
    }
}

pub(super) fn from_spki(der: &[u8]) -> Result<ParsedPublicKey, Error> {
    let info = SubjectPublicKeyInfoRef::from_der(der);
    from_info(info.map_err(|_| Problem::Malformed("its key is not a valid SubjectPublicKeyInfo"))?)
}

pub(super) fn from_certificate(der: &[u8]) -> Result<ParsedPublicKey, Error> {
    from_info(subject_key(der).ok_or(Problem::Malformed("its certificate is not valid X.509"))?)
}

fn subject_key(certificate: &[u8]) -> Option<SubjectPublicKeyInfoRef<'_>> {
    let [signed, _algorithm, _signature] = Vec::<AnyRef>::from_der(certificate).ok()?[..] else { return None };
    let fields: Vec<AnyRef> = signed.decode_as().ok()?;
    // A certificate of version 1 leaves the version out.
    let mut after_the_version = fields.into_iter().skip_while(|field| field.tag().is_context_specific());
    after_the_version.nth(FIELDS_BEFORE_THE_KEY)?.decode_as().ok()
}

fn from_info(info: SubjectPublicKeyInfoRef) -> Result<ParsedPublicKey, Error> {
    let kem = algorithm::by_identifier(info.algorithm)?;
    let key = info.subject_public_key.as_bytes().ok_or(Problem::Malformed("its key is not a whole number of bytes"))?;
    ParsedPublicKey::from_bytes(&kem, key)
}
