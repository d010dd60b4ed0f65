//! What the probe reads from its user and from the network.

mod network;
mod targets;

use crate::Reached;
use crate::choices::Choices;

/// Targets and lists mean the same however they are written, and a server's first words are read as they were meant.
///
/// No target is ever looked up or contacted.
pub fn probe(bytes: &[u8]) -> Reached {
    let choices = &mut Choices(bytes);
    let checks = [
        targets::target,
        targets::secret,
        targets::list,
        targets::csv_file,
        network::server_hello,
        network::starttls,
        network::ssh,
    ];
    choices.pick(&checks)(choices)
}
