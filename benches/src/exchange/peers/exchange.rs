//! A key exchange from bytes to bytes, so that parts of different libraries can be joined, and checked against ours.

use anyhow::{Result, ensure};
use latkex::Kem;
use latkex_stopwatch::{Contender, exchange};

pub trait Exchange: Sized + 'static {
    type Secret;

    /// A secret key and its public key.
    fn generate(&self) -> Result<(Self::Secret, Vec<u8>)>;
    /// A ciphertext and its shared secret.
    fn encapsulate(&self, public: &[u8]) -> Result<(Vec<u8>, Vec<u8>)>;
    fn decapsulate(&self, secret: Self::Secret, ciphertext: &[u8]) -> Result<Vec<u8>>;

    /// Fails unless each side opens the other's ciphertext.
    fn checked_against(self, ours: &impl Exchange) -> Result<Contender<'static, 3>> {
        ensure!(opens(&self, ours)? && opens(ours, &self)?, "a peer's shared secret differs from ours");
        Ok(self.contender())
    }

    fn contender(self) -> Contender<'static, 3> {
        Box::new(move || {
            exchange(
                || self.generate(),
                |public| self.encapsulate(public),
                |secret, ciphertext| self.decapsulate(secret, ciphertext),
            )
        })
    }
}

fn opens(receiver: &impl Exchange, sender: &impl Exchange) -> Result<bool> {
    let (secret, public) = receiver.generate()?;
    let (ciphertext, shared) = sender.encapsulate(&public)?;
    Ok(receiver.decapsulate(secret, &ciphertext)? == shared)
}

impl Exchange for Kem {
    type Secret = latkex::Secret;

    fn generate(&self) -> Result<(Self::Secret, Vec<u8>)> {
        let (secret, public) = Kem::generate(self)?;
        Ok((secret, public.as_ref().to_vec()))
    }

    fn encapsulate(&self, public: &[u8]) -> Result<(Vec<u8>, Vec<u8>)> {
        let (ciphertext, shared) = Kem::encapsulate(self, public)?;
        Ok((ciphertext.as_ref().to_vec(), shared.as_ref().to_vec()))
    }

    fn decapsulate(&self, secret: Self::Secret, ciphertext: &[u8]) -> Result<Vec<u8>> {
        Ok(secret.decapsulate(ciphertext)?.as_ref().to_vec())
    }
}

/// A hybrid of TLS, whose messages and secret are those of its halves in a row.
pub struct Hybrid<Lattice, Curve> {
    pub lattice: Lattice,
    pub curve: Curve,
    pub share_len: usize,
    pub is_curve_first: bool,
}

impl<Lattice, Curve> Hybrid<Lattice, Curve> {
    fn join(&self, lattice: &[u8], curve: &[u8]) -> Vec<u8> {
        if self.is_curve_first { [curve, lattice] } else { [lattice, curve] }.concat()
    }

    /// The lattice's part, and the curve's.
    fn split<'a>(&self, message: &'a [u8]) -> (&'a [u8], &'a [u8]) {
        if self.is_curve_first {
            (&message[self.share_len..], &message[..self.share_len])
        } else {
            message.split_at(message.len() - self.share_len)
        }
    }
}

impl<Lattice: Exchange, Curve: Exchange> Exchange for Hybrid<Lattice, Curve> {
    type Secret = (Lattice::Secret, Curve::Secret);

    fn generate(&self) -> Result<(Self::Secret, Vec<u8>)> {
        let (secret, public) = self.lattice.generate()?;
        let (scalar, share) = self.curve.generate()?;
        Ok(((secret, scalar), self.join(&public, &share)))
    }

    fn encapsulate(&self, public: &[u8]) -> Result<(Vec<u8>, Vec<u8>)> {
        let (public, their_share) = self.split(public);
        let (ciphertext, shared) = self.lattice.encapsulate(public)?;
        let (share, agreed) = self.curve.encapsulate(their_share)?;
        Ok((self.join(&ciphertext, &share), self.join(&shared, &agreed)))
    }

    fn decapsulate(&self, (secret, scalar): Self::Secret, ciphertext: &[u8]) -> Result<Vec<u8>> {
        let (ciphertext, share) = self.split(ciphertext);
        Ok(self.join(&self.lattice.decapsulate(secret, ciphertext)?, &self.curve.decapsulate(scalar, share)?))
    }
}
