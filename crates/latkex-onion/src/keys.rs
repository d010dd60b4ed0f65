//! The X25519 keys that go into a handshake.

use std::fmt;

use getrandom::SysRng;
use latkex::x25519;
use latkex_kernels::guard::{Depth, guarded, try_guarded};
use rand_core::TryCryptoRng;
use zeroize::Zeroizing;

use crate::error::Error;
use crate::sizes::{ID_LEN, KEY_LEN};

/// What a client must know of a relay beforehand, from a source that it trusts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Descriptor {
    /// The relay's identity. Outside Tor, give each service 20 bytes of its own: two that share both this and an onion
    /// key accept each other's requests, and a client can't tell which of them answered.
    pub id: [u8; ID_LEN],
    /// The public half of one of its onion keys.
    pub onion_key: [u8; KEY_LEN],
}

/// A relay's long-term X25519 key pair, (a, A). Wiped when dropped.
pub struct OnionKey {
    /// Boxed, so that moving the key leaves no copy behind.
    secret: Box<Zeroizing<[u8; KEY_LEN]>>,
    public: [u8; KEY_LEN],
}

/// The one-time key pairs (x, X) and (y, Y) are of the same kind.
pub(crate) type OneTimeKey = OnionKey;

impl OnionKey {
    /// A new key, from the operating system's randomness.
    pub fn generate() -> Result<Self, Error> {
        Self::generate_with_rng(&mut SysRng)
    }

    /// A new key, from 32 bytes of `rng`.
    pub fn generate_with_rng(rng: &mut (impl TryCryptoRng + ?Sized)) -> Result<Self, Error> {
        let mut secret = Box::new(Zeroizing::new([0; KEY_LEN]));
        let failure = |error| Error::Randomness(format!("{error}"));
        try_guarded(Depth::GLUE, || rng.try_fill_bytes(&mut **secret).map_err(failure))?;
        Ok(Self { public: x25519::public_key(&secret), secret })
    }

    /// The key whose [`secret`](Self::secret) was stored.
    pub fn from_secret(secret: &[u8; KEY_LEN]) -> Self {
        Self::from_pair(secret, &x25519::public_key(secret))
    }

    /// Takes both halves on trust, which saves a scalar multiplication. If they don't match, no client accepts a reply.
    pub fn from_pair(secret: &[u8; KEY_LEN], public: &[u8; KEY_LEN]) -> Self {
        Self { secret: guarded(Depth::GLUE, || Box::new(Zeroizing::new(*secret))), public: *public }
    }

    /// The half that clients need.
    pub fn public(&self) -> &[u8; KEY_LEN] {
        &self.public
    }

    /// The half to store. Whoever has it can pose as the relay.
    pub fn secret(&self) -> &[u8; KEY_LEN] {
        &self.secret
    }
}

impl Clone for OnionKey {
    fn clone(&self) -> Self {
        Self::from_pair(&self.secret, &self.public)
    }
}

impl fmt::Debug for OnionKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OnionKey").field("public", &self.public).finish_non_exhaustive()
    }
}
