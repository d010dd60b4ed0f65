//! The examples that end each command's help.

use clap::Command;

/// Each command, and what to type. A test checks that none is missing, and that the program accepts them all.
const EXAMPLES: &[(&str, &[&str])] = &[
    ("", &["latkex handshake", "latkex probe example.com", "latkex help probe"]),
    ("handshake", &["latkex handshake", "latkex handshake x25519 bcns15 --certificate rsa"]),
    ("list", &["latkex list", "latkex list ML-KEM-768 --json"]),
    ("exchange", JOINED_EXCHANGE),
    ("exchange initiate", JOINED_EXCHANGE),
    ("exchange respond", &["latkex exchange respond ML-KEM-768 < public.hex"]),
    ("key", &[KEY_GENERATE, KEY_PUBLIC, KEY_SEAL, KEY_OPEN]),
    ("key generate", &[KEY_GENERATE, "latkex key generate ML-KEM-768 --der --out key.der"]),
    ("key public", &[KEY_PUBLIC]),
    ("key show", &["latkex key show key.pem", "latkex key show public.pem --json"]),
    ("key seal", &[KEY_SEAL]),
    ("key open", &[KEY_OPEN]),
    ("key encapsulate", &[KEY_ENCAPSULATE]),
    ("key decapsulate", &[KEY_DECAPSULATE]),
    ("bench", &["latkex bench", "latkex bench ML-KEM-768 newhope2016 --json"]),
    (
        "probe",
        &[
            "latkex probe example.com",
            "latkex probe --targets fleet.txt --csv > report.csv",
            "latkex probe --starttls smtp mail.example.com",
            "latkex probe --strict ssh://example.com ldap://ldap.example.com",
        ],
    ),
    ("serve", &["latkex serve", "latkex serve --listen 0.0.0.0:443 --cert fullchain.pem --key privkey.pem"]),
    ("openssl", &["latkex openssl enable --dry-run", "sudo latkex openssl enable", "latkex openssl check"]),
    ("openssl config", &["latkex openssl config > pq.cnf"]),
    ("openssl enable", &["latkex openssl enable --dry-run", "sudo latkex openssl enable"]),
    ("openssl disable", &["latkex openssl disable --dry-run", "sudo latkex openssl disable"]),
    ("openssl check", &["latkex openssl check --program curl", "latkex openssl check --config pq.cnf"]),
    ("status", &["latkex status", "sudo latkex status --connect --expect 443,993 --ignore 6379 --json"]),
    ("estimate", &["latkex estimate --plot schemes.svg", "latkex estimate ML-KEM-768 newhope2016 --model frodo"]),
    (
        "estimate security",
        &[
            "latkex estimate security --n 1024 --q 12289 --variance 8",
            "latkex estimate security --n 640 --q 2^15 --sigma 2.8 --samples 648 --model frodo",
            "latkex estimate security --n 1024 --q 2^26 --sigma 3.19 --secret ternary",
        ],
    ),
    ("estimate failure", &[FRODO_FAILURE, MODULE_FAILURE]),
    (
        "estimate failure frodo",
        &[FRODO_FAILURE, "latkex estimate failure frodo --n 352 --q 2^9 --bits 1 --table 88,61,20,3 --simulate 2000"],
    ),
    (
        "estimate failure frodokem",
        &["latkex estimate failure frodokem --n 1344 --q 2^16 --bits 4 --table 18286,14320,6876,2023,364,40,2"],
    ),
    ("estimate failure module", &[MODULE_FAILURE]),
    ("estimate failure newhope", &["latkex estimate failure newhope --k 12"]),
    ("estimate failure bcns", &["latkex estimate failure bcns", "latkex estimate failure bcns --q 2^16-1"]),
    (
        "estimate noise",
        &[
            "latkex estimate noise --variance 1.75 --bits 12 --order 100 --plot noise.svg",
            "latkex estimate noise --variance 1.25 --table 88,61,20,3 --order 25",
        ],
    ),
    (
        "estimate search",
        &[
            "latkex estimate search --quantum 128",
            "latkex estimate search --quantum 128 --random-bits 12 --model frodo --paper-draws",
        ],
    ),
    ("papers", &["latkex papers", "latkex papers frodo newhope --json", "latkex papers --markdown > papers.md"]),
    ("completions", &["latkex completions bash > ~/.local/share/bash-completion/completions/latkex"]),
    ("man", &["latkex man | man -l -", "latkex man --out-dir ~/.local/share/man/man1"]),
];

const JOINED_EXCHANGE: &[&str] = &[
    "mkfifo back",
    "latkex exchange initiate bcns15 --secret-file a < back | latkex exchange respond bcns15 --secret-file b > back",
    "cmp a b",
];
const KEY_GENERATE: &str = "latkex key generate --out key.pem";
const KEY_PUBLIC: &str = "latkex key public key.pem > public.pem";
const KEY_SEAL: &str = "latkex key seal public.pem --info notes-v1 --in notes.txt --out notes.sealed";
const KEY_OPEN: &str = "latkex key open key.pem --info notes-v1 < notes.sealed";
const KEY_ENCAPSULATE: &str = "latkex key encapsulate public.pem --ciphertext message.bin --secret sent.bin";
const KEY_DECAPSULATE: &str = "latkex key decapsulate key.pem --ciphertext message.bin --secret received.bin";
const FRODO_FAILURE: &str = "latkex estimate failure frodo --n 752 --q 2^15 --bits 4 --table 1206,919,406,104,15,1";
const MODULE_FAILURE: &str =
    "latkex estimate failure module --degree 256 --rank 3 --q 3329 --eta1 2 --eta2 2 --du 10 --dv 4";

/// Ends the help of `program`, and that of every command below it, with examples.
pub fn add(program: Command) -> Command {
    add_below(program, "")
}

fn add_below(mut command: Command, path: &str) -> Command {
    if let Some((_, lines)) = EXAMPLES.iter().find(|(name, _)| *name == path) {
        let earlier = command.get_after_help().map(|text| format!("{text}\n\n")).unwrap_or_default();
        command = command.after_help(format!("{earlier}Examples:\n  {}", lines.join("\n  ")));
    }
    command.mut_subcommands(|child| {
        let path = format!("{path} {}", child.get_name());
        add_below(child, path.trim_start())
    })
}

#[cfg(test)]
mod tests {
    use clap::error::ErrorKind;

    use super::*;

    fn assert_has_examples(command: &Command, path: &str) {
        let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        assert!(help.contains("Examples:") && help.contains(path), "{path}: {help}");
        for child in command.get_subcommands().filter(|child| !child.is_hide_set()) {
            assert_has_examples(child, &format!("{path} {}", child.get_name()));
        }
    }

    #[test]
    fn every_command_has_an_example_of_itself() {
        assert_has_examples(&crate::interface(), "latkex");
    }

    #[test]
    fn the_program_accepts_every_example() {
        let simple_commands =
            EXAMPLES.iter().flat_map(|(_, lines)| *lines).flat_map(|line| line.split(['|', '<', '>']));
        for text in simple_commands.map(|text| text.trim().trim_start_matches("sudo ")) {
            if text.starts_with("latkex ")
                && let Err(error) = crate::interface().try_get_matches_from(text.split(' '))
            {
                assert_eq!(error.kind(), ErrorKind::DisplayHelp, "{text}: {error}");
            }
        }
    }
}
