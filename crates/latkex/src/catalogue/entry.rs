//! The shape of a row.

use crate::contract::{Curve, Scheme, Status, Strength, TlsGroup};
use crate::schemes::hybrid::Pairing;

/// One row of the catalogue.
pub(crate) struct Entry {
    pub(crate) name: &'static str,
    pub(crate) status: Status,
    pub(crate) strength: Strength,
    pub(crate) tls: Option<TlsGroup>,
    pub(crate) body: Body,
}

pub(crate) enum Body {
    Alone(&'static dyn Scheme),
    Paired {
        pairing: Pairing,
        lattice: &'static Entry,
        /// Only a hybrid's row holds this cast, so a program without such a row links no code of hybrids or curves.
        as_scheme: fn(&Pairing) -> &dyn Scheme,
    },
}

impl Entry {
    pub(crate) fn scheme(&self) -> &dyn Scheme {
        match &self.body {
            Body::Alone(scheme) => *scheme,
            Body::Paired { pairing, as_scheme, .. } => as_scheme(pairing),
        }
    }
}

/// A hybrid TLS group. The rest of its row follows from its parts.
pub(super) struct Hybrid {
    pub(super) name: &'static str,
    pub(super) code: u16,
    pub(super) curve: Curve,
    pub(super) lattice: &'static Entry,
}

impl Hybrid {
    /// The row in which the curve's bytes come first, in both messages and in the shared secret.
    pub(super) const fn curve_first(self) -> Entry {
        self.row(true)
    }

    pub(super) const fn lattice_first(self) -> Entry {
        self.row(false)
    }

    const fn row(self, curve_first: bool) -> Entry {
        let Self { name, code, curve, lattice } = self;
        let Body::Alone(scheme) = lattice.body else { panic!("a hybrid has only one curve") };

        // A hybrid is as strong as its stronger part.
        let classical = curve.security_bits();
        let post_quantum = lattice.tls.expect("the lattice part is a TLS group").security_bits;
        let security_bits = if classical > post_quantum { classical } else { post_quantum };
        // A hybrid that a standard defines has a registered code point, outside TLS's range for private use.
        let status = match (lattice.status, code) {
            (Status::Standard, 0xfe00..=0xfeff) => Status::Private,
            (status, _) => status,
        };
        Entry {
            name,
            status,
            strength: lattice.strength,
            tls: Some(TlsGroup { name, code, security_bits }),
            body: Body::Paired {
                pairing: Pairing { curve, lattice: scheme, curve_first },
                lattice,
                as_scheme: |pairing| pairing,
            },
        }
    }
}
