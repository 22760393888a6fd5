//! Files, read and planned.

use std::collections::HashSet;
use std::path::PathBuf;

use super::{Machine, Tags, parallel};
use crate::plan::model::check::TestRef;
use crate::plan::model::plan::Supplier;
use crate::plan::model::reason::Refusal;
use crate::plan::{self, Approach, Facts, FilePlan, Plan};
use crate::project::survey;
use crate::spec::options::Slip;
use crate::spec::sources::{self, SourceFile, SourcesError};
use crate::spec::status::Decision;
use crate::spec::{self, Document, Item};

#[derive(Clone)]
pub struct File {
    pub document: Document,
    pub plan: FilePlan,
    /// False for a set-up file that was loaded only for its values.
    pub listed: bool,
}

/// An item, by its file's place in the suite and its own in the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Id {
    pub file: usize,
    pub item: usize,
}

#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub id: Id,
    pub document: &'a Document,
    pub item: &'a Item,
    pub plan: &'a Plan,
}

#[derive(Clone, Default)]
pub struct Suite {
    pub files: Vec<File>,
    pub setup: Option<usize>,
    pub idle_patterns: Vec<String>,
    /// By their index. Known only when every source has been read.
    pub unused_steps: Vec<usize>,
}

#[derive(Debug, thiserror::Error)]
pub enum SuiteError {
    #[error(transparent)]
    Sources(#[from] SourcesError),
    #[error(
        "no criteria found in {} under {}: no file matches; add one, or set `include` in \
         mdaccept.yaml{hint}",
        .places.join(", "),
        .root.display()
    )]
    NoFiles {
        places: Vec<String>,
        root: PathBuf,
        hint: String,
    },
    #[error(
        "no criteria found in {} under {}: {files} file(s) match, but none has a UAT test or a \
         list under a heading such as \"Acceptance Criteria\"{hint}",
        .places.join(", "),
        .root.display()
    )]
    NoCriteria {
        places: Vec<String>,
        root: PathBuf,
        files: usize,
        hint: String,
    },
}

/// Which trials are wanted, by name and by tag.
#[derive(Default)]
pub struct Filter {
    pub wanted: Vec<String>,
    pub skipped: Vec<String>,
    pub exact: bool,
    pub tags: Tags,
}

impl Filter {
    pub fn selects(&self, item: &Item) -> bool {
        self.selects_as(&item.name, item)
    }

    /// An item also answers to the names of what it was joined from or taken out of.
    pub fn selects_as(&self, name: &str, item: &Item) -> bool {
        let mut names = vec![name];
        names.extend(item.former_names.iter().map(String::as_str));
        (self.wanted.is_empty() || names.iter().any(|name| self.fits_any(&self.wanted, name)))
            && !names.iter().any(|name| self.fits_any(&self.skipped, name))
            && self.tags.select(item)
    }

    fn fits_any(&self, filters: &[String], name: &str) -> bool {
        filters.iter().any(|filter| {
            if self.exact {
                name == filter
            } else {
                name.contains(filter)
            }
        })
    }
}

impl File {
    fn read(source: &SourceFile, setup: &[Supplier], machine: &Machine) -> Self {
        Self::new(spec::read(&machine.project().root, source), setup, machine)
    }

    pub fn new(document: Document, setup: &[Supplier], facts: &dyn Facts) -> Self {
        let mut plan = plan::document(&document, setup, facts);
        for (item, plan) in document.items.iter().zip(&mut plan.items) {
            if item
                .signed()
                .is_some_and(|signed| signed.decision == Decision::Overridden)
                && !matches!(plan.approach, Approach::Skipped(_))
            {
                plan.refuse(Refusal::Overridden);
            }
        }
        Self {
            document,
            plan,
            listed: true,
        }
    }
}

impl Suite {
    /// The named files and folders or, with none, the configured sources. Finding no criteria is an
    /// error.
    pub fn open(machine: &Machine, paths: &[PathBuf]) -> Result<Self, SuiteError> {
        let project = machine.project();
        let mut files = if paths.is_empty() {
            sources::find(project)?
        } else {
            sources::named(project, paths)?
        };
        let mut others = if paths.is_empty() {
            Vec::new()
        } else {
            sources::find(project)?
        };
        let named: HashSet<&str> = files.iter().map(|file| file.path.as_str()).collect();
        others.retain(|other| !named.contains(other.path.as_str()));
        machine.learn_steps(&[&files[..], &others].concat());
        let has_setup = files.iter().any(|file| sources::is_setup(&file.path));
        let setup = others
            .into_iter()
            .find(|file| !has_setup && sources::is_setup(&file.path));
        let borrowed = setup.is_some();
        if let Some(setup) = setup {
            files.push(setup);
        }
        let mut suite = Self::load(machine, &files);
        if let Some(last) = suite.files.last_mut() {
            last.listed = !borrowed;
        }
        if suite.entries().next().is_some() {
            if paths.is_empty() {
                suite.unused_steps = suite.find_unused(machine);
                suite.idle_patterns = sources::idle_patterns(project)?
                    .into_iter()
                    .map(str::to_owned)
                    .collect();
            }
            return Ok(suite);
        }
        if paths.is_empty() && sources::has_archive(project) {
            return Ok(suite);
        }
        let places = if paths.is_empty() {
            sources::patterns(project)
                .into_iter()
                .map(str::to_owned)
                .collect()
        } else {
            paths
                .iter()
                .map(|path| path.display().to_string())
                .collect()
        };
        let root = project.root.clone();
        let mut hint = String::new();
        if paths.is_empty() {
            let workspace = machine.settings.build.workspace.as_ref();
            hint = survey::hint(project, &machine.settings.package, workspace);
        }
        Err(
            match suite.files.iter().filter(|file| file.listed).count() {
                0 => SuiteError::NoFiles { places, root, hint },
                files => SuiteError::NoCriteria {
                    places,
                    root,
                    files,
                    hint,
                },
            },
        )
    }

    pub fn load(machine: &Machine, sources: &[SourceFile]) -> Self {
        let setup = sources
            .iter()
            .position(|source| sources::is_setup(&source.path));
        let suppliers = setup
            .map(|index| File::read(&sources[index], &[], machine).plan.suppliers)
            .unwrap_or_default();
        let files = parallel::map(sources, |index, source| {
            let suppliers: &[Supplier] = if Some(index) == setup {
                &[]
            } else {
                &suppliers
            };
            File::read(source, suppliers, machine)
        });
        Self {
            files,
            setup,
            ..Self::default()
        }
    }

    pub fn find_unused(&self, machine: &Machine) -> Vec<usize> {
        let mut used = HashSet::new();
        for file in &self.files {
            let prerequisites = file.plan.prerequisites.iter().map(|own| &own.plan);
            for plan in file.plan.items.iter().chain(prerequisites) {
                used.extend(plan.definitions.iter().copied());
            }
        }
        let mut unused = Vec::new();
        for (index, defined) in machine.definitions().all.iter().enumerate() {
            let is_checklist = defined.markdown().is_some_and(|(_, own)| own.is_checklist);
            if !used.contains(&index) && !is_checklist {
                unused.push(index);
            }
        }
        unused
    }

    /// A line for each source that was meant to yield trials and yields none, and for each unused step.
    pub fn warnings(&self, machine: &Machine) -> String {
        let mut warnings = String::new();
        for &index in &self.unused_steps {
            let place = machine.definitions().all[index].place();
            warnings += &format!(
                "warning: nothing uses the step at {}\n",
                place.escape_debug()
            );
        }
        for pattern in &self.idle_patterns {
            warnings += &format!(
                "warning: the `include` pattern `{}` matches no file\n",
                pattern.escape_debug()
            );
        }
        for file in self
            .files
            .iter()
            .filter(|file| file.listed && file.document.is_idle())
        {
            warnings += &format!(
                "warning: {} yields no trial; `mdaccept lint` says more\n",
                file.document.path.escape_debug()
            );
        }
        for File { document, .. } in &self.files {
            for Slip { key, why, .. } in &document.options.slips {
                warnings += &format!(
                    "warning: `{}` in the front matter of {} is ignored: {why}\n",
                    key.escape_debug(),
                    document.path.escape_debug()
                );
            }
        }
        warnings
    }

    pub fn entry(&self, id: Id) -> Entry<'_> {
        let file = &self.files[id.file];
        Entry {
            id,
            document: &file.document,
            item: &file.document.items[id.item],
            plan: &file.plan.items[id.item],
        }
    }

    /// Every listed item, in the order of the files.
    pub fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        let listed = self
            .files
            .iter()
            .enumerate()
            .filter(|(_, file)| file.listed);
        listed.flat_map(move |(file, own)| {
            (0..own.document.items.len()).map(move |item| self.entry(Id { file, item }))
        })
    }
}

impl<'a> Entry<'a> {
    /// Whether it has checks to carry out.
    pub fn runs(&self) -> bool {
        !self.plan.approach.checks().is_empty()
    }

    /// Whether it is left to a person, in whole or in part, and nobody has signed it off.
    pub fn is_open(&self) -> bool {
        matches!(
            self.plan.approach,
            Approach::Manual { .. } | Approach::Partial { .. }
        ) && self.item.signed().is_none()
    }

    pub fn is_tagged_manual(&self) -> bool {
        matches!(
            self.plan.approach,
            Approach::Manual {
                refusal: Refusal::Tagged { .. },
                ..
            }
        )
    }

    pub fn draws_on_setup(&self) -> bool {
        self.plan
            .needs
            .iter()
            .any(|need| matches!(need.from, TestRef::Setup(_)))
    }

    /// The ID or, with none, the title.
    pub fn label(&self) -> &'a str {
        self.item.id.as_deref().unwrap_or(&self.item.title)
    }
}
