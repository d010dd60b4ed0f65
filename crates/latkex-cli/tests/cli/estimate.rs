//! `latkex estimate`. The figures themselves are tested in `latkex-estimate`.

use std::fs;

use latkex::Kem;
use serde_json::{Value, json};

use crate::program::*;

const D3: &str = "--table 1206,919,406,104,15,1";
const ATTACKERS: [&str; 3] = ["classical", "quantum", "plausible"];

fn estimate(arguments: &str) -> Ended {
    run(&["estimate"].into_iter().chain(arguments.split_whitespace()).collect::<Vec<_>>())
}

fn report(arguments: &str) -> Value {
    estimate(&format!("{arguments} --json")).json(0)
}

#[track_caller]
fn assert_near(found: &Value, expected: f64, tolerance: f64) {
    assert!((found.as_f64().unwrap() - expected).abs() <= tolerance, "{found} is not {expected}");
}

#[track_caller]
fn assert_prints(arguments: &str, text: &str) {
    let ended = estimate(arguments);
    assert!(ended.status == Some(0) && ended.stdout.contains(text), "expected {text:?}: {ended:#?}");
}

#[test]
fn security_in_each_model() {
    let bcns = report("security --n 1024 --q 2^32-1 --sigma 3.192 --samples 2048 --model core");
    assert_eq!([&bcns["primal"]["b"], &bcns["primal"]["m"], &bcns["dual"]["m"]], [296, 1062, 1055]);

    let frodo = format!("security --n 752 --q 32768 --variance 1.75 --samples 760 --model frodo {D3} --draws 12096");
    assert_near(&report(&frodo)["dual"]["plausible"], 109.57, 0.02);
    assert_near(&report(&frodo)["dual"]["after_renyi_loss"]["quantum"], 130.997, 0.001);
    assert_prints(&frodo, "130.9");

    assert_eq!(report("security --n 768 --q 3329 --variance 1 --samples 1024 --clipped")["primal"]["b"], 626);
    let of_2015 = "security --n 1024 --q 12289 --variance 6 --model 2015";
    assert_eq!(report(of_2015)["dual"]["b"], 695);
    assert_eq!(report(&format!("{of_2015} --published-slip --advantage 0.5"))["dual"]["b"], 1498);
}

#[test]
fn security_outside_the_model_is_never_a_bare_number() {
    let drowned = "security --n 256 --q 3329 --sigma 1000";
    assert_prints(drowned, "no attack succeeds");
    assert_eq!(report(drowned)["primal"]["classical"], Value::Null);
    assert_prints("security --n 128 --q 2^32 --variance 1", "b ≤ 50");
    assert_prints("security --n 256 --q 3329 --variance 1", "below 200");
    assert_prints("frodo:n=8,logq=16,bits=1,nbar=8,mbar=8,truncate=0,table=2/1", "too small for the model");
}

#[test]
fn noise_that_is_nearly_always_zero_is_broken_by_every_route() {
    for table in ["65534/1", "65536", "65280/0/0/0/0/0/0/0/0/128"] {
        let name = format!("frodo:n=1024,logq=10,bits=4,table={table}");
        let row = &report(&name)["schemes"][0];
        assert_eq!([&row["quantum"], &row["broken"]], [&Value::Null, &json!(true)]);
        assert_prints(&name, "linear algebra solves it");
    }
    for noise in ["--sigma 0.1", "--sigma 0.1 --clipped --model frodo", "--sigma 3 --table 65534,1 --draws 1"] {
        let arguments = format!("security --n 1024 --q 1024 {noise}");
        let report = report(&arguments);
        assert!(["primal", "dual", "cheapest"].iter().all(|row| report[row]["quantum"].is_null()), "{report}");
        assert_eq!(report["broken"], true);
        assert_near(&report["guess_samples"]["classical"], 0.0, 0.1);
        assert_prints(&arguments, "linear algebra solves it");
    }
    let of_2015 = "security --n 1024 --q 1024 --sigma 0.1 --model 2015";
    assert_eq!(report(of_2015)["primal"]["best_known"], Value::Null);
    assert_prints(of_2015, "linear algebra solves it");

    let table = "noise --variance 0.01 --bits 16 --security 128 --draws 1000";
    assert_eq!(report(table).get("remaining_security"), Some(&Value::Null));
    assert_prints(table, "too sparse");
    estimate("search --quantum 128 --variances 0.01").assert_failed(1, "too sparse");
}

#[test]
fn the_secret_has_a_law_of_its_own() {
    let block_size = |secret| {
        report(&format!("security --n 384 --q 128 --sigma 2 --samples 768 --secret {secret}"))["primal"]["b"].take()
    };
    assert_eq!(["noise", "binary", "Sigma=0.5"].map(block_size), [652, 455, 455]);
    assert_eq!(report("security --n 1030 --q 2^64 --sigma 3.19 --samples 2060 --secret binary")["primal"]["b"], 78);

    let sparse = "security --n 512 --q 3329 --variance 1.5 --secret sigma=0.35";
    assert_prints(sparse, "the secret is too sparse");
    let report = report(sparse);
    let rows = ["primal", "dual", "guess_samples", "guess_secret", "cheapest"];
    assert!(rows.iter().all(|row| report[row]["classical"].is_null()), "{report}");
}

#[test]
fn no_scheme_is_stronger_than_its_secret_is_long() {
    let figures = |row: &Value| ATTACKERS.map(|attacker| row[attacker].as_f64().unwrap());
    for model in ["core", "frodo"] {
        for row in report(&format!("--model {model}"))["schemes"].as_array().unwrap() {
            let secret_bits = 8 * Kem::by_name(row["lattice"].as_str().unwrap()).unwrap().shared_secret_len();
            assert!(figures(row).iter().all(|&bits| bits <= secret_bits as f64), "{row}");
        }
    }
    assert_prints("frodo-challenge", "64-bit shared secret: the lattice alone has 77.8 classical");

    // Its secret takes two bytes, but has only nine bits.
    let name = "frodo:n=752,logq=15,bits=1,nbar=3,mbar=3,table=1206/919/406/104/15/1";
    assert_eq!(figures(&report(name)["schemes"][0]), [9.0; 3]);
    assert_prints(name, "9-bit shared secret");
}

#[test]
fn failure_of_each_kind_of_scheme() {
    for (arguments, expected, kind) in [
        (&*format!("frodo --n 752 --q 2^15 --bits 4 --entries 64 {D3}"), -40.94, "computed"),
        (&format!("frodo --n 752 --q 2^15 --bits 4 --nbar 16 --mbar 2 {D3}"), -41.94, "computed"),
        ("frodokem --n 1344 --q 2^16 --bits 4 --table 18286,14320,6876,2023,364,40,2", -252.49, "computed"),
        ("module --degree 256 --rank 3 --q 3329 --eta1 2 --eta2 2 --du 10 --dv 4", -164.81, "computed"),
        ("newhope", -98.97, "upper-bound"),
    ] {
        let report = report(&format!("failure {arguments}"));
        assert_near(&report["log2_failure"], expected, 0.02);
        assert_eq!(report["failure_kind"], kind);
    }
    assert_prints("failure newhope --k 12", "published constants: ≤ 2^-110.8");
    assert_prints("failure bcns", "impossible");
}

#[test]
fn real_exchanges_fail_as_often_as_predicted() {
    // Each tolerance is over six standard deviations of the measurement.
    let case = &report("failure frodo --n 352 --q 2^9 --bits 1 --table 88,61,20,3 --simulate 2000")["simulation"];
    assert_near(&case["predicted_wrong_entries_per_exchange"], 0.455, 0.001);
    assert_near(&case["wrong_entries_per_exchange"], 0.455, 0.1);
    assert_near(&case["rate"], 0.36, 0.07);
    let [low, rate, high] = [&case["interval"][0], &case["rate"], &case["interval"][1]].map(|x| x.as_f64().unwrap());
    assert!(low < rate && rate < high && high - low < 0.05);

    let truncated = "--n 64 --q 2^10 --bits 3 --nbar 5 --mbar 3 --truncate 2 --table 88,61,20,3 --simulate 10000";
    let case = &report(&format!("failure frodo {truncated}"))["simulation"];
    let predicted = case["predicted_wrong_entries_per_exchange"].as_f64().unwrap();
    assert_near(&case["wrong_entries_per_exchange"], predicted, 0.07 * predicted.sqrt());
}

#[test]
fn noise_tables_and_divergences() {
    let optimal = report("noise --variance 1 --bits 8 --order 100");
    assert_eq!(optimal["table"], json!([98, 63, 15, 1]));
    assert_near(&optimal["ln_renyi"], 0.011964, 1e-6);
    assert_eq!(report("noise --variance 1.75 --bits 12 --security 138 --draws 12096")["order"], 100.0);
    assert_near(&report("noise --variance 1 --table 100,62,15,1 --order 100")["ln_renyi"], 0.012338, 1e-6);
    assert_near(&report("noise --binomial 16 --order 9")["ln_renyi"], 0.0006355, 1e-7);
    assert_prints("noise --bcns", " 1  5cef2c248806c827161abd186da13542e0c81da0d6a8bd22\n");
}

#[test]
fn a_name_from_the_search_runs_as_it_is() {
    for goal in ["--classical 128 --key-bits 128 --random-bits 12", "--quantum 40 --key-bits 9 --failure 1e-12"] {
        let name = estimate(&format!("search {goal} --name-only")).stdout;
        let kem = Kem::by_name(name.trim_end()).unwrap();
        let (secret, public) = kem.generate().unwrap();
        let (ciphertext, sent) = kem.encapsulate(public.as_ref()).unwrap();
        assert_eq!(secret.decapsulate(ciphertext.as_ref()).unwrap().as_ref(), sent.as_ref());

        let found = &report(&format!("search {goal}"))["sets"][0];
        assert_eq!(found["name"], name.trim_end());
        assert_eq!(report(&name)["schemes"][0]["log2_failure"], found["log2_failure"]);
        assert_eq!(report(&name)["schemes"][0]["quantum"], found["core"]["quantum"]);
    }
    estimate("search --quantum 1000").assert_failed(1, "No parameters");
}

#[test]
fn every_name_from_a_default_search_is_rated_at_its_goal_or_more() {
    for (attacker, goal) in [
        ("classical", 128),
        ("classical", 192),
        ("classical", 256),
        ("quantum", 100),
        ("quantum", 128),
        ("quantum", 192),
        ("plausible", 128),
    ] {
        let found = report(&format!("search --{attacker} {goal}")); // Status 0 says that there is a set.
        for set in found["sets"].as_array().unwrap() {
            let name = set["name"].as_str().unwrap();
            let rated = &report(name)["schemes"][0];
            assert!(rated[attacker].as_f64().unwrap() >= goal.into(), "{attacker} {goal}: {rated}");
            assert!(ATTACKERS.iter().all(|&any| set[any].as_f64() <= rated[any].as_f64()), "{set} {rated}");
            let key_bits = if attacker == "classical" { goal } else { 2 * goal };
            assert!(8 * Kem::by_name(name).unwrap().shared_secret_len() >= key_bits as usize, "{name}");
        }
    }
}

#[test]
fn flags_give_the_papers_search() {
    let search = "search --classical 128 --quantum 128 --random-bits 12 --model frodo";
    for (draws, dimension) in [("--paper-draws", 752), ("--all-draws", 768), ("", 768)] {
        assert_eq!(report(&format!("{search} {draws}"))["sets"][0]["n"], dimension, "{draws}");
    }
}

#[test]
fn the_catalogue_under_one_model() {
    let catalogue = report("");
    let rows = catalogue["schemes"].as_array().unwrap();
    assert!(rows.iter().map(|row| row["name"].as_str().unwrap()).eq(Kem::all().map(|kem| kem.name().to_owned())));
    let row = |name: &str| rows.iter().find(|row| row["name"] == name).unwrap();
    for (name, classical, log2_failure) in [
        ("ML-KEM-512", 118.16, -138.77),
        ("X25519MLKEM768", 181.34, -164.81),
        ("ML-KEM-1024", 253.87, -174.76),
        ("newhope2015", 256.0, -178.94),
        ("newhope2016", 256.0, -98.97),
    ] {
        assert_near(&row(name)["classical"], classical, 0.02);
        assert_near(&row(name)["log2_failure"], log2_failure, 0.02);
    }
    assert_near(&row("newhope2015")["quantum"], 246.16, 0.02);
    assert_near(&row("newhope2016")["quantum"], 255.18, 0.02);
    assert_near(&row("bcns15")["quantum"], 78.52, 0.02);
    assert_eq!(row("bcns15")["failure_kind"], "impossible");
    assert_eq!(row("X25519MLKEM768")["bytes"], 1216 + 1120);
    assert!(rows.iter().all(|row| row["basis"] == "computed" && row["broken"] == false));
}

#[test]
fn the_frodo_model_gives_the_frodo_papers_figures() {
    // These are the plausible figures, since most of the others are capped by the secret.
    for (name, plausible, log2_failure) in [
        ("frodo-challenge", 62.62, -41.80),
        ("frodo-classical", 99.67, -37.23),
        ("frodo-recommended", 109.57, -40.94),
        ("frodo-paranoid", 128.70, -35.78),
        ("frodo640aes", 108.73, -138.73),
        ("eFrodoKEM-976-SHAKE", 154.92, -199.56),
        ("FrodoKEM-1344-AES", 201.39, -252.49),
    ] {
        let row = &report(&format!("{name} --model frodo"))["schemes"][0];
        assert_near(&row["plausible"], plausible, 0.02);
        assert_near(&row["log2_failure"], log2_failure, 0.02);
    }
}

#[test]
fn pictures_are_written_whole_or_not_at_all() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("picture.svg");
    let draw = |arguments: &[&str]| run(&[&["estimate"], arguments, &["--plot", path.to_str().unwrap()]].concat());
    let picture = || fs::read_to_string(&path).unwrap();

    assert_eq!(draw(&["ML-KEM-768", "X25519MLKEM768"]).status, Some(0));
    assert!(picture().contains("ML-KEM-768 (+1)"));
    assert_eq!(draw(&["x25519_frodo640aes"]).status, Some(0));
    assert!(picture().contains("private") && !picture().contains("standard"));
    draw(&["ML-KEM-768", "frodo:n=64,logq=16,bits=4,table=2/1"]).assert_failed(0, "leaves it out");
    assert!(!picture().contains("frodo:"));
    assert_eq!(draw(&["noise", "--variance", "1.75", "--bits", "12", "--order", "100"]).status, Some(0));
    draw(&["ML-KEM-769"]).assert_failed(2, "ML-KEM-768");
    assert!(picture().contains("12-bit table") && picture().trim_end().ends_with("</svg>"));

    fs::remove_file(&path).unwrap();
    fs::create_dir(&path).unwrap();
    draw(&["ML-KEM-768"]).assert_failed(3, "cannot write");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn a_picture_follows_a_link_and_keeps_the_mode() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let [file, link] = ["file.svg", "link.svg"].map(|name| folder.path().join(name));
    fs::write(&file, "earlier").unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&file, &link).unwrap();

    assert_eq!(run(&["estimate", "ML-KEM-768", "--plot", link.to_str().unwrap()]).status, Some(0));
    assert!(link.is_symlink() && fs::read_to_string(&file).unwrap().contains("</svg>"));
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn nonsense_is_refused_with_its_cause() {
    for (arguments, cause) in [
        ("security --n 0 --q 3329 --variance 1", "the dimension"),
        ("security --n -5 --q 3329 --variance 1", "--n"),
        ("security --n 4000000000 --q 3329 --variance 1", "131072"),
        ("security --n 512 --q 2^x --variance 1", "the modulus"),
        ("security --n 512 --q 3329 --variance NaN", "the variance"),
        ("security --n 512 --q 3329 --sigma -1", "the standard deviation"),
        ("security --n 512 --q 3329 --sigma 1 --variance 1", "cannot be used with"),
        ("security --n 512 --q 3329", "--variance or --sigma"),
        ("security --n 512 --q 3329 --sigma 1 --published-slip", "--model 2015"),
        ("security --n 512 --q 3329 --sigma 1 --secret sparse=32", "hybrid attacks"),
        ("security --n 512 --q 3329 --sigma 1 --secret sigma=0", "the standard deviation"),
        ("security --n 512 --q 3329 --sigma 1 --secret binary --model 2015", "--secret"),
        ("--model frodo security --n 512 --q 3329 --sigma 1", "after its name"),
        ("failure frodo --n 752 --q 2^15 --bits 4 --table 100,50", "power of two"),
        ("failure frodo --n 752 --q 2^15 --bits 16 --table 2,1", "15 bits"),
        ("failure frodo --n 752 --q 12289 --bits 1 --table 2,1 --simulate 5", "cannot simulate"),
        ("failure frodo --n 750 --q 2^15 --bits 1 --table 2,1 --simulate 5", "cannot simulate"),
        ("failure frodo --n 752 --q 2^15 --bits 1 --table 2,1 --simulate 0", "--simulate"),
        ("failure module --degree 256 --rank 3 --q 3329 --eta1 2 --eta2 2 --du 13 --dv 4", "12 bits"),
        ("noise --variance 1 --bits 8 --order 1", "the order"),
        ("noise --variance 1 --bits 64 --order 2", "random bits"),
        ("noise --variance 1 --bits 8 --order 2 --plot noise.png", ".svg"),
        ("search --quantum 128 --failure 2", "probability"),
        ("search --quantum -128", "the security"),
        ("search --quantum 128 --all-draws --paper-draws", "cannot be used with"),
        ("search", "--quantum"),
    ] {
        let ended = estimate(arguments);
        ended.assert_failed(2, cause);
        assert_eq!(ended.stdout, "");
    }
}

#[test]
fn a_refusal_names_the_option_at_fault() {
    run(&["estimate", "noise", "--binomial", "0", "--order", "2"]).assert_failed(2, "--binomial");
    run(&["estimate", "noise", "--table", "-2,3", "--order", "2"])
        .assert_failed(2, "invalid value '-2,3' for '--table");
}

#[test]
fn a_scheme_may_be_spelt_as_its_paper_does() {
    assert_eq!(run(&["estimate", "failure", "BCNS", "--json"]).json(0)["failure_kind"], "impossible");
}
