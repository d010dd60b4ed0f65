//! Named jobs: the tasks themselves, the interop suites and the benchmarks.

use anyhow::{Context, Result};

pub struct Task {
    pub name: &'static str,
    pub about: &'static str,
    /// Takes the arguments that follow the name.
    pub run: fn(&[String]) -> Result<()>,
}

pub fn find<'a>(tasks: &'a [Task], name: &str) -> Result<&'a Task> {
    tasks.iter().find(|task| task.name == name).with_context(|| format!("`{name}` is none of:\n{}", listing(tasks)))
}

pub fn asks_for_help(argument: &str) -> bool {
    matches!(argument, "help" | "--help" | "-h")
}

pub fn print_help(usage: &str, tasks: &[Task]) -> Result<()> {
    println!("Usage: {usage}\n\n{}", listing(tasks));
    Ok(())
}

fn listing(tasks: &[Task]) -> String {
    tasks.iter().map(|task| format!("  {:<14} {}", task.name, task.about)).collect::<Vec<_>>().join("\n")
}
