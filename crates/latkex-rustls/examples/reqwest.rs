//! A reqwest client: `cargo run -p latkex-rustls --example reqwest`.

#[path = "support/https.rs"]
mod https;
mod support;

use rustls::crypto::aws_lc_rs;

#[tokio::main(flavor = "current_thread")]
async fn main() -> support::Result<()> {
    let (url, roots) = https::start().await?;

    let mut config = latkex_rustls::client_config(aws_lc_rs::default_provider(), roots)?;
    // reqwest takes the config as it is, and adds neither roots nor ALPN. With its feature `http2`, put "h2" first.
    config.alpn_protocols = vec![b"http/1.1".to_vec()];
    let client = reqwest::Client::builder().tls_backend_preconfigured(config).no_proxy().build()?;

    // reqwest does not tell the group, so our server does.
    let exchange = client.get(url).send().await?.text().await?;
    assert_eq!(exchange, "X25519MLKEM768");
    println!("reqwest over {exchange}");
    Ok(())
}

#[test]
fn negotiates_the_hybrid() -> support::Result<()> {
    main()
}
