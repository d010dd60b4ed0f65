//! Errors that leave a guard.
//!
//! A short variant does not fill its enum. The other bytes hold whatever lay on the stack where it was made, such as
//! part of a scalar multiplication, and each move takes them along. So does a derived `clone`.

use alloc::{boxed::Box, string::String};
use core::ops::RangeInclusive;

/// A value that can be copied field by field, without the bytes between and after them.
pub trait Rebuild {
    /// The copy.
    fn rebuilt(&self) -> Self;
}

/// Implements [`Rebuild`] for an enum, given all its variants as patterns.
#[macro_export]
macro_rules! rebuild_by_variant {
    ($name:ty: $($(#[$condition:meta])* $variant:ident $(($only:ident))? $({ $($field:ident),+ })?),+ $(,)?) => {
        #[doc(hidden)]
        impl $crate::guard::Rebuild for $name {
            #[cold]
            fn rebuilt(&self) -> Self {
                // The barrier keeps the compiler from seeing that a copy of the whole would do.
                fn copy<T: $crate::guard::Rebuild>(field: &T) -> T {
                    ::core::hint::black_box(field.rebuilt())
                }
                match self {$(
                    $(#[$condition])*
                    Self::$variant $(($only))? $({ $($field),+ })? => {
                        Self::$variant $((copy($only)))? $({ $($field: copy($field)),+ })?
                    }
                )+}
            }
        }
    };
}

macro_rules! without_gaps {
    ($($name:ty),+) => {$(
        impl Rebuild for $name {
            fn rebuilt(&self) -> Self {
                Clone::clone(self)
            }
        }
    )+};
}

without_gaps!(usize, &'static str, Box<str>, String);

impl Rebuild for RangeInclusive<usize> {
    fn rebuilt(&self) -> Self {
        *self.start()..=*self.end()
    }
}
