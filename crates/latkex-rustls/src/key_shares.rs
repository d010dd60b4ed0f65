//! Which groups a client sends shares for.

use rustls::client::{KeyShareSelection, KeyShareSelector};
use rustls::crypto::SupportedKxGroup;

use crate::is_post_quantum;

/// Makes a client send shares for its first post-quantum group and its first classical group.
///
/// [`client_config`](crate::client_config) sets it. rustls's own choice has two faults:
///
/// - To a server that it has met, it sends only a share for the group of last time. Many servers settle for any share
///   that they get, so a client that met one before its upgrade stays classical.
/// - It takes the groups that it doesn't know for classical ones. A client that leads with one of those sends no
///   classical share, and pays a round trip at every classical server.
///
/// Set it yourself in a config that other code built:
///
/// ```
/// fn mend(config: &mut rustls::ClientConfig) {
///     config.kx_selector = &latkex_rustls::KeyShares;
/// }
/// ```
#[derive(Clone, Copy, Debug)]
pub struct KeyShares;

impl KeyShareSelector for KeyShares {
    fn select_key_shares(&self, hint: Option<usize>, groups: &[&'static dyn SupportedKxGroup]) -> KeyShareSelection {
        let first = |post_quantum| groups.iter().position(|group| is_post_quantum(group.name()) == post_quantum);
        // The hint is what this server chose last time. A classical one must not displace the post-quantum share: many
        // servers settle for any share that they get, so an upgraded one would stay classical.
        let hinted = |post_quantum| hint.filter(|&index| is_post_quantum(groups[index].name()) == post_quantum);
        [true, false]
            .into_iter()
            .filter_map(|post_quantum| hinted(post_quantum).or_else(|| first(post_quantum)))
            .fold(KeyShareSelection::new(), KeyShareSelection::with)
    }
}
