//! Alkim, Ducas, Pöppelmann and Schwabe: Tables 1 and 2 of the preprint, whose scheme is `newhope2015`, and the figures
//! of its Sections 3, 4.3 and 7.1.

use std::hint::black_box;

use anyhow::{Context, Result, bail};
use latkex::{Kem, Parameters};
use latkex_estimate::Instance;
use latkex_estimate::failure::NewHope;
use latkex_estimate::noise::Divergence;
use latkex_estimate::security::Lwe;
use latkex_estimate::security::historical::{self, Attack, Delta};
use latkex_kernels::newhope::{Hints, Noise, NoiseTransform, ParseRule, Poly, Transform};
use latkex_kernels::{Backend, NoiseSource};
use latkex_stopwatch::contenders;

use crate::figure::{Figure, Value};
use crate::model::{Difference, Layout, LeftOut, Paper, Place, Row, Table};
use crate::times::{Stopwatch, Times, cached_exchange, operation, seed};

pub const PAPER: Paper = Paper {
    name: "newhope",
    heading: "NewHope",
    authors: "Alkim, Ducas, Pöppelmann and Schwabe",
    title: "Post-quantum key exchange – a new hope",
    version: "the preprint of November 2015, whose scheme is `newhope2015`",
    tables: &[hardness, speed, divergence, failure, sizes],
    left_out: &[
        LeftOut {
            place: Place::Section("5"),
            title: "A variant with n = 512",
            why: "The authors only sketch it, and advise against relying on it for long-term security.",
        },
        LeftOut {
            place: Place::Section("6"),
            title: "A back door in a fixed a",
            why: "It is an attack by whoever chooses a, and has no figures. NewHope prevents it by deriving a from a \
                  new seed, and so does ours.",
        },
    ],
    differences: &[
        Difference {
            what: "HelpRec, Rec and the NTT follow the authors' repaired software, and not the preprint's text.",
            why: "As published, the two parties often get different keys.",
        },
        Difference {
            what: "The noise comes from AES-256 in counter mode, even where the paper's plain C has ChaCha20.",
            why: "Most CPUs have instructions for AES, and a peer cannot tell.",
        },
        Difference {
            what: "The NTT works on 16-bit integers, where the paper's AVX2 code has floating point.",
            why: "A vector then holds four times as many coefficients.",
        },
        Difference {
            what: "A message with a coefficient of q or more is refused.",
            why: "No honest peer sends one, and the arithmetic's bounds rely on the range.",
        },
        Difference {
            what: "The version of 2016, with wider noise and a shorter first message, is there too, as `newhope2016`.",
            why: "It is the one that Bouncy Castle speaks, and that the Frodo paper timed.",
        },
    ],
};

const SCHEME: &str = "newhope2015";
/// The noise is ψ_K.
const K: u32 = 12;
const MEGAHERTZ: f64 = 3491.444;

#[derive(Clone, Copy)]
enum Kind {
    Primal,
    Dual { log2_advantage: f64 },
}

const ATTACKS: [(&str, Kind); 3] = [
    ("primal", Kind::Primal),
    ("dual, ε = 2^-128", Kind::Dual { log2_advantage: -128.0 }),
    ("dual, ε = 1/2", Kind::Dual { log2_advantage: -1.0 }),
];

/// For each of [`ATTACKS`]: b, BKC and BPC.
const PRINTED_FOR_BCNS: [[&str; 3]; 3] = [["294", "79", "62"], ["228", "62", "48"], ["330", "89", "69"]];
const PRINTED_FOR_NEWHOPE: [[&str; 3]; 3] = [["934", "251", "194"], ["691", "186", "144"], ["1498", "402", "311"]];

fn attack(lwe: &Lwe, kind: Kind, delta: Delta) -> Result<Attack> {
    let attack = match kind {
        Kind::Primal => historical::primal(lwe, delta)?,
        Kind::Dual { log2_advantage } => historical::dual(lwe, delta, log2_advantage)?,
    };
    attack.context("no block size succeeds")
}

fn hardness(_: &Stopwatch) -> Result<Table> {
    let mut rows = Vec::new();
    for (scheme, name, printed) in [("BCNS15", "bcns15", PRINTED_FOR_BCNS), ("NewHope", SCHEME, PRINTED_FOR_NEWHOPE)] {
        let lwe = Instance::of(&Kem::by_name(name)?)?.lwe;
        for ((name, kind), [b, known, plausible]) in ATTACKS.into_iter().zip(printed) {
            let ours = attack(&lwe, kind, Delta::Correct)?;
            let replayed = attack(&lwe, kind, Delta::PublishedSlip)?;
            let figure = |name, unit, printed, part: fn(Attack) -> u32| {
                Figure::computed(name, unit, printed)
                    .ours(Value::whole(part(ours)))
                    .replayed(Value::whole(part(replayed)))
            };
            let figures = [
                figure("b", "", b, |attack| attack.block_size),
                figure("Best known", "bits", known, |attack| attack.best_known),
                figure("Best plausible", "bits", plausible, |attack| attack.best_plausible),
            ];
            let slip =
                "The published table comes out only with (π/b)^(1/b) in δ, where the paper's text has (πb)^(1/b).";
            rows.push(Row::new(format!("{scheme}, {name}"), figures).note_if_different(slip));
        }
    }
    Ok(Table {
        place: Place::Table("1"),
        title: "Quantum core hardness",
        layout: Layout::Beneath,
        printed_hardware: None,
        remark: "This is the preprint's model, which fixes m = n and rounds costs up. Its dual rows are not whole \
                 attacks. `latkex estimate` has the authors' later model.",
        rows,
    })
}

/// Generating a, the NTT, its inverse, sampling, HelpRec and Rec.
fn time_operations(stopwatch: &Stopwatch) -> Result<[Times; 6]> {
    let backend = Backend::current();
    let fresh_source = || seed().map(|key| NoiseSource::new(backend, &key));
    let parse = |a: &mut Transform| seed().map(|seed| a.parse_vartime(backend, ParseRule::Low14Bits, &seed));

    // The inputs, each made from those before it.
    let mut a = Transform::ZERO;
    parse(&mut a)?;
    let mut noise = Noise::ZERO;
    noise.sample(&mut fresh_source()?, K);
    let mut s = NoiseTransform::ZERO;
    s.ntt(backend, &noise);
    let mut v = Poly::ZERO;
    v.inverse_of_product(backend, &a, &s, None);
    let mut hints = Hints::ZERO;
    v.help_rec(backend, &seed()?, &mut hints);

    // Room for the results.
    let mut new_a = Transform::ZERO;
    let mut new_s = NoiseTransform::ZERO;
    let mut new_v = Poly::ZERO;
    let mut new_noise = Noise::ZERO;
    let mut new_hints = Hints::ZERO;

    // A stream is meant for one exchange, and would run out in a long race.
    let key = seed()?;
    let source = || NoiseSource::new(backend, black_box(&key));
    stopwatch.race_operations([
        operation(|| parse(black_box(&mut new_a))),
        operation(|| {
            black_box(&mut new_s).ntt(backend, &noise);
            Ok(())
        }),
        operation(|| {
            black_box(&mut new_v).inverse_of_product(backend, &a, &s, None);
            Ok(())
        }),
        operation(|| {
            black_box(&mut new_noise).sample(&mut source(), K);
            Ok(())
        }),
        operation(|| {
            v.help_rec(backend, &source().bytes(), black_box(&mut new_hints));
            Ok(())
        }),
        operation(|| Ok(black_box(&v).rec(backend, &hints))),
    ])
}

fn speed(stopwatch: &Stopwatch) -> Result<Table> {
    let [parse, ntt, inverse_ntt, sample, help_rec, rec] = time_operations(stopwatch)?;
    let newhope = Kem::by_name(SCHEME)?;
    let bcns = Kem::by_name("bcns15")?;
    let [newhope, cached, bcns] =
        stopwatch.race([contenders::kem(&newhope), cached_exchange(&newhope)?, contenders::kem(&bcns)])?;

    let row = |name: &str, [plain, avx2]: [&str; 2], ours: &Times| {
        let optimised = if avx2.is_empty() { plain } else { avx2 };
        let figures = [
            Figure::timed("C", "cycles", plain),
            Figure::timed("AVX2", "cycles", avx2),
            Figure::from_cycles("Converted", optimised, MEGAHERTZ).ours(ours.microseconds()),
        ];
        Row::new(name, figures)
    };
    const KEYED: &str = "Ours includes keying AES and drawing the random bits, but no seed from the system.";
    Ok(Table {
        place: Place::Table("2"),
        title: "Operations and whole steps",
        layout: Layout::Beside,
        printed_hardware: Some("an Intel Core i7-4770K (Haswell) at 3.49 GHz, by which we convert the cycles"),
        remark: "The published figures are the paper's medians. We convert those for AVX2, or for C if there are none.",
        rows: vec![
            row("Generation of a", ["57134", "57546"], &parse).note("Both include a new seed from the system."),
            row("NTT", ["55532", "10948"], &ntt),
            row("Inverse NTT", ["59220", "11896"], &inverse_ntt)
                .note("Ours includes the product before it, with which it shares a pass."),
            row("Sampling a noise polynomial", ["31912", "4760"], &sample).note(KEYED),
            row("HelpRec", ["14368", "3596"], &help_rec).note(KEYED),
            row("Rec", ["10024", "2796"], &rec),
            row("Key generation (server)", ["265968", "107534"], &newhope[0]),
            row("Key generation, a cached", ["", ""], &cached[0])
                .note("The paper suggests this, but does not time it."),
            row("Key generation and shared key (client)", ["380676", "126236"], &newhope[1]),
            row("Shared key (server)", ["82312", "22104"], &newhope[2]),
            row("BCNS15: key generation", ["≈ 2477958", ""], &bcns[0]),
            row("BCNS15: key generation and shared key", ["≈ 3995977", ""], &bcns[1]),
            row("BCNS15: shared key", ["≈ 481937", ""], &bcns[2]),
        ],
    })
}

/// The catalogue's instance, and the k of its noise ψ_k.
fn lwe_and_k() -> Result<(Lwe, u32)> {
    let kem = Kem::by_name(SCHEME)?;
    let Parameters::NewHope { k, .. } = kem.parameters() else { bail!("{SCHEME} is not NewHope") };
    Ok((Instance::of(&kem)?.lwe, k))
}

fn divergence(_: &Stopwatch) -> Result<Table> {
    const ORDER: f64 = 9.0;
    /// s, e, s′, e′ and e″.
    const NOISE_POLYNOMIALS: u32 = 5;
    let (lwe, k) = lwe_and_k()?;
    let ln_renyi = Divergence::of_binomial(k, lwe.noise)?.ln_renyi(ORDER)?;
    let draws = NOISE_POLYNOMIALS * lwe.dimension;
    let of_all_draws = (f64::from(draws) * ln_renyi).exp();
    Ok(Table {
        place: Place::Section("3"),
        title: "Rényi divergence of the noise",
        layout: Layout::List,
        printed_hardware: None,
        remark: "The divergence is of order 9, between the binomial noise and the rounded Gaussian that proofs assume.",
        rows: vec![
            Row::computed("Divergence of one draw", "", "1.00103", Value::nearest(ln_renyi.exp(), 5)),
            Row::computed("Draws in an exchange", "", "5120", Value::whole(draws)),
            Row::computed("Divergence of an exchange", "", "≤ 195", Value::up(of_all_draws, 0).at_most()),
        ],
    })
}

fn failure(_: &Stopwatch) -> Result<Table> {
    let (lwe, k) = lwe_and_k()?;
    let analysis = NewHope::new(lwe.dimension, lwe.modulus, k)?;
    let bound = analysis.published_bound().context("the paper has no constants for these parameters")?;
    let row = |name, unit, published, ours, decimals| {
        Row::computed(name, unit, published, Value::up(ours, decimals).at_most())
    };
    Ok(Table {
        place: Place::Section("4.3"),
        title: "Failure probability",
        layout: Layout::List,
        printed_hardware: None,
        remark: "The paper bounds the secrets' norm, and then the error while that norm is small. We repeat both steps \
                 with its constants. Each chance is for one vector of signs, and every bound is rounded up.",
        rows: vec![
            row("Chance of a large norm", "lg", "≤ -115.06", bound.log2_large_norm, 2),
            row("Chance of a large error", "lg", "≤ -125.6", bound.log2_large_error, 1),
            row("Size of any other error", "", "≤ 9021", bound.radius, 0),
            row("Failure", "lg", "≤ -110", bound.failure.log2(), 0),
            row("Failure with the best constants", "lg", "", analysis.tuned_bound().failure.log2(), 0),
            row("Failure by a direct bound", "lg", "", analysis.direct_bound().log2(), 0)
                .note("One Chernoff bound is tighter than the paper's two in a row. `latkex estimate` gives this one."),
        ],
    })
}

fn sizes(_: &Stopwatch) -> Result<Table> {
    let kem = Kem::by_name(SCHEME)?;
    Ok(Table {
        place: Place::Section("7.1"),
        title: "Message sizes",
        layout: Layout::List,
        printed_hardware: None,
        remark: "The seed and the hints travel in the two spare bits of 16-bit coefficients.",
        rows: vec![
            Row::computed("Alice's message", "bytes", "2048", Value::count(kem.public_key_len())),
            Row::computed("Bob's message", "bytes", "2048", Value::count(kem.ciphertext_len())),
        ],
    })
}
