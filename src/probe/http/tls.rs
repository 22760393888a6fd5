//! Trust in a development server's own certificate, or in the authority that signed it.

use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_name};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
};

use crate::probe::Fault;

pub fn trusting(ca_file: &Path, provider: Arc<CryptoProvider>) -> Result<ClientConfig, Fault> {
    let certificates: Vec<CertificateDer> = CertificateDer::pem_file_iter(ca_file)
        .and_then(Iterator::collect)
        .map_err(unusable)?;
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(certificates.iter().cloned());
    let chains =
        WebPkiServerVerifier::builder_with_provider(Arc::new(roots), Arc::clone(&provider))
            .build()
            .map_err(|_| unusable("it holds no certificate in PEM form"))?;
    let verifier = Arc::new(Verifier {
        certificates,
        chains,
    });
    Ok(ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .map_err(unusable)?
        .dangerous()
        .with_custom_certificate_verifier(verifier)
        .with_no_client_auth())
}

fn unusable(cause: impl Display) -> Fault {
    Fault::blocked(format!("`devServer.caFile` cannot be used: {cause}"))
}

pub fn describe(problem: &CertificateError) -> String {
    match problem {
        CertificateError::UnknownIssuer => "its issuer is unknown".into(),
        CertificateError::Other(cause) => format!("it may be self-signed ({cause})"),
        other => other.to_string(),
    }
}

/// `openssl req -x509` marks a certificate as an authority, and rustls refuses such a one from a
/// server. curl accepts it if it is itself trusted, and so does this.
#[derive(Debug)]
struct Verifier {
    certificates: Vec<CertificateDer<'static>>,
    chains: Arc<WebPkiServerVerifier>,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        own: &CertificateDer,
        chain: &[CertificateDer],
        name: &ServerName,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        match self.chains.verify_server_cert(own, chain, name, ocsp, now) {
            // Its dates have been checked by then, and its name has not.
            Err(Error::InvalidCertificate(CertificateError::Other(_)))
                if self.certificates.iter().any(|trusted| trusted == own) =>
            {
                verify_server_name(&ParsedCertificate::try_from(own)?, name)?;
                Ok(ServerCertVerified::assertion())
            }
            verified => verified,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        own: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.chains.verify_tls12_signature(message, own, signed)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        own: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.chains.verify_tls13_signature(message, own, signed)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.chains.supported_verify_schemes()
    }
}
