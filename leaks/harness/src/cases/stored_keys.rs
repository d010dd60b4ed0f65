//! Keys that last.

use std::hint::black_box;
use std::panic::{AssertUnwindSafe, catch_unwind};

use getrandom::SysRng;
use kem::{Decapsulate, Encapsulate, Generate, KeyExport};
use latkex::hazmat::Backend;
use latkex::keys::{DecapsulationKey, EncapsulationKey, Encrypting, ParameterSet, Seeded};
use latkex::{Kem, Parameters, ParsedPublicKey, SecretKey};
use latkex_kernels::checker::classify;
use latkex_kernels::secret::wipe;

use crate::Session;
use crate::generators::Panicking;

fn generate<S: ParameterSet>(backend: Backend, session: &mut Session) -> DecapsulationKey<S> {
    let key = session.drawing("generate", || backend.generate_key::<S>(&mut SysRng));
    session.send_key(key.kem(), key.encapsulation_key().as_ref());
    key
}

/// A key is stored and read back, with all of its bytes secret. It then meets good and bad ciphertexts.
pub fn import(kem: &Kem, session: &mut Session) {
    let original = session.drawing("generate", || SecretKey::generate(kem));
    let published = session.step("public_key", || original.public_key());
    session.send_key(kem, published.as_ref());
    let mut stored = session.step("to_bytes", || original.to_bytes());
    session.keep_secret(&stored);
    session.step("drop", || drop(original));
    classify(&mut stored);
    let key = session.step("from_bytes", || SecretKey::from_bytes(kem, &stored)).unwrap();
    drop(stored);
    let public = ParsedPublicKey::from_bytes(kem, published.as_ref()).unwrap();

    let (ciphertext, sent) = session.drawing("encapsulate", || public.encapsulate());
    session.send(ciphertext.as_ref());
    let altered = session.alter(ciphertext.as_ref());
    // NTRUEncrypt refuses a bad one. The others must not show which they were given, so the runs differ in the order.
    let refuses = matches!(key.kem().parameters(), Parameters::Ntru { .. });
    let good_first = refuses || session.run.is_multiple_of(2);
    let mut message = vec![0; altered.len()];
    for is_good in [good_first, !good_first] {
        message.copy_from_slice(if is_good { ciphertext.as_ref() } else { &altered });
        let received = session.step("decapsulate", || key.decapsulate(&message));
        assert_eq!(received.is_ok_and(|received| session.same(sent.as_ref(), received.as_ref())), is_good);
    }
}

/// The typed keys only pass each call on, so one set stands for all.
pub fn typed_import<S: ParameterSet>(backend: Backend, session: &mut Session) {
    let original = generate::<S>(backend, session);
    let mut stored = session.step("to_bytes", || original.to_bytes());
    session.keep_secret(&stored);
    classify(&mut stored);
    let key = session.step("from_bytes", || backend.import_key::<S>(&stored)).unwrap();
    let (ciphertext, sent) = session.drawing("encapsulate", || key.encapsulation_key().encapsulate());
    session.send(ciphertext.as_ref());
    let received = session.step("decapsulate", || key.decapsulate(ciphertext.as_ref())).unwrap();
    assert!(session.same(sent.as_ref(), received.as_ref()));
}

pub fn seed<S: Seeded>(backend: Backend, session: &mut Session) {
    let key = generate::<S>(backend, session);
    let seed = session.step("to_seed", || key.to_seed()).unwrap();
    let again = session.step("from_seed", || DecapsulationKey::<S>::from_seed(&seed)).unwrap();
    // It is noted too, because it may be on another back end, which frees other blocks.
    session.send_key(again.kem(), again.encapsulation_key().as_ref());
    assert_eq!(key.encapsulation_key().as_ref(), again.encapsulation_key().as_ref());
}

pub fn encrypt<S: Encrypting>(backend: Backend, session: &mut Session) {
    let key = generate::<S>(backend, session);
    let message = session.draw(40);
    let ciphertext = session.drawing("encrypt", || key.encapsulation_key().encrypt(&message));
    session.send(ciphertext.as_ref());
    let decrypted = session.step("decrypt", || key.decrypt(ciphertext.as_ref())).unwrap();
    assert!(session.same(&message, &decrypted));
    let altered = session.alter(ciphertext.as_ref());
    session.refused("decrypt", "Decryption", || key.decrypt(&altered));
}

/// RustCrypto's traits give shared secrets by value. The caller's copy is the caller's to wipe, and must be the only one.
pub fn traits<S>(_: Backend, session: &mut Session)
where
    S: ParameterSet + kem::Kem,
    DecapsulationKey<S>: Generate + KeyExport + Decapsulate<Kem = S>,
    EncapsulationKey<S>: Encapsulate<Kem = S>,
{
    let key = session.drawing("generate", || DecapsulationKey::<S>::try_generate_from_rng(&mut SysRng));
    let public = key.encapsulation_key();
    session.send_key(key.kem(), public.as_ref());
    session.step("export", || wipe(black_box(&mut KeyExport::to_bytes(&key))));
    let mut ciphertext = vec![0; key.kem().ciphertext_len()];
    session.drawing("encapsulate", || {
        catch_unwind(AssertUnwindSafe(|| {
            let mut pair = Encapsulate::encapsulate_with_rng(public, &mut Panicking);
            wipe(&mut black_box(&mut pair).1);
            ciphertext.copy_from_slice(&pair.0);
        }))
    });
    session.send(&ciphertext);
    let typed = <&kem::Ciphertext<S>>::try_from(&ciphertext[..]).unwrap();
    session.step("decapsulate", || wipe(black_box(&mut Decapsulate::decapsulate(&key, typed))));
    session.keep_secret(key.decapsulate(&ciphertext).unwrap().as_ref());
}
