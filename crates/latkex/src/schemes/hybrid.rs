//! A curve joined to any lattice scheme, as TLS does it: messages and secrets are plain concatenations.
//!
//! RFC 10024 defines the three with ML-KEM. The others follow its pattern, with the curve first.

use crate::contract::{Curve, Decapsulator, Encapsulator, Error, Initiator, Input, Parameters, Random};
use crate::contract::{DrawnAhead, Scheme, Sizes};
use alloc::{boxed::Box, vec::Vec};
use core::ops::Range;
use latkex_kernels::Backend;
use latkex_kernels::curve::{self, Refusal};
use latkex_kernels::guard::Depth;
use latkex_kernels::secret::{SecretBytes, WipedBox};

/// That of P-384.
const LONGEST_SCALAR: usize = 48;
/// Random bytes miss P-256's range once in 2³² draws, so this many misses mean that the source is broken.
const SCALAR_DRAWS: usize = 8;

#[derive(Clone, Copy)]
pub(crate) struct Pairing {
    pub(crate) curve: Curve,
    pub(crate) lattice: &'static dyn Scheme,
    pub(crate) curve_first: bool,
}

/// Where the two halves lie in a message or in the shared secret.
struct Halves {
    curve: Range<usize>,
    lattice: Range<usize>,
}

pub(crate) struct SecretKey {
    pub(crate) pairing: Pairing,
    pub(crate) curve: CurveSecret,
    lattice: WipedBox<dyn Decapsulator>,
}

struct PublicKey {
    pairing: Pairing,
    share: Vec<u8>,
    lattice: Box<dyn Encapsulator>,
}

#[cfg_attr(not(feature = "std"), allow(dead_code))]
struct FixedParameter {
    pairing: Pairing,
    lattice: WipedBox<dyn Initiator>,
}

impl Pairing {
    fn message_halves(&self, message: &[u8]) -> Halves {
        self.halves(self.curve.share_len(), message.len())
    }

    fn secret_halves(&self, shared: &[u8]) -> Halves {
        self.halves(self.curve.kernel().secret_len(), shared.len())
    }

    fn halves(&self, curve_len: usize, total: usize) -> Halves {
        let lattice_len = total - curve_len;
        if self.curve_first {
            Halves { curve: 0..curve_len, lattice: curve_len..total }
        } else {
            Halves { lattice: 0..lattice_len, curve: lattice_len..total }
        }
    }

    fn check_share(&self, share: &[u8]) -> Result<(), Error> {
        if self.curve.kernel().is_usable_share_vartime(share) {
            Ok(())
        } else {
            Err(Error::CurveShare(Input::PublicKey))
        }
    }

    /// Joins the lattice's draw, if its length is known, with that of the first scalar.
    fn in_one_draw<'a>(&self, random: &'a mut dyn Random, lattice_len: Option<usize>) -> DrawnAhead<'a> {
        DrawnAhead::new(random, lattice_len.map_or(0, |length| length + self.curve.kernel().secret_len()))
    }

    /// `generate_lattice` writes the lattice's half of the public key.
    fn generate_by(
        &self,
        backend: Backend,
        random: &mut dyn Random,
        public: &mut [u8],
        generate_lattice: impl FnOnce(&mut dyn Random, &mut [u8]) -> Result<Box<dyn Decapsulator>, Error>,
    ) -> Result<Box<dyn Decapsulator>, Error> {
        let random = &mut self.in_one_draw(random, self.lattice.draws().map(|draws| draws.generate));
        let halves = self.message_halves(public);
        let lattice = WipedBox::new(generate_lattice(random, &mut public[halves.lattice])?);
        let curve = CurveSecret::generate(self.curve, backend, random, &mut public[halves.curve])?;
        Ok(Box::new(SecretKey { pairing: *self, curve, lattice }))
    }

    /// `encapsulate_lattice` writes the lattice's halves of the ciphertext and of the shared secret.
    fn encapsulate_by(
        &self,
        backend: Backend,
        random: &mut dyn Random,
        their_share: &[u8],
        ciphertext: &mut [u8],
        shared: &mut [u8],
        encapsulate_lattice: impl FnOnce(&mut dyn Random, &mut [u8], &mut [u8]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let random = &mut self.in_one_draw(random, self.lattice.draws().map(|draws| draws.encapsulate));
        let in_ciphertext = self.message_halves(ciphertext);
        let in_secret = self.secret_halves(shared);
        encapsulate_lattice(random, &mut ciphertext[in_ciphertext.lattice], &mut shared[in_secret.lattice])?;
        self.respond(backend, random, their_share, &mut ciphertext[in_ciphertext.curve], &mut shared[in_secret.curve])
    }

    /// The curve's half of encapsulation.
    fn respond(
        &self,
        backend: Backend,
        random: &mut dyn Random,
        their_share: &[u8],
        our_share: &mut [u8],
        shared: &mut [u8],
    ) -> Result<(), Error> {
        let curve = self.curve.kernel();
        let mut room = SecretBytes::<LONGEST_SCALAR>::ZERO;
        let scalar = &mut room[..curve.secret_len()];
        for _ in 0..SCALAR_DRAWS {
            random.fill(scalar)?;
            match curve.respond(backend, scalar, their_share, our_share, shared) {
                Ok(()) => return Ok(()),
                Err(Refusal::Share) => return Err(Error::CurveShare(Input::PublicKey)),
                Err(Refusal::Secret) => {}
            }
        }
        Err(no_usable_scalar())
    }
}

impl Scheme for Pairing {
    fn sizes(&self) -> Sizes {
        let lattice = self.lattice.sizes();
        let curve = self.curve.kernel();
        Sizes {
            public: lattice.public + curve.share_len(),
            ciphertext: lattice.ciphertext + curve.share_len(),
            shared: lattice.shared + curve.secret_len(),
        }
    }

    fn parameters(&self) -> Parameters {
        self.lattice.parameters()
    }

    fn depth(&self) -> Depth {
        self.lattice.depth().max(self.curve.kernel().depth())
    }

    fn generate(
        &self,
        backend: Backend,
        random: &mut dyn Random,
        public: &mut [u8],
    ) -> Result<Box<dyn Decapsulator>, Error> {
        self.generate_by(backend, random, public, |random, half| self.lattice.generate(backend, random, half))
    }

    fn encapsulate(
        &self,
        backend: Backend,
        random: &mut dyn Random,
        public: &[u8],
        ciphertext: &mut [u8],
        shared: &mut [u8],
    ) -> Result<(), Error> {
        let halves = self.message_halves(public);
        self.encapsulate_by(backend, random, &public[halves.curve], ciphertext, shared, |random, ciphertext, shared| {
            self.lattice.encapsulate(backend, random, &public[halves.lattice], ciphertext, shared)
        })
    }

    fn check_public(&self, backend: Backend, public: &[u8]) -> Result<(), Error> {
        let halves = self.message_halves(public);
        self.lattice.check_public(backend, &public[halves.lattice])?;
        self.check_share(&public[halves.curve])
    }

    fn parse_public(&self, backend: Backend, public: &[u8]) -> Result<Option<Box<dyn Encapsulator>>, Error> {
        let halves = self.message_halves(public);
        let share = &public[halves.curve];
        let lattice = self.lattice.parse_public(backend, &public[halves.lattice])?;
        self.check_share(share)?;
        let Some(lattice) = lattice else { return Ok(None) };
        Ok(Some(Box::new(PublicKey { pairing: *self, share: share.into(), lattice })))
    }

    fn fix_parameter(&self, backend: Backend, random: &mut dyn Random) -> Result<Box<dyn Initiator>, Error> {
        let lattice = WipedBox::new(self.lattice.fix_parameter(backend, random)?);
        Ok(Box::new(FixedParameter { pairing: *self, lattice }))
    }
}

impl Initiator for FixedParameter {
    fn generate(
        &self,
        backend: Backend,
        random: &mut dyn Random,
        public: &mut [u8],
    ) -> Result<Box<dyn Decapsulator>, Error> {
        self.pairing.generate_by(backend, random, public, |random, half| self.lattice.generate(backend, random, half))
    }
}

impl Encapsulator for PublicKey {
    fn encapsulate(
        &self,
        backend: Backend,
        random: &mut dyn Random,
        ciphertext: &mut [u8],
        shared: &mut [u8],
    ) -> Result<(), Error> {
        self.pairing.encapsulate_by(backend, random, &self.share, ciphertext, shared, |random, ciphertext, shared| {
            self.lattice.encapsulate(backend, random, ciphertext, shared)
        })
    }
}

impl Decapsulator for SecretKey {
    fn decapsulate(&self, backend: Backend, ciphertext: &[u8], shared: &mut [u8]) -> Result<(), Error> {
        let in_ciphertext = self.pairing.message_halves(ciphertext);
        let in_secret = self.pairing.secret_halves(shared);
        self.curve.agree(backend, &ciphertext[in_ciphertext.curve], &mut shared[in_secret.curve])?;
        self.lattice.decapsulate(backend, &ciphertext[in_ciphertext.lattice], &mut shared[in_secret.lattice])
    }
}

fn no_usable_scalar() -> Error {
    Error::Randomness("it gave no usable curve scalar in eight draws".into())
}

pub(crate) struct CurveSecret {
    curve: curve::Curve,
    scalar: SecretBytes<LONGEST_SCALAR>,
}

impl CurveSecret {
    fn generate(curve: Curve, backend: Backend, random: &mut dyn Random, share: &mut [u8]) -> Result<Self, Error> {
        let mut secret = Self { curve: curve.kernel(), scalar: SecretBytes::ZERO };
        for _ in 0..SCALAR_DRAWS {
            let scalar = &mut secret.scalar[..secret.curve.secret_len()];
            random.fill(scalar)?;
            if secret.curve.public_key(backend, scalar, share) {
                return Ok(secret);
            }
        }
        Err(no_usable_scalar())
    }

    pub(crate) fn agree(&self, backend: Backend, share: &[u8], shared: &mut [u8]) -> Result<(), Error> {
        let accepted = self.curve.agree(backend, &self.scalar[..self.curve.secret_len()], share, shared);
        if accepted { Ok(()) } else { Err(Error::CurveShare(Input::Ciphertext)) }
    }
}
