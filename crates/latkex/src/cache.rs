//! An initiator that keeps its public parameter for a while.

use crate::contract::{Error, Generator, Initiator, Parameters};
use crate::exchange::Secret;
use crate::kem::Kem;
use crate::messages::PublicKey;
use crate::secret_key::SecretKey;
use core::{fmt, time::Duration};
use latkex_kernels::guard::try_guarded;
use latkex_kernels::secret::WipedBox;
use rand_core::TryCryptoRng;
use std::time::{Instant, SystemTime};

/// Starts NewHope or Frodo exchanges, alone or hybrid, without expanding a new public parameter for each.
///
/// Only the seed and its A are kept, never any noise. The responder needs no change. All public keys of one period
/// carry the same seed, which links them: this is for an initiator that has no identity to hide. Frodo's A takes up to
/// 1.6 MB, and more with custom parameters.
///
/// ```
/// use latkex::{CachingInitiator, Kem};
///
/// let kem = Kem::by_name("newhope2016")?;
/// let mut initiator = CachingInitiator::new(&kem, std::time::Duration::from_secs(2 * 3600))?;
/// let (secret, public) = initiator.generate()?;
/// let (ciphertext, sent) = kem.encapsulate(public.as_ref())?;
/// let received = secret.decapsulate(ciphertext.as_ref())?;
/// assert_eq!(sent, received);
///
/// let mut key = [0; 32];
/// kem.derive_key(&received, public.as_ref(), ciphertext.as_ref(), b"my protocol v1", &mut key)?;
/// # Ok::<(), latkex::Error>(())
/// ```
pub struct CachingInitiator {
    kem: Kem,
    lifetime: Duration,
    current: Option<(Moment, WipedBox<dyn Initiator>)>,
}

/// Both clocks, because the steady one stops while the machine sleeps and the other can be set back.
#[derive(Clone, Copy)]
struct Moment {
    steady: Instant,
    wall: SystemTime,
}

impl Moment {
    fn now() -> Self {
        Self { steady: Instant::now(), wall: SystemTime::now() }
    }

    fn since(self, earlier: Self) -> Duration {
        let steady = self.steady.duration_since(earlier.steady);
        let wall = self.wall.duration_since(earlier.wall).unwrap_or_default();
        steady.max(wall)
    }
}

impl CachingInitiator {
    /// The longest that a parameter may be kept. The longer it serves, the more one precomputation against it pays.
    pub const LONGEST_LIFETIME: Duration = Duration::from_secs(24 * 3600);

    /// An initiator that replaces its parameter once it is `lifetime` old. `wasm32-unknown-unknown` has no clock, and
    /// gets an error.
    pub fn new(kem: &Kem, lifetime: Duration) -> Result<Self, Error> {
        if !matches!(kem.parameters(), Parameters::NewHope { .. } | Parameters::Frodo(_)) {
            return Err(Error::NOTHING_TO_CACHE);
        }
        if lifetime > Self::LONGEST_LIFETIME {
            return Err(Error::Unsupported("a public parameter may be cached for 24 hours at most"));
        }
        // There `Instant::now` panics.
        if cfg!(all(target_family = "wasm", target_os = "unknown")) {
            return Err(Error::Unsupported("this target has no clock to time a cached parameter; use Kem::generate"));
        }
        Ok(Self { kem: kem.clone(), lifetime, current: None })
    }

    /// As [`Kem::generate`].
    #[cfg(feature = "getrandom")]
    pub fn generate(&mut self) -> Result<(Secret, PublicKey), Error> {
        self.generate_with_rng(&mut getrandom::SysRng)
    }

    /// As [`Kem::generate_with_rng`].
    pub fn generate_with_rng<R: TryCryptoRng + ?Sized>(&mut self, rng: &mut R) -> Result<(Secret, PublicKey), Error> {
        self.generate_at(Moment::now(), rng)
    }

    fn generate_at<R: TryCryptoRng + ?Sized>(
        &mut self,
        now: Moment,
        rng: &mut R,
    ) -> Result<(Secret, PublicKey), Error> {
        let random = &mut Generator(rng);
        let (_, initiator) = match self.current.take().filter(|&(made, _)| now.since(made) < self.lifetime) {
            Some(current) => self.current.insert(current),
            None => {
                let scheme = self.kem.scheme();
                let initiator = try_guarded(scheme.depth(), || scheme.fix_parameter(self.kem.backend(), random))?;
                self.current.insert((now, WipedBox::new(initiator)))
            }
        };
        let (key, public) =
            SecretKey::generate_by(&self.kem, |backend, public| initiator.generate(backend, random, public))?;
        Ok((Secret::new(key), public))
    }
}

impl fmt::Debug for CachingInitiator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "CachingInitiator({}, {:?})", self.kem, self.lifetime)
    }
}

#[cfg(all(test, feature = "getrandom"))]
mod tests {
    use super::*;

    #[test]
    fn the_seed_changes_when_either_clock_says_that_it_is_old() {
        let (hour, start) = (Duration::from_secs(3600), Moment::now());
        let mut initiator = CachingInitiator::new(&Kem::by_name("frodo-challenge").unwrap(), hour).unwrap();
        let mut seed_at = |steady: u32, wall: u32| {
            let now = Moment { steady: start.steady + hour * steady / 60, wall: start.wall + hour * wall / 60 };
            initiator.generate_at(now, &mut getrandom::SysRng).unwrap().1.as_ref()[..16].to_vec()
        };
        let seeds = [seed_at(0, 0), seed_at(59, 59), seed_at(60, 0), seed_at(61, 1), seed_at(62, 60)];
        assert!(seeds[0] == seeds[1] && seeds[1] != seeds[2] && seeds[2] == seeds[3] && seeds[3] != seeds[4]);
    }
}
