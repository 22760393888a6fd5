//! The words that open the steps of a scenario.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Keyword {
    Given,
    When,
    Then,
    /// Also But: it goes on as the step before it.
    And,
}

impl Keyword {
    pub fn named(word: &str) -> Option<Self> {
        [
            ("given", Self::Given),
            ("when", Self::When),
            ("then", Self::Then),
            ("and", Self::And),
            ("but", Self::And),
        ]
        .into_iter()
        .find(|(name, _)| word.eq_ignore_ascii_case(name))
        .map(|(_, keyword)| keyword)
    }
}

/// The keyword that a text starts with, past any emphasis.
pub fn opening(text: &str) -> Option<Keyword> {
    let text = text.trim_start_matches(['*', '_', ' ']);
    let end = text.find([' ', '*', '_', ':', '\n', '\t'])?;
    Keyword::named(&text[..end])
}

/// Whether words start with "Scenario:" or "Scenario 2:".
pub fn is_title(text: &str) -> bool {
    let text = text.trim_start_matches(['*', '_', ' ']);
    let Some((word, rest)) = text.split_at_checked("scenario".len()) else {
        return false;
    };
    let rest = rest.trim_start_matches(|c: char| c.is_ascii_digit() || "*_ .".contains(c));
    word.eq_ignore_ascii_case("scenario")
        && (rest.is_empty()
            || rest.starts_with([':', '—', '–', '-'])
            || rest.starts_with("Outline"))
}

/// The lines after a first one that only gives a scenario its title.
pub fn past_title(text: &str) -> &str {
    match text.split_once('\n') {
        Some((first, rest)) if is_title(first) => rest,
        _ => text,
    }
}

/// Whether a Then is set off by a capital or by emphasis, as it never is in ordinary prose.
pub fn has_then(text: &str) -> bool {
    opening(text) == Some(Keyword::Then)
        || ["\nThen ", ", Then ", "*Then", "*then*", "THEN"]
            .iter()
            .any(|sign| text.contains(sign))
}
