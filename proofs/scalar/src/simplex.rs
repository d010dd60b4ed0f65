//! Whether linear equations have a rational solution within given ranges: the simplex method, in exact integers.

use std::collections::BTreeMap;

use num_bigint::{BigInt, Sign};
use num_integer::Integer as _;

use crate::Range;

/// The coefficients of a sum of variables that is zero. None is zero itself.
pub(crate) type Equation = BTreeMap<usize, BigInt>;

/// Each equation is listed under a variable that no other has, and that it therefore determines.
///
/// True only if a combination of the equations cannot be zero anywhere in the ranges. Always taking the first variable
/// that will do is Bland's rule, by which the search ends.
pub(crate) fn is_contradictory(mut equations: BTreeMap<usize, Equation>, ranges: &[Range]) -> bool {
    // The values of the other variables, each at one end of its range.
    let mut values: Vec<&BigInt> = ranges.iter().map(|range| &range.min).collect();
    loop {
        // An equation that is not zero for any value of its own variable, with the end of that range which is nearest.
        let unmet = equations.iter().find_map(|(&own, equation)| {
            let others = equation.iter().filter(|term| *term.0 != own);
            let rest: BigInt = others.map(|(&variable, coefficient)| coefficient * values[variable]).sum();
            let [low, high] = [&ranges[own].min, &ranges[own].max].map(|end| (end, &rest + &equation[&own] * end));
            let is_unmet = low.1.sign() * high.1.sign() == Sign::Plus;
            let (end, excess) = if low.1.magnitude() < high.1.magnitude() { low } else { high };
            is_unmet.then_some((own, end, excess.sign()))
        });
        let Some((own, end, excess)) = unmet else { return false };
        let pivot = equations.remove(&own).expect("it was just found");
        values[own] = end;

        let can_help = |&(&variable, coefficient): &(&usize, &BigInt)| {
            let Range { min, max } = &ranges[variable];
            values[variable] != if coefficient.sign() == excess { min } else { max }
        };
        let Some((&helper, _)) = pivot.iter().find(can_help) else { return true };
        equations.values_mut().for_each(|equation| eliminate(equation, helper, &pivot));
        equations.insert(helper, pivot);
    }
}

fn eliminate(equation: &mut Equation, variable: usize, pivot: &Equation) {
    let Some(weight) = equation.get(&variable).cloned() else { return };
    equation.values_mut().for_each(|coefficient| *coefficient *= &pivot[&variable]);
    for (&other, coefficient) in pivot {
        *equation.entry(other).or_default() -= &weight * coefficient;
    }
    equation.retain(|_, coefficient| *coefficient != BigInt::ZERO);
    let common = equation.values().fold(BigInt::ZERO, |common, coefficient| common.gcd(coefficient));
    equation.values_mut().for_each(|coefficient| *coefficient /= &common);
}
