//! A verifier that notes what is wrong with a certificate, and lets the handshake go on.

use std::sync::{Arc, OnceLock};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};

/// More than we can verify, so that no kind of certificate ends a handshake: ECDSA, RSA-PSS, PKCS #1, EdDSA, ML-DSA.
pub(crate) const SIGNATURE_SCHEMES: [u16; 18] = [
    0x0403, 0x0503, 0x0603, 0x0804, 0x0805, 0x0806, 0x0809, 0x080a, 0x080b, 0x0401, 0x0501, 0x0601, 0x0201, 0x0807,
    0x0808, 0x0904, 0x0905, 0x0906,
];

#[derive(Debug)]
pub(crate) struct Inspector {
    /// `None` once an earlier handshake has checked this server's certificate.
    roots: Option<Arc<RootCertStore>>,
    algorithms: WebPkiSupportedAlgorithms,
    problem: OnceLock<String>,
}

impl Inspector {
    pub(crate) fn new(roots: Option<Arc<RootCertStore>>, algorithms: WebPkiSupportedAlgorithms) -> Self {
        Self { roots, algorithms, problem: OnceLock::new() }
    }

    /// The first thing that was wrong.
    pub(crate) fn problem(&self) -> Option<String> {
        self.problem.get().cloned()
    }

    fn inspect<T>(&self, check: impl FnOnce(&RootCertStore) -> Result<T, Error>) {
        if let Some(Err(error)) = self.roots.as_deref().map(check) {
            self.problem.get_or_init(|| describe(&error));
        }
    }
}

fn describe(error: &Error) -> String {
    use CertificateError::*;
    let Error::InvalidCertificate(error) = error else { return format!("cannot be checked ({error})") };
    match error {
        UnknownIssuer => "not signed by a trusted authority".into(),
        Expired | ExpiredContext { .. } => "expired".into(),
        NotValidYet | NotValidYetContext { .. } => "not valid yet".into(),
        NotValidForName | NotValidForNameContext { .. } => "issued for another name".into(),
        BadSignature => "a signature is wrong".into(),
        BadEncoding => "malformed".into(),
        Other(cause) if cause.to_string() == "CaUsedAsEndEntity" => "self-signed, or an authority's own".into(),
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
        self.inspect(|_| verify_tls12_signature(message, certificate, signature, &self.algorithms));
        Ok(HandshakeSignatureValid::assertion())
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.inspect(|_| verify_tls13_signature(message, certificate, signature, &self.algorithms));
        Ok(HandshakeSignatureValid::assertion())
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        SIGNATURE_SCHEMES.map(SignatureScheme::from).to_vec()
    }
}
