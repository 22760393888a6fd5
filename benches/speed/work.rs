//! The same work, written for each contender.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::{BINARY, CHECKOUT, SCRATCH};

pub fn write(folder: &Path, path: &str, text: &str) {
    std::fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
    std::fs::write(folder.join(path), text).unwrap();
}

/// A new user's crate, as the `init` of some version leaves it.
pub fn wired(name: &str, binary: &str, source: &Path) -> PathBuf {
    let folder = Path::new(SCRATCH).join(name);
    let _ = std::fs::remove_dir_all(&folder);
    write(
        &folder,
        "Cargo.toml",
        &format!("[package]\nname = \"{name}\"\nedition = \"2024\"\n\n[workspace]\n"),
    );
    write(&folder, "src/lib.rs", "");
    std::fs::copy(source.join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
    let mut init = Command::new(binary);
    init.args(["init", "--path"])
        .arg(source)
        .current_dir(&folder);
    assert!(init.output().unwrap().status.success());
    folder
}

/// The same with a server, and with no criteria yet.
fn project(name: &str, url: &str) -> PathBuf {
    let folder = wired(name, BINARY, CHECKOUT.as_ref());
    write(
        &folder,
        "mdaccept.yaml",
        &format!("devServer: {{url: '{url}'}}\n"),
    );
    std::fs::remove_file(folder.join("uat/starter.md")).unwrap();
    folder
}

fn uat_test(url: &str, id: usize) -> String {
    format!(
        "### UAT-API-{id:03}: Item {id}\n\
         - **Command**:\n  ```bash\n  curl -sS '{url}/items/{id}'\n  ```\n\
         - **Expected Result**: HTTP 200. `id` is `{id}` and `name` is `\"item-{id}\"`.\n\
         - [ ] Pass\n\n"
    )
}

fn hurl_entry(url: &str, id: usize) -> String {
    format!(
        "GET {url}/items/{id}\nHTTP 200\n[Asserts]\njsonpath \"$.id\" == {id}\n\
         jsonpath \"$.name\" == \"item-{id}\"\n\n"
    )
}

/// 1,000 requests in 50 files, each with a status and two JSON assertions.
pub fn http(url: &str) -> PathBuf {
    let folder = project("http", url);
    for file in 0..50 {
        let ids = file * 20..(file + 1) * 20;
        write(
            &folder,
            &format!("uat/{file}.md"),
            &ids.clone().map(|id| uat_test(url, id)).collect::<String>(),
        );
        write(
            &folder,
            &format!("hurl/{file}.hurl"),
            &ids.map(|id| hurl_entry(url, id)).collect::<String>(),
        );
    }
    folder
}

fn criterion(files: usize, file: usize, index: usize) -> String {
    let sentence = match if files == 1 { 0 } else { index % 4 } {
        0 => "File `Cargo.toml` exists".into(),
        1 => format!("GET /items/{file} returns 200 and `name` is `\"item-{index}\"`"),
        2 => format!("`grep -c word{file} src/lib.rs` returns at least {index}"),
        _ => format!("Refunds of order {file} are idempotent and easy to follow"),
    };
    format!("- [ ] **AC-{index}**: {sentence}\n")
}

/// Files, requests, commands and prose, in equal parts.
pub fn criteria(name: &str, files: usize, each: usize) -> PathBuf {
    let folder = project(name, "");
    for file in 0..files {
        write(
            &folder,
            &format!("uat/{file}.md"),
            &format!(
                "## Acceptance Criteria\n{}",
                (0..each)
                    .map(|index| criterion(files, file, index))
                    .collect::<String>()
            ),
        );
    }
    folder
}

fn on_path(program: &str) -> PathBuf {
    let path = std::env::var_os("PATH").unwrap();
    std::env::split_paths(&path)
        .map(|folder| folder.join(program))
        .find(|path| path.exists())
        .expect(program)
}

/// 50 pages with one visible-text assertion each.
pub fn pages(url: &str) -> PathBuf {
    let folder = project("pages", url);
    for (kind, each) in [("grouped", 10), ("apart", 1)] {
        for first in (0..50).step_by(each) {
            let items: String = (first..first + each)
                .map(|id| format!("- [ ] The page at /pages/{id} shows \"Page {id}\"\n"))
                .collect();
            write(&folder, &format!("uat/{kind}/{first}.md"), &items);
        }
    }
    std::os::unix::fs::symlink(
        on_path("playwright").ancestors().nth(2).unwrap(),
        folder.join("node_modules"),
    )
    .unwrap();
    let config = format!(
        "{{ fullyParallel: true, use: {{ launchOptions: {{ executablePath: {:?} }} }} }}",
        on_path("chromium")
    );
    write(
        &folder,
        "playwright.config.js",
        &format!("module.exports = {config};\n"),
    );
    let test = format!(
        "await page.goto(`{url}/pages/${{id}}`); await expect(page.getByText(`Page \
         ${{id}}`)).toBeVisible();"
    );
    let tests = format!(
        "for (let id = 0; id < 50; id++) test(`page ${{id}}`, async ({{ page }}) => {{ {test} }});"
    );
    write(
        &folder,
        "pages.spec.js",
        &format!("const {{ test, expect }} = require('@playwright/test');\n{tests}\n"),
    );
    folder
}
