//! Table 4, the times and sizes of eight schemes, and what Section 7.1 says of generating and caching A.

use std::hint::black_box;
use std::time::Instant;

use anyhow::Result;
use aws_lc_rs::agreement::{ECDH_P256, PrivateKey};
use latkex::Kem;
use latkex_estimate::Instance;
use latkex_estimate::security::Model;
use latkex_kernels::Backend;
use latkex_kernels::frodo::PublicMatrix;
use latkex_stopwatch::contenders;

use super::{rsa, sets};
use crate::figure::{Figure, Value};
use crate::model::{Layout, Place, Row, Table};
use crate::times::{Stopwatch, Times, cached_exchange, seed};

const HARDWARE: &str = "an Intel Xeon E5 (Sandy Bridge, without AVX2) at 2.6 GHz";

struct Printed {
    name: &'static str,
    /// Alice0, Bob and Alice1.
    milliseconds: [&'static str; 3],
    /// From Alice, and from Bob.
    bytes: [&'static str; 2],
    /// Classical and quantum.
    security: [&'static str; 2],
}

const RSA: Printed = Printed {
    name: "RSA-3072",
    milliseconds: ["", "0.09 ± 0.004", "4.49 ± 0.005"],
    bytes: ["387", "384"],
    security: ["128", ""],
};
const ECDH: Printed = Printed {
    name: "ECDH P-256",
    milliseconds: ["0.366 ± 0.006", "0.698 ± 0.014", "0.331 ± 0.01"],
    bytes: ["32", "32"],
    security: ["128", ""],
};
const BCNS: Printed = Printed {
    name: "BCNS15",
    milliseconds: ["1.01 ± 0.006", "1.59 ± 0.007", "0.174 ± 0.001"],
    bytes: ["4096", "4224"],
    security: ["163", "76"],
};
const NEWHOPE: Printed = Printed {
    name: "NewHope (2016)",
    milliseconds: ["0.112 ± 0.003", "0.164 ± 0.001", "0.034 ± 0.001"],
    bytes: ["1824", "2048"],
    security: ["229", "206"],
};
const NTRU: Printed = Printed {
    name: "NTRU ees743ep1",
    milliseconds: ["2.00 ± 0.055", "0.281 ± 0.047", "0.148 ± 0.005"],
    bytes: ["1027", "1022"],
    security: ["256", "128"],
};
const SIDH: Printed = Printed {
    name: "SIDH",
    milliseconds: ["135 ± 1.91", "464 ± 6.74", "301 ± 0.97"],
    bytes: ["564", "564"],
    security: ["192", "128"],
};
const RECOMMENDED: Printed = Printed {
    name: "Frodo Recommended",
    milliseconds: ["1.13 ± 0.09", "1.34 ± 0.02", "0.13 ± 0.01"],
    bytes: ["11377", "11296"],
    security: ["156", "142"],
};
const PARANOID: Printed = Printed {
    name: "Frodo Paranoid",
    milliseconds: ["1.25 ± 0.02", "1.64 ± 0.03", "0.15 ± 0.01"],
    bytes: ["13057", "12976"],
    security: ["191", "174"],
};

/// Our side of a row, in the order of [`Printed`]'s fields.
#[derive(Default)]
struct Ours {
    times: [Option<Times>; 3],
    bytes: Option<[usize; 2]>,
    security: Option<[f64; 2]>,
}

impl Ours {
    fn of_kem(kem: &Kem, times: [Times; 3]) -> Result<Self> {
        let cost = Instance::of(kem)?.lattice_estimate(Model::Core)?.cheapest();
        Ok(Self {
            times: times.map(Some),
            bytes: Some([kem.public_key_len(), kem.ciphertext_len()]),
            security: cost.map(|cost| [cost.classical, cost.quantum]),
        })
    }
}

impl Printed {
    fn row(&self, ours: Ours) -> Row {
        let time = |step: usize, name| {
            let time = ours.times[step].as_ref().map(Times::milliseconds_with_deviation);
            Figure::timed(name, "ms", self.milliseconds[step]).ours(time)
        };
        let size = |sender: usize, name| {
            Figure::computed(name, "bytes", self.bytes[sender])
                .ours(ours.bytes.map(|bytes| Value::count(bytes[sender])))
        };
        let security = |attacker: usize, name| {
            let bits = ours.security.map(|bits| Value::down(bits[attacker], 0));
            Figure::computed(name, "bits", self.security[attacker]).ours(bits)
        };
        let figures = [
            time(0, "Alice0"),
            time(1, "Bob"),
            time(2, "Alice1"),
            size(0, "A→B"),
            size(1, "B→A"),
            security(0, "Classical"),
            security(1, "Quantum"),
        ];
        Row::new(self.name, figures)
    }
}

pub fn steps(stopwatch: &Stopwatch) -> Result<Table> {
    let (rsa, rsa_bytes) = rsa::key_transport()?;
    let bcns = Kem::by_name("bcns15")?;
    let newhope = Kem::by_name("newhope2016")?;
    let ntru = Kem::by_name("ees743ep1")?;
    let [_, _, recommended, paranoid] = sets::all()?.map(|set| set.kem);
    let [[_, encrypt, decrypt], ecdh_times, bcns_times, newhope_times, ntru_times, recommended_times, paranoid_times] =
        stopwatch.race([
            rsa,
            contenders::diffie_hellman(&ECDH_P256),
            contenders::kem(&bcns),
            contenders::kem(&newhope),
            contenders::kem(&ntru),
            contenders::kem(&recommended),
            contenders::kem(&paranoid),
        ])?;
    let share_len = PrivateKey::generate(&ECDH_P256)?.compute_public_key()?.as_ref().len();
    let rsa = Ours { times: [None, Some(encrypt), Some(decrypt)], bytes: Some(rsa_bytes), security: None };
    let ecdh = Ours { times: ecdh_times.map(Some), bytes: Some([share_len; 2]), security: None };

    const CLAIMS: &str =
        "The paper quotes claims from several models. Ours is core-SVP, as in `latkex estimate security`.";
    const SIZES: &str =
        "The published sizes are 81 and 8 bytes more than the seed, matrices and hints, for no given reason.";
    const HALF_MODULUS: &str =
        "The published security is Table 3's, with its slip. Ours is core-SVP, and not that table's model.";
    Ok(Table {
        place: Place::Table("4"),
        title: "Standalone operations",
        layout: Layout::Beneath,
        printed_hardware: Some(HARDWARE),
        remark: "Our lattice schemes are written for vector units, and our RSA and P-256 are those of aws-lc-rs.",
        rows: vec![
            RSA.row(rsa).note("Our public key is in DER, which adds a few bytes to the modulus and the exponent."),
            ECDH.row(ecdh).note("The paper counts one coordinate. TLS 1.3 sends both, and a tag."),
            BCNS.row(Ours::of_kem(&bcns, bcns_times)?).note_if_different(CLAIMS),
            NEWHOPE.row(Ours::of_kem(&newhope, newhope_times)?).note_if_different(CLAIMS),
            NTRU.row(Ours::of_kem(&ntru, ntru_times)?)
                .note_if_different(CLAIMS)
                .note("Hybrid attacks, which core-SVP leaves out, can only lower our figures for NTRU."),
            SIDH.row(Ours::default()).not_built("SIDH was broken in 2022."),
            RECOMMENDED.row(Ours::of_kem(&recommended, recommended_times)?).note(SIZES).note(HALF_MODULUS),
            PARANOID.row(Ours::of_kem(&paranoid, paranoid_times)?).note(SIZES).note(HALF_MODULUS),
        ],
    })
}

pub fn generating_a(stopwatch: &Stopwatch) -> Result<Table> {
    let [_, _, set, _] = sets::all()?;
    let [fresh, cached] = stopwatch.race([contenders::kem(&set.kem), cached_exchange(&set.kem)?])?;
    let [generating] = stopwatch.race_operations([Box::new(|| {
        let seed = seed()?;
        let start = Instant::now();
        let _a = black_box(PublicMatrix::Aes(&seed).expand(Backend::current(), set.parameters.n()));
        Ok([start.elapsed()])
    })])?;
    let [alice0, _, alice1] = &fresh;
    let saved = (alice0.mean() - cached[0].mean()) / (alice0.mean() + alice1.mean());

    let row = |name, unit, printed, ours: Value| Row::new(name, [Figure::timed(name, unit, printed).ours(ours)]);
    Ok(Table {
        place: Place::Section("7.1"),
        title: "Generating and caching A",
        layout: Layout::List,
        printed_hardware: Some(HARDWARE),
        remark: "The set is Recommended.",
        rows: vec![
            row("Generating A", "ms", "0.54 ± 0.01", generating.milliseconds_with_deviation()).note(
                "Ours fills a cache in new memory. An exchange without a cache never stores A, and is not slowed so.",
            ),
            row("Alice0 with a new A", "ms", RECOMMENDED.milliseconds[0], alice0.milliseconds_with_deviation()),
            row("Alice0 with a cached A", "ms", "", cached[0].milliseconds_with_deviation()),
            row("Alice's time that a cache saves", "%", "42", Value::nearest(100.0 * saved, 0)).note(
                "The paper's is the share of generating A. Ours is measured, from the two rows above: we make a new \
                 A beside the multiplications, and must read a cached one from memory.",
            ),
        ],
    })
}
