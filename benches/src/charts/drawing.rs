//! What the charts share: a page with a title and a key, and rows of marks along a horizontal axis.

use anyhow::{Result, anyhow};
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

// Okabe and Ito's colours, which stay apart for colour-blind readers.
pub const BLUE: RGBColor = RGBColor(0, 114, 178);
pub const ORANGE: RGBColor = RGBColor(213, 94, 0);
pub const GREY: RGBColor = RGBColor(130, 130, 130);
const INK: RGBColor = RGBColor(40, 40, 40);
const GRID: RGBColor = RGBColor(228, 228, 228);

// In pixels.
const WIDTH: i32 = 1000;
const MARGIN: i32 = 20;
const AXIS_START: i32 = 230;
const AXIS_END: i32 = 820;
const KEY_LINE: i32 = 90;
const FIRST_ROW: i32 = 114;
const BELOW_ROWS: i32 = 84;
/// An estimate: the viewer chooses the font.
const LETTER_WIDTH: i32 = 7;

type Canvas<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), Box<dyn std::error::Error>>;

pub struct Figure<'a> {
    pub title: &'a str,
    pub subtitle: String,
    pub axis: Axis<'a>,
    pub footnote: &'a str,
    pub row_height: i32,
    pub rows: Vec<Row>,
}

pub struct Axis<'a> {
    pub title: &'a str,
    /// Rising, from one end to the other. The line at 1, which all is compared with, stands out.
    pub ticks: Vec<f64>,
    pub is_logarithmic: bool,
}

/// A row without marks is a heading.
#[derive(Default)]
pub struct Row {
    pub label: String,
    /// Later ones cover earlier ones.
    pub marks: Vec<(Mark, f64)>,
    /// Two columns, right of the axis.
    pub figures: [String; 2],
}

#[derive(Clone, Copy, PartialEq)]
pub struct Mark {
    /// For the key.
    pub name: &'static str,
    pub shape: Shape,
    pub colour: RGBColor,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Bar,
    Dot,
    Diamond,
}

impl Figure<'_> {
    pub fn to_svg(&self) -> Result<String> {
        let mut svg = String::new();
        let size = (WIDTH as u32, (self.bottom() + BELOW_ROWS) as u32);
        self.draw(&SVGBackend::with_string(&mut svg, size).into_drawing_area()).map_err(|error| anyhow!("{error}"))?;
        Ok(svg)
    }

    fn bottom(&self) -> i32 {
        FIRST_ROW + self.rows.len() as i32 * self.row_height
    }

    fn draw(&self, canvas: &Canvas) -> Drawn {
        // Pages may be dark.
        canvas.fill(&WHITE)?;
        canvas.draw_text(self.title, &font(26, HPos::Left), (MARGIN, 28))?;
        canvas.draw_text(&self.subtitle, &font(17, HPos::Left), (MARGIN, 56))?;
        self.draw_key(canvas)?;
        self.axis.draw(canvas, self.bottom())?;
        for (row, index) in self.rows.iter().zip(0..) {
            row.draw(canvas, &self.axis, FIRST_ROW + index * self.row_height + self.row_height / 2)?;
        }
        canvas.draw_text(self.footnote, &font(15, HPos::Left), (MARGIN, self.bottom() + 66))?;
        Ok(canvas.present()?)
    }

    fn draw_key(&self, canvas: &Canvas) -> Drawn {
        let mut marks = Vec::new();
        for &(mark, _) in self.rows.iter().flat_map(|row| row.marks.iter().rev()) {
            marks.extend((!marks.contains(&mark)).then_some(mark));
        }
        let mut x = MARGIN;
        for mark in marks {
            mark.draw(canvas, x, (x + 8, KEY_LINE))?;
            canvas.draw_text(mark.name, &font(16, HPos::Left), (x + 19, KEY_LINE))?;
            x += 44 + mark.name.len() as i32 * LETTER_WIDTH;
        }
        Ok(())
    }
}

impl Axis<'_> {
    fn x(&self, value: f64) -> i32 {
        let scale = |value: f64| if self.is_logarithmic { value.ln() } else { value };
        let [start, end] = [self.ticks.first(), self.ticks.last()].map(|tick| scale(*tick.unwrap_or(&1.0)));
        AXIS_START + ((scale(value) - start) / (end - start) * f64::from(AXIS_END - AXIS_START)).round() as i32
    }

    fn draw(&self, canvas: &Canvas, bottom: i32) -> Drawn {
        for &tick in &self.ticks {
            let x = self.x(tick);
            canvas.draw(&PathElement::new([(x, FIRST_ROW), (x, bottom)], if tick == 1.0 { GREY } else { GRID }))?;
            canvas.draw_text(&tick.to_string(), &font(16, HPos::Center), (x, bottom + 14))?;
        }
        Ok(canvas.draw_text(self.title, &font(17, HPos::Center), ((AXIS_START + AXIS_END) / 2, bottom + 38))?)
    }
}

impl Row {
    fn draw(&self, canvas: &Canvas, axis: &Axis, y: i32) -> Drawn {
        if self.marks.is_empty() {
            let bold = ("sans-serif", 17, FontStyle::Bold).into_font().color(&INK);
            return Ok(canvas.draw_text(&self.label, &bold.pos(Pos::new(HPos::Left, VPos::Center)), (MARGIN, y))?);
        }
        canvas.draw_text(&self.label, &font(17, HPos::Right), (AXIS_START - 12, y))?;
        canvas.draw(&PathElement::new([(AXIS_START, y), (AXIS_END, y)], GRID))?;
        for (mark, value) in &self.marks {
            mark.draw(canvas, AXIS_START, (axis.x(*value), y))?;
        }
        for (figure, x) in self.figures.iter().zip([AXIS_END + 72, WIDTH - MARGIN]) {
            canvas.draw_text(figure, &font(17, HPos::Right), (x, y))?;
        }
        Ok(())
    }
}

impl Mark {
    fn draw(&self, canvas: &Canvas, bar_start: i32, (x, y): (i32, i32)) -> Drawn {
        let paint = self.colour.filled();
        Ok(match self.shape {
            Shape::Bar => canvas.draw(&Rectangle::new([(bar_start, y - 8), (x, y + 8)], paint)),
            Shape::Dot => canvas.draw(&Circle::new((x, y), 5, paint)),
            Shape::Diamond => canvas.draw(&Polygon::new([(x - 5, y), (x, y - 5), (x + 5, y), (x, y + 5)], paint)),
        }?)
    }
}

fn font(size: u32, side: HPos) -> TextStyle<'static> {
    ("sans-serif", size).into_font().color(&INK).pos(Pos::new(side, VPos::Center))
}
