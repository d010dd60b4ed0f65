//! The prover against plain evaluation, on types small enough to try every input.

use anyhow::{Result, ensure};
use fastrand::Rng;

use crate::{Case, Integer, Program, Range, Type, Value, for_all};

/// Gives `None` where the expression overflows.
type Meaning = Box<dyn Fn(i8, i8) -> Option<i8>>;
type Operator = (&'static str, fn(i8, i8) -> Option<i8>);

const OPERATORS: [Operator; 8] = [
    (" + ", i8::checked_add),
    (" - ", i8::checked_sub),
    (" * ", i8::checked_mul),
    (" & ", |a, b| Some(a & b)),
    (" | ", |a, b| Some(a | b)),
    (" ^ ", |a, b| Some(a ^ b)),
    (".wrapping_add", |a, b| Some(a.wrapping_add(b))),
    (".wrapping_mul", |a, b| Some(a.wrapping_mul(b))),
];

fn any_expression(rng: &mut Rng, depth: u32) -> (String, Meaning) {
    if depth == 0 {
        let constant = rng.i8(-127..) >> rng.u8(1..7);
        return match rng.u8(..3) {
            0 => ("x".into(), Box::new(|x, _| Some(x))),
            1 => ("y".into(), Box::new(|_, y| Some(y))),
            _ => (format!("{constant}_i8"), Box::new(move |_, _| Some(constant))),
        };
    }
    let ((a, left), count) = (any_expression(rng, depth - 1), rng.u32(..8));
    match rng.u8(..8) {
        0 => (format!("({a}) << {count}"), Box::new(move |x, y| Some(left(x, y)? << count))),
        1 | 2 => (format!("({a}) >> {count}"), Box::new(move |x, y| Some(left(x, y)? >> count))),
        3 => {
            (format!("(({a}) as u8 >> {count}) as i8"), Box::new(move |x, y| Some((left(x, y)? as u8 >> count) as i8)))
        }
        _ => {
            let (other_depth, (symbol, operator)) = (rng.u32(..depth), OPERATORS[rng.usize(..OPERATORS.len())]);
            let (b, right) = any_expression(rng, other_depth);
            (format!("({a}){symbol}({b})"), Box::new(move |x, y| operator(left(x, y)?, right(x, y)?)))
        }
    }
}

fn run(case: &Case, body: &str, inputs: [&Integer; 2]) -> Result<Integer> {
    let program = Program::parse(&format!("fn f(x: i8, y: i8) -> i8 {{ {body} }}"))?;
    let arguments = inputs.map(|input| Value::word(input.clone(), Type::Signed(8)));
    program.run(case, "f", arguments.into())?.exactly().map(|[result]| result)
}

#[test]
fn no_overflow_is_missed_and_no_range_is_too_narrow() {
    let rng = &mut Rng::with_seed(29);
    let mut exact_ranges = 0;
    for _ in 0..400 {
        let (text, meaning) = any_expression(rng, 3);
        let [xs, ys] = [(); 2].map(|()| rng.i8(-30..5)..=rng.i8(5..30));
        // Less y, so that the relation to an input counts too.
        let inputs = xs.clone().flat_map(|x| ys.clone().map(move |y| (x, y)));
        let results: Option<Vec<i32>> = inputs.map(|(x, y)| Some(i32::from(meaning(x, y)?) - i32::from(y))).collect();
        let proves = |range: Range| {
            let outcome = for_all(|case| {
                let [x, y] = [&xs, &ys].map(|values| case.unknown(Range::new(*values.start(), *values.end())));
                case.require_within(&(run(case, &text, [&x, &y])? - y), &range, "it").map(drop)
            });
            outcome.is_ok()
        };
        let Some(results) = results else {
            assert!(!proves(Range::signed(16)), "{text} overflows");
            continue;
        };
        let (min, max) = (*results.iter().min().unwrap(), *results.iter().max().unwrap());
        assert!(!proves(Range::new(min + 1, 999)) && !proves(Range::new(-999, max - 1)), "{text}");
        exact_ranges += usize::from(proves(Range::new(min, max)));
    }
    assert!(exact_ranges > 100, "only {exact_ranges} true claims were proved");
}

#[test]
fn known_inputs_give_what_rust_gives() {
    let rng = &mut Rng::with_seed(30);
    for _ in 0..1000 {
        let ((text, meaning), x, y) = (any_expression(rng, 3), rng.i8(..), rng.i8(..));
        let outcome = for_all(|case| {
            let result = run(case, &text, [&Integer::constant(x), &Integer::constant(y)]);
            ensure!(result.ok() == meaning(x, y).map(Integer::constant));
            Ok(())
        });
        assert!(outcome.is_ok(), "{text} of {x} and {y}");
    }
}

#[test]
fn what_has_no_rule_is_refused() {
    for body in ["if x > 0 { x } else { y }", "[x, y][x as usize]", "x / y", "x.abs()", "return x; y", "#[cfg(a)] x"] {
        let outcome = for_all(|case| {
            let [x, y] = [(); 2].map(|()| case.unknown(Range::unsigned(1)));
            run(case, body, [&x, &y]).map(drop)
        });
        assert!(outcome.is_err(), "{body}");
    }
}
