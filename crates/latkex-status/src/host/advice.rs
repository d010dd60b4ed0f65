//! What a row means, and what to do about it.

use latkex_probe::{KeyExchange, RECIPES, Reason, Report};

use super::connect::Visit;
use super::process::{Process, Restart};
use super::restart::RestartRisk;
use super::sockets::Transport;
use super::{HostConfig, Listener};
use crate::known::{GroupSource, QUIC, SSH};
use crate::settings::Fault;

const FIRST_WITH_PROVIDERS: (u32, u32) = (3, 0);
const FIRST_WITH_ML_KEM: (u32, u32) = (3, 5);

const UNSEEN: &str =
    "Its process can't be seen from here: it is another user's, in another PID namespace, or the kernel.";
const UNSEEN_AT_RISK: &str = "The host's configuration fails its check, so a restart may turn it classical.";
const ELSEWHERE: &str = "It is in another network namespace, and is not connected to. Run `latkex status` in there, as \
                         with `nsenter --net --target PID`.";
const SHADOWED: &str = "Other listeners have this port on loopback, so run `latkex probe` on an outside address.";
const IGNORED: &str = "It is ignored, and was not connected to.";
const NOT_CHECKED: &str = "It was not checked. UDP is asked only beside a TLS listener, and only for HTTP/3.";
const CONFIG_FAILS: &str = "Its configuration now fails the check, so a restart or a reboot can turn it classical.";
const CONFIG_UNCHECKED: &str = "Its configuration was not checked, so a restart or a reboot may turn it classical.";
const CONFIG_FIRST: &str = "Fix OpenSSL's configuration before any restart.";
const UNEXPLAINED: &str = "It has not loaded the provider. Unless it has yet to use OpenSSL, see that it has no \
                           OPENSSL_CONF of its own, and that its user can read the configuration and the module.";
const FORWARDS: &str = "It only passes connections on, so any fix lies in the server behind it.";
const MAY_FORWARD: &str = "If it only passes this port's connections on, the fix lies in the server behind it.";
const REPLACED: &str = "A reload has replaced it, and it ends with its last connection.";

/// What a row means, and what to do about it, a sentence or two at a time.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Advice {
    /// What was seen.
    pub finding: Vec<String>,
    /// What to change, in order.
    pub steps: Vec<String>,
    /// How to make that take effect.
    pub restart: Option<String>,
}

impl Advice {
    fn note(&mut self, finding: impl Into<String>) {
        self.finding.push(finding.into());
    }

    fn step(&mut self, step: impl Into<String>) {
        let step = step.into();
        if !self.steps.contains(&step) {
            self.steps.push(step);
        }
    }
}

pub(super) fn on_config(host: &HostConfig) -> Advice {
    let mut advice = Advice { finding: host.faults(), ..Advice::default() };
    if let (Some(file), None) = (host.file(), &host.problem) {
        advice.finding.insert(0, format!("{} passes `latkex openssl check`.", file.display()));
    }
    advice.steps.extend(fix_for_config(host));
    advice.steps.extend(host.warnings.iter().map(|problem| problem.fix().to_string()));
    advice
}

pub(super) fn explain(
    process: Option<&Process>,
    listener: Option<&Listener>,
    risk: Option<RestartRisk>,
    host: &HostConfig,
) -> Advice {
    let mut advice = Advice::default();
    let report = listener.and_then(Listener::report);
    match listener.map(|listener| (&listener.visit, listener.is_elsewhere)) {
        Some((Some(Visit::Probed(report)), _)) => advice.note(report.finding()),
        Some((Some(Visit::Shadowed), _)) => advice.note(SHADOWED),
        Some((Some(Visit::Ignored), _)) => advice.note(IGNORED),
        Some((Some(Visit::NotChecked), _)) => advice.note(NOT_CHECKED),
        Some((None, true)) => advice.note(ELSEWHERE),
        Some((None, false)) | None => {}
    }
    let Some(process) = process else {
        // The probe's own advice is all there is for a process that we can't see.
        advice.note(UNSEEN);
        advice.steps.extend(report.map(Report::fix).unwrap_or_default());
        if risk.is_some() {
            advice.note(UNSEEN_AT_RISK);
            advice.step("Before any restart, run `latkex status` as root.");
        }
        return advice;
    };

    let is_unvisited_tcp =
        |listener: &Listener| listener.visit.is_none() && listener.socket.transport == Transport::Tcp;
    match report {
        Some(report) if report.post_quantum == Some(false) => fix_listener(&mut advice, process, report, host),
        _ if listener.is_none_or(is_unvisited_tcp) => fix_unvisited(&mut advice, process, listener.is_some(), host),
        _ => {}
    }
    if let Some(staleness) = staleness(process) {
        advice.note(staleness);
        advice.restart.get_or_insert_with(|| restart(process, false));
    }
    if let Some(risk) = risk {
        avert(&mut advice, process, risk, host);
    }
    advice
}

/// Puts the configuration before the restart.
fn avert(advice: &mut Advice, process: &Process, risk: RestartRisk, host: &HostConfig) {
    match risk {
        RestartRisk::ConfigFails => {
            advice.note(CONFIG_FAILS);
            fix_for_config(host).into_iter().for_each(|fix| advice.step(fix));
            advice.step(CONFIG_FIRST);
        }
        RestartRisk::ConfigUnchecked => {
            advice.note(CONFIG_UNCHECKED);
            let file = process.config.iter().map(|config| config.file.display());
            file.for_each(|file| advice.step(format!("Before any restart, run `latkex openssl check` on {file}.")));
        }
    }
    advice.restart = Some(restart(process, true));
}

fn fix_listener(advice: &mut Advice, process: &Process, report: &Report, host: &HostConfig) {
    if process.is_forwarder {
        return advice.note(FORWARDS);
    }
    let is_ssh = report.protocol == Some(SSH);
    let is_openssh = process.known.is_some_and(|known| known.schemes == [SSH]);
    // A program that answers in a protocol other than its own may be a relay too.
    if is_ssh != is_openssh || process.known.is_none_or(|known| known.may_forward) {
        advice.note(MAY_FORWARD);
    }
    // The rest of the probe's fix only sends its reader here.
    let probes_fix = report.fix().into_iter().take(1);
    let is_matter_of_groups = !matches!(report.reason, Some(Reason::LargeHello | Reason::Mixed | Reason::Cleartext));
    match (is_ssh, is_openssh) {
        _ if !is_matter_of_groups || report.protocol == Some(QUIC) => advice.steps.extend(probes_fix),
        (true, true) => {
            advice.step(setting(process, Fault::Groups));
            advice.restart = Some(restart(process, true));
        }
        (true, false) => advice.steps.extend(probes_fix),
        (false, true) => {}
        (false, false) => fix_tls(advice, process, report, host),
    }
}

/// Every step that a classical listener may need, so that one round of changes is enough.
fn fix_tls(advice: &mut Advice, process: &Process, report: &Report, host: &HostConfig) {
    if let Some(obstacle) = obstacle(process, &report.supported) {
        return advice.step(obstacle);
    }
    if report.reason != Some(Reason::NoPqGroup) {
        advice.steps.extend(report.fix().into_iter().take(1));
    }
    if report.reason == Some(Reason::NoTls13) {
        advice.step(setting(process, Fault::Tls13));
    }
    advice.steps.extend(fix_for_library(process, host));
    advice.step(setting(process, Fault::Groups));
    advice.steps.extend(config_in_doubt(process, host));
    advice.restart = Some(restart(process, true));
}

fn fix_unvisited(advice: &mut Advice, process: &Process, is_listener: bool, host: &HostConfig) {
    if process.is_forwarder {
        return advice.note(FORWARDS);
    }
    if process.restart == Restart::Replaced {
        return advice.note(REPLACED);
    }
    if process.known.is_none() && process.libraries.names().is_none() {
        return advice.note("No TLS library is loaded in it. It may have its own TLS, or none.");
    }
    if has_source(process, GroupSource::OtherStack) {
        return;
    }
    // Reading the code of each of a database's thousand workers would take long, and say nothing new.
    let obstacle = if is_listener { obstacle(process, &[]) } else { unreachable_library(process) };
    if let Some(obstacle) = obstacle {
        return advice.step(obstacle);
    }
    advice.steps.extend(fix_for_library(process, host));
    if is_listener && has_source(process, GroupSource::Itself) {
        advice.step(format!("By default it does not take OpenSSL's groups. {}", setting(process, Fault::Groups)));
    }
    advice.restart = (!advice.steps.is_empty()).then(|| restart(process, true));
}

fn fix_for_config(host: &HostConfig) -> Option<String> {
    let problem = host.problem.as_ref()?;
    Some(format!("The host's OpenSSL configuration fails its check: {problem}. {}", problem.fix()))
}

/// Why neither the provider nor a setting can help this process.
fn obstacle(process: &Process, supported: &[KeyExchange]) -> Option<String> {
    let code = || process.libraries.read_program(process.pid);
    let limit = process.known.and_then(|known| known.limit_in(&code()?, supported));
    limit.map(|limit| format!("{}. {}", limit.cause, limit.way_out)).or_else(|| unreachable_library(process))
}

/// Nothing in `/proc` shows that a program ends TLS itself, so how to rebuild one is left to the page.
fn unreachable_library(process: &Process) -> Option<String> {
    let libraries = &process.libraries;
    let cause = match (&libraries.libssl, &libraries.openssl, libraries.others().next()) {
        (Some(_), Some(openssl), _) if openssl.release < FIRST_WITH_PROVIDERS => {
            "OpenSSL before 3.0 can't load the provider".into()
        }
        (Some(_), ..) => return None,
        (None, _, Some(library)) => format!("It uses {library}, which latkex can't reach"),
        // A master that leaves TLS to its children, or a program with OpenSSL built in.
        (None, _, None) if process.known.is_some() => return None,
        (None, _, None) => "No TLS library is loaded in it, and latkex can't reach one that is built in".into(),
    };
    Some(format!("{cause}: see \"Other TLS libraries\" in {RECIPES}."))
}

/// What keeps the hybrid out of the process's OpenSSL, whatever the program's own settings.
fn fix_for_library(process: &Process, host: &HostConfig) -> Option<String> {
    let libraries = &process.libraries;
    let release = libraries.openssl.as_ref().map(|openssl| openssl.release);
    let lacks_hybrid = libraries.libssl.is_some()
        && libraries.provider.is_none()
        && release.is_none_or(|release| release < FIRST_WITH_ML_KEM);
    let reads_hosts_file = match &process.config {
        Some(config) => host.is(&config.file),
        // A master that leaves TLS to its children, as Postfix's does.
        None => libraries.libssl.is_none(),
    };

    if !reads_hosts_file {
        let file = process.config.as_ref().map_or("its own files".into(), |config| config.file.to_string_lossy());
        let fix = format!("It has not loaded the provider, and reads {file}. Run `latkex openssl enable` there.");
        return lacks_hybrid.then_some(fix);
    }
    let is_unexplained = lacks_hybrid && staleness(process).is_none();
    fix_for_config(host).or_else(|| is_unexplained.then(|| UNEXPLAINED.into()))
}

/// A file that has the provider loaded may still list the wrong groups, and only the host's has been checked.
fn config_in_doubt(process: &Process, host: &HostConfig) -> Option<String> {
    let config = process.config.as_ref()?;
    if config.is_assumed {
        return Some("It no longer shows its environment, so it is taken to read the host's OpenSSL file.".into());
    }
    let is_unchecked = process.libraries.provider.is_some() && !host.is(&config.file);
    is_unchecked.then(|| format!("It reads {}, so run `latkex openssl check` on that.", config.file.display()))
}

fn setting(process: &Process, fault: Fault) -> String {
    match process.known {
        Some(known) => known.advice(process.libraries.read_program(process.pid).as_ref(), fault),
        None => format!("Its own settings may override OpenSSL's: see \"Other programs\" in {RECIPES}."),
    }
}

fn staleness(process: &Process) -> Option<String> {
    let Restart::Needed(file) = &process.restart else { return None };
    let caveat = if reload_is_enough(process) { "" } else { ", and a reload does not read that again" };
    Some(format!("It started before {} changed{caveat}.", file.display()))
}

fn restart(process: &Process, follows_other_steps: bool) -> String {
    let (action, capitalised) = if reload_is_enough(process) { ("reload", "Reload") } else { ("restart", "Restart") };
    let verb = if follows_other_steps { format!("Then {action}") } else { capitalised.into() };
    // A name with anything else in it would need quoting in a shell.
    let is_plain = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.@:".contains(c));
    match process.unit.as_ref().filter(|unit| unit.is_system_service && is_plain(&unit.name)) {
        Some(unit) => format!("{verb} it: `systemctl {action} {}`.", unit.name),
        None => format!("{verb} it."),
    }
}

fn reload_is_enough(process: &Process) -> bool {
    process.known.is_some_and(|known| known.reload_starts_afresh)
}

fn has_source(process: &Process, source: GroupSource) -> bool {
    process.known.is_some_and(|known| known.source == source)
}
