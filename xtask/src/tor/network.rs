//! A private Tor network on loopback.

use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::time::Duration;
use std::{fs, thread};

use anyhow::{Context, Result, ensure};

use super::build::Programs;
use crate::tools::net::free_port;
use crate::tools::process::{Guard, Run};

pub const PATIENCE: Duration = Duration::from_secs(120);

const COMMON: &str = "
TestingTorNetwork 1
UseDefaultFallbackDirs 0
ShutdownWaitLength 0
GeoIPFile /dev/null
GeoIPv6File /dev/null
SafeLogging 0
ProtocolWarnings 1
FetchDirInfoEarly 1
";

const RELAY: &str = "
Address 127.0.0.1
SocksPort 0
ContactInfo none
AssumeReachable 1
ServerDNSDetectHijacking 0
";

const EXIT: &str = "
ExitRelay 1
ExitPolicy accept 127.0.0.0/8:*
ExitPolicy accept *:*
";

const AUTHORITY: &str = "
AuthoritativeDirectory 1
V3AuthoritativeDirectory 1
TestingV3AuthInitialVotingInterval 5
TestingV3AuthInitialVoteDelay 2
TestingV3AuthInitialDistDelay 2
V3AuthVotingInterval 20
V3AuthVoteDelay 2
V3AuthDistDelay 2
TestingDirAuthVoteGuard *
TestingDirAuthVoteExit *
TestingDirAuthVoteHSDir *
";

/// Stands in for the authority until it has keys. Without any such line, Tor would use the public authorities.
const NO_AUTHORITY: &str = "DirAuthority none orport=1 no-v2 v3ident=1111111111111111111111111111111111111111 \
                            127.0.0.1:1 2222222222222222222222222222222222222222";

#[derive(Clone, Copy, PartialEq)]
pub enum Build {
    Patched,
    Stock,
}

/// A running Tor, which stops when dropped.
pub struct Tor {
    pub name: String,
    pub folder: PathBuf,
    pub build: Build,
    process: Guard,
}

impl Tor {
    pub fn log(&self) -> String {
        fs::read_to_string(self.folder.join("log")).unwrap_or_default()
    }

    /// Waits for a line of the log that holds `text`, and returns it from there on.
    pub fn wait_for(&mut self, text: &str) -> Result<String> {
        self.wait_for_file("log", |log| log.find(text).and_then(|at| log[at..].lines().next()).map(String::from))
            .with_context(|| format!("{} never logged `{text}`", self.name))
    }

    pub fn wait_for_file<T>(&mut self, name: &str, ready: impl Fn(&str) -> Option<T>) -> Result<T> {
        let path = self.folder.join(name);
        self.process.wait_until(PATIENCE, |_| ready(&fs::read_to_string(&path).ok()?))
    }
}

pub struct Network<'a> {
    /// The first is also the directory authority.
    pub relays: Vec<Tor>,
    site: Site<'a>,
}

impl<'a> Network<'a> {
    /// Starts a relay of each build, and waits for a consensus that lists them all.
    pub fn start(programs: &'a Programs, folder: &Path, builds: &[Build]) -> Result<Self> {
        Self::with_exits(programs, folder, builds, builds.len())
    }

    /// Like [`Network::start`], but only the first `exits` relays are exits.
    pub fn with_exits(programs: &'a Programs, folder: &Path, builds: &[Build], exits: usize) -> Result<Self> {
        let mut site = Site { programs, folder: folder.to_owned(), authority: NO_AUTHORITY.into() };
        fs::create_dir_all(folder)?;
        fs::write(folder.join("resolv.conf"), "nameserver 127.0.0.1\n")?;
        let name = |index: usize| format!("{}{index}", if builds[index] == Build::Stock { "stock" } else { "relay" });
        let mut ports = Vec::new();
        let mut settings = Vec::new();
        for index in 0..builds.len() {
            ports.push(free_port()?);
            let (name, port, resolv) = (name(index), ports[index], folder.join("resolv.conf"));
            let own = format!("Nickname {name}\nORPort 127.0.0.1:{port} IPv4Only\nServerDNSResolvConfFile {resolv:?}");
            settings.push(own + RELAY + if index < exits { EXIT } else { "ExitRelay 0\n" });
        }

        // Keys come first, so that every relay is up in time for the first vote.
        thread::scope(|scope| {
            let make_keys =
                |index| site.command(&name(index), Build::Stock, &settings[index])?.arg("--list-fingerprint").read();
            let threads: Vec<_> = (0..builds.len()).map(|index| scope.spawn(move || make_keys(index))).collect();
            threads.into_iter().try_for_each(|thread| thread.join().expect("no panic").map(drop))
        })?;
        let directory = format!("127.0.0.1:{}", free_port()?);
        site.appoint_authority(&name(0), ports[0], &directory)?;
        settings[0] += &format!("DirPort {directory}{AUTHORITY}");

        let mut relays = Vec::new();
        for (index, &build) in builds.iter().enumerate() {
            relays.push(site.start(&name(index), build, &settings[index])?);
            relays[0].wait_for("Bootstrapped 0%")?;
        }
        // Clients may ask any relay for the directory, so every relay must have all of it.
        for relay in &mut relays {
            let lists_all = |consensus: &str| (consensus.matches("\nr ").count() == builds.len()).then_some(());
            relay.wait_for_file("cached-microdesc-consensus", lists_all).context("the network did not form")?;
        }
        Ok(Self { relays, site })
    }

    pub fn start_tor(&self, name: &str, build: Build, settings: &str) -> Result<Tor> {
        self.site.start(name, build, settings)
    }

    pub fn relays_of(&self, build: Build) -> impl Iterator<Item = &Tor> {
        self.relays.iter().filter(move |relay| relay.build == build)
    }

    /// Fails if a relay has died, or if any relay or client, past or present, has logged a bug.
    pub fn check_health(&mut self) -> Result<usize> {
        for relay in &mut self.relays {
            ensure!(relay.process.child.try_wait()?.is_none(), "{} has died:\n{}", relay.name, relay.process.log());
        }
        let logs = fs::read_dir(&self.site.folder)?.flatten().map(|entry| entry.path().join("log"));
        let logs: Vec<_> = logs.filter(|log| log.exists()).collect();
        for log in &logs {
            let text = fs::read_to_string(log)?;
            let bug = text.lines().find(|line| line.contains("Bug:"));
            ensure!(bug.is_none(), "{} holds: {}", log.display(), bug.unwrap_or_default());
        }
        Ok(logs.len())
    }
}

/// What every Tor of one network shares.
struct Site<'a> {
    programs: &'a Programs,
    folder: PathBuf,
    authority: String,
}

impl Site<'_> {
    fn command(&self, name: &str, build: Build, settings: &str) -> Result<Command> {
        super::namespace::ensure_only_loopback()?;
        let folder = self.folder.join(name);
        fs::create_dir_all(&folder)?;
        let (authority, owner, torrc) = (&self.authority, process::id(), folder.join("torrc"));
        let own = format!("DataDirectory {folder:?}\n__OwningControllerProcess {owner}\n{authority}");
        // A relative path, because this option takes no quoted one.
        fs::write(&torrc, format!("{own}\nLog [handshake]info [*]notice file log{COMMON}{settings}\n"))?;

        let program = if build == Build::Stock { self.programs.stock("tor") } else { self.programs.patched() };
        let mut tor = Command::new(program);
        tor.args(["--defaults-torrc", "/dev/null", "--hush", "-f"]).arg(torrc);
        tor.current_dir(folder).env("OPENSSL_CONF", "/dev/null");
        Ok(tor)
    }

    fn start(&self, name: &str, build: Build, settings: &str) -> Result<Tor> {
        let process = self.command(name, build, settings)?.start()?;
        Ok(Tor { name: name.into(), folder: self.folder.join(name), build, process })
    }

    fn appoint_authority(&mut self, name: &str, port: u16, directory: &str) -> Result<()> {
        let folder = self.folder.join(name);
        let passphrase = folder.join("empty-passphrase");
        fs::write(&passphrase, "\n")?;
        Command::new(self.programs.stock("tor-gencert"))
            .args(["--create-identity-key", "--passphrase-fd", "0", "-m", "12", "-a", directory])
            .stdin(fs::File::open(passphrase)?)
            .current_dir(folder.join("keys"))
            .read()?;

        let word_after = |file: &str, label: &str| -> Result<String> {
            let text = fs::read_to_string(folder.join(file))?;
            let word = text.split_whitespace().skip_while(|word| *word != label).nth(1);
            Ok(word.with_context(|| format!("{file} holds no fingerprint"))?.into())
        };
        let (v3, id) = (word_after("keys/authority_certificate", "fingerprint")?, word_after("fingerprint", name)?);
        self.authority = format!("DirAuthority {name} orport={port} no-v2 v3ident={v3} {directory} {id}");
        Ok(())
    }
}
