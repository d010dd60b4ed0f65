//! `latkex openssl check`

use std::path::Path;

use latkex_config::{Error, Report};
use latkex_status::{Judgement, Program};
use serde_json::json;

use super::{Options, describe, open, warn_of};
use crate::outcome::{Failure, Outcome, Verdict};
use crate::output::{self, Format, escape};

/// What was tested and what came of it, as far as the check got: each a field of the JSON, or a line of the text.
type Facts = Vec<(&'static str, String)>;

pub fn run(options: &Options, program: Option<&Path>, format: Format) -> Outcome {
    let mut facts = Facts::new();
    let mut report = Report::default();
    facts.extend(program.map(|program| ("program", shown(program))));
    let mut judged = None;
    let checked = program.map(Program::find).transpose().and_then(|program| {
        judged = program;
        match judged.as_ref().map(Program::libssl) {
            Some(None) => Ok(Report::default()),
            linked => investigate(options, linked.flatten(), &mut facts),
        }
    });
    match checked {
        Ok(found) => report = found,
        Err(Error::Problem(problem)) => report.problem = Some(problem),
        Err(error) => return Err(error.into()),
    }
    facts.extend(report.module.as_deref().map(|module| ("module", shown(module))));
    facts.extend(report.negotiated.clone().map(|group| ("negotiated", group)));

    let problem = report.problem.as_ref();
    let judgement = judged.map_or_else(|| Judgement::of_config(problem), |program| program.judge(problem));
    let verdict = judgement.post_quantum.map_or(Verdict::Unknown, |yes| if yes { Verdict::Yes } else { Verdict::No });
    let print = if format.json { print_json } else { print_text };
    let printed = print(&judgement, &report, facts);
    if verdict == Verdict::Yes && program.is_some() && !format.json {
        output::note("A list of groups among the options that it is run with overrides this one.");
    }
    verdict.after(printed)
}

/// Runs the check, and notes what it was run on.
fn investigate(options: &Options, linked: Option<&Path>, facts: &mut Facts) -> Result<Report, Error> {
    let libssl = linked.or(options.libssl.as_deref());
    let openssl = open(libssl)?;
    let is_systems = libssl.is_none() || open(None).is_ok_and(|system| system.library() == openssl.library());
    let whose = if is_systems { "the system's" } else { "not the system's" };
    let config = options.config_file(&openssl);
    facts.extend([
        ("libssl", shown(openssl.library())),
        ("openssl", format!("{} ({whose})", openssl.version())),
        ("config", shown(&config)),
    ]);
    let report = latkex_config::check(&openssl, &config, options.groups.as_ref())?;
    if options.module.is_some() {
        let expected = latkex_config::find_module(options.module.as_deref(), &openssl)?;
        if report.module.as_ref().is_some_and(|named| named.canonicalize().ok().as_ref() != Some(&expected)) {
            output::warn(format_args!("the configuration names another module than {}", expected.display()));
        }
    }
    Ok(report)
}

fn print_json(judgement: &Judgement, report: &Report, facts: Facts) -> Result<(), Failure> {
    let objection = judgement.objection.as_ref();
    let mut object = json!({
        "post_quantum": judgement.post_quantum, "negotiated": null, "groups": report.groups,
        "problem": objection.map(|it| json!({"reason": it.code, "cause": it.cause, "fix": it.fix})),
        "warnings": describe(&report.warnings),
    });
    for (name, value) in facts {
        object[name] = value.into();
    }
    output::json(&object)
}

fn print_text(judgement: &Judgement, report: &Report, mut facts: Facts) -> Result<(), Failure> {
    if !report.groups.is_empty() {
        facts.push(("groups", report.groups.join(":")));
    }
    if let Some(objection) = &judgement.objection {
        facts.extend([("cause", objection.cause.clone()), ("fix", objection.fix.clone())]);
    }
    let answer = judgement.post_quantum.map_or("unknown", |yes| if yes { "yes" } else { "no" });
    output::line(format_args!("Post-quantum: {answer}"))?;
    for (name, value) in facts {
        output::line(format_args!("  {name:<11} {}", escape(&value)))?;
    }
    warn_of(&report.warnings);
    Ok(())
}

fn shown(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}
