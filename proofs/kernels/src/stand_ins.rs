//! What the kernels call outside their arithmetic. Whatever such a call could give is an input, and what it is given is
//! an output.

use bytemuck::cast_slice_mut;
use lane_prover::Width::Short;

use crate::Backend;
use crate::simd::Lanes;
use crate::trace::{input, input_bits};

pub struct NoiseSource {
    pub backend: Backend,
    /// Whether the kernel reads what it draws next as single bits.
    pub gives_bits_next: bool,
}

impl NoiseSource {
    pub fn backend(&self) -> Backend {
        self.backend
    }

    pub(crate) fn fill(&mut self, memory: &mut [Lanes]) {
        if std::mem::take(&mut self.gives_bits_next) {
            input_bits(cast_slice_mut(memory));
        } else {
            input(memory, Short.range());
        }
    }
}

pub mod keccak {
    use super::{Backend, Short, input};

    pub struct Function;
    pub struct Stream([u8; 168]);

    pub const SHAKE128: Function = Function;

    impl Function {
        pub fn stream(self, _: Backend, _: &[u8], _: &[u8]) -> Stream {
            Stream([0; 168])
        }
    }

    impl Stream {
        /// Eighty inputs. The last eight bytes are too few for a handle, and stay zero.
        pub fn next_block(&mut self) -> &[u8] {
            input(&mut self.0[..160], Short.range());
            &self.0
        }

        /// These bytes are read only through `read_fields`.
        pub fn read(&mut self, _: &mut [u8]) {}
    }
}

pub mod pack {
    use lane_prover::Interval;

    use super::{Backend, input};
    use crate::simd::Wide;
    use crate::trace::output;

    pub enum BitOrder {
        LowFirst,
    }

    pub fn pack(_: Backend, _: BitOrder, _width: u32, values: &[i16], _: &mut [u8]) {
        output(values);
    }

    pub fn unpack(_: Backend, _: BitOrder, width: u32, _: &[u8], values: &mut [i16]) {
        input(values, Interval::below(1 << width));
    }

    pub(crate) fn read_fields<W: Wide, const WIDTH: usize>(_: &[u8]) -> W {
        let mut fields = [W::zero()];
        input(&mut fields, Interval::below(1 << WIDTH));
        fields[0]
    }
}

pub mod rejection {
    use bytemuck::cast_slice;

    use crate::simd::{Vector, Wide};
    use crate::trace::output;

    /// Outputs each sixteen candidates, and then their masks.
    pub(crate) fn keep_vartime<V: Vector, W: Wide>(candidates: W, accept: W, _: &mut [i16]) -> usize {
        for (&candidates, &accept) in cast_slice::<W, V>(&[candidates]).iter().zip(cast_slice(&[accept])) {
            output(&[candidates, accept]);
        }
        W::LANES
    }
}

pub mod secret {
    use std::ops::{Deref, DerefMut};

    pub fn wipe<T>(_: &mut [T]) {}

    pub struct SecretBytes<const N: usize>([u8; N]);

    impl<const N: usize> SecretBytes<N> {
        pub const ZERO: Self = Self([0; N]);
    }

    impl<const N: usize> Deref for SecretBytes<N> {
        type Target = [u8; N];

        fn deref(&self) -> &[u8; N] {
            &self.0
        }
    }

    impl<const N: usize> DerefMut for SecretBytes<N> {
        fn deref_mut(&mut self) -> &mut [u8; N] {
            &mut self.0
        }
    }
}
