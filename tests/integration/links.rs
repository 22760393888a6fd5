//! Folders that are reached through links.

use crate::support::Project;

const CRITERION: &str = "- [ ] Tidy\n";

fn link(project: &Project, path: &str, target: &str) {
    std::fs::create_dir_all(project.path(path).parent().unwrap()).unwrap();
    std::os::unix::fs::symlink(target, project.path(path)).unwrap();
}

/// Twelve folders in `mesh`, each with a link to every other, and a link to the first from `uat`.
fn tangle() -> Project {
    let project = Project::new();
    for from in 0..12 {
        project.write(&format!("mesh/m{from}/own{from}.md"), CRITERION);
        for to in (0..12).filter(|to| *to != from) {
            link(
                &project,
                &format!("mesh/m{from}/to{to}"),
                &format!("../m{to}"),
            );
        }
    }
    link(&project, "uat/in", "../mesh/m0");
    project
}

#[test]
fn every_path_through_ordinary_links_names_a_trial() {
    let project = Project::new()
        .with("uat/real/a.md", CRITERION)
        .with("shared/b.md", CRITERION)
        .with("further/c.md", CRITERION);
    link(&project, "uat/alias", "real");
    link(&project, "uat/real/up", "..");
    link(&project, "uat/one", "../shared");
    link(&project, "uat/two", "../shared");
    link(&project, "shared/on", "../further");
    assert_eq!(
        project.list(&[]).column("name"),
        "uat::alias::a::tidy uat::one::b::tidy uat::one::on::c::tidy uat::real::a::tidy \
         uat::two::b::tidy uat::two::on::c::tidy"
    );
}

#[test]
fn a_tangle_loses_no_file_and_renames_none_outside_it() {
    let project = tangle()
        .with("uat/real/a.md", CRITERION)
        .with("far/last.md", CRITERION);
    link(&project, "uat/alias", "real");
    link(&project, "mesh/m7/out", "../../far");
    // The shortest way to `far` is closed, so it has to be reached by another.
    link(&project, "uat/archive", "../far");
    project.write("mdaccept.yaml", "exclude: [uat/in/to7]");
    let listed = project.list(&[]).exits(0);
    assert_eq!(listed.trials().len(), 15);
    let listed = listed.says(&[
        "uat::alias::a::tidy",
        "uat::real::a::tidy",
        "out::last::tidy",
    ]);
    let names = listed.column("name");
    for number in 0..12 {
        assert!(names.contains(&format!("::own{number}::")), "{names}");
    }
}

#[test]
fn a_pattern_that_a_tangle_leaves_in_doubt_is_an_error() {
    let project = tangle().with("mdaccept.yaml", "include: ['uat/**/to3/to4/*.md']");
    project
        .list(&[])
        .exits(2)
        .says(&["linked folders", "`exclude`"]);
    project.write("mdaccept.yaml", "include: ['uat/**/own*.md']");
    assert_eq!(project.list(&[]).exits(0).trials().len(), 12);
}
