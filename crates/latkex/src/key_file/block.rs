//! The things in a file, and which of them is the key.

use super::{Form, Key, algorithm, der_label, pem, public, secret};
use crate::contract::{Error, Problem};
use crate::public_key::ParsedPublicKey;
use alloc::{string::String, vec::Vec};
use zeroize::Zeroizing;

// RFC 7468's labels.
pub(super) const PRIVATE_KEY: &str = "PRIVATE KEY";
pub(super) const ENCRYPTED_PRIVATE_KEY: &str = "ENCRYPTED PRIVATE KEY";
pub(super) const PUBLIC_KEY: &str = "PUBLIC KEY";
pub(super) const CERTIFICATE: &str = "CERTIFICATE";

/// One block of a PEM file, or the whole of a DER file.
pub(super) struct Block<'a> {
    /// In capitals.
    pub(super) label: String,
    pub(super) body: Body<'a>,
}

pub(super) enum Body<'a> {
    Base64(&'a str),
    Binary(&'a [u8]),
}

/// What a block's label says that it is, of whatever algorithm.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Secret,
    Public,
    Certificate,
}

/// The block in the first of `roles` that any has. `blocks` goes through the file anew each time.
pub(super) fn choose<'a, I>(blocks: impl Fn() -> I, roles: &[Role]) -> Result<Block<'a>, Problem>
where
    I: Iterator<Item = Result<Block<'a>, Problem>>,
{
    blocks().try_for_each(|block| block.map(drop))?;
    for &role in roles {
        let mut candidates = blocks().flatten().filter(|block| block.role() == Some(role));
        let Some(first) = candidates.next() else { continue };
        // A chain of certificates begins with its subject's. Among several keys, any choice would be a guess.
        let is_clear = role == Role::Certificate || candidates.next().is_none();
        return if is_clear { Ok(first) } else { Err(Problem::SeveralKeys) };
    }
    Err(match blocks().flatten().find_map(|block| block.role()) {
        Some(Role::Secret) => Problem::NotPublic,
        Some(Role::Public | Role::Certificate) => Problem::NotSecret,
        None => blocks().flatten().next().map_or(Problem::NoKey, |other| Problem::OtherLabel(other.label)),
    })
}

impl<'a> Block<'a> {
    pub(super) fn of_der(contents: &'a [u8]) -> Result<Self, Problem> {
        Ok(Self { label: der_label::label_of(contents)?.into(), body: Body::Binary(contents) })
    }

    fn role(&self) -> Option<Role> {
        match &*self.label {
            CERTIFICATE => Some(Role::Certificate),
            label if label.ends_with(PRIVATE_KEY) => Some(Role::Secret),
            label if label.ends_with(PUBLIC_KEY) => Some(Role::Public),
            _ => None,
        }
    }

    pub(super) fn parse(&self) -> Result<(Key, Form), Error> {
        let secret = |(key, form)| (Key::Secret(key), form);
        Ok(match &*self.label {
            ENCRYPTED_PRIVATE_KEY => return Err(Problem::Encrypted.into()),
            PRIVATE_KEY => secret(secret::from_pkcs8(&self.bytes()?)?),
            PUBLIC_KEY => (Key::Public(public::from_spki(&self.bytes()?)?), Form::Public),
            CERTIFICATE => (Key::Public(public::from_certificate(&self.bytes()?)?), Form::Certificate),
            label if label.ends_with(PRIVATE_KEY) => {
                let kem = algorithm::by_own_label(label, PRIVATE_KEY)?;
                secret(secret::from_raw(&kem, &self.bytes()?)?)
            }
            label => {
                let kem = algorithm::by_own_label(label, PUBLIC_KEY)?;
                (Key::Public(ParsedPublicKey::from_bytes(&kem, &self.bytes()?)?), Form::Public)
            }
        })
    }

    fn bytes(&self) -> Result<Zeroizing<Vec<u8>>, Problem> {
        match self.body {
            Body::Base64(text) => pem::decode(text),
            Body::Binary(bytes) => Ok(Zeroizing::new(bytes.into())),
        }
    }
}
