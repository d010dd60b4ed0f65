//! `latkex probe`, against `latkex serve`.

use std::fs;

use rustix::process::Signal;
use serde_json::Value;

use crate::program::*;

const BAD: &str = "not a target";

#[test]
fn the_status_is_0_if_all_are_post_quantum_else_1_if_any_is_not_else_3() {
    let (yes, no) = (Site::start(&[]), Site::start(&["--groups", "X25519"]));
    let (yes, no) = (yes.address.as_str(), no.address.as_str());
    let fleet = [yes, BAD, no].repeat(10);
    for (targets, status) in [(&[yes, yes][..], 0), (&[yes, no], 1), (&fleet, 1), (&[yes, BAD], 3)] {
        let reports = run(&[&["probe", "--json"], targets].concat()).json(status);
        let verdict = |report: &Value| (report["target"].clone(), report["post_quantum"].as_bool());
        let expected = targets.iter().zip(1..).map(|(&target, number)| match target {
            BAD => (format!("argument {number}").into(), None),
            _ => (target.into(), Some(target == yes)),
        });
        assert!(reports.as_array().unwrap().iter().map(verdict).eq(expected), "{reports:#}");
        for (report, &target) in reports.as_array().unwrap().iter().zip(targets) {
            let reason = if target == BAD { Some("bad-target") } else { (target == no).then_some("no-pq-group") };
            assert_eq!(report["reason"].as_str(), reason);
        }
    }

    let ended = into_closed_pipe(latkex(&["probe", no]));
    assert_eq!((ended.status, ended.stderr.as_str()), (Some(1), ""));
}

#[test]
fn the_table_gives_the_fix_once_for_targets_that_share_it() {
    let site = Site::start(&["--groups", "X25519"]);
    let ended = run(&[&["probe"], &[site.address.as_str(); 5][..]].concat());
    assert_eq!(ended.stdout.matches("no-pq-group").count(), 5);
    assert_eq!(ended.stdout.matches("openssl-servers.md").count(), 1);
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
fn strict_fails_any_classical_way_in() {
    let (mixed, pure) = (Site::start(&[]), Site::start(&["--groups", "X25519MLKEM768"]));
    for (site, status, oldest) in [(&mixed, 1, "TLS 1.2"), (&pure, 0, "TLS 1.3")] {
        let report = &run(&["probe", "--strict", "--format", "json", &site.address]).json(status)[0];
        assert_eq!((&report["post_quantum"], &report["oldest_tls_version"]), (&true.into(), &oldest.into()));
        assert_eq!(report["accepts_classical"], status == 1);
    }
}

/// The reports of a run with a bad target, less the time that each must have.
fn timeless(ended: &Ended) -> Value {
    let mut reports = ended.json(3);
    for report in reports.as_array_mut().unwrap() {
        humantime::parse_rfc3339(report["time"].take().as_str().unwrap()).unwrap();
    }
    reports
}

#[test]
fn our_own_csv_reads_back_and_an_unclear_sheet_is_explained() {
    let site = Site::start(&[]);
    let port = site.address.split_once(':').unwrap().1;
    let csv_file = format!("Our estate;;\n;;\nFront;Back;Port\n127.0.0.1;x y;{port}\n127.0.0.1:1,ops@127.0.0.1;;\n");
    feed(&["probe"], &csv_file).assert_failed(2, r#""Front", "Back" and "Port". Name one with --column"#);

    let csv = feed(&["probe", "--csv", "--column", "front"], &csv_file).stdout;
    let reports = feed(&["probe", "--json"], csv).json(3);
    assert_eq!((&reports[0]["target"], &reports[0]["post_quantum"]), (&site.address.clone().into(), &true.into()));
    assert_eq!((&reports[1]["reason"], &reports[2]), (&"bad-target".into(), &Value::Null));
}

const FORMATS: [&str; 5] = ["text", "json", "csv", "prometheus", "cyclonedx"];

#[test]
fn no_format_has_a_secret_and_each_has_the_time_and_our_version() {
    let site = Site::start(&[]);
    let good = format!("https://me:hunter2@{}/db?password=hunter2#hunter2", site.address);
    for format in FORMATS {
        let ended = run(&["probe", "--format", format, &good, "postgres://127.0.0.1:0/db?password=hunter2"]);
        ended.assert_failed(3, concat!("(latkex ", env!("CARGO_PKG_VERSION"), ")"));
        assert!(ended.stdout.contains(&site.address) && ended.stdout.to_lowercase().contains("time"), "{ended:#?}");
        assert!(!format!("{ended:?}").contains("hunter2"), "{ended:#?}");
    }
}

#[test]
fn a_gauge_is_there_once_and_only_if_known() {
    let (yes, no) = (Site::start(&[]), Site::start(&["--groups", "X25519"]));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("latkex.prom");
    let arguments = ["probe", "--format=prometheus", "--output", path.to_str().unwrap()];
    let ended = run(&[&arguments[..], &[&yes.address, &no.address, &yes.address, "a\"} 1\nb\\"]].concat());
    assert_eq!((ended.status, ended.stdout.as_str()), (Some(1), ""));

    let text = fs::read_to_string(path).unwrap();
    let mut samples: Vec<_> = text.lines().filter_map(|line| line.strip_prefix("latkex_probe_post_quantum")).collect();
    samples.sort_by_key(|sample| sample.ends_with('1'));
    assert_eq!(samples, [format!("{{target=\"{}\"}} 0", no.address), format!("{{target=\"{}\"}} 1", yes.address)]);
    assert!(text.contains(r#"latkex_probe_success{target="argument 4"} 0"#), "{text}");
}

#[test]
fn a_bill_ties_each_target_to_its_algorithms() {
    let site = Site::start(&["--groups", "X25519MLKEM768:X25519"]);
    let bill = run(&["probe", "--format", "cyclonedx", &site.address, BAD]).json(3);
    let components = bill["components"].as_array().unwrap();
    let name_of = |id: &Value| components.iter().find(|it| it["bom-ref"] == *id).unwrap()["name"].as_str().unwrap();
    let [dependency] = &bill["dependencies"].as_array().unwrap()[..] else { panic!("{bill:#}") };
    assert_eq!(name_of(&dependency["ref"]), site.address);
    assert!(dependency["dependsOn"].as_array().unwrap().iter().map(name_of).eq(["X25519MLKEM768", "X25519"]));
    assert_eq!(components[1]["cryptoProperties"]["protocolProperties"]["type"], "unknown");

    let level = |it: &Value| it["cryptoProperties"]["algorithmProperties"]["nistQuantumSecurityLevel"].as_u64();
    let levels = components.iter().filter_map(|it| Some((it["name"].as_str()?, level(it)?)));
    assert_eq!(Vec::from_iter(levels), [("X25519", 0), ("X25519MLKEM768", 3)]);
    let serial = |bill: &Value| bill["serialNumber"].as_str().unwrap().parse::<uuid::Uuid>().unwrap();
    assert_ne!(serial(&bill), serial(&run(&["probe", "--format", "cyclonedx", BAD]).json(3)));
}

#[test]
#[cfg(unix)]
fn an_interrupted_run_prints_its_results_so_far() {
    let site = Site::start(&[]);
    for signal in [Signal::INT, Signal::TERM] {
        let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let waiting = silent.local_addr().unwrap().to_string();
        let arguments =
            ["probe", "--json", "--timeout=3600", "--concurrency=1", &site.address, &waiting, &site.address];
        let ended = interrupt(latkex(&arguments).spawn().unwrap(), &silent, signal);
        ended.assert_failed(3, "2 more not probed");
        assert_eq!((&ended.json(3)[0]["post_quantum"], &ended.json(3)[1]), (&true.into(), &Value::Null));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_limit_on_memory_or_files_is_an_error_that_says_what_fits() {
    let site = Site::start(&["--groups", "X25519MLKEM768"]);
    let probe = |limit: &str, concurrency: &str| {
        let script = format!("ulimit {limit} && exec \"$0\" probe --timeout 60 --concurrency {concurrency} \"$@\"");
        let mut shell = std::process::Command::new("sh");
        let output =
            shell.args(["-c", &script, env!("CARGO_BIN_EXE_latkex")]).args([&site.address; 130]).output().unwrap();
        (output.status.code(), String::from_utf8(output.stderr).unwrap())
    };
    for (limit, resource) in [("-v 280000", "memory"), ("-v 1000000", "memory"), ("-n 12", "open files")] {
        let (status, error) = probe(limit, "128");
        assert!(status == Some(3) && error.starts_with(&format!("error: the limit on {resource}")), "{error}");
        let (status, summary) = probe(limit, error.split_whitespace().last().unwrap());
        assert!(status == Some(0) && summary.contains("130 of 130 post-quantum"), "{limit}: {summary}");
    }
    let hopeless = "error: the limit on memory (ulimit -v) is too low for this run: raise it\n";
    assert_eq!(probe("-v 100000", "1"), (Some(3), hopeless.into()));
}

#[test]
fn a_list_gives_the_same_result_however_it_was_saved() {
    let site = Site::start(&[]);
    let list = format!("# Our fleet\n{0}\n\n{BAD}\nhttps://user:password@{0}/ # again\n", site.address);
    let ended = feed(&["probe", "--json"], &list);
    let reports = timeless(&ended);
    assert_eq!([0, 1, 2].map(|index| reports[index]["post_quantum"].as_bool()), [Some(true), None, Some(true)]);
    assert!(reports[1]["detail"].as_str().unwrap().contains("line 4") && !ended.stdout.contains("password"));

    let windows = format!("\u{feff}{}", list.replace('\n', "\r\n"));
    let file = tempfile::NamedTempFile::new().unwrap();
    for saved in [windows.encode_utf16().flat_map(u16::to_le_bytes).collect(), windows.into_bytes()] {
        fs::write(&file, &saved).unwrap();
        assert_eq!(timeless(&run(&["probe", "--json", "--targets", file.path().to_str().unwrap()])), reports);
        assert_eq!(timeless(&feed(&["probe", "--json", "--targets", "-"], saved)), reports);
    }
}

#[test]
fn nothing_to_probe_is_never_a_success() {
    feed(&["probe"], "# only a comment\n").assert_failed(2, "nothing to probe");
    run(&["probe", "--targets", "no/such/file"]).assert_failed(3, "cannot read no/such/file");
    for [flag, value] in
        [["--timeout", "0"], ["--timeout", "nan"], ["--concurrency", "0"], ["--sni", "a b"], ["--starttls", "xmpp"]]
    {
        run(&["probe", BAD, flag, value]).assert_failed(2, flag);
    }
}
