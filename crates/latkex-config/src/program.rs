//! Which libssl a program uses, if any.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::Problem;
use crate::error::{Result, cannot};

/// Apache's TLS is in a module of its own, which distributions keep in one of these folders under Apache's prefix.
const APACHE_MODULES: [&str; 4] = ["lib/apache2/modules", "lib64/httpd/modules", "lib/httpd/modules", "modules"];

/// The shared libssl that `program` loads. A bare name is looked up on the path. The program is not run.
pub fn libssl_of(program: &Path) -> Result<PathBuf> {
    let program = locate(program);
    let refuse = |what| Err(Problem::ProgramWithoutLibssl(program.clone(), what).into());
    if !fs::metadata(&program).map_err(cannot("read", &program))?.is_file() {
        return refuse("it is not a regular file");
    }
    let mut magic = Vec::new();
    File::open(&program).and_then(|file| file.take(4).read_to_end(&mut magic)).map_err(cannot("read", &program))?;
    if magic != b"\x7fELF" {
        return refuse("it is a script or data, so name the binary that it runs");
    }
    let mut libraries = libraries_of(&program)?;
    if let Some(mod_ssl) = mod_ssl(&program) {
        libraries.extend(libraries_of(&mod_ssl)?);
    }
    let find = |prefix| libraries.iter().find(|(name, _)| name.starts_with(prefix)).map(|(_, path)| path.clone());
    match find("libssl.so") {
        Some(libssl) => Ok(libssl),
        None if libraries.is_empty() => refuse("it is statically linked"),
        None if find("libgnutls.so").is_some() => refuse("it uses GnuTLS"),
        None if find("libnss3.so").is_some() => refuse("it uses NSS"),
        None if find("libcrypto.so").is_some() => refuse("it uses only libcrypto, which has no TLS"),
        None => refuse("it has its own TLS or none, unless a plug-in brings it; if so, name the plug-in"),
    }
}

fn locate(program: &Path) -> PathBuf {
    let path = env::var_os("PATH").unwrap_or_default();
    let is_bare = program.parent() == Some(Path::new(""));
    let folders = env::split_paths(&path).chain(["/usr/sbin".into()]).filter(|_| is_bare);
    let found = folders.map(|folder| folder.join(program)).find(|candidate| candidate.is_file());
    found.or_else(|| std::path::absolute(program).ok()).unwrap_or_else(|| program.into())
}

fn mod_ssl(program: &Path) -> Option<PathBuf> {
    let is_apache = program.file_name().is_some_and(|name| name == "apache2" || name == "httpd");
    let program = fs::canonicalize(program).ok().filter(|_| is_apache)?;
    let prefix = program.ancestors().nth(2)?;
    APACHE_MODULES.iter().map(|folder| prefix.join(folder).join("mod_ssl.so")).find(|module| module.is_file())
}

/// Names and paths, as the dynamic loader resolves them. A static program has none.
fn libraries_of(binary: &Path) -> Result<Vec<(String, PathBuf)>> {
    let output = Command::new("ldd").arg(binary).output().map_err(cannot("run", Path::new("ldd")))?;
    Ok(String::from_utf8_lossy(&output.stdout).lines().filter_map(parse_library).collect())
}

fn parse_library(line: &str) -> Option<(String, PathBuf)> {
    let (name, rest) = line.trim().split_once(" => ")?;
    // A library that is "not found" keeps its name, and loading it will then say so.
    Some((name.into(), rest.rsplit_once(" (0x").map_or(name, |(path, _)| path).into()))
}
