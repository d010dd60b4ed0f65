//! Finding a scheme by name or by code point.

use crate::catalogue::{CATALOGUE, Entry};
use crate::{Error, Kem, frodo};
use alloc::{string::String, vec::Vec};

/// An unknown name is reported and compared only up to this many characters.
const LONGEST_SHOWN: usize = 64;

impl Kem {
    /// The scheme of this name. Letter case, `-`, `_` and white space around the name do not matter.
    ///
    /// A scheme also answers to its TLS name (`frodo640aes`), and a hybrid to its curve and then its lattice part
    /// (`x25519_FrodoKEM-640-AES`). A name that begins with `frodo:` gives [custom parameters](frodo::Parameters).
    ///
    /// ```
    /// use latkex::Kem;
    ///
    /// assert_eq!(Kem::by_name("mlkem768")?.name(), "ML-KEM-768");
    /// assert!(Kem::by_name("mlkem786").unwrap_err().to_string().ends_with("the nearest is ML-KEM-768"));
    /// # Ok::<(), latkex::Error>(())
    /// ```
    pub fn by_name(name: &str) -> Result<Self, Error> {
        let name = name.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        if frodo::Parameters::fields_of(name).is_some() {
            return name.parse::<frodo::Parameters>().map(Self::from);
        }
        let has_name = |entry: &Entry| spellings(entry).any(|parts| letters(parts).eq(letters([name, ""])));
        if let Some(entry) = CATALOGUE.iter().find(|entry| has_name(entry)) {
            return Ok(Self::listed(entry));
        }
        let name: String = name.chars().take(LONGEST_SHOWN).collect();
        let wanted: Vec<u8> = letters([&name, ""]).collect();
        let distance = |entry: &Entry| spellings(entry).map(|parts| edit_distance(&wanted, parts)).min();
        let nearest = CATALOGUE.iter().min_by_key(|entry| distance(entry)).map_or("", |entry| entry.name);
        Err(Error::UnknownScheme { name, nearest })
    }

    /// The scheme whose TLS group has this code point.
    pub fn by_tls_code(code: u16) -> Option<Self> {
        CATALOGUE
            .iter()
            .find(|entry| entry.tls.is_some_and(|group| group.code == code))
            .map(|entry| Self::listed(entry))
    }
}

impl core::str::FromStr for Kem {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::by_name(name)
    }
}

/// Every name of a row. Each comes as two pieces to be read as one, so that no look-up has to join a hybrid's parts.
fn spellings(entry: &Entry) -> impl Iterator<Item = [&'static str; 2]> {
    let by_parts = entry.pairing().map(|pairing| [pairing.curve.name(), pairing.lattice.name]);
    [Some([entry.name, ""]), entry.tls.map(|group| [group.name, ""]), by_parts].into_iter().flatten()
}

fn letters(parts: [&str; 2]) -> impl Iterator<Item = u8> {
    parts.into_iter().flat_map(str::bytes).filter(|c| !matches!(c, b'-' | b'_')).map(|c| c.to_ascii_lowercase())
}

/// Levenshtein's distance, with a letter that the user left out at half price: people abbreviate.
fn edit_distance(wanted: &[u8], name: [&str; 2]) -> usize {
    let mut row: Vec<usize> = (0..=wanted.len()).map(|extra| 2 * extra).collect();
    for letter in letters(name) {
        let mut diagonal = row[0];
        row[0] += 1;
        for (i, &typed) in wanted.iter().enumerate() {
            let best = (diagonal + 2 * usize::from(typed != letter)).min(row[i] + 2).min(row[i + 1] + 1);
            (diagonal, row[i + 1]) = (row[i + 1], best);
        }
    }
    row[wanted.len()]
}
