//! `latkex papers`

use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::program::*;

/// One short run of all four papers serves every test of the JSON.
static REPORT: LazyLock<Value> = LazyLock::new(|| run(&["papers", "--rounds", "2", "--json"]).json(0));

fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// A table's paper and number, as "frodo 3".
fn label(table: &Value) -> String {
    format!("{} {}", text(&table["paper"]), text(&table["table"]))
}

fn labels(tables: &Value) -> Vec<String> {
    items(tables).iter().map(label).collect()
}

/// Every row, with a name such as "frodo 2: Paranoid".
fn rows() -> impl Iterator<Item = (String, &'static Value)> {
    items(&REPORT["tables"]).iter().flat_map(|table| {
        items(&table["rows"]).iter().map(move |row| (format!("{}: {}", label(table), text(&row["name"])), row))
    })
}

/// Our figures in a row, as they are shown.
fn ours(row_name: &str) -> Vec<&'static str> {
    let (_, row) = rows().find(|(name, _)| name == row_name).unwrap_or_else(|| panic!("no row {row_name}"));
    let computed = items(&row["figures"]).iter().filter(|figure| figure["timed"] == false);
    computed.filter_map(|figure| figure["ours"]["text"].as_str()).collect()
}

#[test]
fn every_table_is_there_or_names_what_repeats_it() {
    let expected = "bcns15 I, bcns15 II, bcns15 Section IV, frodo 1, frodo 2, frodo 3, frodo 4, frodo Section 7.1, \
                    newhope 1, newhope 2, newhope Section 3, newhope Section 4.3, newhope Section 7.1, tor 1.1, \
                    tor 5.1";
    assert_eq!(labels(&REPORT["tables"]).join(", "), expected);
    for table in items(&REPORT["tables"]) {
        assert!(!text(&table["title"]).is_empty() && !items(&table["rows"]).is_empty(), "{table}");
    }
    let left_out = ["bcns15 III", "frodo 5", "frodo Section 7.1", "newhope Section 5", "newhope Section 6"];
    assert_eq!(labels(&REPORT["left_out"]), left_out);
    for https in &items(&REPORT["left_out"])[..2] {
        assert!(text(&https["why"]).contains("cargo xtask bench tls"), "{https}");
    }
    for paper in ["bcns15", "frodo", "newhope", "tor"] {
        assert!(items(&REPORT["differences"]).iter().any(|difference| difference["paper"] == paper), "{paper}");
    }
    assert_eq!(REPORT["backend"], latkex::backend());
}

#[test]
fn a_figure_has_its_text_and_its_unrounded_value() {
    let (_, row) = rows().find(|(name, _)| name == "frodo 2: Recommended").unwrap();
    let bandwidth = json!({
        "name": "Bandwidth", "unit": "kB", "timed": false, "agrees": true, "replayed": null,
        "printed": {"text": "22.57", "value": 22.57},
        "ours": {"text": "22.57", "value": 22.568},
    });
    assert_eq!(row["figures"][4], bandwidth);
}

#[test]
fn ours_agree_with_the_published_values_except_where_a_note_says_why() {
    let mut differing = Vec::new();
    // A figure with a replay is left to the next test.
    for (name, row) in rows() {
        let figures: Vec<_> = items(&row["figures"]).iter().filter(|figure| figure["agrees"] == false).collect();
        assert!(figures.is_empty() || !items(&row["notes"]).is_empty(), "{name} has no note");
        let unexplained = figures.iter().filter(|figure| figure["replayed"].is_null());
        let columns: Vec<_> = unexplained.map(|figure| text(&figure["name"])).collect();
        if !columns.is_empty() {
            differing.push(format!("{name}: {}", columns.join(", ")));
        }
    }
    let expected = [
        "bcns15 Section IV: Classical security: Classical security",
        "bcns15 Section IV: Quantum security: Quantum security",
        "bcns15 Section IV: Failure: Failure",
        "bcns15 Section IV: Sampler's distance from the Gaussian: Sampler's distance from the Gaussian",
        "frodo 1: D4: ±1, ±5",
        "frodo 2: Recommended: Failure",
        "frodo 4: RSA-3072: A→B",
        "frodo 4: ECDH P-256: A→B, B→A",
        "frodo 4: BCNS15: Classical, Quantum",
        "frodo 4: NewHope (2016): Classical, Quantum",
        "frodo 4: NTRU ees743ep1: Classical, Quantum",
        "frodo 4: Frodo Recommended: A→B, B→A, Classical, Quantum",
        "frodo 4: Frodo Paranoid: A→B, B→A, Classical, Quantum",
        "tor 1.1: hybrid: Out, Back",
    ];
    assert_eq!(differing, expected);
}

#[test]
fn putting_a_papers_mistake_in_gives_its_published_value_exactly() {
    let mut replays = 0;
    for (name, row) in rows() {
        for figure in items(&row["figures"]).iter().filter(|figure| !figure["replayed"].is_null()) {
            assert_eq!(figure["replayed"]["text"], figure["printed"]["text"], "{name}: {figure}");
            replays += 1;
        }
    }
    let (frodo_noise, frodo_attacks, newhope_attacks) = (1, 2 * 2 + 4 * 8, 6 * 3);
    assert_eq!(replays, frodo_noise + frodo_attacks + newhope_attacks);
}

#[test]
fn where_a_published_value_is_wrong_ours_is_the_corrected_figure() {
    assert_eq!(ours("bcns15 Section IV: Quantum security"), ["78.5"]);
    assert_eq!(ours("bcns15 Section IV: Failure"), ["impossible"]);
    assert_eq!(ours("frodo 2: Recommended"), ["752", "15", "256", "-40.9", "22.57"]);
    assert_eq!(ours("frodo 3: Recommended, dual"), ["737", "485", "150", "137", "109", "144", "130", "103", "126"]);
    assert_eq!(ours("frodo 3: Paranoid, primal")[..8], ["793", "581", "179", "163", "129", "178", "162", "129"]);
    assert_eq!(ours("newhope 1: NewHope, dual, ε = 1/2"), ["1502", "403", "312"]);
    assert_eq!(ours("tor 1.1: hybrid"), ["699", "674"]);
}

#[test]
fn newhopes_divergence_failure_bound_and_sizes_come_out_as_published() {
    for (name, published, unrounded) in [
        ("3: Divergence of one draw", "1.00103", 1.0010302),
        ("3: Draws in an exchange", "5120", 5120.0),
        ("3: Divergence of an exchange", "≤ 195", 194.75),
        ("4.3: Chance of a large norm", "≤ -115.06", -115.07),
        ("4.3: Chance of a large error", "≤ -125.6", -125.69),
        ("4.3: Size of any other error", "≤ 9021", 9020.12),
        ("4.3: Failure", "≤ -110", -110.85),
        ("7.1: Alice's message", "2048", 2048.0),
        ("7.1: Bob's message", "2048", 2048.0),
    ] {
        let (_, row) = rows().find(|(found, _)| *found == format!("newhope Section {name}")).unwrap();
        let figure = &row["figures"][0];
        assert_eq!([&figure["printed"]["text"], &figure["ours"]["text"]], [published; 2], "{name}");
        assert!((figure["ours"]["value"].as_f64().unwrap() / unrounded - 1.0).abs() < 1e-4, "{figure}");
    }
}

#[test]
fn newhopes_tightest_failure_bound_is_that_of_estimate() {
    assert_eq!(ours("newhope Section 4.3: Failure with the best constants"), ["≤ -117"]);
    let (_, row) = rows().find(|(name, _)| name == "newhope Section 4.3: Failure by a direct bound").unwrap();
    let estimated = run(&["estimate", "newhope2015", "--json"]).json(0);
    assert_eq!(row["figures"][0]["ours"]["value"], estimated["schemes"][0]["log2_failure"]);
}

#[test]
fn the_long_help_names_every_json_field() {
    let help = run(&["papers", "--help"]).stdout;
    let words: Vec<_> = help.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
    let mut unvisited = vec![&*REPORT];
    while let Some(value) = unvisited.pop() {
        unvisited.extend(value.as_array().into_iter().flatten());
        for (field, inner) in value.as_object().into_iter().flatten() {
            assert!(words.contains(&field.as_str()), "{field} is not in\n{help}");
            unvisited.push(inner);
        }
    }
}

#[test]
fn a_lattice_has_the_catalogues_strength_up_to_the_length_of_the_secret() {
    for (row, scheme) in [
        ("BCNS15", "bcns15"),
        ("NewHope (2016)", "newhope2016"),
        ("NTRU ees743ep1", "ees743ep1"),
        ("Frodo Recommended", "frodo-recommended"),
        ("Frodo Paranoid", "frodo-paranoid"),
    ] {
        let kem = latkex::Kem::by_name(scheme).unwrap();
        let (strength, figures) = (kem.strength().unwrap(), ours(&format!("frodo 4: {row}")));
        let capped =
            [2, 3].map(|column| figures[column].parse::<u16>().unwrap().min(8 * kem.shared_secret_len() as u16));
        assert_eq!(capped, [strength.classical_bits, strength.quantum_bits], "{scheme}");
    }
}

#[test]
fn published_times_name_their_hardware_and_ours_are_measured() {
    for table in items(&REPORT["tables"]) {
        let figures = items(&table["rows"]).iter().flat_map(|row| items(&row["figures"]));
        let times: Vec<_> = figures.filter(|figure| figure["timed"] == true).collect();
        assert_eq!(table["printed_hardware"].is_string(), !times.is_empty(), "{}", label(table));
        for time in times.iter().filter(|time| time["ours"]["value"].is_number() && time["unit"] != "%") {
            assert!(time["ours"]["value"].as_f64().unwrap() > 0.0 && time["agrees"].is_null(), "{time}");
            assert!(time["unit"] == "ms" || time["unit"] == "µs", "we count no cycles: {time}");
            assert!(label(table) != "frodo 4" || time["ours"]["deviation"].is_number(), "{time}");
        }
    }
}

#[test]
fn cycles_are_converted_at_the_speed_of_the_papers_cpu() {
    let printed = |row_name: &str| {
        let (_, row) = rows().find(|(name, _)| name == row_name).unwrap();
        items(&row["figures"]).iter().map(|figure| text(&figure["printed"]["text"])).collect::<Vec<_>>()
    };
    assert_eq!(printed("bcns15 I: Sampling"), ["668000", "1042700", "386"]);
    assert_eq!(printed("newhope 2: NTT"), ["55532", "10948", "3.14"]);
}

#[test]
fn only_what_we_did_not_build_has_no_figure_of_ours() {
    let mut not_built = Vec::new();
    for (name, row) in rows() {
        let has_ours = items(&row["figures"]).iter().any(|figure| !figure["ours"].is_null());
        assert_eq!(row["built"], has_ours, "{name}");
        not_built.extend((!has_ours).then_some(name));
    }
    assert_eq!(not_built, ["frodo 4: SIDH", "tor 1.1: TAP", "tor 1.1: Ghosh–Kate"]);
}

#[test]
fn papers_come_once_each_in_the_order_given_however_spelled() {
    let report = run(&["papers", "TOR", " New-Hope", "tor", "--rounds", "2", "--json"]).json(0);
    let expected =
        "tor 1.1, tor 5.1, newhope 1, newhope 2, newhope Section 3, newhope Section 4.3, newhope Section 7.1";
    assert_eq!(labels(&report["tables"]).join(", "), expected);
}

#[test]
fn wrong_usage_is_refused_with_its_cause() {
    for name in ["kyber", "", "newhope2016"] {
        let ended = run(&["papers", "tor", name]);
        ended.assert_failed(2, "the papers are bcns15, frodo, newhope, tor");
        assert_eq!(ended.stdout, "");
    }
    run(&["papers", "--json", "--markdown"]).assert_failed(2, "cannot be used with");
    run(&["papers", "--rounds", "1"]).assert_failed(2, "not in 2..");
}

#[test]
fn text_marks_what_differs_and_what_is_not_ours() {
    let ended = run(&["papers", "tor", "--rounds", "2", "--hardware", "a\x1b[2Jb"]);
    assert_eq!((ended.status, ended.stderr.as_str()), (Some(0), ""));
    let words = ended.stdout.split_whitespace().collect::<Vec<_>>().join(" ");
    for expected in [
        r"Our times are from a\u{1b}[2Jb, with",
        "† The published times are from other hardware: an Intel Core i7-2640M",
        "TAP published † 186 148 258 682 233 1173 42 1 not built",
        "ours 84 64 ",
        "hybrid published † 693 673 661 306 218 1185 74 2 ours *699 *674 ",
        "2. The published sizes",
    ] {
        assert!(words.contains(expected), "{expected} in\n{}", ended.stdout);
    }
}

#[test]
fn markdown_has_whole_tables_and_keeps_outside_text_plain() {
    let page = run(&["papers", "tor", "--rounds", "2", "--markdown", "--hardware", "<b>\n# *x*"]).stdout;
    assert!(page.contains(r"Our times are from \<b\>\\n# \*x\*, with"), "{page}");
    assert!(page.contains("\n| | ours | **699** | **674** | *"), "{page}");
    let tables: Vec<_> = page.split("\n\n").filter(|block| block.starts_with('|')).collect();
    assert_eq!(tables.len(), 2);
    for table in tables {
        let lines: Vec<_> = table.lines().collect();
        assert!(lines[1].starts_with("|---|---|--:|"), "{table}");
        assert!(lines.iter().all(|line| line.matches('|').count() == lines[0].matches('|').count()), "{table}");
    }
}

/// A page's lines without the measurements, which are the cells in italics, and the line on their machine.
fn untimed(page: &str) -> Vec<String> {
    let is_measured = |cell: &str| cell.starts_with(" *") && !cell.starts_with(" **");
    let mask = |line: &str| {
        let cells: Vec<_> = line.split('|').map(|cell| if is_measured(cell) { " … " } else { cell }).collect();
        cells.join("|")
    };
    page.lines().filter(|line| !line.starts_with("Our times are from ")).map(mask).collect()
}

#[test]
fn the_manuals_page_is_the_commands_output() {
    let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/papers.md")).unwrap();
    assert!(!manual.contains("debug build"), "docs/papers.md must come from a release build");
    let manual = untimed(&manual);
    let output = untimed(&run(&["papers", "--rounds", "2", "--markdown"]).stdout);
    for (manual, output) in manual.iter().zip(&output) {
        assert_eq!(manual, output, "docs/papers.md is stale: write it with `latkex papers --markdown`");
    }
    assert_eq!(manual.len(), output.len());
}
