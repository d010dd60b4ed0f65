//! Agreement with other implementations, in both roles.

use crate::{Seeded, kem};
use latkex::hazmat::{Backend, Replay};
use latkex::keys::{DecapsulationKey, MlKem512, MlKem768, MlKem1024, ParameterSet};
use latkex::rand_core::Rng;
use latkex_kernels::keccak::SHAKE128;

const RUNS: usize = 1000;

/// The entries of the matrix that three blocks of SHAKE128 are not enough for.
fn entries_needing_more_blocks(public: &[u8]) -> usize {
    let (k, rho) = ((public.len() / 384) as u8, &public[public.len() - 32..]);
    let falls_short = |entry: &u8| {
        let mut stream = [0; 504];
        SHAKE128.hash(latkex_kernels::Backend::current(), rho, &[entry / k, entry % k], &mut stream);
        let pairs = stream.chunks(3).map(|b| u32::from_le_bytes([b[0], b[1], b[2], 0]));
        pairs.flat_map(|pair| [pair & 0xfff, pair >> 12]).filter(|&x| x < 3329).count() < 256
    };
    (0..k * k).filter(falls_short).count()
}

fn agrees<S: ParameterSet, Peer: kem::FromSeed>(aws: &'static aws_lc_rs::kem::Algorithm) {
    use kem::{Encapsulate, KeyExport, TryDecapsulate};
    let (mut rng, mut long_seeds) = (Seeded::new(S::kem().name()), 0);
    for backend in Backend::available().collect::<Vec<_>>().into_iter().cycle().take(RUNS) {
        let (mut seed, ours) = ([0; 64], backend.run(&S::kem()));
        rng.fill_bytes(&mut seed);
        let key: DecapsulationKey<S> = backend.generate_key(&mut Replay::new(&seed)).unwrap();
        let public = key.encapsulation_key().as_ref();
        long_seeds += usize::from(entries_needing_more_blocks(public) > 0);

        let (peer_secret, peer_public) = Peer::from_seed(&seed[..].try_into().unwrap());
        assert_eq!(peer_public.to_bytes()[..], *public);
        let (peer_ciphertext, peer_sent) = peer_public.encapsulate_with_rng(&mut rng.clone());
        let (ciphertext, sent) = ours.encapsulate_with_rng(public, &mut rng).unwrap();
        assert_eq!((ciphertext.as_ref(), sent.as_ref()), (&peer_ciphertext[..], &peer_sent[..]));
        assert_eq!(key.decapsulate(&peer_ciphertext).unwrap(), sent);

        let aws_secret = aws_lc_rs::kem::DecapsulationKey::new(aws, &key.to_bytes()).unwrap();
        let mut altered = peer_ciphertext.clone();
        altered[rng.next_u32() as usize % peer_ciphertext.len()] ^= 1;
        for ciphertext in [peer_ciphertext, altered] {
            let received = key.decapsulate(&ciphertext).unwrap();
            assert_eq!(peer_secret.try_decapsulate(&ciphertext).unwrap()[..], *received.as_ref());
            assert_eq!(aws_secret.decapsulate(ciphertext[..].into()).unwrap().as_ref(), received.as_ref());
        }

        let one_use = ours.generate_with_rng(&mut Replay::new(&seed)).unwrap().0;
        let (ciphertext, sent) = aws_lc_rs::kem::EncapsulationKey::new(aws, public).unwrap().encapsulate().unwrap();
        assert_eq!(one_use.decapsulate(ciphertext.as_ref()).unwrap().as_ref(), sent.as_ref());

        let aws_secret = aws_lc_rs::kem::DecapsulationKey::generate(aws).unwrap();
        let aws_public = aws_secret.encapsulation_key().unwrap().key_bytes().unwrap();
        let (ciphertext, sent) = ours.encapsulate_with_rng(aws_public.as_ref(), &mut rng).unwrap();
        assert_eq!(aws_secret.decapsulate(ciphertext.as_ref().into()).unwrap().as_ref(), sent.as_ref());
    }
    assert!(long_seeds >= 10, "only {long_seeds} seeds needed a fourth block");
}

#[test]
fn ml_kem_512_agrees_with_aws_lc_and_rustcrypto() {
    agrees::<MlKem512, ml_kem::MlKem512>(&aws_lc_rs::kem::ML_KEM_512);
}

#[test]
fn ml_kem_768_agrees_with_aws_lc_and_rustcrypto() {
    agrees::<MlKem768, ml_kem::MlKem768>(&aws_lc_rs::kem::ML_KEM_768);
}

#[test]
fn ml_kem_1024_agrees_with_aws_lc_and_rustcrypto() {
    agrees::<MlKem1024, ml_kem::MlKem1024>(&aws_lc_rs::kem::ML_KEM_1024);
}

#[test]
fn every_frodokem_set_agrees_with_rustcrypto() {
    let sets = frodo_kem::Algorithm::enabled_algorithms();
    assert_eq!(sets.len(), 12);
    for &peer in sets {
        let (ours, mut rng) = (kem(&peer.to_string()), Seeded::new("frodo-kem"));
        let (peer_public, peer_secret) = peer.generate_keypair(&mut rng);
        let (ciphertext, sent) = ours.encapsulate_with_rng(peer_public.value(), &mut rng).unwrap();
        let ciphertext = peer.ciphertext_from_bytes(ciphertext.as_ref()).unwrap();
        assert_eq!(peer_secret.decapsulate::<&[u8]>(&ciphertext).unwrap().0.value(), sent.as_ref(), "{ours}");

        let (secret, public) = ours.generate_with_rng(&mut rng).unwrap();
        let (ciphertext, sent) =
            peer.encryption_key_from_bytes(public).unwrap().encapsulate_with_rng(&mut rng).unwrap();
        assert_eq!(secret.decapsulate(ciphertext.value()).unwrap().as_ref(), sent.value(), "{ours}");
    }
}
