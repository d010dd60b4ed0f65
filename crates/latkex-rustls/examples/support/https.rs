//! A hyper server whose page is the name of the connection's key exchange.

use std::convert::Infallible;
use std::sync::Arc;

use hyper::Response;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use rustls::RootCertStore;
use rustls::crypto::aws_lc_rs;
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;

use crate::support::{Result, server_and_roots};

/// Starts the server on loopback, and returns its URL and the roots that trust it.
pub async fn start() -> Result<(String, RootCertStore)> {
    let (config, roots) = server_and_roots(latkex_rustls::provider(aws_lc_rs::default_provider()))?;
    let acceptor = TlsAcceptor::from(Arc::new(config));
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("https://{}/", listener.local_addr()?);
    tokio::spawn(async move {
        while let Ok((socket, _)) = listener.accept().await {
            tokio::spawn(answer(acceptor.clone(), socket));
        }
    });
    Ok((url, roots))
}

async fn answer(acceptor: TlsAcceptor, socket: TcpStream) -> Result<()> {
    let stream = acceptor.accept(socket).await?;
    let (_, connection) = stream.get_ref();
    let exchange = latkex_rustls::negotiated(connection).map_or("classical".into(), |kem| kem.to_string());
    let page = service_fn(|_| async { Ok::<_, Infallible>(Response::new(exchange.clone())) });
    Ok(http1::Builder::new().serve_connection(TokioIo::new(stream), page).await?)
}
