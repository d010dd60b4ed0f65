//! The catalogue: every scheme, described once. Everything else in the project iterates over it.

mod rows;

use crate::hybrid::{Hybrid, Pairing};
use crate::scheme::Scheme;
#[cfg(not(target_has_atomic = "ptr"))]
use alloc::rc::Rc as Shared;
#[cfg(target_has_atomic = "ptr")]
use alloc::sync::Arc as Shared;
use alloc::{boxed::Box, string::String};
use core::fmt;
use latkex_kernels::Backend;

pub(crate) use rows::*;

/// How far a scheme can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Status {
    /// Standardised, and fit for production.
    Standard,
    /// Published and believed sound at its stated strength, but superseded. Never on by default.
    Research,
    /// Too weak to protect anything, or not analysed. Never a TLS group or a circuit handshake.
    Weak,
}

/// A scheme's identity in TLS 1.3.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct TlsGroup {
    /// The `NamedGroup` code point.
    pub code: u16,
    /// The spelling for group lists.
    pub name: &'static str,
    /// The strength to declare to a TLS library, which compares it with its security level.
    pub security_bits: u16,
}

/// The published cost of the best known attack, as a power of two. A hybrid has that of its lattice part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Strength {
    /// For a classical attacker.
    pub classical_bits: u16,
    /// For a quantum attacker.
    pub quantum_bits: u16,
    /// Whose figures they are. Those of different bases do not compare; `latkex estimate` uses one for all.
    pub basis: &'static str,
}

/// The mathematics of a scheme, for analysis. A hybrid has those of its lattice part.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Parameters {
    /// Degree 1024, q = 2³² − 1, Gaussian noise of variance 32/π.
    Bcns15,
    /// Degree 1024, q = 12289.
    #[non_exhaustive]
    NewHope {
        /// The noise is the centred binomial ψ_k.
        k: u32,
    },
    /// The key exchange of the Frodo paper.
    Frodo(crate::frodo::Parameters),
    /// FrodoKEM or eFrodoKEM, which decode without hints.
    FrodoKem(crate::frodo::Parameters),
    /// Degree 256, q = 3329, in the notation of FIPS 203.
    #[non_exhaustive]
    #[allow(missing_docs)]
    MlKem { k: usize, eta1: u32, eta2: u32, du: u32, dv: u32 },
    /// Product-form NTRUEncrypt.
    #[non_exhaustive]
    Ntru {
        /// The degree N.
        n: usize,
        /// The modulus.
        q: u32,
    },
}

/// One row of the catalogue.
pub(crate) struct Entry {
    pub(crate) name: &'static str,
    pub(crate) tls: Option<TlsGroup>,
    status: Status,
    strength: Option<Strength>,
    body: Body,
}

enum Body {
    Alone(&'static dyn Scheme),
    Paired(Pairing),
}

impl Entry {
    pub(crate) fn scheme(&self) -> &dyn Scheme {
        match &self.body {
            Body::Alone(scheme) => *scheme,
            Body::Paired(pairing) => pairing,
        }
    }

    pub(crate) fn pairing(&self) -> Option<&Pairing> {
        if let Body::Paired(pairing) = &self.body { Some(pairing) } else { None }
    }
}

/// A key encapsulation mechanism: a scheme of the catalogue, or Frodo with custom parameters.
///
/// The default is `X25519MLKEM768`. See the [crate's example](crate).
#[derive(Clone)]
pub struct Kem {
    source: Source,
    backend: Backend,
}

#[derive(Clone)]
enum Source {
    Listed(&'static Entry),
    Custom(Shared<Custom>),
}

/// A scheme with the caller's own parameters.
pub(crate) struct Custom {
    pub(crate) name: String,
    pub(crate) status: Status,
    pub(crate) scheme: Box<dyn Scheme>,
}

impl Kem {
    /// Every scheme of the catalogue, weak ones included, the default first.
    pub fn all() -> impl Iterator<Item = Self> {
        CATALOGUE.iter().map(|entry| Self::listed(entry))
    }

    /// The scheme's name, which [`Kem::by_name`] accepts.
    pub fn name(&self) -> &str {
        match &self.source {
            Source::Listed(entry) => entry.name,
            Source::Custom(custom) => &custom.name,
        }
    }

    /// How far the scheme can be trusted.
    pub fn status(&self) -> Status {
        match &self.source {
            Source::Listed(entry) => entry.status,
            Source::Custom(custom) => custom.status,
        }
    }

    /// The published strength, if there is one.
    pub fn strength(&self) -> Option<Strength> {
        self.entry()?.strength
    }

    /// The scheme's TLS group. Weak schemes have none.
    pub fn tls_group(&self) -> Option<TlsGroup> {
        self.entry()?.tls
    }

    /// The parts, if this is a hybrid.
    pub fn hybrid(&self) -> Option<Hybrid> {
        let &Pairing { curve, lattice, curve_first } = self.entry()?.pairing()?;
        Some(Hybrid { curve, lattice: Self::listed(lattice).on(self.backend), curve_first })
    }

    /// The scheme's mathematics.
    pub fn parameters(&self) -> Parameters {
        self.scheme().parameters()
    }

    /// Whether one secret may safely decapsulate many ciphertexts: true of ML-KEM, FrodoKEM and NTRUEncrypt alone.
    pub fn is_reusable(&self) -> bool {
        self.scheme().is_reusable()
    }

    /// The length of a public key in bytes.
    pub fn public_key_len(&self) -> usize {
        self.scheme().sizes().public
    }

    /// The length of a ciphertext in bytes.
    pub fn ciphertext_len(&self) -> usize {
        self.scheme().sizes().ciphertext
    }

    /// The length of a shared secret in bytes.
    pub fn shared_secret_len(&self) -> usize {
        self.scheme().sizes().shared
    }

    pub(crate) fn listed(entry: &'static Entry) -> Self {
        Self { source: Source::Listed(entry), backend: Backend::current() }
    }

    pub(crate) fn custom(custom: Custom) -> Self {
        Self { source: Source::Custom(Shared::new(custom)), backend: Backend::current() }
    }

    pub(crate) fn on(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    pub(crate) fn backend(&self) -> Backend {
        self.backend
    }

    pub(crate) fn scheme(&self) -> &dyn Scheme {
        match &self.source {
            Source::Listed(entry) => entry.scheme(),
            Source::Custom(custom) => &*custom.scheme,
        }
    }

    fn entry(&self) -> Option<&'static Entry> {
        match self.source {
            Source::Listed(entry) => Some(entry),
            Source::Custom(_) => None,
        }
    }
}

impl Default for Kem {
    fn default() -> Self {
        Self::listed(CATALOGUE[0])
    }
}

impl PartialEq for Kem {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for Kem {}

impl core::hash::Hash for Kem {
    fn hash<H: core::hash::Hasher>(&self, state: &mut H) {
        self.name().hash(state);
    }
}

impl fmt::Display for Kem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Kem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Kem({self})")
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Standard => "standard",
            Self::Research => "research",
            Self::Weak => "weak",
        })
    }
}
