//! The part of every handshake that gives forward secrecy: X25519 between one-time keys, and the KEMs.

use latkex::{Kem, PublicKey, Secret, SharedSecret, x25519};
use latkex_kernels::secret::Choice;
use rand_core::TryCryptoRng;

use crate::error::Error;
use crate::hash::Key;
use crate::keys::{Descriptor, OneTimeKey};
use crate::sizes::KEY_LEN;

/// What both ends learn from the one-time keys.
pub(crate) struct OneTimeSecrets {
    /// DH(y, X)
    pub curve: Key,
    /// SS
    kems: Vec<SharedSecret>,
}

impl OneTimeSecrets {
    /// `DH(y, X) || SS`, in parts.
    pub fn parts(&self) -> impl Iterator<Item = &[u8]> {
        [&self.curve[..]].into_iter().chain(self.kems.iter().map(AsRef::as_ref))
    }
}

/// The client's one-time secret keys.
pub(crate) struct ClientKeys {
    /// (x, X)
    pub curve: OneTimeKey,
    kems: Vec<Secret>,
}

impl ClientKeys {
    /// New keys, and `ID || A || X || EPK`.
    pub fn generate(
        kems: &[Kem],
        relay: &Descriptor,
        rng: &mut (impl TryCryptoRng + ?Sized),
    ) -> Result<(Self, Vec<u8>), Error> {
        let curve = OneTimeKey::generate_with_rng(rng)?;
        let pairs = kems.iter().map(|kem| kem.generate_with_rng(rng)).collect::<Result<_, _>>()?;
        Ok(Self::from_pairs(relay, curve, pairs))
    }

    pub fn from_pairs(relay: &Descriptor, curve: OneTimeKey, pairs: Vec<(Secret, PublicKey)>) -> (Self, Vec<u8>) {
        let fixed_fields: [&[u8]; _] = [&relay.id, &relay.onion_key, curve.public()];
        let kem_keys = pairs.iter().map(|(_, public)| public.as_ref());
        let request = Vec::from_iter(fixed_fields.into_iter().chain(kem_keys)).concat();
        let kems = pairs.into_iter().map(|(secret, _)| secret).collect();
        (Self { curve, kems }, request)
    }

    /// The secrets that Y and CT give, and whether all are sound. It goes through every step whatever the relay sent.
    pub fn receive(self, relay_key: &[u8; KEY_LEN], mut ciphertexts: &[u8]) -> Result<(OneTimeSecrets, Choice), Error> {
        let (curve, curve_is_sound) = x25519::agree(self.curve.secret(), relay_key);
        let mut is_sound = Choice::from_u8_lsb(u8::from(curve_is_sound));

        let mut kems = Vec::with_capacity(self.kems.len());
        for key in self.kems {
            let secret_len = key.kem().shared_secret_len();
            let ciphertext = ciphertexts.split_off(..key.kem().ciphertext_len()).expect("a reply holds all of CT");
            // A KEM that reports a failure has made it public already. The key dies here, so nobody can build on it.
            let secret = key.decapsulate(ciphertext);
            if matches!(secret, Err(latkex::Error::Forked)) {
                return Err(Error::Forked);
            }
            is_sound &= Choice::from_u8_lsb(u8::from(secret.is_ok()));
            kems.push(secret.unwrap_or_else(|_| SharedSecret::from_bytes(&vec![0; secret_len])));
        }
        Ok((OneTimeSecrets { curve, kems }, is_sound))
    }
}

/// The relay's side: appends `Y || CT` to `reply`, for the client's X and EPK.
pub(crate) fn encapsulate(
    kems: &[Kem],
    client_key: &[u8; KEY_LEN],
    mut kem_keys: &[u8],
    reply: &mut Vec<u8>,
    rng: &mut (impl TryCryptoRng + ?Sized),
) -> Result<OneTimeSecrets, Error> {
    let key = OneTimeKey::generate_with_rng(rng)?;
    let (curve, is_sound) = x25519::agree(key.secret(), client_key);
    if !is_sound {
        return Err(Error::SmallOrderKey);
    }
    reply.extend_from_slice(key.public());

    let mut secrets = Vec::with_capacity(kems.len());
    for kem in kems {
        let public = kem_keys.split_off(..kem.public_key_len()).expect("a request holds all of EPK");
        let (ciphertext, secret) = kem.encapsulate_with_rng(public, rng)?;
        reply.extend_from_slice(ciphertext.as_ref());
        secrets.push(secret);
    }
    Ok(OneTimeSecrets { curve, kems: secrets })
}
