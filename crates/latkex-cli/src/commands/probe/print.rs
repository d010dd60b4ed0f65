//! The findings as a table, as CSV and as a summary.

use std::collections::BTreeMap;
use std::fmt::Display;

use latkex_probe::{Group, Reason};

use super::Finding;
use crate::outcome::{Context, Failure};
use crate::output::{self, escape};
use crate::table::Column::Left;
use crate::table::Table;

/// A longer target would push the other columns off the screen.
const MAX_TARGET_WIDTH: usize = 80;
/// How many of the targets that share a finding are named above it.
const MAX_NAMED: usize = 3;

pub fn table(findings: &[Finding]) -> Result<(), Failure> {
    let mut table = Table::new(["Target", "Post-quantum", "Negotiated", "Reason", "Supported"].map(Left));
    for Finding { report, .. } in findings {
        table.row([
            shorten(&report.target),
            report.post_quantum.map_or("unknown", |yes| if yes { "yes" } else { "no" }).into(),
            report.negotiated.map_or("-", Group::name).into(),
            report.reason.map_or("-", Reason::code).into(),
            if report.supported.is_empty() { "-".into() } else { names(&report.supported) },
        ]);
    }
    output::line(table)?;

    for (explanation, targets) in explanations(findings) {
        let mut heading = targets.iter().take(MAX_NAMED).map(|target| shorten(target)).collect::<Vec<_>>().join(", ");
        if targets.len() > MAX_NAMED {
            heading += &format!(" and {} more", targets.len() - MAX_NAMED);
        }
        let lines: String = explanation.iter().map(|line| format!("\n  {}", escape(line))).collect();
        output::line(format_args!("\n{}{lines}", escape(&heading)))?;
    }
    Ok(())
}

/// Each different explanation once, with the targets that it applies to, in the order of first appearance.
fn explanations(findings: &[Finding]) -> Vec<(Vec<String>, Vec<&str>)> {
    let mut grouped = BTreeMap::<_, (usize, Vec<&str>)>::new();
    for (index, Finding { report, missing }) in findings.iter().enumerate() {
        let mut lines = vec![report.finding().to_owned()];
        lines.extend(report.reason.and_then(Reason::remedy).iter().flat_map(|remedy| remedy.lines()).map(String::from));
        if !missing.is_empty() {
            lines.push(format!("Required, but not found: {}.", names(missing)));
        }
        if report.post_quantum.is_some() && !report.complete {
            lines.push("The server stopped answering, so it may have more groups.".into());
        }
        lines.extend(report.certificate_problem.iter().map(|problem| format!("Certificate: {problem}.")));
        grouped.entry(lines).or_insert((index, Vec::new())).1.push(&report.target);
    }
    let mut grouped: Vec<_> = grouped.into_iter().collect();
    grouped.sort_by_key(|(_, (first, _))| *first);
    grouped.into_iter().map(|(lines, (_, targets))| (lines, targets)).collect()
}

pub fn csv(findings: &[Finding]) -> Result<(), Failure> {
    const HEADER: &str = "target,post_quantum,negotiated,supported,reason,detail,address,tls_version,asks_to_retry,\
                          certificate_problem,complete,missing\n";
    let mut writer = csv::Writer::from_writer(Vec::from(HEADER));
    for Finding { report, missing } in findings {
        let record = [
            cell(Some(&report.target)),
            cell(report.post_quantum),
            cell(report.negotiated),
            names(&report.supported),
            cell(report.reason.map(Reason::code)),
            cell(Some(&report.detail)),
            cell(report.address),
            cell(report.tls_version),
            cell(report.asks_to_retry),
            cell(report.certificate_problem.as_ref()),
            cell(Some(report.complete)),
            names(missing),
        ];
        writer.write_record(record).context("cannot encode the report")?;
    }
    output::bytes(&writer.into_inner().context("cannot encode the report")?)
}

/// Text that a spreadsheet shows as text. It takes `=`, `+`, `-` or `@` for the start of a formula, unless an
/// apostrophe comes first; and in many countries, it starts a new cell at a semicolon.
fn cell(value: Option<impl Display>) -> String {
    let text = escape(&value.map(|value| value.to_string()).unwrap_or_default());
    let defuse = |part: &str| match part.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@']) {
        true => format!("'{part}"),
        false => part.to_owned(),
    };
    text.split(';').map(defuse).collect::<Vec<_>>().join(";")
}

pub fn summary(findings: &[Finding]) -> String {
    let mut reasons = BTreeMap::new();
    for reason in findings.iter().filter_map(|finding| finding.report.reason) {
        *reasons.entry(reason).or_insert(0) += 1;
    }
    let post_quantum = findings.len() - reasons.values().sum::<usize>();
    let mut parts = vec![format!("{post_quantum} of {} post-quantum", findings.len())];
    parts.extend(reasons.iter().map(|(reason, count)| format!("{count} {}", reason.code())));
    match findings.iter().filter(|finding| !finding.missing.is_empty()).count() {
        0 => {}
        count => parts.push(format!("{count} without a required group")),
    }
    format!("\n{}", parts.join(", "))
}

fn names(groups: &[Group]) -> String {
    groups.iter().map(|group| group.name()).collect::<Vec<_>>().join(" ")
}

fn shorten(target: &str) -> String {
    target.char_indices().nth(MAX_TARGET_WIDTH).map_or(target.into(), |(end, _)| format!("{}…", &target[..end]))
}
