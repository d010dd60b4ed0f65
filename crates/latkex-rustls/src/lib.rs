//! The key exchanges of [`latkex`] as TLS 1.3 groups for [`rustls`], for clients and servers.
//!
//! This crate brings no crypto provider: it adds its groups to the one that you use.
//!
//! ```
//! use rustls::crypto::aws_lc_rs;
//!
//! # let roots = rustls::RootCertStore::empty();
//! // X25519MLKEM768 first, and the provider's classical groups for peers that lack it.
//! let config = latkex_rustls::client_config(aws_lc_rs::default_provider(), roots)?;
//! assert_eq!(config.crypto_provider().kx_groups[0].name(), rustls::NamedGroup::X25519MLKEM768);
//! # Ok::<(), rustls::Error>(())
//! ```
//!
//! A server gives [`provider`] to rustls's builder. Other groups are used only when named: see [`provider_with`] and
//! [`group`]. TLS falls back to a classical group without a word, so ask [`negotiated`] what a connection got, or rule
//! that out with [`post_quantum_only`].
//!
//! Each handshake has new keys and a new public parameter. Their randomness comes from the operating system, not from
//! the provider's `secure_random`. If either source reports a failure, the handshake ends with an error. AWS-LC, behind
//! rustls's default provider, reports none: it aborts the process when the system gives no randomness.
//!
//! A key share of the wrong length, with a forbidden coefficient or with a bad point gets the alert
//! `illegal_parameter`.

mod client;
mod exchange;
mod key_shares;
mod kind;

use std::sync::LazyLock;

use latkex::{Kem, Status};
use rustls::crypto::{CryptoProvider, SupportedKxGroup};
use rustls::{CommonState, NamedGroup};

pub use client::{client_config, client_config_with};
use exchange::Group;
pub use key_shares::KeyShares;
use kind::{is_classical, is_ours, is_post_quantum, scheme_of};

static GROUPS: LazyLock<Vec<Group>> = LazyLock::new(|| Kem::all().filter_map(Group::new).collect());

/// Puts the post-quantum groups of `base` ahead of its classical ones. If it has none, it gets X25519MLKEM768.
///
/// No group is lost, and a `base` that has post-quantum groups gains none, since they are somebody's choice. Ours takes
/// the place of its X25519MLKEM768.
///
/// If a hybrid is the only group beside classical ones, its curve leads those. A client's classical share is then the
/// curve half of its hybrid share, and costs no second key generation.
///
/// A client needs [`KeyShares`] as well, or it can stay classical. [`client_config`] gives it both.
pub fn provider(mut base: CryptoProvider) -> CryptoProvider {
    let default = group(&Kem::default()).expect("the default scheme is a TLS group");
    let groups = &mut base.kx_groups;
    groups.iter_mut().filter(|group| group.name() == default.name()).for_each(|group| *group = default);
    if !groups.iter().any(|&group| is_post_quantum(group)) {
        groups.insert(0, default);
    }

    let first_classical = groups.iter().position(|&group| is_classical(group)).unwrap_or(groups.len());
    groups[first_classical..].sort_by_key(|&group| !is_post_quantum(group));

    // Another classical share could make a server settle for it, where it would have asked for a later, better group.
    if let [first, others @ ..] = &mut groups[..]
        && others.iter().all(|&group| is_classical(group))
    {
        lead_with_curve_of(*first, others);
    }
    base
}

/// Makes the named schemes the post-quantum groups of `base`, in that order, ahead of its classical groups.
///
/// A rustls server prefers P-384, P-521 and X448 to every group that it doesn't know, which is all but the ML-KEM ones.
/// So if such a group is named, those curves are left out: they would silently win.
///
/// # Errors
///
/// If a name is unknown, or names a scheme that is no TLS group; or if there is no name at all.
pub fn provider_with(
    base: CryptoProvider,
    names: impl IntoIterator<Item = impl AsRef<str>>,
) -> Result<CryptoProvider, Error> {
    let mut groups: Vec<&'static dyn SupportedKxGroup> = Vec::new();
    for name in names {
        let kem = Kem::by_name(name.as_ref()).map_err(Error::Name)?;
        let refusal = if kem.status() == Status::Weak { Error::Weak } else { Error::NotAGroup };
        let named = group(&kem).ok_or_else(|| refusal(kem.name().to_owned()))?;
        if groups.iter().all(|earlier| earlier.name() != named.name()) {
            groups.push(named);
        }
    }
    let first = *groups.first().ok_or(Error::NoGroups)?;

    let any_unranked = groups.iter().any(|group| matches!(group.name(), NamedGroup::Unknown(_)));
    let would_win =
        |name| any_unranked && matches!(name, NamedGroup::secp384r1 | NamedGroup::secp521r1 | NamedGroup::X448);
    let mut others = base.kx_groups;
    others.retain(|group| Kem::by_tls_code(group.name().into()).is_none() && !would_win(group.name()));
    lead_with_curve_of(first, &mut others);
    groups.extend(others);
    Ok(CryptoProvider { kx_groups: groups, ..base })
}

/// Leaves `base` only the groups that are known to be post-quantum, and no cipher suite of TLS 1.2. A handshake is then
/// post-quantum, or fails.
///
/// Known are the six standard ML-KEM groups, from any provider, and the groups of this crate. If `base` has any of those,
/// it keeps them all and gains none. Otherwise it gets X25519MLKEM768.
///
/// ```
/// use rustls::crypto::aws_lc_rs;
///
/// let strict = latkex_rustls::post_quantum_only(aws_lc_rs::default_provider());
/// assert_eq!(strict.kx_groups.len(), 1);
///
/// let named = latkex_rustls::provider_with(aws_lc_rs::default_provider(), ["SecP384r1MLKEM1024", "MLKEM1024"])?;
/// assert_eq!(latkex_rustls::post_quantum_only(named).kx_groups.len(), 2);
/// # Ok::<(), latkex_rustls::Error>(())
/// ```
///
/// Early data (0-RTT), which rustls leaves off, comes before the exchange and is only as safe as the session that it
/// resumes. If you turn it on, share no session store with a config that allows classical groups.
pub fn post_quantum_only(base: CryptoProvider) -> CryptoProvider {
    let mut strict = with_our_groups(base);
    strict.kx_groups.retain(|&group| is_post_quantum(group));
    // Without a suite for it, rustls neither offers nor accepts TLS 1.2, whatever versions its builder is given.
    strict.cipher_suites.retain(|suite| suite.tls13().is_some());
    strict
}

/// A list that holds a group of ours was put in its order by somebody, and stays.
fn with_our_groups(base: CryptoProvider) -> CryptoProvider {
    if base.kx_groups.iter().any(|&group| is_ours(group)) { base } else { provider(base) }
}

/// A client sends a share for its first classical group, and the curve of its `first` hybrid gives one for nothing.
fn lead_with_curve_of(first: &dyn SupportedKxGroup, others: &mut [&'static dyn SupportedKxGroup]) {
    let hybrid = scheme_of(first).and_then(|kem| kem.hybrid());
    let free_share = hybrid.map(|hybrid| NamedGroup::from(hybrid.curve.tls_code()));
    others.sort_by_key(|group| Some(group.name()) != free_share);
}

/// The group for `kem`, to put in [`CryptoProvider::kx_groups`]. `None` if it has no code point, like X-Wing
/// and the weak schemes.
pub fn group(kem: &Kem) -> Option<&'static dyn SupportedKxGroup> {
    let name = NamedGroup::from(kem.tls_group()?.code);
    all_groups().find(|group| group.name() == name)
}

/// Every group of the catalogue, research schemes included. This is for tests and measurements.
pub fn all_groups() -> impl Iterator<Item = &'static dyn SupportedKxGroup> {
    GROUPS.iter().map(|group| group as _)
}

/// The post-quantum scheme that a connection negotiated. `None` means a classical group, an unknown one, or none yet.
pub fn negotiated(connection: &CommonState) -> Option<Kem> {
    scheme_of(connection.negotiated_key_exchange_group()?)
}

/// Why a name gives no group.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The catalogue has no such scheme.
    #[error(transparent)]
    Name(latkex::Error),
    /// The scheme of this name is sound, but not for TLS.
    #[error("{0} has no TLS code point, and so is no TLS group")]
    NotAGroup(String),
    /// The scheme of this name is for experiments only.
    #[error("{0} is too weak to be a TLS group")]
    Weak(String),
    /// The list is empty, which would leave only classical groups.
    #[error("no post-quantum group is named")]
    NoGroups,
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/rustls.md")]
struct Manual;
