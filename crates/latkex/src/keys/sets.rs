//! A type for each parameter set with reusable keys.

use crate::catalogue::rows;
use crate::kem::Kem;
use core::fmt::Debug;

mod sealed {
    pub struct Row(pub(crate) &'static crate::catalogue::Entry);

    pub trait Described {
        const ROW: Row;
    }
}

/// A parameter set with reusable keys. Only this crate implements it.
pub trait ParameterSet: sealed::Described + Copy + Debug + Default + Ord + Send + Sync + 'static {
    /// The set's row of the catalogue.
    fn kem() -> Kem {
        Kem::listed(Self::ROW.0)
    }
}

/// A parameter set whose secret keys can be stored as a short seed.
pub trait Seeded: ParameterSet {}

macro_rules! sets {
    ($($set:ident: $name:literal, $row:ident $(, $marker:ident)?;)+) => {$(
        #[doc = concat!("`", $name, "`.")]
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $set;

        impl sealed::Described for $set {
            const ROW: sealed::Row = sealed::Row(&rows::$row);
        }

        impl ParameterSet for $set {}
        $(impl $marker for $set {})?
    )+};
}

sets! {
    XWing: "X-Wing", X_WING, Seeded;
    MlKem512: "ML-KEM-512", ML_KEM_512, Seeded;
    MlKem768: "ML-KEM-768", ML_KEM_768, Seeded;
    MlKem1024: "ML-KEM-1024", ML_KEM_1024, Seeded;
    FrodoKem640Aes: "FrodoKEM-640-AES", FRODO_640_AES, Seeded;
    FrodoKem640Shake: "FrodoKEM-640-SHAKE", FRODO_640_SHAKE, Seeded;
    FrodoKem976Aes: "FrodoKEM-976-AES", FRODO_976_AES, Seeded;
    FrodoKem976Shake: "FrodoKEM-976-SHAKE", FRODO_976_SHAKE, Seeded;
    FrodoKem1344Aes: "FrodoKEM-1344-AES", FRODO_1344_AES, Seeded;
    FrodoKem1344Shake: "FrodoKEM-1344-SHAKE", FRODO_1344_SHAKE, Seeded;
    Ees443ep1: "ees443ep1", EES443EP1;
    Ees743ep1: "ees743ep1", EES743EP1;
}
