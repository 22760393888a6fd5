//! The manual's walk-through is run, and its links are followed.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use crate::support::{BINARY, CHECKOUT, Project, cargo, files, holds};

/// Each fence's info string and content.
fn fences(page: &str) -> Vec<(String, String)> {
    let mut all: Vec<(String, String)> = Vec::new();
    let mut is_inside = false;
    for event in Parser::new(page) {
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                all.push((info.to_string(), String::new()));
                is_inside = true;
            }
            Event::Text(text) if is_inside => all.last_mut().unwrap().1 += &text,
            Event::End(TagEnd::CodeBlock) => is_inside = false,
            _ => {}
        }
    }
    all
}

fn side(diff: &str, sign: char) -> String {
    let lines = diff.split_inclusive('\n');
    lines.filter_map(|line| line.strip_prefix(sign)).collect()
}

/// The shown lines must be printed in their order, and a command fails only if it is shown to.
fn run_transcript(project: &Project, transcript: &str) {
    for turn in format!("\n{transcript}").split("\n$ ").skip(1) {
        let (command, shown) = turn.split_once('\n').unwrap_or((turn, ""));
        let ran = project.tool("bash", &["-c", &format!("exec 2>&1; {command}")]);
        let context = format!("$ {command}\n{}", ran.stdout);
        assert_eq!(ran.code != 0, shown.contains("FAILED"), "{context}");
        let mut printed = ran.stdout.lines();
        for line in shown.lines().filter(|line| *line != "...") {
            let is_printed = match line.strip_suffix(" ...") {
                Some(start) => printed.any(|own| own.starts_with(start)),
                None => printed.any(|own| own == line),
            };
            assert!(is_printed, "`{line}` is not in:\n{context}");
        }
    }
}

#[test]
fn the_walk_through_works_as_it_is_written() {
    let folder = std::path::Path::new(BINARY).parent().unwrap();
    let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
    let mut project = cargo::offline(Project::new()).env("PATH", &path);
    for role in ["AUTHOR", "COMMITTER"] {
        project = project
            .env(&format!("GIT_{role}_NAME"), "tester")
            .env(&format!("GIT_{role}_EMAIL"), "tester@example.invalid");
    }
    for (info, content) in fences(include_str!("../../docs/walk-through.md")) {
        match info.split([' ', '=']).collect::<Vec<_>>()[..] {
            ["console"] => run_transcript(&project, &content),
            ["diff", "title", path] => {
                project.replace(path, &side(&content, '-'), &side(&content, '+'));
            }
            [_, "title", path] => project.write(path, content),
            [_, "append", path] => project.write(path, project.read(path) + &content),
            _ => panic!("the fence `{info}` would go untested"),
        }
    }
    holds(
        &project.read("target/acceptance.html"),
        &["Acceptance record of shelf", "1 trial still needs a person"],
    );
}

/// As GitHub makes them.
fn anchors(page: &str) -> Vec<String> {
    let headings = page.lines().filter_map(|line| line.strip_prefix('#'));
    let mut anchors = Vec::new();
    for heading in headings {
        let mut anchor = heading.trim_start_matches(['#', ' ']).to_lowercase();
        anchor.retain(|c| c.is_alphanumeric() || " -_".contains(c));
        anchors.push(anchor.replace(' ', "-"));
    }
    anchors
}

#[test]
fn every_link_leads_somewhere_and_the_readme_names_every_page() {
    let docs = std::path::Path::new(CHECKOUT).join("docs");
    let readme = include_str!("../../README.md");
    let mut pages = files(&docs);
    for name in pages.keys() {
        holds(readme, &[&format!("(docs/{name})")]);
    }
    pages.insert("../README.md".into(), readme.into());
    for (name, page) in &pages {
        for event in Parser::new(page) {
            let Event::Start(Tag::Link { dest_url, .. }) = event else {
                continue;
            };
            if dest_url.starts_with("https://") {
                continue;
            }
            let (file, anchor) = dest_url.split_once('#').unwrap_or((&dest_url, ""));
            let mut target = docs.join(name);
            if !file.is_empty() {
                target = target.parent().unwrap().join(file);
            }
            assert!(target.exists(), "{name} links to {dest_url}");
            if !anchor.is_empty() {
                let anchors = anchors(&std::fs::read_to_string(target).unwrap());
                assert!(
                    anchors.contains(&anchor.into()),
                    "{name} links to {dest_url}"
                );
            }
        }
    }
}
