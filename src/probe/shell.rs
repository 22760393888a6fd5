//! Runs a script in bash, with a hook on each command that records how it ended.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use super::curl::dump::{Body, Dump};
use super::process::{self, MAX_BYTES};
use super::reaper::Scratch;
use super::{Fault, Observation, Probe, Ran, decode, disk, file, millis_since, without_escapes};
use crate::plan::model::disk::Input;
use crate::plan::model::script::{Command, Hook, Runner, Script, quote};

pub fn run(probe: &Probe, script: &Script) -> Result<Observation, Fault> {
    let folder = probe.environment.root.join(&script.folder);
    if !folder.is_dir() {
        return Err(Fault::new(format!(
            "its working directory `{}` does not exist",
            script.folder
        )));
    }
    let mut command = bash(probe, script)?;
    let input = match &script.input {
        Some(Input::Text(text)) => Some(probe.fill(text)?.into_bytes()),
        Some(Input::File(path)) => Some(disk::bytes(probe, path)?),
        None => None,
    };

    // A file rather than `-c`, so that `pgrep -f` and `pkill -f` do not find the script itself.
    let scratch = Scratch::new()?;
    let prelude = scratch.path().join("prelude");
    let file = scratch.path().join("script");
    fs::write(&prelude, include_str!("prelude.sh"))?;
    let opening = opening(probe, script, scratch.path())?;
    fs::write(
        &file,
        opening + &instrument(script, probe.limits.http_timeout),
    )?;
    command.arg(&file).current_dir(&folder).env("PWD", &folder);

    let start = Instant::now();
    let keeps_output = script
        .commands
        .iter()
        .any(|command| command.recorded || command.curl.is_some());
    let limit = Duration::from_millis(probe.limits.command_timeout);
    let done = process::run_watched(command, input.as_deref(), limit, &|| {
        keeps_output && is_overflowing(scratch.path())
    })?;
    let mut seen = Observation {
        millis: millis_since(start),
        exit: Some(done.code),
        ..Observation::default()
    };
    let body = read_trace(scratch.path(), script, &mut seen)?;
    seen.lacked_bypass = scratch.path().join("withheld").exists();
    let is_curls_own = body
        .as_ref()
        .is_some_and(|body| body.printed == done.stdout);
    let stdout = body.and_then(|body| body.decode_within(&done.stdout));
    let streams = [
        stdout.unwrap_or_else(|| decode(&done.stdout, None)),
        decode(&done.stderr, None),
    ];
    if streams.iter().any(|text| text.contains('\x1b')) {
        seen.styled = Some(streams.clone());
    }
    let [stdout, stderr] = streams.map(without_escapes);

    let prelude = format!("{}: ", prelude.display());
    let file = format!("{}: ", file.display());
    let own = stderr
        .lines()
        .chain(stdout.lines())
        .filter_map(|line| line.strip_prefix(&file));
    seen.complaints = own.map(str::to_owned).collect();
    seen.output = Some(as_from_bash(stdout, &prelude, &file));
    seen.stderr = as_from_bash(stderr, &prelude, &file);
    if !script.turns.is_empty() {
        split_turns(&mut seen, scratch.path(), done.code);
    }
    seen.piped = !is_curls_own && seen.output.as_deref() != seen.body();
    (seen.bytes, seen.stderr_bytes) = (Some(done.stdout), Some(done.stderr));
    for ran in &mut seen.trace {
        let command = &script.commands[ran.command];
        if matches!(command.runner, Some(Runner::Direct | Runner::Script)) {
            let printed = ran.printed.as_deref().unwrap_or_default();
            ran.reports = file::fresh_reports(probe, &folder, &[&script.source, printed]);
        }
    }
    Ok(seen)
}

/// Takes the lines that `__mda_turn` printed out of the output, and parts it there.
fn split_turns(seen: &mut Observation, scratch: &Path, exit: i32) {
    let mark = format!("\n{}/turn ", scratch.display());
    let all = seen.output.take().unwrap_or_default();
    let mut rest = all.as_str();
    while let Some((printed, after)) = rest.split_once(&mark)
        && let Some((status, later)) = after.split_once('\n')
        && let Ok(status) = status.parse()
    {
        seen.turns.push((printed.to_owned(), status));
        rest = later;
    }
    seen.turns.push((rest.to_owned(), exit));
    seen.output = Some(seen.turns.iter().map(|turn| turn.0.as_str()).collect());
}

/// bash, with the variables that the script reads.
fn bash(probe: &Probe, script: &Script) -> Result<std::process::Command, Fault> {
    let environment = probe.environment;
    let mut command = environment.command("bash");
    command.envs(probe.variables_for(&script.source)?);
    command.envs(probe.values.iter().cloned());
    for name in &script.variables {
        command.env(name, probe.required(name)?);
    }
    // A script that gives these a default still means the run's own.
    for name in ["BASE_URL", "PORT"].into_iter().filter(|name| {
        ["$", "${"]
            .iter()
            .any(|mark| script.source.contains(&format!("{mark}{name}")))
    }) {
        if let Ok(Some(value)) = probe.variable(name) {
            command.env(name, value);
        }
    }
    // The machine's proxy cannot reach our loopback. One that the script names is meant.
    let names_proxy =
        script.source.to_lowercase().contains("proxy") || script.source.contains(" -x");
    if script.uses_curl() && !names_proxy {
        let exempt = environment.variable("no_proxy");
        let exempt = exempt.or_else(|| environment.variable("NO_PROXY"));
        if exempt.as_deref() != Some("*") {
            let others = exempt.map(|hosts| hosts + ",").unwrap_or_default();
            command.env("no_proxy", others + "localhost,127.0.0.1,::1");
        }
    }
    // A task may run `go test`, which tells of skipped tests only with `-v`.
    let runs_task = script.commands.iter().any(|command| match command.runner {
        Some(Runner::Script) => true,
        Some(Runner::Possible) => command
            .text
            .split(' ')
            .take(2)
            .any(|word| word.ends_with(".sh")),
        _ => false,
    });
    if runs_task && !script.judged_by_output && environment.root.join("go.mod").exists() {
        let flags = environment.ask("go", &["env", "GOFLAGS"]);
        command.env("GOFLAGS", flags.unwrap_or_default() + " -v");
    }
    Ok(command)
}

/// The script's first commands, which set what the prelude needs and read it.
fn opening(probe: &Probe, script: &Script, scratch: &Path) -> Result<String, Fault> {
    let site = probe.site;
    let local = site.local_origin().unwrap_or_default();
    let names_local = !local.is_empty() && script.source.contains(&local);
    let may_move = script.uses_curl() && (names_local || script.source.contains("localhost:"));
    let preview = if may_move { site.preview()? } else { None };
    if preview.is_none() {
        site.prepare_for(&script.source)?;
    }
    let access = if script.uses_curl() {
        site.access()
    } else {
        None
    };
    let (mut origin, mut ca_file) = Default::default();
    if let Some(access) = access {
        // In a file, so that no list of processes shows it.
        if let Some((name, value)) = access.bypass {
            fs::write(scratch.join("bypass"), format!("{name}: {value}\n"))?;
        }
        origin = access.origin;
        ca_file = access.ca_file.unwrap_or_default();
    }
    let settings = [
        ("", &*scratch.to_string_lossy()),
        ("_preview", &preview.unwrap_or_default()),
        ("_local", &local),
        ("_origin", &origin),
        ("_ca_file", &ca_file.to_string_lossy()),
    ]
    .map(|(name, value)| format!("__mda{name}={}", quote(value)));
    let strict = if script.sources_files { "set -u; " } else { "" };
    Ok(format!(
        "{}; . \"$__mda/prelude\"; {strict}",
        settings.join(" ")
    ))
}

/// Puts bash's name where its messages name our scratch files.
fn as_from_bash(text: String, prelude: &str, file: &str) -> String {
    if !text.contains("/mdaccept-") {
        return text;
    }
    let mut parts = text.split(prelude);
    let mut said = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        // The number of a line in the prelude means nothing to the script's author.
        let numbered = part
            .strip_prefix("line ")
            .and_then(|rest| rest.split_once(": "));
        said.extend(["bash: ", numbered.map_or(part, |(_, message)| message)]);
    }
    said.replace(file, "bash: ")
}

fn instrument(script: &Script, http_millis: u64) -> String {
    let mut insertions: Vec<(usize, String)> = Vec::new();
    if !script.turns.is_empty() {
        insertions.push((0, "exec 2>&1; __mda_quiet=1; ".into()));
    }
    for (before, turn) in script.turns.iter().zip(script.turns.iter().skip(1)) {
        insertions.push((turn.start, format!("__mda_turn {}; ", before.is_vital)));
    }
    for (index, command) in script.commands.iter().enumerate() {
        match &command.hook {
            Hook::Before(at) => insertions.push((*at, wrapper(index, command, http_millis))),
            Hook::Around(range) => insertions.extend([
                (range.start, "{ ".into()),
                (range.end, format!("; __mda_note {index}; }}")),
            ]),
        }
    }
    insertions.sort_by_key(|(at, _)| *at);
    let mut source = script.source.clone();
    for (at, text) in insertions.iter().rev() {
        source.insert_str(*at, text);
    }
    source + "\n"
}

fn wrapper(index: usize, command: &Command, http_millis: u64) -> String {
    match &command.curl {
        Some(curl) => {
            // curl honours only the last `-D`, so the author's own leaves us the trace.
            let option = if curl.dumps_headers {
                "--trace-ascii"
            } else {
                "-D"
            };
            let limit = if curl.limits_time {
                String::new()
            } else {
                (http_millis as f64 / 1e3).to_string()
            };
            format!("__mda_curl {index} {option} '{limit}' ")
        }
        None if command.hides_skips => format!("__mda_go {index} "),
        None if command.recorded => format!("__mda_keep {index} "),
        None if command.drains => format!("__mda_drain {index} "),
        None => format!("__mda_run {index} "),
    }
}

fn is_overflowing(folder: &Path) -> bool {
    let sizes = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| entry.metadata().ok());
    sizes.map(|file| file.len()).sum::<u64>() > 4 * MAX_BYTES as u64
}

/// Returns the last body that a curl printed.
fn read_trace(
    folder: &Path,
    script: &Script,
    seen: &mut Observation,
) -> Result<Option<Body>, Fault> {
    let mut last_body = None;
    for line in read_text(folder, "trace").lines() {
        let mut words = line.split(' ');
        let index = words
            .next()
            .and_then(|index| index.parse::<usize>().ok())
            .filter(|index| *index < script.commands.len());
        let (Some(index), Some(Ok(status))) = (index, words.next().map(str::parse)) else {
            return Err(Fault::new("the record of the script's commands is damaged"));
        };
        let command = &script.commands[index];
        let file = words.next().unwrap_or_default();
        let mut printed = None;
        if let Some(usage) = &command.curl {
            let urls = read_text(folder, &format!("{file}.url"));
            let dump = Dump {
                index,
                command,
                usage,
                status,
                url: super::with_scheme(urls.lines().next().unwrap_or_default()),
                head: read_text(folder, &format!("{file}.head")),
                printed: read(folder, &format!("{file}.out")),
            };
            let (responses, body) = dump.read();
            seen.responses.extend(responses);
            last_body = body.or(last_body);
        } else if command.recorded {
            let streams = ["err", "out"].map(|name| read_text(folder, &format!("{file}.{name}")));
            printed = Some(without_escapes(streams.join("\n")));
        }
        seen.trace.push(Ran {
            command: index,
            status,
            printed,
            reports: Vec::new(),
        });
    }
    Ok(last_body)
}

fn read(folder: &Path, name: &str) -> Vec<u8> {
    fs::read(folder.join(name)).unwrap_or_default()
}

fn read_text(folder: &Path, name: &str) -> String {
    decode(&read(folder, name), None)
}
