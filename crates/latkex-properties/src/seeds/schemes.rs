//! Scripts that choose each scheme and handshake: the inverse of [`crate::schemes`].

use latkex::Kem;
use latkex_onion::Handshake;

use super::script::Script;
use crate::schemes::is_quick;

const QUICK: usize = 0;
const SLOW: usize = 15;
const LISTED: usize = 0;
const CUSTOM: usize = 3;

/// Small custom Frodo sets with shapes that fill no vector evenly: n, log q, n̄ and m̄.
const CUSTOM_SHAPES: [[usize; 4]; 4] = [[8, 11, 1, 1], [24, 15, 3, 5], [72, 16, 8, 8], [96, 13, 17, 33]];

pub fn listed(kem: &Kem) -> Script {
    let mut as_quick = Kem::all().filter(|other| is_quick(other) == is_quick(kem));
    let index = as_quick.position(|other| other == *kem).expect("the scheme is listed");
    Script::new().pick(if is_quick(kem) { QUICK } else { SLOW }).pick(index)
}

/// The noise table 2/1.
pub fn table() -> Script {
    let (weight_of_four, one_more_count, count) = (1, 1, 1);
    Script::new().pick(weight_of_four).pick(one_more_count).pick(count)
}

fn custom([n, log_q, nbar, mbar]: [usize; 4]) -> Script {
    let (one_bit, no_truncation) = (0, 0);
    let modulus = Script::new().pick(n / 8 - 1).pick(log_q - 3).pick(one_bit).pick(no_truncation);
    modulus.pick(nbar - 1).pick(mbar - 1).then(&table())
}

/// For `any`: the whole catalogue, and then the custom sets.
pub fn every_scheme() -> impl Iterator<Item = Script> {
    let catalogue = Kem::all().map(|kem| Script::new().pick(LISTED).then(&listed(&kem)));
    catalogue.chain(CUSTOM_SHAPES.map(|shape| Script::new().pick(CUSTOM).then(&custom(shape))))
}

/// For `any`: the hybrids.
pub fn every_hybrid() -> impl Iterator<Item = Script> {
    Kem::all().zip(every_scheme()).filter_map(|(kem, script)| kem.hybrid().map(|_| script))
}

/// The schemes of each handshake that is not chosen from Tor's list: every allowed one alone, a pair and a triple.
fn combinations() -> Vec<Vec<Kem>> {
    let is_allowed = |kem: &Kem| Handshake::hybrid([kem.clone()]).is_ok();
    let mut combinations: Vec<_> = Kem::all().filter(is_allowed).map(|kem| vec![kem]).collect();
    let several = ["ML-KEM-768", "ees443ep1", "newhope2016"].map(|name| Kem::by_name(name).expect("it is listed"));
    combinations.extend([several[..2].to_vec(), several.to_vec()]);
    combinations
}

/// For `handshake`: Tor's, and then the combinations.
pub fn every_handshake() -> impl Iterator<Item = Script> {
    let no_schemes = 0;
    let in_tor = (0..Handshake::all_in_tor().count()).map(move |index| Script::new().pick(no_schemes).pick(index));
    let combined = |kems: Vec<Kem>| {
        let count = Script::new().pick(kems.len());
        kems.iter().fold(count, |script, kem| script.then(&listed(kem)))
    };
    in_tor.chain(combinations().into_iter().map(combined))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::choices::Choices;
    use crate::schemes;

    fn read_whole<T>(script: &Script, read: fn(&mut Choices) -> T) -> T {
        let mut choices = Choices(&script.0);
        let chosen = read(&mut choices);
        assert!(choices.0.is_empty());
        chosen
    }

    #[test]
    fn every_scheme_is_chosen() {
        let custom = CUSTOM_SHAPES.map(|[n, log_q, nbar, mbar]| {
            Kem::by_name(&format!("frodo:n={n},logq={log_q},bits=1,nbar={nbar},mbar={mbar},table=2/1")).unwrap()
        });
        let chosen: Vec<_> = every_scheme().map(|script| read_whole(&script, schemes::any)).collect();
        assert_eq!(chosen, Kem::all().chain(custom).collect::<Vec<_>>());
    }

    #[test]
    fn every_handshake_is_chosen() {
        let combined = combinations().into_iter().map(|kems| Handshake::hybrid(kems).unwrap());
        let chosen: Vec<_> = every_handshake().map(|script| read_whole(&script, schemes::handshake)).collect();
        assert_eq!(chosen, Handshake::all_in_tor().chain(combined).collect::<Vec<_>>());
    }
}
