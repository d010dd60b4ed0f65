//! The web server that curl fetches from.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::Arc;
use std::{fs, thread};

use anyhow::Result;

pub const PAGE: &str = "Hello from the far end of the circuit.\n";

/// Serves [`PAGE`] at `/`, and 10 MB of random bytes at `/file`, until the program ends.
pub struct WebServer {
    pub port: u16,
    pub file: Arc<Vec<u8>>,
}

impl WebServer {
    pub fn start() -> Result<Self> {
        let mut file = vec![0; 10_000_000];
        fs::File::open("/dev/urandom")?.read_exact(&mut file)?;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let server = Self { port: listener.local_addr()?.port(), file: Arc::new(file) };
        let file = server.file.clone();
        thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let file = file.clone();
                thread::spawn(move || answer(socket, &file));
            }
        });
        Ok(server)
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }
}

fn answer(mut socket: TcpStream, file: &[u8]) -> io::Result<()> {
    let head: Vec<_> = BufReader::new(&socket).lines().map_while(Result::ok).take_while(|l| !l.is_empty()).collect();
    let body = if head.first().is_some_and(|line| line.starts_with("GET /file ")) { file } else { PAGE.as_bytes() };
    write!(socket, "HTTP/1.0 200 OK\r\nContent-Length: {}\r\n\r\n", body.len())?;
    socket.write_all(body)
}
