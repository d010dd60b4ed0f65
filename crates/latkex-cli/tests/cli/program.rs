//! Running the program.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::thread;

use serde_json::Value;

pub fn latkex(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_latkex"));
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

#[derive(Debug, PartialEq)]
pub struct Ended {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

pub fn run(arguments: &[&str]) -> Ended {
    feed(arguments, b"")
}

pub fn feed(arguments: &[&str], input: impl AsRef<[u8]>) -> Ended {
    finish(latkex(arguments).spawn().unwrap(), input.as_ref())
}

/// Runs the program with an output that nobody reads.
pub fn run_into_closed_pipe(arguments: &[&str]) -> Ended {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    finish(latkex(arguments).stdout(writer).spawn().unwrap(), b"")
}

pub fn finish(mut child: Child, input: &[u8]) -> Ended {
    let mut stdin = child.stdin.take().unwrap();
    let output = thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap()
    });
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ended { status: output.status.code(), stdout, stderr }
}

/// The first line that a running program prints. It must wait before it prints more.
pub fn first_line(child: &mut Child) -> String {
    BufReader::new(child.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap()
}

impl Ended {
    #[track_caller]
    pub fn json(&self, status: i32) -> Value {
        assert_eq!(self.status, Some(status), "{self:#?}");
        serde_json::from_str(&self.stdout).unwrap()
    }

    #[track_caller]
    pub fn assert_failed(&self, status: i32, cause: &str) {
        assert!(self.status == Some(status) && self.stderr.contains(cause), "expected {status}, {cause:?}: {self:#?}");
    }
}

/// A `latkex serve` on a free port, which stops when dropped.
pub struct Site {
    child: Child,
    pub address: String,
}

impl Site {
    pub fn start(arguments: &[&str]) -> Self {
        Self::from(latkex(&["serve", "--port", "0"]).args(arguments))
    }

    pub fn from(command: &mut Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let address = first_line(&mut child).replace("https://", "").replace('/', "");
        Self { child, address }
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}
