//! What is known of the unknowns, on one way through a claim.

use std::cell::RefCell;
use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use num_bigint::BigInt;

use crate::simplex::{Equation, is_contradictory};
use crate::{Integer, Monomial, Polynomial, Range, two_to};

/// Runs `claim` once for each set of answers to its [choices](Case::choose), and fails if it fails for any.
pub fn for_all(claim: impl Fn(&Case) -> Result<()>) -> Result<()> {
    let mut answers = Vec::new();
    loop {
        let case = Case(RefCell::new(Knowledge { answers, ..Knowledge::default() }));
        claim(&case)?;
        answers = case.0.into_inner().answers;
        while answers.pop_if(|answer| *answer).is_some() {}
        let Some(last) = answers.last_mut() else { return Ok(()) };
        *last = true;
    }
}

/// One way through a claim.
pub struct Case(RefCell<Knowledge>);

#[derive(Default)]
struct Knowledge {
    unknowns: Vec<Range>,
    /// The ranges of some polynomials without constant terms.
    facts: BTreeMap<Polynomial, Range>,
    // What is asked twice has one answer.
    quotients: BTreeMap<(Polynomial, u32), Integer>,
    conjunctions: BTreeMap<[Polynomial; 2], Integer>,
    signs: BTreeMap<Polynomial, bool>,
    answers: Vec<bool>,
    answers_given: usize,
}

impl Case {
    /// Any integer in the range.
    pub fn unknown(&self, range: Range) -> Integer {
        assert!(range.min <= range.max, "a claim about no integer says nothing");
        let unknowns = &mut self.0.borrow_mut().unknowns;
        unknowns.push(range.clone());
        Integer { polynomial: Polynomial::variable(unknowns.len() - 1), range }
    }

    /// Any integer below 2^count, as a sum of unknown bits, which shifts and masks can move exactly.
    pub fn unknown_bits(&self, count: u32) -> Integer {
        let bits: Vec<Integer> = (0..count).map(|_| self.unknown(Range::unsigned(1))).collect();
        Integer::from_digits(&bits, |_| 1)
    }

    /// False in one case, and true in another.
    pub fn choose(&self) -> bool {
        let Knowledge { answers, answers_given, .. } = &mut *self.0.borrow_mut();
        if *answers_given == answers.len() {
            answers.push(false);
        }
        *answers_given += 1;
        answers[*answers_given - 1]
    }

    /// Whether x < 0, with a case for each answer.
    pub fn is_negative(&self, x: &Integer) -> bool {
        let Range { min, max } = self.tightened(x.clone()).range;
        if min >= BigInt::ZERO || max < BigInt::ZERO {
            return max < BigInt::ZERO;
        }
        let known = self.0.borrow().signs.get(&x.polynomial).copied();
        let is_negative = known.unwrap_or_else(|| self.choose());
        self.0.borrow_mut().signs.insert(x.polynomial.clone(), is_negative);
        self.note(&x.polynomial, if is_negative { Range::new(min, -1) } else { Range::new(0, max) });
        is_negative
    }

    /// ⌊x / 2^bits⌋. Only x's residue needs a new unknown, so congruent values have quotients that can be compared.
    pub fn floor(&self, x: &Integer, bits: u32) -> Integer {
        let range = self.tightened(x.clone()).range.floor(bits);
        if range.min == range.max {
            return Integer::constant(range.min);
        }
        let residue = x.polynomial.residue(&two_to(bits));
        let whole_part = (&x.polynomial - &residue).map(|coefficient| coefficient >> bits);
        let polynomial = whole_part + self.quotient(residue, bits).polynomial;
        self.note(&polynomial, range.clone());
        self.tightened(Integer { polynomial, range })
    }

    /// The integer in [min, min + 2^bits) that is congruent to x.
    pub fn wrap(&self, x: &Integer, min: &BigInt, bits: u32) -> Integer {
        let turns = self.floor(&(x - Integer::constant(min.clone())), bits);
        let wrapped = x - turns.scaled(two_to(bits));
        self.tightened(wrapped.known_within(&(Range::unsigned(bits) + Range::only(min))))
    }

    /// x mod 2^bits
    pub fn low_bits(&self, x: &Integer, bits: u32) -> Integer {
        self.wrap(x, &BigInt::ZERO, bits)
    }

    /// a & b, for two's complement integers of a type with this range.
    pub(crate) fn and(&self, a: &Integer, b: &Integer, range: Range) -> Integer {
        for (x, y) in [(a, b), (b, a)] {
            if let Some(mask) = y.as_constant() {
                return self.masked(x, &mask);
            }
            let bits = u32::try_from(x.range.max.bits()).expect("it fits its type");
            if x.range.min >= BigInt::ZERO && y.polynomial.is_multiple_of(&two_to(bits)) {
                return Integer::constant(0);
            }
        }
        if [a, b].iter().all(|x| Range::unsigned(1).includes(&x.range)) {
            return a * b;
        }
        let known = self.0.borrow().conjunctions.get(&[a.polynomial.clone(), b.polynomial.clone()]).cloned();
        known.unwrap_or_else(|| {
            // All that is known of it is what lets an XOR be undone.
            let both = self.unknown(range);
            let xor = a + b - both.scaled(2);
            for (x, y, and) in [(a, b, both.clone()), (a, &xor, a - &both), (b, &xor, b - &both)] {
                let keys = [[x, y], [y, x]].map(|pair| pair.map(|operand| operand.polynomial.clone()));
                self.0.borrow_mut().conjunctions.extend(keys.map(|key| (key, and.clone())));
            }
            both
        })
    }

    /// Gives x back, unless it may be outside the range.
    pub fn require_within(&self, x: &Integer, range: &Range, what: &str) -> Result<Integer> {
        let x = self.tightened(x.clone());
        let outside =
            [Range::new(x.range.min.clone(), &range.min - 1), Range::new(&range.max + 1, x.range.max.clone())];
        let is_excluded = |part: &Range| part.min > part.max || self.excludes(&x.polynomial, part);
        ensure!(range.includes(&x.range) || outside.iter().all(is_excluded), "{what} may be outside {range}");
        Ok(x.known_within(range))
    }

    /// The same, with the narrowest range that takes no search.
    pub(crate) fn tightened(&self, x: Integer) -> Integer {
        let mut range = self.range_by_terms(&x.polynomial);
        let (varying, constant) = separate(&x.polynomial);
        if let Some(fact) = self.0.borrow().facts.get(&varying) {
            range = range.intersection(&(fact + constant));
        }
        x.known_within(&range)
    }

    fn quotient(&self, dividend: Polynomial, bits: u32) -> Integer {
        let range = self.range_by_terms(&dividend).floor(bits);
        if range.min == range.max {
            return Integer::constant(range.min);
        }
        // In lowest terms, so that equal fractions have one quotient.
        if dividend.is_multiple_of(&two_to(1)) {
            return self.quotient(dividend.map(|coefficient| coefficient >> 1), bits - 1);
        }
        let known = self.0.borrow().quotients.get(&(dividend.clone(), bits)).cloned();
        let quotient = known.unwrap_or_else(|| self.unknown(range));
        self.note(&(&dividend - quotient.polynomial.scaled(two_to(bits))), Range::unsigned(bits));
        self.0.borrow_mut().quotients.insert((dividend, bits), quotient.clone());
        quotient
    }

    fn masked(&self, x: &Integer, mask: &BigInt) -> Integer {
        if *mask < BigInt::ZERO {
            return x - self.masked(x, &!mask);
        }
        // Each run of ones keeps what lies below its end, less what lies below its start.
        let mut kept = Integer::constant(0);
        for place in (1..=mask.bits()).filter(|&place| mask.bit(place) != mask.bit(place - 1)) {
            let below = self.low_bits(x, u32::try_from(place).expect("it fits its type"));
            kept = if mask.bit(place) { kept - below } else { kept + below };
        }
        kept.known_within(&Range::new(0, mask.clone()))
    }

    fn note(&self, polynomial: &Polynomial, range: Range) {
        let (varying, constant) = separate(polynomial);
        let range = range - constant;
        let facts = &mut self.0.borrow_mut().facts;
        facts.entry(varying).and_modify(|known| *known = known.intersection(&range)).or_insert(range);
    }

    fn range_of_monomial(&self, monomial: &Monomial) -> Range {
        monomial.iter().fold(Range::new(1, 1), |product, &unknown| product * &self.0.borrow().unknowns[unknown])
    }

    fn range_by_terms(&self, polynomial: &Polynomial) -> Range {
        let term = |(monomial, coefficient)| self.range_of_monomial(monomial) * Range::only(coefficient);
        polynomial.terms().map(term).fold(Range::new(0, 0), |sum, term| sum + term)
    }

    /// Whether the facts keep the polynomial out of the range, even if each monomial could vary on its own.
    fn excludes(&self, polynomial: &Polynomial, range: &Range) -> bool {
        let knowledge = self.0.borrow();
        let facts: Vec<_> = [(polynomial, range)].into_iter().chain(&knowledge.facts).collect();
        // The first variables are the facts' values, and the others are monomials.
        let mut ranges: Vec<Range> = facts.iter().map(|fact| fact.1.clone()).collect();
        let mut variables = BTreeMap::new();
        let mut equations = BTreeMap::new();
        for (own, (polynomial, _)) in facts.into_iter().enumerate() {
            let mut equation = Equation::from([(own, BigInt::from(-1))]);
            for (monomial, coefficient) in polynomial.terms() {
                let variable = variables.entry(monomial).or_insert_with(|| {
                    ranges.push(self.range_of_monomial(monomial));
                    ranges.len() - 1
                });
                equation.insert(*variable, coefficient.clone());
            }
            equations.insert(own, equation);
        }
        ranges.iter().any(|range| range.min > range.max) || is_contradictory(equations, &ranges)
    }
}

/// Its terms with unknowns, and its constant.
fn separate(polynomial: &Polynomial) -> (Polynomial, Range) {
    let constant = polynomial.constant_term();
    (polynomial - Polynomial::constant(constant.clone()), Range::only(&constant))
}
