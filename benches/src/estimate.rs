//! `cargo xtask bench estimate`: the time and peak memory of whole runs of `latkex estimate`, start-up included.

use anyhow::{Result, ensure};
use lab::workspace;

use crate::measure::{cost_of, median};

const ROUNDS: usize = 5;
const MEMORY_TARGET_MB: f64 = 200.0;

/// What is measured, the target in milliseconds, and the arguments.
const CASES: &[(&str, u64, &str)] = &[
    ("security, NewHope", 20, "security --n 1024 --q 12289 --variance 8"),
    ("security, FrodoKEM-1344", 20, "security --n 1344 --q 2^16 --sigma 1.4 --samples 1352 --model frodo"),
    ("security, ML-KEM-1024 clipped", 20, "security --n 1024 --q 3329 --variance 1 --samples 1280 --clipped"),
    ("security, binary secret", 20, "security --n 1030 --q 2^64 --sigma 3.19 --secret binary"),
    ("security, few samples", 20, "security --n 1024 --q 3329 --sigma 3 --samples 16 --secret sigma=0.5"),
    ("security, nearly no noise", 20, "security --n 1024 --q 1024 --sigma 0.1"),
    ("a custom Frodo name", 50, "frodo:n=1024,logq=15,bits=4,table=0/0/0/1"),
    ("NTRU", 50, "ees743ep1"),
    ("security, dimension 16384", 50, "security --n 16384 --q 2^32-1 --sigma 3.2"),
    ("failure, Frodo", 1000, "failure frodo --n 752 --q 2^15 --bits 4 --table 1206,919,406,104,15,1"),
    (
        "failure, FrodoKEM-640",
        1000,
        "failure frodokem --n 640 --q 2^15 --bits 2 --table 9288,8720,7216,5264,3384,1918,958,422,164,56,17,4,1",
    ),
    ("failure, dimension 16384", 1000, "failure frodo --n 16384 --q 2^16 --bits 2 --table 1206,919,406,104,15,1"),
    ("failure, ML-KEM-1024", 1000, "failure module --degree 256 --rank 4 --q 3329 --eta1 2 --eta2 2 --du 11 --dv 5"),
    ("failure, NewHope", 1000, "failure newhope"),
    ("failure, BCNS", 1000, "failure bcns"),
    ("the whole catalogue", 3000, ""),
    (
        "search, challenge",
        5000,
        "search --classical 64 --key-bits 64 --random-bits 8 --width 8 --model frodo --paper-draws --n 256..896",
    ),
    (
        "search, classical",
        5000,
        "search --classical 128 --key-bits 128 --random-bits 12 --width 8 --model frodo --paper-draws --n 256..896",
    ),
    (
        "search, recommended",
        5000,
        "search --classical 128 --quantum 128 --random-bits 12 --model frodo --paper-draws --n 256..896",
    ),
    (
        "search, paranoid",
        5000,
        "search --classical 128 --quantum 128 --plausible 128 --model frodo --paper-draws --n 256..896",
    ),
    (
        "search, challenge, any width",
        5000,
        "search --classical 64 --key-bits 64 --random-bits 8 --model frodo --paper-draws --n 256..896",
    ),
    (
        "search, classical, any width",
        5000,
        "search --classical 128 --key-bits 128 --random-bits 12 --model frodo --paper-draws --n 256..896",
    ),
    (
        "search, all draws, 12 bits",
        5000,
        "search --classical 128 --quantum 128 --random-bits 12 --all-draws --model frodo --n 256..896",
    ),
    ("search, all draws, 16 bits", 5000, "search --classical 128 --quantum 128 --all-draws --model frodo --n 256..896"),
    ("search, default, quantum 192", 5000, "search --quantum 192"),
];

pub fn run() -> Result<()> {
    let latkex = workspace::latkex()?;
    println!("{:<30} {:>9} {:>9} {:>8} {:>9}", "", "median ms", "target ms", "peak MB", "target MB");
    let mut missed = 0;
    for &(name, target_ms, arguments) in CASES {
        let arguments: Vec<_> = ["estimate"].into_iter().chain(arguments.split_whitespace()).collect();
        let mut costs = Vec::new();
        for _ in 0..ROUNDS {
            let (cost, output) = cost_of(&latkex, &arguments)?;
            ensure!(output.status.success(), "{name}: {}", String::from_utf8_lossy(&output.stderr));
            costs.push(cost);
        }
        let ms = median(costs.iter().map(|cost| cost.seconds * 1e3));
        let mb = costs.iter().map(|cost| cost.megabytes).fold(0.0, f64::max);
        let met = ms <= target_ms as f64 && mb < MEMORY_TARGET_MB;
        missed += usize::from(!met);
        let verdict = if met { "met" } else { "MISSED" };
        println!("{name:<30} {ms:>9.1} {target_ms:>9} {mb:>8.1} {MEMORY_TARGET_MB:>9}  {verdict}");
    }
    ensure!(missed == 0, "{missed} of the targets were missed");
    Ok(())
}
