//! NTRUEncrypt against a plain model of it, and its rules for bad input.

use crate::Seeded;
use crate::ntru_model::{self, Model, fields, pack};
use latkex::hazmat::{Backend, Replay, ntru};
use latkex::keys::{DecapsulationKey, Ees443ep1, Ees743ep1, EncapsulationKey, Encrypting};
use latkex::rand_core::Rng;
use latkex::{Error, Input};

/// Makes a test of each function, which runs it for both sets on every back end.
macro_rules! tests {
    ($($name:ident),+ $(,)?) => {
        mod both_sets {
            use super::*;
            $(#[test]
            fn $name() {
                for backend in Backend::available() {
                    super::$name::<Ees443ep1>(backend, &ntru_model::EES443EP1);
                    super::$name::<Ees743ep1>(backend, &ntru_model::EES743EP1);
                }
            })+
        }
    };
}

tests! {
    messages_of_every_length_match_the_model,
    each_broken_rule_of_the_padding_gives_the_one_error,
    an_unbalanced_attempt_is_made_again_and_never_accepted,
    an_altered_ciphertext_gives_the_one_error,
    keys_come_back_from_their_bytes_and_their_lists,
    bad_keys_are_refused_by_cause,
    operations_fit_a_small_stack,
}

fn key<S: Encrypting>(backend: Backend, model: &Model, seed: u8) -> DecapsulationKey<S> {
    ntru::key_from_seeds(backend, &vec![seed; model.seed_len], &vec![!seed; model.seed_len]).unwrap()
}

fn random<const N: usize>(rng: &mut Seeded) -> [u8; N] {
    let mut bytes = [0; N];
    rng.fill_bytes(&mut bytes);
    bytes
}

fn flipped(bytes: &[u8], bit: usize) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    bytes[bit / 8] ^= 0x80 >> (bit % 8);
    bytes
}

fn assert_refused<S: Encrypting>(key: &DecapsulationKey<S>, ciphertext: &[u8], why: &str) {
    assert_eq!(key.decrypt(ciphertext), Err(Error::Decryption), "{why}");
    assert_eq!(key.decapsulate(ciphertext), Err(Error::Decryption), "{why}");
}

fn messages_of_every_length_match_the_model<S: Encrypting>(backend: Backend, model: &Model) {
    let (key, mut rng) = (key::<S>(backend, model, 1), Seeded::new("lengths"));
    let public = key.encapsulation_key();
    for length in 0..=S::MAX_MESSAGE_LEN {
        let (m, b) = (&random::<106>(&mut rng)[..length], random(&mut rng));
        let (expected, balanced) = model.encrypt(public.as_ref(), m, &b, &model.trits(&b, length, m));
        assert_eq!(ntru::encrypt(public, m, &[b]).ok().map(Vec::from).as_ref(), balanced.then_some(&expected));
        let ciphertext = public.encrypt_with_rng(m, &mut rng).unwrap();
        assert_eq!(*key.decrypt(ciphertext.as_ref()).unwrap(), m);
        let shared = key.decapsulate(ciphertext.as_ref()).map(|shared| shared.as_ref().to_vec());
        assert_eq!(shared, if length == 32 { Ok(m.to_vec()) } else { Err(Error::Decryption) });
    }
    for actual in [S::MAX_MESSAGE_LEN + 1, 256 + 32] {
        assert_eq!(public.encrypt(&vec![0; actual]), Err(Error::TooLong { limit: S::MAX_MESSAGE_LEN, actual }));
    }
}

fn each_broken_rule_of_the_padding_gives_the_one_error<S: Encrypting>(backend: Backend, model: &Model) {
    let (key, b) = (key::<S>(backend, model, 2), [0; 32]);
    let forge = |m: &[u8], trits: &[i32]| {
        let (ciphertext, balanced) = model.encrypt(key.encapsulation_key().as_ref(), m, &b, trits);
        assert!(balanced, "the forgery must break one rule only");
        ciphertext
    };
    for m in [&[][..], &[9; 32], &vec![9; S::MAX_MESSAGE_LEN]] {
        let honest = model.trits(&b, m.len(), m);
        assert_eq!(*key.decrypt(&forge(m, &honest)).unwrap(), m);
        let with = |at: usize, trits: &[i32]| forge(m, &[&honest[..at], trits, &honest[at + trits.len()..]].concat());
        assert_refused(&key, &with(0, &[2, 2]), "the pair 2, 2 for 0, 0");
        let padding = 2 * (8 * (33 + m.len())).div_ceil(3);
        for at in (padding..model.n).step_by(5).chain([model.n - 1]) {
            assert_refused(&key, &with(at, &[1]), "padding of 1");
            assert_refused(&key, &with(at, &[2]), "padding of 2");
        }
        for length in [S::MAX_MESSAGE_LEN + 1, 128 + m.len(), 255] {
            assert_refused(&key, &forge(m, &model.trits(&b, length, m)), "too great a length");
        }
        assert_refused(&key, &forge(b"another", &honest), "the r of another message");
    }
}

fn an_unbalanced_attempt_is_made_again_and_never_accepted<S: Encrypting>(backend: Backend, model: &Model) {
    let (key, mut rng, s) = (key::<S>(backend, model, 3), Seeded::new("balance"), [5; 32]);
    let public = key.encapsulation_key();
    let bad = (0..20_000).map(|_| random(&mut rng)).find(|&b| ntru::encrypt(public, &s, &[b]).is_err()).unwrap();
    let (unbalanced, balanced) = model.encrypt(public.as_ref(), &s, &bad, &model.trits(&bad, 32, &s));
    assert!(!balanced);
    assert_refused(&key, &unbalanced, "unbalanced");

    let good = random(&mut rng);
    let (ciphertext, _) = public.encapsulate_with_rng(&mut Replay::new(&[s, bad, bad, good].concat())).unwrap();
    assert_eq!(ntru::encrypt(public, &s, &[good]), Ok(ciphertext));
    let stuck = ntru::encrypt(public, &s, &[bad; 1000]).unwrap_err();
    assert!(stuck.to_string().contains("no usable NTRUEncrypt padding"), "{stuck}");
}

fn an_altered_ciphertext_gives_the_one_error<S: Encrypting>(backend: Backend, model: &Model) {
    let (key, other) = (key::<S>(backend, model, 4), key::<S>(backend, model, 5));
    let ciphertext: Vec<u8> = key.encapsulation_key().encapsulate_with_rng(&mut Seeded::new("bits")).unwrap().0.into();
    let (expected, bits) = (ciphertext.len(), 8 * ciphertext.len());
    // Every twelfth bit takes in each place of a coefficient; the last byte has the fill bits.
    for bit in (0..bits).step_by(12).chain(bits - 24..bits) {
        assert_refused(&key, &flipped(&ciphertext, bit), "a flipped bit");
    }
    assert_refused(&other, &ciphertext, "another key");
    assert_refused(&key, &vec![0; expected], "zeros");
    for actual in [0, expected - 1, expected + 1] {
        assert_eq!(key.decrypt(&vec![0; actual]), Err(Error::Length { input: Input::Ciphertext, expected, actual }));
    }
}

fn keys_come_back_from_their_bytes_and_their_lists<S: Encrypting>(backend: Backend, model: &Model) {
    let mut rng = Seeded::new("keys");
    for seed in 0..10 {
        let generated = DecapsulationKey::<S>::generate_with_rng(&mut rng).unwrap();
        let imported = backend.import_key::<S>(&generated.to_bytes()).unwrap();
        assert_eq!(imported.to_bytes(), generated.to_bytes());
        let (ciphertext, sent) = generated.encapsulation_key().encapsulate_with_rng(&mut rng).unwrap();
        let (secret, public) = ntru::into_secret(imported);
        assert_eq!(public.as_ref(), generated.encapsulation_key().as_ref());
        assert_eq!(secret.decapsulate(ciphertext.as_ref()), Ok(sent));

        let [f1, f2, f3] = model.indices(&vec![seed; model.seed_len], model.lists);
        let [mut g] = model.indices(&vec![!seed; model.seed_len], [model.g_list]);
        let from_lists = |g: &[u16]| ntru::key_from_lists::<S>(backend, [&f1, &f2, &f3], g).map(|key| key.to_bytes());
        assert_eq!(from_lists(&g), Ok(key::<S>(backend, model, seed).to_bytes()));
        assert!(matches!(from_lists(&g[1..]), Err(Error::Length { input: Input::Noise, .. })));
        for bad in [g[1], g[model.g_list - 1], model.n as u16, u16::MAX] {
            g[0] = bad;
            assert_eq!(from_lists(&g), Err(Error::Coefficient(Input::Noise)));
        }
    }
    assert!(matches!(ntru::key_from_seeds::<S>(backend, &[0; 31], &[]), Err(Error::Length { actual: 31, .. })));
}

fn bad_keys_are_refused_by_cause<S: Encrypting>(backend: Backend, model: &Model) {
    let key = key::<S>(backend, model, 6);
    let (public, secret) = (key.encapsulation_key().as_ref(), key.to_bytes());
    let refusal = |bytes: &[u8]| backend.import_key::<S>(bytes).unwrap_err();

    let (header, fill) = (0..40, 40 + 11 * model.n..8 * public.len());
    for (bits, error) in [(header, Error::Header as fn(_) -> _), (fill, Error::Padding)] {
        for bit in bits {
            assert_eq!(EncapsulationKey::<S>::from_bytes(&flipped(public, bit)).err(), Some(error(Input::PublicKey)));
            assert_eq!(key.kem().encapsulate(&flipped(public, bit)), Err(error(Input::PublicKey)));
            assert_eq!(refusal(&flipped(&secret, bit)), error(Input::SecretKey));
        }
    }
    assert!(matches!(EncapsulationKey::<S>::from_bytes(&secret), Err(Error::Length { input: Input::PublicKey, .. })));
    assert!(matches!(refusal(public), Error::Length { input: Input::SecretKey, .. }));
    assert_eq!(refusal(&flipped(&secret, 8 * secret.len() - 1)), Error::Padding(Input::SecretKey));
    assert_eq!(refusal(&flipped(&secret, 40)), Error::InconsistentKey);

    let (start, packed_lists) = secret.split_at(public.len());
    let lists: Vec<_> = fields(model.position_bits, packed_lists.to_vec()).take(model.lists.iter().sum()).collect();
    let with = |at: usize, position: i32| {
        refusal(&[start, &pack(model.position_bits, &[&lists[..at], &[position], &lists[at + 1..]].concat())].concat())
    };
    let mut first = 0;
    for length in model.lists {
        let unused = (0..).find(|position| !lists.contains(position)).unwrap();
        for at in first..first + length {
            let neighbour = lists[first + (at - first + 1) % length];
            for position in [neighbour, model.n as i32, -1] {
                assert_eq!(with(at, position), Error::Coefficient(Input::SecretKey));
            }
            assert_eq!(with(at, unused), Error::InconsistentKey);
        }
        first += length;
    }
}

fn operations_fit_a_small_stack<S: Encrypting>(backend: Backend, model: &'static Model) {
    let operations = move || {
        let (secret, public) = backend.run(&S::kem()).generate().unwrap();
        let (ciphertext, sent) = secret.kem().encapsulate(public.as_ref()).unwrap();
        assert_eq!(secret.decapsulate(ciphertext.as_ref()), Ok(sent));
        let key = backend.import_key::<S>(&key::<S>(backend, model, 7).to_bytes()).unwrap();
        assert_eq!(*key.decrypt(key.encapsulation_key().encrypt(b"m").unwrap().as_ref()).unwrap(), b"m");
    };
    std::thread::Builder::new().stack_size(64 << 10).spawn(operations).unwrap().join().unwrap();
}
