//! What a caller asks of a file, and the calls that read one.

use super::found::{Encoding, Key, KeyFile};
use super::read::{Role, read_as};
use crate::contract::{Error, Problem, Status};
use crate::kem::Kem;
use crate::public_key::ParsedPublicKey;
use crate::secret_key::SecretKey;

/// What a file must be. By default it may be PEM or DER, and it names its own scheme.
///
/// A public key comes from someone else, who must not choose a research scheme for us. So such a key is read only if
/// `scheme` names it.
///
/// ```
/// use latkex::{Kem, ParsedPublicKey, SecretKey, key_file::Wanted};
///
/// let ntru = Kem::by_name("ees743ep1")?;
/// let file = SecretKey::generate(&ntru)?.public_key().to_pem()?;
/// assert!(ParsedPublicKey::from_pem(file.as_bytes()).is_err());
/// assert!(Wanted::scheme(&Kem::by_name("X-Wing")?).public_key(file.as_bytes()).is_err());
/// assert!(Wanted::scheme(&ntru).public_key(file.as_bytes()).is_ok());
/// # Ok::<(), latkex::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Wanted<'a> {
    /// The only scheme to accept.
    pub scheme: Option<&'a Kem>,
    /// The only encoding to accept.
    pub encoding: Option<Encoding>,
}

const PEM: Wanted = Wanted { scheme: None, encoding: Some(Encoding::Pem) };
const DER: Wanted = Wanted { scheme: None, encoding: Some(Encoding::Der) };

impl<'a> Wanted<'a> {
    /// A key of this scheme and no other, in PEM or DER.
    pub fn scheme(kem: &'a Kem) -> Self {
        Self { scheme: Some(kem), encoding: None }
    }

    /// Reads the file's one secret key. Other text, public keys and certificates may stand around it.
    pub fn secret_key(self, contents: &[u8]) -> Result<SecretKey, Error> {
        match self.read(contents, &[Role::Secret])?.key {
            Key::Secret(key) => Ok(key),
            Key::Public(_) => Err(Problem::NotSecret.into()),
        }
    }

    /// Reads the file's one public key, or else that of its first certificate, which is **not verified**.
    pub fn public_key(self, contents: &[u8]) -> Result<ParsedPublicKey, Error> {
        Ok(self.read(contents, &[Role::Public, Role::Certificate])?.key.public_key())
    }

    /// Reads the file's secret key if it has one, or else its public key, or else its first certificate's.
    pub fn any_key(self, contents: &[u8]) -> Result<KeyFile, Error> {
        self.read(contents, &[Role::Secret, Role::Public, Role::Certificate])
    }

    fn read(self, contents: &[u8], roles: &[Role]) -> Result<KeyFile, Error> {
        let file = read_as(contents, self.encoding, roles)?;
        let found = file.key.kem();
        let must_be_named = matches!(file.key, Key::Public(_)) && found.status() != Status::Standard;
        match self.scheme {
            Some(named) if named != found => {
                Err(Problem::OtherScheme { found: found.name().into(), named: named.name().into() }.into())
            }
            None if must_be_named => Err(Problem::SchemeNotNamed(found.name().into()).into()),
            _ => Ok(file),
        }
    }
}

/// Reads a file of any kind, as [`Wanted::any_key`] does by default.
pub fn read(contents: &[u8]) -> Result<KeyFile, Error> {
    Wanted::default().any_key(contents)
}

impl SecretKey {
    /// Reads the one secret key of a PEM file. Other text, public keys and certificates may stand around it.
    ///
    /// A key whose parts disagree is refused. To insist on a scheme, use [`Wanted`].
    pub fn from_pem(contents: &[u8]) -> Result<Self, Error> {
        PEM.secret_key(contents)
    }

    /// Reads PKCS #8 in DER.
    pub fn from_der(contents: &[u8]) -> Result<Self, Error> {
        DER.secret_key(contents)
    }

    /// Reads a file that may be PEM or DER.
    pub fn from_file_contents(contents: &[u8]) -> Result<Self, Error> {
        Wanted::default().secret_key(contents)
    }
}

impl ParsedPublicKey {
    /// Reads the one public key of a PEM file, or else that of its first certificate, which is **not verified**.
    ///
    /// A research scheme is refused. To read one, or to insist on any one scheme, use [`Wanted`].
    pub fn from_pem(contents: &[u8]) -> Result<Self, Error> {
        PEM.public_key(contents)
    }

    /// Reads a SubjectPublicKeyInfo in DER, or the key of a certificate, which is **not verified**.
    pub fn from_der(contents: &[u8]) -> Result<Self, Error> {
        DER.public_key(contents)
    }

    /// Reads a file that may be PEM or DER.
    pub fn from_file_contents(contents: &[u8]) -> Result<Self, Error> {
        Wanted::default().public_key(contents)
    }
}
