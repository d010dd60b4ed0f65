use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use latkex_estimate::search::{Found, Goal, search};

use super::*;

/// A goal of the paper's search. `kinds` of classical, quantum and plausible security must reach `security`.
fn goal(security: f64, kinds: usize, key_bits: u32, random_bits: u32) -> Goal {
    let [classical, quantum, plausible] = [0, 1, 2].map(|kind| (kind < kinds).then_some(security));
    Goal {
        classical,
        quantum,
        plausible,
        key_bits,
        random_bits,
        model: Model::Frodo,
        all_draws: false,
        ..Goal::default()
    }
}

/// `shape` is n, lg q, B and the width.
#[track_caller]
fn assert_finds(goal: Goal, width: Option<u32>, shape: [u32; 4], variances: &[f64], bytes: u64) -> Vec<Found> {
    let found = search(&goal, &grid(|grid| grid.width = width), |_, _| {}).unwrap();
    assert_eq!(found.iter().map(|set| set.noise.variance()).collect::<Vec<_>>(), variances);
    for set in &found {
        assert_eq!([set.shape.dimension, set.shape.log2_modulus, set.shape.bits, set.shape.width], shape);
        assert_eq!(set.bytes(), bytes);
    }
    found
}

#[test]
fn the_papers_four_sets_are_found_again() {
    let challenge = assert_finds(goal(64.0, 1, 64, 8), Some(8), [352, 11, 1, 8], &[1.25], 7752);
    let classical = assert_finds(goal(128.0, 1, 128, 12), Some(8), [592, 12, 2, 8], &[1.0], 14216);
    let recommended = assert_finds(goal(128.0, 2, 256, 12), None, [752, 15, 4, 8], &[1.75, 2.0], 22568);
    let paranoid = assert_finds(goal(128.0, 3, 256, 16), None, [864, 15, 4, 8], &[1.75], 25928);
    assert_eq!(
        recommended[0].name(),
        "frodo:n=752,logq=15,bits=4,nbar=8,mbar=8,truncate=0,table=1206/919/406/104/15/1"
    );
    let tables = [challenge, classical, recommended, paranoid].map(|found| found[0].table.to_string());
    assert_eq!(tables, [D1, D2, D3, D4_REVISED]);
}

#[test]
fn a_free_width_beats_the_published_sets() {
    assert_finds(goal(64.0, 1, 64, 8), None, [432, 14, 4, 4], &[1.25], 6050);
    assert_finds(goal(128.0, 1, 128, 12), None, [672, 14, 4, 6], &[1.0], 14116);
}

#[test]
fn counting_every_draw_changes_the_answer() {
    let all_draws = |random_bits| Goal { all_draws: true, ..goal(128.0, 2, 256, random_bits) };
    assert_finds(all_draws(12), None, [768, 15, 4, 8], &[1.125, 1.75], 23048);
    assert_finds(all_draws(16), None, [704, 15, 4, 8], &[2.0], 21128);
}

#[test]
fn a_goal_out_of_reach_tries_every_shape_and_finds_nothing() {
    let grid = grid(|grid| (grid.dimensions, grid.log2_moduli, grid.width) = (256..=288, 14..=15, Some(8)));
    let furthest = AtomicUsize::new(0);
    let progress = |done, total| {
        assert_eq!(total, 6);
        furthest.fetch_max(done, Relaxed);
    };
    assert_eq!(search(&goal(128.0, 1, 256, 16), &grid, progress).unwrap(), []);
    assert_eq!(furthest.into_inner(), 6);
}

#[test]
fn sets_too_small_for_the_model_are_left_out_or_flagged() {
    let grid = |dimensions| grid(|grid| (grid.dimensions, grid.width) = (dimensions, Some(64)));
    assert_eq!(search(&goal(1.0, 1, 8, 16), &grid(8..=64), |_, _| {}).unwrap(), []);
    let found = search(&goal(1.0, 1, 8, 16), &grid(8..=512), |_, _| {}).unwrap();
    assert!(found[0].caveat.unwrap().contains("below 200"));
}

#[test]
fn noise_that_the_model_cannot_judge_is_never_recommended() {
    let goal = Goal { quantum: Some(128.0), ..Goal::default() };
    let grid = grid(|grid| (grid.dimensions, grid.variances) = (256..=1280, vec![0.01, 0.03, 0.1, 0.2]));
    assert_eq!(search(&goal, &grid, |_, _| {}).unwrap(), []);
}

#[test]
fn a_key_is_as_long_as_the_classical_goal_and_twice_the_others() {
    let short_key = Goal { key_bits: 8, ..Goal::default() };
    for (goal, key_bits) in [
        (Goal { classical: Some(72.0), ..short_key }, 72),
        (Goal { quantum: Some(72.0), ..short_key }, 144),
        (Goal { plausible: Some(72.0), ..short_key }, 144),
    ] {
        let shape = search(&goal, &Grid::default(), |_, _| {}).unwrap()[0].shape;
        assert_eq!(shape.entries, u32::div_ceil(key_bits, shape.bits), "{goal:?}");
    }
}

#[test]
fn the_default_goal_is_in_the_default_model_with_every_draw_counted() {
    let goal = Goal { quantum: Some(128.0), ..Goal::default() };
    assert_eq!((goal.model, goal.all_draws), (Model::Core, true));
    assert_finds(goal, None, [752, 15, 4, 8], &[1.75, 2.0], 22568);
}

#[test]
fn a_set_is_no_stronger_than_its_secret_is_long() {
    let found = assert_finds(goal(128.0, 1, 128, 12), Some(8), [592, 12, 2, 8], &[1.0], 14216);
    assert_eq!(found[0].security.classical, 128.0, "its lattice has 130.9");
}
