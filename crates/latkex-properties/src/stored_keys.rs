//! Reusable keys, read back from storage.

use latkex::hazmat::Backend;
use latkex::keys::*;

use crate::Reached;
use crate::choices::Choices;

/// A check of one parameter set, and how it ends if nothing is damaged.
#[derive(Clone)]
pub struct Case {
    check: fn(&mut Choices) -> Reached,
    pub undamaged: Reached,
}

impl Case {
    const fn secret_key<S: ParameterSet>() -> Self {
        Self { check: secret_key::<S>, undamaged: "secret key accepted" }
    }

    const fn public_key<S: ParameterSet>() -> Self {
        Self { check: public_key::<S>, undamaged: "public key accepted" }
    }

    const fn seed<S: Seeded>() -> Self {
        Self { check: seed::<S>, undamaged: "seed accepted" }
    }

    const fn encryption<S: Encrypting>() -> Self {
        Self { check: encryption::<S>, undamaged: "decrypted" }
    }
}

pub const QUICK: &[Case] = &[
    Case::secret_key::<MlKem512>(),
    Case::secret_key::<MlKem768>(),
    Case::secret_key::<MlKem1024>(),
    Case::secret_key::<Ees443ep1>(),
    Case::secret_key::<Ees743ep1>(),
    Case::public_key::<MlKem512>(),
    Case::public_key::<MlKem1024>(),
    Case::public_key::<Ees443ep1>(),
    Case::public_key::<XWing>(),
    Case::seed::<MlKem768>(),
    Case::seed::<XWing>(),
    Case::encryption::<Ees443ep1>(),
    Case::encryption::<Ees743ep1>(),
];

pub const SLOW: &[Case] = &[
    Case::secret_key::<FrodoKem640Aes>(),
    Case::secret_key::<FrodoKem640Shake>(),
    Case::secret_key::<FrodoKem976Aes>(),
    Case::secret_key::<FrodoKem1344Aes>(),
    Case::public_key::<FrodoKem640Aes>(),
    Case::seed::<FrodoKem640Aes>(),
];

/// A stored key is refused, or is written back byte for byte and acts alike on every back end.
pub fn stored_keys(bytes: &[u8]) -> Reached {
    let choices = &mut Choices(bytes);
    let cases = if choices.below(32) < 31 { QUICK } else { SLOW };
    (choices.pick(cases).check)(choices)
}

fn generate<S: ParameterSet>(choices: &mut Choices) -> DecapsulationKey<S> {
    DecapsulationKey::generate_with_rng(&mut choices.rng()).unwrap()
}

fn secret_key<S: ParameterSet>(choices: &mut Choices) -> Reached {
    let key = generate::<S>(choices);
    let (ciphertext, sent) = key.encapsulation_key().encapsulate_with_rng(&mut choices.rng()).unwrap();
    let (sound, kem) = (key.to_bytes(), key.kem());
    let stored = choices.damage(&sound);

    let read_on = |backend: Backend| {
        backend.import_key::<S>(&stored).map(|copy| {
            assert!(*copy.to_bytes() == stored, "{kem} on {} changed a key", backend.name());
            assert_eq!(copy.encapsulation_key(), key.encapsulation_key(), "damage to the public part went unseen");
            copy.decapsulate(ciphertext.as_ref())
        })
    };
    let outcomes: Vec<_> = Backend::available().map(read_on).collect();
    assert!(outcomes.iter().all(|outcome| *outcome == outcomes[0]), "{kem}: {outcomes:?}");
    assert!(stored != *sound || outcomes[0] == Ok(Ok(sent)), "{kem}: {outcomes:?}");
    let Err(error) = &outcomes[0] else { return "secret key accepted" };
    assert!(!error.is_peer_fault(), "{kem}: {error}");
    "secret key refused"
}

fn public_key<S: ParameterSet>(choices: &mut Choices) -> Reached {
    let key = generate::<S>(choices);
    let (stored, mut rng) = (choices.damage(key.encapsulation_key()), choices.rng());
    let unchecked = key.kem().encapsulate_with_rng(&stored, &mut rng.clone());
    let parsed = EncapsulationKey::<S>::from_bytes(&stored);
    assert!(parsed.iter().all(|public| public.as_ref() == stored));
    assert_eq!(parsed.and_then(|public| public.encapsulate_with_rng(&mut rng)), unchecked, "{}", key.kem());
    if unchecked.is_ok() { "public key accepted" } else { "public key refused" }
}

fn seed<S: Seeded>(choices: &mut Choices) -> Reached {
    let sound = generate::<S>(choices).to_seed().unwrap();
    let stored = if choices.below(4) < 3 { choices.damage(&sound) } else { choices.bytes(128).into() };
    let outcome = DecapsulationKey::<S>::from_seed(&stored);
    assert_eq!(outcome.is_ok(), stored.len() == sound.len());
    let Ok(key) = outcome else { return "seed refused" };
    assert_eq!(*key.to_seed().unwrap(), stored);
    let (ciphertext, sent) = key.encapsulation_key().encapsulate_with_rng(&mut choices.rng()).unwrap();
    assert_eq!(DecapsulationKey::<S>::from_bytes(&key.to_bytes()).unwrap().decapsulate(ciphertext.as_ref()), Ok(sent));
    "seed accepted"
}

fn encryption<S: Encrypting>(choices: &mut Choices) -> Reached {
    let (key, message) = (generate::<S>(choices), choices.bytes(S::MAX_MESSAGE_LEN + 8));
    let outcome = key.encapsulation_key().encrypt_with_rng(message, &mut choices.rng());
    assert_eq!(outcome.is_ok(), message.len() <= S::MAX_MESSAGE_LEN);
    let Ok(sound) = outcome else { return "plaintext refused" };
    let ciphertext = choices.damage(&sound);
    let decrypted = key.decrypt(&ciphertext).ok();
    assert_eq!(decrypted.as_ref().map(|bytes| &bytes[..]), (ciphertext == sound.as_ref()).then_some(message));
    if decrypted.is_some() { "decrypted" } else { "not decrypted" }
}
