//! The vectors of draft-ietf-hpke-pq.

use crate::{bytes, list, load, on_every_backend};
use latkex::hazmat::Replay;
use latkex::hpke::Context;
use latkex::{Kem, SecretKey};

#[test]
#[ignore = "needs LATKEX_VECTORS"]
fn sealed_messages() {
    let file = load("hpke.json");
    let cases = file.as_array().unwrap();
    assert!(!cases.is_empty());
    on_every_backend(|backend| {
        for case in cases {
            let [mode, kem, kdf, aead] =
                ["mode", "kem_id", "kdf_id", "aead_id"].map(|name| case[name].as_u64().unwrap() as u16);
            let name = match (mode, kem) {
                (0, 0x40) => "ML-KEM-512",
                (0, 0x41) => "ML-KEM-768",
                (0, 0x42) => "ML-KEM-1024",
                (0, 0x647a) => "X-Wing",
                other => panic!("the mode and the KEM are {other:?}"),
            };
            let [seed, public, coins, enc, info] = ["skRm", "pkRm", "ikmE", "enc", "info"].map(|it| bytes(case, it));
            let [aad, text, ct] = ["aad", "pt", "ct"].map(|name| bytes(&list(case, "encryptions")[0], name));
            let context =
                Context { info: &info, aad: &aad, kdf: kdf.try_into().unwrap(), aead: aead.try_into().unwrap() };

            let key = SecretKey::from_seed(&backend.run(&Kem::by_name(name).unwrap()), &seed).unwrap();
            assert_eq!(key.public_key().as_ref(), public);
            let sealed = key.public_key().seal_with_rng(&text, &context, &mut Replay::new(&coins)).unwrap();
            assert_eq!(sealed, [enc, ct].concat(), "{name}");
            assert_eq!(*key.open(&sealed, &context).unwrap(), text, "{name}");
        }
    });
}
