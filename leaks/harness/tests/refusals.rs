//! The cases must meet every refusal that the product's source has, so that the searches see what each leaves behind.
#![cfg(target_os = "linux")]

use std::fs;
use std::path::{Path, PathBuf};

use leak_harness::source_text::variants;
use leak_harness::{Scope, Session, cases, current_backend};

/// The refusals that no case meets, each under its reason.
const EXCUSED: &[&str] = &[
    // They are about names, parameters or public keys, and no secret is in hand.
    "latkex: UnknownScheme",
    "latkex: InvalidParameters",
    "latkex: SchemeNotNamed",
    "latkex: its key is not a whole number of bytes",
    "latkex: only NewHope and Frodo can cache a public parameter",
    "latkex: a public parameter may be cached for 24 hours at most",
    "latkex: this target has no clock to time a cached parameter; use Kem::generate",
    "circuits: WeakKem",
    "circuits: ShortSecret",
    "C: LATKEX_UNKNOWN_NAME",
    "C: latkex_kem_new",
    "C: latkex_kem_new_by_index",
    "C: latkex_kem_describe",
    "C: latkex_handshake_new",
    "C: latkex_handshake_new_by_tor_type",
    "C: latkex_handshake_describe",
    "C: latkex_handshake_v2_new",
    "C: latkex_handshake_v2_new_by_tor_type",
    "C: latkex_handshake_v2_describe",
    "C: latkex_public_key_from_bytes",
    "C: latkex_public_key_to_pem",
    "C: latkex_public_key_to_der",
    "C: latkex_public_key_to_bytes",
    "C: latkex_public_key_fingerprint",
    "C: latkex_public_key_kem",
    // It is no refusal.
    "C: LATKEX_OK",
    // It needs an allocator that fails, and comes before the key or the text is read.
    "latkex: NoMemory",
    // They need seeds that are too costly to find. The first two leave as they do when a draw fails.
    "latkex: it gave no usable NTRUEncrypt key",
    "latkex: it gave no usable NTRUEncrypt padding",
    "latkex: the seeds give no NTRUEncrypt key",
];

#[test]
fn every_refusal_is_met_in_a_step_or_excused() {
    let [mut library, mut circuits, mut c] = [(); 3].map(|()| String::new());
    for case in cases(current_backend(), Scope::Library).iter().filter(|case| case.name.starts_with("refused")) {
        let mut session = Session::new(1).failing_each_draw();
        (case.run)(&mut session);
        let interface = match &case.name {
            name if name.starts_with("refused C") => &mut c,
            name if name.starts_with("refused circuit") => &mut circuits,
            _ => &mut library,
        };
        *interface += &session.refusals;
    }

    let [latkex, onion, ffi] = ["latkex", "latkex-onion", "latkex-ffi"].map(|name| source_of(&crate_dir(name)));
    // Several refusals share each of these variants, and their texts tell them apart.
    let texts = ["Malformed(", "Unsupported(", "Randomness("].into_iter().flat_map(|start| texts_after(&latkex, start));
    let of_library = [variants(&latkex, "Error"), variants(&latkex, "Problem"), texts.collect()].concat();
    let of_c = [variants(&ffi, "Status"), functions_with_a_status(&ffi)].concat();

    let mut unmet = Vec::new();
    for (interface, refusals, met) in
        [("latkex", of_library, library), ("circuits", variants(&onion, "Error"), circuits), ("C", of_c, c)]
    {
        let missing = refusals.into_iter().filter(|refusal| !has_whole(&met, refusal));
        unmet.extend(missing.map(|refusal| format!("{interface}: {refusal}")));
    }
    let unexcused: Vec<_> = unmet.iter().filter(|refusal| !EXCUSED.contains(&refusal.as_str())).collect();
    assert!(unexcused.is_empty(), "no case meets these refusals: {unexcused:#?}");
    let needless: Vec<_> = EXCUSED.iter().filter(|excused| !unmet.iter().any(|refusal| refusal == *excused)).collect();
    assert!(needless.is_empty(), "these need no excuse: {needless:#?}");
}

/// Whether the name is there, and not only as part of a longer one.
fn has_whole(text: &str, name: &str) -> bool {
    let is_in_name = |c: char| c.is_alphanumeric() || c == '_';
    let is_whole = |at: usize| !text[..at].ends_with(is_in_name) && !text[at + name.len()..].starts_with(is_in_name);
    text.match_indices(name).any(|(at, _)| is_whole(at))
}

fn crate_dir(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../crates").join(name).join("src")
}

/// All the files at this path, end to end.
fn source_of(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| source_of(&entry.unwrap().path())).collect(),
        Err(_) => fs::read_to_string(path).unwrap(),
    }
}

/// Each string literal that follows `start`.
fn texts_after<'a>(source: &'a str, start: &'a str) -> impl Iterator<Item = &'a str> {
    source.split(start).skip(1).filter_map(|rest| rest.trim_start().strip_prefix('"')?.split('"').next())
}

fn functions_with_a_status(source: &str) -> Vec<&str> {
    let signatures = source.split("extern \"C\" fn ").skip(1).filter_map(|rest| rest.split(" {").next());
    signatures.filter(|signature| signature.ends_with("-> Status")).filter_map(|rest| rest.split('(').next()).collect()
}
