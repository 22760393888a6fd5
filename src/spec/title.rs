//! What a document calls itself.

use super::outline::Outline;
use super::text::plain;
use super::{Document, front_matter};

impl Document {
    /// From its front matter, its first heading of the top level, or its Gherkin.
    pub fn title(&self) -> Option<String> {
        if let Some(title) = front_matter::value(&self.text, "title") {
            return Some(title);
        }
        if !self.path.ends_with(".feature") {
            let outline = Outline::scan(&self.text);
            if let Some(heading) = outline.headings().find(|own| own.level() == Some(1)) {
                return Some(plain(&heading.text));
            }
        }
        let mut lines = self.text.lines();
        let feature = lines.find_map(|line| line.trim_start().strip_prefix("Feature:"))?;
        Some(feature.trim().to_owned())
    }
}
