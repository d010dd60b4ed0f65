//! One scheme has one figure: the catalogue, `latkex list` and the manual all give the estimator's.

use std::fs;
use std::path::Path;

use latkex::Kem;
use serde_json::Value;

use crate::program::*;

/// Each page's table, and the scheme of each of its columns.
const TABLES: [(&str, &[&str]); 6] = [
    ("bcns15", &["bcns15"]),
    ("frodo", &["frodo-challenge", "frodo-classical", "frodo-recommended", "frodo-paranoid"]),
    ("frodokem", &["FrodoKEM-640-AES", "FrodoKEM-976-AES", "FrodoKEM-1344-AES"]),
    ("ml-kem", &["ML-KEM-512", "ML-KEM-768", "ML-KEM-1024"]),
    ("newhope", &["newhope2015", "newhope2016"]),
    ("ntru", &["ees443ep1", "ees743ep1"]),
];

fn estimated(name: &str) -> Value {
    run(&["estimate", name, "--json"]).json(0)["schemes"][0].take()
}

/// The classical and the quantum figure, rounded down.
fn whole_bits(row: &Value) -> [u16; 2] {
    ["classical", "quantum"].map(|attacker| row[attacker].as_f64().unwrap() as u16)
}

/// A page, as one line.
fn page(path: &str) -> String {
    let text = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)).unwrap();
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_says(path: &str, text: &str) {
    assert!(page(path).contains(text), "{path} must say {text:?}");
}

#[test]
fn the_catalogue_and_its_list_give_the_estimators_figures() {
    let estimates = run(&["estimate", "--json"]).json(0);
    let list = run(&["list", "--json"]).json(0);
    for (index, kem) in Kem::all().enumerate() {
        let expected = whole_bits(&estimates["schemes"][index]);
        let strength = kem.strength().unwrap();
        assert_eq!([strength.classical_bits, strength.quantum_bits], expected, "{kem}");
        let listed = &list["schemes"][index];
        assert_eq!([&listed["classical_bits"], &listed["quantum_bits"]], expected, "{kem}");
    }
}

#[test]
fn the_scheme_pages_give_the_estimators_figures() {
    for (name, schemes) in TABLES {
        let path = format!("docs/schemes/{name}.md");
        let rows: Vec<Value> = schemes.iter().copied().map(estimated).collect();
        let strengths = rows.iter().map(whole_bits).map(|[classical, quantum]| format!(" {classical} / {quantum} |"));
        assert_says(&path, &format!("| Core-SVP, classical / quantum bits |{}", strengths.collect::<String>()));

        let failure = |row: &Value| {
            let bound = if row["failure_kind"] == "upper-bound" { "at most " } else { "" };
            let exponent = (-row["log2_failure"].as_f64()? * 10.0).floor() / 10.0;
            Some(format!(" {bound}2^−{exponent:.1} |"))
        };
        if let Some(failures) = rows.iter().map(failure).collect::<Option<String>>() {
            assert_says(&path, &format!("| Failure |{failures}"));
        }
    }
}

#[test]
fn the_weakest_research_schemes_are_warned_of_with_their_figures() {
    for name in ["bcns15", "ees443ep1"] {
        let [classical, quantum] = whole_bits(&estimated(name));
        assert_says("README.md", &format!("`{name}` has only {classical} classical and {quantum} quantum bits"));
        for command in ["list", "estimate"] {
            let printed = run(&[command, &format!("x25519_{name}")]).stdout;
            assert!(printed.contains(&format!("{name} falls far short")), "{printed}");
        }
    }
}

#[test]
fn frodokems_hybrids_are_not_shown_as_standards() {
    for (command, rows) in [("list", "schemes"), ("estimate", "schemes"), ("handshake", "groups")] {
        assert_eq!(run(&[command, "x25519_frodo640aes", "--json"]).json(0)[rows][0]["status"], "private");
        let printed = run(&[command, "x25519_frodo640aes", "X25519MLKEM768"]).stdout;
        let status = |name| printed.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().next());
        assert_eq!([status("x25519_frodo640aes"), status("X25519MLKEM768")], [Some("private"), Some("standard")]);
        assert!(printed.contains("are not standards"), "{printed}");
    }
    let listed = &run(&["list", "x25519_frodo640aes", "--json"]).json(0)["schemes"][0];
    assert!(listed["notes"][0].as_str().unwrap().contains("are not standards"));
}

#[test]
fn ntru_has_the_same_yardstick_and_its_claim_is_shown_as_one() {
    for (name, bits, claimed) in [("ees443ep1", [93, 85], [128, 128]), ("ees743ep1", [175, 159], [256, 128])] {
        assert_eq!(whole_bits(&estimated(name)), bits);
        for command in ["list", "estimate"] {
            let claim = &run(&[command, name, "--json"]).json(0)["schemes"][0]["claim"];
            assert_eq!([&claim["classical_bits"], &claim["quantum_bits"]], claimed);
            let printed = run(&[command, name]).stdout;
            assert!(printed.contains("designers' claim") && printed.contains("can only lower"), "{printed}");
        }
    }
}

#[test]
fn the_manuals_chart_is_todays() {
    const CHART: &str = "docs/images/estimate-schemes.svg";
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("chart.svg");
    assert_eq!(run(&["estimate", "--plot", path.to_str().unwrap()]).status, Some(0));
    assert!(page(CHART) == page(path.to_str().unwrap()), "run `latkex estimate --plot {CHART}`");
}
