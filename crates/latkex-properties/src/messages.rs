//! Public keys and ciphertexts.

use latkex::{Error, Input, Kem, Parameters, Status};

use crate::choices::Choices;
use crate::{Reached, schemes};

/// A damaged message is the peer's fault or gives a result of the right size, and never fools a reusable key.
pub fn messages(bytes: &[u8]) -> Reached {
    let choices = &mut Choices(bytes);
    let (kem, mut rng) = (schemes::any(choices), choices.rng());
    let (secret, public) = kem.generate_with_rng(&mut rng).unwrap();

    if !choices.flag() {
        let public = choices.damage(public);
        let outcome = kem.encapsulate_with_rng(&public, &mut rng);
        check_verdict(&kem, Input::PublicKey, &public, outcome.as_ref().err());
        assert_eq!(kem.check_public_key(&public).err().as_ref(), outcome.as_ref().err(), "{kem}");
        let Ok((ciphertext, sent)) = outcome else { return "public key refused" };
        assert_eq!(ciphertext.as_ref().len(), kem.ciphertext_len(), "{kem}");
        assert_eq!(sent.as_ref().len(), kem.shared_secret_len(), "{kem}");
        // Whatever key it answered, the responder wrote a well-formed message.
        assert!(matches!(secret.decapsulate(ciphertext.as_ref()), Ok(_) | Err(Error::Decryption)), "{kem}");
        return "public key accepted";
    }

    let (sound, sent) = kem.encapsulate_with_rng(public.as_ref(), &mut rng).unwrap();
    let ciphertext = choices.damage(&sound);
    let outcome = secret.decapsulate(&ciphertext);
    check_verdict(&kem, Input::Ciphertext, &ciphertext, outcome.as_ref().err());
    if ciphertext == sound.as_ref() {
        // Custom parameters, which are all called weak, may have too much noise to agree.
        assert!(outcome.unwrap() == sent || kem.status() == Status::Weak, "{kem}");
        return "sound ciphertext";
    }
    let Ok(received) = outcome else { return "ciphertext refused" };
    assert_eq!(received.as_ref().len(), kem.shared_secret_len(), "{kem}");
    assert!(!kem.is_reusable() || received != sent, "{kem} took an altered ciphertext for the real one");
    "ciphertext accepted"
}

fn check_verdict(kem: &Kem, input: Input, message: &[u8], refusal: Option<&Error>) {
    let expected = if input == Input::PublicKey { kem.public_key_len() } else { kem.ciphertext_len() };
    if message.len() != expected {
        return assert_eq!(refusal, Some(&Error::Length { input, expected, actual: message.len() }), "{kem}");
    }
    assert!(refusal.is_none_or(Error::is_peer_fault), "{kem}: {refusal:?}");
    let is_well_formed = match (kem.parameters(), input) {
        _ if kem.hybrid().is_some() => return,
        (Parameters::MlKem { k, .. }, Input::PublicKey) => all_below(&message[..384 * k], 12, 3329),
        (Parameters::MlKem { .. } | Parameters::FrodoKem(_) | Parameters::Bcns15, _) => true,
        _ if kem.name() == "newhope2016" => all_below(&message[..1792], 14, 12289),
        _ => return,
    };
    assert_eq!(refusal.is_none(), is_well_formed, "{kem}: {refusal:?}");
}

/// Reads values of `width` bits, low bit first, in the plainest way.
fn all_below(packed: &[u8], width: usize, modulus: usize) -> bool {
    let bit = |at: usize| usize::from(packed[at / 8] >> (at % 8) & 1);
    (0..8 * packed.len()).step_by(width).all(|at| (0..width).map(|i| bit(at + i) << i).sum::<usize>() < modulus)
}
