//! Security against bytes.

use latkex::Status;
use latkex_estimate::security::Model;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::{BLUE, Canvas, Drawn, GREY, GRID, ORANGE, SKY_BLUE, font, save};
use crate::file::Sink;
use crate::outcome::Failure;

const SIZE: (i32, i32) = (1100, 680);
const RADIUS: i32 = 5;
const LABEL_SIZE: u32 = 16;
/// The room that a label takes, in pixels. The viewer chooses the font, so this is generous.
const LETTER_WIDTH: i32 = 8;
const LINE_HEIGHT: i32 = 14;
const COLOURS: [(Status, RGBColor); 4] =
    [(Status::Standard, BLUE), (Status::Private, SKY_BLUE), (Status::Research, ORANGE), (Status::Weak, GREY)];

pub struct Point {
    pub label: String,
    pub bytes: f64,
    pub quantum_bits: f64,
    pub status: Status,
}

pub fn frontier(sink: Sink, points: &[Point], model: Model) -> Result<(), Failure> {
    if points.is_empty() {
        return Err(Failure::usage("none of these schemes has a security figure to plot"));
    }
    save(sink, (SIZE.0 as u32, SIZE.1 as u32), |canvas| draw(canvas, points, model))
}

fn draw(canvas: &Canvas, points: &[Point], model: Model) -> Drawn {
    // Bytes are placed by their logarithm, with a line at each power of two.
    let position = |point: &Point| (point.bytes.log2(), point.quantum_bits);
    let (left, right, top) = points.iter().map(position).fold((f64::MAX, 0.0_f64, 0.0_f64), |(l, r, t), (x, y)| {
        (l.min((x - 0.2).floor()), r.max((x + 0.2).ceil()), t.max(y))
    });
    let mut chart = ChartBuilder::on(canvas)
        .caption(format!("Security against size: core-SVP in the {model} model"), font(24))
        .margin(16)
        .margin_right(40)
        .margin_bottom(36)
        .x_label_area_size(52)
        .y_label_area_size(64)
        .build_cartesian_2d(left..right, 0.0..1.1 * top)?;
    chart
        .configure_mesh()
        .max_light_lines(0)
        .bold_line_style(GRID)
        .label_style(font(16))
        .x_labels((right - left) as usize + 1)
        .x_label_formatter(&|x| format!("{:.0}", x.exp2()))
        .y_label_formatter(&|y| format!("{y:.0}"))
        .x_desc("Bytes of public key and ciphertext (logarithmic)")
        .y_desc("Quantum security in bits")
        .draw()?;

    for (status, colour) in COLOURS {
        let members = || points.iter().filter(move |point| point.status == status);
        if members().next().is_some() {
            chart
                .draw_series(members().map(|point| Circle::new(position(point), RADIUS, colour.filled())))?
                .label(status.to_string())
                .legend(move |(x, y)| Circle::new((x + 10, y), RADIUS, colour.filled()));
        }
    }
    chart.configure_series_labels().position(SeriesLabelPosition::LowerRight).label_font(font(16)).draw()?;

    let centres: Vec<_> = points.iter().map(|point| chart.backend_coord(&position(point))).collect();
    let mut taken: Vec<_> = centres.iter().map(|&centre| Patch { centre, half: (RADIUS, RADIUS) }).collect();
    for (point, &centre) in points.iter().zip(&centres) {
        let (patch, side) = place_label(centre, &point.label, &taken);
        let x = match side {
            HPos::Left => patch.centre.0 - patch.half.0,
            HPos::Center => patch.centre.0,
            HPos::Right => patch.centre.0 + patch.half.0,
        };
        canvas.draw_text(&point.label, &font(LABEL_SIZE).pos(Pos::new(side, VPos::Center)), (x, patch.centre.1))?;
        taken.push(patch);
    }
    let footnote = "(+n): variants and hybrids of about the same size.";
    Ok(canvas.draw_text(footnote, &font(15), (80, SIZE.1 - 26))?)
}

/// A rectangle of pixels.
#[derive(Clone, Copy)]
struct Patch {
    centre: (i32, i32),
    half: (i32, i32),
}

impl Patch {
    fn overlaps(&self, other: &Self) -> bool {
        (self.centre.0 - other.centre.0).abs() < self.half.0 + other.half.0
            && (self.centre.1 - other.centre.1).abs() < self.half.1 + other.half.1
    }
}

/// The first free place beside a point, or failing that the least crowded, and the end of the text to pin there.
fn place_label((x, y): (i32, i32), label: &str, taken: &[Patch]) -> (Patch, HPos) {
    let half = (label.len() as i32 * LETTER_WIDTH / 2, LINE_HEIGHT / 2);
    let (across, up) = (half.0 + 2 * RADIUS, half.1 + 2 * RADIUS);
    let places = [
        (across, 0, HPos::Left),
        (-across, 0, HPos::Right),
        (0, -up, HPos::Center),
        (0, up, HPos::Center),
        (across, -up, HPos::Left),
        (across, up, HPos::Left),
        (-across, -up, HPos::Right),
        (-across, up, HPos::Right),
    ]
    .map(|(dx, dy, side)| (Patch { centre: (x + dx, y + dy), half }, side));
    let crowding = |(patch, _): &(Patch, HPos)| {
        let leaves_chart = patch.centre.0 - half.0 < 80 || patch.centre.0 + half.0 > SIZE.0;
        (leaves_chart, taken.iter().filter(|other| patch.overlaps(other)).count())
    };
    places.into_iter().min_by_key(crowding).unwrap_or(places[0])
}
