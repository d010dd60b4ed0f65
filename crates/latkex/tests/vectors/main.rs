//! Outside known answers, on every back end. They are not part of the repository:
//!
//! `LATKEX_VECTORS=DIR cargo test --workspace --test vectors -- --ignored`

mod frodo_kem;
mod hpke;
mod key_files;
mod ml_kem;
mod ntru;
mod papers;
mod x_wing;

use latkex::hazmat::Backend;
use serde_json::Value;

/// A file of the folder that `LATKEX_VECTORS` names. A relative path starts at the workspace's root.
fn read(file: &str) -> Vec<u8> {
    let folder = std::env::var_os("LATKEX_VECTORS").expect("LATKEX_VECTORS must name the folder of vector files");
    let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(folder).join(file);
    std::fs::read(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

fn load(file: &str) -> Value {
    serde_json::from_slice(&read(file)).unwrap_or_else(|error| panic!("{file}: {error}"))
}

/// A list that may not be empty, so that no test passes by running nothing.
fn list<'a>(value: &'a Value, field: &str) -> &'a [Value] {
    let items = value[field].as_array().unwrap_or_else(|| panic!("no list {field}"));
    assert!(!items.is_empty(), "the list {field} is empty");
    items
}

fn text<'a>(value: &'a Value, field: &str) -> &'a str {
    value[field].as_str().unwrap_or_else(|| panic!("no text {field}"))
}

fn bytes(value: &Value, field: &str) -> Vec<u8> {
    hex::decode(text(value, field)).unwrap()
}

fn on_every_backend(check: impl Fn(Backend) + Sync) {
    let passed = lab::backends::on_each(|backend| {
        check(backend);
        Ok(())
    });
    passed.unwrap();
}
