//! X-Wing against RustCrypto's, in both roles, also on the points that TLS would refuse.

use crate::{Seeded, kem, on_every_backend};
use kem::{Decapsulate, Decapsulator, Encapsulate, KeyExport};
use latkex::rand_core::Rng;
use latkex::{Error, Input, Kem, ParsedPublicKey, SecretKey};

const RUNS: usize = 100;

fn key_pair(kem: &Kem, rng: &mut Seeded) -> (SecretKey, x_wing::DecapsulationKey) {
    let mut seed = [0; 32];
    rng.fill_bytes(&mut seed);
    (SecretKey::from_seed(kem, &seed).unwrap(), seed.into())
}

fn with_point(message: &[u8], point: &[u8]) -> Vec<u8> {
    [&message[..message.len() - 32], point].concat()
}

fn assert_same_decapsulation(ours: &SecretKey, peer: &x_wing::DecapsulationKey, ciphertext: &[u8]) {
    let expected = peer.decapsulate(&ciphertext.try_into().unwrap());
    assert_eq!(ours.decapsulate(ciphertext).unwrap().as_ref(), &expected[..]);
}

#[test]
fn it_agrees_with_rustcrypto_on_good_and_altered_ciphertexts() {
    let mut rng = Seeded::new("x-wing");
    for kem in on_every_backend(&kem("X-Wing")) {
        for _ in 0..RUNS {
            let (ours, peer) = key_pair(&kem, &mut rng);
            assert_eq!(ours.public_key().as_ref(), &peer.encapsulation_key().to_bytes()[..]);

            let (mut ciphertext, sent) = peer.encapsulation_key().encapsulate_with_rng(&mut rng);
            assert_eq!(ours.decapsulate(&ciphertext).unwrap().as_ref(), &sent[..]);
            ciphertext[rng.next_u32() as usize % kem.ciphertext_len()] ^= 1;
            assert_same_decapsulation(&ours, &peer, &ciphertext);

            let (ciphertext, sent) = kem.encapsulate_with_rng(ours.public_key().as_ref(), &mut rng).unwrap();
            assert_eq!(peer.decapsulate(&ciphertext.as_ref().try_into().unwrap())[..], *sent.as_ref());
        }
    }
}

#[test]
fn no_point_is_refused_and_each_is_hashed_as_it_came() {
    let points = [
        "0000000000000000000000000000000000000000000000000000000000000000", // order 2
        "0000000000000000000000000000000000000000000000000000000000000080", // and with the top bit
        "0100000000000000000000000000000000000000000000000000000000000000", // order 4
        "e0eb7a7c3b41b8ae1656e3faf19fc46ada098deb9c32b1fd866205165f49b800", // order 8
        "ecffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f", // p − 1
        "edffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f", // p
        "f6ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f", // p + 9
        "0900000000000000000000000000000000000000000000000000000000000080", // 9 with the top bit
        "0200000000000000000000000000000000000000000000000000000000000000", // on the twist
    ];
    let mut rng = Seeded::new("points");
    for kem in on_every_backend(&kem("X-Wing")) {
        let (ours, peer) = key_pair(&kem, &mut rng);
        let (ciphertext, _) = ours.public_key().encapsulate_with_rng(&mut rng).unwrap();
        for point in points.map(|point| hex::decode(point).unwrap()) {
            assert_same_decapsulation(&ours, &peer, &with_point(ciphertext.as_ref(), &point));

            let public = with_point(ours.public_key().as_ref(), &point);
            let peer_public = x_wing::EncapsulationKey::try_from(&public[..]).unwrap();
            let (expected_ciphertext, expected) = peer_public.encapsulate_with_rng(&mut rng.clone());
            let parsed = ParsedPublicKey::from_bytes(&kem, &public).unwrap();
            let (ciphertext, sent) = parsed.encapsulate_with_rng(&mut rng).unwrap();
            assert_eq!((ciphertext.as_ref(), sent.as_ref()), (&expected_ciphertext[..], &expected[..]));
        }
    }
}

#[test]
fn its_ml_kem_half_gets_the_modulus_check() {
    assert_eq!(kem("X-Wing").encapsulate(&[0xff; 1216]), Err(Error::Coefficient(Input::PublicKey)));
}
