//! Which module of a test binary each source file is, so that a namesake is no evidence.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::binary::Binary;
use super::outline::{Module, Outline};
use crate::probe::code::{Code, Language};
use crate::probe::{Fault, decode};

/// The real paths of the files that rustc read for a binary. Unlike the source, they show which of
/// two `#[cfg]` modules was taken.
pub fn compiled_files(binary: &Binary) -> Result<HashSet<PathBuf>, Fault> {
    let path = binary.executable.with_extension("d");
    let rules = std::fs::read(&path).map_err(|cause| {
        Fault::new(format!(
            "cannot tell what a test binary holds: {}: {cause}",
            path.display()
        ))
    })?;
    let files: Vec<String> = decode(&rules, None)
        .lines()
        .filter(|line| !line.starts_with('#'))
        .filter_map(|line| Some(line.strip_suffix(':')?.replace("\\ ", " ")))
        .collect();
    // They are relative to the workspace, and the crate's root comes first.
    let source = binary.source.canonicalize()?;
    let first = files.first().map_or("", String::as_str);
    let workspace = binary
        .package
        .ancestors()
        .find(|folder| {
            folder
                .join(first)
                .canonicalize()
                .is_ok_and(|file| file == source)
        })
        .unwrap_or(&binary.package);
    Ok(files
        .iter()
        .filter_map(|file| workspace.join(file).canonicalize().ok())
        .collect())
}

#[derive(Default)]
pub struct Layout {
    /// For each file, the start of its functions' full names: empty, or such as `a::b::`.
    prefixes: HashMap<PathBuf, BTreeSet<String>>,
    /// The files that have a function of each full name.
    owners: HashMap<String, HashSet<PathBuf>>,
    modules: HashSet<String>,
}

/// A file, as one module.
struct Place {
    /// As rustc spells it, since links and `..` are resolved from there.
    file: PathBuf,
    /// Where the files of its modules are.
    folder: PathBuf,
    prefix: String,
}

impl Place {
    /// For a crate's root, a `mod.rs` and a `#[path]`, whose modules lie beside them.
    fn beside(file: PathBuf, prefix: String) -> Self {
        let folder = file.parent().unwrap_or(&file).to_owned();
        Self {
            file,
            folder,
            prefix,
        }
    }

    /// Where a module that this file declares may be. `#[cfg_attr]` gives several places.
    fn children(&self, outline: &Outline, module: &Module) -> Vec<Self> {
        let (base, folder) = self.folders_around(outline, module);
        let prefix = format!("{}{}::", self.prefix, module.name);
        let mut places: Vec<Self> = (module.paths.iter())
            .map(|path| Self::beside(base.join(path), prefix.clone()))
            .collect();
        if module.may_be_in_usual_place {
            let folder = folder.join(module.file_stem());
            places.push(Self::beside(folder.join("mod.rs"), prefix.clone()));
            places.push(Self {
                file: folder.with_extension("rs"),
                folder,
                prefix,
            });
        }
        places
    }

    /// What a module's `#[path]` is relative to, and what its name is.
    fn folders_around(&self, outline: &Outline, module: &Module) -> (PathBuf, PathBuf) {
        let Some(parent) = module.parent.map(|index| &outline.modules[index]) else {
            let beside = self.file.parent().unwrap_or(&self.folder);
            return (beside.to_owned(), self.folder.clone());
        };
        let (base, folder) = self.folders_around(outline, parent);
        let inner = match parent.paths.first() {
            Some(path) => base.join(path),
            None => folder.join(parent.file_stem()),
        };
        (inner.clone(), inner)
    }
}

impl Layout {
    pub fn read(source: &Path, compiled: &HashSet<PathBuf>) -> Self {
        let mut layout = Self::default();
        let root = Place::beside(source.to_owned(), String::new());
        layout.add(&root, compiled, &mut Vec::new());
        // A macro may declare a module, which is then named after its file.
        let folder = root.folder.canonicalize().unwrap_or(root.folder);
        let mut others: Vec<&PathBuf> = compiled.iter().collect();
        others.sort_by_key(|file| (file.iter().count(), *file));
        for file in others {
            if !layout.prefixes.contains_key(file)
                && let Some(place) = usual_place(&folder, file)
            {
                layout.add(&place, compiled, &mut Vec::new());
            }
        }
        layout
    }

    /// `open` are the files that lead to this one.
    fn add(&mut self, place: &Place, compiled: &HashSet<PathBuf>, open: &mut Vec<PathBuf>) {
        let Ok(file) = place.file.canonicalize() else {
            return;
        };
        if !compiled.contains(&file) || open.contains(&file) {
            return;
        }
        let text = decode(&std::fs::read(&file).unwrap_or_default(), None);
        let outline = Outline::read(&Code::new(String::new(), Language::Rust, text));
        let prefix = &place.prefix;
        self.prefixes
            .entry(file.clone())
            .or_default()
            .insert(prefix.clone());
        for function in outline.functions.iter().filter(|function| function.is_test) {
            let name = format!("{prefix}{}", function.name);
            self.owners.entry(name).or_default().insert(file.clone());
        }
        open.push(file);
        for module in &outline.modules {
            self.modules.insert(format!("{prefix}{}", module.name));
            if !module.is_inline {
                for child in place.children(&outline, module) {
                    self.add(&child, compiled, open);
                }
            }
        }
        open.pop();
    }

    /// What a file's test is called in the binary. A name that may be another file's is left out.
    pub fn full_names(&self, file: &Path, name: &str) -> Vec<String> {
        let prefixes = self.prefixes.get(file).into_iter().flatten();
        prefixes
            .map(|prefix| format!("{prefix}{name}"))
            .filter(|full| {
                self.owners
                    .get(full)
                    .is_some_and(|files| files.len() == 1 && files.contains(file))
            })
            .collect()
    }

    pub fn has_module(&self, name: &str) -> bool {
        self.modules.contains(name)
    }
}

fn usual_place(root_folder: &Path, file: &Path) -> Option<Place> {
    let inside = file
        .strip_prefix(root_folder)
        .ok()?
        .to_str()?
        .strip_suffix(".rs")?;
    let module = inside.strip_suffix("/mod").unwrap_or(inside);
    Some(Place {
        file: file.to_owned(),
        folder: root_folder.join(module),
        prefix: format!("{}::", module.replace('/', "::")),
    })
}
