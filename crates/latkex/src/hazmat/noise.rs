//! BCNS15, NewHope and Frodo with the caller's noise in place of sampled noise.

use crate::contract::{Error, FrodoParameters, Input, Parameters};
use crate::exchange::Secret;
use crate::kem::Kem;
use crate::messages::{Ciphertext, PublicKey, SharedSecret};
use crate::schemes::frodo::exchange::{self as frodo, Frodo};
use crate::schemes::{bcns15, newhope};
use crate::secret_key::SecretKey;
use alloc::boxed::Box;
use core::any::Any;
use latkex_kernels::depth;
use latkex_kernels::frodo::{Matrix, PublicMatrix};
use latkex_kernels::guard::{Depth, try_guarded};
use latkex_kernels::secret::SecretBytes;
use latkex_kernels::{bcns as bcns_kernels, newhope as newhope_kernels};

/// The noise is converted on the stack, so these go deeper than the schemes' own operations.
const DEPTH: Depth = depth!(50);

const NO_EXPLICIT_NOISE: Error = Error::Unsupported("only BCNS15, NewHope and untruncated Frodo take explicit noise");

/// What [`Kem::generate`] would draw. Polynomials start at X⁰, and matrices go row by row.
#[derive(Clone, Copy)]
pub struct InitiatorNoise<'a> {
    /// The seed of the public parameter: 32 bytes for NewHope, 16 for Frodo, none for BCNS15.
    pub seed: &'a [u8],
    /// The secret.
    pub s: &'a [i8],
    /// The error of the public key.
    pub e: &'a [i8],
}

/// What [`Kem::encapsulate`] would draw. The papers call the first three s′, e′ and e″.
#[derive(Clone, Copy)]
pub struct ResponderNoise<'a> {
    /// The secret.
    pub s1: &'a [i8],
    /// The error of the ciphertext.
    pub e1: &'a [i8],
    /// The error of the shared value.
    pub e2: &'a [i8],
    /// The random bits of reconciliation, lowest first: 256 bytes for BCNS15, 32 for NewHope, none for Frodo.
    pub bits: &'a [u8],
}

enum Family<'a> {
    Bcns15(&'a bcns15::Bcns15),
    NewHope(newhope::NewHope),
    Frodo(Frodo),
}

fn family(kem: &Kem) -> Result<Family<'_>, Error> {
    // It may have the caller's own polynomial, which its parameters do not give.
    if let Some(scheme) = (kem.scheme() as &dyn Any).downcast_ref() {
        return Ok(Family::Bcns15(scheme));
    }
    match kem.parameters() {
        _ if kem.hybrid().is_some() => Err(NO_EXPLICIT_NOISE),
        Parameters::NewHope { k } if k == newhope::NEWHOPE_2015.k => Ok(Family::NewHope(newhope::NEWHOPE_2015)),
        Parameters::NewHope { k } if k == newhope::NEWHOPE_2016.k => Ok(Family::NewHope(newhope::NEWHOPE_2016)),
        Parameters::Frodo(parameters) if parameters.truncate() == 0 => Ok(Family::Frodo(Frodo(parameters))),
        _ => Err(NO_EXPLICIT_NOISE),
    }
}

fn array<T, const N: usize>(items: &[T]) -> Result<&[T; N], Error> {
    items.try_into().map_err(|_| Error::Length { input: Input::Noise, expected: N, actual: items.len() })
}

fn bcns_noise(values: &[i8]) -> Result<bcns_kernels::Noise, Error> {
    bcns_kernels::Noise::from_values_vartime(array(values)?).ok_or(Error::Coefficient(Input::Noise))
}

/// Keeps the locals of `work` out of the caller's frame, because BCNS15's response needs nearly all of the stack.
#[inline(never)]
fn apart<R>(work: impl FnOnce() -> R) -> R {
    work()
}

fn bcns_responder_noise(noise: ResponderNoise) -> Result<Box<bcns15::ResponderNoise>, Error> {
    Ok(Box::new(bcns15::ResponderNoise {
        s_prime: bcns_noise(noise.s1)?,
        e_prime: bcns_noise(noise.e1)?,
        e_double_prime: bcns_noise(noise.e2)?,
        doubling_bits: SecretBytes(*array(noise.bits)?),
    }))
}

fn newhope_noise(values: &[i8]) -> Result<newhope_kernels::Noise, Error> {
    array(values).map(newhope_kernels::Noise::from_values)
}

fn matrix(rows: usize, columns: usize, values: &[i8]) -> Result<Matrix, Error> {
    Input::Noise.check_length(values, rows * columns)?;
    let mut matrix = Matrix::zeroed(rows, columns);
    matrix.entries_mut().iter_mut().zip(values).for_each(|(entry, &value)| *entry = value.into());
    Ok(matrix)
}

/// [`Kem::generate`] with the given noise.
pub fn generate_with_noise(kem: &Kem, noise: InitiatorNoise) -> Result<(Secret, PublicKey), Error> {
    let (key, public) = try_guarded(DEPTH, || generate(kem, noise))?;
    Ok((Secret::new(key), public))
}

fn generate(kem: &Kem, noise: InitiatorNoise) -> Result<(SecretKey, PublicKey), Error> {
    let InitiatorNoise { seed, s, e } = noise;
    SecretKey::generate_by(kem, |backend, msg1| match family(kem)? {
        Family::Bcns15(set) => {
            Input::Noise.check_length(seed, 0)?;
            Ok(set.keygen(backend, &bcns_noise(s)?, &bcns_noise(e)?, msg1))
        }
        Family::NewHope(set) => {
            Ok(set.parse(backend, *array(seed)?).keygen(backend, &newhope_noise(s)?, &newhope_noise(e)?, msg1))
        }
        Family::Frodo(set) => {
            let FrodoParameters { n, nbar, .. } = set.0;
            let seed = array(seed)?;
            let s_transposed = matrix(n, nbar, s)?.transposed(backend);
            let noise = frodo::InitiatorNoise { s_transposed, e: matrix(n, nbar, e)? };
            Ok(set.keygen(backend, seed, PublicMatrix::Aes(seed), noise, msg1))
        }
    })
}

/// [`Kem::encapsulate`] with the given noise.
pub fn encapsulate_with_noise(
    kem: &Kem,
    public_key: &[u8],
    noise: ResponderNoise,
) -> Result<(Ciphertext, SharedSecret), Error> {
    try_guarded(DEPTH, || encapsulate(kem, public_key, noise))
}

fn encapsulate(kem: &Kem, public_key: &[u8], noise: ResponderNoise) -> Result<(Ciphertext, SharedSecret), Error> {
    let ResponderNoise { s1, e1, e2, bits } = noise;
    kem.encapsulate_by(public_key, |backend, msg2, key| match family(kem)? {
        Family::Bcns15(set) => {
            set.respond(backend, &*apart(|| bcns_responder_noise(noise))?, public_key, msg2, key);
            Ok(())
        }
        Family::NewHope(set) => apart(|| {
            let noise = newhope::ResponderNoise {
                s_prime: newhope_noise(s1)?,
                e_prime: newhope_noise(e1)?,
                e_double_prime: newhope_noise(e2)?,
                dither: SecretBytes(*array(bits)?),
            };
            set.respond(backend, &noise, public_key, msg2, key)
        }),
        Family::Frodo(set) => apart(|| {
            Input::Noise.check_length(bits, 0)?;
            let FrodoParameters { n, nbar, mbar, .. } = set.0;
            let noise = frodo::ResponderNoise {
                s_prime: matrix(mbar, n, s1)?,
                e_prime: matrix(mbar, n, e1)?,
                e_double_prime: matrix(mbar, nbar, e2)?,
                refill: None,
            };
            set.respond(backend, noise, public_key, msg2, key);
            Ok(())
        }),
    })
}
