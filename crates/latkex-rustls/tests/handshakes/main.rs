//! Whole handshakes in memory.

mod client_config;
mod groups;
mod pair;
mod post_quantum_only;
mod upgrade;
