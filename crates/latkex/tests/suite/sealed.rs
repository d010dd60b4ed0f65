//! Sealed messages.

use crate::{Seeded, kem, on_every_backend};
use latkex::hpke::{Aead, Context, Kdf, LONGEST_TEXT, Layout};
use latkex::keys::{DecapsulationKey, XWing};
use latkex::{Error, Input, Kem, SecretKey};

const SCHEMES: [&str; 4] = ["X-Wing", "ML-KEM-512", "ML-KEM-768", "ML-KEM-1024"];
const TEXT: &[u8] = b"a text of more than one block of sixteen bytes";

fn key(kem: &Kem) -> SecretKey {
    SecretKey::generate_with_rng(kem, &mut Seeded::new("sealed")).unwrap()
}

fn every_suite() -> impl Iterator<Item = Context<'static>> {
    let with = |kdf| Aead::ALL.iter().map(move |&aead| Context { info: b"info", aad: b"aad", kdf, aead });
    Kdf::ALL.iter().copied().flat_map(with)
}

#[test]
fn every_suite_gives_the_same_message_on_every_backend_and_opens_it() {
    for (name, context) in SCHEMES.into_iter().flat_map(|name| every_suite().map(move |context| (name, context))) {
        for text in [&[][..], TEXT, &[7; 3000]] {
            let seal = |key: &SecretKey| key.public_key().seal_with_rng(text, &context, &mut Seeded::new("coins"));
            let expected = seal(&key(&kem(name))).unwrap();
            assert_eq!(expected.len(), kem(name).ciphertext_len() + text.len() + 16);
            for key in on_every_backend(&kem(name)).map(|kem| key(&kem)) {
                assert_eq!(seal(&key).unwrap(), expected, "{name}, {context:?}");
                assert_eq!(&*key.open(&expected, &context).unwrap(), text, "{name}, {context:?}");
            }
        }
    }
}

#[test]
fn every_altered_byte_is_refused_and_nothing_is_written() {
    for (name, &aead) in SCHEMES.into_iter().flat_map(|name| Aead::ALL.iter().map(move |aead| (name, aead))) {
        let (key, context) = (key(&kem(name)), Context { aead, ..Context::default() });
        let sealed = key.public_key().seal(TEXT, &context).unwrap();
        // The last bit of X-Wing's curve share is among these. X25519 ignores it, but X-Wing's hash must not.
        for byte in 0..sealed.len() {
            let mut altered = sealed.clone();
            altered[byte] ^= 1 << (byte % 8);
            let (mut text, mut in_place) = ([9; TEXT.len()], altered.clone());
            assert_eq!(key.open_into(&altered, &context, &mut text), Err(Error::NotAuthentic), "{name}, {byte}");
            assert_eq!(key.open_in_place(&mut in_place, &context), Err(Error::NotAuthentic), "{name}, {byte}");
            assert!(text == [9; TEXT.len()] && in_place == altered);
        }
    }
}

#[test]
fn another_length_key_scheme_or_context_is_refused() {
    let (key, context) = (key(&kem("X-Wing")), every_suite().next().unwrap());
    let sealed = key.public_key().seal(TEXT, &context).unwrap();
    for length in (0..sealed.len()).chain([sealed.len() + 1]) {
        let mut resized = sealed.clone();
        resized.resize(length, 0);
        let too_short = Error::SealedTooShort { least: 1136, actual: length };
        let error = key.open(&resized, &context).unwrap_err();
        assert!(error.is_peer_fault());
        assert_eq!(error, if length < 1136 { too_short } else { Error::NotAuthentic });
    }
    for name in SCHEMES {
        assert!(SecretKey::generate(&kem(name)).unwrap().open(&sealed, &context).unwrap_err().is_peer_fault());
    }
    let texts = [Context { info: b"", ..context }, Context { aad: b"", ..context }];
    for other in every_suite().skip(1).chain(texts) {
        assert_eq!(key.open(&sealed, &other).unwrap_err(), Error::NotAuthentic, "{other:?}");
    }
}

#[test]
fn every_way_to_seal_opens_in_every_way() {
    let typed = DecapsulationKey::<XWing>::generate().unwrap();
    let key = SecretKey::from_seed(typed.kem(), &typed.to_seed().unwrap()).unwrap();
    let (public, context) = (key.public_key(), Context::new(b"info"));
    let layout = Layout::of_text(key.kem(), TEXT.len()).unwrap();

    let [mut into, mut in_place] = [(); 2].map(|()| vec![0xff; layout.sealed_len()]);
    public.seal_into(TEXT, &context, &mut into).unwrap();
    in_place[layout.text()].copy_from_slice(TEXT);
    public.seal_in_place(&mut in_place, &context).unwrap();
    assert_ne!(into, in_place, "each message has fresh randomness");

    for mut sealed in [into, in_place, typed.encapsulation_key().seal(TEXT, &context).unwrap()] {
        let mut text = [0; TEXT.len()];
        key.open_into(&sealed, &context, &mut text).unwrap();
        assert_eq!(text, TEXT);
        assert_eq!(format!("{:?}", key.open(&sealed, &context).unwrap()), "Text(46 bytes)");
        assert_eq!(typed.open(&sealed, &context).unwrap().as_ref(), TEXT);
        assert_eq!(key.open_in_place(&mut sealed, &context).unwrap(), TEXT);
    }
    let wrong_room = |expected| Err(Error::Length { input: Input::Buffer, expected, actual: 5 });
    assert_eq!(public.seal_into(b"", &context, &mut [0; 5]), wrong_room(1136));
    assert_eq!(key.open_into(&[0; 1136], &context, &mut [0; 5]), wrong_room(0));
}

#[test]
fn the_limit_is_a_gibibyte() {
    let key = key(&kem("ML-KEM-768"));
    let longest = Layout::of_text(key.kem(), 1 << 30).unwrap();
    assert_eq!(Layout::of_sealed(key.kem(), longest.sealed_len()), Ok(longest));

    // Zeros take no memory until they are read.
    let zeros = vec![0; longest.sealed_len() + 1];
    let (over, usual) = (&zeros[..=LONGEST_TEXT], Context::default());
    let too_long = Error::TooLong { limit: LONGEST_TEXT, actual: over.len() };
    assert_eq!(key.public_key().seal(over, &usual).unwrap_err(), too_long);
    for context in [Context::new(over), Context { aad: over, ..usual }] {
        assert_eq!(key.public_key().seal(TEXT, &context).unwrap_err(), too_long);
        assert_eq!(key.open(&zeros[..2000], &context).unwrap_err(), too_long);
    }
    let error = key.open(&zeros, &usual).unwrap_err();
    assert_eq!(error, Error::TooLong { limit: longest.sealed_len(), actual: zeros.len() });
}

#[test]
fn only_x_wing_and_ml_kem_seal() {
    for kem in Kem::all() {
        assert_eq!(Layout::of_text(&kem, 0).is_ok(), SCHEMES.contains(&kem.name()), "{kem}");
    }
    let key = key(&kem("FrodoKEM-640-AES"));
    assert!(matches!(key.public_key().seal(TEXT, &Context::default()), Err(Error::Unsupported(_))));
    assert!(matches!(key.open(&[0; 20_000], &Context::default()), Err(Error::Unsupported(_))));
}

#[test]
fn the_default_suite_and_the_names_are_the_standards() {
    let usual = Context::default();
    assert_eq!((usual.kdf.name(), usual.aead.name()), ("HKDF-SHA256", "ChaCha20-Poly1305"));
    assert_eq!([" hkdf_sha384 ", "2"].map(str::parse), [Ok(Kdf::HkdfSha384), Ok(Kdf::HkdfSha384)]);
    assert_eq!(["aes128gcm", "1"].map(str::parse), [Ok(Aead::Aes128Gcm), Ok(Aead::Aes128Gcm)]);
    for unknown in ["AES", "0", "65535", ""] {
        assert!(unknown.parse::<Aead>().unwrap_err().to_string().contains("AES-256-GCM"));
    }
}

/// RFC 9180's base mode from its text, with AWS-LC's HMAC and ciphers.
fn seal_by_the_standard(shared: &[u8], kem_number: u16, context: &Context) -> Vec<u8> {
    use aws_lc_rs::{aead, hmac};
    let (kdf_number, hash) = match context.kdf.name() {
        "HKDF-SHA256" => (1, hmac::HMAC_SHA256),
        "HKDF-SHA384" => (2, hmac::HMAC_SHA384),
        _ => (3, hmac::HMAC_SHA512),
    };
    let (aead_number, cipher) = match context.aead.name() {
        "AES-128-GCM" => (1, &aead::AES_128_GCM),
        "AES-256-GCM" => (2, &aead::AES_256_GCM),
        _ => (3, &aead::CHACHA20_POLY1305),
    };
    let suite = [&b"HPKE-v1HPKE"[..], &kem_number.to_be_bytes(), &[0, kdf_number, 0, aead_number]].concat();
    let mac = |key: &[u8], parts: &[&[u8]]| hmac::sign(&hmac::Key::new(hash, key), &parts.concat()).as_ref().to_vec();

    let psk_id_hash = mac(&[0], &[&suite, b"psk_id_hash"]);
    let info_hash = mac(&[0], &[&suite, b"info_hash", context.info]);
    let secret = mac(shared, &[&suite, b"secret"]);
    let expand = |label: &[u8], length: usize| {
        let first_block = mac(&secret, &[&[0, length as u8], &suite, label, &[0], &psk_id_hash, &info_hash, &[1]]);
        first_block[..length].to_vec()
    };
    let key = aead::LessSafeKey::new(aead::UnboundKey::new(cipher, &expand(b"key", cipher.key_len())).unwrap());
    let nonce = aead::Nonce::try_assume_unique_for_key(&expand(b"base_nonce", 12)).unwrap();
    let mut text = TEXT.to_vec();
    key.seal_in_place_append_tag(nonce, aead::Aad::from(context.aad), &mut text).unwrap();
    text
}

#[test]
fn every_suite_seals_with_the_key_and_the_nonce_of_the_standard() {
    for (name, kem_number) in SCHEMES.into_iter().zip([0x647a, 0x40, 0x41, 0x42]) {
        let key = key(&kem(name));
        for context in every_suite() {
            let sealed = key.public_key().seal(TEXT, &context).unwrap();
            let (enc, ciphertext) = sealed.split_at(key.kem().ciphertext_len());
            let shared = key.decapsulate(enc).unwrap();
            assert_eq!(ciphertext, seal_by_the_standard(shared.as_ref(), kem_number, &context), "{name}, {context:?}");
        }
    }
}
