//! `latkex openssl`

use std::env;
use std::path::{Path, PathBuf};

use latkex_config::{Edit, Error, Groups, OpenSsl, Problem, Report};
use serde_json::{Value, json};

use crate::outcome::{Context, Failure, Outcome, Verdict};
use crate::output::{self, Format, escape};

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
    /// TLS groups, separated by colons: the whole list for `config`, the ones to put first for `enable`, the ones to
    /// require for `check` [default: X25519MLKEM768]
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
    Enable(EditArgs),
    /// Undo `enable`, keeping any edits made since
    Disable(EditArgs),
    /// Prove by a handshake that a configuration is post-quantum, or name the cause and the cure
    Check {
        /// Test with the libssl that this program uses, if it uses one
        #[arg(long, value_name = "FILE", conflicts_with = "libssl")]
        program: Option<PathBuf>,
        #[command(flatten)]
        format: Format,
    },
    #[command(hide = true)]
    Worker,
}

#[derive(clap::Args)]
struct EditArgs {
    /// Show the change, and write nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    format: Format,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Problem(_) => Self::refused(error),
            Error::BadGroups(_) => Self::usage(error),
            _ => Self::unknown(error),
        }
    }
}

pub fn run(Args { action, options }: Args) -> Outcome {
    match action {
        Action::Config => print_config(&options)?,
        Action::Enable(args) => {
            let openssl = open(options.libssl.as_deref())?;
            finish(&openssl, &options.enable(&openssl)?, &args)?;
        }
        Action::Disable(args) => {
            let openssl = open(options.libssl.as_deref())?;
            finish(&openssl, &latkex_config::disable(&openssl, &options.config_file(&openssl))?, &args)?;
        }
        Action::Check { program, format } => return check(&options, program.as_deref(), format),
        Action::Worker => latkex_config::worker().context("cannot answer")?,
    }
    Ok(Verdict::Yes)
}

fn open(libssl: Option<&Path>) -> Result<OpenSsl, Error> {
    OpenSsl::new(&["openssl", "worker"], libssl)
}

impl Options {
    fn config_file(&self, openssl: &OpenSsl) -> PathBuf {
        let from_environment = env::var_os("OPENSSL_CONF").filter(|path| !path.is_empty()).map(PathBuf::from);
        self.config.clone().or(from_environment).unwrap_or_else(|| openssl.system_config())
    }

    fn enable(&self, openssl: &OpenSsl) -> Result<Edit, Error> {
        let module = latkex_config::find_module(self.module.as_deref(), Some(openssl))?;
        latkex_config::enable(openssl, &self.config_file(openssl), &module, &self.groups.clone().unwrap_or_default())
    }
}

fn print_config(options: &Options) -> Result<(), Failure> {
    let openssl = open(options.libssl.as_deref());
    if options.config.is_some() {
        return output::bytes(options.enable(&openssl?)?.contents());
    }
    // The file may be meant for another OpenSSL, so this host needs none.
    let module = latkex_config::find_module(options.module.as_deref(), openssl.as_ref().ok())?;
    if options.groups.as_ref().is_some_and(|groups| !groups.has_classical()) {
        output::warn("with no classical group, such as X25519 or P-256, older clients and servers cannot connect");
    }
    output::bytes(latkex_config::standalone(&module, options.groups.as_ref())?.as_bytes())
}

fn finish(openssl: &OpenSsl, edit: &Edit, args: &EditArgs) -> Result<(), Failure> {
    if !args.dry_run {
        edit.apply()?;
    }
    let (removed, added) = edit.difference();
    let path = edit.path().to_string_lossy();
    if args.format.json {
        output::json(&json!({
            "config": path, "changed": edit.changes_file(), "dry_run": args.dry_run,
            "negotiated": edit.negotiated(), "removed": removed, "added": added,
        }))?;
    } else {
        for (sign, lines) in [('-', &removed), ('+', &added)] {
            lines.iter().try_for_each(|line| output::line(format_args!("{sign} {}", escape(line))))?;
        }
        let state = match (edit.changes_file(), args.dry_run, edit.negotiated().is_some()) {
            (true, true, _) => "would change as shown; nothing was written",
            (true, false, true) => "latkex is enabled",
            (true, false, false) => "latkex is disabled",
            (false, _, true) => "latkex is enabled already; nothing changed",
            (false, _, false) => "latkex is not enabled; nothing changed",
        };
        output::line(format_args!("{}: {state}.", escape(&path)))?;
        if let Some(group) = edit.negotiated() {
            output::line(escape(&format!("A test handshake in {} negotiated {group}.", openssl.version())))?;
        }
    }
    if edit.changes_file() && !args.dry_run {
        output::note(if openssl.is_system_config(edit.path()) {
            "Restart nginx, Apache, HAProxy and any other server that uses OpenSSL; a reload is not enough.\n\
             Clients on this host that use OpenSSL, such as curl, change too, from their next start."
                .into()
        } else {
            format!(
                "Restart each server that runs with OPENSSL_CONF={path}; a reload is not enough.\n\
                 Clients on this host that read this file, such as curl, change too, from their next start."
            )
        });
    }
    Ok(())
}

fn check(options: &Options, program: Option<&Path>, format: Format) -> Outcome {
    let mut facts = Vec::new();
    let mut report = Report::default();
    match investigate(options, program, &mut facts) {
        Ok(found) => report = found,
        Err(Error::Problem(problem)) => report.problem = Some(problem),
        Err(error) => return Err(error.into()),
    }
    let passed = report.problem.is_none();
    facts.extend(report.module.as_deref().map(|module| ("module", shown(module))));
    facts.extend(report.negotiated.map(|group| ("negotiated", group)));

    if format.json {
        let describe =
            |problem: &Problem| json!({"reason": problem.code(), "cause": problem.to_string(), "cure": problem.cure()});
        let mut object = json!({
            "post_quantum": passed, "negotiated": null, "groups": report.groups,
            "problem": report.problem.as_ref().map(describe),
            "warnings": report.warnings.iter().map(describe).collect::<Value>(),
        });
        facts.into_iter().for_each(|(name, value)| object[name] = value.into());
        output::json(&object)?;
    } else {
        output::line(if passed { "Post-quantum: yes" } else { "Post-quantum: no" })?;
        facts.extend((!report.groups.is_empty()).then(|| ("groups", report.groups.join(":"))));
        facts.extend(
            report.problem.iter().flat_map(|problem| [("cause", problem.to_string()), ("cure", problem.cure())]),
        );
        facts.iter().try_for_each(|(name, value)| output::line(format_args!("  {name:<11} {}", escape(value))))?;
        report.warnings.iter().for_each(|problem| output::warn(format_args!("{problem}\n{}", problem.cure())));
        if passed && program.is_some() {
            output::note(
                "A group list in the program's own settings overrides this one; `latkex probe` tests it live.",
            );
        }
    }
    Ok(if passed { Verdict::Yes } else { Verdict::No })
}

/// Runs the check, and notes what it was run on.
fn investigate(options: &Options, program: Option<&Path>, facts: &mut Vec<(&str, String)>) -> Result<Report, Error> {
    facts.extend(program.map(|program| ("program", shown(program))));
    let libssl = program.map(latkex_config::libssl_of).transpose()?.or(options.libssl.clone());
    let openssl = open(libssl.as_deref())?;
    let whose = match libssl {
        Some(_) if !open(None).is_ok_and(|system| system.library() == openssl.library()) => "not the system's",
        _ => "the system's",
    };
    let config = options.config_file(&openssl);
    facts.extend([
        ("libssl", shown(openssl.library())),
        ("openssl", format!("{} ({whose})", openssl.version())),
        ("config", shown(&config)),
    ]);
    let report = latkex_config::check(&openssl, &config, options.groups.as_ref())?;
    if options.module.is_some() {
        let expected = latkex_config::find_module(options.module.as_deref(), None)?;
        if report.module.as_ref().is_some_and(|named| named.canonicalize().ok().as_ref() != Some(&expected)) {
            output::warn(format_args!("the configuration names another module than {}", expected.display()));
        }
    }
    Ok(report)
}

fn shown(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}
