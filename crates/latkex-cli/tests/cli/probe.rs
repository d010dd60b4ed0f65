//! `latkex probe`, against `latkex serve`.

use std::fs;

use crate::program::*;

const BAD: &str = "not a target";

#[test]
fn the_status_is_0_if_all_are_post_quantum_else_1_if_any_is_not_else_3() {
    let (yes, no) = (Site::start(&[]), Site::start(&["--groups", "X25519"]));
    let (yes, no) = (yes.address.as_str(), no.address.as_str());
    for (targets, status) in [(&[yes, yes][..], 0), (&[yes, no], 1), (&[BAD, no, yes], 1), (&[yes, BAD], 3)] {
        let reports = run(&[&["probe", "--json"], targets].concat()).json(status);
        let reported: Vec<_> =
            reports.as_array().unwrap().iter().map(|report| report["target"].as_str().unwrap()).collect();
        assert_eq!(reported, targets);
    }

    let ended = run_into_closed_pipe(&["probe", no]);
    assert_eq!((ended.status, ended.stderr.as_str()), (Some(1), ""));
}

#[test]
fn the_table_gives_the_setting_once_for_targets_that_share_it() {
    let site = Site::start(&["--groups", "X25519"]);
    let ended = run(&[&["probe"], &[site.address.as_str(); 5][..]].concat());
    assert_eq!(ended.stdout.matches("no-pq-group").count(), 5);
    assert_eq!(ended.stdout.matches("\n  nginx: `ssl_ecdh_curve X25519MLKEM768:").count(), 1);
    ended.assert_failed(1, "0 of 5 post-quantum, 5 no-pq-group");
}

#[test]
fn require_asks_for_a_group() {
    let (hybrid, pure) = (Site::start(&[]), Site::start(&["--groups", "MLKEM1024:X25519"]));
    for (site, required, status, missing) in [
        (&hybrid, "x25519mlkem768,P-256", 0, None),
        (&hybrid, "ML-KEM-1024", 1, Some("MLKEM1024")),
        (&pure, "ML-KEM-1024", 0, None),
        (&pure, "X25519", 1, None),
        (&pure, "X25519MLKEM768", 1, Some("X25519MLKEM768")),
    ] {
        let reports = run(&["probe", "--json", "--require", required, &site.address]).json(status);
        assert_eq!(reports[0]["missing"][0].as_str(), missing);
    }
}

#[test]
fn a_list_gives_the_same_result_however_it_was_saved() {
    let site = Site::start(&[]);
    let list = format!("# Our fleet\n{0}\n\n{BAD}\nhttps://user:password@{0}/ # again\n", site.address);
    let expected = feed(&["probe", "--json"], &list);
    let reports = expected.json(3);
    assert_eq!([0, 1, 2].map(|index| reports[index]["post_quantum"].as_bool()), [Some(true), None, Some(true)]);
    assert!(reports[1]["detail"].as_str().unwrap().contains("line 4") && !expected.stdout.contains("password"));

    let windows = format!("\u{feff}{}", list.replace('\n', "\r\n"));
    let file = tempfile::NamedTempFile::new().unwrap();
    for saved in [windows.encode_utf16().flat_map(u16::to_le_bytes).collect(), windows.into_bytes()] {
        fs::write(&file, &saved).unwrap();
        assert_eq!(run(&["probe", "--json", "--targets", file.path().to_str().unwrap()]), expected);
        assert_eq!(feed(&["probe", "--json", "--targets", "-"], saved), expected);
    }
}

#[test]
fn outside_text_stays_text() {
    let list = "=1+1 a\n-2 b;@c d\ne \x1b[2J\u{9b}\u{202e}f\n";
    for format in [&["probe"][..], &["probe", "--json"], &["probe", "--csv"]] {
        let ended = feed(format, list);
        assert!(ended.status == Some(3) && !ended.stdout.contains(['\x1b', '\u{9b}', '\u{202e}']), "{ended:#?}");
    }
    let printed = feed(&["probe", "--csv"], "=1+1 a\n-2,\"b\";+c d\n").stdout;
    let rows: Vec<_> = csv::Reader::from_reader(printed.as_bytes()).into_records().map(Result::unwrap).collect();
    assert_eq!([&rows[0][0], &rows[1][0], &rows[1][4]], ["'=1+1 a", "'-2,\"b\";'+c d", "bad-target"]);
}

#[test]
fn nothing_to_probe_is_never_a_success() {
    feed(&["probe"], "# only a comment\n").assert_failed(2, "nothing to probe");
    run(&["probe", "--targets", "no/such/file"]).assert_failed(3, "cannot read no/such/file");
    for [flag, value] in
        [["--timeout", "0"], ["--timeout", "nan"], ["--concurrency", "0"], ["--sni", "a b"], ["--starttls", "ftp"]]
    {
        run(&["probe", BAD, flag, value]).assert_failed(2, flag);
    }
}
