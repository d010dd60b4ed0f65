//! A hyper client and server: `cargo run -p latkex-rustls --example hyper`. The server is in `support/https.rs`.

#[path = "support/https.rs"]
mod https;
mod support;

use http_body_util::BodyExt;
use hyper_rustls::HttpsConnectorBuilder;
use hyper_util::client::legacy::Client;
use hyper_util::rt::TokioExecutor;
use rustls::crypto::aws_lc_rs;

#[tokio::main(flavor = "current_thread")]
async fn main() -> support::Result<()> {
    let (url, roots) = https::start().await?;

    // Leave ALPN empty: hyper-rustls insists on that, and chooses it from the versions of HTTP that are enabled.
    let config = latkex_rustls::client_config(aws_lc_rs::default_provider(), roots)?;
    let connector = HttpsConnectorBuilder::new().with_tls_config(config).https_only().enable_http1().build();
    let client: Client<_, String> = Client::builder(TokioExecutor::new()).build(connector);

    let page = client.get(url.parse()?).await?.into_body().collect().await?.to_bytes();
    let exchange = str::from_utf8(&page)?;
    assert_eq!(exchange, "X25519MLKEM768");
    println!("hyper over {exchange}");
    Ok(())
}

#[test]
fn negotiates_the_hybrid() -> support::Result<()> {
    main()
}
