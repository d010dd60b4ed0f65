//! A paper, and its tables with our figures in them.

use anyhow::Result;
use serde::{Serialize, Serializer};

use crate::figure::{Figure, Value};
use crate::times::Stopwatch;

/// A paper whose tables we repeat.
pub struct Paper {
    /// As it is typed.
    pub name: &'static str,
    /// As it is shown.
    pub heading: &'static str,
    pub(crate) authors: &'static str,
    pub(crate) title: &'static str,
    /// Which text the published figures are from.
    pub(crate) version: &'static str,
    /// Each computes or measures one table.
    pub(crate) tables: &'static [fn(&Stopwatch) -> Result<Table>],
    pub(crate) left_out: &'static [LeftOut],
    pub(crate) differences: &'static [Difference],
}

/// A result that this command does not repeat.
#[derive(Serialize)]
pub struct LeftOut {
    #[serde(rename = "table")]
    pub place: Place,
    pub title: &'static str,
    pub why: &'static str,
}

/// Something that we built differently. Both fields are whole sentences.
#[derive(Serialize)]
pub struct Difference {
    pub what: &'static str,
    pub why: &'static str,
}

/// Where in its paper a result stands.
#[derive(Clone, Copy)]
pub enum Place {
    Table(&'static str),
    Section(&'static str),
}

#[derive(Serialize)]
pub struct Table {
    #[serde(rename = "table")]
    pub place: Place,
    pub title: &'static str,
    /// What holds for every row.
    pub remark: &'static str,
    /// What the published times were measured on, if the table has any.
    pub printed_hardware: Option<&'static str>,
    #[serde(skip)]
    pub layout: Layout,
    pub rows: Vec<Row>,
}

#[derive(Clone, Copy)]
pub enum Layout {
    /// Our figures go in a line beneath the published ones. Every row has the same figures.
    Beneath,
    /// Our one figure goes beside the published ones. Every row has the same figures.
    Beside,
    /// Each row is one figure, with a unit of its own.
    List,
}

#[derive(Serialize)]
pub struct Row {
    pub name: String,
    /// False if latkex has no such scheme.
    pub built: bool,
    #[serde(serialize_with = "without_blanks")]
    pub figures: Vec<Figure>,
    /// Why ours differs from the published value, a line for each reason.
    pub notes: Vec<&'static str>,
}

impl Row {
    pub fn new(name: impl Into<String>, figures: impl IntoIterator<Item = Figure>) -> Self {
        Self { name: name.into(), figures: figures.into_iter().collect(), built: true, notes: Vec::new() }
    }

    /// A row of [`Layout::List`], whose one figure is computed.
    pub fn computed(name: &'static str, unit: &'static str, printed: &str, ours: Value) -> Self {
        Self::new(name, [Figure::computed(name, unit, printed).ours(ours)])
    }

    pub fn note(mut self, note: &'static str) -> Self {
        self.notes.push(note);
        self
    }

    /// Adds the note only if this run found a difference for it to explain.
    pub fn note_if_different(self, note: &'static str) -> Self {
        if self.figures.iter().any(Figure::differs) { self.note(note) } else { self }
    }

    pub fn not_built(self, why: &'static str) -> Self {
        Self { built: false, ..self.note(why) }
    }
}

fn without_blanks<S: Serializer>(figures: &[Figure], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(figures.iter().filter(|figure| figure.printed.is_some() || figure.ours.is_some()))
}

/// A table goes by its number alone.
impl Serialize for Place {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Table(number) => serializer.serialize_str(number),
            Self::Section(_) => serializer.collect_str(self),
        }
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Table(number) => write!(f, "Table {number}"),
            Self::Section(number) => write!(f, "Section {number}"),
        }
    }
}

/// Both papers that measured HTTPS get these lines.
pub const NEEDS_APACHE: &str =
    "It needs a web server. In a clone, `cargo xtask bench tls` repeats it with TLS 1.3, over loopback.";
pub const TLS_13: Difference = Difference {
    what: "The scheme is a named group of TLS 1.3, where the client is Alice. The paper has TLS 1.2 cipher suites, \
           where the server is.",
    why: "The paper's proof needs the server to sign the whole transcript, which TLS 1.3 does without a patch.",
};
