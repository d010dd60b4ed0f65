//! The circuit handshakes.

use std::ffi::{CString, c_char};

use latkex_onion::{Descriptor, Relay};

use crate::arguments::{KeysOutput, Output, Slot, array, borrow, c_name, consume, free, input, input_within, text};
use crate::status::{Result, Status, guard};

/// The length of a relay's identity.
pub const LATKEX_RELAY_ID_LEN: usize = 20;

/// The length of each half of an onion key.
pub const LATKEX_ONION_KEY_LEN: usize = 32;

/// The most onion keys that a relay may hold.
pub const LATKEX_MAX_ONION_KEYS: usize = 1024;

/// ntor, or the hybrid handshake over a list of schemes.
pub struct Handshake {
    handshake: latkex_onion::Handshake,
    name: CString,
}

/// A client that awaits its one reply.
pub struct Client {
    reply_len: usize,
    client: latkex_onion::Client,
}

/// A handshake's name and sizes.
#[repr(C)]
pub struct HandshakeInfo {
    /// Valid as long as the handshake's handle.
    pub name: *const c_char,
    /// Its type number in Tor's CREATE2 cells, or 0 if it has none.
    pub tor_type: u16,
    /// The length of the client's message.
    pub request_len: usize,
    /// The length of the relay's message.
    pub reply_len: usize,
}

/// A relay's long-term X25519 key pair. Its owner stores it and wipes it.
#[repr(C)]
pub struct OnionKey {
    /// Whoever has this can pose as the relay.
    pub secret_key: [u8; LATKEX_ONION_KEY_LEN],
    /// Clients must know this beforehand.
    pub public_key: [u8; LATKEX_ONION_KEY_LEN],
}

impl From<latkex_onion::Handshake> for Handshake {
    fn from(handshake: latkex_onion::Handshake) -> Self {
        Self { name: c_name(handshake.name()), handshake }
    }
}

/// The relay with this identity and these keys. It relies on the contract in the crate's documentation.
pub(crate) unsafe fn relay_from(
    id: *const u8,
    id_len: usize,
    keys: *const OnionKey,
    key_count: usize,
) -> Result<Relay> {
    // SAFETY: the caller keeps the contract.
    let (id, keys) = unsafe {
        (*array(id, id_len, "relay_id")?, input_within(keys, key_count, 1..=LATKEX_MAX_ONION_KEYS, "onion_keys")?)
    };
    let import = |key: &OnionKey| latkex_onion::OnionKey::from_pair(&key.secret_key, &key.public_key);
    let mut relay = Relay::new(id, import(&keys[0]));
    keys[1..].iter().for_each(|key| relay.add_key(import(key)));
    Ok(relay)
}

/// Looks a handshake up: "ntor", "null", or schemes' names joined by `+`, such as "mlkem768". Weak schemes, and those
/// whose secret has under 32 bytes, are refused.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_handshake_new(name: *const c_char, handshake: *mut *mut Handshake) -> Status {
    guard(|| {
        // SAFETY: the caller keeps the contract.
        let (handshake, name) = unsafe { (Slot::for_handle(handshake, "handshake")?, text(name)?) };
        let found = latkex_onion::Handshake::by_name(name).map_err(|error| Status::LATKEX_UNKNOWN_NAME.because(error));
        handshake.give(found?.into());
        Ok(())
    })
}

/// Looks a handshake up by its type number in Tor's CREATE2 cells.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_handshake_new_by_tor_type(tor_type: u16, handshake: *mut *mut Handshake) -> Status {
    guard(|| {
        // SAFETY: the caller keeps the contract.
        let handshake = unsafe { Slot::for_handle(handshake, "handshake")? };
        let missing = || Status::LATKEX_UNKNOWN_NAME.because(format!("no handshake has the type {tor_type:#06x}"));
        handshake.give(latkex_onion::Handshake::by_tor_type(tor_type).ok_or_else(missing)?.into());
        Ok(())
    })
}

/// Frees a handshake's handle. Clients started with it stay valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_handshake_free(handshake: *mut Handshake) {
    // SAFETY: the caller keeps the contract.
    unsafe { free(handshake) }
}

/// Gives a handshake's name and sizes.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_handshake_describe(handshake: *const Handshake, info: *mut HandshakeInfo) -> Status {
    guard(|| {
        // SAFETY: the caller keeps the contract.
        let (Handshake { handshake, name }, info) =
            unsafe { (borrow(handshake, "handshake")?, Slot::new(info, "info")?) };
        info.set(HandshakeInfo {
            name: name.as_ptr(),
            tor_type: handshake.tor_type().unwrap_or(0),
            request_len: handshake.request_len(),
            reply_len: handshake.reply_len(),
        });
        Ok(())
    })
}

/// Makes a new onion key.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_onion_key_generate(key: *mut OnionKey) -> Status {
    guard(|| {
        // SAFETY: the caller keeps the contract.
        let key_out = unsafe { Slot::new(key, "key")? };
        let key = latkex_onion::OnionKey::generate()?;
        key_out.set(OnionKey { secret_key: *key.secret(), public_key: *key.public() });
        Ok(())
    })
}

/// The client's first step: makes a state to keep, and a request for the relay with this identity and public onion key.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_handshake_start(
    handshake: *const Handshake,
    relay_id: *const u8,
    relay_id_len: usize,
    onion_key: *const u8,
    onion_key_len: usize,
    client: *mut *mut Client,
    request: *mut u8,
    request_len: usize,
) -> Status {
    guard(|| {
        // SAFETY: the caller keeps the contract.
        let (client_out, handshake, id, onion_key, request_out) = unsafe {
            let client = Slot::for_handle(client, "client")?;
            let handshake = &borrow(handshake, "handshake")?.handshake;
            (
                client,
                handshake,
                *array(relay_id, relay_id_len, "relay_id")?,
                *array(onion_key, onion_key_len, "onion_key")?,
                Output::new(request, request_len, handshake.request_len(), "request")?,
            )
        };
        let (client, request) = handshake.start(&Descriptor { id, onion_key })?;
        request_out.write(request);
        client_out.give(Client { reply_len: handshake.reply_len(), client });
        Ok(())
    })
}

/// The relay's step: answers a request for any of its onion keys with a reply to send, and makes 1 to
/// LATKEX_MAX_KEYS_LEN bytes of keys.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_handshake_respond(
    handshake: *const Handshake,
    relay_id: *const u8,
    relay_id_len: usize,
    onion_keys: *const OnionKey,
    onion_key_count: usize,
    request: *const u8,
    request_len: usize,
    reply: *mut u8,
    reply_len: usize,
    keys: *mut u8,
    keys_len: usize,
) -> Status {
    guard(|| {
        // SAFETY: the caller keeps the contract.
        let (handshake, relay, request, reply_out, keys_out) = unsafe {
            let handshake = &borrow(handshake, "handshake")?.handshake;
            (
                handshake,
                relay_from(relay_id, relay_id_len, onion_keys, onion_key_count)?,
                input(request, request_len, handshake.request_len(), "request")?,
                Output::new(reply, reply_len, handshake.reply_len(), "reply")?,
                KeysOutput::new(keys, keys_len, "keys")?,
            )
        };
        let (reply, stream) = handshake.respond(&relay, request)?;
        keys_out.fill(|keys| Ok(stream.fill(keys)?))?;
        reply_out.write(reply);
        Ok(())
    })
}

/// The client's second step: checks the reply, and makes the same keys as the relay. Whether or not it succeeds, it
/// wipes and frees `*client`, and sets that to NULL.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_handshake_finish(
    client: *mut *mut Client,
    reply: *const u8,
    reply_len: usize,
    keys: *mut u8,
    keys_len: usize,
) -> Status {
    guard(|| {
        // SAFETY: the caller keeps the contract.
        let (reply, keys_out, client) = unsafe {
            let client = consume(client, "client")?;
            let reply = input(reply, reply_len, client.reply_len, "reply")?;
            (reply, KeysOutput::new(keys, keys_len, "keys")?, client.client)
        };
        let stream = client.finish(reply)?;
        keys_out.fill(|keys| Ok(stream.fill(keys)?))
    })
}

/// Wipes and frees a client that will get no reply.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_client_free(client: *mut Client) {
    // SAFETY: the caller keeps the contract.
    unsafe { free(client) }
}
