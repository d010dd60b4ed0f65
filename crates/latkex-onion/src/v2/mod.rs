//! The second version of the hybrid handshake, which carries a message each way, as Tor's ntor-v3 does.
//!
//! **The client's message is neither post-quantum nor forward-secret, and it can be replayed.** Only the relay's X25519
//! onion key protects it. The relay's message and the keys are protected by the hybrid secret. `docs/tor-handshake.md`
//! defines every byte, and says what the paper's proof does and does not cover.
//!
//! ```
//! use latkex_onion::{OnionKey, Relay, v2};
//!
//! let handshake = v2::Handshake::by_name("mlkem768")?;
//! let relay = Relay::new(*b"any twenty bytes, eg", OnionKey::generate()?);
//!
//! let (client, request) = handshake.start(&relay.descriptor(), b"which cipher?")?;
//! let (responder, question) = handshake.open(&relay, &request)?;
//! let (reply, relay_keys) = responder.respond(b"the long one")?;
//! let (answer, client_keys) = client.finish(&reply)?;
//!
//! assert_eq!(question.as_ref(), b"which cipher?");
//! assert_eq!(answer.as_ref(), b"the long one");
//! assert_eq!(client_keys.take::<64>(), relay_keys.take::<64>());
//! # Ok::<(), latkex_onion::Error>(())
//! ```
//!
//! # Why the paper's proof should carry over
//!
//! This is an argument by analogy, not a proof. The paper's lemma 4.3 says that version 1 authenticates the relay, and
//! its lemma 4.4 that the channel between matching sessions is secure. Both take the HMAC of `pms` to be a random
//! oracle, and `EXPAND` to be a pseudorandom function (PRF). Version 2 keeps the three things on which they rely:
//! `DH(a,X)` is used only through its hash `s0`; every secret is extracted together, with the handshake as salt; and
//! `AUTH` and the keys are PRF outputs under separate labels.
//!
//! - Lemma 4.3 replaces `s0` by a random string. One more PRF step then makes `static` independent of the keys of the
//!   client's message, so that it can play the part of `s0`. Lemma 4.4 replaces a one-time secret, and needs no such
//!   step.
//! - Both next replace the extracted key, here `hybrid`. Two more PRF steps lead from there to `prk`. `RC` is encrypted
//!   under a key from the first, so it can't be in the salt, and its integrity rests on the second, `HMAC(chain, …)`.
//!
//! The paper's model has no data before the handshake ends, so it says nothing of either message. It also leaves out
//! X25519's equivalent public keys. Several strings `X` give the same `s0`, so oracle Diffie-Hellman can hold only in a
//! form whose oracle refuses them all. Both versions bind `X` as it was received, so the handshake fails for the others.

mod client;
mod relay;
mod schedule;

pub use crate::sizes::MAX_MESSAGE_LEN;
pub use client::Client;
pub use relay::Responder;
pub use schedule::{Handshake, Message};
