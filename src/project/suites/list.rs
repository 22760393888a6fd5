//! Several IDs in short: `FR-001/002`, `Requirements 1.1, 1.2`, `FR-001..FR-003`.

use super::words::{Word, starts_whole};

/// Whether a list or a range takes in an ID after its first.
pub fn takes_in(id: &[Word], words: &[Word]) -> bool {
    (0..words.len()).any(|start| {
        let end = start + id.len();
        has_shape(id, &words[start..])
            && starts_whole(words, &(start..end))
            && goes_on_to(id, texts(&words[start..end]), &words[end..])
    })
}

fn texts(words: &[Word]) -> Vec<String> {
    words.iter().map(|word| word.text.to_lowercase()).collect()
}

/// Whether some words start with an ID that differs from this one in its numbers at most.
fn has_shape(id: &[Word], words: &[Word]) -> bool {
    words.len() >= id.len()
        && id.iter().zip(words).all(|(own, other)| {
            own.is_number() && other.is_number() || own.text.eq_ignore_ascii_case(other.text)
        })
}

fn goes_on_to(id: &[Word], mut last: Vec<String>, mut rest: &[Word]) -> bool {
    let wanted = texts(id);
    while let [first, later @ ..] = rest {
        let is_worded = ["and", "to", "through"].contains(&first.text);
        let joint = if is_worded {
            first.text
        } else {
            first.gap.trim()
        };
        rest = if is_worded { later } else { rest };
        let mut next = last.clone();
        if has_shape(id, rest) {
            next = texts(&rest[..id.len()]);
            rest = &rest[id.len()..];
        } else if let [number, later @ ..] = rest
            && number.is_number()
            && !matches!(joint, "" | "." | ":" | "[" | "(")
        {
            next[id.len() - 1] = number.text.to_owned();
            rest = later;
        } else {
            return false;
        }
        let is_range = matches!(joint, ".." | "..." | "…" | "-" | "–" | "to" | "through");
        if next == wanted || is_range && lies_between(&wanted, &last, &next) {
            return true;
        }
        last = next;
    }
    false
}

fn lies_between(id: &[String], from: &[String], to: &[String]) -> bool {
    let numbers =
        |id: &[String]| -> Vec<u64> { id.iter().filter_map(|word| word.parse().ok()).collect() };
    (numbers(from)..numbers(to)).contains(&numbers(id))
}

#[cfg(test)]
mod tests {
    use super::super::words::split;
    use super::takes_in;

    #[test]
    fn a_list_or_a_range_takes_in_only_its_members() {
        for (id, name, is_in) in [
            ("FR-002", "FR-001/002 adds", true),
            ("FR-003", "FR-001, 002 and 003", true),
            ("FR-002", "test_fr_001_002_adds", true),
            ("FR-002", "FR-001..FR-003", true),
            ("FR-002", "FR-001 to 003", true),
            ("1.2", "Validates: Requirements 1.1, 1.2", true),
            ("FR-002", "FR-001/003", false),
            ("FR-004", "FR-001..FR-003", false),
            ("FR-002", "NFR-001/002", false),
            ("FR-2", "FR-1 2 items", false),
            ("FR-2", "FR-1.2", false),
            ("1.2", "sums 1.1, 1.2", false),
        ] {
            assert_eq!(takes_in(&split(id), &split(name)), is_in, "{id} in {name}");
        }
    }
}
