//! A server's certificate and key, and the rustls configuration around them.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use rustls::ServerConfig;
use rustls::crypto::{CryptoProvider, SupportedKxGroup, aws_lc_rs};
use rustls::pki_types::pem::{self, PemObject};
use rustls::pki_types::{CertificateDer, PrivateKeyDer, PrivatePkcs8KeyDer};
use rustls::server::NoServerSessionStorage;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use zeroize::Zeroizing;

use crate::outcome::{Context, Failure};

/// Far more than a bundle of every public CA takes.
const MAX_FILE_LEN: u64 = 8 << 20;

#[derive(Clone, Copy, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum KeyKind {
    /// ECDSA on P-256
    Ecdsa,
    /// RSA with 3072 bits
    Rsa,
}

pub struct Identity(Arc<CertifiedKey>);

impl Identity {
    /// A new self-signed certificate for `names`.
    pub fn generate(kind: KeyKind, names: Vec<String>) -> Result<Self, Failure> {
        let generate = || {
            let key = match kind {
                KeyKind::Ecdsa => rcgen::KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256),
                KeyKind::Rsa => rcgen::KeyPair::generate_rsa_for(&rcgen::PKCS_RSA_SHA256, rcgen::RsaKeySize::_3072),
            };
            let key = Zeroizing::new(key?);
            let mut subject = rcgen::CertificateParams::new(names)?;
            subject.distinguished_name.push(rcgen::DnType::CommonName, "latkex");
            let certificate = subject.self_signed(&*key)?;
            Ok::<_, rcgen::Error>((certificate.der().clone(), PrivatePkcs8KeyDer::from(key.serialize_der())))
        };
        let (certificate, key) = generate().context("cannot make a certificate")?;
        Self::new(vec![certificate], key.into()).context("cannot use the new certificate")
    }

    /// A chain and its key from PEM files, which may be the same file.
    pub fn load(chain_path: &Path, key_path: &Path) -> Result<Self, Failure> {
        let chain = read_certificates(chain_path)?;
        let key = PrivateKeyDer::from_pem_slice(read_pem(key_path)?.as_bytes())
            .map_err(|_| Failure::usage(format_args!("{} holds no unencrypted PEM private key", key_path.display())))?;
        Self::new(chain, key).map_err(|error| {
            let cause = match error {
                rustls::Error::InconsistentKeys(_) => "the key is not that of the first certificate".into(),
                other => other.to_string(),
            };
            Failure::usage(format_args!("cannot use {} with {}: {cause}", chain_path.display(), key_path.display()))
        })
    }

    fn new(chain: Vec<CertificateDer<'static>>, key: PrivateKeyDer<'static>) -> Result<Self, rustls::Error> {
        CertifiedKey::from_der(chain, key, &aws_lc_rs::default_provider()).map(Arc::new).map(Self)
    }

    pub fn certificate(&self) -> &CertificateDer<'static> {
        &self.0.cert[0]
    }

    /// A server that has only this group, and never resumes a session, so that every handshake is a full one.
    pub fn server_config(&self, group: &'static dyn SupportedKxGroup) -> Result<Arc<ServerConfig>, rustls::Error> {
        let builder = ServerConfig::builder_with_provider(provider(group)).with_safe_default_protocol_versions()?;
        let mut config =
            builder.with_no_client_auth().with_cert_resolver(Arc::new(SingleCertAndKey::from(self.0.clone())));
        config.session_storage = Arc::new(NoServerSessionStorage {});
        config.send_tls13_tickets = 0;
        Ok(config.into())
    }
}

/// aws-lc-rs for everything but the key exchange.
pub fn provider(group: &'static dyn SupportedKxGroup) -> Arc<CryptoProvider> {
    CryptoProvider { kx_groups: vec![group], ..aws_lc_rs::default_provider() }.into()
}

pub fn read_certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>, Failure> {
    let refusal = |cause| Failure::usage(format_args!("{} holds {cause}", path.display()));
    match CertificateDer::pem_slice_iter(read_pem(path)?.as_bytes()).collect::<Result<Vec<_>, pem::Error>>() {
        Ok(certificates) if certificates.is_empty() => Err(refusal("no PEM certificate")),
        Ok(certificates) => Ok(certificates),
        Err(_) => Err(refusal("a damaged PEM section")),
    }
}

fn read_pem(path: &Path) -> Result<Zeroizing<String>, Failure> {
    // Room for any key, so that growing leaves no copy of one behind.
    let mut bytes = Zeroizing::new(Vec::with_capacity(64 << 10));
    let read = File::open(path).and_then(|file| file.take(MAX_FILE_LEN + 1).read_to_end(&mut bytes));
    if read.context(format_args!("cannot read {}", path.display()))? as u64 > MAX_FILE_LEN {
        return Err(Failure::usage(format_args!("{} is larger than {} MiB", path.display(), MAX_FILE_LEN >> 20)));
    }
    let mut text = Zeroizing::new(encoding_rs::UTF_8.decode(&bytes).0.into_owned());
    // Files that were joined into one each bring their byte order mark.
    text.retain(|c| c != '\u{feff}');
    Ok(text)
}
