//! The schemes. Each implements the traits of [`contract`](crate::contract), and knows nothing of names or of the API.
//!
//! Polynomials and keys are filled in place, which is quicker than moving them and leaves no copy behind. So where a
//! standard says `y ← f(x)`, the code often says `y.f(x)`.

pub(crate) mod bcns15;
pub(crate) mod frodo;
pub(crate) mod hybrid;
pub(crate) mod ml_kem;
pub(crate) mod newhope;
pub(crate) mod ntru;
pub(crate) mod x_wing;
