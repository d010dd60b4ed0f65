//! The limbs, in both radixes. Each operation of the field gives the right residue if nothing overflows, and in each
//! formula of the curve nothing does.

use anyhow::Result;
use scalar_prover::Polynomial;

use super::{p, value};
use crate::simd::quad::Quad;
use crate::symbolic::Symbolic;
use crate::unknowns::{expanded, prove, require, require_at_most};
use crate::x25519::base::Points;
use crate::x25519::field::{Element, Product, Radix};
use crate::x25519::{common_denominator, ladder};

/// No limb of a single product is greater.
const PRODUCT_BOUND: u64 = 1 << 60;
/// Both signs, where a sum and a difference of neighbouring lanes have them.
const SOME_LANES: [bool; 4] = [false, true, false, true];

fn any_limbs<R: Radix<V = Symbolic>>(bound: impl Fn(usize) -> u64) -> R::Limbs {
    let mut limbs = R::zero();
    (0..R::WIDTHS.len()).for_each(|i| limbs[i] = Symbolic::any(bound(i)));
    limbs
}

fn any_element<R: Radix<V = Symbolic>>() -> Element<R> {
    Element(any_limbs::<R>(Element::<R>::bound))
}

fn any_product<R: Radix<V = Symbolic>>() -> Product<R> {
    Product(any_limbs::<R>(|_| PRODUCT_BOUND))
}

fn any_words() -> [Symbolic; 4] {
    [(); 4].map(|()| Symbolic::any(u64::MAX))
}

fn require_within<R: Radix<V = Symbolic>>(limbs: &R::Limbs, bound: impl Fn(usize) -> u64) {
    for i in 0..R::WIDTHS.len() {
        (0..4).for_each(|lane| require_at_most(&limbs[i].lane(lane), bound(i), "a limb may exceed its bound"));
    }
}

fn require_element<R: Radix<V = Symbolic>>(element: Element<R>) {
    require_within::<R>(&element.0, Element::<R>::bound);
}

/// Once carried, each lane of `result` is in range, and congruent to `definition` of that lane.
fn require_result<R: Radix<V = Symbolic>>(name: &str, result: Product<R>, definition: impl Fn(usize) -> Polynomial) {
    let carried = result.carry();
    require_element(carried);
    for lane in 0..4 {
        let difference = value::<R>(&carried.0, lane) - definition(lane);
        require(expanded(&difference).is_multiple_of(&p()), || format!("{name} is not congruent to its definition"));
    }
}

pub fn field<R: Radix<V = Symbolic>>() -> Result<()> {
    prove(|| {
        let [x, y, z] = [(); 3].map(|()| any_element::<R>());
        let (s, t) = (any_product::<R>(), any_product::<R>());
        let factor = Symbolic::any((1 << 17) - 1);
        let of = value::<R>;
        let signed = |limbs: &R::Limbs, lane: usize| of(limbs, lane).scaled(if SOME_LANES[lane] { -1 } else { 1 });
        let negated = x.negate_where(Symbolic::mask(SOME_LANES));

        require_within::<R>(&(x * y).0, |_| PRODUCT_BOUND);
        require_result("a product", x * y, |lane| of(&x.0, lane) * of(&y.0, lane));
        require_result("a square", s.square_sums_and_differences(), |lane| {
            let sum = signed(&s.0, lane) + of(&s.0, lane ^ 1);
            &sum * &sum
        });
        require_result("a product and a multiple", y.mul_add(negated, z, factor), |lane| {
            of(&y.0, lane) * signed(&x.0, lane) + of(&z.0, lane) * factor.lane(lane)
        });
        require_result("a sum", s + t, |lane| of(&s.0, lane) + of(&t.0, lane));
        require_result("a difference", s - t, |lane| of(&s.0, lane) - of(&t.0, lane));
        require_result("a negation", s.negate_where(Symbolic::mask(SOME_LANES)), |lane| signed(&s.0, lane));
        require_element(Element::<R>::from_words(&any_words()));
    })
}

/// From any state, with either bit, a step gives a state again. So the ranges hold for all 255.
pub fn ladder_steps<R: Radix<V = Symbolic>>() -> Result<()> {
    prove(|| {
        let (x1, first_state) = ladder::start(any_element::<R>());
        require_element(first_state);
        for doubled_half in [[true, true, false, false], [false, false, true, true]] {
            require_element(ladder::step(any_element::<R>(), x1, Symbolic::mask(doubled_half)));
        }
        require_element(ladder::fraction(any_element::<R>()));
        require_element(common_denominator(any_element::<R>(), any_element()));
    })
}

/// Likewise from any points, with any bits at all for an entry of the table.
pub fn additions<R: Radix<V = Symbolic>>() -> Result<()> {
    let any_points =
        || Points::<R> { y_plus_x: any_element(), y_minus_x: any_element(), z: any_product(), t: any_element() };
    let require_points = |points: Points<R>| {
        [points.y_plus_x, points.y_minus_x, points.t].into_iter().for_each(require_element);
        require_within::<R>(&points.z.0, |_| PRODUCT_BOUND);
    };
    prove(|| {
        require_points(Points::neutral());
        require_points(any_points().add_entry(&[(); 3].map(|()| any_words()), Symbolic::mask(SOME_LANES)));
        require_points(any_points().add(any_points().permute(Symbolic::order([1, 0, 3, 2]))));
        require_element(any_points().fraction());
    })
}
