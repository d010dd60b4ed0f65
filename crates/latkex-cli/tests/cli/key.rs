//! `latkex key`

use std::fs::{self, File};
use std::io::Read;

use latkex::key_file::Wanted;
use latkex::{Kem, ParsedPublicKey, SecretKey};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};

use crate::folder::Folder;
use crate::program::finish;

/// The exit status, and what a terminal on standard output was shown.
pub fn in_terminal(folder: &Folder, line: &str) -> (Option<i32>, String) {
    let screen = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
    grantpt(&screen).and_then(|()| unlockpt(&screen)).unwrap();
    let name = ptsname(&screen, []).unwrap().into_string().unwrap();
    let status = folder.feed(&format!("{line} > {name}"), "").status;
    let mut shown = Vec::new();
    // A terminal's end is an error, which comes after all that it held.
    let _ = File::from(screen).read_to_end(&mut shown);
    (status, String::from_utf8(shown).unwrap())
}

#[test]
fn every_reusable_scheme_goes_round_and_agrees_with_the_library() {
    let folder = Folder::with_key("");
    for kem in Kem::all().filter(Kem::is_reusable) {
        let warnings = folder.succeed(&format!("key generate {kem} --out {kem}")).stderr;
        assert_eq!(warnings.is_empty(), kem.status() == latkex::Status::Standard, "{warnings}");
        assert_eq!(warnings.contains("falls far short of the 128 bits"), kem.name() == "ees443ep1", "{warnings}");
        let public = folder.succeed(&format!("key public {kem}")).stdout;
        let encapsulate = format!("key encapsulate - --scheme {kem} --ciphertext ciphertext --secret sent --force");
        assert_eq!(folder.feed(&encapsulate, &public).status, Some(0));
        let decapsulate = format!("key decapsulate {kem} --ciphertext - --secret received --force");
        assert_eq!(folder.feed(&decapsulate, folder.read("ciphertext")).status, Some(0));

        let key = SecretKey::from_pem(&folder.read(kem.name())).unwrap();
        assert_eq!(Wanted::scheme(&kem).public_key(public.as_bytes()).unwrap(), key.public_key());
        assert_eq!(key.decapsulate(&folder.read("ciphertext")).unwrap().as_ref(), folder.read("sent"));
        assert_eq!(folder.read("received"), folder.read("sent"));
        assert_eq!([kem.name(), "sent", "received"].map(|name| folder.mode(name)), [0o600; 3]);
    }
}

#[test]
fn a_public_key_of_a_research_scheme_is_used_only_when_it_is_named() {
    let folder = Folder::with_key("");
    folder.succeed("key generate ees443ep1 --out ntru");
    folder.succeed("key public ntru --out peer");
    let encapsulate = "key encapsulate --ciphertext new --secret new-secret";
    for command in [encapsulate, "key public", "key seal"] {
        folder.refuse(
            &format!("{command} peer"),
            1,
            "ees443ep1, a research scheme, which is read only when you name it",
        );
    }
    for command in [encapsulate, "key public", "key show", "key decapsulate --ciphertext ciphertext --secret new"] {
        folder.refuse(&format!("{command} key --scheme ML-KEM-768"), 1, "for X-Wing, not for ML-KEM-768");
        folder.refuse(&format!("{command} ntru --scheme X-Wing"), 1, "for ees443ep1, not for X-Wing");
    }
    assert_eq!(folder.succeed("key show peer --json").json(0)["status"], "research");
    folder.succeed(&format!("{encapsulate} peer --scheme ees443ep1"));
}

#[test]
fn show_gives_one_fingerprint_for_every_file_of_a_key_and_nothing_secret() {
    let folder = Folder::with_key("");
    folder.succeed("key public key --der --out public.der");
    let fingerprint = ParsedPublicKey::from_der(&folder.read("public.der")).unwrap().fingerprint();
    let fingerprint = base16ct::lower::encode_string(&fingerprint);
    for (file, form, encoding) in [("key", "seed", "PEM"), ("public", "public", "PEM"), ("public.der", "public", "DER")]
    {
        let expected = serde_json::json!({
            "scheme": "X-Wing", "status": "standard", "secret": file == "key", "form": form, "encoding": encoding,
            "fingerprint": fingerprint,
        });
        assert_eq!(folder.succeed(&format!("key show {file} --json")).json(0), expected);
        let text = folder.succeed(&format!("key show {file}")).stdout;
        assert!(["X-Wing", form, &fingerprint].iter().all(|part| text.contains(part)) && text.len() < 250, "{text}");
    }
}

#[test]
fn of_many_at_once_exactly_one_makes_the_key() {
    let folder = Folder::with_key("");
    let files = folder.snapshot().len();
    let children = [(); 8].map(|()| folder.start("key generate --out contested"));
    let statuses = children.map(|child| finish(child).status);
    assert_eq!(statuses.iter().filter(|&&status| status == Some(0)).count(), 1, "{statuses:?}");
    assert_eq!(folder.snapshot().len(), files + 1);
}

#[test]
fn a_failure_names_its_cause_and_writes_nothing() {
    let folder = Folder::with_key("");
    fs::write(folder.path("short"), &folder.read("ciphertext")[1..]).unwrap();
    for (line, status, cause) in [
        ("key generate X25519MLKEM768 --out new", 2, "use X-Wing"),
        ("key generate ees743ep1 --der --out new", 2, "PEM only"),
        ("key generate --out missing/new", 3, "folder does not exist"),
        ("key generate --out new/", 3, "not a directory"),
        ("key show missing", 3, "cannot read missing"),
        ("key show sent", 1, "sent: the file holds no key"),
        ("key show /dev/zero", 1, "longer than the limit"),
        ("key decapsulate public --ciphertext ciphertext --secret new", 1, "a secret key is needed"),
        ("key decapsulate key --ciphertext short --secret sent --force", 1, "1119 bytes, where X-Wing has 1120"),
        ("key decapsulate key --ciphertext /dev/zero --secret new", 1, "over 1048576 bytes"),
        ("key decapsulate - --ciphertext - --secret new", 2, "both come from standard input"),
    ] {
        folder.refuse(line, status, cause);
    }
}

#[test]
fn a_terminal_gets_a_secret_only_when_asked_and_then_as_text() {
    let folder = Folder::with_key("");
    let sent = base16ct::lower::encode_string(&folder.read("sent"));
    for place in ["-", "/dev/stdout"] {
        let generate = format!("key generate --out {place}");
        let decapsulate = format!("key decapsulate key --ciphertext ciphertext --secret {place}");
        for line in [&generate, &decapsulate, &format!("key encapsulate key --ciphertext new --secret {place}")] {
            assert_eq!(in_terminal(&folder, line), (Some(2), String::new()), "{line}");
        }
        assert_eq!(in_terminal(&folder, &format!("{decapsulate} --show-secret")), (Some(0), format!("{sent}\r\n")));
        assert!(SecretKey::from_pem(in_terminal(&folder, &format!("{generate} --show-secret")).1.as_bytes()).is_ok());
        assert!(SecretKey::from_pem(folder.succeed(&generate).stdout.as_bytes()).is_ok());
    }
    assert!(!folder.path("new").exists());
}
