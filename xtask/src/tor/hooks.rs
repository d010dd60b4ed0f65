//! Applies the table of edits in `tor/hooks.txt`, which explains its own syntax.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};

use super::c_source::{Code, only};

const INCLUDE: &str = "\n#include \"feature/hybrid/hybrid.h\"";

/// The new text of every file that `table` edits, by path. `read` gives a file's original text.
pub fn apply(table: &str, read: impl Fn(&str) -> Result<String>) -> Result<BTreeMap<String, String>> {
    let mut files = BTreeMap::new();
    let mut path = "";
    for (index, line) in table.lines().map(str::trim).enumerate() {
        let outcome = match line.strip_prefix("file ") {
            _ if line.is_empty() || line.starts_with('#') => continue,
            Some(next) => {
                path = next.trim();
                open(&mut files, path, &read)
            }
            None => files.get_mut(path).context("no file has been named").and_then(|text| edit(text, line)),
        };
        outcome.with_context(|| format!("line {} of hooks.txt, `{line}`, doesn't fit Tor's {path}", index + 1))?;
    }
    Ok(files)
}

fn open(files: &mut BTreeMap<String, String>, path: &str, read: impl Fn(&str) -> Result<String>) -> Result<()> {
    let mut text = read(path)?;
    if path.ends_with(".c") {
        text.insert_str(Code::new(&text).end_of_first_include()?, INCLUDE);
    }
    ensure!(files.insert(path.to_owned(), text).is_none(), "the file is named twice");
    Ok(())
}

fn edit(text: &mut String, line: &str) -> Result<()> {
    let (head, argument) = line.split_once(':').context("a colon is missing")?;
    let (verb, name) = head.split_once(' ').unwrap_or((head, ""));
    let (name, argument, code) = (name.trim(), argument.trim(), Code::new(text));
    match verb {
        "first" => text.insert_str(code.body(name)?.start, &format!("\n  {argument}")),
        "last" => text.insert_str(code.body(name)?.end, &format!("\n  {argument}")),
        "append" => text.push_str(&format!("\n{argument}\n")),
        "define" => {
            let value = code.macro_value(name)?;
            let new = argument.replace('$', text[value.clone()].trim());
            text.replace_range(value, &format!(" {new}"));
        }
        "in" | "every" => {
            let (old, new) = argument.split_once(" -> ").context("an arrow is missing")?;
            let uses = code.uses(old, code.body(name)?);
            if verb == "in" || uses.is_empty() {
                only(uses.clone(), &format!("uses of {old} in {name}"))?;
            }
            for start in uses.into_iter().rev() {
                let end = start + old.len();
                match new.strip_suffix("...)") {
                    Some(call) => text.replace_range(start..code.arguments_after(end).context("not a call")?, call),
                    None => text.replace_range(start..end, new),
                }
            }
        }
        _ => bail!("`{verb}` is no kind of edit"),
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    const SOURCE: &str = r#"
#include "a.h"
#define SIZE "4"
static int run(int n);
struct job_t {
  int n;
};
/* run() {
} */
static int
run(int n)
{
  note("step('\"') é"); // step(0)
  return step (n) + rest(rest(n)) + steps;
}
"#;

    fn apply(edits: &str) -> Result<String, String> {
        let files = super::apply(&format!("file a.c\n{edits}"), |_| Ok(SOURCE.into()));
        files.map(|files| files["a.c"].clone()).map_err(|error| format!("{error:#}"))
    }

    #[test]
    fn edits_pass_over_comments_literals_prototypes_and_longer_names() {
        let edits = "first run: enter();\r\n\r\nlast job_t: int m;\ndefine SIZE: $ \"2\"\n\
                     in run: step -> leap(1, ...)\nevery run: rest -> nap\nappend: int z;";
        let expected = SOURCE
            .replace("\"a.h\"", &format!("\"a.h\"{}", super::INCLUDE))
            .replace("\"4\"", "\"4\" \"2\"")
            .replace("  int n;", "  int n;\n  int m;")
            .replace("  note", "  enter();\n  note")
            .replace("step (n) + rest(rest(n))", "leap(1, n) + nap(nap(n))");
        assert_eq!(apply(edits).unwrap(), expected + "\nint z;\n");
    }

    #[test]
    fn an_edit_that_does_not_fit_names_its_line_and_the_cause() {
        for (edit, cause) in [
            ("first walk: enter();", "0 definitions of walk"),
            ("define WIDTH: 3", "0 definitions of WIDTH"),
            ("in run: rest -> nap", "2 uses of rest in run"),
            ("every run: hop -> nap", "0 uses of hop in run"),
            ("in run: steps -> leap(1, ...)", "not a call"),
            ("swap run: a", "no kind of edit"),
        ] {
            let error = apply(edit).unwrap_err();
            assert!(error.contains("line 2 of hooks.txt") && error.contains(cause), "{error}");
        }
    }
}
