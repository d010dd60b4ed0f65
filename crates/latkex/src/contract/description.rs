//! What can be said of a scheme without running it.

use super::frodo_parameters;
use core::fmt;

/// How far a scheme can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Status {
    /// Fit for production: it follows a standard, or a draft of one.
    Standard,
    /// Fit for production where you control both ends: a hybrid of standard parts that no standard defines.
    Private,
    /// Published and believed sound at its stated strength, but superseded. Never on by default.
    Research,
    /// Too weak to protect anything, or not analysed. Never a TLS group or a circuit handshake.
    Weak,
}

impl Status {
    /// Whether it is [`Standard`](Self::Standard) or [`Private`](Self::Private).
    pub const fn is_for_production(self) -> bool {
        matches!(self, Self::Standard | Self::Private)
    }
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

/// A scheme's security in bits, as `latkex estimate` gives it by default: the core-SVP cost of the cheapest attack on
/// its lattice, or the length of its shared secret if that is less.
///
/// One yardstick serves all schemes, so the figures compare, and may differ from those of a scheme's own paper. It
/// leaves out hybrid attacks. A hybrid has the strength of its lattice part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Strength {
    /// For a classical attacker.
    pub classical_bits: u16,
    /// For a quantum attacker.
    pub quantum_bits: u16,
    /// The name of the yardstick.
    pub basis: &'static str,
    /// What the designers say, where that is widely quoted and far from these figures.
    pub claim: Option<Claim>,
}

/// A scheme's security in bits, by a cost model of its designers' own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Claim {
    /// For a classical attacker.
    pub classical_bits: u16,
    /// For a quantum attacker.
    pub quantum_bits: u16,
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
    Frodo(frodo_parameters::Parameters),
    /// FrodoKEM or eFrodoKEM, which decode without hints.
    FrodoKem(frodo_parameters::Parameters),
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

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Standard => "standard",
            Self::Private => "private",
            Self::Research => "research",
            Self::Weak => "weak",
        })
    }
}
