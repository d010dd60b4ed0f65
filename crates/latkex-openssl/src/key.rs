//! What an `EVP_PKEY` of ours holds, and what may be done with it.

use std::sync::Mutex;

use latkex::{Ciphertext, Kem, ReusableSecret, Secret, SharedSecret};
use latkex_kernels::guard::try_undisturbed;

use crate::error::{Failure, Result};

pub struct Key {
    kem: Kem,
    public: Option<Vec<u8>>,
    private: Private,
}

enum Private {
    Absent,
    /// OpenSSL lets threads share a key, and only one of them may get the secret.
    OneUse(Mutex<Option<Secret>>),
    Reusable(ReusableSecret),
}

impl Key {
    /// A key that only names its scheme. A TLS server starts from one, and then sets the client's share.
    pub fn empty(kem: Kem) -> Self {
        Self { kem, public: None, private: Private::Absent }
    }

    pub fn generate(kem: Kem) -> Result<Self> {
        let (private, public) = if kem.is_reusable() {
            try_undisturbed(|| kem.generate_reusable()).map(|(secret, public)| (Private::Reusable(secret), public))?
        } else {
            try_undisturbed(|| kem.generate())
                .map(|(secret, public)| (Private::OneUse(Mutex::new(Some(secret))), public))?
        };
        Ok(Self { kem, public: Some(public.as_ref().to_vec()), private })
    }

    pub fn kem(&self) -> &Kem {
        &self.kem
    }

    pub fn public(&self) -> Option<&[u8]> {
        self.public.as_deref()
    }

    /// Whether this key was generated here. That stays true once a one-use secret is spent.
    pub fn is_private(&self) -> bool {
        !matches!(self.private, Private::Absent)
    }

    /// Makes this a peer's key. Every public key from outside comes this way. One that is refused changes nothing.
    pub fn set_public(&mut self, share: &[u8]) -> Result<()> {
        try_undisturbed(|| self.kem.check_public_key(share))?;
        self.public = Some(share.to_vec());
        self.private = Private::Absent;
        Ok(())
    }

    pub fn check_public(&self) -> Result<()> {
        let public = self.public().ok_or(Failure::NoPublicKey)?;
        Ok(try_undisturbed(|| self.kem.check_public_key(public))?)
    }

    /// A secret that is still here is sound and matches the public key: the two were generated together, no secret is
    /// ever imported, and a new public key drops it.
    pub fn check_private(&self) -> Result<()> {
        match &self.private {
            Private::Absent => Err(Failure::NoSecret),
            Private::Reusable(_) => Ok(()),
            Private::OneUse(slot) if slot.lock().is_ok_and(|slot| slot.is_some()) => Ok(()),
            Private::OneUse(_) => Err(Failure::SecretSpent),
        }
    }

    pub fn encapsulate(&self) -> Result<(Ciphertext, SharedSecret)> {
        Ok(self.kem.encapsulate(self.public().ok_or(Failure::NoPublicKey)?)?)
    }

    /// A one-use secret is gone after this, whatever the outcome: each answer tells the peer something about it.
    pub fn decapsulate(&self, ciphertext: &[u8]) -> Result<SharedSecret> {
        match &self.private {
            Private::Absent => Err(Failure::NoSecret),
            Private::Reusable(secret) => Ok(secret.decapsulate(ciphertext)?),
            Private::OneUse(slot) => {
                let secret = slot.lock().ok().and_then(|mut slot| slot.take());
                Ok(secret.ok_or(Failure::SecretSpent)?.decapsulate(ciphertext)?)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn groups() -> impl Iterator<Item = Kem> {
        Kem::all().filter(|kem| kem.tls_group().is_some())
    }

    #[test]
    fn only_reusable_schemes_decapsulate_twice() {
        for kem in groups() {
            let client = Key::generate(kem.clone()).unwrap();
            let mut server = Key::empty(kem.clone());
            server.set_public(client.public().unwrap()).unwrap();
            let (ciphertext, sent) = server.encapsulate().unwrap();
            assert_eq!(client.decapsulate(ciphertext.as_ref()).unwrap().as_ref(), sent.as_ref(), "{kem}");
            assert_eq!(client.decapsulate(ciphertext.as_ref()).is_ok(), kem.is_reusable(), "{kem}");
        }
    }

    #[test]
    fn a_refused_ciphertext_spends_the_secret() {
        let key = Key::generate(Kem::default()).unwrap();
        let (ciphertext, _) = key.encapsulate().unwrap();
        assert!(matches!(key.decapsulate(&[]), Err(Failure::Scheme(_))));
        assert!(matches!(key.decapsulate(ciphertext.as_ref()), Err(Failure::SecretSpent)));
    }

    #[test]
    fn a_refused_public_key_changes_nothing() {
        let mut key = Key::generate(Kem::default()).unwrap();
        let (ciphertext, sent) = key.encapsulate().unwrap();
        let refusal = key.set_public(&vec![0xff; key.kem().public_key_len()]);
        assert!(matches!(refusal, Err(Failure::Scheme(latkex::Error::Coefficient(_)))));
        assert!(key.check_public().is_ok() && key.check_private().is_ok());
        assert_eq!(key.decapsulate(ciphertext.as_ref()).unwrap(), sent);
        assert!(matches!(key.check_private(), Err(Failure::SecretSpent)));
    }

    #[test]
    fn an_empty_key_does_nothing() {
        let mut key = Key::empty(Kem::default());
        assert!(matches!(key.set_public(&[1]), Err(Failure::Scheme(latkex::Error::Length { actual: 1, .. }))));
        assert!(matches!(key.encapsulate(), Err(Failure::NoPublicKey)));
        assert!(matches!(key.decapsulate(&[]), Err(Failure::NoSecret)));
    }
}
