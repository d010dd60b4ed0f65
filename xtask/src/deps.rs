//! `cargo xtask deps`: the licences, sources and version requirements of all dependencies, from `cargo metadata`.
//! It asks no server, so it knows nothing of advisories.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::tools::process::Run;
use crate::tools::workspace;

/// The manifests of the workspaces from which something is shipped.
const WORKSPACES: [&str; 2] = ["Cargo.toml", "python/Cargo.toml"];
/// Licences that ask no more of our users than a notice.
const LICENCES: [&str; 8] =
    ["Apache-2.0", "BSD-2-Clause", "BSD-3-Clause", "ISC", "MIT", "MIT-0", "Unicode-3.0", "Zlib"];
/// Nothing of these is shipped. cbindgen only checks the C header in a test, and webpki-root-certs is what reqwest, in an
/// example, would take on WebAssembly.
const EXCEPTIONS: [(&str, &str); 2] = [("cbindgen", "MPL-2.0"), ("webpki-root-certs", "CDLA-Permissive-2.0")];
/// How Cargo names its default registry.
const REGISTRY: &str = "registry+https://github.com/rust-lang/crates.io-index";

pub fn run(arguments: &[String]) -> Result<()> {
    ensure!(arguments.is_empty(), "`cargo xtask deps` takes no arguments");
    WORKSPACES.into_iter().try_for_each(check)
}

fn check(manifest: &str) -> Result<()> {
    // With `--locked`, Cargo needs the network only for crates that it has not fetched yet.
    let mut cargo = workspace::cargo();
    cargo.args(["metadata", "--format-version=1", "--all-features", "--locked", "--manifest-path", manifest]);
    let metadata: Value = serde_json::from_str(&cargo.read()?)?;
    let packages = metadata["packages"].as_array().context("Cargo listed no packages")?;
    let is_ours = |package: &Value| {
        let is_in_the_repository = |path: &str| Path::new(path).starts_with(workspace::root());
        package["source"].is_null() && package["manifest_path"].as_str().is_some_and(is_in_the_repository)
    };
    let faults: Vec<String> = packages.iter().flat_map(|package| faults(package, is_ours(package))).collect();
    ensure!(faults.is_empty(), "{}", faults.join("\n"));
    println!(
        "{manifest}, {} packages: all licences allowed, all from the registry, no wildcard versions",
        packages.len()
    );
    Ok(())
}

fn faults(package: &Value, is_ours: bool) -> Vec<String> {
    let (name, mut faults) = (package["name"].as_str().unwrap_or_default(), Vec::new());
    let licence = package["license"].as_str().unwrap_or("unstated");
    if !is_allowed(licence) && !EXCEPTIONS.contains(&(name, licence)) {
        faults.push(format!("{name}: its licence, {licence}, is not allowed"));
    }
    if !is_ours && package["source"] != REGISTRY {
        faults.push(format!("{name}: it comes from {}", package["source"].as_str().unwrap_or("a folder")));
    }
    for dependency in package["dependencies"].as_array().into_iter().flatten().filter(|_| is_ours) {
        // A path needs a version only if it will be published.
        let stays_here = dependency["path"].is_string()
            && (dependency["kind"] == "dev" || package["publish"].as_array().is_some_and(Vec::is_empty));
        if dependency["req"].as_str().is_none_or(|requirement| requirement.contains('*')) && !stays_here {
            faults.push(format!("{name}: it takes a wildcard version of {}", dependency["name"]));
        }
    }
    faults
}

/// Whether an SPDX expression can be met with [`LICENCES`] alone. One that makes no sense cannot.
fn is_allowed(expression: &str) -> bool {
    let spaced = expression.replace('(', " ( ").replace(')', " ) ").replace('/', " OR ");
    let mut words: Vec<&str> = spaced.split_whitespace().rev().collect();
    alternatives(&mut words) == Some(true) && words.is_empty()
}

/// Takes terms joined by AND and OR off the end of `words`. AND binds tighter.
fn alternatives(words: &mut Vec<&str>) -> Option<bool> {
    let (mut earlier, mut current) = (false, term(words)?);
    loop {
        match words.pop_if(|word| matches!(*word, "AND" | "OR")) {
            Some("AND") => current &= term(words)?,
            Some(_) => (earlier, current) = (earlier | current, term(words)?),
            None => return Some(earlier | current),
        }
    }
}

fn term(words: &mut Vec<&str>) -> Option<bool> {
    match words.pop()? {
        "(" => alternatives(words).filter(|_| words.pop() == Some(")")),
        licence => {
            let is_plain = words.pop_if(|word| *word == "WITH").is_none() || words.pop()? == "LLVM-exception";
            Some(is_plain && LICENCES.contains(&licence))
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn licence_expressions_are_evaluated() {
        for good in ["MIT/GPL-3.0", "GPL-3.0 AND ISC OR MIT", "(MIT OR X) AND ISC", "Apache-2.0 WITH LLVM-exception"] {
            assert!(is_allowed(good), "{good}");
        }
        for bad in ["", "GPL-3.0", "(MIT OR ISC) AND GPL-3.0", "MIT WITH strings", "(MIT", "MIT)", "MIT OR", "MIT ISC"]
        {
            assert!(!is_allowed(bad), "{bad}");
        }
    }

    #[test]
    fn each_rule_can_fail() {
        let count = |key: &str, value: Value, is_ours: bool| {
            let mut package = json!({"name": "a", "license": "MIT", "source": REGISTRY});
            package[key] = value;
            faults(&package, is_ours).len()
        };
        assert_eq!(count("dependencies", json!([{"name": "b", "req": "^1"}]), true), 0);
        assert_eq!(count("dependencies", json!([{"name": "b", "req": "*"}]), true), 1);
        assert_eq!(count("dependencies", json!([{"name": "b", "req": "*", "path": "../b"}]), true), 1);
        assert_eq!(count("license", json!("MPL-2.0"), false), 1);
        assert_eq!(count("license", Value::Null, false), 1);
        assert_eq!(count("source", json!("git+https://example.org/a"), false), 1);
        assert_eq!(count("source", Value::Null, false), 1);
    }
}
