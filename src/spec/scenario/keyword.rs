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

/// The keyword that a text starts with, past any emphasis or tick.
pub fn opening(text: &str) -> Option<Keyword> {
    let text = text.trim_start_matches(['*', '_', ' ', '✅', '✓', '✔']);
    let end = text.find([' ', '*', '_', ':', '\n', '\t']);
    Keyword::named(&text[..end.unwrap_or(text.len())])
}

/// Whether a text starts with Given or When.
pub fn opens(text: &str) -> bool {
    matches!(opening(text), Some(Keyword::Given | Keyword::When))
}

/// Whether words start with "Scenario:" or "Scenario 2:".
pub fn is_title(text: &str) -> bool {
    let text = text.trim_start_matches(['*', '_', ' ']);
    let Some((word, rest)) = text.split_at_checked("scenario".len()) else {
        return false;
    };
    let rest = rest.strip_prefix('s').unwrap_or(rest);
    let rest = rest.trim_start_matches(|c: char| c.is_ascii_digit() || "*_ .".contains(c));
    word.eq_ignore_ascii_case("scenario")
        && (rest.is_empty()
            || rest.starts_with([':', '—', '–', '-'])
            || rest.starts_with("Outline"))
}

/// A text from its first step on, past any title, label or sentence before that.
pub fn steps(text: &str) -> &str {
    if opening(text).is_some() {
        return text;
    }
    let mut starts = Vec::new();
    for initial in ['G', 'W'] {
        for (at, _) in text.match_indices(initial) {
            if matches!(
                &text.as_bytes()[at..],
                [b'G', b'i' | b'I', ..] | [b'W', b'h' | b'H', ..]
            ) && ["Given", "When", "GIVEN", "WHEN"]
                .iter()
                .any(|word| text[at..].starts_with(word))
            {
                starts.push(at);
            }
        }
    }
    starts.sort();
    for at in starts {
        let before = text[..at].trim_end_matches(['*', '_']);
        let is_set_off = before.ends_with('\n')
            || before.ends_with(' ')
                && before
                    .trim_end()
                    .ends_with([':', '.', ')', '-', '—', '–', '*']);
        let is_quoted = before.matches(['`', '"']).count() % 2 == 1;
        if is_set_off && !is_quoted && opens(&text[at..]) {
            return &text[before.len()..];
        }
    }
    text
}

/// Whether a Then is set off by a capital or by emphasis, as it never is in ordinary prose.
pub fn has_then(text: &str) -> bool {
    opening(text) == Some(Keyword::Then)
        || ["\nThen ", ", Then ", "*Then", "*then*", "THEN"]
            .iter()
            .any(|sign| text.contains(sign))
}
