//! One quantity of a table: what the paper gives, and what we get.

use serde::Serialize;

#[derive(Serialize)]
pub struct Figure {
    pub name: &'static str,
    /// A pure number has none.
    pub unit: Option<&'static str>,
    /// Whether it depends on the machine, and so is not expected to agree.
    pub timed: bool,
    pub printed: Option<Value>,
    pub ours: Option<Value>,
    /// Ours again with the paper's mistake put in, which shows that the mistake explains the difference.
    pub replayed: Option<Value>,
    /// Whether ours, rounded as it is shown, reads as the published value does. `None` if there is nothing to compare.
    agrees: Option<bool>,
}

#[derive(Serialize)]
pub struct Value {
    /// As it is shown.
    pub text: String,
    /// Not rounded. A word has none.
    #[serde(rename = "value")]
    pub number: Option<f64>,
    /// The standard deviation.
    #[serde(skip_serializing_if = "Option::is_none")]
    deviation: Option<f64>,
}

impl Figure {
    /// `printed` is as the paper has it: "12", "< -128", "≤ 195", "1.13 ± 0.09", or "" for nothing.
    pub fn computed(name: &'static str, unit: &'static str, printed: &str) -> Self {
        let unit = Some(unit).filter(|unit| !unit.is_empty());
        Self {
            name,
            unit,
            timed: false,
            printed: Value::from_published(printed),
            ours: None,
            replayed: None,
            agrees: None,
        }
    }

    pub fn timed(name: &'static str, unit: &'static str, printed: &str) -> Self {
        Self { timed: true, ..Self::computed(name, unit, printed) }
    }

    /// Published cycles as microseconds, at the speed of the paper's CPU. No portable clock counts cycles.
    pub fn from_cycles(name: &'static str, cycles: &str, megahertz: f64) -> Self {
        let cycles = Value::from_published(cycles).and_then(|cycles| cycles.number);
        Self { printed: cycles.map(|cycles| Value::measured(cycles / megahertz)), ..Self::timed(name, "µs", "") }
    }

    pub fn ours(self, ours: impl Into<Option<Value>>) -> Self {
        let ours = ours.into();
        Self { agrees: ours.as_ref().and_then(|ours| self.matches_published(ours)), ours, ..self }
    }

    pub fn replayed(self, replayed: impl Into<Option<Value>>) -> Self {
        Self { replayed: replayed.into(), ..self }
    }

    pub fn differs(&self) -> bool {
        self.agrees == Some(false)
    }

    pub fn matches_published(&self, value: &Value) -> Option<bool> {
        let printed = self.printed.as_ref().filter(|_| !self.timed)?;
        Some(printed.text == value.text)
    }
}

impl Value {
    fn from_published(text: &str) -> Option<Self> {
        let read = |digits: &str| digits.trim_start_matches(['<', '≤', '≈', ' ']).parse().expect("a published number");
        let (number, deviation) = match text.split_once(" ± ") {
            _ if text.is_empty() => return None,
            Some((mean, deviation)) => (read(mean), Some(read(deviation))),
            None => (read(text), None),
        };
        Some(Self { text: text.to_owned(), number: Some(number), deviation })
    }

    pub fn word(text: &str) -> Self {
        Self { text: text.to_owned(), number: None, deviation: None }
    }

    pub fn whole(number: impl Into<f64>) -> Self {
        Self::nearest(number.into(), 0)
    }

    pub fn count(count: usize) -> Self {
        Self::whole(count as f64)
    }

    pub fn nearest(number: f64, decimals: usize) -> Self {
        Self::rounded(number, decimals, f64::round)
    }

    /// For security, which must not be overstated.
    pub fn down(number: f64, decimals: usize) -> Self {
        Self::rounded(number, decimals, f64::floor)
    }

    /// For upper bounds.
    pub fn up(number: f64, decimals: usize) -> Self {
        Self::rounded(number, decimals, f64::ceil)
    }

    /// Marks an upper bound.
    pub fn at_most(self) -> Self {
        Self { text: format!("≤ {}", self.text), ..self }
    }

    /// To three significant digits, or to the unit.
    pub fn measured(number: f64) -> Self {
        Self::nearest(number, decimals_of_measurement(number))
    }

    pub fn with_deviation(mean: f64, deviation: f64) -> Self {
        let decimals = decimals_of_measurement(mean);
        let text = format!("{mean:.decimals$} ± {deviation:.decimals$}");
        Self { text, number: Some(mean), deviation: Some(deviation) }
    }

    fn rounded(number: f64, decimals: usize, round: fn(f64) -> f64) -> Self {
        let scale = 10_f64.powi(decimals as i32);
        // Adding zero turns −0 into 0.
        let shown = round(number * scale) / scale + 0.0;
        Self { text: format!("{shown:.decimals$}"), number: Some(number), deviation: None }
    }
}

fn decimals_of_measurement(number: f64) -> usize {
    (2.0 - number.abs().log10().floor()).clamp(0.0, 6.0) as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_figure_rounds_its_own_way() {
        assert_eq!(Value::down(130.997, 0).text, "130");
        assert_eq!(Value::up(-35.78, 1).text, "-35.7");
        assert_eq!(Value::nearest(-0.2, 0).text, "0");
        let measured = [0.012345, 1.2345, 123.45, 12345.6].map(|time| Value::measured(time).text);
        assert_eq!(measured, ["0.0123", "1.23", "123", "12346"]);
        assert_eq!(Value::with_deviation(0.10549, 0.0042).text, "0.105 ± 0.004");
    }

    #[test]
    fn only_computed_figures_agree_or_differ() {
        let computed = |printed| Figure::computed("b", "", printed).ours(Value::down(442.9, 0)).agrees;
        assert_eq!(["442", "443", ""].map(computed), [Some(true), Some(false), None]);
        assert_eq!(Figure::timed("Bob", "ms", "2").ours(Value::whole(2)).agrees, None);
    }
}
