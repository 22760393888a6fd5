//! What the name of an environment says.

/// Vercel names a monorepo's environments like `Preview – web`: a stage, and a project. A hyphen
/// does as well, since the dash is hard to type.
pub fn split(name: &str) -> (&str, Option<&str>) {
    for dash in [" – ", " — ", " - "] {
        if let Some((stage, project)) = name.split_once(dash) {
            return (stage.trim(), Some(project.trim()));
        }
    }
    (name.trim(), None)
}

pub fn is_same(one: &str, other: &str) -> bool {
    split(&one.to_lowercase()) == split(&other.to_lowercase())
}

pub fn have_same_stage(one: &str, other: &str) -> bool {
    is_same(split(one).0, split(other).0)
}

/// Tests write data, so a doubtful name counts as production.
pub fn is_production(name: &str) -> bool {
    // The project in `Preview – live-chat` says nothing about the stage.
    if have_same_stage(name, "preview") {
        return false;
    }
    let words = words(name);
    let mut before = "";
    for word in &words {
        let says_so = matches!(word.as_str(), "prod" | "prd" | "live")
            || word.starts_with("production")
            || before == "github" && word == "pages";
        if says_so && !matches!(before, "pre" | "non") {
            return true;
        }
        before = word;
    }
    false
}

/// The runs of letters in lower case, with `camelCase` taken apart.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut last = ' ';
    for letter in name.chars() {
        if last.is_lowercase() && letter.is_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphabetic() { letter } else { ' ' });
        last = letter;
    }
    let spaced = spaced.to_lowercase().replace("git hub", "github");
    spaced.split_whitespace().map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::{is_production, is_same};

    #[test]
    fn production_goes_by_many_names() {
        for name in [
            "production",
            "Production – preview-tool",
            "PROD",
            "eu_prod2",
            "shopProd",
            "shop - prod",
            "live",
            "github-pages",
            "GitHub Pages",
        ] {
            assert!(is_production(name), "{name}");
        }
        for name in [
            "Preview",
            "Preview – live-chat",
            "staging",
            "product-demo",
            "delivery",
            "pre-prod",
            "nonprod",
            "pages",
        ] {
            assert!(!is_production(name), "{name}");
        }
    }

    #[test]
    fn case_and_the_kind_of_dash_do_not_matter() {
        assert!(is_same("preview - Web", "Preview – web"));
        assert!(!is_same("Preview", "Preview – web"));
        assert!(!is_same("prod", "production"));
    }
}
