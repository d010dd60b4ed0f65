//! The cases. Each runs some operations to their end, checks the result, and drops all that it made.

use latkex::hazmat::Backend;
use latkex::keys::{self, DecapsulationKey, EncapsulationKey, Encrypting, ParameterSet};
use latkex::rand_core::Rng;
use latkex::{CachingInitiator, Kem};
use latkex_kernels::secret::{SecretBytes, classify};
use latkex_onion::{Handshake, ID_LEN, KEY_LEN, OnionKey, Relay};

use crate::Session;

/// Sizes that no listed scheme has, and a truncated public key.
const CUSTOM_FRODO: &str = "frodo:n=104,logq=15,bits=2,nbar=9,mbar=7,truncate=2,table=1206/919/406/104/15/1";

/// A scheme or a handshake, and something to do with it.
pub struct Case {
    /// What is done, and then to what: `exchange ML-KEM-768`.
    pub name: String,
    /// Does it.
    pub run: Box<dyn Fn(&mut Session) + Sync>,
}

impl Case {
    fn new(kind: &str, subject: &str, run: impl Fn(&mut Session) + Sync + 'static) -> Self {
        Self { name: format!("{kind} {subject}"), run: Box::new(run) }
    }

    /// Whether it keeps a public parameter, which is the one way to pass the limit on the heap.
    pub fn caches(&self) -> bool {
        self.name.starts_with("cache ")
    }
}

/// Every case, on `backend`. The calls that take no back end, such as a circuit's X25519, follow `LATKEX_BACKEND`.
pub fn cases(backend: Backend) -> Vec<Case> {
    let named = |name: &str| backend.run(&Kem::by_name(name).expect("the scheme exists"));
    let mut cases = Vec::new();
    for kem in Kem::all().map(|kem| backend.run(&kem)).chain([named(CUSTOM_FRODO)]) {
        cases.push(Case::new("exchange", &kem.to_string(), move |session| exchange(&kem, session)));
    }
    for name in ["X25519MLKEM768", "SecP256r1MLKEM768", "SecP384r1MLKEM1024"] {
        let kem = named(name);
        cases.push(Case::new("classical", name, move |session| classical_half(&kem, session)));
    }
    for name in ["newhope2015", "x25519_newhope2016", "frodo-recommended"] {
        let kem = named(name);
        cases.push(Case::new("cache", name, move |session| cached_parameter(&kem, session)));
    }

    macro_rules! typed {
        ($kind:literal, $run:ident: $($set:ident),+) => {$(
            cases.push(Case::new($kind, keys::$set::kem().name(), move |session| $run::<keys::$set>(backend, session)));
        )+};
    }
    typed!("import", import: MlKem512, MlKem768, MlKem1024, Ees443ep1, Ees743ep1);
    typed!("import", import: FrodoKem640Aes, FrodoKem976Aes, FrodoKem1344Aes);
    typed!("import", import: FrodoKem640Shake, FrodoKem976Shake, FrodoKem1344Shake);
    typed!("seed", seed: MlKem512, MlKem768, MlKem1024, FrodoKem640Aes);
    typed!("encrypt", encrypt: Ees443ep1, Ees743ep1);
    for kem in Kem::all().filter(Kem::is_reusable) {
        assert!(cases.iter().any(|case| case.name == format!("import {kem}")), "no case imports a key of {kem}");
    }

    let two_kems = Handshake::by_name("ML-KEM-512+newhope2016").expect("the handshake exists");
    for handshake in Handshake::all_in_tor().chain([two_kems]) {
        let handshake = match handshake.kems() {
            [] => handshake,
            kems => Handshake::hybrid(kems.iter().map(|kem| backend.run(kem))).expect("the KEMs are the same"),
        };
        cases.push(Case::new("circuit", handshake.clone().name(), move |session| circuit(&handshake, session)));
    }
    cases
}

/// The message with the top bit of a middle byte flipped, noted as sent.
fn altered(message: &[u8], session: &mut Session) -> Vec<u8> {
    let mut altered = message.to_vec();
    altered[message.len() / 2] ^= 0x80;
    session.send(&altered);
    altered
}

fn exchange(kem: &Kem, session: &mut Session) {
    let (secret, public) = kem.generate_with_rng(&mut session.rng).unwrap();
    session.send_key(kem, public.as_ref());
    let (ciphertext, sent) = kem.encapsulate_with_rng(public.as_ref(), &mut session.rng).unwrap();
    session.send(ciphertext.as_ref());
    let received = secret.decapsulate(ciphertext.as_ref()).unwrap();
    assert!(session.same(sent.as_ref(), received.as_ref()) && sent == received);

    let [ours, theirs] = [&sent, &received].map(|shared| {
        let mut key = SecretBytes::<48>::ZERO;
        kem.derive_key(shared, public.as_ref(), ciphertext.as_ref(), b"harness", &mut *key).unwrap();
        key
    });
    assert!(session.same(&*ours, &*theirs));
}

/// Two initiators of a hybrid finish with each other's curve share.
fn classical_half(kem: &Kem, session: &mut Session) {
    let hybrid = kem.hybrid().expect("the scheme is a hybrid");
    let start = if hybrid.curve_first { 0 } else { hybrid.lattice.public_key_len() };
    let [(first, first_public), (second, second_public)] =
        [(); 2].map(|()| kem.generate_with_rng(&mut session.rng).unwrap());
    let [ours, theirs] = [(first, second_public), (second, first_public)].map(|(secret, public)| {
        session.send_key(kem, public.as_ref());
        secret.decapsulate_classical(&public.as_ref()[start..][..hybrid.curve.share_len()]).unwrap()
    });
    assert!(session.same(ours.as_ref(), theirs.as_ref()));
}

fn cached_parameter(kem: &Kem, session: &mut Session) {
    let mut initiator = CachingInitiator::new(kem, CachingInitiator::LONGEST_LIFETIME).unwrap();
    let (secret, public) = initiator.generate_with_rng(&mut session.rng).unwrap();
    session.send_key(kem, public.as_ref());
    let (ciphertext, sent) = kem.encapsulate_with_rng(public.as_ref(), &mut session.rng).unwrap();
    session.send(ciphertext.as_ref());
    assert!(session.same(sent.as_ref(), secret.decapsulate(ciphertext.as_ref()).unwrap().as_ref()));
}

/// A key is stored and read back, with all of its bytes secret. It then meets a good ciphertext and a bad one.
fn import<S: ParameterSet>(backend: Backend, session: &mut Session) {
    let mut stored = backend.generate_key::<S>(&mut session.rng).unwrap().to_bytes();
    classify(&mut stored);
    let key = backend.import_key::<S>(&stored).unwrap();
    drop(stored);
    session.send_key(key.kem(), key.encapsulation_key().as_ref());
    EncapsulationKey::<S>::from_bytes(key.encapsulation_key().as_ref()).unwrap();

    let (ciphertext, sent) = key.encapsulation_key().encapsulate_with_rng(&mut session.rng).unwrap();
    session.send(ciphertext.as_ref());
    assert!(session.same(sent.as_ref(), key.decapsulate(ciphertext.as_ref()).unwrap().as_ref()));
    // NTRUEncrypt refuses, and the others give an unrelated secret.
    let rejection = key.decapsulate(&altered(ciphertext.as_ref(), session));
    assert!(!rejection.is_ok_and(|rejection| session.same(sent.as_ref(), rejection.as_ref())));
}

fn seed<S: keys::Seeded>(backend: Backend, session: &mut Session) {
    let key = backend.generate_key::<S>(&mut session.rng).unwrap();
    let again = DecapsulationKey::<S>::from_seed(&key.to_seed().unwrap()).unwrap();
    // Both are noted, because `again` may be on another back end, which frees other blocks.
    session.send_key(key.kem(), key.encapsulation_key().as_ref());
    session.send_key(again.kem(), again.encapsulation_key().as_ref());
    assert_eq!(key.encapsulation_key().as_ref(), again.encapsulation_key().as_ref());
}

fn encrypt<S: Encrypting>(backend: Backend, session: &mut Session) {
    let key = backend.generate_key::<S>(&mut session.rng).unwrap();
    session.send_key(key.kem(), key.encapsulation_key().as_ref());
    let mut message = SecretBytes::<40>::ZERO;
    session.rng.fill_bytes(&mut *message);
    let ciphertext = key.encapsulation_key().encrypt_with_rng(&*message, &mut session.rng).unwrap();
    session.send(ciphertext.as_ref());
    assert!(session.same(&*message, &key.decrypt(ciphertext.as_ref()).unwrap()));
    assert!(key.decrypt(&altered(ciphertext.as_ref(), session)).is_err());
}

/// One handshake that succeeds, and one whose reply is altered.
fn circuit(handshake: &Handshake, session: &mut Session) {
    let relay = Relay::new([7; ID_LEN], OnionKey::generate_with_rng(&mut session.rng).unwrap());
    for honest in [true, false] {
        let (client, request) = handshake.start_with_rng(&relay.descriptor(), &mut session.rng).unwrap();
        let mut unread = &request[..];
        session.send(unread.split_off(..ID_LEN + 2 * KEY_LEN).unwrap());
        for kem in handshake.kems() {
            session.send_key(kem, unread.split_off(..kem.public_key_len()).unwrap());
        }
        let (reply, keys) = handshake.respond_with_rng(&relay, &request, &mut session.rng).unwrap();
        session.send(&reply);
        if honest {
            assert!(session.same(&*keys.take::<96>(), &*client.finish(&reply).unwrap().take::<96>()));
        } else {
            assert!(client.finish(&altered(&reply, session)).is_err());
        }
    }
}
