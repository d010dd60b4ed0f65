//! NTRUEncrypt's ciphertexts that only one of decryption's checks can refuse, in every place where that check looks.

use crate::ntru_model::{EES443EP1, EES743EP1, Model, fields, pack};
use latkex::Error;
use latkex::hazmat::{Backend, ntru};
use latkex::keys::{DecapsulationKey, Ees443ep1, Ees743ep1, Encrypting};

const LOG_Q: usize = 11;

/// One key, on each back end.
struct Target<S> {
    model: &'static Model,
    keys: Vec<DecapsulationKey<S>>,
}

impl<S: Encrypting> Target<S> {
    fn new(model: &'static Model) -> Self {
        let [f, g] = [1, 2].map(|seed| vec![seed; model.seed_len]);
        Self {
            model,
            keys: Backend::available().map(|backend| ntru::key_from_seeds(backend, &f, &g).unwrap()).collect(),
        }
    }

    /// The coefficients of a ciphertext that hides `trits` with the r of m and b.
    fn forge(&self, m: &[u8], b: &[u8], trits: &[i32]) -> Vec<i32> {
        let (ciphertext, _) = self.model.encrypt(self.keys[0].encapsulation_key().as_ref(), m, b, trits);
        fields(LOG_Q, ciphertext).take(self.model.n).collect()
    }

    fn assert_gives(&self, e: &[i32], expected: Option<&[u8]>, why: &str) {
        let ciphertext = pack(LOG_Q, e);
        for key in &self.keys {
            let outcome = key.decrypt(&ciphertext).map(|m| m.to_vec());
            assert_eq!(outcome, expected.map(Vec::from).ok_or(Error::Decryption), "{}: {why}", key.kem());
            if expected.is_none() {
                assert_eq!(key.decapsulate(&ciphertext), Err(Error::Decryption), "{}: {why}", key.kem());
            }
        }
    }

    /// Twelve more changes neither the trits, which are modulo 3, nor their mask, which comes from R modulo 4. So only
    /// the comparison of R with r·h can notice.
    fn changes_to_each_coefficient(&self) {
        let (m, b) = ([5; 32], [6; 32]);
        let honest = self.forge(&m, &b, &self.model.trits(&b, m.len(), &m));
        self.assert_gives(&honest, Some(&m), "the honest one");
        for (place, &value) in honest.iter().enumerate() {
            for changed in [value ^ 1, value + 12] {
                let e = [&honest[..place], &[changed], &honest[place + 1..]].concat();
                self.assert_gives(&e, None, &format!("coefficient {place} is {changed} and not {value}"));
            }
        }
    }

    /// Each change, which is a place and the trits from there on, spoils the message of `length` zeros.
    fn changes_to_trits(&self, length: usize, b: &[u8], changes: impl Iterator<Item = (usize, Vec<i32>)>) {
        let m = vec![0; length];
        let honest = self.model.trits(b, length, &m);
        let with_all = [0, 1, 2].map(|trit| self.forge(&m, b, &vec![trit; self.model.n]));
        let hide =
            |trits: &[i32]| Vec::from_iter(trits.iter().enumerate().map(|(i, &trit)| with_all[trit as usize][i]));
        self.assert_gives(&hide(&honest), Some(&m), "the honest one");
        for (place, trits) in changes {
            let changed = [&honest[..place], &trits, &honest[place + trits.len()..]].concat();
            self.assert_gives(&hide(&changed), None, &format!("{trits:?} at {place}, with a length of {length}"));
        }
    }

    fn changes_to_each_trit(&self) {
        // A pair of 2s would stand for the same bits as the pair of 0s that it replaces.
        let pairs = (0..self.model.n - 1).step_by(2).map(|place| (place, vec![2, 2]));
        self.changes_to_trits(32, &[0; 32], pairs);

        // Padding that slipped through would fall on b in the seed of r. On a b of all ones it would change nothing.
        for length in [32, S::MAX_MESSAGE_LEN - 32] {
            let padding = 2 * (8 * (33 + length)).div_ceil(3)..self.model.n;
            self.changes_to_trits(length, &[0xff; 32], padding.map(|place| (place, vec![1 + place as i32 % 2])));
        }
    }

    /// The ciphertext of 32 zeros with the b of this number, and how many of its masked trits are −1, 0 and 1.
    fn weighed(&self, number: u32) -> (Vec<i32>, [usize; 3]) {
        let b = [&number.to_le_bytes()[..], &[0; 28]].concat();
        let trits = self.model.trits(&b, 32, &[0; 32]);
        let hide = |shift| self.forge(&[0; 32], &b, &Vec::from_iter(trits.iter().map(|trit| trit + shift)));
        let [e, e1, e2] = [0, 1, 2].map(hide);
        // The masked trits of the three add up to zero, which leaves 3·t.
        let count = |t: i32| (0..e.len()).filter(|&i| (2 * e[i] - e1[i] - e2[i] - 3 * t) % (1 << LOG_Q) == 0).count();
        let counts = [-1, 0, 1].map(count);
        (e, counts)
    }

    /// For each of −1, 0 and 1, `numbers` has a b with which it is one too rare, and one with which it is just not.
    fn weights_at_their_limit(&self, least: usize, numbers: [[u32; 2]; 3]) {
        for (value, [too_rare, enough]) in numbers.into_iter().enumerate() {
            for (number, count, expected) in [(too_rare, least - 1, None), (enough, least, Some(&[0; 32][..]))] {
                let (e, counts) = self.weighed(number);
                assert_eq!(counts[value], count);
                self.assert_gives(&e, expected, &format!("the counts are {counts:?}"));
            }
        }
    }
}

#[test]
fn a_change_to_any_coefficient_is_refused() {
    Target::<Ees443ep1>::new(&EES443EP1).changes_to_each_coefficient();
    Target::<Ees743ep1>::new(&EES743EP1).changes_to_each_coefficient();
}

#[test]
fn a_trit_that_no_message_gives_is_refused_in_any_place() {
    Target::<Ees443ep1>::new(&EES443EP1).changes_to_each_trit();
    Target::<Ees743ep1>::new(&EES743EP1).changes_to_each_trit();
}

/// The numbers are the first that do, counting from 0.
#[test]
fn a_value_that_is_one_too_rare_is_refused() {
    Target::<Ees443ep1>::new(&EES443EP1).weights_at_their_limit(115, [[9028, 1422], [17962, 2833], [7487, 7176]]);
    Target::<Ees743ep1>::new(&EES743EP1).weights_at_their_limit(204, [[11100, 3011], [16221, 16029], [55272, 15695]]);
}
