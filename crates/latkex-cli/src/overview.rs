//! The commands in `latkex --help`, grouped by who needs them. clap has only one heading for them all.

use clap::Command;

const GROUPS: [(&str, &[&str]); 4] = [
    ("For operators", &["openssl", "status", "probe", "serve"]),
    ("For programmers", &["handshake", "list", "key", "bench", "exchange"]),
    ("For researchers", &["estimate", "papers"]),
    ("For packagers", &["completions", "man"]),
];

pub fn add(program: Command) -> Command {
    let groups = String::from_iter(GROUPS.map(|(heading, names)| group(&program, heading, names)));
    let options = heading(&program, "Options");
    program.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{groups}{options}{{options}}{{after-help}}"
    ))
}

fn group(program: &Command, title: &str, names: &[&str]) -> String {
    let style = program.get_styles().get_literal();
    let mut text = heading(program, title);
    // Only Linux has them all.
    for command in names.iter().filter_map(|name| program.find_subcommand(name)) {
        let about = command.get_about().unwrap_or_default();
        text += &format!("  {style}{:13}{style:#}{about}\n", command.get_name());
    }
    text + "\n"
}

fn heading(program: &Command, title: &str) -> String {
    let style = program.get_styles().get_header();
    format!("{style}{title}:{style:#}\n")
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_help_lists_every_command_once() {
        let help = crate::interface().render_long_help().to_string();
        for command in crate::interface().get_subcommands() {
            let start = format!("  {:13}", command.get_name());
            assert_eq!(help.lines().filter(|line| line.starts_with(&start)).count(), 1, "{start} in:\n{help}");
        }
    }
}
