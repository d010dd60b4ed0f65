//! `latkex key seal` and `latkex key open`

use std::fs::{self, File};

use latkex::SecretKey;
use latkex::hpke::{Aead, Context, Kdf, LONGEST_TEXT};

use crate::folder::Folder;
use crate::key::in_terminal;

/// With a `text`, and that `sealed` to the folder's key of X-Wing.
fn folder_with(text: &[u8]) -> Folder {
    let folder = Folder::with_key("");
    fs::write(folder.path("text"), text).unwrap();
    folder.succeed("key seal public --info mine --in text --out sealed");
    folder
}

#[test]
fn files_and_pipes_give_the_librarys_messages() {
    // The longest outgrows a pipe's first buffer.
    for length in [0, 5, 5 << 20] {
        let text = Vec::from_iter((0..length).map(|place: u32| place.to_le_bytes().iter().fold(0, |a, b| a ^ b)));
        let folder = folder_with(&text);
        assert_eq!(folder.feed("key seal key --info mine > piped", &text).status, Some(0));
        let key = SecretKey::from_pem(&folder.read("key")).unwrap();
        for name in ["sealed", "piped"] {
            assert!(*key.open(&folder.read(name), &Context::new(b"mine")).unwrap() == text);
        }
        folder.succeed("key open key --info mine --in piped --out opened");
        assert_eq!(folder.feed("key open key --info mine > printed", folder.read("sealed")).status, Some(0));
        assert!(folder.read("opened") == text && folder.read("printed") == text);
        assert_eq!(folder.mode("opened"), 0o600);
    }
}

#[test]
fn the_suite_and_the_associated_data_are_the_librarys() {
    let folder = folder_with(b"text");
    let options = "--aad header --kdf hkdf-sha512 --aead AES-128-GCM";
    folder.succeed(&format!("key seal public {options} < text > other"));
    let context = Context { info: b"", aad: b"header", kdf: Kdf::HkdfSha512, aead: Aead::Aes128Gcm };
    let key = SecretKey::from_pem(&folder.read("key")).unwrap();
    assert_eq!(&*key.open(&folder.read("other"), &context).unwrap(), b"text");
    assert_eq!(folder.succeed(&format!("key open key {options} < other")).stdout, "text");
}

#[test]
fn a_refusal_names_its_cause_and_writes_nothing() {
    let folder = folder_with(b"text");
    let mut altered = folder.read("sealed");
    *altered.last_mut().unwrap() ^= 1;
    fs::write(folder.path("altered"), altered).unwrap();
    for (name, scheme) in [("other", "X-Wing"), ("ml-kem", "ML-KEM-768"), ("frodo", "FrodoKEM-640-AES")] {
        folder.succeed(&format!("key generate {scheme} --out {name}"));
    }
    for (line, status, cause) in [
        ("key open key --info mine < altered", 1, "not authentic"),
        ("key open key --info mine --in altered --out text --force", 1, "altered: the sealed message is not authentic"),
        ("key open key --in sealed --out new", 1, "not authentic"),
        ("key open other --info mine --in sealed", 1, "not authentic"),
        ("key open ml-kem --info mine --in sealed", 1, "not authentic"),
        ("key open key --in text", 1, "cut short"),
        ("key open public --info mine --in sealed", 1, "a secret key is needed"),
        ("key open key --info mine --in sealed --out text", 1, "exists already"),
        ("key open key --info mine --in sealed --out sealed --force", 2, "also an input"),
        ("key seal public --out text --force < text", 2, "also an input"),
        ("key seal frodo --in text", 1, "only keys of X-Wing and ML-KEM"),
        ("key seal public --scheme ML-KEM-768 --in text", 1, "for X-Wing, not for ML-KEM-768"),
        ("key seal public --in missing", 3, "cannot read missing"),
        ("key seal public --aead AES", 2, "ChaCha20-Poly1305"),
        ("key seal -", 2, "both come from standard input"),
        ("key seal - < public", 2, "both come from standard input"),
        ("key seal /dev/stdin", 2, "both come from standard input"),
        ("key seal - --in /dev/fd/0", 2, "both come from standard input"),
        ("key seal public <&-", 3, "cannot read standard input"),
    ] {
        folder.refuse(line, status, cause);
    }
}

#[test]
fn a_file_whose_secret_and_public_keys_differ_is_refused() {
    let folder = folder_with(b"text");
    let beside_public = |secret: String| fs::write(folder.path("both"), folder.text("public") + &secret).unwrap();
    for scheme in ["X-Wing", "ees443ep1"] {
        beside_public(folder.succeed(&format!("key generate {scheme} --out -")).stdout);
        for command in ["key seal", "key public", "key encapsulate --ciphertext new --secret new-secret"] {
            folder.refuse(&format!("{command} both"), 1, "several keys");
        }
    }
    beside_public(folder.text("key"));
    assert_eq!(folder.succeed("key public both").stdout, folder.text("public"));
}

#[test]
fn a_message_beyond_the_limit_is_refused() {
    let folder = Folder::with_key("");
    File::create(folder.path("sparse")).unwrap().set_len(2 * LONGEST_TEXT as u64).unwrap();
    for line in ["key seal public --in sparse", "key open key < sparse", "key seal public < /dev/zero"] {
        folder.feed(&format!("{line} --out new"), "").assert_failed(1, "longer than the limit of 10737");
        assert!(!folder.path("new").exists());
    }
}

#[test]
fn a_text_cannot_steer_a_terminal() {
    let folder = folder_with(b"two\n\x1b[2Jlines \xff\n");
    let shown = "two\r\n\\u{1b}[2Jlines \u{fffd}\r\n".to_owned();
    assert_eq!(in_terminal(&folder, "key open key --info mine --in sealed"), (Some(0), shown));
    let (status, hex) = in_terminal(&folder, "key seal public --in text");
    assert!(status == Some(0) && hex.len() > 2 * 1136 && hex.trim_end().chars().all(|c| c.is_ascii_hexdigit()));

    let folder = folder_with(&vec![b'\n'; 2 << 20]);
    for line in ["key open key --info mine --in sealed", "key seal public --in text"] {
        assert_eq!(in_terminal(&folder, line), (Some(2), String::new()), "{line}");
    }
}
