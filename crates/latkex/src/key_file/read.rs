//! Reading a file: the things in it, and which of them is the key.

use super::found::{Encoding, Form, Key, KeyFile};
use super::label::{self, CERTIFICATE, ENCRYPTED_PRIVATE_KEY, PRIVATE_KEY, PUBLIC_KEY};
use super::label::{X_WING_PRIVATE_KEY, X_WING_PUBLIC_KEY};
use super::{algorithm, pem, public, secret};
use crate::catalogue::rows::X_WING;
use crate::contract::{Error, LONGEST_FILE, Problem};
use crate::public_key::ParsedPublicKey;
use alloc::string::String;
use latkex_kernels::guard::{Depth, try_guarded};
use latkex_kernels::secret::SecretVec;

/// Reads the key in the first of `roles` that the file has.
pub(super) fn read_as(contents: &[u8], wanted: Option<Encoding>, roles: &[Role]) -> Result<KeyFile, Error> {
    if contents.len() > LONGEST_FILE {
        return Err(Problem::TooLong.into());
    }
    // DER is ruled out first, because reading its secret as text would branch on each byte.
    let encoding = if label::begins_as_der(contents) { Encoding::Der } else { Encoding::Pem };
    let (key, form) = try_guarded(Depth::GLUE, || match (encoding, wanted) {
        (Encoding::Der, Some(Encoding::Pem)) => Err(Problem::NotPem.into()),
        (Encoding::Pem, Some(Encoding::Der)) => Err(Problem::NotDer.into()),
        (Encoding::Der, _) => {
            let label = label::of_der(contents)?;
            choose(|| core::iter::once(Ok(Block { label: label.into(), body: Body::Binary(contents) })), roles)?.parse()
        }
        (Encoding::Pem, _) => {
            let text = pem::text_of(contents);
            let block = |(label, body)| Block { label, body: Body::Base64(body) };
            choose(|| pem::blocks(&text).map(|found| found.map(block)), roles)?.parse()
        }
    })?;
    Ok(KeyFile { key, form, encoding })
}

/// One block of a PEM file, or the whole of a DER file.
struct Block<'a> {
    /// In capitals.
    label: String,
    body: Body<'a>,
}

enum Body<'a> {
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
fn choose<'a, I>(blocks: impl Fn() -> I, roles: &[Role]) -> Result<Block<'a>, Problem>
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

impl Block<'_> {
    fn role(&self) -> Option<Role> {
        match &*self.label {
            CERTIFICATE => Some(Role::Certificate),
            label if label.ends_with(PRIVATE_KEY) => Some(Role::Secret),
            label if label.ends_with(PUBLIC_KEY) => Some(Role::Public),
            _ => None,
        }
    }

    fn parse(&self) -> Result<(Key, Form), Error> {
        let secret = |(key, form)| (Key::Secret(key), form);
        let (key, form) = match &*self.label {
            ENCRYPTED_PRIVATE_KEY => return Err(Problem::Encrypted.into()),
            PRIVATE_KEY | X_WING_PRIVATE_KEY => secret(secret::from_pkcs8(&self.bytes()?)?),
            PUBLIC_KEY | X_WING_PUBLIC_KEY => (Key::Public(public::from_spki(&self.bytes()?)?), Form::Public),
            CERTIFICATE => (Key::Public(public::from_certificate(&self.bytes()?)?), Form::Certificate),
            label if label.ends_with(PRIVATE_KEY) => {
                let kem = algorithm::by_own_label(label, PRIVATE_KEY)?;
                secret(secret::from_raw(&kem, &self.bytes()?)?)
            }
            label => {
                let kem = algorithm::by_own_label(label, PUBLIC_KEY)?;
                (Key::Public(ParsedPublicKey::from_bytes(&kem, &self.bytes()?)?), Form::Public)
            }
        };
        if [X_WING_PRIVATE_KEY, X_WING_PUBLIC_KEY].contains(&&*self.label) && key.kem().name() != X_WING.name {
            return Err(Problem::Malformed("its PEM label says X-Wing, but its key is for another scheme").into());
        }
        Ok((key, form))
    }

    fn bytes(&self) -> Result<SecretVec, Problem> {
        match self.body {
            Body::Base64(text) => pem::decode(text),
            Body::Binary(bytes) => Ok(SecretVec(bytes.into())),
        }
    }
}
