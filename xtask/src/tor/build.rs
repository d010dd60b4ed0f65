//! Patching and building Tor.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, thread};

use anyhow::{Context, Result, ensure};

use super::{debian, hooks};
use crate::tools::process::Run;
use crate::tools::{install, workspace};

const BUILD_PACKAGES: &[&str] = &["gcc", "make", "autoconf", "automake", "libevent-dev", "libssl-dev", "zlib1g-dev"];
const STOCK_TOR_PACKAGES: &[&str] = &["libcap2", "liblzma5", "libseccomp2", "libsystemd0", "libzstd1"];
const LEFT_OUT: &[&str] = &["asciidoc", "seccomp", "libscrypt", "lzma", "zstd", "module-pow", "gcc-hardening"];

/// Where the results of a build are.
pub struct Programs {
    pub folder: PathBuf,
}

impl Programs {
    pub fn locate() -> Result<Self> {
        Ok(Self { folder: workspace::kept_dir("tor")? })
    }

    pub fn patched(&self) -> PathBuf {
        self.tree().join("src/app/tor")
    }

    pub fn unit_tests(&self) -> PathBuf {
        self.tree().join("src/test/test")
    }

    /// `tor` or `tor-gencert`, as Debian built it.
    pub fn stock(&self, name: &str) -> PathBuf {
        self.folder.join("debian/stock/usr/bin").join(name)
    }

    fn tree(&self) -> PathBuf {
        self.folder.join("patched")
    }

    pub fn build(&self, with_unit_tests: bool) -> Result<()> {
        install::apt(&[BUILD_PACKAGES, STOCK_TOR_PACKAGES].concat())?;
        let original = debian::fetch(&self.folder)?.join("source");
        self.patch(&original)?;
        let library = workspace::build_release(&["latkex-ffi"])?.join("liblatkex_ffi.a");

        let in_tree = |program: &str| {
            let mut command = Command::new(program);
            command.current_dir(self.tree());
            command
        };
        if !self.tree().join("Makefile").exists() {
            eprintln!("configuring Tor");
            // Unoptimised by default, which builds twice as fast. The cryptography is in libraries either way.
            let flags = format!("CFLAGS={}", env::var("CFLAGS").unwrap_or("-O0".into()));
            in_tree("autoreconf").read()?;
            in_tree("./configure").args(LEFT_OUT.iter().map(|part| format!("--disable-{part}"))).arg(flags).read()?;
        }

        eprintln!("building Tor");
        // Tor's makefile doesn't know when the library has changed, so link anew.
        for program in [self.patched(), self.unit_tests()] {
            let _ = fs::remove_file(program);
        }
        fs::copy(library, self.tree().join("liblatkex_ffi.a"))?;
        fs::create_dir_all(self.tree().join("latkex"))?;
        let header = fs::read_to_string(workspace::root().join("crates/latkex-ffi/include/latkex.h"))?;
        write_if_changed(&self.tree().join("latkex/latkex.h"), &header)?;
        in_tree("make").arg("micro-revision.i").read()?;
        in_tree("make")
            .arg(format!("--jobs={}", thread::available_parallelism()?))
            .args([
                "--silent",
                "ARFLAGS=cr",
                "LATKEX_CFLAGS=-Ilatkex",
                "LATKEX_LIBS=liblatkex_ffi.a -lpthread -ldl -lm",
            ])
            .arg("src/app/tor")
            .args(with_unit_tests.then_some("src/test/test"))
            .stdout(Stdio::null())
            .run()
    }

    /// Brings the tree up to date, touching only what differs, and writes the whole change as a diff.
    fn patch(&self, original: &Path) -> Result<()> {
        let ours = workspace::root().join("tor");
        let read = |path: &str| fs::read_to_string(original.join(path)).context("cannot read the file");
        let mut files = hooks::apply(&fs::read_to_string(ours.join("hooks.txt"))?, read)?;
        collect(&ours, "src", &mut files)?;

        // A file that is no longer edited would keep its edits, so start afresh if there is one.
        let receipt = self.tree().join("latkex-files");
        if !fs::read_to_string(&receipt).is_ok_and(|edited| edited.lines().all(|path| files.contains_key(path))) {
            let _ = fs::remove_dir_all(self.tree());
            Command::new("cp").arg("-a").arg(original).arg(self.tree()).run()?;
        }
        fs::write(receipt, Vec::from_iter(files.keys().cloned()).join("\n"))?;

        let mut diff = Vec::new();
        for (path, text) in &files {
            write_if_changed(&self.tree().join(path), text)?;
            let old_label = if original.join(path).exists() { format!("a/{path}") } else { "/dev/null".into() };
            let output = Command::new("diff")
                .args(["-upN", "--label", &old_label, "--label", &format!("b/{path}")])
                .args([original.join(path), self.tree().join(path)])
                .output()?;
            ensure!(output.status.code() == Some(1), "diff found no change in {path}");
            diff.extend(output.stdout);
        }
        let diff_path = self.folder.join("hybrid-handshake.diff");
        fs::write(&diff_path, diff)?;
        println!("The change to Tor, for review: {}", diff_path.display());
        Ok(())
    }
}

/// Adds the file `path` in `root`, or every file under it.
fn collect(root: &Path, path: &str, files: &mut BTreeMap<String, String>) -> Result<()> {
    if root.join(path).is_file() {
        files.insert(path.into(), fs::read_to_string(root.join(path))?);
        return Ok(());
    }
    for entry in fs::read_dir(root.join(path))? {
        collect(root, &format!("{path}/{}", entry?.file_name().display()), files)?;
    }
    Ok(())
}

fn write_if_changed(path: &Path, text: &str) -> Result<()> {
    if fs::read_to_string(path).ok().as_deref() != Some(text) {
        fs::create_dir_all(path.parent().context("a file has a folder")?)?;
        fs::write(path, text)?;
    }
    Ok(())
}
