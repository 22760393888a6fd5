//! JUnit XML: a suite for each file.

use junit_report::{Duration, TestCase, TestSuite};

use super::{Report, diagnostic};
use crate::run::{Trial, Verdict};

/// junit-report writes these as they are, and XML forbids them. A merged report may come from
/// anywhere.
fn clean(text: &str) -> String {
    text.replace(
        |c: char| {
            c.is_control() && !matches!(c, '\n' | '\t') || matches!(c, '\u{FFFE}' | '\u{FFFF}')
        },
        "\u{FFFD}",
    )
    .replace("]]>", "]] >")
}

fn case(trial: &Trial) -> TestCase {
    let name = clean(&trial.name);
    let kind = trial.verdict().name();
    let reason = clean(&trial.reason);
    let time = Duration::milliseconds(trial.duration_ms.min(1 << 40) as i64);
    let mut case = match trial.verdict() {
        Verdict::Pass => TestCase::success(&name, time),
        Verdict::Fail => TestCase::failure(&name, time, kind, &reason),
        Verdict::Blocked => TestCase::error(&name, time, kind, &reason),
        Verdict::Partial | Verdict::Manual | Verdict::Skipped => TestCase {
            time,
            ..TestCase::skipped_with_cause(&name, kind, &reason)
        },
    };
    case.set_classname(&clean(&trial.file));
    let mut said = if trial.verdict().is_red() {
        vec![diagnostic::failure(trial, false)]
    } else {
        trial.remarks()
    };
    if let Some(path) = &trial.screenshot {
        said.push(format!("[[ATTACHMENT|{path}]]"));
    }
    if !said.is_empty() {
        case.set_system_out(&clean(&said.join("\n")));
    }
    case
}

/// The Jenkins schema refuses `file` on a case, and GitLab needs it.
pub fn render(report: &Report, with_files: bool) -> String {
    let mut xml = junit_report::Report::new();
    for trials in report.files() {
        let mut suite = TestSuite::new(&clean(&trials[0].file));
        for trial in trials {
            suite.add_testcase(TestCase {
                filepath: with_files.then(|| clean(&report.path(trial))),
                ..case(trial)
            });
        }
        xml.add_testsuite(suite);
    }
    let mut bytes = Vec::new();
    xml.write_xml(&mut bytes)
        .expect("writing to memory cannot fail");
    with_short_times(&String::from_utf8_lossy(&bytes))
}

/// Times are written as floats, and the schema allows three decimals where 1.1230000000000002 has
/// more.
fn with_short_times(xml: &str) -> String {
    const MARK: &str = " time=\"";
    let mut short = String::with_capacity(xml.len() + 1);
    let mut pieces = xml.split(MARK);
    short += pieces.next().unwrap_or_default();
    for piece in pieces {
        short += MARK;
        if let Some((number, rest)) = piece.split_once('"')
            && let Ok(seconds) = number.parse::<f64>()
        {
            short += &format!("{seconds:.3}\"{rest}");
        } else {
            short += piece;
        }
    }
    short + "\n"
}
