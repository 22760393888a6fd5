//! JUnit XML: a suite for each file.

use junit_report::{Duration, TestCase, TestSuite};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, Writer};

use super::{Report, diagnostic};
use crate::console;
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
        // It goes into CDATA as it is, where `]]>` takes two sections.
        case.set_system_out(&clean(&said.join("\n")).replace("]]>", "]]]]><![CDATA[>"));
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
    mend(&bytes).expect("junit-report writes well-formed XML")
}

/// Mends what junit-report writes. It gives times more decimals than the schema allows, leaves line
/// breaks in attributes for a parser to turn into spaces, and puts text in CDATA, where no log
/// command can be spelt another way.
fn mend(xml: &[u8]) -> quick_xml::Result<String> {
    let mut reader = Reader::from_reader(xml);
    let mut writer = Writer::new(Vec::new());
    loop {
        writer.write_event(match reader.read_event()? {
            Event::Eof => break,
            Event::Start(tag) => Event::Start(mend_tag(&tag)?),
            Event::Empty(tag) => Event::Empty(mend_tag(&tag)?),
            Event::CData(text) => Event::Text(text.partial_escape()?),
            other => other,
        })?;
    }
    Ok(console::inert_markup(&String::from_utf8_lossy(&writer.into_inner())) + "\n")
}

fn mend_tag(tag: &BytesStart) -> quick_xml::Result<BytesStart<'static>> {
    let mut mended = tag.to_owned();
    mended.clear_attributes();
    for attribute in tag.attributes() {
        let attribute = attribute?;
        let value = String::from_utf8_lossy(&attribute.value);
        let value = match value.parse::<f64>() {
            Ok(seconds) if attribute.key.as_ref() == b"time" => format!("{seconds:.3}"),
            _ => value.replace('\n', "&#10;").replace('\t', "&#9;"),
        };
        mended.push_attribute((attribute.key.as_ref(), value.as_bytes()));
    }
    Ok(mended)
}
