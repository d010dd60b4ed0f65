//! What to say of a name that is not in the catalogue.
//!
//! People take suggestions. So we name a scheme only if it is near what was typed, prefer the standard ones, and say
//! when a scheme is not for production.

use super::entry::{Body, Entry};
use super::lookup::{Spelling, by_name, code_point, letters, spellings};
use super::rows::{CATALOGUE, DEFAULT, ML_KEM_768, ML_KEM_1024, P256_ML_KEM_768, P384_ML_KEM_1024};
use crate::contract::{Error, Status};
use alloc::{format, string::String, vec::Vec};

/// An unknown name is reported and compared only up to this many characters.
const LONGEST_SHOWN: usize = 64;
/// A misspelling has at most one slip in this many letters, and [`MOST_SLIPS`] in all.
const LETTERS_PER_SLIP: usize = 4;
const MOST_SLIPS: usize = 3;
const SHORTEST_ABBREVIATION: usize = 4;
const KYBER_GROUPS: [(u16, &str); 2] = [(0x6399, "x25519kyber768draft00"), (0x639a, "secp256r1kyber768draft00")];
/// How the name of a hybrid may begin, here or elsewhere.
const CURVES: [&str; 8] = ["x25519", "x448", "p256", "p384", "p521", "secp256r1", "secp384r1", "secp521r1"];
/// The hybrids of HPKE and SSH, each with the TLS group that has the same parts.
const OTHER_HYBRIDS: [(&str, &Entry); 5] = [
    ("mlkem768x25519", &DEFAULT),
    ("mlkem768p256", &P256_ML_KEM_768),
    ("mlkem768nistp256", &P256_ML_KEM_768),
    ("mlkem1024p384", &P384_ML_KEM_1024),
    ("mlkem1024nistp384", &P384_ML_KEM_1024),
];

/// The error for a name that [`by_name`] did not find.
pub(crate) fn unknown_scheme(name: &str) -> Error {
    let name: String = name.chars().take(LONGEST_SHOWN).collect();
    Error::UnknownScheme { advice: advise(&name), name }
}

fn advise(name: &str) -> String {
    if let Some(code) = code_point(name) {
        let kyber = KYBER_GROUPS.iter().find(|&&(known, _)| known == code);
        let heir = kyber.and_then(|(_, name)| heir_of_kyber(name));
        return heir.unwrap_or_else(|| only_the_default("no scheme has this TLS code point"));
    }
    let typed = folded([name, ""]);
    heir_of_kyber(&typed)
        .or_else(|| name_from_elsewhere(&typed))
        .or_else(|| missing_hybrid(&typed))
        .or_else(|| misspelt(&typed).map(suggest))
        .or_else(|| abbreviated(&typed).map(suggest))
        .unwrap_or_else(|| only_the_default("no name is close to it"))
}

fn suggest(nearest: &Entry) -> String {
    let caution = match nearest.status {
        Status::Standard | Status::Private => "",
        Status::Research => ", a research scheme that is not for production",
        Status::Weak => ", which is too weak to protect anything",
    };
    format!("the nearest is {}{caution}", nearest.name)
}

fn only_the_default(why: &str) -> String {
    format!("{why}, and the default is {}", DEFAULT.name)
}

fn heir_of_kyber(typed: &str) -> Option<String> {
    if !typed.contains("kyber") {
        return None;
    }
    let renamed = typed.replace("kyber", "mlkem").replace("crystals", "").replace("draft00", "");
    let is_hybrid = !renamed.starts_with("mlkem");
    let no_weaker = match (is_hybrid, renamed.contains("1024")) {
        (false, false) => &ML_KEM_768,
        (false, true) => &ML_KEM_1024,
        (true, false) => &DEFAULT,
        (true, true) => &P384_ML_KEM_1024,
    };
    let heir = by_name(&renamed).unwrap_or(no_weaker);
    let advice = "Kyber is the draft of ML-KEM, and the two give different secrets; if both sides can change, use";
    Some(format!("{advice} {}", heir.name))
}

/// Names that mean something, though not a scheme of ours.
fn name_from_elsewhere(typed: &str) -> Option<String> {
    if typed == "mlkem768x25519" {
        Some(
            "HPKE's MLKEM768-X25519 is X-Wing here; TLS has the same two parts as X25519MLKEM768, which differs".into(),
        )
    } else if let Some(&(_, ours)) = OTHER_HYBRIDS.iter().find(|(name, _)| typed.contains(name)) {
        Some(format!("latkex lacks it; {} has the same two parts, but the two do not interoperate", ours.name))
    } else if typed.starts_with("cnsa") {
        Some("CNSA 2.0 is a policy, and its key exchange is ML-KEM-1024".into())
    } else if typed.contains("ntru") {
        Some(only_the_default("our only NTRU is NTRUEncrypt, as the research schemes ees443ep1 and ees743ep1"))
    } else {
        None
    }
}

/// A known lattice with another curve keeps its lattice. By spelling alone, a weaker one might be nearer.
fn missing_hybrid(typed: &str) -> Option<String> {
    let wanted = CURVES.iter().find_map(|curve| by_name(typed.strip_prefix(curve)?))?;
    let has_it = |entry: &&Entry| matches!(entry.body, Body::Paired { lattice, .. } if lattice.name == wanted.name);
    Some(match CATALOGUE.iter().copied().find(has_it) {
        Some(hybrid) => suggest(hybrid),
        None => only_the_default(&format!("{} has no hybrid", wanted.name)),
    })
}

/// The first of the rows that are the fewest slips away, if those are few.
fn misspelt(typed: &str) -> Option<&'static Entry> {
    let allowed = (typed.len() / LETTERS_PER_SLIP).min(MOST_SLIPS);
    let slips = |entry: &Entry| names(entry).map(|name| edit_distance(typed, &name)).min().unwrap_or(usize::MAX);
    CATALOGUE.iter().copied().min_by_key(|entry| slips(entry)).filter(|entry| slips(entry) <= allowed)
}

/// Any part of its name may stand for a production scheme, only the start for a research one, and none for a weak one.
fn abbreviated(typed: &str) -> Option<&'static Entry> {
    if typed.len() < SHORTEST_ABBREVIATION {
        return None;
    }
    CATALOGUE.iter().copied().find(|entry| match entry.status {
        Status::Standard | Status::Private => names(entry).any(|name| name.contains(typed)),
        Status::Research => names(entry).any(|name| name.starts_with(typed)),
        Status::Weak => false,
    })
}

fn names(entry: &Entry) -> impl Iterator<Item = String> {
    spellings(entry).map(folded)
}

fn folded(spelling: Spelling) -> String {
    letters(spelling).map(char::from).collect()
}

/// Levenshtein's distance: the fewest letters to add, drop or change.
fn edit_distance(typed: &str, name: &str) -> usize {
    // Entry i is the distance from the first i typed letters to the part of the name read so far.
    let mut row: Vec<usize> = (0..=typed.len()).collect();
    for letter in name.bytes() {
        let mut diagonal = row[0];
        row[0] += 1;
        for (i, typed_letter) in typed.bytes().enumerate() {
            let by_changing = diagonal + usize::from(typed_letter != letter);
            let by_adding_or_dropping = row[i].min(row[i + 1]) + 1;
            diagonal = row[i + 1];
            row[i + 1] = by_changing.min(by_adding_or_dropping);
        }
    }
    row[typed.len()]
}
