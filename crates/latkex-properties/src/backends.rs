//! The vector back ends against the portable one.

use latkex::hazmat::Backend;
use latkex::{Error, Kem};

use crate::choices::Choices;
use crate::{Reached, schemes};

/// Given the same randomness and the same damage, every back end gives the same bytes or the same error at each step.
pub fn backends(bytes: &[u8]) -> Reached {
    let mut choices = Choices(bytes);
    let kem = schemes::any(&mut choices);
    let mut runs =
        Backend::available().map(|backend| (backend.name(), transcript(&backend.run(&kem), choices.clone())));
    let (_, portable) = runs.next().expect("the portable back end comes first");
    for (name, steps) in runs {
        assert!(steps == portable, "{kem} on {name} departs from portable");
    }
    if portable.iter().all(Result::is_ok) { "all accepted" } else { "some refused" }
}

fn transcript(kem: &Kem, mut choices: Choices) -> Vec<Result<Vec<u8>, Error>> {
    let mut rng = choices.rng();
    let (secret, public) = kem.generate_with_rng(&mut rng).unwrap();
    let reply = kem.encapsulate_with_rng(&choices.damage(&public), &mut rng);
    let ciphertext = reply.as_ref().map_or(vec![0; kem.ciphertext_len()], |(sound, _)| sound.as_ref().into());
    let received = match kem.hybrid().filter(|_| choices.flag()) {
        Some(hybrid) => {
            let len = hybrid.curve.share_len();
            let start = if hybrid.curve_first { 0 } else { ciphertext.len() - len };
            secret.decapsulate_classical(&choices.damage(&ciphertext[start..][..len]))
        }
        None => secret.decapsulate(&choices.damage(&ciphertext)),
    };
    let [sent, received] = [reply.map(|(_, sent)| sent), received].map(|shared| Ok(shared?.as_ref().into()));
    vec![Ok(public.into()), Ok(ciphertext), sent, received]
}
