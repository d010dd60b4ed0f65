//! Operations that handle no secret. They too must fit a small stack.

use latkex::key_file::Wanted;
use latkex::{Kem, ParsedPublicKey};

use crate::{Seeded, Session};

/// The key is the same in every run, so that nothing which it leaves counts as a trace of the randomness.
pub fn parse_and_write(kem: &Kem, session: &mut Session) {
    session.draw(8);
    let (_, public) = kem.generate_with_rng(&mut Seeded(0)).unwrap();
    session.step("by_name", || Kem::by_name(kem.name())).unwrap();
    session.step("check_public_key", || kem.check_public_key(public.as_ref())).unwrap();
    let parsed = session.step("from_bytes", || ParsedPublicKey::from_bytes(kem, public.as_ref())).unwrap();
    session.step("fingerprint", || parsed.fingerprint());
    if let Ok(text) = session.step("to_pem", || parsed.to_pem()) {
        session.step("from_pem", || Wanted::scheme(kem).public_key(text.as_bytes())).unwrap();
    }
    session.step("drop", || drop(parsed));
}
