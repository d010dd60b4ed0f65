//! Lists that are read from the product's source, so that they cannot fall behind it.

/// The variants of an enum, in order. The source is as rustfmt leaves it.
pub fn variants<'a>(source: &'a str, name: &str) -> Vec<&'a str> {
    let (_, rest) = source.split_once(&format!("enum {name} {{\n")).expect("the source has the enum");
    let body = rest.lines().take_while(|&line| line != "}");
    let starts = body.filter_map(|line| line.strip_prefix("    ")).filter(|line| line.starts_with(char::is_uppercase));
    let variants: Vec<&str> = starts.filter_map(|line| line.split(['(', ' ', ',']).next()).collect();
    assert!(!variants.is_empty(), "no variant of {name} was found");
    variants
}
