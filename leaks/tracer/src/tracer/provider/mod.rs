//! The provider's own shared object, loaded by the system's libcrypto and called as libssl calls it.

mod refusals;

use std::ffi::{CString, c_char, c_int, c_ulong};
use std::ptr::null_mut;

use anyhow::{Context, Result, ensure};
use latkex::Kem;
use latkex_kernels::secret::SecretVec;
use leak_harness::{Case, Scope, Session};
use libloading::os::unix::{Library, RTLD_NOW};

/// One of libcrypto's objects.
type Handle = usize;
const NONE: Handle = 0;
const OPENSSL_INIT_NO_LOAD_CONFIG: u64 = 0x80;

macro_rules! functions {
    ($($name:ident($($argument:ty),*) -> $result:ty;)+) => {
        #[derive(Clone, Copy)]
        #[allow(non_snake_case, reason = "these are the names in C")]
        pub struct Libcrypto {
            $($name: unsafe extern "C" fn($($argument),*) -> $result,)+
        }

        impl Libcrypto {
            fn find(library: &Library) -> Result<Self> {
                // SAFETY: the types are those of OpenSSL's headers.
                Ok(unsafe { Self { $($name: *library.get(stringify!($name).as_bytes())?,)+ } })
            }
        }
    };
}

functions! {
    OPENSSL_init_crypto(u64, Handle) -> c_int;
    ERR_get_error() -> c_ulong;
    ERR_clear_error() -> ();
    OSSL_PROVIDER_load(Handle, *const c_char) -> Handle;
    EVP_PKEY_CTX_new_from_name(Handle, *const c_char, Handle) -> Handle;
    EVP_PKEY_CTX_new_from_pkey(Handle, Handle, Handle) -> Handle;
    EVP_PKEY_CTX_free(Handle) -> ();
    EVP_PKEY_keygen_init(Handle) -> c_int;
    EVP_PKEY_generate(Handle, *mut Handle) -> c_int;
    EVP_PKEY_get_octet_string_param(Handle, *const c_char, *mut u8, usize, *mut usize) -> c_int;
    EVP_PKEY_paramgen_init(Handle) -> c_int;
    EVP_PKEY_set_octet_string_param(Handle, *const c_char, *const u8, usize) -> c_int;
    EVP_PKEY_dup(Handle) -> Handle;
    EVP_PKEY_free(Handle) -> ();
    EVP_PKEY_encapsulate_init(Handle, Handle) -> c_int;
    EVP_PKEY_encapsulate(Handle, *mut u8, *mut usize, *mut u8, *mut usize) -> c_int;
    EVP_PKEY_decapsulate_init(Handle, Handle) -> c_int;
    EVP_PKEY_decapsulate(Handle, *mut u8, *mut usize, *const u8, usize) -> c_int;
}

impl Libcrypto {
    /// Loads libcrypto with no configuration, and then the module as its only provider.
    pub fn load(module: &str) -> Result<Self> {
        // SAFETY: libcrypto's initialisers are harmless, and it is never unloaded.
        let library = unsafe { Library::open(Some("libcrypto.so.3"), RTLD_NOW) }.context("cannot load libcrypto")?;
        let crypto = Self::find(Box::leak(Box::new(library)))?;
        let path = CString::new(std::fs::canonicalize(module)?.into_os_string().into_encoded_bytes())?;
        // SAFETY: the path ends in a zero byte, and null stands for the defaults.
        let provider = unsafe {
            (crypto.OPENSSL_init_crypto)(OPENSSL_INIT_NO_LOAD_CONFIG, NONE);
            (crypto.OSSL_PROVIDER_load)(NONE, path.as_ptr())
        };
        ensure!(provider != NONE, "libcrypto cannot load {module}");
        Ok(crypto)
    }

    pub fn cases(self, scope: Scope) -> impl Iterator<Item = Case> {
        let groups = Kem::all().filter(move |kem| kem.tls_group().is_some() && scope.includes(kem));
        let exchange =
            move |kem: Kem| Case::new("provider", &kem.to_string(), move |session| self.exchange(&kem, session));
        let refusals = Case::new("refused", "provider", move |session| self.refusals(session));
        groups.map(exchange).chain([Case { is_constant_time: false, ..refusals }])
    }

    fn exchange(self, kem: &Kem, session: &mut Session) {
        let group = kem.tls_group().expect("it is a group");
        let name = CString::new(format!("latkex-{}", group.name)).expect("it has no zero byte");
        let (mut public, mut ciphertext) = (vec![0; kem.public_key_len()], vec![0; kem.ciphertext_len()]);
        let [mut sent, mut received] = [(); 2].map(|()| SecretVec::zeroed(kem.shared_secret_len()));
        let (mut key, mut ciphertext_len, mut secret_len) = (NONE, ciphertext.len(), sent.len());
        let succeeds = |status: c_int| assert_eq!(status, 1, "libcrypto refused a step of {kem}");

        // SAFETY: each buffer comes with its length, and each object is used only until it is freed.
        unsafe {
            let generation = (self.EVP_PKEY_CTX_new_from_name)(NONE, name.as_ptr(), NONE);
            succeeds((self.EVP_PKEY_keygen_init)(generation));
            session.drawing("EVP_PKEY_generate", || self.outcome((self.EVP_PKEY_generate)(generation, &mut key)));
            let (field, room) = (c"pub".as_ptr(), public.len());
            succeeds((self.EVP_PKEY_get_octet_string_param)(key, field, public.as_mut_ptr(), room, null_mut()));
            session.send_key(kem, &public);

            let operation = (self.EVP_PKEY_CTX_new_from_pkey)(NONE, key, NONE);
            succeeds((self.EVP_PKEY_encapsulate_init)(operation, NONE));
            session.drawing("EVP_PKEY_encapsulate", || {
                let (message, secret) = (ciphertext.as_mut_ptr(), sent.as_mut_ptr());
                self.outcome((self.EVP_PKEY_encapsulate)(
                    operation,
                    message,
                    &mut ciphertext_len,
                    secret,
                    &mut secret_len,
                ))
            });
            session.send(&ciphertext);

            succeeds((self.EVP_PKEY_decapsulate_init)(operation, NONE));
            succeeds(session.step("EVP_PKEY_decapsulate", || {
                let (message, secret) = (ciphertext.as_ptr(), received.as_mut_ptr());
                (self.EVP_PKEY_decapsulate)(operation, secret, &mut secret_len, message, ciphertext_len)
            }));
            (self.EVP_PKEY_CTX_free)(operation);
            (self.EVP_PKEY_CTX_free)(generation);
            session.step("EVP_PKEY_free", || (self.EVP_PKEY_free)(key));
        }
        assert!(session.same(&sent, &received));
    }
}
