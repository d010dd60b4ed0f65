//! A type for each parameter set with reusable keys.

use super::Storable;
use crate::catalogue::{self, Entry};
use crate::{Kem, frodo::kem as frodo_kem, ml_kem, ntru};
use core::fmt::Debug;

mod sealed {
    use super::{Entry, Storable};

    pub struct Description {
        pub(crate) entry: &'static Entry,
        pub(crate) scheme: &'static dyn Storable,
    }

    pub trait Described {
        const DESCRIPTION: Description;
    }
}

/// A parameter set with reusable keys. Only this crate implements it.
pub trait ParameterSet: sealed::Described + Copy + Debug + Default + Ord + Send + Sync + 'static {
    /// The set's row of the catalogue.
    fn kem() -> Kem {
        Kem::listed(Self::DESCRIPTION.entry)
    }
}

/// A parameter set whose secret keys can be stored as a short seed.
pub trait Seeded: ParameterSet {}

macro_rules! sets {
    ($($set:ident: $name:literal, $module:ident::$row:ident $(, $marker:ident)?;)+) => {$(
        #[doc = concat!("`", $name, "`.")]
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $set;

        impl sealed::Described for $set {
            const DESCRIPTION: sealed::Description =
                sealed::Description { entry: &catalogue::$row, scheme: &$module::$row };
        }

        impl ParameterSet for $set {}
        $(impl $marker for $set {})?
    )+};
}

sets! {
    MlKem512: "ML-KEM-512", ml_kem::ML_KEM_512, Seeded;
    MlKem768: "ML-KEM-768", ml_kem::ML_KEM_768, Seeded;
    MlKem1024: "ML-KEM-1024", ml_kem::ML_KEM_1024, Seeded;
    FrodoKem640Aes: "FrodoKEM-640-AES", frodo_kem::FRODO_640_AES, Seeded;
    FrodoKem640Shake: "FrodoKEM-640-SHAKE", frodo_kem::FRODO_640_SHAKE, Seeded;
    FrodoKem976Aes: "FrodoKEM-976-AES", frodo_kem::FRODO_976_AES, Seeded;
    FrodoKem976Shake: "FrodoKEM-976-SHAKE", frodo_kem::FRODO_976_SHAKE, Seeded;
    FrodoKem1344Aes: "FrodoKEM-1344-AES", frodo_kem::FRODO_1344_AES, Seeded;
    FrodoKem1344Shake: "FrodoKEM-1344-SHAKE", frodo_kem::FRODO_1344_SHAKE, Seeded;
    Ees443ep1: "ees443ep1", ntru::EES443EP1;
    Ees743ep1: "ees743ep1", ntru::EES743EP1;
}
