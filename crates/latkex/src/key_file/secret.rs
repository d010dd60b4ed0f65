//! A secret key's file: PKCS #8's OneAsymmetricKey (RFC 5958), or the raw key under our own label.

use super::found::Form;
use super::label::PRIVATE_KEY;
use super::{algorithm, pem};
use crate::catalogue::rows::X_WING;
use crate::contract::{Error, Parameters, Problem};
use crate::kem::Kem;
use crate::secret_key::SecretKey;
use alloc::{string::String, vec::Vec};
use latkex_kernels::checker::classify;
use latkex_kernels::guard::{Depth, guarded};
use latkex_kernels::secret::{SecretVec, declassify_choice, equal};
use pkcs8::PrivateKeyInfoRef;
use pkcs8::der::asn1::{AnyRef, BitStringRef, OctetStringRef};
use pkcs8::der::{self, Decode, Encode, Reader, SliceReader, Tag, TagNumber, Tagged};
use zeroize::Zeroizing;

/// RFC 9935 tells ML-KEM's three forms apart by their tags.
const SEED: Tag = Tag::ContextSpecific { constructed: false, number: TagNumber(0) };
const EXPANDED: Tag = Tag::OctetString;
const BOTH: Tag = Tag::Sequence;

const NO_KNOWN_FORM: Problem = Problem::Malformed("its ML-KEM key is in none of the three forms of RFC 9935");
const NO_OCTET_STRING: Problem = Problem::Malformed("its FrodoKEM key is not an octet string");
const FITS_DER: &str = "a key is far shorter than DER's limit";

impl SecretKey {
    /// The key as PEM, not encrypted. It holds the seed, unless the key has none.
    pub fn to_pem(&self) -> Zeroizing<String> {
        guarded(Depth::GLUE, || {
            Zeroizing::new(if algorithm::has_own_label(self.kem()) {
                let raw = self.to_seed().unwrap_or_else(|| self.to_bytes());
                pem::encode(&algorithm::own_label(self.kem(), PRIVATE_KEY), &raw)
            } else {
                pem::encode(PRIVATE_KEY, &self.to_der().expect("a scheme without our label has an identifier"))
            })
        })
    }

    /// The key as PKCS #8 in DER, not encrypted. FrodoKEM-640 and NTRUEncrypt give [`Error::Unsupported`]. The
    /// larger sets of FrodoKEM are written expanded, without their seed.
    pub fn to_der(&self) -> Result<Zeroizing<Vec<u8>>, Error> {
        let identifier = algorithm::identifier_of(self.kem()).ok_or(algorithm::NO_DER)?;
        Ok(guarded(Depth::GLUE, || {
            let private_key = match self.to_seed() {
                Some(seed) if self.kem().name() == X_WING.name => seed,
                Some(seed) if !is_frodo_kem(self.kem()) => tagged(SEED, &seed),
                _ => tagged(EXPANDED, &self.to_bytes()),
            };
            let info = PrivateKeyInfoRef::new(identifier, OctetStringRef::new(&private_key).expect(FITS_DER));
            Zeroizing::new(info.to_der().expect(FITS_DER))
        }))
    }
}

fn is_frodo_kem(kem: &Kem) -> bool {
    matches!(kem.parameters(), Parameters::FrodoKem(_))
}

fn tagged(tag: Tag, value: &[u8]) -> Zeroizing<Vec<u8>> {
    Zeroizing::new(AnyRef::new(tag, value).and_then(|field| field.to_der()).expect(FITS_DER))
}

pub(super) fn from_pkcs8(der: &[u8]) -> Result<(SecretKey, Form), Error> {
    let info = PrivateKeyInfoRef::from_der(der).map_err(|_| Problem::Malformed("its key is not valid PKCS #8"))?;
    let kem = algorithm::by_identifier(info.algorithm)?;
    let private_key = info.private_key.as_bytes();
    let (key, form) = if kem.name() == X_WING.name {
        (SecretKey::from_seed(&kem, private_key)?, Form::Seed)
    } else if is_frodo_kem(&kem) {
        let expanded = <&OctetStringRef>::from_der(private_key).map_err(|_| NO_OCTET_STRING)?;
        (from_expanded(&kem, expanded.as_bytes())?, Form::Expanded)
    } else if is_raw(&kem, private_key) {
        // Before RFC 9935. None of its forms has such a length.
        from_raw(&kem, private_key)?
    } else {
        from_ml_kem_choice(&kem, private_key)?
    };

    let is_another = |attached: BitStringRef| attached.as_bytes() != Some(key.public_key().as_ref());
    if info.public_key.is_some_and(is_another) { Err(Error::InconsistentKey) } else { Ok((key, form)) }
}

fn from_ml_kem_choice<'a>(kem: &Kem, private_key: &'a [u8]) -> Result<(SecretKey, Form), Error> {
    let choice = AnyRef::from_der(private_key).map_err(|_| NO_KNOWN_FORM)?;
    match choice.tag() {
        SEED => Ok((SecretKey::from_seed(kem, choice.value())?, Form::Seed)),
        EXPANDED => from_octet_string(kem, choice.value()),
        BOTH => {
            let two_strings = |reader: &mut SliceReader<'a>| {
                Ok::<[&OctetStringRef; 2], der::Error>([reader.decode()?, reader.decode()?])
            };
            let [seed, expanded] = choice.sequence(two_strings).map_err(|_| NO_KNOWN_FORM)?;
            Ok((from_both(kem, seed.as_bytes(), expanded.as_bytes())?, Form::Both))
        }
        _ => Err(NO_KNOWN_FORM.into()),
    }
}

/// Before RFC 9935, Bouncy Castle put the seed here, and oqs-provider put the public key after the expanded one.
fn from_octet_string(kem: &Kem, value: &[u8]) -> Result<(SecretKey, Form), Error> {
    let (secret, public) = value.split_at(value.len().saturating_sub(kem.public_key_len()));
    if !is_raw(kem, secret) {
        return from_raw(kem, value);
    }
    let key = from_expanded(kem, secret)?;
    if key.public_key().as_ref() == public { Ok((key, Form::Expanded)) } else { Err(Error::InconsistentKey) }
}

fn from_both(kem: &Kem, seed: &[u8], expanded: &[u8]) -> Result<SecretKey, Error> {
    let key = SecretKey::from_seed(kem, seed)?;
    let expected = key.to_bytes();
    // Public: it is true of every real key.
    let agrees = expected.len() == expanded.len() && declassify_choice(equal(&expected, expanded));
    if agrees { Ok(key) } else { Err(Problem::SeedOfAnotherKey.into()) }
}

fn from_expanded(kem: &Kem, expanded: &[u8]) -> Result<SecretKey, Error> {
    // Only now is it known which of the file's bytes are the secret.
    let mut secret = SecretVec(expanded.to_vec());
    classify(&mut secret);
    SecretKey::from_bytes(kem, &secret)
}

fn is_raw(kem: &Kem, bytes: &[u8]) -> bool {
    kem.scheme().stored_sizes().is_some_and(|sizes| sizes.full == bytes.len() || sizes.seed == Some(bytes.len()))
}

/// The length tells a seed from a full key.
pub(super) fn from_raw(kem: &Kem, raw: &[u8]) -> Result<(SecretKey, Form), Error> {
    let seed_len = kem.scheme().stored_sizes().and_then(|sizes| sizes.seed);
    if seed_len == Some(raw.len()) {
        Ok((SecretKey::from_seed(kem, raw)?, Form::Seed))
    } else {
        Ok((from_expanded(kem, raw)?, Form::Expanded))
    }
}
