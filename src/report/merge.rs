//! Several runs or shards as one report.

use std::collections::BTreeMap;
use std::path::Path;

use super::{Error, Report, VERSION};
use crate::run::{Provenance, Trial, screenshot};

/// The file of a trial that stands for a missing piece.
const MERGED: &str = "(merged reports)";

impl Report {
    pub fn read(path: &Path) -> Result<Self, Error> {
        let bytes = std::fs::read(path).map_err(|cause| Error::Read {
            path: path.to_owned(),
            cause,
        })?;
        let json: serde_json::Value =
            serde_json::from_slice(&bytes).map_err(|cause| Error::NotJson {
                path: path.to_owned(),
                cause,
            })?;
        if let Some(version) = json["version"].as_u64()
            && version > VERSION.into()
        {
            return Err(Error::TooNew {
                path: path.to_owned(),
                version,
            });
        }
        let mut report: Self = serde_json::from_value(json).map_err(|cause| Error::NotAReport {
            path: path.to_owned(),
            cause,
        })?;
        // On another machine, the pictures lie beside the report.
        for picture in report
            .trials
            .iter_mut()
            .flat_map(|trial| &mut trial.screenshot)
        {
            let beside = Path::new(picture)
                .file_name()
                .map(|name| path.with_file_name(screenshot::FOLDER).join(name));
            *picture = beside
                .filter(|beside| beside.exists())
                .map_or(picture.clone(), |beside| beside.display().to_string());
        }
        Ok(report)
    }

    /// Adds trials. Of two with one name the later stays, unless `red_stays` and only the earlier
    /// is red.
    pub fn absorb(&mut self, trials: impl IntoIterator<Item = Trial>, red_stays: bool) {
        let mut by_name: BTreeMap<String, Trial> = BTreeMap::new();
        for trial in self.trials.drain(..).chain(trials) {
            if !(red_stays
                && !trial.verdict().is_red()
                && by_name
                    .get(&trial.name)
                    .is_some_and(|earlier| earlier.verdict().is_red()))
            {
                by_name.insert(trial.name.clone(), trial);
            }
        }
        self.trials = by_name.into_values().collect();
        self.trials
            .sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
    }

    /// A piece that is missing becomes a blocked trial, so that no format can hide it.
    pub fn merge(mut pieces: Vec<Self>) -> Result<Self, Error> {
        let shards: Vec<_> = pieces.iter().filter_map(|piece| piece.shard).collect();
        let count = shards.first().map_or(0, |shard| shard.count);
        if shards.iter().any(|shard| shard.count != count) {
            return Err(Error::DifferentSplits);
        }
        // Packages of one workspace may have files of one name.
        let has_several_roots = pieces
            .windows(2)
            .any(|pair| pair[0].prefix != pair[1].prefix);
        // A report that was merged before stands for shards that it no longer names; the count of
        // trials still tells.
        let is_second_stage = pieces
            .iter()
            .any(|piece| piece.shard.is_none() && piece.total.is_some());
        let mut missing: Vec<String> = (1..=if is_second_stage { 0 } else { count })
            .filter(|index| shards.iter().all(|shard| shard.index != *index))
            .map(|index| format!("shard {index}/{count} is missing"))
            .collect();
        let totals: BTreeMap<String, usize> = pieces
            .iter()
            .filter_map(|piece| Some((piece.prefix.clone(), piece.total?)))
            .collect();
        for piece in pieces
            .iter_mut()
            .filter(|piece| has_several_roots && !piece.prefix.is_empty())
        {
            let prefix = std::mem::take(&mut piece.prefix);
            for (file, title) in std::mem::take(&mut piece.titles) {
                piece.titles.insert(format!("{prefix}/{file}"), title);
            }
            for trial in &mut piece.trials {
                trial.file = format!("{prefix}/{}", trial.file);
                trial.name = format!("{}::{}", prefix.replace('/', "::"), trial.name);
            }
        }
        let prefix = pieces
            .first()
            .map(|piece| piece.prefix.clone())
            .unwrap_or_default();
        let mut merged = Self {
            version: VERSION,
            prefix,
            shard: None,
            total: None,
            runs: runs(&pieces),
            titles: pieces
                .iter()
                .flat_map(|piece| piece.titles.clone())
                .collect(),
            trials: Vec::new(),
        };
        merged.absorb(
            pieces
                .into_iter()
                .flat_map(|piece| piece.trials)
                .filter(|trial| trial.file != MERGED),
            true,
        );
        let total: usize = totals.values().sum();
        let present = merged.trials.len();
        if total > 0 {
            merged.total = Some(total);
        }
        if missing.is_empty() && present == 0 && total == 0 {
            return Err(Error::NoTrial);
        }
        if missing.is_empty() && present < total {
            missing.push(format!(
                "{} of {total} trials are missing: a partition is absent, \
                 or the run was filtered or cut short",
                total - present
            ));
        }
        merged
            .trials
            .extend(missing.into_iter().enumerate().map(|(index, reason)| {
                Trial::blocked(
                    format!("mdaccept::missing_{}", index + 1),
                    MERGED,
                    "Every piece of the run is here",
                    reason,
                )
            }));
        Ok(merged)
    }
}

/// A piece that names no run adds an empty one, so that its trials are not put down to the commit
/// of the others.
fn runs(pieces: &[Report]) -> Vec<Provenance> {
    let mut runs = Vec::new();
    for run in pieces.iter().flat_map(|piece| &piece.runs) {
        if !runs.contains(run) {
            runs.push(run.clone());
        }
    }
    if !runs.is_empty() && pieces.iter().any(|piece| piece.runs.is_empty()) {
        runs.push(Provenance::default());
    }
    runs
}
