//! The plain-text openings of protocols that switch to TLS on request.

use std::io::{Read, Write};
use std::net::IpAddr;
use std::str::FromStr;

use crate::ParseError;
use crate::link::{Fault, Link, excerpt};

/// A protocol that starts in plain text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StartTls {
    /// RFC 3207.
    Smtp,
    /// RFC 9051, section 6.2.1.
    Imap,
    /// PostgreSQL's `SSLRequest`.
    Postgres,
}

impl FromStr for StartTls {
    type Err = ParseError;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name.to_ascii_lowercase().as_str() {
            "smtp" => Ok(Self::Smtp),
            "imap" => Ok(Self::Imap),
            "postgres" | "postgresql" => Ok(Self::Postgres),
            _ => Err(ParseError("the protocols are smtp, imap and postgres".into())),
        }
    }
}

impl StartTls {
    pub(crate) fn usual_port(self) -> u16 {
        match self {
            Self::Smtp => 25,
            Self::Imap => 143,
            Self::Postgres => 5432,
        }
    }

    /// Talks until the next byte is TLS.
    pub(crate) fn negotiate(self, link: &mut Link) -> Result<(), Fault> {
        match self {
            Self::Smtp => smtp(link),
            Self::Imap => imap(link),
            Self::Postgres => postgres(link),
        }?;
        link.restart_transcript();
        Ok(())
    }
}

fn smtp(link: &mut Link) -> Result<(), Fault> {
    smtp_reply(link, b"220", "the connection")?;
    let greeting = match link.local_ip()? {
        IpAddr::V4(address) => format!("EHLO [{address}]\r\n"),
        IpAddr::V6(address) => format!("EHLO [IPv6:{address}]\r\n"),
    };
    link.write_all(greeting.as_bytes())?;
    smtp_reply(link, b"250", "EHLO")?;
    link.write_all(b"STARTTLS\r\n")?;
    smtp_reply(link, b"220", "STARTTLS")
}

fn smtp_reply(link: &mut Link, code: &[u8], step: &str) -> Result<(), Fault> {
    loop {
        let line = read_line(link)?;
        match line.strip_prefix(code) {
            Some([b'-', ..]) => {}
            Some(_) => return Ok(()),
            // Codes from 400 mean "try later", which says nothing about TLS.
            None if line.starts_with(b"4") => return Err(Fault::Unreachable(answered(step, &line))),
            None => return Err(Fault::NotTls(answered(step, &line))),
        }
    }
}

fn imap(link: &mut Link) -> Result<(), Fault> {
    let expect = |line: Vec<u8>, start: &[u8], step| match line.to_ascii_uppercase().starts_with(start) {
        true => Ok(()),
        false => Err(Fault::NotTls(answered(step, &line))),
    };
    expect(read_line(link)?, b"* OK", "the connection")?;
    link.write_all(b"A STARTTLS\r\n")?;
    loop {
        let line = read_line(link)?;
        if !line.starts_with(b"* ") {
            return expect(line, b"A OK", "STARTTLS");
        }
    }
}

fn postgres(link: &mut Link) -> Result<(), Fault> {
    // The message's length, then the code 1234.5679 in place of a protocol version.
    link.write_all(&[0, 8, 1234, 5679].map(u16::to_be_bytes).concat())?;
    match read_byte(link)? {
        b'S' => Ok(()),
        b'N' => Err(Fault::NotTls("it has TLS turned off".into())),
        _ => Err(Fault::NotTls(answered("SSLRequest", link.received()))),
    }
}

fn read_line(link: &mut Link) -> Result<Vec<u8>, Fault> {
    let mut line = Vec::new();
    while line.last() != Some(&b'\n') {
        line.push(read_byte(link)?);
    }
    Ok(line)
}

fn read_byte(link: &mut Link) -> Result<u8, Fault> {
    let mut byte = [0];
    link.read_exact(&mut byte)?;
    Ok(byte[0])
}

fn answered(step: &str, line: &[u8]) -> String {
    format!("it answered {step} with {}", excerpt(line))
}
