//! What is measured, and in which unit.

use crate::base::choice::choice;
use crate::base::text;

choice! {
    pub(crate) enum Unit {
        /// A share of 1, which tables show in percent.
        Fraction,
        /// A hundred times the mean mark.
        Percent,
        /// The mean mark.
        Points,
    }
}

impl Unit {
    /// A figure in this unit as tables show it.
    pub(crate) fn shown(self, value: f64) -> f64 {
        if self == Self::Fraction { 100.0 * value } else { value }
    }

    pub(crate) fn spelt(self, value: f64) -> String {
        text::rounded(self.shown(value), if self == Self::Points { 2 } else { 1 })
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Metric {
    pub name: &'static str,
    pub unit: Unit,
    /// The lowest and the highest mark.
    pub range: [f64; 2],
}

impl Metric {
    pub const fn share(name: &'static str, unit: Unit) -> Self {
        Self { name, unit, range: [0.0, 1.0] }
    }

    pub const fn points(name: &'static str, low: f64, high: f64) -> Self {
        Self { name, unit: Unit::Points, range: [low, high] }
    }

    /// What a mean mark is multiplied by to give a figure.
    pub fn scale(self) -> f64 {
        if self.unit == Unit::Percent { 100.0 } else { 1.0 }
    }
}

/// The share of items that have the mark `name`, as a fraction of 1.
pub(crate) const fn rate(name: &'static str) -> Metric {
    Metric::share(name, Unit::Fraction)
}
