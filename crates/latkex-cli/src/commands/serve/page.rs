//! The page that a visitor sees.

use latkex::{Kem, Status};
use latkex_probe::Group;

use super::tls::Visitor;

pub fn render(visitor: &Visitor) -> String {
    let (class, headline) = match visitor.post_quantum {
        true => ("yes", "This connection is post-quantum"),
        false => ("no", "This connection is not post-quantum"),
    };
    let size = format!(
        "{} bytes: {} from you, {} from the server",
        visitor.handshake_bytes, visitor.client_bytes, visitor.server_bytes
    );
    let facts = [
        ("Key exchange", visitor.group.to_string()),
        ("Handshake size", size),
        ("Extra round trip", if visitor.retried { "yes, for another key share" } else { "no" }.into()),
        ("Protocol", visitor.tls_version.into()),
        ("Cipher suite", visitor.cipher_suite.into()),
        ("Groups you offered", visitor.offered.join(", ")),
        ("Name you asked for", visitor.server_name.clone().unwrap_or("none".into())),
    ];
    format!(
        include_str!("page.html"),
        style = include_str!("page.css"),
        class = class,
        headline = headline,
        explanation = escape(&explain(visitor)),
        facts = facts.map(|(term, value)| format!("<dt>{term}</dt><dd>{}</dd>", escape(&value))).join("\n"),
    )
}

fn explain(visitor: &Visitor) -> String {
    let group = visitor.group;
    let Some(kem) = Kem::by_tls_code(group.code()) else {
        let is_post_quantum = |name: &String| name.parse().is_ok_and(Group::is_post_quantum);
        let cause = match visitor.offered.iter().any(is_post_quantum) {
            _ if visitor.tls_version != "TLS 1.3" => "Post-quantum groups need TLS 1.3, which your client did not use.",
            true => "Your client offered a post-quantum group, but this server is not set to choose it.",
            false => "Your client, or a proxy on the way, offered no post-quantum group.",
        };
        return format!("Its keys come from {group}, so a quantum computer could one day decrypt a recording. {cause}");
    };
    let caution = match kem.strength() {
        Some(strength) if kem.status() == Status::Research => {
            format!(" It is a research scheme, with {} bits of quantum security.", strength.quantum_bits)
        }
        _ => String::new(),
    };
    format!("Its keys come from {group}, which is built to keep a recording safe from quantum computers.{caution}")
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_visitor_sent_stays_text() {
        let page = render(&Visitor {
            group: Group::X25519,
            post_quantum: false,
            tls_version: "TLS 1.3",
            cipher_suite: "",
            client_bytes: 1,
            server_bytes: 2,
            handshake_bytes: 3,
            retried: false,
            offered: Vec::new(),
            server_name: Some("<script>&".into()),
        });
        assert!(page.contains("<dd>&lt;script&gt;&amp;</dd>") && !page.contains("<script"));
    }
}
