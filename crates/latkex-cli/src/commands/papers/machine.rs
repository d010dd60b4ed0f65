//! What our times were measured on.

use std::{env, fs};

use serde::Serialize;

#[derive(Serialize)]
pub struct Machine {
    /// Outside text.
    pub hardware: String,
    pub backend: &'static str,
    pub debug_build: bool,
}

impl Machine {
    pub fn new(given_name: Option<String>) -> Self {
        let given_name = given_name.map(|name| name.trim().to_owned()).filter(|name| !name.is_empty());
        let hardware = given_name.or_else(cpu_name).unwrap_or_else(|| format!("an unnamed {} CPU", env::consts::ARCH));
        Self { hardware, backend: latkex::backend(), debug_build: cfg!(debug_assertions) }
    }
}

/// Only Linux tells, and not on every architecture.
fn cpu_name() -> Option<String> {
    let cpu_info = fs::read_to_string("/proc/cpuinfo").ok()?;
    let (_, name) = cpu_info.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'))?;
    Some(name.trim().to_owned())
}
