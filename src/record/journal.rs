//! Marks that wait to be written are kept beside their file, so that a killed run loses none.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::PathBuf;

use super::marks::{self, Fate, Mark};
use super::tree::Tree;
use super::{Error, file_name};

/// One line of JSON for each mark. It is locked for as long as its run lives.
pub struct Journal {
    file: File,
    path: PathBuf,
}

fn location(tree: &Tree, path: &str) -> PathBuf {
    tree.full(path)
        .with_file_name(format!(".{}.mdaccept-journal", file_name(path)))
}

impl Journal {
    /// Fails if another run has one for this file.
    pub fn create(tree: &mut Tree, path: &str) -> Result<Self, Error> {
        // Between its creation and its lock, it would look abandoned.
        tree.locked(|tree| {
            let location = location(tree, path);
            let file = File::create_new(&location)
                .and_then(|file| file.lock().map(|()| file))
                .map_err(|cause| Error::write(location.display(), cause))?;
            Ok(Self {
                file,
                path: location,
            })
        })
    }

    pub fn append(&mut self, mark: &Mark) -> io::Result<()> {
        let mut line = serde_json::to_vec(mark)?;
        line.push(b'\n');
        self.file.write_all(&line)
    }

    /// For when all of its marks are in their file.
    pub fn remove(self) -> Result<(), Error> {
        match fs::remove_file(&self.path) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
                Err(Error::write(self.path.display(), cause))
            }
            _ => Ok(()),
        }
    }
}

/// Writes the marks that an interrupted run left for a file, and returns how many still applied.
pub fn recover(tree: &mut Tree, path: &str) -> Result<usize, Error> {
    let location = location(tree, path);
    if tree.is_dry_run() || !location.is_file() {
        return Ok(0);
    }
    tree.locked(|tree| {
        let mut file = match File::open(&location) {
            Ok(file) => file,
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(0),
            Err(cause) => return Err(Error::read(&location.to_string_lossy(), cause)),
        };
        if file.try_lock().is_err() {
            return Ok(0);
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)
            .map_err(|cause| Error::read(&location.to_string_lossy(), cause))?;
        // The last line may have been cut short.
        let left: Vec<Mark> = bytes
            .split(|byte| *byte == b'\n')
            .filter_map(|line| serde_json::from_slice(line).ok())
            .collect();
        let fates = marks::write(tree, path, &left)?;
        let journal = Journal {
            file,
            path: location.clone(),
        };
        journal.remove()?;
        Ok(fates.iter().filter(|fate| **fate == Fate::Written).count())
    })
}
