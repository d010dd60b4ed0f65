//! Version 2 of the circuit handshake, which carries a message each way.

use std::ffi::{CString, c_char};

use latkex_onion::{Descriptor, v2};

use crate::Bytes;
use crate::arguments::{
    KeysOutput, Output, Slot, array, borrow, c_name, consume, free, input_up_to, input_within, text,
};
use crate::handshake::{HandshakeInfo, OnionKey, relay_from};
use crate::status::{Result, Status, guard};

/// The most that a message may hold in a handshake of version 2, in either direction.
pub const LATKEX_MAX_MESSAGE_LEN: usize = 4096;
const _: () = assert!(LATKEX_MAX_MESSAGE_LEN == v2::MAX_MESSAGE_LEN);

/// Version 2 of the hybrid handshake over a list of schemes. It carries a message each way.
pub struct HandshakeV2 {
    handshake: v2::Handshake,
    name: CString,
}

/// A client of version 2 that awaits its one reply.
pub struct ClientV2 {
    reply_overhead: usize,
    client: v2::Client,
}

/// A relay that has accepted a request of version 2, and owes its one reply.
pub struct ResponderV2 {
    reply_overhead: usize,
    responder: v2::Responder,
}

impl From<v2::Handshake> for HandshakeV2 {
    fn from(handshake: v2::Handshake) -> Self {
        Self { name: c_name(handshake.name()), handshake }
    }
}

/// A request or a reply, whose fields other than its message take `overhead` bytes.
unsafe fn incoming<'a>(pointer: *const u8, len: usize, overhead: usize, name: &str) -> Result<&'a [u8]> {
    // SAFETY: the caller keeps the contract.
    unsafe { input_within(pointer, len, overhead..=overhead + LATKEX_MAX_MESSAGE_LEN, name) }
}

/// Looks a handshake of version 2 up: "null", or schemes' names joined by `+`, such as "mlkem768". Weak schemes, and
/// those whose secret has under 32 bytes, are refused.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_handshake_v2_new(name: *const c_char, handshake: *mut *mut HandshakeV2) -> Status {
    guard(|| {
        // SAFETY: the caller keeps the contract.
        let (handshake, name) = unsafe { (Slot::for_handle(handshake, "handshake")?, text(name)?) };
        let found = v2::Handshake::by_name(name).map_err(|error| Status::LATKEX_UNKNOWN_NAME.because(error))?;
        handshake.give(found.into());
        Ok(())
    })
}

/// Looks a handshake of version 2 up by its type number in Tor's CREATE2 cells.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_handshake_v2_new_by_tor_type(
    tor_type: u16,
    handshake: *mut *mut HandshakeV2,
) -> Status {
    guard(|| {
        // SAFETY: the caller keeps the contract.
        let handshake = unsafe { Slot::for_handle(handshake, "handshake")? };
        let missing =
            || Status::LATKEX_UNKNOWN_NAME.because(format!("no handshake of version 2 has the type {tor_type:#06x}"));
        handshake.give(v2::Handshake::by_tor_type(tor_type).ok_or_else(missing)?.into());
        Ok(())
    })
}

/// Frees a handshake's handle. Clients and responders made with it stay valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_handshake_v2_free(handshake: *mut HandshakeV2) {
    // SAFETY: the caller keeps the contract.
    unsafe { free(handshake) }
}

/// Gives a handshake's name, and its sizes with empty messages. A message adds its own length.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_handshake_v2_describe(
    handshake: *const HandshakeV2,
    info: *mut HandshakeInfo,
) -> Status {
    guard(|| {
        // SAFETY: the caller keeps the contract.
        let (HandshakeV2 { handshake, name }, info) =
            unsafe { (borrow(handshake, "handshake")?, Slot::new(info, "info")?) };
        info.set(HandshakeInfo {
            name: name.as_ptr(),
            tor_type: handshake.tor_type().unwrap_or(0),
            request_len: handshake.request_overhead(),
            reply_len: handshake.reply_overhead(),
        });
        Ok(())
    })
}

/// The client's first step: makes a state to keep, and a request for the relay with this identity and public onion key.
/// The request carries `message`, and is longer by as much.
///
/// THE MESSAGE IS NEITHER POST-QUANTUM NOR FORWARD-SECRET, and it can be replayed. Whoever later has the relay's onion
/// key, or a quantum computer, can read it from a recording.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_handshake_v2_start(
    handshake: *const HandshakeV2,
    relay_id: *const u8,
    relay_id_len: usize,
    onion_key: *const u8,
    onion_key_len: usize,
    message: *const u8,
    message_len: usize,
    client: *mut *mut ClientV2,
    request: *mut u8,
    request_len: usize,
) -> Status {
    guard(|| {
        // SAFETY: the caller keeps the contract.
        let (client_out, handshake, id, onion_key, message, request_out) = unsafe {
            let client = Slot::for_handle(client, "client")?;
            let handshake = &borrow(handshake, "handshake")?.handshake;
            (
                client,
                handshake,
                *array(relay_id, relay_id_len, "relay_id")?,
                *array(onion_key, onion_key_len, "onion_key")?,
                input_up_to(message, message_len, LATKEX_MAX_MESSAGE_LEN, "message")?,
                Output::new(request, request_len, handshake.request_overhead() + message_len, "request")?,
            )
        };
        let (client, request) = handshake.start(&Descriptor { id, onion_key }, message)?;
        request_out.write(request);
        client_out.give(ClientV2 { reply_overhead: handshake.reply_overhead(), client });
        Ok(())
    })
}

/// The relay's first step: checks a request for any of its onion keys, and gives a state to reply from and the client's
/// message. Anyone can have sent that message, and it may be a replay.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_handshake_v2_open(
    handshake: *const HandshakeV2,
    relay_id: *const u8,
    relay_id_len: usize,
    onion_keys: *const OnionKey,
    onion_key_count: usize,
    request: *const u8,
    request_len: usize,
    responder: *mut *mut ResponderV2,
    message: *mut *mut Bytes,
) -> Status {
    guard(|| {
        // SAFETY: the caller keeps the contract.
        let (responder_out, message_out, handshake, relay, request) = unsafe {
            // Each handle becomes null even if the other's pointer is refused.
            let responder = Slot::for_handle(responder, "responder");
            let message = Slot::for_handle(message, "message");
            let handshake = &borrow(handshake, "handshake")?.handshake;
            (
                responder?,
                message?,
                handshake,
                relay_from(relay_id, relay_id_len, onion_keys, onion_key_count)?,
                incoming(request, request_len, handshake.request_overhead(), "request")?,
            )
        };
        let (responder, message) = handshake.open(&relay, request)?;
        responder_out.give(ResponderV2 { reply_overhead: handshake.reply_overhead(), responder });
        message_out.give(Bytes::copy_of(message.as_ref()));
        Ok(())
    })
}

/// The relay's second step: makes a reply that carries `message` under the hybrid secret, and is longer by as much, and
/// 1 to LATKEX_MAX_KEYS_LEN bytes of keys. Whether or not it succeeds, it wipes and frees `*responder`, and sets that to
/// NULL.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_handshake_v2_respond(
    responder: *mut *mut ResponderV2,
    message: *const u8,
    message_len: usize,
    reply: *mut u8,
    reply_len: usize,
    keys: *mut u8,
    keys_len: usize,
) -> Status {
    guard(|| {
        // SAFETY: the caller keeps the contract.
        let (message, reply_out, keys_out, responder) = unsafe {
            let responder = consume(responder, "responder")?;
            (
                input_up_to(message, message_len, LATKEX_MAX_MESSAGE_LEN, "message")?,
                Output::new(reply, reply_len, responder.reply_overhead + message_len, "reply")?,
                KeysOutput::new(keys, keys_len, "keys")?,
                responder.responder,
            )
        };
        let (reply, stream) = responder.respond(message)?;
        keys_out.fill(|keys| Ok(stream.fill(keys)?))?;
        reply_out.write(reply);
        Ok(())
    })
}

/// The client's second step: checks the reply, and gives the relay's message and the same keys as the relay has. Whether
/// or not it succeeds, it wipes and frees `*client`, and sets that to NULL.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_handshake_v2_finish(
    client: *mut *mut ClientV2,
    reply: *const u8,
    reply_len: usize,
    message: *mut *mut Bytes,
    keys: *mut u8,
    keys_len: usize,
) -> Status {
    guard(|| {
        // SAFETY: the caller keeps the contract.
        let (message_out, reply, keys_out, client) = unsafe {
            // The client is used up even if this pointer is refused.
            let message = Slot::for_handle(message, "message");
            let client = consume(client, "client")?;
            (
                message?,
                incoming(reply, reply_len, client.reply_overhead, "reply")?,
                KeysOutput::new(keys, keys_len, "keys")?,
                client.client,
            )
        };
        let (message, stream) = client.finish(reply)?;
        keys_out.fill(|keys| Ok(stream.fill(keys)?))?;
        message_out.give(Bytes::copy_of(message.as_ref()));
        Ok(())
    })
}

/// Wipes and frees a client that will get no reply.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_client_v2_free(client: *mut ClientV2) {
    // SAFETY: the caller keeps the contract.
    unsafe { free(client) }
}

/// Wipes and frees a responder that will give no reply.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_responder_v2_free(responder: *mut ResponderV2) {
    // SAFETY: the caller keeps the contract.
    unsafe { free(responder) }
}
