//! The licence notices of other people's code in our binaries, taken from the sources that Cargo compiles.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use lab::process::Run;
use lab::workspace;
use serde_json::Value;
use walkdir::WalkDir;

use super::compiler::rustc_print;
use super::tree::Tree;

const STANDARD_LIBRARY: &str = "RUST-STANDARD-LIBRARY.html";
/// How the names of files with notices begin.
const NOTICE_NAMES: [&str; 6] = ["LICENSE", "LICENCE", "UNLICENSE", "COPYING", "COPYRIGHT", "NOTICE"];

/// Each text, with the files that hold it. Many crates have the same.
type Texts = BTreeMap<String, Vec<String>>;

/// Adds to `folder` the notices of all that is linked into `crates`, of the workspace at `root`. Returns the path of the
/// longest, THIRD-PARTY.
pub fn add(tree: &Tree, folder: &str, root: &Path, crates: &[&str]) -> Result<PathBuf> {
    let mut notices = String::from("These crates are built in, each under the licence that follows its name.\n\n");
    let mut texts = Texts::new();
    for linked in linked_crates(root, crates)? {
        writeln!(notices, "  {}: {}", linked.name, linked.licence)?;
        for (file, text) in linked.notices()? {
            texts.entry(text).or_default().push(format!("{}: {file}", linked.name));
        }
    }

    let rust_docs = Path::new(&rustc_print("sysroot")?).join("share/doc/rust");
    let page = read(&rust_docs.join("COPYRIGHT-library.html")).context("the packages need rustup's Rust")?;
    writeln!(notices, "\nThe Rust standard library is built in too. Its notices are in {STANDARD_LIBRARY}.")?;
    // The page gives some licences by name alone.
    for file in fs::read_dir(rust_docs.join("licenses"))? {
        let file = file?.path();
        let licence = file.file_stem().unwrap_or_default().to_string_lossy();
        if page.contains(&*licence) {
            texts.entry(read(&file)?).or_default().push(format!("The Rust standard library: {licence}"));
        }
    }
    tree.write(&format!("{folder}/{STANDARD_LIBRARY}"), page)?;

    let rule = "=".repeat(79);
    let sections: BTreeSet<_> =
        texts.iter().map(|(text, files)| format!("\n{rule}\n{}\n{rule}\n\n{text}\n", files.join("\n"))).collect();
    notices.extend(sections);
    tree.write(&format!("{folder}/THIRD-PARTY"), notices)
}

struct Crate {
    /// With its version.
    name: String,
    licence: String,
    folder: PathBuf,
}

impl Crate {
    /// Each file's name and text. Inner folders count, because that is where a crate keeps the C code of others.
    fn notices(&self) -> Result<Vec<(String, String)>> {
        let mut notices = Vec::new();
        for entry in WalkDir::new(&self.folder).sort_by_file_name() {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().to_uppercase();
            if entry.file_type().is_file() && NOTICE_NAMES.iter().any(|start| name.starts_with(start)) {
                notices.push((entry.path().strip_prefix(&self.folder)?.display().to_string(), read(entry.path())?));
            }
        }
        if notices.is_empty() {
            // Unlike MIT's and BSD's, this licence's text is complete without the name of a copyright holder.
            let offers_apache =
                !self.licence.contains("AND") && self.licence.split(" OR ").any(|id| id == "Apache-2.0");
            ensure!(offers_apache, "{} has no licence file, and is under {}", self.name, self.licence);
            let text = read(&workspace::root().join("LICENSE-APACHE"))?;
            notices.push(("it has no licence file, and is used under Apache-2.0".into(), text));
        }
        Ok(notices)
    }
}

/// The crates of others that `crates` link on this platform. Macros and build scripts leave no code of their own.
fn linked_crates(root: &Path, crates: &[&str]) -> Result<Vec<Crate>> {
    let mut tree = workspace::cargo();
    tree.current_dir(root).args(["tree", "--locked", "--edges=normal,no-proc-macro", "--prefix=none", "--format={p}"]);
    let listing = tree.args(crates.iter().flat_map(|name| ["--package", name])).read()?;
    let linked: BTreeSet<String> =
        listing.lines().map(|line| line.split(' ').take(2).collect::<Vec<_>>().join(" ")).collect();

    let mut metadata = workspace::cargo();
    metadata.current_dir(root);
    metadata.args(["metadata", "--locked", "--format-version=1", "--filter-platform", &rustc_print("host-tuple")?]);
    let metadata: Value = serde_json::from_str(&metadata.read()?)?;
    let packages = metadata["packages"].as_array().context("Cargo listed no packages")?;

    let mut found = Vec::new();
    for name in linked.into_iter().filter(|name| !name.is_empty()) {
        let is_it =
            |package: &&Value| name.split_once(" v") == package["name"].as_str().zip(package["version"].as_str());
        let package = packages.iter().find(is_it).with_context(|| format!("Cargo does not describe {name}"))?;
        let is_ours = package["source"].is_null();
        if !is_ours {
            let field = |key| package[key].as_str().with_context(|| format!("{name} has no {key}"));
            let folder = Path::new(field("manifest_path")?).with_file_name("");
            found.push(Crate { licence: field("license")?.into(), folder, name });
        }
    }
    Ok(found)
}

fn read(file: &Path) -> Result<String> {
    Ok(fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?.trim_end().into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn notices_come_from_inner_folders_and_are_never_silently_missing() {
        let tree = Tree::new().unwrap();
        let under = |licence: &str| Crate { name: "a".into(), licence: licence.into(), folder: tree.root().into() };
        tree.write("src/lib.rs", "").unwrap();
        assert!(under("MIT").notices().is_err());
        assert!(under("(MIT OR Apache-2.0 OR ISC) AND Zlib").notices().is_err());
        assert!(under("Apache-2.0 OR ISC").notices().unwrap()[0].1.contains("Apache License"));

        tree.write("vendor/c/Copying.txt", "terms\n").unwrap();
        assert_eq!(under("MIT").notices().unwrap(), [("vendor/c/Copying.txt".into(), "terms".into())]);
    }
}
