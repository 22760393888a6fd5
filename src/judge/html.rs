//! What can be said of served HTML without a browser.

use std::sync::LazyLock;

use regex::Regex;

use crate::spec::text::one_line;

/// The first title outside comments, scripts, styles, templates and drawings.
pub fn title(html: &str) -> Option<String> {
    static PARTS: LazyLock<Regex> = LazyLock::new(|| {
        let skipped = ["script", "style", "template", "textarea", "svg"]
            .map(|name| format!(r"<{name}\b.*?(?:</{name}\s*>|\z)"))
            .join("|");
        Regex::new(&format!(
            r"(?is)<!--.*?(?:-->|\z)|{skipped}|<title(?:\s[^>]*)?>(.*?)</title\s*>"
        ))
        .expect("the pattern is fixed")
    });
    let title = PARTS.captures_iter(html).find_map(|part| part.get(1))?;
    Some(one_line(title.as_str()))
}
