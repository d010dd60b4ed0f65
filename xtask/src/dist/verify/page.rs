//! The code that a Markdown page shows.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

pub struct Page {
    name: &'static str,
    text: String,
}

impl Page {
    pub fn read(repository: &Path, name: &'static str) -> Result<Self> {
        let text = fs::read_to_string(repository.join(name)).with_context(|| format!("cannot read {name}"))?;
        Ok(Self { name, text })
    }

    /// The first fenced block in `language` that holds `words`.
    pub fn block(&self, language: &str, words: &str) -> Result<&str> {
        let fenced = self.text.split("```").skip(1).step_by(2);
        let mut blocks = fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'));
        let found = blocks.find(|block| block.contains(words));
        found.with_context(|| format!("{} has no {language} block with `{words}`", self.name))
    }

    /// The commands of the first shell block that holds `words`, without their comments.
    pub fn commands(&self, words: &str) -> Result<Vec<&str>> {
        let lines = self.block("sh", words)?.lines().filter_map(|line| line.split('#').next());
        Ok(lines.flat_map(|line| line.split("&&")).map(str::trim).filter(|command| !command.is_empty()).collect())
    }

    /// The first shell command that holds `words`.
    pub fn command(&self, words: &str) -> Result<&str> {
        let found = self.commands(words)?.into_iter().find(|command| command.contains(words));
        found.with_context(|| format!("{} has `{words}` only in a comment", self.name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_come_from_shell_blocks_alone() {
        let text = "prose\n```rust\nlet b;\n```\n```sh\na 1 && b 2  # remark\n\nc\n```\n".into();
        let page = Page { name: "page", text };
        assert_eq!(page.commands("b").unwrap(), ["a 1", "b 2", "c"]);
        assert_eq!(page.command("b").unwrap(), "b 2");
        assert!(["prose", "let", "remark"].iter().all(|words| page.command(words).is_err()));
    }
}
