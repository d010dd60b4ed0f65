//! `latkex key show`

use latkex::key_file::Key;
use serde::Serialize;

use super::input::KeyArgument;
use crate::outcome::Failure;
use crate::output::{self, Format};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    key: KeyArgument,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Report {
    scheme: String,
    status: String,
    secret: bool,
    form: String,
    encoding: String,
    fingerprint: String,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let file = args.key.to_describe()?;
    let public = file.key.public_key();
    let report = Report {
        scheme: public.kem().to_string(),
        status: public.kem().status().to_string(),
        secret: matches!(file.key, Key::Secret(_)),
        form: file.form.to_string(),
        encoding: file.encoding.to_string(),
        fingerprint: base16ct::lower::encode_string(&public.fingerprint()),
    };
    if args.format.json {
        return output::json(&report);
    }
    let Report { scheme, status, secret, form, encoding, fingerprint } = report;
    let kind = if secret { "secret" } else { "public" };
    let lines = [
        format!("Scheme       {scheme} ({status})"),
        format!("Key          {kind}"),
        format!("Form         {form}, in {encoding}"),
        format!("Fingerprint  {fingerprint} (SHA-256 of the public key)"),
    ];
    output::line(lines.join("\n"))
}
