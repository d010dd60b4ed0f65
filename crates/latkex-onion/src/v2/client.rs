//! The client's two steps.

use std::fmt;

use getrandom::SysRng;
use latkex::x25519;
use latkex_kernels::guard::{Depth, try_guarded};
use latkex_kernels::secret::{declassify, declassify_choice, equal};
use rand_core::TryCryptoRng;

use super::schedule::{Handshake, Message, ReplyKeys, RequestKeys, SealedRequest};
use crate::error::Error;
use crate::keys::Descriptor;
use crate::one_time::ClientKeys;
use crate::schedule::{KeyStream, Request};
use crate::sizes::{AUTH_LEN, MAX_MESSAGE_LEN};

/// A client that awaits its reply. It takes only one, and can't be cloned: a second try would let the sender probe the
/// one-time secrets. They are wiped when this is dropped.
pub struct Client {
    handshake: Handshake,
    request: Vec<u8>,
    request_keys: Box<RequestKeys>,
    one_time_keys: ClientKeys,
}

impl Handshake {
    /// Begins a handshake with `relay`. Returns the client's state, and the request to send, which carries `message`.
    ///
    /// **The message is neither post-quantum nor forward-secret, and it can be replayed.** Whoever later has the relay's
    /// onion key, or a quantum computer, can read it from a recording.
    pub fn start(&self, relay: &Descriptor, message: &[u8]) -> Result<(Client, Vec<u8>), Error> {
        self.start_with_rng(relay, message, &mut SysRng)
    }

    /// As [`start`](Self::start), with randomness from `rng`: 32 bytes for X25519, then what each KEM draws.
    pub fn start_with_rng(
        &self,
        relay: &Descriptor,
        message: &[u8],
        rng: &mut (impl TryCryptoRng + ?Sized),
    ) -> Result<(Client, Vec<u8>), Error> {
        try_guarded(Depth::GLUE, || self.seal(relay, message, rng))
    }

    fn seal(
        &self,
        relay: &Descriptor,
        message: &[u8],
        rng: &mut (impl TryCryptoRng + ?Sized),
    ) -> Result<(Client, Vec<u8>), Error> {
        let (one_time_keys, public_keys) = ClientKeys::generate(self.kems(), relay, rng)?;
        let (static_secret, is_sound) = x25519::agree(one_time_keys.curve.secret(), &relay.onion_key);
        if !is_sound {
            return Err(Error::SmallOrderOnionKey);
        }

        let fields = Request::split(&public_keys);
        let request_keys = RequestKeys::derive(self, fields, &static_secret);
        let ciphertext = request_keys.encrypt(self, message)?;
        let mut mac = request_keys.mac(fields, &ciphertext);
        // Public: it goes to the relay.
        declassify(&mut mac);

        let request = [&public_keys[..], &ciphertext, &mac].concat();
        Ok((Client { handshake: self.clone(), request: request.clone(), request_keys, one_time_keys }, request))
    }
}

impl Client {
    /// Checks the relay's reply, and returns its message and the keys.
    ///
    /// A reply of a possible length goes through every step whatever fails, and can only be refused with
    /// [`Error::Authentication`].
    pub fn finish(self, reply: &[u8]) -> Result<(Message, KeyStream), Error> {
        let message_len = Error::check_length(reply, self.handshake.reply_overhead(), MAX_MESSAGE_LEN)?;
        try_guarded(Depth::GLUE, || self.check(reply, message_len))
    }

    fn check(self, reply: &[u8], message_len: usize) -> Result<(Message, KeyStream), Error> {
        let handshake = &self.handshake;
        let (rest, auth) = reply.split_at(reply.len() - AUTH_LEN);
        let (relay_shares, ciphertext) = rest.split_at(rest.len() - message_len);
        let (relay_key, kem_ciphertexts) = relay_shares.split_first_chunk().expect("a reply holds Y");

        let (one_time, is_sound) = self.one_time_keys.receive(relay_key, kem_ciphertexts)?;
        let request = SealedRequest::split(handshake, &self.request);
        let reply_keys = ReplyKeys::derive(handshake, request, relay_shares, &self.request_keys, &one_time);
        let (expected_auth, keys) = reply_keys.conclude(handshake, ciphertext);
        // Public: the caller is told, and only of all the checks together.
        if !declassify_choice(is_sound & equal(&expected_auth, auth)) {
            return Err(Error::Authentication);
        }
        Ok((reply_keys.decrypt(handshake, ciphertext), keys))
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client").field("handshake", &self.handshake).finish_non_exhaustive()
    }
}
