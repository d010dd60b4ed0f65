//! The claims. Each traces real kernels, and compares the circuits with a definition in plain integers.
//!
//! A kernel's type has a range. Each claim takes inputs from the whole range of their types, and requires the outputs to
//! be in that of theirs, so the ranges chain in whatever order a scheme calls the kernels.
//!
//! That needs the schemes to keep five conditions, which the types do not enforce:
//!
//! - ML-KEM adds noise only to a decompressed message, and that noise is freshly sampled.
//! - ML-KEM samples each entry of its matrix after writing the entry's hash into it.
//! - d is at most 11, η is 2 or 3, and k is at most 16.
//! - NewHope drops a `Transform` that `read_vartime` refused.
//! - NewHope's hints come from HelpRec or from two bits of a message.
//!
//! No sum or product of different lanes may overflow. Only a modular multiplication, a reduction, compression and
//! reconciliation may wrap inside, and their results are proved with the wrapping.
//!
//! This code is only tested:
//!
//! - Packing, `read_fields`, `keep_vartime`, Keccak and AES. The proofs take any value of the right width from them.
//! - The scalar code around a kernel: filling noise from bytes, making one flag from sign bits, inverting the bytes of
//!   BCNS15's Rec, and reading NewHope's last four words of each SHAKE block.
//! - The values of BCNS15's noise, and the size check on an imported ML-KEM key.
//! - Of the curves: the checks of a peer's point, the reading and writing of bytes, the lines that move points into and
//!   out of eight lanes, and those that pass the scalar to the two multiplications and their results to the division.

/// A value of one of the kernels' types, whose lanes are the next inputs.
macro_rules! any {
    ($name:ident in $range:expr) => {{
        let mut value = $name::ZERO;
        $crate::trace::input(&mut value.0, $range);
        value
    }};
}

/// A value of one of the kernels' types, for a kernel to overwrite.
macro_rules! stale {
    ($name:ident) => {{
        let mut value = $name::ZERO;
        $crate::trace::make_stale(&mut value.0);
        value
    }};
}

mod bcns;
mod curves;
mod division;
mod ml_kem;
mod newhope;
mod nist;
mod ring;
mod words;
mod x25519;

use std::collections::HashSet;
use std::sync::LazyLock;

use anyhow::{Result, bail, ensure};
use lane_prover::{Analysis, Circuit, Id, Interval, Node, Op, Summaries, power};

pub struct Proof {
    pub name: &'static str,
    pub run: fn() -> Result<()>,
}

pub fn all() -> impl Iterator<Item = &'static Proof> {
    [bcns::PROOFS, ring::PROOFS, newhope::PROOFS, ml_kem::PROOFS, division::PROOFS, x25519::PROOFS, nist::PROOFS]
        .into_iter()
        .flatten()
}

fn analyse(circuit: &Circuit) -> Analysis<'_> {
    static SUMMARIES: LazyLock<Summaries> = LazyLock::new(|| Summaries::new(&[3329, 12289, 18433]));
    Analysis::new(circuit, &SUMMARIES)
}

fn inverse(value: i64, q: i64) -> i64 {
    power(value, q - 2, q)
}

/// The distinct circuits among `count` groups. Group i is the inputs and outputs that `group(i)` numbers, and fails if
/// those outputs depend on any other input.
fn groups(
    circuits: &[Circuit],
    count: usize,
    group: &dyn Fn(usize) -> (Vec<usize>, Vec<usize>),
) -> Result<HashSet<Circuit>> {
    let mut distinct = HashSet::new();
    for circuit in circuits {
        for (inputs, outputs) in (0..count).map(group) {
            let inputs: Vec<Id> = inputs.into_iter().map(|input| input as Id).collect();
            let outputs: Vec<Id> = outputs.into_iter().map(|output| circuit.outputs()[output]).collect();
            distinct.insert(circuit.part(&inputs, &outputs)?);
        }
    }
    Ok(distinct)
}

/// Fails unless each of the first `count` outputs depends on the input of its own number alone, and `holds` of the two.
fn exhaust_each_lane(circuits: &[Circuit], count: usize, holds: impl Fn(i64, i64) -> bool) -> Result<()> {
    for lane in groups(circuits, count, &|i| (vec![i], vec![i]))? {
        lane.exhaust(|inputs, outputs| holds(inputs[0], outputs[0]))?;
    }
    Ok(())
}

/// For a kernel that gives candidates and masks to `keep_vartime`. `definition` gives the value of a field that is kept,
/// and `vector(n)` is the place, among those that the kernel gave, of the one that holds the n-th sixteen inputs.
fn exhaust_rejection(
    circuits: &[Circuit],
    vector: fn(usize) -> usize,
    kept: Interval,
    definition: impl Fn(i64) -> Option<i64>,
) -> Result<()> {
    let candidate = |i: usize| 32 * vector(i / 16) + i % 16;
    for lane in groups(circuits, circuits[0].inputs().len(), &|i| (vec![i], vec![candidate(i), candidate(i) + 16]))? {
        lane.exhaust(|inputs, outputs| match definition(inputs[0]) {
            Some(value) => outputs == [value, -1] && kept.includes(Interval::only(value)),
            None => outputs[1] == 0,
        })?;
    }
    Ok(())
}

/// Fails unless the last output, from `output_any_sign`, is 1 exactly when some input is outside `valid`.
fn exhaust_validation(circuit: &Circuit, valid: Interval) -> Result<()> {
    let Some(Node::Apply(_, Op::Shr, any, _)) = circuit.outputs().last().map(|&flag| circuit.node(flag)) else {
        bail!("the flag is a constant");
    };
    let mut terms_by_input = vec![Vec::new(); circuit.inputs().len()];
    for term in circuit.frontier(&[any], |id| !matches!(circuit.node(id), Node::Apply(_, Op::Or, ..))) {
        let support = circuit.support(term);
        ensure!(support.len() == 1, "a term of the flag depends on the inputs {support:?}");
        terms_by_input[support[0] as usize].push(term);
    }
    let lanes = terms_by_input.iter().zip(0..).map(|(terms, input)| circuit.part(&[input], terms));
    for lane in lanes.collect::<Result<HashSet<_>>>()? {
        lane.exhaust(|inputs, terms| terms.iter().any(|&term| term < 0) != valid.includes(Interval::only(inputs[0])))?;
    }
    Ok(())
}
