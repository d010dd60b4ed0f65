//! The Debian package.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::tools::process::Run;
use crate::tools::{install, workspace};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const DOCS: &str = "usr/share/doc/latkex";
const COMPLETIONS: [(&str, &str); 3] = [
    ("bash", "usr/share/bash-completion/completions/latkex"),
    ("zsh", "usr/share/zsh/vendor-completions/_latkex"),
    ("fish", "usr/share/fish/vendor_completions.d/latkex.fish"),
];

/// Where Debian's OpenSSL looks for providers.
pub fn module_folder() -> Result<String> {
    Ok(format!(
        "/usr/lib/{}/ossl-modules",
        Command::new("dpkg-architecture").arg("-qDEB_HOST_MULTIARCH").read()?.trim()
    ))
}

/// Builds the package, and returns its path.
pub fn build() -> Result<PathBuf> {
    install::apt(&["dpkg-dev", "binutils"])?;
    let work = workspace::temp_dir()?;
    let tree = Tree(work.path().join("debian/latkex"));
    let (latkex, module_folder) = (workspace::latkex()?, module_folder()?);
    let module = workspace::build_release(&["latkex-openssl"])?.join("liblatkex_openssl.so");

    let binaries = [
        tree.write("usr/bin/latkex", fs::read(&latkex)?)?,
        tree.write(&format!(".{module_folder}/liblatkex_openssl.so"), fs::read(module)?)?,
    ];
    Command::new("strip").arg("--strip-unneeded").args(&binaries).run()?;
    add_documentation(&tree, &latkex)?;

    let architecture = Command::new("dpkg").arg("--print-architecture").read()?.trim().to_owned();
    let size = Command::new("du").args(["-sk", "--apparent-size", "."]).current_dir(&tree.0).read()?;
    let sums =
        Command::new("find").args(["usr", "-type", "f", "-exec", "md5sum", "{}", "+"]).current_dir(&tree.0).read()?;
    let control = template("control")?
        .replace("@VERSION@", VERSION)
        .replace("@ARCHITECTURE@", &architecture)
        .replace("@INSTALLED_SIZE@", size.split('\t').next().unwrap_or_default())
        .replace("@DEPENDS@", &library_dependencies(work.path(), &binaries)?);
    tree.write("DEBIAN/control", control)?;
    tree.write("DEBIAN/md5sums", sums)?;
    let prerm = tree.write("DEBIAN/prerm", template("prerm")?.replace("@MODULE_FOLDER@", &module_folder))?;

    // The builder's umask must not decide who can read the module.
    Command::new("chmod").args(["-R", "u=rwX,go=rX"]).arg(&tree.0).run()?;
    Command::new("chmod").arg("755").args([&prerm, &binaries[0]]).run()?;
    let package = workspace::kept_dir("dist")?.join(format!("latkex_{VERSION}_{architecture}.deb"));
    Command::new("dpkg-deb").args(["--root-owner-group", "--build"]).args([&tree.0, &package]).read()?;
    Ok(package)
}

/// The package's files.
struct Tree(PathBuf);

impl Tree {
    fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<PathBuf> {
        let path = self.0.join(name);
        fs::create_dir_all(path.parent().context("a file is in a folder")?)?;
        fs::write(&path, contents)?;
        Ok(path)
    }
}

fn template(name: &str) -> Result<String> {
    Ok(fs::read_to_string(workspace::root().join("packaging/deb").join(name))?)
}

fn add_documentation(tree: &Tree, latkex: &Path) -> Result<()> {
    for (shell, file) in COMPLETIONS {
        tree.write(file, Command::new(latkex).args(["completions", shell]).read()?)?;
    }
    let manual = tree.0.join("usr/share/man/man1");
    Command::new(latkex).args(["man", "--out-dir"]).arg(&manual).run()?;
    Command::new("gzip").arg("-9nr").arg(manual).run()?;

    for file in ["LICENSE-MIT", "LICENSE-APACHE", "docs/openssl.md", "docs/openssl-servers.md"] {
        tree.write(&format!("{DOCS}/{}", file.trim_start_matches("docs/")), fs::read(workspace::root().join(file))?)?;
    }
    tree.write(&format!("{DOCS}/copyright"), template("copyright")?)?;
    let crates = workspace::cargo()
        .args(["tree", "-p", "latkex-cli", "-p", "latkex-openssl", "--edges", "normal,no-proc-macro"])
        .args(["--prefix", "none", "--format", "{p}: {l}"])
        .read()?;
    let others = crates.lines().filter(|line| !line.is_empty() && !line.starts_with("latkex"));
    let others: BTreeSet<_> = others.map(|line| format!("{}\n", line.trim_end_matches(" (*)"))).collect();
    tree.write(&format!("{DOCS}/THIRD-PARTY"), String::from_iter(others)).map(drop)
}

fn library_dependencies(work: &Path, binaries: &[PathBuf]) -> Result<String> {
    // The tool insists on standing in a source package.
    fs::write(work.join("debian/control"), "")?;
    let found = Command::new("dpkg-shlibdeps").arg("-O").args(binaries).current_dir(work).read()?;
    Ok(found.trim().strip_prefix("shlibs:Depends=").context("dpkg-shlibdeps named no library")?.into())
}
