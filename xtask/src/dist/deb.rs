//! The Debian packages: the program with the OpenSSL module, the C library, and its development files.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use lab::process::Run;
use lab::workspace::{MODULE_CRATE, PROGRAM_CRATE};
use lab::{command, workspace};
use walkdir::WalkDir;

use super::tree::{self, CHANGELOG, Tree};
use super::{LIBRARY_CRATE, TOOLS, VERSION, compiler, contents, notices};
use crate::install;

const KIB: u64 = 1024;

/// Makes the program's package quickly, for a test: from the ordinary release build, and uncompressed.
pub fn build_for_tests() -> Result<()> {
    install::apt(TOOLS)?;
    let built = compiler::build_native(&[PROGRAM_CRATE, MODULE_CRATE])?;
    program(&built)?.pack("none", &workspace::emptied_dir("trial-package")?).map(drop)
}

/// Packs the binaries in `built`, and returns the packages' paths in `output`.
pub fn pack_all(built: &Path, output: &Path) -> Result<Vec<PathBuf>> {
    [program(built)?, library(built)?, development(built)?].into_iter().map(|deb| deb.pack("xz", output)).collect()
}

fn program(built: &Path) -> Result<Package> {
    let mut package = Package::new("latkex", &[PROGRAM_CRATE, MODULE_CRATE])?;
    let module_folder = format!("{}/ossl-modules", library_folder()?);
    let program = contents::add_program(&package.tree, "usr", built)?;
    let module = contents::add_module(&package.tree, &module_folder, built)?;
    let prerm = package.tree.write("DEBIAN/prerm", template("prerm")?.replace("@MODULE_FOLDER@", &module_folder))?;
    package.linked = vec![program.clone(), module];
    package.programs = vec![program, prerm];
    Ok(package)
}

fn library(built: &Path) -> Result<Package> {
    let mut package = Package::new("liblatkex-ffi0", &[LIBRARY_CRATE])?;
    package.linked = vec![contents::add_shared_library(&package.tree, &library_folder()?, built)?];
    package.tree.write("DEBIAN/shlibs", format!("liblatkex_ffi 0 {} (>= {VERSION})\n", package.name))?;
    package.tree.write("DEBIAN/triggers", "activate-noawait ldconfig\n")?;
    Ok(package)
}

fn development(built: &Path) -> Result<Package> {
    let package = Package::new("liblatkex-ffi-dev", &[LIBRARY_CRATE])?;
    let libraries = library_folder()?;
    let pkg_config = contents::add_development_files(&package.tree, "usr", &libraries, built)?;
    let relocatable = fs::read_to_string(&pkg_config)?;
    fs::write(pkg_config, relocatable.replace("${pcfiledir}/../..", "/usr").replace("${prefix}/lib", &libraries))?;
    contents::add_c_examples(&package.tree, &format!("usr/share/doc/{}", package.name))?;
    Ok(package)
}

struct Package {
    name: &'static str,
    tree: Tree,
    /// The files that may be run.
    programs: Vec<PathBuf>,
    /// The files that need shared libraries.
    linked: Vec<PathBuf>,
}

impl Package {
    /// Begins with what every package has. Its binaries will be built from `crates`.
    fn new(name: &'static str, crates: &[&str]) -> Result<Self> {
        let tree = Tree::new()?;
        let docs = format!("usr/share/doc/{name}");
        let licence = fs::read_to_string(workspace::root().join("LICENSE-MIT"))?;
        tree.write(&format!("{docs}/copyright"), template("copyright")? + &licence)?;
        tree::compress(&notices::add(&tree, &docs, &workspace::root(), crates)?)?;
        tree::compress(&tree.copy(&format!("{docs}/changelog"), CHANGELOG)?)?;
        tree.copy(&format!("usr/share/lintian/overrides/{name}"), "packaging/deb/lintian-overrides")?;
        Ok(Self { name, tree, programs: Vec::new(), linked: Vec::new() })
    }

    fn pack(self, compression: &str, output: &Path) -> Result<PathBuf> {
        let architecture = command!("dpkg --print-architecture").read()?.trim().to_owned();
        let (files, installed_size) = self.survey()?;
        let control = template(&format!("{}/control", self.name))?
            .replace("@VERSION@", VERSION)
            .replace("@ARCHITECTURE@", &architecture)
            .replace("@INSTALLED_SIZE@", &installed_size.to_string())
            .replace("@LIBRARIES@", &self.library_dependencies()?);
        self.tree.write("DEBIAN/control", control)?;
        self.tree.write("DEBIAN/md5sums", command!("md5sum {files...}").current_dir(self.tree.root()).read()?)?;
        self.tree.settle(&self.programs)?;

        let path = output.join(format!("{}_{VERSION}_{architecture}.deb", self.name));
        let mut dpkg = command!("dpkg-deb --root-owner-group -Z{compression} --build");
        dpkg.arg(self.tree.root()).arg(&path).env("SOURCE_DATE_EPOCH", tree::release_time()?).read()?;
        Ok(path)
    }

    /// The files to install, and the KiB that all takes. As in Debian's policy, a folder or a link counts as one, so
    /// the builder's file system makes no difference.
    fn survey(&self) -> Result<(Vec<PathBuf>, u64)> {
        let (mut files, mut size) = (Vec::new(), 0);
        for entry in WalkDir::new(self.tree.root().join("usr")).sort_by_file_name() {
            let entry = entry?;
            if entry.file_type().is_file() {
                files.push(entry.path().strip_prefix(self.tree.root())?.to_owned());
                size += entry.metadata()?.len().div_ceil(KIB);
            } else {
                size += 1;
            }
        }
        Ok((files, size))
    }

    fn library_dependencies(&self) -> Result<String> {
        if self.linked.is_empty() {
            return Ok(String::new());
        }
        // The tool insists on standing in a source package.
        let source = Tree::new()?;
        source.write("debian/control", "")?;
        let found = command!("dpkg-shlibdeps -O").args(&self.linked).current_dir(source.root()).read()?;
        Ok(found.trim().strip_prefix("shlibs:Depends=").context("dpkg-shlibdeps named no library")?.into())
    }
}

/// Where Debian keeps libraries.
fn library_folder() -> Result<String> {
    Ok(format!("/usr/lib/{}", command!("dpkg-architecture -qDEB_HOST_MULTIARCH").read()?.trim()))
}

fn template(name: &str) -> Result<String> {
    Ok(fs::read_to_string(workspace::root().join("packaging/deb").join(name))?)
}
