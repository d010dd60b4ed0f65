use std::ops::RangeInclusive;

use crate::error::check_range;
use crate::noise::Table;
use crate::{Error, limits};

/// The sizes that a custom Frodo name may have.
const DIMENSIONS: RangeInclusive<u32> = 8..=4096;
const LOG2_MODULI: RangeInclusive<u32> = 3..=16;
const WIDTHS: RangeInclusive<u32> = 1..=64;
/// One bit from each entry of the widest matrix.
pub(super) const MAX_KEY_BITS: u32 = WIDTHS.end().pow(2);

/// The parameters to try. Start from the default: the grid of Frodo's designers, with n up to 1536 in place of 896.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    /// The range of n, within 8 to 4096. It starts at a multiple of 8.
    pub dimensions: RangeInclusive<u32>,
    /// The step between values of n, a multiple of 8.
    pub dimension_step: u32,
    /// The range of lg q, within 3 to 16.
    pub log2_moduli: RangeInclusive<u32>,
    /// The values of σ², at most 64 of them and each at most 64.
    pub variances: Vec<f64>,
    /// The only width n̄ = m̄ to try, up to 64, or `None` for all.
    pub width: Option<u32>,
}

impl Default for Grid {
    fn default() -> Self {
        Self {
            dimensions: 256..=1536,
            dimension_step: 16,
            log2_moduli: 10..=15,
            variances: vec![1.0, 1.125, 1.25, 1.375, 1.5, 1.625, 1.75, 2.0],
            width: None,
        }
    }
}

/// The parameters that decide the size of the messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shape {
    /// n.
    pub dimension: u32,
    /// lg q.
    pub log2_modulus: u32,
    /// The key bits taken from each entry.
    pub bits: u32,
    /// n̄ = m̄.
    pub width: u32,
    /// The entries that the key needs, at most width².
    pub entries: u32,
}

impl Shape {
    /// Two matrices, and a hint bit for each entry.
    pub(super) fn bandwidth_bits(&self) -> u64 {
        (2 * self.width * self.dimension * self.log2_modulus + self.entries).into()
    }

    pub(super) fn name(&self, table: &Table) -> String {
        let Self { dimension, log2_modulus, bits, width, .. } = self;
        let table = table.to_string().replace(',', "/");
        format!(
            "frodo:n={dimension},logq={log2_modulus},bits={bits},nbar={width},mbar={width},truncate=0,table={table}"
        )
    }
}

impl Grid {
    /// Every shape that yields the key, in order of bandwidth.
    pub(super) fn shapes(&self, key_bits: u32) -> Result<Vec<Shape>, Error> {
        self.check()?;
        let mut shapes = Vec::new();
        for log2_modulus in self.log2_moduli.clone() {
            let mut layouts: Vec<_> = (1..=log2_modulus - 2).filter_map(|bits| self.layout(key_bits, bits)).collect();
            // More bits from each entry only add failures, unless they save width.
            layouts.dedup_by_key(|&mut (_, width)| width);
            for dimension in self.dimensions.clone().step_by(self.dimension_step as usize) {
                let shape = |&(bits, width): &(u32, u32)| Shape {
                    dimension,
                    log2_modulus,
                    bits,
                    width,
                    entries: key_bits.div_ceil(bits),
                };
                shapes.extend(layouts.iter().map(shape));
            }
        }
        check_range("the number of candidates", shapes.len() * self.variances.len(), 0..=limits::CANDIDATES)?;
        shapes.sort_by_key(Shape::bandwidth_bits);
        Ok(shapes)
    }

    /// The bits per entry, and the width that then holds the key.
    fn layout(&self, key_bits: u32, bits: u32) -> Option<(u32, u32)> {
        let least_width = (key_bits.div_ceil(bits) - 1).isqrt() + 1;
        let width = self.width.unwrap_or(least_width);
        (least_width..=*WIDTHS.end()).contains(&width).then_some((bits, width))
    }

    fn check(&self) -> Result<(), Error> {
        let (&least, &greatest) = (self.dimensions.start(), self.dimensions.end());
        for (name, value) in [("the least dimension", least), ("the step between dimensions", self.dimension_step)] {
            check_range(name, value, DIMENSIONS)?;
            if !value.is_multiple_of(8) {
                return Err(Error::invalid(name, "a multiple of 8", value));
            }
        }
        check_range("the greatest dimension", greatest, least..=*DIMENSIONS.end())?;
        check_range("the least lg q", *self.log2_moduli.start(), LOG2_MODULI)?;
        check_range("the greatest lg q", *self.log2_moduli.end(), *self.log2_moduli.start()..=*LOG2_MODULI.end())?;
        check_range("the number of variances", self.variances.len(), 1..=64)?;
        self.variances.iter().try_for_each(|&variance| check_range("the variance", variance, 0.01..=64.0))?;
        self.width.map_or(Ok(()), |width| check_range("the width", width, WIDTHS))
    }
}
