//! Which groups a client sends shares for.

use rustls::client::{KeyShareSelection, KeyShareSelector};
use rustls::crypto::SupportedKxGroup;

use crate::is_post_quantum;

/// Makes a client send shares for its first post-quantum group and its first classical group.
///
/// That is what rustls does by default, but it takes the groups that it doesn't know for classical ones. A client that
/// leads with one of those would send no classical share, and pay a round trip at every classical server.
///
/// ```
/// let base = rustls::crypto::aws_lc_rs::default_provider();
/// let provider = latkex_rustls::provider_with(base, ["SecP384r1MLKEM1024"])?;
/// let mut config = rustls::ClientConfig::builder_with_provider(provider.into())
///     .with_safe_default_protocol_versions()?
///     .with_root_certificates(rustls::RootCertStore::empty())
///     .with_no_client_auth();
/// config.kx_selector = &latkex_rustls::KeyShares;
/// # Ok::<(), Box<dyn std::error::Error>>(())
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
