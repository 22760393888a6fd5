//! Runs a script in bash, with a hook on each command that records how it ended.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use super::process::{self, MAX_BYTES};
use super::reaper::Scratch;
use super::{Fault, Observation, Probe, Ran, curl, lossy, millis_since, without_escapes};
use crate::plan::model::script::{Command, Hook, Script, quote};

pub fn run(probe: &Probe, script: &Script, input: Option<&str>) -> Result<Observation, Fault> {
    let folder = probe.environment.root.join(&script.folder);
    if !folder.is_dir() {
        return Err(Fault::new(format!(
            "its working directory `{}` does not exist",
            script.folder
        )));
    }
    let mut command = bash(probe, script)?;
    probe.site.prepare_for(&script.source)?;
    let preview = preview(probe, script)?;

    // A file rather than `-c`, so that `pgrep -f` and `pkill -f` do not find the script itself.
    let scratch = Scratch::new()?;
    let prelude = scratch.path().join("prelude");
    let file = scratch.path().join("script");
    fs::write(&prelude, include_str!("prelude.sh"))?;
    let strict = if script.sources_files { "set -u; " } else { "" };
    let opening = format!(
        "__mda={} __mda_preview={}; . \"$__mda/prelude\"; {strict}",
        quote(&scratch.path().to_string_lossy()),
        quote(&preview)
    );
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
    let done = process::run_watched(command, input, limit, &|| {
        keeps_output && is_overflowing(scratch.path())
    })?;
    let mut seen = Observation {
        millis: millis_since(start),
        exit: Some(done.code),
        ..Observation::default()
    };
    let prelude = format!("{}: ", prelude.display());
    let file = format!("{}: ", file.display());
    let own = done
        .stderr
        .lines()
        .chain(done.stdout.lines())
        .filter_map(|line| line.strip_prefix(&file));
    seen.complaints = own.map(str::to_owned).collect();
    seen.output = Some(as_from_bash(done.stdout, &prelude, &file));
    seen.stderr = as_from_bash(done.stderr, &prelude, &file);
    read_trace(scratch.path(), script, &mut seen)?;
    Ok(seen)
}

/// bash, with the variables that the script reads.
fn bash(probe: &Probe, script: &Script) -> Result<std::process::Command, Fault> {
    let mut command = probe.environment.command("bash");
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
    Ok(command)
}

/// Where the script's requests to localhost go instead. Empty if they stay.
fn preview(probe: &Probe, script: &Script) -> Result<String, Fault> {
    let moves = script.source.contains("localhost:")
        && script.commands.iter().any(|command| command.curl.is_some());
    if !moves {
        return Ok(String::new());
    }
    Ok(probe.site.preview()?.unwrap_or_default())
}

/// Puts bash's name where its messages name our scratch files.
fn as_from_bash(text: String, prelude: &str, file: &str) -> String {
    if text.contains("/mdaccept-") {
        text.replace(prelude, "bash: ").replace(file, "bash: ")
    } else {
        text
    }
}

fn instrument(script: &Script, http_millis: u64) -> String {
    let mut insertions: Vec<(usize, String)> = Vec::new();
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
    match command.curl {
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

fn read_trace(folder: &Path, script: &Script, seen: &mut Observation) -> Result<(), Fault> {
    for line in lossy(read(folder, "trace")).lines() {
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
            let head = read(folder, &format!("{file}.head"));
            let out = read(folder, &format!("{file}.out"));
            seen.responses
                .extend(curl::responses(index, command, usage, &head, out));
        } else if command.recorded {
            let streams = ["err", "out"].map(|stream| read(folder, &format!("{file}.{stream}")));
            printed = Some(without_escapes(lossy(streams.concat())));
        }
        seen.trace.push(Ran {
            command: index,
            status,
            printed,
        });
    }
    seen.piped = seen.output.as_deref() != seen.body();
    Ok(())
}

fn read(folder: &Path, name: &str) -> Vec<u8> {
    fs::read(folder.join(name)).unwrap_or_default()
}
