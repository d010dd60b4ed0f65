//! `latkex openssl`

mod check;
mod edit;

use std::env;
use std::path::{Path, PathBuf};

use latkex_config::{Error, Groups, OpenSsl, Problem, Proposal};
use serde_json::{Value, json};

use crate::outcome::{Context, Failure, Outcome, Verdict};
use crate::output::{self, Format};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    options: Options,
}

#[derive(clap::Args)]
struct Options {
    /// OpenSSL's configuration file [default: $OPENSSL_CONF, or else the system's]
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The provider, liblatkex_openssl.so [default: beside this program, or in OpenSSL's module folder]
    #[arg(long, global = true, value_name = "FILE")]
    module: Option<PathBuf>,
    /// TLS groups, by name or code point, separated by colons: the whole list for `config`, the ones to put first for
    /// `enable`, the ones to require for `check` [default: X25519MLKEM768; `config` adds the usual classical groups]
    #[arg(long, global = true, value_name = "LIST")]
    groups: Option<Groups>,
    /// The OpenSSL to test with [default: the system's]
    #[arg(long, global = true, value_name = "FILE")]
    libssl: Option<PathBuf>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print a stand-alone configuration for OPENSSL_CONF; with --config, a copy of that file with latkex enabled
    Config,
    /// Add the provider to a configuration and put the hybrid group first, once a handshake has proved the result
    Enable(edit::Args),
    /// Undo `enable`, keeping any edits made since; stops while a service's settings need the provider
    Disable(edit::Args),
    /// Prove by a handshake that a configuration is post-quantum, or name the cause and the fix
    Check {
        /// Judge this program, as far as its file can show; status 3 if only a handshake with it would tell
        #[arg(long, value_name = "FILE", conflicts_with = "libssl")]
        program: Option<PathBuf>,
        #[command(flatten)]
        format: Format,
    },
    #[command(hide = true)]
    Worker,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Problem(_) => Self::refused(error),
            Error::BadGroups(_) => Self::usage(error),
            Error::Io { ref cause, .. } if cause.kind() == std::io::ErrorKind::PermissionDenied => Self::unknown(
                format!("{error}\nThe system's own configuration can be changed only by root, as with sudo."),
            ),
            _ => Self::unknown(error),
        }
    }
}

pub fn run(Args { action, options }: Args) -> Outcome {
    match action {
        Action::Config => print_config(&options.openssl()?, &options)?,
        Action::Enable(args) => {
            let openssl = options.openssl()?;
            edit::finish(&openssl, options.enable(&openssl)?, &args)?;
        }
        Action::Disable(mut args) => {
            let openssl = options.openssl()?;
            let proposal = latkex_config::disable(&openssl, &options.config_file(&openssl))?;
            // Anybody may look at the change, though only root can read every service's settings.
            args.force |= args.dry_run && matches!(proposal.harms[..], [Problem::SettingsUnread(_)]);
            edit::finish(&openssl, proposal, &args)?;
        }
        Action::Check { program, format } => return check::run(&options, program.as_deref(), format),
        Action::Worker => latkex_config::worker().context("cannot answer")?,
    }
    Ok(Verdict::Yes)
}

pub(super) fn open(libssl: Option<&Path>) -> Result<OpenSsl, Error> {
    OpenSsl::new(&["openssl", "worker"], libssl)
}

pub(super) fn config_file(given: Option<&Path>, openssl: &OpenSsl) -> PathBuf {
    let from_environment = env::var_os("OPENSSL_CONF").filter(|path| !path.is_empty()).map(PathBuf::from);
    given.map(PathBuf::from).or(from_environment).unwrap_or_else(|| openssl.system_config())
}

impl Options {
    fn openssl(&self) -> Result<OpenSsl, Error> {
        open(self.libssl.as_deref())
    }

    fn config_file(&self, openssl: &OpenSsl) -> PathBuf {
        config_file(self.config.as_deref(), openssl)
    }

    fn enable(&self, openssl: &OpenSsl) -> Result<Proposal, Error> {
        let module = latkex_config::find_module(self.module.as_deref(), openssl)?;
        latkex_config::enable(openssl, &self.config_file(openssl), &module, &self.groups.clone().unwrap_or_default())
    }
}

fn print_config(openssl: &OpenSsl, options: &Options) -> Result<(), Failure> {
    if options.config.is_some() {
        let edit = options.enable(openssl)?.unless_harmful()?;
        warn_of(&edit.warnings);
        return output::bytes(edit.contents());
    }
    let module = latkex_config::find_module(options.module.as_deref(), openssl)?;
    let (text, warnings) = latkex_config::standalone(openssl, &module, options.groups.as_ref())?;
    if options.groups.as_ref().is_some_and(|groups| !groups.has_classical()) {
        output::warn("with no classical group, such as X25519 or P-256, older clients and servers cannot connect");
    }
    warn_of(&warnings);
    output::bytes(&text)
}

fn warn_of(problems: &[Problem]) {
    for problem in problems {
        output::warn(format_args!("{problem}\n{}", problem.fix()));
    }
}

fn describe(problems: &[Problem]) -> Value {
    let object = |it: &Problem| json!({"reason": it.code(), "cause": it.to_string(), "fix": it.fix()});
    problems.iter().map(object).collect()
}
