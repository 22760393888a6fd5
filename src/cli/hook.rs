//! `mdaccept gate --hook`. It never exits with 2, since an agent takes 2 as an order to go on, and
//! nothing would count those.

use std::error::Error;
use std::io::BufRead;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::{Deserializer, Value};

use super::gate::Arguments;
use super::options::Place;
use crate::console;
use crate::gate::finding::Kind;
use crate::gate::hook::{Agent, Memory, Stop, projects_for};
use crate::gate::repository::Repository;
use crate::gate::{Base, Change};
use crate::os;
use crate::probe::reaper::{self, Workshop};
use crate::run::secrets::{Secrets, printable};
use crate::run::{Id, Trial};
use crate::spec::config::Choice;

/// In seconds.
pub const TIME_LIMIT: u64 = 120;
const BOM: &[u8] = "\u{FEFF}".as_bytes();
/// An agent writes its input at once.
const INPUT_LIMIT: Duration = Duration::from_secs(2);

const ORDERS: &str = "Correct the code, decide each undecided criterion (`mdaccept explain` \
    shows how it is read), and restore what was weakened. Never delete, skip or loosen a \
    criterion to pass. `mdaccept gate`, in that folder, shows the details. If a finding \
    has to stay, tell the user which and why.";

/// What the thread that does the work reports.
enum News {
    Compared(Arc<Change>),
    Verdict(Id, Box<Trial>),
    Done,
    Failed(String),
}

/// Why the agent may not stop.
struct Objection {
    /// Without what varies from run to run, such as times and ports.
    identity: String,
    message: String,
    base: Option<String>,
}

pub fn main(place: &Place, arguments: &Arguments, agent: Agent) {
    let deadline = Instant::now() + Duration::from_secs(arguments.time_limit.min(86_400));
    let stop = Stop::read(&input());
    if stop.is_interrupted || !os::RUNS_CHECKS {
        return;
    }
    if place.root.is_some() || Choice::of_variables().root.is_some() {
        return judge(place.clone(), arguments, agent, &stop.session, deadline);
    }
    for root in projects_for(&stop, agent, arguments.since.as_deref()) {
        let mut place = place.clone();
        place.root = Some(root);
        judge(place, arguments, agent, &stop.session, deadline);
    }
}

/// Returns only if the gate has passed.
fn judge(place: Place, arguments: &Arguments, agent: Agent, session: &str, deadline: Instant) {
    let home = place.home();
    let mut memory = Memory::read(&home, &place.outputs(), session);
    let (own, earlier) = (arguments.clone(), memory.base().map(str::to_owned));
    let (sender, news) = mpsc::channel();
    // It is left behind at the deadline. Its processes end with this one.
    std::thread::spawn(move || {
        let last = match work(&place, &own, earlier.as_deref(), &sender) {
            Ok(()) => News::Done,
            Err(cause) => News::Failed(cause.to_string()),
        };
        let _ = sender.send(last);
    });
    let Some(mut objection) = listen(&news, arguments, deadline) else {
        return memory.forget();
    };
    objection.message = format!(
        "The acceptance gate (mdaccept) has not passed in {}:\n{}{ORDERS}",
        printable(&home.to_string_lossy()),
        objection.message
    );
    match memory.sends_back(&objection.identity, objection.base) {
        Ok(true) => console::println!("{}", agent.send_back(&objection.message)),
        Ok(false) => console::eprintln!("Not sent back again. {}", objection.message),
        Err(cause) => console::eprintln!(
            "Not sent back, since that cannot be counted ({cause}). {}",
            objection.message
        ),
    }
    // Past the deadline the work goes on, and must start nothing more.
    let _halted = reaper::interrupt();
    std::process::exit(0);
}

/// Whether the command line, which may be wrong, is that of a hook.
pub fn is_meant() -> bool {
    let mut words = std::env::args_os().skip(1);
    words.any(|word| word == "--hook" || word.to_string_lossy().starts_with("--hook="))
}

/// The first JSON value on stdin. Without one, the gate is kept all the same.
fn input() -> Value {
    let (sender, value) = mpsc::channel();
    std::thread::spawn(move || {
        // Cursor starts with a byte-order mark.
        let mut stdin = std::io::stdin().lock();
        if stdin.fill_buf().is_ok_and(|start| start.starts_with(BOM)) {
            stdin.consume(BOM.len());
        }
        let _ = sender.send(Value::deserialize(&mut Deserializer::from_reader(stdin)));
    });
    let value = value.recv_timeout(INPUT_LIMIT).ok();
    value.and_then(Result::ok).unwrap_or_default()
}

/// `earlier` is the base against which the agent has just been sent back.
fn work(
    place: &Place,
    arguments: &Arguments,
    earlier: Option<&str>,
    sender: &Sender<News>,
) -> Result<(), Box<dyn Error>> {
    let workshop = Workshop::new()?;
    let machine = arguments.machine(place, &workshop)?;
    // An agent cannot mend the lack of a history, so the gate does what it can without.
    let change = match Repository::around(&machine.project().root) {
        Ok(repository) => {
            let mut base =
                Base::find(&repository, arguments.since.as_deref()).or_else(|cause| {
                    console::eprintln!("warning: {cause}; comparing with HEAD");
                    Base::find(&repository, Some("HEAD"))
                })?;
            // On the default branch, a commit moves the base along.
            if earlier.is_some() && base.commit == repository.commit("HEAD") {
                base = Base::find(&repository, earlier).unwrap_or(base);
            }
            Change::since(machine, repository, base)?
        }
        Err(cause) => {
            let change = Change::alone(machine, Base::none("there is no history"))?;
            if change.has_criteria {
                console::eprintln!("warning: only red trials are found: {cause}");
            }
            change
        }
    };
    let change = Arc::new(change);
    let _ = sender.send(News::Compared(Arc::clone(&change)));
    let engine = change.engine();
    let jobs = change.machine.settings.jobs();
    engine.run_all(&change.selected, jobs, Duration::ZERO, &|verdicts, _| {
        for (id, trial) in verdicts {
            let _ = sender.send(News::Verdict(*id, Box::new(trial.clone())));
        }
    });
    engine.finish();
    Ok(())
}

fn listen(news: &Receiver<News>, arguments: &Arguments, deadline: Instant) -> Option<Objection> {
    let (mut change, mut trials) = (None, Vec::new());
    let trouble = loop {
        match news.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            Ok(News::Compared(compared)) => change = Some(compared),
            Ok(News::Verdict(id, trial)) => trials.push((id, *trial)),
            Ok(News::Done) => break None,
            Ok(News::Failed(cause)) => break Some(format!("it cannot run: {cause}")),
            Err(RecvTimeoutError::Disconnected) => break Some("it crashed".into()),
            Err(RecvTimeoutError::Timeout) => {
                break Some(format!(
                    "it did not finish within its time limit of {} seconds; run `mdaccept gate` \
                     yourself, and see that nothing hangs",
                    arguments.time_limit
                ));
            }
        }
    };
    let mut objection = Objection {
        identity: String::new(),
        message: String::new(),
        base: None,
    };
    if let Some(change) = change {
        trials.sort_by_key(|(id, _)| *id);
        let mut judgement = change.judge(trials, Vec::new(), arguments.allow_weakening);
        judgement.findings.retain(|finding| !finding.allowed);
        for finding in &judgement.findings {
            // Which trials end in time is a matter of chance.
            if trouble.is_none() || finding.kind == Kind::Weakened {
                objection.identity += &format!("{} {}\n", finding.kind.name(), finding.remark.name);
            }
        }
        objection.message = judgement.for_an_agent();
        objection.base = judgement.since.commit;
    }
    if let Some(trouble) = trouble {
        let secrets = Secrets::new(&[], std::env::vars_os().filter_map(as_text));
        objection.message += &format!("- {}\n", secrets.safe(&trouble, 1_000));
        objection.identity += "trouble";
    }
    if objection.message.is_empty() {
        return None;
    }
    Some(objection)
}

fn as_text((name, value): (std::ffi::OsString, std::ffi::OsString)) -> Option<(String, String)> {
    Some((name.into_string().ok()?, value.into_string().ok()?))
}
