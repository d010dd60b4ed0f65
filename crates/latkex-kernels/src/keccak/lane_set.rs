//! Sets of lanes, so that a turn spends nothing on those that have no part in it.

/// Bit l stands for lane l. As an iterator, it gives up its lanes from the lowest.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct LaneSet(u32);

impl LaneSet {
    pub(super) const EMPTY: Self = Self(0);

    #[inline(always)]
    pub(super) fn first(lanes: usize) -> Self {
        Self((1 << lanes) - 1)
    }

    #[inline(always)]
    pub(super) fn is_empty(self) -> bool {
        self == Self::EMPTY
    }

    #[inline(always)]
    pub(super) fn contains(self, lane: usize) -> bool {
        self.0 >> lane & 1 == 1
    }

    #[inline(always)]
    pub(super) fn only_one(mut self) -> Option<usize> {
        self.next().filter(|_| self.is_empty())
    }

    #[inline(always)]
    pub(super) fn insert_if(&mut self, condition: bool, lane: usize) {
        self.0 |= u32::from(condition) << lane;
    }

    #[inline(always)]
    pub(super) fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[inline(always)]
    pub(super) fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl Iterator for LaneSet {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let lane = core::num::NonZero::new(self.0)?.trailing_zeros();
        self.0 &= self.0 - 1;
        Some(lane as usize)
    }
}
