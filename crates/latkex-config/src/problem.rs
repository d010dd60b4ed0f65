//! The reasons why a host stays classical or a file is left alone, each with its fix.

use std::path::PathBuf;

use crate::files::module::MODULE_NAME;
use crate::groups::BROWSERS_GROUP;
use crate::groups::list::MOST_GROUPS;

/// A diagnosis. It displays as the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message says what its variant and its fields mean")]
pub enum Problem {
    #[error("{0} is too old: providers need OpenSSL 3.0")]
    OpenSslTooOld(String),
    #[error("{0} does not use the system's libssl: {1}")]
    ProgramWithoutLibssl(PathBuf, &'static str),
    #[error("OpenSSL refuses the configuration: {0}")]
    BadConfig(String),
    #[error("the file is not safe to edit: {0}")]
    Unclear(String),
    #[error("OpenSSL's default provider is off")]
    DefaultProviderOff,
    #[error("the configuration does not load the latkex provider")]
    ProviderNotConfigured,
    #[error("the latkex provider is listed but not activated")]
    ProviderNotActivated { section: String },
    #[error("the module {MODULE_NAME} is not in {}", folders.join(" or "))]
    NoModule { folders: Vec<String> },
    #[error("the module {0} is missing")]
    ModuleMissing(PathBuf),
    #[error("the module {0} is not loadable: {1}")]
    ModuleNotLoadable(PathBuf, String),
    #[error("users other than root can write to {0}, and so replace a module that root's programs load")]
    ModuleReplaceable(PathBuf),
    #[error("services cannot read the module: {0} is closed to other users")]
    ModuleUnreadable(PathBuf),
    #[error("TLS 1.3 is off, and only it has post-quantum groups")]
    Tls13Off,
    #[error("OpenSSL refuses the group list `{0}`, and ignores all of it")]
    BadGroupList(String),
    #[error("the provider is loaded, but OpenSSL will not use {0}")]
    GroupUnavailable(String),
    #[error("{0} is not listed in `Groups`{remark}", remark = remark_on(.0))]
    GroupNotListed(String),
    #[error("{0} is not first in `Groups`, so this host's clients stay classical")]
    GroupNotFirst(String),
    #[error("the test handshake failed: {0}")]
    HandshakeFailed(String),
    #[error("with post-quantum groups listed, TLS 1.2 fails {0}")]
    Tls12Broken(String),
    #[error("the latkex block overrides {0}")]
    SettingOverridden(String),
    #[error("{0} has no effect, since other settings use the sections that latkex linked")]
    RivalSections(String),
    #[error(
        "the group list is worse than this OpenSSL's default: a post-quantum group has no tier (`/`) above the \
         classical ones, so servers stay classical with a client that offers it but sends a classical key share"
    )]
    WorseThanStock,
    #[error("if the module goes missing, {0}")]
    NeedsModule(String),
    #[error(
        "the group list has {0} entries, and the limit is {MOST_GROUPS}: a longer list corrupts the memory of OpenSSL \
         before 3.0.14, 3.1.6 and 3.2.2"
    )]
    TooManyGroups(usize),
    #[error("services that are not root cannot read the configuration: the mode of {0} closes it to other users")]
    ConfigUnreadable(PathBuf),
    #[error("{0} cannot be replaced: {1}")]
    NotReplaceable(PathBuf, &'static str),
    #[error("other settings depend on the latkex block, and all TLS would fail without it: {0}")]
    NeedsBlock(String),
    #[error("because of the latkex block, programs on OpenSSL 1.x that read this file {0}")]
    HarmsOpenSsl1(String),
    #[error("the group list ends post-quantum key exchange for {0}")]
    Downgrade(String),
    #[error(
        "services would fail, since their settings name groups that OpenSSL would no longer know:\n  {}",
        .0.join("\n  ")
    )]
    GroupsInUse(Vec<String>),
    #[error(
        "services may name groups that OpenSSL would no longer know, in what could not be read:\n  {}",
        first_few(.0)
    )]
    SettingsUnread(Vec<String>),
}

impl Problem {
    /// A stable name for scripts, such as `module-missing`.
    pub fn code(&self) -> &'static str {
        match self {
            Self::OpenSslTooOld(_) => "openssl-too-old",
            Self::ProgramWithoutLibssl(..) => "program-without-libssl",
            Self::BadConfig(_) => "bad-config",
            Self::Unclear(_) => "unclear",
            Self::DefaultProviderOff => "default-provider-off",
            Self::ProviderNotConfigured => "provider-not-configured",
            Self::ProviderNotActivated { .. } => "provider-not-activated",
            Self::NoModule { .. } | Self::ModuleMissing(_) => "module-missing",
            Self::ModuleNotLoadable(..) => "module-not-loadable",
            Self::ModuleReplaceable(_) => "module-replaceable",
            Self::ModuleUnreadable(_) => "module-unreadable",
            Self::Tls13Off => "tls13-off",
            Self::BadGroupList(_) => "bad-group-list",
            Self::GroupUnavailable(_) => "group-unavailable",
            Self::GroupNotListed(_) => "group-not-listed",
            Self::GroupNotFirst(_) => "group-not-first",
            Self::HandshakeFailed(_) => "handshake-failed",
            Self::Tls12Broken(_) => "tls12-broken",
            Self::SettingOverridden(_) => "setting-overridden",
            Self::RivalSections(_) => "rival-sections",
            Self::WorseThanStock => "worse-than-stock",
            Self::NeedsModule(_) => "needs-module",
            Self::TooManyGroups(_) => "too-many-groups",
            Self::ConfigUnreadable(_) => "config-unreadable",
            Self::NotReplaceable(..) => "not-replaceable",
            Self::NeedsBlock(_) => "needs-block",
            Self::HarmsOpenSsl1(_) => "harms-openssl-1",
            Self::Downgrade(_) => "downgrade",
            Self::GroupsInUse(_) => "groups-in-use",
            Self::SettingsUnread(_) => "settings-unread",
        }
    }

    /// What to do about it.
    pub fn fix(&self) -> String {
        match self {
            Self::OpenSslTooOld(_) => "Upgrade to a system with OpenSSL 3.0 or later.".into(),
            Self::ProgramWithoutLibssl(..) => {
                "Use the program's own TLS settings, or a build of it that links the system's OpenSSL.".into()
            }
            Self::BadConfig(_) | Self::HandshakeFailed(_) => "Correct the setting that OpenSSL complains of.".into(),
            Self::Unclear(_) => "Edit the file by hand; `latkex openssl config` prints the settings involved.".into(),
            Self::DefaultProviderOff => "Unless that is policy (as with FIPS), add `default = default_sect` to the \
                providers section, and a section [default_sect] with `activate = 1`."
                .into(),
            Self::ProviderNotConfigured | Self::GroupNotFirst(_) => "Run `latkex openssl enable`.".into(),
            Self::ProviderNotActivated { section } => format!("Add `activate = 1` to [{section}]."),
            Self::NoModule { .. } => format!(
                "Install the latkex .deb, or run `cargo build --release --package latkex-openssl` in the source tree \
                 and pass `--module target/release/{MODULE_NAME}`."
            ),
            Self::ModuleMissing(_) | Self::ModuleNotLoadable(..) => format!(
                "Put a {MODULE_NAME} built for this system there, or name one with `latkex openssl enable --module`."
            ),
            Self::ModuleReplaceable(_) | Self::ModuleUnreadable(_) => format!(
                "Install the latkex .deb, or copy the module with \
                 `install -o root -g root -m 644 MODULE /usr/lib/{MODULE_NAME}` and name the copy with `--module`."
            ),
            Self::Tls13Off => "Remove the `MaxProtocol` or `Protocol` setting that excludes TLSv1.3.".into(),
            Self::BadGroupList(_) => "Correct the list. Before OpenSSL 3.5, names are case-sensitive and `*` and `/` \
                are errors; so is `?` before 3.3. If `latkex openssl enable` wrote it, run that again."
                .into(),
            Self::GroupUnavailable(_) => "Look for a `default_properties` that excludes the provider (as `fips=yes` \
                does), a security level above the group's strength, a `MinProtocol` above its versions, or an \
                OpenSSL or a module that lacks it."
                .into(),
            Self::GroupNotListed(group) => format!("Run `latkex openssl enable --groups {group}`."),
            Self::Tls12Broken(_) => "Upgrade OpenSSL or the latkex module. If no server here ever settles on TLS 1.2 \
                with a current client, `latkex openssl enable --force` goes ahead."
                .into(),
            Self::SettingOverridden(_) => "Run `latkex openssl enable` again, with the options that you gave it \
                before, or `latkex openssl disable`."
                .into(),
            Self::RivalSections(_) => "Move both sets of settings into the same section.".into(),
            Self::WorseThanStock | Self::HarmsOpenSsl1(_) => {
                "Run `latkex openssl enable` again, with the options that you gave it before; \
                or `latkex openssl config`, if that wrote the file."
                    .into()
            }
            Self::NeedsModule(_) => "If `latkex openssl enable` or `config` wrote the list, run that again. In a list \
                of your own, name only classical groups, and let `enable` add the others."
                .into(),
            Self::TooManyGroups(_) => format!("List at most {MOST_GROUPS} groups."),
            Self::ConfigUnreadable(path) => format!("Run `chmod o+rX` on {}.", path.display()),
            Self::NotReplaceable(..) => "Pass `--in-place` to write into the file itself, which is not atomic.".into(),
            Self::NeedsBlock(_) => "Correct the setting that OpenSSL complains of, or pass `--force`.".into(),
            Self::Downgrade(_) => "Run `latkex openssl enable` again. If that refuses, ask for fewer groups with \
                `--groups`, or accept the loss with `--force`."
                .into(),
            Self::GroupsInUse(_) => "Take those groups out of these settings and restart the services first. If none \
                of them gets its groups from this OpenSSL configuration, pass `--force`."
                .into(),
            Self::SettingsUnread(_) => "Run the command as root, as with sudo. If no service names a post-quantum \
                group there, pass `--force`."
                .into(),
        }
    }
}

fn remark_on(missing_group: &str) -> &'static str {
    if missing_group == BROWSERS_GROUP { ", and browsers offer no other post-quantum group" } else { "" }
}

fn first_few(paths: &[String]) -> String {
    const SHOWN: usize = 10;

    match paths.split_at_checked(SHOWN) {
        Some((shown, rest @ [_, ..])) => format!("{}\n  and {} more", shown.join("\n  "), rest.len()),
        _ => paths.join("\n  "),
    }
}
