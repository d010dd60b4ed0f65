//! The client's two steps.

use std::fmt;

use getrandom::SysRng;
use latkex::x25519;
use latkex::{PublicKey, Secret};
use latkex_kernels::guard::{Depth, try_guarded};
use latkex_kernels::secret::{Choice, declassify_choice, equal};
use rand_core::TryCryptoRng;

use crate::error::Error;
use crate::handshake::Handshake;
use crate::keys::{Descriptor, OneTimeKey};
use crate::one_time::ClientKeys;
use crate::schedule::{Exchange, KeyStream, Request};
use crate::sizes::AUTH_LEN;

/// A client that awaits its reply. It takes only one, and can't be cloned: a second try would let the sender probe the
/// one-time secrets. They are wiped when this is dropped.
///
/// ```compile_fail,E0382
/// fn try_twice(client: latkex_onion::Client, reply: &[u8]) {
///     let _ = client.finish(reply);
///     let _ = client.finish(reply);
/// }
/// ```
pub struct Client {
    handshake: Handshake,
    request: Vec<u8>,
    keys: ClientKeys,
}

impl Handshake {
    /// Begins a handshake with `relay`. Returns the client's state, and the request to send.
    pub fn start(&self, relay: &Descriptor) -> Result<(Client, Vec<u8>), Error> {
        self.start_with_rng(relay, &mut SysRng)
    }

    /// As [`start`](Self::start), with randomness from `rng`: 32 bytes for X25519, then what each KEM draws.
    pub fn start_with_rng(
        &self,
        relay: &Descriptor,
        rng: &mut (impl TryCryptoRng + ?Sized),
    ) -> Result<(Client, Vec<u8>), Error> {
        let (keys, request) = try_guarded(Depth::GLUE, || ClientKeys::generate(self.kems(), relay, rng))?;
        Ok(self.start_from(keys, request))
    }

    /// As [`start_with_rng`](Self::start_with_rng), with the key pairs of a test vector. Not a stable interface.
    ///
    /// # Panics
    ///
    /// Unless there is one pair for each of the handshake's KEMs, in order.
    #[doc(hidden)]
    pub fn start_with_keys(
        &self,
        relay: &Descriptor,
        pairs: Vec<(Secret, PublicKey)>,
        rng: &mut (impl TryCryptoRng + ?Sized),
    ) -> Result<(Client, Vec<u8>), Error> {
        assert!(pairs.iter().map(|(secret, _)| secret.kem()).eq(self.kems()), "the keys are for other KEMs");
        let (keys, request) = ClientKeys::from_pairs(relay, OneTimeKey::generate_with_rng(rng)?, pairs);
        Ok(self.start_from(keys, request))
    }

    fn start_from(&self, keys: ClientKeys, request: Vec<u8>) -> (Client, Vec<u8>) {
        (Client { handshake: self.clone(), request: request.clone(), keys }, request)
    }
}

impl Client {
    /// Checks the relay's reply, and returns the keys.
    ///
    /// A reply of the right length goes through every step whatever fails, and can only be refused with
    /// [`Error::Authentication`].
    pub fn finish(self, reply: &[u8]) -> Result<KeyStream, Error> {
        Error::check_length(reply, self.handshake.reply_len(), 0)?;
        try_guarded(Depth::GLUE, || self.check(reply))
    }

    fn check(self, reply: &[u8]) -> Result<KeyStream, Error> {
        let request = Request::split(&self.request);
        let (relay_key, rest) = reply.split_first_chunk().expect("a reply holds Y");
        let (ciphertexts, auth) = rest.split_at(rest.len() - AUTH_LEN);

        let (static_secret, static_is_sound) = x25519::agree(self.keys.curve.secret(), request.onion_key);
        let (one_time, one_time_is_sound) = self.keys.receive(relay_key, ciphertexts)?;
        let is_sound = Choice::from_u8_lsb(u8::from(static_is_sound)) & one_time_is_sound;

        let exchange = Exchange { request, relay_key, ciphertexts, static_secret: &static_secret, one_time: &one_time };
        let (expected_auth, keys) = exchange.conclude(&self.handshake);
        // Public: the caller is told, and only of all the checks together.
        if declassify_choice(is_sound & equal(&expected_auth, auth)) { Ok(keys) } else { Err(Error::Authentication) }
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client").field("handshake", &self.handshake).finish_non_exhaustive()
    }
}
