//! The check that two implementations read each other's messages.

use anyhow::{Context as _, Result, ensure};
use latkex::hpke::{Aead, Context, Kdf};
use latkex::{Kem, SecretKey};

use super::{Action, Job, Party};

/// No peer has ML-KEM-512.
const SCHEMES: [&str; 3] = ["X-Wing", "ML-KEM-768", "ML-KEM-1024"];

/// It ends within a block, and is long enough for our Python package to release the GIL.
const LONG: usize = 300_007;

/// The text's length, the info and the aad.
const MESSAGES: [(usize, &str, &str); 6] = [
    (0, "", ""),
    (33, "", ""),
    (32, "a purpose", ""),
    (0, "", "a header"),
    (100, "a purpose", "a header of more than one block"),
    (LONG, "a purpose", ""),
];

#[derive(Clone, Copy)]
pub enum Suites {
    Every,
    Default,
}

impl Suites {
    fn algorithms(self) -> Vec<(Kdf, Aead)> {
        match self {
            Self::Every => Kdf::ALL.iter().flat_map(|&kdf| Aead::ALL.iter().map(move |&aead| (kdf, aead))).collect(),
            Self::Default => vec![Default::default()],
        }
    }
}

/// With each scheme, the peer opens what each of ours seals, and each of ours opens what the peer seals.
pub fn swap_messages(peer: &mut dyn Party, ours: &mut [&mut dyn Party], suites: Suites) -> Result<()> {
    let long_text = Vec::from_iter((0..LONG).map(|index| (index % 251) as u8));
    for scheme in SCHEMES {
        let key = SecretKey::generate(&Kem::by_name(scheme)?)?;
        for (kdf, aead) in suites.algorithms() {
            for (length, info, aad) in MESSAGES {
                // The KDF never sees the text, and long texts are slow in a test's build.
                if (length == LONG && kdf != Kdf::default()) || (!aad.is_empty() && !peer.has_aad()) {
                    continue;
                }
                let context = Context { info: info.as_bytes(), aad: aad.as_bytes(), kdf, aead };
                let job = Job { action: Action::Seal, key: &key, context, input: &long_text[..length] };
                let case = || format!("{scheme}, {kdf}, {aead}, {length} bytes, info `{info}`, aad `{aad}`");
                for party in &mut *ours {
                    send(job, *party, peer).and_then(|()| send(job, peer, *party)).with_context(case)?;
                }
            }
        }
    }
    Ok(())
}

fn send(job: Job, sender: &mut dyn Party, receiver: &mut dyn Party) -> Result<()> {
    let route = format!("from {} to {}", sender.name(), receiver.name());
    let (sealed, _) = sender.perform(job).context(route.clone())?;
    let (text, _) = receiver.perform(Job { action: Action::Open, input: &sealed, ..job }).context(route.clone())?;
    ensure!(text == job.input, "the text changed on its way {route}");
    Ok(())
}
