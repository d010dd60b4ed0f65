//! Schanck, Whyte and Zhang: Tables 1.1 and 5.1.

use anyhow::Result;
use latkex_onion::Handshake;
use latkex_stopwatch::contenders::circuit;

use crate::figure::{Figure, Value};
use crate::model::{Difference, Layout, Paper, Place, Row, Table};
use crate::times::{DEFAULT_ROUNDS, Stopwatch, Times};

pub const PAPER: Paper = Paper {
    name: "tor",
    heading: "Tor",
    authors: "Schanck, Whyte and Zhang",
    title: "Circuit-extension handshakes for Tor achieving forward secrecy in a quantum world",
    version: "2016",
    tables: &[comparison, quartiles],
    left_out: &[],
    differences: &[
        Difference {
            what: "The handshake also runs with ML-KEM-768, which we recommend, and with NewHope.",
            why: "The paper's construction takes any KEM, and `ees443ep1` falls short of 128 bits by core-SVP.",
        },
        Difference {
            what: "NTRUEncrypt runs in constant time, and refuses two kinds of altered ciphertext that the paper's \
                   library accepts.",
            why: "That library's timing depends on its secrets. Honest messages are the same bytes.",
        },
        Difference {
            what: "The patch is for Tor 0.4.9, and sends a large handshake in fragments, by Tor's proposal 249.",
            why: "The paper patched Tor 0.2.6, and a hybrid with a KEM does not fit in a cell.",
        },
    ],
};

const HARDWARE: &str = "an Intel Core i7-2640M at 2.8 GHz";
const STEPS: [&str; 3] = ["Client init", "Server response", "Client finish"];
const HYBRID_KEM: &str = "ees443ep1";
const PAPERS_RUNS: usize = 4096;

struct Printed {
    name: &'static str,
    /// To the server, and back.
    bytes: [&'static str; 2],
    /// Each of [`STEPS`], in microseconds.
    steps: [&'static str; 3],
    total: &'static str,
    client_percent: &'static str,
}

const TAP: Printed =
    Printed { name: "TAP", bytes: ["186", "148"], steps: ["258", "682", "233"], total: "1173", client_percent: "42" };
const NTOR: Printed =
    Printed { name: "ntor", bytes: ["84", "64"], steps: ["84", "263", "180"], total: "527", client_percent: "50" };
const HYBRID: Printed = Printed {
    name: "hybrid",
    bytes: ["693", "673"],
    steps: ["661", "306", "218"],
    total: "1185",
    client_percent: "74",
};
const GHOSH_KATE: Printed = Printed {
    name: "Ghosh–Kate",
    bytes: ["1312", "1376"],
    steps: ["150", "150", "150"],
    total: "450",
    client_percent: "67",
};

/// For each of [`STEPS`], in microseconds.
const PRINTED_QUARTILES: [[&str; 3]; 3] = [["657", "661", "666"], ["304", "304", "305"], ["217", "217", "217"]];

impl Printed {
    fn row(&self) -> Row {
        let [init, response, finish] = [0, 1, 2].map(|step| Figure::timed(STEPS[step], "µs", self.steps[step]));
        let figures = [
            Figure::computed("Out", "bytes", self.bytes[0]),
            Figure::computed("Back", "bytes", self.bytes[1]),
            init,
            response,
            finish,
            Figure::timed("Total", "µs", self.total),
            Figure::timed("Client", "%", self.client_percent),
        ];
        Row::new(self.name, figures)
    }

    fn row_with_ours(&self, handshake: &Handshake, times: [Times; 3]) -> Row {
        let [init, response, finish] = times.map(|step| step.median());
        let total = init + response + finish;
        let ours = [
            Value::count(handshake.request_len()),
            Value::count(handshake.reply_len()),
            Value::measured(init),
            Value::measured(response),
            Value::measured(finish),
            Value::measured(total),
            Value::nearest(100.0 * (init + finish) / total, 0),
        ];
        Row::new(self.name, self.row().figures.into_iter().zip(ours).map(|(figure, ours)| figure.ours(ours)))
    }
}

fn comparison(stopwatch: &Stopwatch) -> Result<Table> {
    let ntor = Handshake::ntor();
    let hybrid = Handshake::by_name(HYBRID_KEM)?;
    let [ntor_times, hybrid_times] = stopwatch.race([circuit(&ntor)?, circuit(&hybrid)?])?;
    Ok(Table {
        place: Place::Table("1.1"),
        title: "Circuit handshakes",
        layout: Layout::Beneath,
        printed_hardware: Some(HARDWARE),
        remark: "The hybrid has X25519 and `ees443ep1`. Our NTRUEncrypt is written for vector units, which the \
                 paper's did not use. Ours is timed outside Tor, in the library that the patched Tor calls.",
        rows: vec![
            TAP.row().not_built("Tor has retired TAP."),
            NTOR.row_with_ours(&ntor, ntor_times),
            HYBRID.row_with_ours(&hybrid, hybrid_times).note_if_different(
                "The published sizes leave 609 bytes for the key and for the ciphertext, which take 615 and 610.",
            ),
            GHOSH_KATE.row().not_built("The paper only quotes this design's estimates, and did not measure it."),
        ],
    })
}

fn quartiles(stopwatch: &Stopwatch) -> Result<Table> {
    let times =
        stopwatch.every_run(PAPERS_RUNS / usize::from(DEFAULT_ROUNDS), circuit(&Handshake::by_name(HYBRID_KEM)?)?)?;
    let row = |step: usize| {
        let names = ["First quartile", "Median", "Third quartile"];
        let ours = times[step].quartiles().map(Value::measured);
        let figures = names.into_iter().zip(PRINTED_QUARTILES[step]).zip(ours);
        Row::new(STEPS[step], figures.map(|((name, printed), ours)| Figure::timed(name, "µs", printed).ours(ours)))
    };
    Ok(Table {
        place: Place::Table("5.1"),
        title: "Quartiles of the hybrid handshake",
        layout: Layout::Beneath,
        printed_hardware: Some(HARDWARE),
        remark: "These are quartiles of single runs. The paper made 4096, and so do we with the default rounds.",
        rows: (0..STEPS.len()).map(row).collect(),
    })
}
