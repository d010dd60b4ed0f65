//! How many divsteps bring g to 0, if δ starts at ½. The idea of following convex hulls is Pieter Wuille's.
//!
//! From δ = ½ and g = 2ᵏ·h with h odd, k steps halve g, one swaps, and k more each halve g or g + f. Then δ is ½ again,
//! and (f, g) has become (h, ((h − f)/2 + q·h)/2ᵏ) for some q in [0, 2ᵏ). That *cycle* is linear in (f, g), and in q. So
//! if a polygon holds every (f, g) before it, the images of its corners for the least and greatest q span one that holds
//! them after it.
//!
//! For 255 bits the bound is 588, as in HOL Light's theorem `DIVSTEP_ENDTOEND_BITS_SIMPLE`.

/// f and g, in the [`unit()`] of their step.
type Point = [i64; 2];

/// The bits of a coordinate at the start.
const PRECISION: i32 = 20;
/// No coordinate after a cycle is rounded by more.
const ROUNDING: i64 = 4;
/// Longer cycles end so near the origin that a square will do for the polygon before them.
const LONG_CYCLE: usize = 32;

/// True only if g is 0 after so many steps, for every odd f below 2^bits and every g from 0 to f.
pub fn divsteps_suffice(bits: u32, steps: usize) -> bool {
    let side: i64 = 1 << PRECISION;
    // Polygon n holds every (f, g) with which a cycle can start after n steps.
    let mut polygons = vec![vec![[0, 0], [side, 0], [side, side]]];
    let mut squares = Vec::new();
    for now in 0..steps {
        let extent = polygons[now].as_flattened().iter().fold(0, |most, coordinate| coordinate.abs().max(most));
        squares.push(square_about([0, 0], extent).to_vec());
        let mut points = Vec::new();
        for k in 0..=now / 2 {
            let start = now - 2 * k;
            let corners = if k < LONG_CYCLE { &polygons[start] } else { &squares[start] };
            points.extend(corners.iter().flat_map(|&corner| cycle(corner, k as i32, unit(start) - unit(now + 1))));
        }
        polygons.push(hull(hull(points).into_iter().flat_map(|point| square_about(point, ROUNDING)).collect()));
    }
    // A cycle that starts after n steps and is unfinished at the end has 2k ≥ steps − n, and its g is 0 or at least 2ᵏ.
    polygons.iter().enumerate().all(|(n, polygon)| {
        let least_k = (steps - n).div_ceil(2) as i32;
        let bits_of_g = |&[_, g]: &Point| (i64::BITS - g.abs().leading_zeros() + bits) as i32 - PRECISION + unit(n);
        polygon.iter().all(|corner| bits_of_g(corner) <= least_k)
    })
}

/// The logarithm of the unit after so many steps, over the first. It shrinks about as fast as the polygons do.
fn unit(steps: usize) -> i32 {
    -((steps * 13 / 30) as i32)
}

/// Where a cycle ends for the least and the greatest q, times 2^scale.
fn cycle([f, g]: Point, k: i32, scale: i32) -> [Point; 2] {
    let over = |x: i64, bits: i32| if bits < scale { x << (scale - bits) } else { x >> (bits - scale).min(63) };
    let h = over(g, k);
    let least = over(g, 2 * k + 1) - over(f, k + 1);
    [[h, least], [h, least + h - over(g, 2 * k)]]
}

fn square_about([f, g]: Point, radius: i64) -> [Point; 4] {
    [[-radius, -radius], [-radius, radius], [radius, -radius], [radius, radius]].map(|[x, y]| [f + x, g + y])
}

/// The corners of the convex hull: its lower side from left to right, and then its upper side back.
fn hull(mut points: Vec<Point>) -> Vec<Point> {
    let turns_left = |a: Point, b: Point, c: Point| (b[0] - a[0]) * (c[1] - a[1]) > (b[1] - a[1]) * (c[0] - a[0]);
    points.sort_unstable();
    points.dedup();
    let mut corners = Vec::new();
    for _ in 0..2 {
        let mut side: Vec<Point> = Vec::new();
        for &point in &points {
            while matches!(side[..], [.., a, b] if !turns_left(a, b, point)) {
                side.pop();
            }
            side.push(point);
        }
        corners.extend(side);
        points.reverse();
    }
    corners
}

#[cfg(test)]
mod tests {
    use super::divsteps_suffice;

    fn steps_needed(mut f: i32, mut g: i32) -> usize {
        let (mut twice_delta, mut steps) = (1, 0);
        while g != 0 {
            if twice_delta > 0 && g % 2 != 0 {
                (twice_delta, f, g) = (-twice_delta, g, -f);
            }
            (twice_delta, g) = (twice_delta + 2, (g + (g & 1) * f) / 2);
            steps += 1;
        }
        steps
    }

    #[test]
    fn the_bound_is_just_above_the_worst_of_all_small_inputs() {
        for bits in 2..=9 {
            let inputs = (1..1 << bits).step_by(2).flat_map(|f| (0..=f).map(move |g| (f, g)));
            let worst = inputs.map(|(f, g)| steps_needed(f, g)).max().unwrap();
            assert!(!divsteps_suffice(bits, worst - 1) && divsteps_suffice(bits, worst + 5), "{bits} bits");
        }
    }

    /// HOL Light's `DIVSTEP_ENDTOEND_BITS_SIMPLE` asks that 4096·steps > 9437·bits.
    #[test]
    fn the_bound_is_the_published_one() {
        assert!(divsteps_suffice(255, 588) && !divsteps_suffice(255, 587));
    }
}
