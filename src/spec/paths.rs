//! Paths as Unix writes them, so that trial names and reports are the same on Windows.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

/// With `/` separators, and without the `\\?\` that `canonicalize` gives a path on Windows.
pub fn portable(path: &Path) -> String {
    respell(&path.to_string_lossy(), MAIN_SEPARATOR)
}

/// A form in which a canonical path can be compared with one from cargo or from a person.
pub fn comparable(path: &Path) -> PathBuf {
    match path.to_str() {
        Some(_) => portable(path).into(),
        None => path.to_owned(),
    }
}

fn respell(path: &str, separator: char) -> String {
    // On Unix a backslash is part of a name.
    if separator == '/' {
        return path.to_owned();
    }
    let plain = match path.strip_prefix(r"\\?\UNC\") {
        Some(share) => format!(r"\\{share}"),
        None => path.strip_prefix(r"\\?\").unwrap_or(path).to_owned(),
    };
    plain.replace(separator, "/")
}

#[cfg(test)]
mod tests {
    use super::respell;

    #[test]
    fn windows_paths_get_slashes_and_lose_their_prefix() {
        for (path, wanted) in [
            (r"uat\deep\a.md", "uat/deep/a.md"),
            (r"uat/deep\a.md", "uat/deep/a.md"),
            (r"\\?\C:\shop\uat", "C:/shop/uat"),
            (r"\\?\UNC\host\share\uat", "//host/share/uat"),
            (r"\\host\share\uat", "//host/share/uat"),
        ] {
            assert_eq!(respell(path, '\\'), wanted);
        }
    }

    #[test]
    fn a_backslash_in_a_unix_name_stays() {
        assert_eq!(respell(r"\\?\uat/a\b.md", '/'), r"\\?\uat/a\b.md");
    }
}
