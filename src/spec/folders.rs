//! The files below a folder, through any links.
//!
//! A file is listed under every path that leads to it without a loop, since each path names trials.
//! Where links lead to links, such paths can be countless. Then each link is followed at most once,
//! which still reaches every file.

use std::collections::{HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// How often, on average, a link may be met behind other links.
const MEETINGS_PER_LINK: usize = 32;
/// So that a few links may do as they like.
const FREE_MEETINGS: usize = 1_000;
/// No system opens a path through many more.
const MAX_LINKS_IN_PATH: usize = 32;

pub struct Walk<'a> {
    /// Says whether to leave out what is no regular file, by its path.
    skipped: &'a dyn Fn(&str) -> bool,
    /// By real path, so that each folder is read once. `None` if it cannot be.
    listings: HashMap<PathBuf, Option<Rc<Listing>>>,
    links: usize,
    meetings: usize,
    pub files: Vec<String>,
    /// Whether some paths were left out.
    pub is_tangled: bool,
}

#[derive(Default)]
struct Listing {
    files: Vec<String>,
    /// Such as links to files, and links that lead nowhere.
    others: Vec<String>,
    /// Each with its real path.
    folders: Vec<(String, PathBuf)>,
    links: Vec<(String, PathBuf)>,
}

impl Listing {
    fn read(real: &Path) -> Option<Self> {
        let mut listing = Self::default();
        for entry in real.read_dir().ok()?.flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            match entry.file_type() {
                Ok(kind) if kind.is_file() => listing.files.push(name),
                Ok(kind) if kind.is_dir() => listing.folders.push((name, entry.path())),
                _ => match real_folder(&entry.path()) {
                    Some(target) => listing.links.push((name, target)),
                    None => listing.others.push(name),
                },
            }
        }
        // The order decides which paths are kept in a tangle.
        listing.folders.sort();
        listing.links.sort();
        Some(listing)
    }
}

fn real_folder(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok().filter(|real| real.is_dir())
}

fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() {
        name.to_owned()
    } else {
        format!("{folder}/{name}")
    }
}

/// A link that is still to be followed.
struct Link {
    path: String,
    target: PathBuf,
    is_behind_link: bool,
}

impl<'a> Walk<'a> {
    /// Lists `path`, which is relative to `root`. The real folders in `open` are not entered.
    pub fn new(
        root: &Path,
        path: &str,
        skipped: &'a dyn Fn(&str) -> bool,
        open: &mut Vec<PathBuf>,
    ) -> Self {
        let mut walk = Self {
            skipped,
            listings: HashMap::new(),
            links: 0,
            meetings: 0,
            files: Vec::new(),
            is_tangled: false,
        };
        let full = root.join(path);
        let Some(real) = real_folder(&full) else {
            if full.symlink_metadata().is_ok() {
                walk.files.push(path.to_owned());
            }
            return walk;
        };
        walk.by_every_path(path, &real, 0, open);
        if walk.is_tangled {
            walk.files.clear();
            walk.by_shortest_paths(path, &real, open);
        }
        walk
    }

    /// Lists what lies directly in a folder. One that cannot be read is kept as a Markdown file, so
    /// that it becomes a failing trial.
    fn enter(&mut self, path: &str, real: &Path) -> Rc<Listing> {
        if !self.listings.contains_key(real) {
            let listing = Listing::read(real);
            self.links += listing.as_ref().map_or(0, |listing| listing.links.len());
            self.listings.insert(real.to_owned(), listing.map(Rc::new));
        }
        let Some(listing) = self.listings[real].clone() else {
            self.files.push(format!("{path}/*.md"));
            return Rc::default();
        };
        for name in &listing.files {
            self.files.push(join(path, name));
        }
        for name in &listing.others {
            self.files.extend(self.child(path, name));
        }
        listing
    }

    fn child(&self, folder: &str, name: &str) -> Option<String> {
        Some(join(folder, name)).filter(|path| !(self.skipped)(path))
    }

    /// `depth` is the number of links in `path`.
    fn by_every_path(&mut self, path: &str, real: &Path, depth: usize, open: &mut Vec<PathBuf>) {
        if self.is_tangled || open.iter().any(|own| own.as_os_str() == real.as_os_str()) {
            return;
        }
        let listing = self.enter(path, real);
        if depth > 0 {
            self.meetings += listing.links.len();
            self.is_tangled = depth > MAX_LINKS_IN_PATH
                || self.meetings > FREE_MEETINGS + MEETINGS_PER_LINK * self.links;
        }
        open.push(real.to_owned());
        for (children, depth) in [(&listing.folders, depth), (&listing.links, depth + 1)] {
            for (name, target) in children {
                if let Some(child) = self.child(path, name) {
                    self.by_every_path(&child, target, depth, open);
                }
            }
        }
        open.pop();
    }

    /// A link behind a link is followed only to a folder that nothing else has reached.
    fn by_shortest_paths(&mut self, path: &str, real: &Path, open: &[PathBuf]) {
        let mut reached: HashSet<PathBuf> = open.iter().cloned().collect();
        let mut links = VecDeque::new();
        self.without_links(path, real, false, &mut reached, &mut links);
        while let Some(link) = links.pop_front() {
            if !link.is_behind_link || !reached.contains(&link.target) {
                self.without_links(&link.path, &link.target, true, &mut reached, &mut links);
            }
        }
    }

    /// Lists a real tree, and puts by the links in those of its folders that are new.
    fn without_links(
        &mut self,
        path: &str,
        real: &Path,
        is_behind_link: bool,
        reached: &mut HashSet<PathBuf>,
        links: &mut VecDeque<Link>,
    ) {
        let listing = self.enter(path, real);
        if reached.insert(real.to_owned()) {
            for (name, target) in &listing.links {
                let is_loop = real.starts_with(target) && reached.contains(target);
                if !is_loop && let Some(path) = self.child(path, name) {
                    links.push_back(Link {
                        path,
                        target: target.clone(),
                        is_behind_link,
                    });
                }
            }
        }
        for (name, folder) in &listing.folders {
            if let Some(child) = self.child(path, name) {
                self.without_links(&child, folder, is_behind_link, reached, links);
            }
        }
    }
}
