//! Exact integers: polynomials in unknowns that each range from zero to a bound.

use std::cell::RefCell;
use std::collections::HashMap;

use anyhow::{Result, anyhow};
use num_bigint::BigInt;
use scalar_prover::{Monomial, Polynomial};

struct Unknown {
    greatest: BigInt,
    /// What it equals, if it is the low bits of a value or was [named](without_differences).
    definition: Option<Polynomial>,
}

#[derive(Default)]
struct World {
    unknowns: Vec<Unknown>,
    /// The low and high bits of each value that was split at a bit.
    splits: HashMap<(Polynomial, u32), [Polynomial; 2]>,
    names: HashMap<Polynomial, Polynomial>,
    first_fault: Option<String>,
}

thread_local! {
    static WORLD: RefCell<World> = RefCell::default();
}

/// Runs `claim` with fresh unknowns, and gives the first requirement that may fail.
pub fn prove(claim: impl FnOnce()) -> Result<()> {
    WORLD.take();
    claim();
    WORLD.take().first_fault.map_or(Ok(()), |fault| Err(anyhow!(fault)))
}

pub fn require(holds: bool, fault: impl FnOnce() -> String) {
    if !holds {
        WORLD.with_borrow_mut(|world| _ = world.first_fault.get_or_insert_with(fault));
    }
}

/// Any integer from 0 to `greatest`.
pub fn unknown(greatest: BigInt, definition: Option<Polynomial>) -> Polynomial {
    WORLD.with_borrow_mut(|world| {
        world.unknowns.push(Unknown { greatest, definition });
        Polynomial::variable(world.unknowns.len() - 1)
    })
}

/// What a lane holds of a constant.
pub fn as_lane(value: &Polynomial) -> Option<u64> {
    Some((value.as_constant()? & BigInt::from(u64::MAX)).try_into().expect("it was masked"))
}

/// No unknown is negative, so each term lies between zero and its value at their greatest.
fn range(value: &Polynomial) -> [BigInt; 2] {
    let mut range = [BigInt::ZERO, BigInt::ZERO];
    for (monomial, coefficient) in value.terms() {
        let greatest = |world: &World| monomial.iter().map(|&i| &world.unknowns[i].greatest).product::<BigInt>();
        let extreme = coefficient * WORLD.with_borrow(greatest);
        if monomial.is_empty() {
            range.iter_mut().for_each(|end| *end += &extreme);
        } else {
            range[usize::from(extreme > BigInt::ZERO)] += extreme;
        }
    }
    range
}

pub fn require_at_most(value: &Polynomial, greatest: u64, what: &str) {
    let [low, high] = range(value);
    require(low >= BigInt::ZERO && high <= greatest.into(), || format!("{what}: it is in [{low}, {high}]"));
}

/// The same value, which must not be negative. A difference becomes an unknown of its own, because the range of its
/// square would otherwise be taken term by term, and reach below zero.
pub fn without_differences(value: Polynomial) -> Polynomial {
    if value.terms().all(|(_, coefficient)| *coefficient > BigInt::ZERO) {
        return value;
    }
    if let Some(name) = WORLD.with_borrow(|world| world.names.get(&value).cloned()) {
        return name;
    }
    let [_, greatest] = range(&value);
    let name = unknown(greatest, Some(value.clone()));
    WORLD.with_borrow_mut(|world| world.names.insert(value, name.clone()));
    name
}

/// The same value, as the sum of two that were [named](without_differences) if it is one. Karatsuba's method multiplies
/// such a sum, and its terms must then cancel with the products of the two.
pub fn as_sum_of_names(value: Polynomial) -> Polynomial {
    let sum =
        |world: &World| world.names.iter().find_map(|(part, name)| Some(name + world.names.get(&(&value - part))?));
    WORLD.with_borrow(sum).unwrap_or(value)
}

/// The value mod 2^bit, and the value over 2^bit.
pub fn split(value: &Polynomial, bit: u32) -> [Polynomial; 2] {
    let key = (value.clone(), bit);
    if let Some(parts) = WORLD.with_borrow(|world| world.splits.get(&key).cloned()) {
        return parts;
    }
    let radix = BigInt::from(1) << bit;
    let [_, greatest] = range(value);
    let parts = if bit == 0 {
        [Polynomial::default(), value.clone()]
    } else if greatest < radix {
        [value.clone(), Polynomial::default()]
    } else {
        let high = unknown(greatest >> bit, None);
        let definition = value - high.scaled(radix.clone());
        [unknown(radix - 1, Some(definition)), high]
    };
    WORLD.with_borrow_mut(|world| world.splits.insert(key, parts.clone()));
    parts
}

/// The same value, with each unknown that has a definition replaced by that.
pub fn expanded(value: &Polynomial) -> Polynomial {
    let expand = |&number: &usize| match WORLD.with_borrow(|world| world.unknowns[number].definition.clone()) {
        Some(definition) => expanded(&definition),
        None => Polynomial::variable(number),
    };
    let term = |(monomial, coefficient): (&Monomial, &BigInt)| {
        monomial.iter().map(expand).fold(Polynomial::constant(coefficient.clone()), |a, b| a * b)
    };
    value.terms().map(term).fold(Polynomial::default(), |sum, term| sum + term)
}
