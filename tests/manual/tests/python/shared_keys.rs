//! A key that was made in Rust, C, Python or the program works in each of the others.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use lab::expect::says;
use lab::process::Run;
use lab::{command, workspace};
use latkex::key_file::Wanted;
use latkex::{Kem, SecretKey};

const SCHEMES: [&str; 4] = ["X-Wing", "ML-KEM-768", "FrodoKEM-976-AES", RESEARCH_SCHEME];
/// Its public keys are read only where it is named, and it has no DER.
const RESEARCH_SCHEME: &str = "ees743ep1";

/// Does what `latkex key` would do in that folder with those arguments, and returns what it would print.
type Party<'a> = &'a dyn Fn(&Path, &[&str]) -> Result<String>;

#[test]
#[ignore = "needs gcc and the Python package"]
fn a_key_made_in_one_works_in_all_four() -> Result<()> {
    let peers = workspace::root().join("tests/manual/tests/python");
    let c_peer = workspace::c_program(&peers.join("key_peer.c"))?;
    let (python, latkex) = (super::interpreter(super::DEBIAN)?, workspace::latkex()?);
    let run = |mut party: Command, folder: &Path, arguments: &[&str]| party.args(arguments).current_dir(folder).read();
    let parties: [(&str, Party); 4] = [
        ("Rust", &in_rust),
        ("C", &|folder, arguments| run(command!("{c_peer} key"), folder, arguments)),
        ("Python", &|folder, arguments| run(command!("{python} -I {peers}/key_peer.py key"), folder, arguments)),
        ("the program", &|folder, arguments| run(command!("{latkex} key"), folder, arguments)),
    ];
    for scheme in SCHEMES {
        for (name, maker) in parties {
            use_everywhere(scheme, maker, &parties).with_context(|| format!("a key of {scheme} made in {name}"))?;
        }
    }
    Ok(())
}

/// Every party finds the same public key, and every party's ciphertext is decapsulated by every party.
fn use_everywhere(scheme: &str, maker: Party, parties: &[(&str, Party)]) -> Result<()> {
    let folder = workspace::temp_dir()?;
    let folder = folder.path();
    // Each file is removed once read, so that none can stand in for one that a later party failed to write.
    let take = |name: &str| -> Result<Vec<u8>> {
        let contents = fs::read(folder.join(name))?;
        fs::remove_file(folder.join(name))?;
        Ok(contents)
    };

    maker(folder, &["generate", scheme, "--out", "key.pem"])?;
    let public_key = maker(folder, &["public", "key.pem"])?;
    let kem = Kem::by_name(scheme)?;
    let parsed = Wanted::scheme(&kem).public_key(public_key.as_bytes())?;
    fs::write(folder.join("public.pem"), &public_key)?;

    for (sender_name, sender) in parties {
        ensure!(sender(folder, &["public", "key.pem"])? == public_key, "{sender_name} finds another public key");
        let encapsulate = |key: &str, options: &[&str]| {
            sender(folder, &[&["encapsulate", key, "--ciphertext", "ciphertext", "--secret", "sent"], options].concat())
        };
        let decapsulate_everywhere = || -> Result<()> {
            let sent = take("sent")?;
            ensure!(sent.len() == kem.shared_secret_len(), "{sender_name} wrote a secret of {} bytes", sent.len());
            for (receiver_name, receiver) in parties {
                receiver(folder, &["decapsulate", "key.pem", "--ciphertext", "ciphertext", "--secret", "received"])?;
                ensure!(take("received")? == sent, "{receiver_name} does not get the secret that {sender_name} sent");
            }
            take("ciphertext").map(drop)
        };

        if scheme == RESEARCH_SCHEME {
            let Err(refusal) = encapsulate("public.pem", &[]) else { bail!("{sender_name} needs no scheme named") };
            says(&refusal.to_string(), "research scheme")?;
            encapsulate("public.pem", &["--scheme", scheme])?;
        } else {
            sender(folder, &["public", "key.pem", "--out", "public.der", "--der"])?;
            encapsulate("public.der", &[])?;
            ensure!(take("public.der")? == parsed.to_der()?, "{sender_name} writes another DER");
            decapsulate_everywhere()?;
            encapsulate("public.pem", &[])?;
        }
        decapsulate_everywhere()?;
    }
    Ok(())
}

fn in_rust(folder: &Path, arguments: &[&str]) -> Result<String> {
    let read = |file| fs::read(folder.join(file));
    match *arguments {
        ["generate", scheme, "--out", key] => {
            fs::write(folder.join(key), SecretKey::generate(&Kem::by_name(scheme)?)?.to_pem())?;
        }
        ["public", key] => return Ok(SecretKey::from_pem(&read(key)?)?.public_key().to_pem()?),
        ["public", key, "--out", der, "--der"] => {
            fs::write(folder.join(der), SecretKey::from_pem(&read(key)?)?.public_key().to_der()?)?;
        }
        ["encapsulate", key, "--ciphertext", ciphertext_file, "--secret", secret_file, ref naming @ ..] => {
            let named = naming.last().map(|scheme| Kem::by_name(scheme)).transpose()?;
            let wanted = Wanted { scheme: named.as_ref(), encoding: None };
            let (ciphertext, sent) = wanted.public_key(&read(key)?)?.encapsulate()?;
            fs::write(folder.join(ciphertext_file), ciphertext)?;
            fs::write(folder.join(secret_file), sent)?;
        }
        ["decapsulate", key, "--ciphertext", ciphertext_file, "--secret", secret_file] => {
            let received = SecretKey::from_pem(&read(key)?)?.decapsulate(&read(ciphertext_file)?)?;
            fs::write(folder.join(secret_file), received)?;
        }
        _ => bail!("wrong usage: {arguments:?}"),
    }
    Ok(String::new())
}
