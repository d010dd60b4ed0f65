//! Each reason for which the provider refuses a call.

use std::ffi::{CStr, c_int};
use std::fmt;
use std::ptr::{from_mut, null_mut};

use latkex::Kem;
use latkex_kernels::secret::SecretVec;
use leak_harness::source_text::variants;
use leak_harness::{Session, as_if_forked};

use super::{Handle, Libcrypto, NONE};

/// Its messages begin with a curve's share, and its secret is for one use in one process.
const SCHEME: &str = "x25519_newhope2016";
const GROUP: &CStr = c"latkex-x25519_newhope2016";
/// It takes a bug.
const EXCUSED: &str = "Internal";

/// The room that a caller claims to have for a shared secret. `None` stands for a null pointer.
type Room = Option<usize>;

/// The names of the provider's reasons, which are numbered from 1.
fn reasons() -> Vec<&'static str> {
    variants(include_str!("../../../../../crates/latkex-openssl/src/error.rs"), "Reason")
}

/// The first error in libcrypto's queue.
pub struct Reason(usize);

impl fmt::Debug for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(reasons().get(self.0.wrapping_sub(1)).unwrap_or(&"a reason that is not the provider's"))
    }
}

impl Libcrypto {
    pub(super) fn outcome(self, status: c_int) -> Result<(), Reason> {
        const ERR_REASON_MASK: usize = 0x7f_ffff;
        if status == 1 {
            return Ok(());
        }
        // SAFETY: they take no arguments.
        let (code, ()) = unsafe { ((self.ERR_get_error)(), (self.ERR_clear_error)()) };
        Err(Reason(code as usize & ERR_REASON_MASK))
    }

    pub(super) fn refusals(self, session: &mut Session) {
        let kem = &Kem::by_name(SCHEME).expect("the scheme exists");
        let (mut ciphertext, mut shared) = (vec![0; kem.ciphertext_len()], SecretVec::zeroed(kem.shared_secret_len()));
        let (enough, too_little) = (Some(shared.len()), Some(shared.len() - 1));
        let keys @ [key, short, small_order, cramped, forked] = [(); 5].map(|()| self.key_pair(kem, session));
        let empty = self.key(self.EVP_PKEY_paramgen_init);

        session.refused("EVP_PKEY_dup", "SecretStaysHere", || {
            // SAFETY: the key is live.
            self.outcome(unsafe { (self.EVP_PKEY_dup)(key) != NONE }.into())
        });
        session.refused("get priv", "SecretStaysHere", || self.get(key, c"priv", &mut shared));
        session.refused("set pub", "ShareRefused", || self.set(key, c"pub", &ciphertext[1..]));

        let mut encapsulate = |key, room| self.encapsulate(key, &mut ciphertext, &mut shared, room);
        session.refused("EVP_PKEY_encapsulate", "NoPublicKey", || encapsulate(empty, enough));
        session.refused("EVP_PKEY_encapsulate", "BufferTooSmall", || encapsulate(key, too_little));
        session.refused("EVP_PKEY_encapsulate", "BadParameter", || encapsulate(key, None));
        session.drawing("EVP_PKEY_encapsulate", || encapsulate(key, enough));
        session.send(&ciphertext);
        session.keep_secret(&shared);
        session.refused("set priv", "SecretStaysHere", || self.set(key, c"priv", &shared));

        let spoiled = [&[0; 32], &ciphertext[32..]].concat();
        let calls = [
            (empty, &ciphertext[..], enough, "NoSecret"),
            (short, &ciphertext[1..], enough, "ShareRefused"),
            (small_order, &spoiled, enough, "ShareRefused"),
            (cramped, &ciphertext, too_little, "BufferTooSmall"),
            (key, &ciphertext, None, "BadParameter"),
            (key, &ciphertext, enough, "SecretSpent"),
        ];
        let mut decapsulate = |(key, message, room, expected)| {
            session.refused("EVP_PKEY_decapsulate", expected, || self.decapsulate(key, message, &mut shared, room));
        };
        calls.into_iter().for_each(&mut decapsulate);
        as_if_forked(|| decapsulate((forked, &ciphertext, enough, "ExchangeFailed")));

        // SAFETY: each key is live, and freed once.
        keys.into_iter().chain([empty]).for_each(|key| unsafe { (self.EVP_PKEY_free)(key) });
        let unmet = Vec::from_iter(reasons().into_iter().filter(|reason| !session.refusals.contains(reason)));
        assert_eq!(unmet, [EXCUSED], "no step meets these refusals");
    }

    fn key(self, init: unsafe extern "C" fn(Handle) -> c_int) -> Handle {
        let mut key = NONE;
        // SAFETY: the name ends in a zero byte, and the context is used only until it is freed.
        unsafe {
            let generation = (self.EVP_PKEY_CTX_new_from_name)(NONE, GROUP.as_ptr(), NONE);
            assert_eq!([init(generation), (self.EVP_PKEY_generate)(generation, &mut key)], [1, 1]);
            (self.EVP_PKEY_CTX_free)(generation);
        }
        key
    }

    fn key_pair(self, kem: &Kem, session: &mut Session) -> Handle {
        let (key, mut public) =
            (session.unwatched(|| self.key(self.EVP_PKEY_keygen_init)), vec![0; kem.public_key_len()]);
        self.get(key, c"pub", &mut public).expect("the key has a public half");
        session.send_key(kem, &public);
        key
    }

    fn get(self, key: Handle, name: &CStr, value: &mut [u8]) -> Result<(), Reason> {
        let get = self.EVP_PKEY_get_octet_string_param;
        // SAFETY: the key is live, and the buffer comes with its length.
        self.outcome(unsafe { get(key, name.as_ptr(), value.as_mut_ptr(), value.len(), null_mut()) })
    }

    fn set(self, key: Handle, name: &CStr, value: &[u8]) -> Result<(), Reason> {
        // SAFETY: the key is live, and the buffer comes with its length.
        self.outcome(unsafe { (self.EVP_PKEY_set_octet_string_param)(key, name.as_ptr(), value.as_ptr(), value.len()) })
    }

    fn encapsulate(self, key: Handle, message: &mut [u8], shared: &mut [u8], mut room: Room) -> Result<(), Reason> {
        let (room, mut length) = (room.as_mut().map_or(null_mut(), from_mut), message.len());
        // SAFETY: each buffer is as long as is claimed, or longer.
        self.operate(key, self.EVP_PKEY_encapsulate_init, |operation| unsafe {
            (self.EVP_PKEY_encapsulate)(operation, message.as_mut_ptr(), &mut length, shared.as_mut_ptr(), room)
        })
    }

    fn decapsulate(self, key: Handle, message: &[u8], shared: &mut [u8], mut room: Room) -> Result<(), Reason> {
        let room = room.as_mut().map_or(null_mut(), from_mut);
        // SAFETY: each buffer is as long as is claimed, or longer.
        self.operate(key, self.EVP_PKEY_decapsulate_init, |operation| unsafe {
            (self.EVP_PKEY_decapsulate)(operation, shared.as_mut_ptr(), room, message.as_ptr(), message.len())
        })
    }

    fn operate(
        self,
        key: Handle,
        init: unsafe extern "C" fn(Handle, Handle) -> c_int,
        call: impl FnOnce(Handle) -> c_int,
    ) -> Result<(), Reason> {
        // SAFETY: the key is live, and the context is used only until it is freed.
        unsafe {
            let operation = (self.EVP_PKEY_CTX_new_from_pkey)(NONE, key, NONE);
            let outcome = self.outcome(init(operation, NONE)).and_then(|()| self.outcome(call(operation)));
            (self.EVP_PKEY_CTX_free)(operation);
            outcome
        }
    }
}
