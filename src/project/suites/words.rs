//! IDs in the names of tests, however a language spells them: `FR-001`, `fr_001`, `TestFR001`.

use std::ops::Range;

/// Words after which a bare number such as `1.2` is an ID, and not a quantity.
const LABELS: [&str; 9] = [
    "test",
    "req",
    "requirement",
    "requirements",
    "ac",
    "criterion",
    "criteria",
    "task",
    "verifies",
];

/// Words before which it is a quantity.
const UNITS: &str = "is are equals kg g mg lb km m cm mm mi l ml s ms sec seconds minutes hours \
    days px kb mb gb times percent usd eur dollars";

/// A run of letters or of digits.
pub struct Word<'a> {
    pub text: &'a str,
    /// What stands between it and the word before it.
    pub gap: &'a str,
}

impl Word<'_> {
    pub fn is_number(&self) -> bool {
        self.text.starts_with(|c: char| c.is_ascii_digit())
    }

    /// Whether it may be one identifier with the word before it.
    fn is_attached(&self) -> bool {
        matches!(self.gap, "" | "-" | "_" | ".")
    }
}

pub fn split(text: &str) -> Vec<Word<'_>> {
    let characters: Vec<(usize, char)> = text.char_indices().collect();
    let mut words = Vec::new();
    let (mut gap_start, mut start) = (0, None);
    for (index, &(at, c)) in characters.iter().enumerate() {
        if !c.is_alphanumeric() {
            continue;
        }
        let first = *start.get_or_insert(at);
        let ahead = |steps: usize| characters.get(index + steps).map_or(' ', |(_, c)| *c);
        if ends_word(c, ahead(1), ahead(2)) {
            let end = at + c.len_utf8();
            words.push(Word {
                text: &text[first..end],
                gap: &text[gap_start..first],
            });
            (gap_start, start) = (end, None);
        }
    }
    words
}

fn ends_word(last: char, next: char, after: char) -> bool {
    !next.is_alphanumeric()
        || last.is_ascii_digit() != next.is_ascii_digit()
        || next.is_uppercase() && (last.is_lowercase() || after.is_lowercase())
}

/// The form in which IDs compare.
pub fn key(words: &[Word]) -> String {
    let texts: Vec<&str> = words.iter().map(|word| word.text).collect();
    texts.join(" ").to_lowercase()
}

/// Each place where some words stand in a row.
pub fn places(wanted: &[Word], words: &[Word]) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    for (start, window) in words.windows(wanted.len().max(1)).enumerate() {
        let mut pairs = window.iter().zip(wanted);
        if !wanted.is_empty() && pairs.all(|(own, other)| own.text.eq_ignore_ascii_case(other.text))
        {
            found.push(start..start + wanted.len());
        }
    }
    found
}

/// Where an ID stands whole. `is_id` says whether a [`key`] is that of some criterion.
pub fn mentions(id: &[Word], words: &[Word], is_id: &dyn Fn(&str) -> bool) -> Vec<Range<usize>> {
    let mut found = places(id, words);
    found.retain(|place| {
        is_spelt_alike(id, &words[place.clone()])
            && starts_whole(words, place)
            && ends_whole(id, &words[place.end..])
            && !is_quantity(words, place)
            && !is_in_longer(words, place, is_id)
    });
    found
}

fn is_quantity(words: &[Word], place: &Range<usize>) -> bool {
    let is_labelled = words[..place.start].last().is_some_and(is_label);
    let is_measured = words.get(place.end).is_some_and(|next| {
        next.gap.starts_with('%')
            || next.gap == " "
                && UNITS
                    .split(' ')
                    .any(|unit| unit.eq_ignore_ascii_case(next.text))
    });
    words[place.start].is_number() && is_measured && !is_labelled
}

fn is_label(word: &Word) -> bool {
    LABELS.contains(&word.text.to_lowercase().as_str())
}

/// Without the data that pytest puts in brackets after it.
pub fn without_parameters(name: &str) -> &str {
    match name.split_once('[') {
        Some((own, _)) if name.ends_with(']') && !own.is_empty() && !own.contains(' ') => own,
        _ => name,
    }
}

/// The [`key`] that all IDs of one kind share, such as `fr #`.
pub fn kind(id: &[Word]) -> String {
    let texts: Vec<&str> = id
        .iter()
        .map(|word| if word.is_number() { "#" } else { word.text })
        .collect();
    texts.join(" ").to_lowercase()
}

fn is_spelt_alike(id: &[Word], words: &[Word]) -> bool {
    (1..id.len()).all(|at| {
        if id[at - 1].is_number() && id[at].is_number() {
            words[at].gap == id[at].gap || words[at].gap == "_"
        } else {
            words[at].is_attached() || words[at].gap == " "
        }
    })
}

pub fn starts_whole(words: &[Word], place: &Range<usize>) -> bool {
    let start = place.start;
    let first = &words[start];
    let Some(before) = words[..start].last().filter(|_| first.is_number()) else {
        return true;
    };
    // pytest puts a case's parameters in brackets, with no space before them.
    let opens = first.gap.contains(['>', '›']) && place.end < words.len()
        || first.gap.contains(['"', '\''])
        || first.gap.ends_with(" [")
        || first.gap.ends_with("][");
    opens || is_label(before) && first.gap != "["
}

fn ends_whole(id: &[Word], rest: &[Word]) -> bool {
    let Some(next) = rest.first().filter(|next| next.is_attached()) else {
        return true;
    };
    if next.is_number() {
        let has_levels = matches!(id, [.., one, other] if one.is_number() && other.is_number());
        return next.gap == "_" && !has_levels && !id[0].is_number();
    }
    // `FR-001a` and `FR-001A` are other IDs, and `FR001AUserPays` is not.
    let is_letter = next.text.len() == 1 && rest.get(1).is_none_or(|word| !word.gap.is_empty());
    !next.gap.is_empty() || !is_letter && !next.text.starts_with(char::is_lowercase)
}

fn is_in_longer(words: &[Word], place: &Range<usize>, is_id: &dyn Fn(&str) -> bool) -> bool {
    for start in place.start.saturating_sub(2)..=place.start {
        for end in place.end..=words.len().min(place.end + 2) {
            let mut joints = words[start + 1..=place.start]
                .iter()
                .chain(&words[place.end..end]);
            if end - start > place.len()
                && joints.all(Word::is_attached)
                && is_id(&key(&words[start..end]))
            {
                return true;
            }
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::{mentions, split};

    fn names(id: &str, name: &str) -> bool {
        let is_id = |key: &str| key == "uat api 001" || key == "ac 1 2";
        !mentions(&split(id), &split(name), &is_id).is_empty()
    }

    #[test]
    fn an_id_is_found_in_any_spelling() {
        for (id, name) in [
            ("FR-001", "FR-001: adds"),
            ("FR-001", "cart > [FR-001] adds"),
            ("FR-001", "test_fr_001_adds[2]"),
            ("FR-001", "test_fr001_404_page"),
            ("FR-001", "TestFR001Adds"),
            ("FR-001", "testFr001AUserPays"),
            ("FR-002", "FR-001, FR-002 add"),
            ("US1-2", "test_us1_2_pays"),
            ("1.2", "1.2 adds"),
            ("1.2", "cart > 1.2: adds"),
            ("1.2", "adds [1.2]"),
            ("1.2", "test_req_1_2_adds"),
        ] {
            assert!(names(id, name), "{id} in {name}");
        }
    }

    #[test]
    fn a_part_of_another_id_or_a_quantity_is_not() {
        for (id, name) in [
            ("FR-1", "FR-10 adds"),
            ("FR-1", "FR-1.2 adds"),
            ("FR-001", "NFR-001 is quick"),
            ("FR-001", "TestNFR001"),
            ("FR-001", "FR-001a adds"),
            ("FR-001", "FR-001A adds"),
            ("API-001", "test_uat_api_001"),
            ("AC1", "test_ac1_2"),
            ("1.2", "1.2.3 adds"),
            ("1.2", "test_1_2_3"),
            ("1.2", "3.1.2 adds"),
            ("1.2", "weighs 1.2 kg"),
            ("1.2", "warns if load > 1.2"),
            ("1.2", "test_add[1.2]"),
            ("1.2", "test[1-2]"),
            ("1.2", "ships loads > 1.2 kg by road"),
            ("1.2", "1.2 is a float"),
        ] {
            assert!(!names(id, name), "{id} in {name}");
        }
    }
}
