//! Names, sizes and code points, which are a contract, and what holds for every scheme.

use crate::{Seeded, exchange, kem};
use core::convert::Infallible;
use latkex::hazmat::Replay;
use latkex::rand_core::{TryCryptoRng, TryRng};
use latkex::{Curve, Error, Kem, Status};
use std::collections::HashSet;

#[test]
fn sizes_statuses_and_code_points_are_the_published_ones() {
    use Status::*;
    for (name, status, code, sizes) in [
        ("X25519MLKEM768", Standard, Some(0x11ec), [1216, 1120, 64]),
        ("SecP256r1MLKEM768", Standard, Some(0x11eb), [1249, 1153, 64]),
        ("SecP384r1MLKEM1024", Standard, Some(0x11ed), [1665, 1665, 80]),
        ("ML-KEM-512", Standard, Some(0x200), [800, 768, 32]),
        ("ML-KEM-768", Standard, Some(0x201), [1184, 1088, 32]),
        ("ML-KEM-1024", Standard, Some(0x202), [1568, 1568, 32]),
        ("X-Wing", Standard, None, [1216, 1120, 32]),
        ("FrodoKEM-640-AES", Standard, Some(0xfe23), [9616, 9752, 16]),
        ("x25519_frodo640shake", Private, Some(0xfe28), [9648, 9784, 48]),
        ("p256_efrodo640aes", Private, Some(0xfe01), [9681, 9785, 48]),
        ("p384_frodo976shake", Private, Some(0xfe2d), [15729, 15889, 72]),
        ("eFrodoKEM-976-AES", Standard, Some(0xfe06), [15632, 15744, 24]),
        ("FrodoKEM-1344-SHAKE", Standard, Some(0xfe31), [21520, 21696, 32]),
        ("eFrodoKEM-1344-SHAKE", Standard, Some(0xfe0e), [21520, 21632, 32]),
        ("bcns15", Research, Some(0xfe80), [4096, 4224, 128]),
        ("newhope2015", Research, Some(0xfe84), [2048, 2048, 32]),
        ("x25519_newhope2016", Research, Some(0xfe89), [1856, 2080, 64]),
        ("frodo-recommended", Research, Some(0xfe8c), [11296, 11288, 32]),
        ("p256_frodo-paranoid", Research, Some(0xfe92), [13041, 13033, 64]),
        ("frodo-classical", Weak, None, [7120, 7112, 16]),
        ("frodo-challenge", Weak, None, [3888, 3880, 8]),
    ] {
        let kem = kem(name);
        assert_eq!((kem.name(), kem.status(), kem.tls_group().map(|group| group.code)), (name, status, code));
        assert_eq!([kem.public_key_len(), kem.ciphertext_len(), kem.shared_secret_len()], sizes, "{name}");
    }
    assert!(matches!(kem("ees443ep1").parameters(), latkex::Parameters::Ntru { n: 443, q: 2048, .. }));
    assert_eq!(Kem::default().name(), "X25519MLKEM768");
    assert_eq!(Kem::default_for_stored_keys().name(), "X-Wing");
    for (name, quantum_bits, declared_bits) in
        [("bcns15", 78, 112), ("ees443ep1", 85, 112), ("x25519_ees443ep1", 85, 128), ("ees743ep1", 159, 192)]
    {
        assert_eq!(kem(name).strength().unwrap().quantum_bits, quantum_bits);
        assert_eq!(kem(name).tls_group().unwrap().security_bits, declared_bits);
    }
}

#[test]
fn each_curve_has_the_name_and_the_code_point_of_tls() {
    let curves = [Curve::X25519, Curve::P256, Curve::P384].map(|curve| (curve.name(), curve.tls_code()));
    assert_eq!(curves, [("X25519", 29), ("P-256", 23), ("P-384", 24)]);
}

#[test]
fn only_ntruencrypt_shows_its_designers_claim() {
    let claim = |kem: &Kem| kem.strength()?.claim.map(|claim| (claim.classical_bits, claim.quantum_bits));
    let claims = Kem::all().filter(|kem| kem.hybrid().is_none()).filter_map(|kem| Some((claim(&kem)?, kem)));
    assert_eq!(Vec::from_iter(claims), [((128, 128), kem("ees443ep1")), ((256, 128), kem("ees743ep1"))]);
}

#[test]
fn no_scheme_is_stronger_than_its_secret_is_long() {
    for scheme in Kem::all() {
        let lattice = scheme.hybrid().map_or(scheme.clone(), |hybrid| hybrid.lattice);
        let strength = scheme.strength().unwrap();
        let greatest = strength.classical_bits.max(strength.quantum_bits);
        assert!(usize::from(greatest) <= 8 * lattice.shared_secret_len(), "{scheme}");
    }
}

#[test]
fn frodokems_hybrids_are_private_and_no_other_scheme_is() {
    for scheme in Kem::all() {
        let is_frodokems = scheme.hybrid().is_some_and(|hybrid| hybrid.lattice.name().contains("FrodoKEM"));
        assert_eq!(scheme.status() == Status::Private, is_frodokems, "{scheme}");
    }
    let statuses = [Status::Standard, Status::Private, Status::Research, Status::Weak];
    assert_eq!(statuses.map(Status::is_for_production), [true, true, false, false]);
    assert_eq!(statuses.map(|status| status.to_string()), ["standard", "private", "research", "weak"]);
}

#[test]
fn every_name_and_code_point_leads_to_its_own_scheme() {
    for scheme in Kem::all() {
        let name = scheme.name();
        for spelling in [name.into(), name.to_uppercase().replace('-', "_"), format!("\u{feff} {name}\r\n")] {
            assert_eq!(kem(&spelling), scheme);
            assert_eq!(spelling.parse(), Ok(scheme.clone()));
        }
        assert_eq!(scheme.tls_group().is_none(), scheme.status() == Status::Weak || name == "X-Wing");
        if let Some(group) = scheme.tls_group() {
            assert_eq!((Kem::by_tls_code(group.code), kem(group.name)), (Some(scheme.clone()), scheme.clone()));
        }
    }
    assert_eq!(Kem::all().collect::<HashSet<_>>().len(), Kem::all().count());
    assert_eq!(kem("x25519_FrodoKEM-640-AES").name(), "x25519_frodo640aes");
}

#[test]
fn a_hybrid_is_its_two_parts_in_the_order_of_tls() {
    for (whole, parts) in Kem::all().filter_map(|kem| Some((kem.clone(), kem.hybrid()?))) {
        assert_eq!(parts.curve_first, whole.name() != "X25519MLKEM768");
        let lattice_part = |bytes: &[u8], length: usize| match parts.curve_first {
            true => bytes[bytes.len() - length..].to_vec(),
            false => bytes[..length].to_vec(),
        };
        let (rng, lattice) = (Seeded::new("hybrid"), &parts.lattice);
        let (public, ciphertext, sent, _) = exchange(&whole, &mut rng.clone());
        let (secret, lattice_public) = lattice.generate_with_rng(&mut rng.clone()).unwrap();
        assert_eq!(lattice_part(&public, lattice.public_key_len()), lattice_public.as_ref());
        let received = secret.decapsulate(&lattice_part(&ciphertext, lattice.ciphertext_len())).unwrap();
        assert_eq!(lattice_part(sent.as_ref(), lattice.shared_secret_len()), received.as_ref());

        let (at, secret_at) = if parts.curve_first { (0, 0) } else { (lattice.ciphertext_len(), 32) };
        let secret = whole.generate_with_rng(&mut rng.clone()).unwrap().0;
        let classical = secret.decapsulate_classical(&ciphertext[at..][..parts.curve.share_len()]).unwrap();
        assert_eq!(classical.as_ref(), &sent.as_ref()[secret_at..][..if parts.curve == Curve::P384 { 48 } else { 32 }]);
    }
}

/// Notes the length of each draw.
struct Counted(Seeded, Vec<usize>);

impl TryRng for Counted {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        unreachable!("schemes draw bytes")
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        unreachable!("schemes draw bytes")
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        self.1.push(bytes.len());
        self.0.try_fill_bytes(bytes)
    }
}

impl TryCryptoRng for Counted {}

#[test]
fn a_hybrid_of_ml_kem_draws_once_for_both_parts() {
    for (name, scalar) in [("X25519MLKEM768", 32), ("SecP256r1MLKEM768", 32), ("SecP384r1MLKEM1024", 48)] {
        let (kem, rng) = (kem(name), &mut Counted(Seeded::new("once"), Vec::new()));
        let (_, public) = kem.generate_with_rng(rng).unwrap();
        kem.encapsulate_with_rng(public.as_ref(), rng).unwrap();
        assert_eq!(rng.1, [64 + scalar, 32 + scalar], "{name}");
    }
}

#[test]
fn a_scalar_out_of_range_is_drawn_again_after_the_joint_draw() {
    let kem = kem("SecP256r1MLKEM768");
    let public_from = |bytes: &[&[u8]]| kem.generate_with_rng(&mut Replay::new(&bytes.concat())).unwrap().1;
    assert_eq!(public_from(&[&[1; 64], &[0xff; 32], &[2; 32]]), public_from(&[&[1; 64], &[2; 32]]));
}

#[test]
fn system_randomness_gives_agreement_and_never_repeats() {
    for kem in Kem::all() {
        let mut seen = HashSet::new();
        let (_, fixed) = kem.generate().unwrap();
        for _ in 0..2 {
            let (secret, public) = kem.generate().unwrap();
            let (ciphertext, sent) = kem.encapsulate(public.as_ref()).unwrap();
            assert_eq!(secret.decapsulate(ciphertext.as_ref()).unwrap(), sent, "{kem}");
            let (again, other) = kem.encapsulate(fixed.as_ref()).unwrap();
            for bytes in [public.as_ref(), ciphertext.as_ref(), sent.as_ref(), again.as_ref(), other.as_ref()] {
                assert!(seen.insert(bytes.to_vec()), "{kem}");
            }
        }
    }
}

#[test]
fn secrets_stay_out_of_debug_output() {
    let (secret, public) = kem("newhope2016").generate().unwrap();
    let (_, shared) = kem("newhope2016").encapsulate(public.as_ref()).unwrap();
    assert_eq!(format!("{secret:?} {shared:?}"), "Secret(newhope2016, ..) SharedSecret(..)");

    let (reusable, _) = kem("ML-KEM-768").generate_reusable().unwrap();
    assert_eq!(format!("{reusable:?} {:?}", reusable.kem()), "ReusableSecret(ML-KEM-768, ..) Kem(ML-KEM-768)");
    let typed = latkex::keys::DecapsulationKey::<latkex::keys::XWing>::generate().unwrap();
    let both_halves = format!("{typed:?} {:?}", typed.encapsulation_key());
    assert_eq!(both_halves, "DecapsulationKey(X-Wing, ..) EncapsulationKey(X-Wing)");
    let initiator = latkex::CachingInitiator::new(&kem("newhope2016"), std::time::Duration::from_secs(5)).unwrap();
    assert_eq!(format!("{initiator:?}"), "CachingInitiator(newhope2016, 5s)");
}

#[test]
fn derive_key_is_the_documented_hkdf_and_binds_every_input() {
    use aws_lc_rs::{digest, hkdf};
    let (old, new) = (kem("FrodoKEM-640-AES"), kem("FrodoKEM-640-SHAKE"));
    let (public, ciphertext, shared, _) = exchange(&old, &mut Seeded::new("derive"));
    let derive = |kem: &Kem, public: &[u8], ciphertext: &[u8], context: &[u8], length: usize| {
        let mut key = vec![0; length];
        kem.derive_key(&shared, public, ciphertext, context, &mut key).map(|()| key[..32].to_vec())
    };
    let key = derive(&old, &public, &ciphertext, b"test", 32).unwrap();

    let fields = [old.name().as_bytes(), &public, &ciphertext, b"test"];
    let mut info = fields.map(|field| [&(field.len() as u64).to_be_bytes(), field].concat()).concat();
    info.extend(32_u64.to_be_bytes());
    let (info, mut expected) = (digest::digest(&digest::SHA256, &info), [0; 32]);
    let extracted = hkdf::Salt::new(hkdf::HKDF_SHA256, b"latkex derive_key v1").extract(shared.as_ref());
    extracted.expand(&[info.as_ref()], hkdf::HKDF_SHA256).unwrap().fill(&mut expected).unwrap();
    assert_eq!(key, expected);

    assert_ne!(derive(&new, &public, &ciphertext, b"test", 32).unwrap(), key);
    assert_ne!(derive(&old, &public, &ciphertext, b"test", 8160).unwrap(), key);
    assert_eq!(derive(&old, &public, &ciphertext, b"", 8161), Err(Error::TooLong { limit: 8160, actual: 8161 }));
    assert_eq!(old.derive_key(&shared, &public, &ciphertext, b"", &mut Vec::with_capacity(32)), Err(Error::EmptyKey));
    assert!(matches!(derive(&old, &ciphertext, &public, b"", 32), Err(Error::Length { .. })));
}

#[test]
fn the_back_end_in_use_is_one_that_has_a_name() {
    assert!(latkex::backend_names().any(|name| name == latkex::backend()));
}
