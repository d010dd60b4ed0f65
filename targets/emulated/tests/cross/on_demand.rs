//! The measurements that `cargo xtask cross` makes only when they are named. Each prints a Markdown table.

use anyhow::{Context, Result};
use lab::process::{self, Run};

use crate::arm::{cortex_a53, plugin, with_sha3, without_extensions};
use crate::device::Firmware;
use crate::toolchain::{self, AARCH64};

/// The bytes of a Cortex-M4's flash, stack and heap that one exchange takes. Every row includes `no-exchange`'s.
#[test]
#[ignore = "needs QEMU"]
fn size() -> Result<()> {
    println!("| Profile | Program | Flash | Peak stack | Peak heap |\n|---|---|--:|--:|--:|");
    for profile in ["small", "release"] {
        let firmware = Firmware::build(profile)?;
        // The peak of the stack is the depth of the wiping, so a figure is good only if that is deep enough.
        firmware.run("wiping")?;
        for program in ["no-exchange", "ml-kem-crate", "one-use-ml-kem", "typed-ml-kem", "typed-x-wing", "by-name"] {
            let (flash, memory) = (firmware.flash(program)?, firmware.run(program)?);
            println!("| {profile} | {program} | {flash} | {} | {} |", memory.stack, memory.heap);
        }
    }
    Ok(())
}

/// The thousands of instructions in one exchange on AArch64. They are not times: instructions differ in cost. A peer's
/// row follows its scheme's, and depends only on the CPU.
#[test]
#[ignore = "needs QEMU"]
fn count() -> Result<()> {
    toolchain::cargo("build", AARCH64)?.args(["--release", "--package=known-answers", "--features=peers"]).run()?;
    let program = toolchain::built(AARCH64, "release/known-answers")?;
    let plugin = plugin("count_instructions")?;

    let columns = [
        ("No extensions: `portable`", without_extensions()?, "portable"),
        ("`neon`", without_extensions()?, "neon"),
        ("AES: `portable`", cortex_a53(), "portable"),
        ("`neon-aes`", cortex_a53(), "neon-aes"),
        ("AES and SHA-3: `portable`", with_sha3(), "portable"),
        ("`neon-sha3`", with_sha3(), "neon-sha3"),
    ];
    let mut rows = vec!["| Scheme |".to_owned(), "|---|".to_owned()];
    for (title, cpu, backend) in columns {
        let mut counter = cpu.with_option("-plugin", plugin.display()).run(&program);
        let output = counter.arg("count").args(process::arguments()).env("LATKEX_BACKEND", backend).read()?;
        rows[0] += &format!(" {title} |");
        rows[1] += "--:|";
        // The plugin prints the counts before and during each exchange, and then the program prints the row's title.
        for ([_, count, title], row) in output.lines().collect::<Vec<_>>().as_chunks().0.iter().zip(2..) {
            if row == rows.len() {
                rows.push(format!("| {title} |"));
            }
            rows[row] += &format!(" {} |", (count.parse::<u64>().context("the plugin gave no count")? + 500) / 1000);
        }
    }
    println!("{}", rows.join("\n"));
    Ok(())
}
