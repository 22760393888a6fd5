//! Changes to the configuration that switch checks off, or put something else in their place.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::comparison::Comparison;
use super::finding::{NoticeKind, Remark};
use crate::run::Machine;
use crate::spec::source::Source;
use crate::spec::sources;

/// Their effect on each criterion is found there.
const OF_SOURCES: [&str; 2] = ["include", "exclude"];
/// Their values may be secrets under any name.
const PRIVATE: [&str; 3] = ["env.", "headers.", "cookies."];

pub fn compare(past: &Machine, present: &Machine, comparison: &mut Comparison) {
    let (old, new) = (values(past), values(present));
    let keys: BTreeSet<&String> = old.keys().chain(new.keys()).collect();
    for key in keys {
        let [before, after] = [&old, &new].map(|all| all.get(key).unwrap_or(&Value::Null));
        if before == after || OF_SOURCES.contains(&key.as_str()) {
            continue;
        }
        let (file, line) = place(present, key);
        let mut remark = Remark {
            name: key.clone(),
            file,
            line,
            reason: format!("the setting `{key}` has changed"),
            ..Remark::default()
        };
        if !PRIVATE.iter().any(|section| key.starts_with(section)) {
            remark = remark.showing(Some(shown(key, before)), Some(shown(key, after)));
        }
        match weakening(key, before, after) {
            Some(effect) => {
                remark.reason += &format!(", which {effect}");
                comparison.weaken(remark);
            }
            None => comparison.note(NoticeKind::Changed, remark),
        }
    }
}

fn weakening(key: &str, before: &Value, after: &Value) -> Option<&'static str> {
    let parts: Vec<&str> = key.split('.').collect();
    let is_switched_off = *before == true && *after == false;
    match parts[..] {
        ["autoVerify", "enabled"] if is_switched_off => Some("switches every check off"),
        ["autoVerify", "detectStubs"] if is_switched_off => Some("lets stubs through"),
        ["denyManual"] if is_switched_off => Some("lets undecided criteria through"),
        ["retries"] if after.as_u64() > before.as_u64() => Some("lets a failing trial try again"),
        ["commands", _] if *after == "" => Some("switches a stock command off"),
        ["commands", _] => Some("replaces a stock command"),
        ["suites", .., "command"] if after.is_null() => Some("removes a suite"),
        ["suites", .., "command"] if !before.is_null() => Some("replaces a suite's command"),
        _ => None,
    }
}

/// Every setting, by its dotted key.
fn values(machine: &Machine) -> BTreeMap<String, Value> {
    let config = machine.config();
    let mut all = serde_json::to_value(config).expect("settings have only text keys");
    let services = config.services.iter();
    all["services"] = services
        .map(|(name, server)| (name, serde_json::json!(server)))
        .collect();
    // Those of an `envFile` too.
    for (name, value) in machine.environment.own_variables() {
        if name != "BASE_URL" && !config.env.contains_key(name) {
            all["env"][name] = value.as_str().into();
        }
    }
    let mut values = BTreeMap::new();
    flatten("", all, &mut values);
    values
}

fn flatten(key: &str, value: Value, values: &mut BTreeMap<String, Value>) {
    match value {
        // A service is added or removed whole.
        Value::Object(section) if !key.starts_with("services.") => {
            for (name, value) in section {
                flatten(
                    format!("{key}.{name}").trim_start_matches('.'),
                    value,
                    values,
                );
            }
        }
        Value::Array(list) if list.is_empty() => {}
        value => drop(values.insert(key.to_owned(), value)),
    }
}

fn shown(key: &str, value: &Value) -> String {
    match value {
        Value::Null => format!("{key} is not set"),
        value => format!("{key}: {value}"),
    }
}

/// The line that is likeliest to hold a key: each of its parts is sought below the one before.
fn place(machine: &Machine, key: &str) -> (String, usize) {
    let settings = &machine.settings;
    let path = settings.config_file();
    let lines = Source::read(&path)
        .map(|source| source.lines())
        .unwrap_or_default();
    let mut index = 0;
    for part in key.split('.') {
        let mut below = lines.iter().skip(index);
        index += below.position(|line| line.contains(part)).unwrap_or(0);
    }
    (sources::relative(&settings.project.root, &path), index + 1)
}
