//! Probing one target, or many at once.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Duration;

use rustls::RootCertStore;
use rustls::pki_types::ServerName;

use crate::attempt::Server;
use crate::diagnosis::{self, Cause};
use crate::{Reason, Report, StartTls, Target, link};

/// A day: as good as no limit, and safe to do arithmetic on.
const MAX_TIMEOUT: Duration = Duration::from_secs(86_400);

/// How to probe. Start from [`Options::default`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The limit for a name's look-up, and for each connection from start to end; 5 seconds by default. All of a
    /// target's connections together may take six times as long.
    pub timeout: Duration,
    /// How many targets [`Prober::probe_all`] works on at once, with one connection each; 128 by default.
    pub concurrency: usize,
    /// The name to ask every server for, in place of the target's host.
    pub server_name: Option<ServerName<'static>>,
    /// The protocol to speak before TLS, unless a target's URL names one.
    pub starttls: Option<StartTls>,
    /// The authorities to check certificates against, in place of the system's.
    pub roots: Option<RootCertStore>,
}

impl Default for Options {
    fn default() -> Self {
        Self { timeout: Duration::from_secs(5), concurrency: 128, server_name: None, starttls: None, roots: None }
    }
}

/// Probes servers. It blocks the thread that calls it.
#[derive(Debug)]
pub struct Prober {
    options: Options,
    roots: Arc<RootCertStore>,
}

impl Prober {
    /// Loads the system's authorities, unless `options` brings its own.
    pub fn new(mut options: Options) -> Self {
        let roots = options.roots.take().unwrap_or_else(|| {
            let mut roots = RootCertStore::empty();
            roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
            roots
        });
        options.timeout = options.timeout.min(MAX_TIMEOUT);
        Self { options, roots: roots.into() }
    }

    /// Probes one target. Whatever goes wrong is in the report.
    pub fn probe(&self, target: &Target) -> Report {
        let mut report = Report { target: target.text.clone(), ..Report::default() };
        let finding = self.locate(target).and_then(|mut server| {
            let finding = diagnosis::diagnose(&mut server, &mut report);
            (report.address, report.certificate_problem) = (server.address, server.certificate_problem);
            finding
        });
        report.conclude(finding);
        report
    }

    /// Probes many targets at once, and calls `progress` as each is done. The reports are in the order of `targets`.
    pub fn probe_all(&self, targets: &[Target], progress: impl Fn(&Report) + Sync) -> Vec<Report> {
        let reports: Vec<OnceLock<Report>> = targets.iter().map(|_| OnceLock::new()).collect();
        let next = AtomicUsize::new(0);
        let work = || {
            loop {
                let index = next.fetch_add(1, Ordering::Relaxed);
                let Some(target) = targets.get(index) else { return };
                progress(reports[index].get_or_init(|| self.probe(target)));
            }
        };
        thread::scope(|scope| {
            for _ in 1..self.options.concurrency.min(targets.len()) {
                // If the system has no more threads to give, fewer do the work.
                let _ = thread::Builder::new().spawn_scoped(scope, work);
            }
            work();
        });
        reports.into_iter().filter_map(OnceLock::into_inner).collect()
    }

    fn locate(&self, target: &Target) -> Result<Server, Cause> {
        let Options { timeout, server_name, .. } = &self.options;
        let place = target.place.as_ref().map_err(|cause| (Reason::BadTarget, format!("Not a target: {cause}.")))?;
        let starttls = place.starttls.or(self.options.starttls);
        let port = place.port.or(starttls.map(StartTls::usual_port)).unwrap_or(443);
        let addresses = link::resolve(place, port, *timeout).map_err(|fault| diagnosis::no_answer(&fault))?;
        let name = server_name.as_ref().unwrap_or(&place.host).clone();
        Ok(Server::new(addresses, name, starttls, self.roots.clone(), *timeout))
    }
}
