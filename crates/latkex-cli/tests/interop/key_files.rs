//! Keys, ciphertexts and secrets swapped between `latkex key` and OpenSSL 3.5.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};
use lab::expect::{exits_with, says};
use lab::process::Run;
use lab::tls::Lab;
use lab::tls::openssl::OpenSsl;
use serde_json::Value;

const SETS: [&str; 3] = ["ML-KEM-512", "ML-KEM-768", "ML-KEM-1024"];
/// OpenSSL's name for each form, and ours.
const FORMS: [(&str, &str); 3] = [("seed-only", "seed"), ("priv-only", "expanded"), ("seed-priv", "both")];
/// The same for those from before RFC 9935.
const OLD_FORMS: [(&str, &str); 3] = [("bare-seed", "seed"), ("bare-priv", "expanded"), ("oqskeypair", "expanded")];

/// What OpenSSL can write that is no key of ours, and what our refusal must say.
const FOREIGN: [(&str, &str); 11] = [
    ("genpkey -algorithm RSA", "RSA"),
    ("genpkey -algorithm RSA -outform DER", "RSA"),
    ("genrsa -traditional -aes128 -passout pass:word", "RSA"),
    ("ecparam -name P-256 -genkey", "EC"),
    ("ecparam -name P-256 -genkey -noout -outform DER", "EC"),
    ("genpkey -algorithm X25519 -outform DER", "X25519"),
    ("genpkey -algorithm ML-DSA-65", "ML-DSA-65"),
    ("genpkey -algorithm ML-KEM-768 -aes128 -pass pass:word", "encrypted"),
    ("pkcs8 -topk8 -in signer -passout pass:word -outform DER", "encrypted"),
    ("pkcs12 -export -nocerts -inkey signer -passout pass:word", "PKCS12"),
    ("req -new -key signer -subj /CN=test", "CERTIFICATE REQUEST"),
];

#[test]
#[ignore = "needs OpenSSL 3.5"]
fn each_side_uses_the_others_keys_in_every_set_form_and_encoding() -> Result<()> {
    let desk = Desk::new()?;
    for set in SETS {
        for encoding in ["PEM", "DER"] {
            for (their_form, form) in FORMS {
                desk.key_by_openssl(set, their_form, form, encoding)?;
                desk.key_by_latkex(set, their_form, form, encoding)?;
            }
            desk.certificate(encoding)?;
        }
    }
    Ok(())
}

#[test]
#[ignore = "needs OpenSSL 3.5"]
fn the_forms_from_before_the_standard_are_read() -> Result<()> {
    let desk = Desk::new()?;
    for set in SETS {
        OLD_FORMS.iter().try_for_each(|(their_form, form)| desk.key_by_openssl(set, their_form, form, "PEM"))?;
    }
    Ok(())
}

#[test]
#[ignore = "needs OpenSSL 3.5"]
fn a_key_may_come_with_its_listing() -> Result<()> {
    let desk = Desk::new()?;
    desk.openssl("genpkey -algorithm ML-KEM-768 -text -out key")?;
    desk.swap("ML-KEM-768", "both")
}

#[test]
#[ignore = "needs OpenSSL 3.5"]
fn a_foreign_file_is_refused_by_its_name() -> Result<()> {
    let desk = Desk::new()?;
    for (command, cause) in FOREIGN {
        desk.openssl(&format!("{command} -out foreign"))?;
        says(&exits_with(1, &mut desk.latkex("show foreign"))?.stderr, cause)?;
    }
    Ok(())
}

/// Where both programs work. It starts with the key of a `signer`.
struct Desk(Lab);

impl Desk {
    fn new() -> Result<Self> {
        let desk = Self(Lab::new()?);
        desk.openssl("genpkey -algorithm ED25519 -out signer")?;
        Ok(desk)
    }

    fn key_by_openssl(&self, set: &str, their_form: &str, form: &str, encoding: &str) -> Result<()> {
        let options = format!("-provparam ml-kem.output_formats={their_form} -outform {encoding}");
        self.openssl(&format!("genpkey -algorithm {set} {options} -out key"))?;
        self.swap(set, form)
    }

    /// OpenSSL reads our file, and we read what it writes of that key in another form.
    fn key_by_latkex(&self, set: &str, their_form: &str, form: &str, encoding: &str) -> Result<()> {
        let der = if encoding == "DER" { "--der" } else { "" };
        self.latkex(&format!("generate {set} --force --out key {der}")).read()?;
        self.swap(set, "seed")?;

        let options = format!("-provparam ml-kem.output_formats={their_form} -outform {encoding}");
        self.openssl(&format!("pkey -in key {options} -out rewritten"))?;
        ensure!(self.same("key", "rewritten")? == (form == "seed"), "{set}: our file is not OpenSSL's seed form");
        fs::rename(self.0.path("rewritten"), self.0.path("key"))?;
        self.swap(set, form)?;
        self.library_rewrites_the_key()
    }

    /// Only the library writes the expanded form, which it does for a key that came without its seed.
    fn library_rewrites_the_key(&self) -> Result<()> {
        let key = latkex::SecretKey::from_file_contents(&fs::read(self.0.path("key"))?)?;
        fs::write(self.0.path("ours"), key.to_pem().as_bytes())?;
        let their_form = if key.to_seed().is_some() { "seed-only" } else { "priv-only" };
        self.openssl(&format!("pkey -in ours -provparam ml-kem.output_formats={their_form} -out theirs"))?;
        self.require_same("ours", "theirs")
    }

    /// With the secret in `key`, each side encapsulates to the other's public file, and the other decapsulates.
    fn swap(&self, set: &str, form: &str) -> Result<()> {
        let shown: Value = serde_json::from_str(&self.latkex("show key --json").read()?)?;
        ensure!(shown["scheme"] == set && shown["form"] == form, "{set} as {form} is shown as {shown}");
        self.openssl("pkey -in key -pubout -out their-public")?;
        fs::write(self.0.path("our-public"), self.latkex("public key").read()?)?;
        self.require_same("our-public", "their-public")?;

        self.openssl("pkey -in key -pubout -outform DER -out public.der")?;
        let digest = self.openssl("sha256 -r public.der")?;
        ensure!(shown["fingerprint"] == digest[..64], "the fingerprint is not {digest}");

        self.openssl("pkeyutl -encap -pubin -inkey our-public -out ciphertext -secret sent")?;
        self.latkex("decapsulate key --force --ciphertext ciphertext --secret received").read()?;
        self.require_same("sent", "received")?;
        self.openssl_receives_from("public.der")
    }

    fn openssl_receives_from(&self, public: &str) -> Result<()> {
        self.latkex(&format!("encapsulate {public} --force --ciphertext ciphertext --secret sent")).read()?;
        self.openssl("pkeyutl -decap -inkey key -in ciphertext -secret received")?;
        self.require_same("sent", "received")
    }

    fn certificate(&self, encoding: &str) -> Result<()> {
        let issue = "x509 -new -key signer -force_pubkey our-public -subj /CN=test";
        self.openssl(&format!("{issue} -outform {encoding} -out certificate"))?;
        self.openssl_receives_from("certificate")
    }

    fn openssl(&self, line: &str) -> Result<String> {
        let mut openssl = OpenSsl::release("3.5")?.command(&self.0.empty_config());
        openssl.args(line.split_whitespace()).current_dir(self.0.path("")).read()
    }

    fn latkex(&self, line: &str) -> Command {
        let mut command = self.0.latkex();
        command.arg("key").args(line.split_whitespace()).current_dir(self.0.path(""));
        command
    }

    fn same(&self, first: &str, second: &str) -> Result<bool> {
        let contents = fs::read(self.0.path(first))?;
        Ok(!contents.is_empty() && contents == fs::read(self.0.path(second))?)
    }

    fn require_same(&self, first: &str, second: &str) -> Result<()> {
        ensure!(self.same(first, second)?, "the files `{first}` and `{second}` differ");
        Ok(())
    }
}
