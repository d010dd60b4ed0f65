//! RustCrypto's `kem` traits. They leave no room for errors, so each call here is one that cannot fail: lengths are
//! fixed by types, public keys were checked when they were made, and the generators are infallible.

use super::sets::*;
use super::typed::{DecapsulationKey, EncapsulationKey};
use alloc::vec;
use kem::common::array::sizes::*;
use kem::common::array::typenum::Unsigned;
use kem::common::array::{Array, ArraySize};
use latkex_kernels::guard::{Depth, guarded, guarded_value};
use rand_core::{CryptoRng, TryCryptoRng};
use zeroize::Zeroizing;

const INFALLIBLE: &str = "the types rule out every error";

fn to_array<N: ArraySize>(bytes: impl AsRef<[u8]>) -> Array<u8, N> {
    // A `Result` of the array itself would be one more copy on the stack.
    <&Array<u8, N>>::try_from(bytes.as_ref()).expect(INFALLIBLE).clone()
}

macro_rules! implement {
    ($($($set:ident),+: public $public:ty, seed $seed:ty, ciphertext $ciphertext:ty, shared $shared:ty;)+) => {$($(
        impl kem::Kem for $set {
            type DecapsulationKey = DecapsulationKey<Self>;
            type EncapsulationKey = EncapsulationKey<Self>;
            type SharedKeySize = $shared;
            type CiphertextSize = $ciphertext;
        }

        impl kem::KeySizeUser for EncapsulationKey<$set> {
            type KeySize = $public;
        }

        impl kem::KeySizeUser for DecapsulationKey<$set> {
            type KeySize = $seed;
        }

        impl kem::TryKeyInit for EncapsulationKey<$set> {
            fn new(key: &kem::Key<Self>) -> Result<Self, kem::InvalidKey> {
                Self::from_bytes(key).map_err(|_| kem::InvalidKey)
            }
        }

        impl kem::KeyExport for EncapsulationKey<$set> {
            fn to_bytes(&self) -> kem::Key<Self> {
                to_array(self)
            }
        }

        impl kem::Encapsulate for EncapsulationKey<$set> {
            type Kem = $set;

            fn encapsulate_with_rng<R>(&self, rng: &mut R) -> (kem::Ciphertext<$set>, kem::SharedKey<$set>)
            where
                R: CryptoRng + ?Sized,
            {
                let (ciphertext, shared) = Self::encapsulate_with_rng(self, rng).expect(INFALLIBLE);
                // The pair is built on the stack, where the secret may lie beyond the ciphertext, or two copies of it.
                let depth = latkex_kernels::depth!(3 + 2 * <$ciphertext>::USIZE / 1024);
                guarded_value(depth, || (to_array(ciphertext), to_array(shared)))
            }
        }

        impl kem::KeyInit for DecapsulationKey<$set> {
            fn new(seed: &kem::Key<Self>) -> Self {
                Self::from_seed(seed).expect(INFALLIBLE)
            }

            /// Takes the expanded key too, since that is what `key.to_bytes()` gives: a method hides a trait's.
            fn new_from_slice(key: &[u8]) -> Result<Self, kem::common::InvalidLength> {
                Self::from_seed(key).or_else(|_| Self::from_bytes(key)).map_err(|_| kem::common::InvalidLength)
            }
        }

        /// Gives the seed, which [`kem::KeyInit`] takes.
        ///
        /// # Panics
        ///
        /// If the key was read in its expanded form, as `ml-kem`'s does: the trait has no way to say that there is no
        /// seed. [`DecapsulationKey::to_seed`] has.
        impl kem::KeyExport for DecapsulationKey<$set> {
            fn to_bytes(&self) -> kem::Key<Self> {
                let seed = self.to_seed().expect("a key that was read in its expanded form has no seed to export");
                guarded_value(Depth::GLUE, || to_array(&*seed))
            }
        }

        impl kem::Generate for DecapsulationKey<$set> {
            fn try_generate_from_rng<R: TryCryptoRng + ?Sized>(rng: &mut R) -> Result<Self, R::Error> {
                let mut seed = Zeroizing::new(vec![0; <Self as kem::KeySizeUser>::key_size()]);
                let depth = <$set as ParameterSet>::kem().scheme().depth();
                guarded(depth, || rng.try_fill_bytes(&mut seed))?;
                Ok(Self::from_seed(&seed).expect(INFALLIBLE))
            }
        }

        impl kem::Decapsulator for DecapsulationKey<$set> {
            type Kem = $set;

            fn encapsulation_key(&self) -> &EncapsulationKey<$set> {
                Self::encapsulation_key(self)
            }
        }

        impl kem::Decapsulate for DecapsulationKey<$set> {
            fn decapsulate(&self, ciphertext: &kem::Ciphertext<$set>) -> kem::SharedKey<$set> {
                guarded_value(Depth::GLUE, || to_array(Self::decapsulate(self, ciphertext).expect(INFALLIBLE)))
            }
        }
    )+)+};
}

implement! {
    XWing: public U1216, seed U32, ciphertext U1120, shared U32;
    MlKem512: public U800, seed U64, ciphertext U768, shared U32;
    MlKem768: public U1184, seed U64, ciphertext U1088, shared U32;
    MlKem1024: public U1568, seed U64, ciphertext U1568, shared U32;
    FrodoKem640Aes, FrodoKem640Shake: public U9616, seed U64, ciphertext U9752, shared U16;
    FrodoKem976Aes, FrodoKem976Shake: public U15632, seed U88, ciphertext U15792, shared U24;
    FrodoKem1344Aes, FrodoKem1344Shake: public U21520, seed U112, ciphertext U21696, shared U32;
}
