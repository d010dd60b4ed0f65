//! A verifier that notes what is wrong with a certificate, and lets the handshake go on.

use std::sync::{Arc, OnceLock};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, Error, PeerMisbehaved, RootCertStore, SignatureScheme};

/// What both Chrome and Firefox verify: ECDSA on P-256 and P-384, RSA-PSS, and PKCS #1.
pub(super) const BROWSER_SIGNATURES: &[u16] = ALL_SIGNATURES.split_at(8).0;

/// Those, and then more than we can verify, so that no kind of certificate ends a handshake.
pub(super) const ALL_SIGNATURES: &[u16] = &[
    0x0403, 0x0503, 0x0804, 0x0805, 0x0806, 0x0401, 0x0501, 0x0601, // browsers'
    0x0603, 0x0809, 0x080a, 0x080b, 0x0807, 0x0808, 0x081a, 0x081b,
    0x081c, // P-521, RSA-PSS keys, EdDSA, Brainpool
    0x0904, 0x0905, 0x0906, // ML-DSA
    0x0201, 0x0203, 0x0402, 0x0202, // SHA-1 and DSA, before TLS 1.3
];

/// What keeps browsers from verifying a signature of this scheme, if anything does.
pub(super) fn browser_limit(scheme: u16) -> Option<String> {
    let (key, browser) = match scheme {
        0x0603 => ("on P-521", "Chrome"),
        0x0807 => ("Ed25519", "browsers"),
        0x0808 => ("Ed448", "browsers"),
        0x0809..=0x080b => ("restricted to RSA-PSS", "browsers"),
        0x081a..=0x081c => ("on a Brainpool curve", "browsers"),
        0x0904 => ("ML-DSA-44", "Firefox"),
        0x0905 => ("ML-DSA-65", "Firefox"),
        0x0906 => ("ML-DSA-87", "Firefox"),
        _ => return None,
    };
    Some(format!("its key is {key}, which {browser} cannot verify"))
}

/// What a handshake showed of the certificate.
#[derive(Clone)]
pub(super) struct Inspection {
    /// The first thing that was wrong.
    pub(super) problem: Option<String>,
    /// The scheme of the server's signature on the handshake.
    pub(super) signature: Option<u16>,
}

#[derive(Debug)]
pub(super) struct Inspector {
    /// `None` once an earlier handshake has checked this server's certificate.
    roots: Option<Arc<RootCertStore>>,
    algorithms: WebPkiSupportedAlgorithms,
    offered: &'static [u16],
    problem: OnceLock<String>,
    signature: OnceLock<u16>,
}

impl Inspector {
    pub(super) fn new(
        roots: Option<Arc<RootCertStore>>,
        algorithms: WebPkiSupportedAlgorithms,
        offered: &'static [u16],
    ) -> Self {
        Self { roots, algorithms, offered, problem: OnceLock::new(), signature: OnceLock::new() }
    }

    pub(super) fn inspection(&self) -> Inspection {
        Inspection { problem: self.problem.get().cloned(), signature: self.signature.get().copied() }
    }

    fn inspect<T>(&self, check: impl FnOnce(&RootCertStore) -> Result<T, Error>) {
        if let Some(Err(error)) = self.roots.as_deref().map(check) {
            self.problem.get_or_init(|| describe(&error));
        }
    }
}

fn describe(error: &Error) -> String {
    use CertificateError::*;
    const UNKNOWN_KIND: &str = "signed in a way that the probe cannot check";

    let error = match error {
        Error::InvalidCertificate(error) => error,
        // We offer more schemes than we can verify, so this one is not the server's fault.
        Error::PeerMisbehaved(PeerMisbehaved::SignedHandshakeWithUnadvertisedSigScheme) => return UNKNOWN_KIND.into(),
        other => return format!("cannot be checked ({other})"),
    };
    match error {
        UnknownIssuer => "not signed by a trusted CA".into(),
        Expired | ExpiredContext { .. } => "expired".into(),
        NotValidYet | NotValidYetContext { .. } => "not valid yet".into(),
        NotValidForName | NotValidForNameContext { .. } => "issued for another name".into(),
        BadSignature => "a signature is wrong".into(),
        UnsupportedSignatureAlgorithmContext { .. } | UnsupportedSignatureAlgorithmForPublicKeyContext { .. } => {
            UNKNOWN_KIND.into()
        }
        BadEncoding => "malformed".into(),
        Other(cause) if cause.to_string() == "CaUsedAsEndEntity" => "self-signed, or a CA's own".into(),
        Other(cause) => format!("not acceptable ({cause})"),
        other => format!("not acceptable ({other})"),
    }
}

impl ServerCertVerifier for Inspector {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        self.inspect(|roots| {
            let parsed = ParsedCertificate::try_from(certificate)?;
            verify_server_cert_signed_by_trust_anchor(&parsed, roots, intermediates, now, self.algorithms.all)?;
            verify_server_name(&parsed, name)
        });
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.signature.get_or_init(|| signature.scheme.into());
        self.inspect(|_| verify_tls12_signature(message, certificate, signature, &self.algorithms));
        Ok(HandshakeSignatureValid::assertion())
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.signature.get_or_init(|| signature.scheme.into());
        self.inspect(|_| verify_tls13_signature(message, certificate, signature, &self.algorithms));
        Ok(HandshakeSignatureValid::assertion())
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.offered.iter().copied().map(SignatureScheme::from).collect()
    }
}
