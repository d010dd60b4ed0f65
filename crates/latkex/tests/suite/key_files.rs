//! Key files: what is written, and what happens to the files that people bring.

use crate::{Seeded, kem};
use aws_lc_rs::digest::{SHA256, digest};
use base64ct::{Base64, Encoding as _};
use latkex::key_file::{self, Encoding, Form, LONGEST_FILE, Problem, Wanted};
use latkex::{Error, Input, Kem, ParsedPublicKey, SecretKey};

const ML_KEM_768: &str = "608648016503040402";
const X_WING: &str = "2b0601040183e62d81c87a";
const RSA: &str = "2a864886f70d010101";

fn key(name: &str) -> SecretKey {
    SecretKey::generate_with_rng(&kem(name), &mut Seeded::new(name)).unwrap()
}

fn another_key(name: &str) -> SecretKey {
    SecretKey::generate_with_rng(&kem(name), &mut Seeded::new("another")).unwrap()
}

/// DER by other means than the library's.
fn field(tag: u8, parts: &[&[u8]]) -> Vec<u8> {
    let value = parts.concat();
    let length = match value.len() {
        short @ ..0x80 => vec![short as u8],
        byte @ ..0x100 => vec![0x81, byte as u8],
        long => vec![0x82, (long >> 8) as u8, long as u8],
    };
    [&[tag][..], &length, &value].concat()
}

fn algorithm(oid: &str) -> Vec<u8> {
    field(0x30, &[&field(6, &[&hex::decode(oid).unwrap()])])
}

fn pkcs8(oid: &str, private_key: &[u8]) -> Vec<u8> {
    field(0x30, &[&[2, 1, 0], &algorithm(oid), &field(4, &[private_key])])
}

fn spki(oid: &str, key: &[u8]) -> Vec<u8> {
    field(0x30, &[&algorithm(oid), &field(3, &[&[0], key])])
}

fn certificate(version: &[u8], spki: &[u8]) -> Vec<u8> {
    let (name, signer) = (field(0x30, &[]), algorithm(RSA));
    let signed = field(0x30, &[version, &[2, 1, 7], &signer, &name, &field(0x30, &[]), &name, spki]);
    field(0x30, &[&signed, &signer, &field(3, &[&[0; 65]])])
}

fn pem(label: &str, bytes: &[u8]) -> String {
    let mut room = vec![0; 2 * bytes.len() + 4];
    format!("-----BEGIN {label}-----\n{}\n-----END {label}-----\n", Base64::encode(bytes, &mut room).unwrap())
}

fn problem(contents: impl AsRef<[u8]>) -> Problem {
    match key_file::read(contents.as_ref()).unwrap_err() {
        Error::KeyFile(problem) => problem,
        other => panic!("{other}"),
    }
}

#[test]
fn every_reusable_scheme_survives_its_files_in_every_form() {
    for kem in Kem::all().filter(Kem::is_reusable) {
        let generated = key(kem.name());
        let imported = SecretKey::from_bytes(&kem, &generated.to_bytes()).unwrap();
        let public = generated.public_key();
        let has_der = !kem.name().starts_with("FrodoKEM-640") && !kem.name().starts_with("ees");
        let has_standard_pem = kem.name().starts_with("ML-KEM") || kem.name() == "X-Wing";
        let own = if has_standard_pem { String::new() } else { format!("LATKEX {} ", kem.name().to_uppercase()) };

        for key in [generated, imported] {
            let text = key.to_pem();
            assert!(text.starts_with(&format!("-----BEGIN {own}PRIVATE KEY-----\n")), "{kem}");
            assert!(text.lines().all(|line| line.len() <= 64));
            let file = key_file::read(text.as_bytes()).unwrap();
            let form = if key.to_seed().is_some() { Form::Seed } else { Form::Expanded };
            assert_eq!((file.form, file.encoding), (form, Encoding::Pem), "{kem}");
            assert_eq!(SecretKey::from_pem(text.as_bytes()).unwrap().to_bytes(), key.to_bytes(), "{kem}");
            match key.to_der() {
                Ok(der) => assert_eq!(SecretKey::from_der(&der).unwrap().to_bytes(), key.to_bytes()),
                Err(error) => assert!(!has_der && error.to_string().contains("PEM only")),
            }
        }
        let text = public.to_pem().unwrap();
        assert!(text.starts_with(&format!("-----BEGIN {own}PUBLIC KEY-----\n")), "{kem}");
        assert_eq!(Wanted::scheme(&kem).public_key(text.as_bytes()).unwrap(), public);
        assert_eq!(public.to_der().and_then(|der| ParsedPublicKey::from_der(&der)).ok(), has_der.then_some(public));
    }
}

#[test]
fn the_der_is_that_of_the_standards() {
    let (ml_kem, x_wing) = (key("ML-KEM-768"), key("X-Wing"));
    let imported = SecretKey::from_bytes(ml_kem.kem(), &ml_kem.to_bytes()).unwrap();
    assert_eq!(*ml_kem.to_der().unwrap(), pkcs8(ML_KEM_768, &field(0x80, &[&ml_kem.to_seed().unwrap()])));
    assert_eq!(*imported.to_der().unwrap(), pkcs8(ML_KEM_768, &field(4, &[&ml_kem.to_bytes()])));
    assert_eq!(*x_wing.to_der().unwrap(), pkcs8(X_WING, &x_wing.to_seed().unwrap()));

    let der = spki(X_WING, x_wing.public_key().as_ref());
    assert_eq!(x_wing.public_key().to_der().unwrap(), der);
    assert_eq!(x_wing.public_key().fingerprint(), digest(&SHA256, &der).as_ref());
}

#[test]
fn a_one_use_scheme_has_no_files() {
    for kem in ["X25519MLKEM768", "eFrodoKEM-640-AES", "newhope2016"].map(kem) {
        let public = ParsedPublicKey::from_bytes(&kem, kem.generate().unwrap().1.as_ref()).unwrap();
        for error in [public.to_pem().unwrap_err(), public.to_der().unwrap_err()] {
            assert!(matches!(error, Error::Unsupported(why) if why.contains("one use only")), "{kem}: {error}");
        }
        let label = format!("LATKEX {} PUBLIC KEY", kem.name().to_uppercase());
        assert_eq!(problem(pem(&label, public.as_ref())), Problem::OtherLabel(label));
    }
}

#[test]
fn files_as_people_keep_them_give_the_same_key() {
    for name in ["X-Wing", "FrodoKEM-640-AES"] {
        let (key, other) = (key(name), another_key("ML-KEM-768").public_key());
        let clean = key.to_pem().to_string();
        let label = clean[11..].split("-----").next().unwrap();
        let texts = [
            clean.replace('\n', "\r\n"),
            clean.replace('\n', "\r"),
            clean.replace('\n', " \t\n\n    "),
            clean.replace('\n', " "),
            clean.replace('\n', ""),
            clean.replace(label, &label.to_lowercase()).replace("BEGIN", "Begin"),
            clean.replace(label, &format!(" {} ", label.replace(' ', "  "))),
            format!("\u{feff}{clean}"),
            format!("0 comments: Grüße -- from -----BEGIN to the end\n------------\n{clean}\n\nseed:\n 00:01\n-----"),
            format!("```\n{clean}```"),
            other.to_pem().unwrap() + &clean + &pem("EC PARAMETERS", b"other"),
        ];
        let marked = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
        let encoded = [
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            [b"Gr\xfc\xdfe\n", clean.as_bytes()].concat(),
        ];
        for (number, contents) in texts.map(String::into_bytes).into_iter().chain(encoded).enumerate() {
            let read = SecretKey::from_pem(&contents).unwrap_or_else(|error| panic!("{name}, {number}: {error}"));
            assert_eq!(*read.to_pem(), clean, "{name}, {number}");
        }
    }
}

#[test]
fn a_certificate_gives_its_subjects_key() {
    let public = key("ML-KEM-768").public_key();
    let issuer = pem("CERTIFICATE", &certificate(&[], &spki(RSA, b"key")));
    for version in [&[][..], &[0xa0, 3, 2, 1, 2]] {
        let der = certificate(version, &public.to_der().unwrap());
        assert_eq!(key_file::read(&der).unwrap().form, Form::Certificate);
        assert_eq!(ParsedPublicKey::from_der(&der).unwrap(), public);
        let with_key_and_chain = another_key("X-Wing").to_pem().to_string() + &pem("CERTIFICATE", &der) + &issuer;
        assert_eq!(ParsedPublicKey::from_pem(with_key_and_chain.as_bytes()).unwrap(), public);
        assert_eq!(SecretKey::from_der(&der).unwrap_err(), Problem::NotSecret.into());
    }
    assert_eq!(problem(issuer), Problem::OtherAlgorithm("RSA".into()));
}

#[test]
fn the_wrong_kind_of_file_is_named() {
    let key = key("X-Wing");
    let (secret, public) = (key.to_pem().to_string(), key.public_key().to_pem().unwrap());
    assert_eq!(SecretKey::from_pem(public.as_bytes()).unwrap_err(), Problem::NotSecret.into());
    assert_eq!(ParsedPublicKey::from_pem(secret.as_bytes()).unwrap_err(), Problem::NotPublic.into());
    assert_eq!(SecretKey::from_der(secret.as_bytes()).unwrap_err(), Problem::NotDer.into());
    assert_eq!(SecretKey::from_pem(&key.to_der().unwrap()).unwrap_err(), Problem::NotPem.into());

    assert_eq!(problem(secret.clone() + &another_key("X-Wing").to_pem()), Problem::SeveralKeys);
    assert_eq!(problem(public.repeat(2)), Problem::SeveralKeys);
    for no_key in [&b""[..], b"ssh-ed25519 AAAA", &key.to_seed().unwrap(), b"-----BEGIN \x1b[2J-----"] {
        assert_eq!(problem(no_key), Problem::NoKey);
    }

    let encrypted = field(0x30, &[&algorithm("2a864886f70d01050d"), &field(4, &[&[0; 200]])]);
    assert_eq!(problem(pem("ENCRYPTED PRIVATE KEY", &encrypted)), Problem::Encrypted);
    assert_eq!(problem(encrypted), Problem::Encrypted);
    assert_eq!(problem(pkcs8(RSA, b"key")), Problem::OtherAlgorithm("RSA".into()));
    assert_eq!(problem(spki("2b6570", &[0; 32])), Problem::OtherAlgorithm("Ed25519".into()));
    assert_eq!(problem(spki("2a0304", b"key")), Problem::OtherAlgorithm("the algorithm 1.2.3.4".into()));
    for label in ["RSA PRIVATE KEY", "OPENSSH PRIVATE KEY", "CERTIFICATE REQUEST", "LATKEX X-WING PRIVATE KEY"] {
        assert_eq!(problem(pem(label, &[0; 32])), Problem::OtherLabel(label.into()));
    }
}

#[test]
fn damage_is_named() {
    let key = key("ML-KEM-768");
    let (text, der, seed) = (key.to_pem(), key.to_der().unwrap(), key.to_seed().unwrap());
    let with_null = field(0x30, &[&algorithm(ML_KEM_768)[2..], &[5, 0]]);
    let spare_bits = field(3, &[&[1], &[0; 1184]]);
    let cases: [(Vec<u8>, &str); 12] = [
        (pem("X-WING PRIVATE KEY", &der).into(), "another scheme"),
        (text[..100].into(), "cut short"),
        (text.replace("END PRIVATE", "END PUBLIC").into(), "different labels"),
        (text.replacen("\nM", "\n", 1).into(), "Base64"),
        (text.replacen("\nM", "\n*", 1).into(), "Base64"),
        (der[..der.len() - 1].into(), "cut short"),
        ([&der[..], &[0]].concat(), "more after its end"),
        (pem("PUBLIC KEY", &der).into(), "SubjectPublicKeyInfo"),
        (pem("CERTIFICATE", &der).into(), "X.509"),
        (pkcs8(ML_KEM_768, &seed[1..]), "three forms"),
        (field(0x30, &[&[2, 1, 0], &with_null, &field(4, &[&field(0x80, &[&seed])])]), "parameters"),
        (field(0x30, &[&algorithm(ML_KEM_768), &spare_bits]), "whole number of bytes"),
    ];
    for (contents, cause) in cases {
        let message = problem(contents).to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn the_forms_from_before_the_standards_give_the_same_key() {
    for (name, oid) in [("ML-KEM-512", "608648016503040401"), ("ML-KEM-768", ML_KEM_768)] {
        // These seeds begin as a standard form does.
        for start in [[0x80, 62], [4, 62], [0x30, 62], [0x80, 64]] {
            let seed = [&start[..], &[7; 62]].concat();
            let key = SecretKey::from_seed(&kem(name), &seed).unwrap();
            let old = [(field(4, &[&seed]), Form::Seed), (seed, Form::Seed), (key.to_bytes().to_vec(), Form::Expanded)];
            for (private_key, form) in old {
                let der = pkcs8(oid, &private_key);
                assert_eq!(key_file::read(&der).unwrap().form, form);
                assert_eq!(SecretKey::from_der(&der).unwrap().to_bytes(), key.to_bytes());
            }
        }
    }
    let key = key("X-Wing");
    let (secret, public) = (key.to_der().unwrap(), key.public_key().to_der().unwrap());
    let file = pem("X-WING PRIVATE KEY", &secret) + &pem("X-WING PUBLIC KEY", &public);
    assert_eq!(SecretKey::from_pem(file.as_bytes()).unwrap().to_pem(), key.to_pem());
    assert_eq!(ParsedPublicKey::from_pem(file.as_bytes()).unwrap(), key.public_key());
}

#[test]
fn a_public_key_after_the_expanded_one_must_be_the_keys_own() {
    let key = key("ML-KEM-768");
    let with = |owner: &SecretKey| {
        SecretKey::from_der(&pkcs8(ML_KEM_768, &field(4, &[&key.to_bytes(), owner.public_key().as_ref()])))
    };
    assert_eq!(with(&key).unwrap().to_bytes(), key.to_bytes());
    assert_eq!(with(&another_key("ML-KEM-768")).unwrap_err(), Error::InconsistentKey);
}

#[test]
fn an_expanded_key_does_not_pass_under_the_tag_of_a_seed() {
    let der = pkcs8(ML_KEM_768, &field(0x80, &[&key("ML-KEM-768").to_bytes()]));
    assert_eq!(SecretKey::from_der(&der).unwrap_err(), Error::ExpandedNotSeed(2400));
}

#[test]
fn frodo_kem_has_the_der_of_iso_and_its_own_pem_and_fingerprint() {
    let oid = |last: u8| format!("28818c71020207{last:02x}");
    for (last, set) in [(1, "976-SHAKE"), (2, "1344-SHAKE"), (5, "976-AES"), (6, "1344-AES")] {
        let key = key(&format!("FrodoKEM-{set}"));
        let public = key.public_key();
        let (secret_der, public_der) =
            (pkcs8(&oid(last), &field(4, &[&key.to_bytes()])), spki(&oid(last), public.as_ref()));
        assert!(*key.to_der().unwrap() == secret_der && public.to_der().unwrap() == public_der, "{set}");

        let file = pem("PRIVATE KEY", &secret_der) + &pem("CERTIFICATE", &certificate(&[], &public_der));
        assert_eq!(SecretKey::from_pem(file.as_bytes()).unwrap().to_bytes(), key.to_bytes());
        assert_eq!(ParsedPublicKey::from_pem(file.as_bytes()).unwrap(), public);
        assert_eq!(public.fingerprint(), digest(&SHA256, public.as_ref()).as_ref());

        assert_eq!(problem(pkcs8(&oid(last + 2), &field(4, &[&key.to_bytes()]))), Problem::OneUseKey);
        assert_eq!(problem(spki(&oid(last + 2), public.as_ref())), Problem::OneUseKey);
    }
}

#[test]
fn a_file_chooses_no_research_scheme_and_a_caller_can_insist_on_any() {
    let other = kem("ML-KEM-512");
    for kem in Kem::all().filter(|kem| kem.is_reusable() && *kem != other) {
        let key = key(kem.name());
        let (secret, public) = (key.to_pem(), key.public_key().to_pem().unwrap());
        let (secret, public) = (secret.as_bytes(), public.as_bytes());

        let unnamed = kem.name().starts_with("ees").then(|| Problem::SchemeNotNamed(kem.to_string()).into());
        assert_eq!(ParsedPublicKey::from_pem(public).err(), unnamed);
        assert_eq!(ParsedPublicKey::from_file_contents(public).err(), unnamed);
        assert_eq!(key_file::read(public).err(), unnamed);
        assert_eq!(SecretKey::from_pem(secret).unwrap().kem(), &kem);

        assert_eq!(Wanted::scheme(&kem).public_key(public).unwrap(), key.public_key());
        assert_eq!(Wanted::scheme(&kem).secret_key(secret).unwrap().kem(), &kem);
        let mismatch = Error::from(Problem::OtherScheme { found: kem.name().into(), named: other.name().into() });
        assert_eq!(Wanted::scheme(&other).public_key(public).unwrap_err(), mismatch);
        assert_eq!(Wanted::scheme(&other).secret_key(secret).unwrap_err(), mismatch);
    }
}

#[test]
fn a_seed_must_give_every_byte_of_the_key_beside_it() {
    let key = key("ML-KEM-768");
    let (seed, expanded) = (field(4, &[&key.to_seed().unwrap()]), key.to_bytes());
    let both = |expanded: &[u8]| pkcs8(ML_KEM_768, &field(0x30, &[&seed, &field(4, &[expanded])]));
    assert_eq!(key_file::read(&both(&expanded)).unwrap().form, Form::Both);
    assert_eq!(SecretKey::from_der(&both(&expanded)).unwrap().to_pem(), key.to_pem());
    assert_eq!(problem(both(&expanded[1..])), Problem::SeedOfAnotherKey);
    for byte in 0..expanded.len() {
        let mut altered = expanded.clone();
        altered[byte] ^= 1;
        assert_eq!(problem(both(&altered)), Problem::SeedOfAnotherKey, "byte {byte}");
    }
}

#[test]
fn an_attached_public_key_must_be_the_keys_own() {
    let key = key("X-Wing");
    let attributes = field(0xa0, &[&field(0x30, &[&[6, 3, 0x55, 0x1d, 0x0f], &field(0x31, &[&[3, 2, 0, 0x20]])])]);
    let with = |owner: &SecretKey| {
        let (secret, public) = (field(4, &[&key.to_bytes()]), field(0x81, &[&[0], owner.public_key().as_ref()]));
        SecretKey::from_der(&field(0x30, &[&[2, 1, 1], &algorithm(X_WING), &secret, &attributes, &public]))
    };
    assert_eq!(with(&key).unwrap().to_bytes(), key.to_bytes());
    assert_eq!(with(&another_key("X-Wing")).unwrap_err(), Error::InconsistentKey);
}

#[test]
fn a_public_key_in_a_good_file_is_still_checked() {
    let error = ParsedPublicKey::from_der(&spki(ML_KEM_768, &[0xff; 1184])).unwrap_err();
    assert_eq!(error, Error::Coefficient(Input::PublicKey));
}

#[test]
fn a_file_may_be_as_long_as_the_limit() {
    let mut file = key("X-Wing").to_pem().as_bytes().to_vec();
    file.resize(LONGEST_FILE, b' ');
    assert_eq!(key_file::read(&file).unwrap().form, Form::Seed);
    file.push(b' ');
    assert_eq!(problem(file), Problem::TooLong);
}

#[test]
fn a_block_that_is_no_key_does_not_count_as_a_second_one() {
    let public = key("X-Wing").public_key();
    let file = pem("EC PARAMETERS", b"other") + &public.to_pem().unwrap();
    assert_eq!(ParsedPublicKey::from_pem(file.as_bytes()).unwrap(), public);
}

#[test]
fn the_der_of_other_formats_is_named() {
    let with_version = |version: u8, second_field: &[u8]| problem(field(0x30, &[&[2, 1, version], second_field]));
    assert_eq!(with_version(3, &algorithm("2a864886f70d010701")), Problem::OtherLabel("PKCS12".into()));
    assert_eq!(with_version(1, &field(4, &[&[7; 32]])), Problem::OtherLabel("EC PRIVATE KEY".into()));
    assert_eq!(with_version(0, &field(2, &[&[7; 256]])), Problem::OtherAlgorithm("RSA, DSA or Diffie-Hellman".into()));
}

#[test]
fn a_file_s_form_and_encoding_have_words() {
    let file = key_file::read(&key("X-Wing").to_der().unwrap()).unwrap();
    assert_eq!(format!("{}, {}", file.form, file.encoding), "seed, DER");
}
