//! What a program's file shows of its TLS. It says yes or no only where the program's settings can't change that.

use std::path::Path;

use latkex_config::{Error, Problem};
use latkex_probe::RECIPES;

use crate::binary::Binary;
use crate::executable::Executable;
use crate::known::{GroupSource, Known};
use crate::settings::Fault;

const WHAT_WOULD_TELL: &str = "A handshake would tell: `latkex status --connect` for a running server, or a visit to \
                               `latkex serve` for a client.";

/// Programs that leave the calls to libssl to a library of their own.
const TLS_LIBRARIES: [(&str, &str); 4] =
    [("Apache", "mod_ssl.so"), ("curl", "libcurl"), ("Postfix", "libpostfix-tls"), ("psql", "libpq.so")];

/// A program that is not running.
#[derive(Debug)]
pub struct Program {
    executable: Executable,
}

/// Whether a program gets post-quantum key exchange under a configuration of OpenSSL.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Judgement {
    /// `None` if only a handshake with the running program would tell.
    pub post_quantum: Option<bool>,
    /// Why that is not yes.
    pub objection: Option<Objection>,
}

/// Why a [`Judgement`] is not yes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Objection {
    /// A stable name for scripts, such as `program-sets-groups`.
    pub code: &'static str,
    /// The cause in words.
    pub cause: String,
    /// What to do about it, or what would tell.
    pub fix: String,
}

impl Judgement {
    /// That of a configuration by itself, given the problem that its check found.
    pub fn of_config(problem: Option<&Problem>) -> Self {
        match problem {
            None => Self { post_quantum: Some(true), objection: None },
            Some(problem) => Self::no(problem.code(), problem.to_string(), problem.fix()),
        }
    }

    fn no(code: &'static str, cause: String, fix: String) -> Self {
        Self { post_quantum: Some(false), objection: Some(Objection { code, cause, fix }) }
    }

    fn unknown(code: &'static str, cause: String, fix: String) -> Self {
        let fix = sentences([WHAT_WOULD_TELL.into(), fix]);
        Self { post_quantum: None, objection: Some(Objection { code, cause, fix }) }
    }
}

impl Program {
    /// Looks at `program` without running it. A bare name is looked up on the path.
    ///
    /// # Errors
    ///
    /// If it can't be read, or is no program.
    pub fn find(program: &Path) -> Result<Self, Error> {
        Executable::find(program).map(|executable| Self { executable })
    }

    /// The libssl that it links, under which to check a configuration.
    pub fn libssl(&self) -> Option<&Path> {
        self.executable.library("libssl.so")
    }

    /// `problem` is what a check under [`libssl`](Self::libssl) found.
    pub fn judge(&self, problem: Option<&Problem>) -> Judgement {
        let path = self.executable.path();
        // Some builds of Node.js have all their code in a library.
        let code = Binary::read(self.executable.library("libnode.so").unwrap_or(path));
        // A link may be called anything.
        let known = Known::by_file(path.canonicalize().as_deref().unwrap_or(path));
        let file = File { executable: &self.executable, code, known };
        if self.libssl().is_some() { file.judge_with_libssl(problem) } else { file.judge_without_libssl() }
    }
}

/// A program's file, once it has been read.
struct File<'a> {
    executable: &'a Executable,
    code: Option<Binary>,
    known: Option<&'static Known>,
}

impl File<'_> {
    fn judge_with_libssl(&self, problem: Option<&Problem>) -> Judgement {
        let name = self.name();
        let source = self.source();
        if let Some(limit) = self.known.and_then(|known| known.limit_in(self.code.as_ref()?, &[])) {
            return Judgement::no("program-sets-groups", limit.cause.into(), limit.way_out.into());
        }
        let has_own_hybrid = source.is_none() && self.names_the_hybrid();
        if !self.calls_libssl() || has_own_hybrid || source == Some(GroupSource::OtherStack) {
            let cause = format!("{name} links libssl, but its TLS may come from elsewhere");
            return Judgement::unknown("program-unclear", cause, sentences([fix_of(problem), self.advice()]));
        }
        match (problem, source) {
            (_, Some(GroupSource::OpenSsl)) => Judgement::of_config(problem),
            (Some(problem), _) if leaves_openssl_without_the_group(problem) => {
                let own_groups = if source == Some(GroupSource::Itself) { self.advice() } else { String::new() };
                Judgement::no(problem.code(), problem.to_string(), sentences([problem.fix(), own_groups]))
            }
            (_, Some(GroupSource::Itself)) => self.depends_on_its_settings(problem),
            (Some(problem), _) => {
                let cause = format!("{problem}, but the settings of {name} may override that");
                Judgement::unknown(problem.code(), cause, problem.fix())
            }
            (None, _) => {
                let cause = format!("OpenSSL's configuration is post-quantum, but {name} may override it");
                Judgement::unknown("program-may-set-groups", cause, self.advice())
            }
        }
    }

    fn judge_without_libssl(&self) -> Judgement {
        const CODE: &str = "program-without-libssl";
        let name = self.name();
        if self.calls_a_classical_gnutls() {
            let cause = format!("{name} uses a GnuTLS without ML-KEM, and latkex can't reach GnuTLS");
            return Judgement::no(CODE, cause, format!("See \"Other TLS libraries\" in {RECIPES}."));
        }
        if self.source() == Some(GroupSource::Itself) {
            return self.depends_on_its_settings(None);
        }
        let cause = if self.executable.is_script() {
            format!("{} is a script, which may run anything", self.executable.path().display())
        } else if self.names_the_hybrid() {
            format!("{name} links no libssl, but names X25519MLKEM768, so it may have that built in")
        } else {
            format!("{name} links no libssl, but may load one as it runs, or have its own TLS")
        };
        Judgement::unknown(CODE, cause, self.advice())
    }

    fn depends_on_its_settings(&self, problem: Option<&Problem>) -> Judgement {
        let cause = format!("{} does not take its groups from OpenSSL's configuration by default", self.name());
        Judgement::unknown("program-sets-groups", cause, sentences([fix_of(problem), self.advice()]))
    }

    fn source(&self) -> Option<GroupSource> {
        let is_go = self.code.as_ref().is_some_and(Binary::is_written_in_go);
        if is_go { Some(GroupSource::OtherStack) } else { self.known.map(|known| known.source) }
    }

    fn name(&self) -> String {
        match self.known {
            Some(known) if known.source != GroupSource::OtherStack => known.name.into(),
            _ => self.executable.path().display().to_string(),
        }
    }

    fn advice(&self) -> String {
        self.known.map(|known| known.advice(self.code.as_ref(), Fault::Groups)).unwrap_or_default()
    }

    fn has(&self, text: &str) -> bool {
        self.code.as_ref().is_some_and(|code| code.contains(text))
    }

    fn library(&self, prefix: &str) -> Option<Binary> {
        Binary::read(self.executable.library(prefix)?)
    }

    fn names_the_hybrid(&self) -> bool {
        self.has("X25519MLKEM768")
    }

    /// Many programs link libssl only by way of a library that they need for something else.
    fn calls_libssl(&self) -> bool {
        const FUNCTION: &str = "SSL_CTX_new";
        let own_library =
            TLS_LIBRARIES.iter().find(|(program, _)| Some(*program) == self.known.map(|known| known.name));
        let own_library = own_library.and_then(|(_, prefix)| self.library(prefix));
        self.has(FUNCTION) || own_library.is_some_and(|library| library.contains(FUNCTION))
    }

    fn calls_a_classical_gnutls(&self) -> bool {
        self.has("gnutls_init\0")
            && !self.names_the_hybrid()
            && self.library("libgnutls.so").is_some_and(|gnutls| !gnutls.contains("MLKEM"))
    }
}

/// Whether no list in a program's own settings could make up for `problem`.
fn leaves_openssl_without_the_group(problem: &Problem) -> bool {
    matches!(
        problem,
        Problem::OpenSslTooOld(_)
            | Problem::ProviderNotConfigured
            | Problem::ProviderNotActivated { .. }
            | Problem::ModuleMissing(_)
            | Problem::ModuleNotLoadable(..)
            | Problem::GroupUnavailable(_)
    )
}

fn fix_of(problem: Option<&Problem>) -> String {
    problem.map(|problem| format!("Also, {problem}. {}", problem.fix())).unwrap_or_default()
}

fn sentences<const N: usize>(parts: [String; N]) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}
