//! The relay's two steps. Between them, it reads the client's message and chooses its own.

use std::fmt;

use getrandom::SysRng;
use latkex_kernels::guard::{Depth, try_guarded};
use latkex_kernels::process::Process;
use latkex_kernels::secret::{declassify, declassify_choice, equal};
use rand_core::TryCryptoRng;

use super::schedule::{Handshake, Message, ReplyKeys, RequestKeys, SealedRequest};
use crate::error::Error;
use crate::one_time;
use crate::relay::Relay;
use crate::schedule::KeyStream;
use crate::sizes::MAX_MESSAGE_LEN;

/// A relay that has accepted a request, and owes its reply. It gives only one, and can't be cloned: two messages would
/// share a pad. So it also refuses to reply in the child of a `fork`. To refuse the client after all, drop it, which
/// wipes its secrets.
///
/// ```compile_fail,E0382
/// fn answer_twice(responder: latkex_onion::v2::Responder) {
///     let _ = responder.respond(b"yes");
///     let _ = responder.respond(b"no");
/// }
/// ```
pub struct Responder {
    handshake: Handshake,
    /// `Y || CT`
    relay_shares: Vec<u8>,
    keys: Box<ReplyKeys>,
    owner: Process,
}

impl Handshake {
    /// Checks a client's `request` as `relay`. Returns the state from which to reply, and the client's message.
    ///
    /// **Anyone can have sent the message, and it may be a replay.** It is neither post-quantum nor forward-secret.
    pub fn open(&self, relay: &Relay, request: &[u8]) -> Result<(Responder, Message), Error> {
        self.open_with_rng(relay, request, &mut SysRng)
    }

    /// As [`open`](Self::open), with randomness from `rng`: 32 bytes for X25519, then what each KEM draws.
    pub fn open_with_rng(
        &self,
        relay: &Relay,
        request: &[u8],
        rng: &mut (impl TryCryptoRng + ?Sized),
    ) -> Result<(Responder, Message), Error> {
        Error::check_length(request, self.request_overhead(), MAX_MESSAGE_LEN)?;
        try_guarded(Depth::GLUE, || self.accept(relay, SealedRequest::split(self, request), rng))
    }

    fn accept(
        &self,
        relay: &Relay,
        request: SealedRequest,
        rng: &mut (impl TryCryptoRng + ?Sized),
    ) -> Result<(Responder, Message), Error> {
        let fields = request.keys;
        let static_secret = relay.static_secret(&fields)?;
        let request_keys = RequestKeys::derive(self, fields, &static_secret);
        // Public: a refused client gets no reply.
        if !declassify_choice(equal(&request_keys.mac(fields, request.ciphertext), request.mac)) {
            return Err(Error::RequestMac);
        }

        let mut relay_shares = Vec::with_capacity(self.reply_overhead());
        let one_time = one_time::encapsulate(self.kems(), fields.client_key, fields.kem_keys, &mut relay_shares, rng)?;
        let keys = ReplyKeys::derive(self, request, &relay_shares, &request_keys, &one_time);
        let message = request_keys.decrypt(self, request.ciphertext);
        Ok((Responder { handshake: self.clone(), relay_shares, keys, owner: Process::current() }, message))
    }
}

impl Responder {
    /// Returns the reply to send, which carries `message` under the hybrid secret, and the keys.
    pub fn respond(self, message: &[u8]) -> Result<(Vec<u8>, KeyStream), Error> {
        if self.owner != Process::current() {
            return Err(Error::Forked);
        }
        try_guarded(Depth::GLUE, || {
            let ciphertext = self.keys.encrypt(&self.handshake, message)?;
            let (mut auth, keys) = self.keys.conclude(&self.handshake, &ciphertext);
            // Public: it goes to the client.
            declassify(&mut auth);
            Ok(([&self.relay_shares[..], &ciphertext, &auth].concat(), keys))
        })
    }
}

impl fmt::Debug for Responder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Responder").field("handshake", &self.handshake).finish_non_exhaustive()
    }
}
