//! A temporary workspace with all of today's packages, and beside them the release's users of the libraries.
//!
//! Today's packages keep their relative paths and their features, so Cargo takes the builds that
//! `cargo test --workspace` left in the target folder, and compiles only the released code.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempDir;
use toml::{Table, Value};

use crate::tools::process::Run;
use crate::tools::{release, workspace};

/// Sets a released package or target apart from today's of the same name.
pub const PREFIX: &str = "released-";

const PROGRAM: &str = "latkex-cli";
/// The libraries that were released with a Rust API.
const LIBRARIES: [&str; 6] =
    ["latkex", "latkex-config", "latkex-estimate", "latkex-onion", "latkex-probe", "latkex-rustls"];
/// For each library, a file that uses every public item. The release's tests use only some.
const API_FIXTURES: &str = "xtask/fixtures/api-0.1.0";
/// It promises no stable interface, so the tests that use it get the release's own.
const KERNELS: &str = "latkex-kernels";

pub struct Mixed {
    folder: TempDir,
}

impl Mixed {
    pub fn new() -> Result<Self> {
        let mixed = Self { folder: workspace::temp_dir()? };
        mixed.add_today()?;
        release::unpack("crates", &mixed.path("released"))?;
        mixed.adopt_program()?;
        for library in LIBRARIES {
            mixed.adopt_users_of(library)?;
        }
        mixed.adopt(KERNELS, |_| Ok(()))?;
        Ok(mixed)
    }

    /// Builds today's libraries and all the released code, and returns the folder that holds the results.
    pub fn build(&self) -> Result<PathBuf> {
        let released = format!("{PREFIX}*");
        let mut cargo = workspace::cargo();
        cargo.args(["build", "--workspace", "--lib", "--bin", &released, "--example", &released, "--test", &released]);
        cargo.arg("--manifest-path").arg(self.path("Cargo.toml"));
        cargo.arg("--target-dir").arg(workspace::target_dir()).run()?;
        Ok(workspace::target_dir().join("debug"))
    }

    pub fn released_crate(&self, name: &str) -> PathBuf {
        self.path("released/crates").join(name)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn add_today(&self) -> Result<()> {
        let root = workspace::root();
        for folder in ["crates", "xtask"] {
            symlink(root.join(folder), self.path(folder))?;
        }
        // These are copies, because they get new entries.
        for file in ["Cargo.toml", "Cargo.lock"] {
            fs::copy(root.join(file), self.path(file))?;
        }
        Ok(())
    }

    fn adopt_program(&self) -> Result<()> {
        // Its tests look for it under its own name.
        fs::remove_dir_all(self.released_crate(PROGRAM).join("tests"))?;
        self.adopt(PROGRAM, |manifest| {
            manifest["bin"][0]["name"] = format!("{PREFIX}latkex").into();
            Ok(())
        })
    }

    /// Keeps a library's tests and examples, and puts today's library in the place of its own.
    fn adopt_users_of(&self, library: &str) -> Result<()> {
        let package = self.released_crate(library);
        fs::remove_dir_all(package.join("src"))?;
        fs::create_dir_all(package.join("tests"))?;
        let fixture = workspace::root().join(API_FIXTURES).join(format!("{library}.rs"));
        symlink(fixture, package.join("tests/public_items.rs"))?;
        self.adopt(library, |manifest| {
            let today = Table::from_iter([("path".into(), format!("../{library}").into())]);
            let dependencies = table(manifest, "dependencies")?;
            dependencies.insert(library.into(), today.into());
            // The tests had the optional ones through the library's features, which are today's library's now.
            for fields in dependencies.iter_mut().filter_map(|(_, dependency)| dependency.as_table_mut()) {
                fields.remove("optional");
            }
            manifest.remove("features");
            manifest.insert("test".into(), renamed_targets(&package.join("tests"))?);
            manifest.insert("example".into(), renamed_targets(&package.join("examples"))?);
            Ok(())
        })
    }

    /// Makes a released package a member, under another name and on today's libraries.
    fn adopt(&self, name: &str, prepare: impl FnOnce(&mut Table) -> Result<()>) -> Result<()> {
        let package = self.released_crate(name);
        edit(&package.join("Cargo.toml"), |manifest| {
            prepare(manifest)?;
            manifest["package"]["name"] = format!("{PREFIX}{name}").into();
            // Today's lints are not the released code's to meet.
            manifest.remove("lints");
            for (kind, dependencies) in manifest.iter_mut() {
                if let Some(dependencies) = dependencies.as_table_mut().filter(|_| kind.ends_with("dependencies")) {
                    self.redirect(dependencies);
                }
            }
            Ok(())
        })?;
        edit(&self.path("Cargo.toml"), |manifest| {
            let members = manifest["workspace"]["members"].as_array_mut().context("the workspace has no members")?;
            members.push(package.to_string_lossy().as_ref().into());
            Ok(())
        })
    }

    /// Points those of `dependencies` that are ours at today's crates, whatever their version is by now.
    fn redirect(&self, dependencies: &mut Table) {
        for (name, dependency) in dependencies {
            let Some(ours) = dependency.as_table_mut().filter(|fields| fields.contains_key("path")) else { continue };
            ours.remove("version");
            if name == KERNELS {
                ours.insert("package".into(), format!("{PREFIX}{KERNELS}").into());
            } else {
                ours["path"] = self.path("crates").join(name).to_string_lossy().as_ref().into();
            }
        }
    }
}

/// The targets that Cargo would find in `folder`, `NAME.rs` and `NAME/main.rs`, as a manifest lists them.
fn renamed_targets(folder: &Path) -> Result<Value> {
    let mut targets = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten() {
        let path = entry?.path();
        let name = path.file_stem().context("a target has no name")?.to_string_lossy();
        let source = if path.is_dir() { path.join("main.rs") } else { path.clone() };
        targets.push(Table::from_iter([
            ("name".into(), format!("{PREFIX}{name}").into()),
            ("path".into(), source.to_string_lossy().as_ref().into()),
        ]));
    }
    Ok(targets.into())
}

fn table<'a>(manifest: &'a mut Table, key: &str) -> Result<&'a mut Table> {
    manifest.get_mut(key).and_then(Value::as_table_mut).with_context(|| format!("the manifest has no [{key}]"))
}

fn edit(manifest: &Path, change: impl FnOnce(&mut Table) -> Result<()>) -> Result<()> {
    let mut table: Table = fs::read_to_string(manifest)?.parse()?;
    change(&mut table).with_context(|| format!("cannot adapt {}", manifest.display()))?;
    Ok(fs::write(manifest, table.to_string())?)
}
