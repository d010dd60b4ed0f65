//! The relay, and its one step.

use getrandom::SysRng;
use latkex::x25519;
use latkex_kernels::guard::{Depth, try_guarded};
use latkex_kernels::secret::declassify;
use rand_core::TryCryptoRng;

use crate::error::Error;
use crate::handshake::Handshake;
use crate::hash::Key;
use crate::keys::{Descriptor, OnionKey};
use crate::one_time;
use crate::schedule::{Exchange, KeyStream, Request};
use crate::sizes::ID_LEN;

/// A relay's identity and onion keys. It keeps nothing between handshakes, so threads can share it.
#[derive(Clone, Debug)]
pub struct Relay {
    id: [u8; ID_LEN],
    /// Oldest first, and never empty.
    keys: Vec<OnionKey>,
}

impl Relay {
    /// A relay with one onion key.
    pub fn new(id: [u8; ID_LEN], key: OnionKey) -> Self {
        Self { id, keys: vec![key] }
    }

    /// Makes `key` the current onion key. Clients that know an earlier one are still answered.
    pub fn add_key(&mut self, key: OnionKey) {
        self.keys.push(key);
    }

    /// What to publish: the identity and the current onion key.
    pub fn descriptor(&self) -> Descriptor {
        Descriptor { id: self.id, onion_key: *self.keys.last().expect("a relay has a key").public() }
    }

    /// DH(a, X), for the onion key that `request` names.
    pub(crate) fn static_secret(&self, request: &Request) -> Result<Key, Error> {
        if *request.id != self.id {
            return Err(Error::WrongRelay);
        }
        let key = self.keys.iter().find(|key| key.public() == request.onion_key).ok_or(Error::UnknownOnionKey)?;
        let (secret, is_sound) = x25519::agree(key.secret(), request.client_key);
        if is_sound { Ok(secret) } else { Err(Error::SmallOrderKey) }
    }
}

impl Handshake {
    /// Answers a client's `request` as `relay`. Returns the reply to send, and the keys.
    ///
    /// A request has no MAC, so this also answers one that was cut down from version 2 on its way. Only the client
    /// notices that, and it refuses the reply.
    pub fn respond(&self, relay: &Relay, request: &[u8]) -> Result<(Vec<u8>, KeyStream), Error> {
        self.respond_with_rng(relay, request, &mut SysRng)
    }

    /// As [`respond`](Self::respond), with randomness from `rng`: 32 bytes for X25519, then what each KEM draws.
    pub fn respond_with_rng(
        &self,
        relay: &Relay,
        request: &[u8],
        rng: &mut (impl TryCryptoRng + ?Sized),
    ) -> Result<(Vec<u8>, KeyStream), Error> {
        Error::check_length(request, self.request_len(), 0)?;
        try_guarded(Depth::GLUE, || self.answer(relay, Request::split(request), rng))
    }

    fn answer(
        &self,
        relay: &Relay,
        request: Request,
        rng: &mut (impl TryCryptoRng + ?Sized),
    ) -> Result<(Vec<u8>, KeyStream), Error> {
        let static_secret = relay.static_secret(&request)?;
        let mut reply = Vec::with_capacity(self.reply_len());
        let one_time = one_time::encapsulate(self.kems(), request.client_key, request.kem_keys, &mut reply, rng)?;
        let (relay_key, ciphertexts) = reply.split_first_chunk().expect("the reply holds Y");

        let exchange = Exchange { request, relay_key, ciphertexts, static_secret: &static_secret, one_time: &one_time };
        let (mut auth, keys) = exchange.conclude(self);
        // Public: it goes to the client.
        declassify(&mut auth);
        reply.extend_from_slice(&auth);
        Ok((reply, keys))
    }
}
