//! A report as text, as Markdown and as JSON. The first two show the same `page`, whose tables `grid` lays out.

mod grid;
mod json;
mod markdown;
mod page;
mod text;

pub use json::json;
pub use markdown::markdown;
pub use text::text;
