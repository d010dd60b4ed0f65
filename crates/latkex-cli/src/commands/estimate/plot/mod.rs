//! Pictures, as SVG files.

mod frontier;
mod noise;

use std::error::Error;
use std::ffi::OsString;
use std::path::Path;

use plotters::coord::Shift;
use plotters::prelude::*;

pub use frontier::{Point, frontier};
pub use noise::noise;

use crate::file::{Output, Readers, Sink};
use crate::outcome::{Context, Failure};

const FONT: &str = "sans-serif";
const INK: RGBColor = RGBColor(40, 40, 40);
const GRID: RGBColor = RGBColor(228, 228, 228);
// Okabe and Ito's colours, which stay apart for colour-blind readers.
const BLUE: RGBColor = RGBColor(0, 114, 178);
const SKY_BLUE: RGBColor = RGBColor(86, 180, 233);
const ORANGE: RGBColor = RGBColor(213, 94, 0);
const GREY: RGBColor = RGBColor(130, 130, 130);

type Canvas<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), Box<dyn Error>>;

pub fn svg_path(text: &str) -> Result<Output, &'static str> {
    let is_svg = Path::new(text).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg"));
    is_svg.then(|| OsString::from(text).into()).ok_or("pictures are SVG, so the name must end in .svg")
}

pub fn prepare(picture: Option<&Output>) -> Result<Option<Sink<'_>>, Failure> {
    picture.map(|picture| picture.prepare(Readers::Usual, true)).transpose()
}

/// Draws in memory, so that a failure leaves the file as it was.
fn save(sink: Sink, size: (u32, u32), draw: impl FnOnce(&Canvas) -> Drawn) -> Result<(), Failure> {
    let mut svg = String::new();
    let canvas = SVGBackend::with_string(&mut svg, size).into_drawing_area();
    let drawn = canvas.fill(&WHITE).map_err(Into::into).and_then(|()| draw(&canvas));
    drawn.and_then(|()| Ok(canvas.present()?)).context("cannot draw the picture")?;
    drop(canvas);
    sink.write(svg.as_bytes())
}

fn font(size: u32) -> TextStyle<'static> {
    (FONT, size).into_font().color(&INK)
}
