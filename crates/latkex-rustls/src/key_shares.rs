//! Which groups a client sends shares for.

use rustls::client::{KeyShareSelection, KeyShareSelector, PostQuantumAndClassical};
use rustls::crypto::SupportedKxGroup;

use crate::kind::{is_classical, is_post_quantum};

/// Makes a client always send a post-quantum share, and a classical one where that can do no harm.
///
/// [`client_config`](crate::client_config) sets it. It sends the shares that rustls would, and makes up for two faults:
///
/// - To a server that it has met, rustls sends only a share for the group of last time. Many servers settle for any
///   share that they get, so a client that met one before its upgrade stays classical.
/// - rustls takes the groups that it doesn't know for classical ones. A client that leads with one of those sends no
///   classical share, and pays a round trip at every classical server.
///
/// The post-quantum share is for the post-quantum group that the server chose last time, or else for the first. A
/// classical share is added only when every better group has one, since a server could otherwise settle for it.
///
/// Set it yourself in a config that other code built:
///
/// ```
/// fn fix(config: &mut rustls::ClientConfig) {
///     config.kx_selector = &latkex_rustls::KeyShares;
/// }
/// ```
#[derive(Clone, Copy, Debug)]
pub struct KeyShares;

impl KeyShareSelector for KeyShares {
    fn select_key_shares(&self, hint: Option<usize>, groups: &[&'static dyn SupportedKxGroup]) -> KeyShareSelection {
        let mut shares = PostQuantumAndClassical.select_key_shares(hint, groups);

        // The hint is what this server chose last time.
        let hinted_or_first = |is_of_kind: fn(&dyn SupportedKxGroup) -> bool| {
            let is_of_kind = |index: &usize| is_of_kind(groups[*index]);
            hint.filter(is_of_kind).or_else(|| (0..groups.len()).find(is_of_kind))
        };
        if let Some(post_quantum) = hinted_or_first(is_post_quantum) {
            shares.insert(post_quantum);
        }

        // A server may settle for the first share that it can use. So a classical share of our own goes out only behind
        // one for every better group: otherwise it could stop the server from asking for that group.
        if let Some(classical) = hinted_or_first(is_classical) {
            let has_share = |index| shares.with(index) == shares;
            let mut better = (0..groups.len()).filter(|&index| !is_classical(groups[index]));
            if better.all(|index| has_share(index) && index < classical) {
                shares.insert(classical);
            }
        }
        shares
    }
}
