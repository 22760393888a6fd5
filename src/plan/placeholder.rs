//! Placeholders such as `<order-id>`: found, and either tied to an earlier test's value or refused.

use std::ops::Range;

use super::Plan;
use super::model::check::{Need, TestRef};
use super::shell::Quoting;
use crate::spec::text::code_spans;
use crate::spec::{Item, Test};

/// How the refusal of a placeholder ends.
pub const NO_VALUE: &str = "is a placeholder that no earlier test gives a value";

/// An earlier test, and what it offers.
#[derive(Clone, Debug)]
pub struct Supplier {
    pub test: TestRef,
    id: String,
    captures: Vec<String>,
    /// Its title and commands in lower case, which say what kind of thing its `id` is.
    words: String,
}

impl Supplier {
    pub fn new(index: usize, item: &Item, test: &Test, plan: &Plan) -> Self {
        let commands = test
            .rounds
            .iter()
            .flat_map(|round| &round.commands)
            .map(|command| command.text().text.as_str());
        Self {
            test: TestRef::Here(index),
            id: item.id.clone().unwrap_or_default(),
            captures: plan
                .approach
                .checks()
                .iter()
                .flat_map(|check| &check.captures)
                .map(|capture| capture.name.clone())
                .collect(),
            words: commands
                .chain([item.title.as_str()])
                .collect::<String>()
                .to_lowercase(),
        }
    }

    /// The same test, as another file sees it.
    pub fn as_setup(&self) -> Self {
        let (TestRef::Here(index) | TestRef::Setup(index)) = self.test;
        Self {
            test: TestRef::Setup(index),
            ..self.clone()
        }
    }
}

/// Names compare without case or separators: `order-id`, `ORDER_ID` and `orderId` are one.
pub fn normal(name: &str) -> String {
    name.chars()
        .filter(|c| c.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

/// The values that one item draws from earlier tests.
pub struct Values<'a> {
    suppliers: &'a [Supplier],
    pub needs: Vec<Need>,
    /// Words that the steps say to replace.
    pub announced: Vec<String>,
    pub after: Option<usize>,
}

impl<'a> Values<'a> {
    pub fn new(suppliers: &'a [Supplier]) -> Self {
        Self {
            suppliers,
            needs: Vec::new(),
            announced: Vec::new(),
            after: None,
        }
    }

    /// Notes every earlier test that the text names.
    pub fn note_mentions(&mut self, text: &str) {
        if !["UAT-", "TC-"].iter().any(|prefix| text.contains(prefix)) {
            return;
        }
        for supplier in self.suppliers {
            let mut mentions = text.match_indices(&supplier.id);
            if mentions.any(|(at, id)| !text[at + id.len()..].starts_with(char::is_alphanumeric)) {
                self.follow(supplier.test);
            }
        }
    }

    fn follow(&mut self, test: TestRef) {
        if let TestRef::Here(index) = test {
            self.after = Some(self.after.map_or(index, |after| after.min(index)));
        }
    }

    pub fn knows_test(&self, id: &str) -> bool {
        self.suppliers.iter().any(|supplier| supplier.id == id)
    }

    /// Whether the title or the commands of the test `id` hold these words.
    pub fn test_mentions(&self, id: &str, words: &str) -> bool {
        self.suppliers
            .iter()
            .any(|supplier| supplier.id == id && supplier.words.contains(&words.to_lowercase()))
    }

    /// Ties `spelling` to a field of the test `id`.
    pub fn alias(&mut self, spelling: &str, field: &str, id: &str) -> Option<()> {
        let from = self
            .suppliers
            .iter()
            .rfind(|supplier| supplier.id == id)?
            .test;
        self.add(spelling, from, vec![field.to_owned()]);
        Some(())
    }

    fn add(&mut self, spelling: &str, from: TestRef, names: Vec<String>) -> String {
        let variable = match spelling.strip_prefix('$') {
            Some(name) => name.trim_matches(['{', '}']).to_owned(),
            None => format!("MDACCEPT_VALUE_{}", self.needs.len() + 1),
        };
        self.follow(from);
        self.needs.push(Need {
            spelling: spelling.into(),
            variable: variable.clone(),
            from,
            names,
        });
        variable
    }

    /// The variable that will carry a placeholder's value.
    fn resolve(&mut self, spelling: &str) -> Option<String> {
        if let Some(need) = self.needs.iter().find(|need| need.spelling == spelling) {
            return Some(need.variable.clone());
        }
        let name = normal(spelling);
        let latest = || self.suppliers.iter().rev();
        // `order-id` may be the `id` of a test about orders.
        let qualified = |supplier: &Supplier, name: &str, field: &str| {
            name.strip_suffix(&normal(field))
                .is_some_and(|noun| noun.len() > 2 && supplier.words.contains(noun))
        };
        let named = latest().find_map(|supplier| {
            Some((
                supplier,
                name.strip_suffix(&normal(&supplier.id))?
                    .strip_suffix("from")?,
            ))
        });
        let (from, names) = match named {
            Some((supplier, field)) => {
                let captured = supplier.captures.iter().map(String::as_str);
                let short = captured
                    .chain(["id"])
                    .filter(|short| qualified(supplier, field, short));
                (
                    supplier.test,
                    [field]
                        .into_iter()
                        .chain(short)
                        .map(str::to_owned)
                        .collect(),
                )
            }
            None => {
                let find = |fits: &dyn Fn(&Supplier, &str) -> bool| {
                    latest().find_map(|supplier| {
                        Some((
                            supplier.test,
                            vec![
                                supplier
                                    .captures
                                    .iter()
                                    .find(|own| fits(supplier, own))?
                                    .clone(),
                            ],
                        ))
                    })
                };
                find(&|_, own| normal(own) == name)
                    .or_else(|| find(&|supplier, own| qualified(supplier, &name, own)))?
            }
        };
        Some(self.add(spelling, from, names))
    }

    /// Ties every `$NAME` that an earlier test captured, and returns the spellings that are now known.
    pub fn known_in(&mut self, text: &str) -> Vec<String> {
        const ENVIRONMENT: [&str; 6] = ["$PATH", "$HOME", "$USER", "$PWD", "$PORT", "$BASE_URL"];
        let is_captured = |span: &&str| {
            self.suppliers
                .iter()
                .any(|supplier| supplier.captures.iter().any(|name| name == span))
        };
        if !self.suppliers.is_empty() && text.contains('_') {
            let named: Vec<&str> = code_spans(text)
                .into_iter()
                .filter(|span| !span.contains(char::is_lowercase))
                .filter(is_captured)
                .collect();
            named.into_iter().for_each(|name| drop(self.resolve(name)));
        }
        if self.suppliers.is_empty() || !text.contains(['$', '<']) {
            return self
                .needs
                .iter()
                .map(|need| need.spelling.clone())
                .collect();
        }
        for (at, _) in text.match_indices('$') {
            let rest = text[at + 1..].trim_start_matches('{');
            let name = &rest[..rest
                .find(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                .unwrap_or(rest.len())];
            let spelling = if text[at + 1..].starts_with('{') {
                format!("${{{name}}}")
            } else {
                format!("${name}")
            };
            if !name.is_empty()
                && !ENVIRONMENT.contains(&spelling.as_str())
                && !text.contains(&format!("{name}=$("))
            {
                self.resolve(&spelling);
            }
        }
        angles(text)
            .iter()
            .filter(|range| is_telling(&text[range.start + 1..range.end - 1]))
            .for_each(|range| drop(self.resolve(&text[range.clone()])));
        self.needs
            .iter()
            .map(|need| need.spelling.clone())
            .collect()
    }

    /// A command with a variable in place of each placeholder, or the first placeholder that has no value.
    pub fn fill_command(&mut self, command: &str) -> Result<String, String> {
        self.fill(
            command,
            in_command(command, &self.announced),
            |variable, before| {
                match Quoting::open_after(before) {
                    // A quoted here-document would pass the variable on unexpanded.
                    _ if before.contains("<<'")
                        || before.contains("<<\"")
                        || before.contains("<< '") =>
                    {
                        None
                    }
                    Some('\'') => Some(format!("'\"${{{variable}}}\"'")),
                    Some(_) => Some(format!("${{{variable}}}")),
                    None => Some(format!("\"${{{variable}}}\"")),
                }
            },
        )
    }

    /// The same for a URL, a body or words to type.
    pub fn fill_prose(&mut self, text: &str) -> Result<String, String> {
        const AS_CURL: &str = "curl ";
        let found = in_command(
            &format!("{AS_CURL}{}", text.replace(['\n', '|'], " ")),
            &self.announced,
        );
        let found = found
            .into_iter()
            .map(|range| range.start - AS_CURL.len()..range.end - AS_CURL.len())
            .collect();
        self.fill(text, found, |variable, _| Some(format!("${{{variable}}}")))
    }

    fn fill(
        &mut self,
        text: &str,
        found: Vec<Range<usize>>,
        refer: impl Fn(&str, &str) -> Option<String>,
    ) -> Result<String, String> {
        if text.contains('$') {
            self.known_in(&text.replace('<', " "));
        }
        let (mut filled, mut at) = (String::new(), 0);
        for range in found {
            let spelling = &text[range.clone()];
            let reference = self
                .resolve(spelling)
                .and_then(|variable| refer(&variable, &text[..range.start]));
            filled += &text[at..range.start];
            filled += &reference.ok_or(format!("`{spelling}` {NO_VALUE}"))?;
            at = range.end;
        }
        Ok(filled + &text[at..])
    }
}

/// Every `<name>` that is not a type parameter or an HTML element.
fn angles(text: &str) -> Vec<Range<usize>> {
    let angle = |(at, _): (usize, &str)| {
        let rest = &text[at + 1..];
        let name = &rest[..rest.find(|c: char| !c.is_alphanumeric() && !"_-. '".contains(c))?];
        let closed = rest[name.len()..].starts_with('>')
            && name.starts_with(char::is_alphabetic)
            && !name.ends_with(' ');
        let attached = text[..at]
            .ends_with(|c: char| c.is_alphanumeric() || matches!(c, '<' | '?'))
            && !name.contains('-')
            || text[..at].ends_with("::");
        (closed && !attached && !text.contains(&format!("</{}>", name.split(' ').next()?)))
            .then(|| at..at + name.len() + 2)
    };
    text.match_indices('<')
        .take(1000)
        .filter_map(angle)
        .collect()
}

/// Whether a name in angle brackets can hardly be anything but a placeholder.
fn is_telling(name: &str) -> bool {
    let lower = name.to_lowercase();
    let mut words = lower.split(['-', '_', ' ']);
    name.len() > 2 && !name.contains(char::is_lowercase)
        || name.ends_with("Id")
        || words.any(|word| {
            matches!(
                word,
                "id" | "from"
                    | "your"
                    | "token"
                    | "name"
                    | "uuid"
                    | "value"
                    | "path"
                    | "url"
                    | "port"
                    | "secret"
                    | "password"
            )
        })
}

/// The placeholders in an expected value.
pub fn in_expectation(text: &str) -> Vec<&str> {
    let angled = angles(text)
        .into_iter()
        .map(|range| &text[range])
        .filter(|found| is_telling(&found[1..found.len() - 1]));
    let variables = text.match_indices('$').filter_map(|(at, _)| {
        let rest = &text[at + 1..];
        let end = if rest.starts_with('{') {
            rest.find('}')? + 1
        } else {
            rest.find(|c: char| !c.is_ascii_uppercase() && !c.is_ascii_digit() && c != '_')
                .unwrap_or(rest.len())
        };
        (end > 1 && !rest.starts_with(|c: char| c.is_ascii_digit())).then(|| &text[at..=at + end])
    });
    angled.chain(variables).collect()
}

/// The placeholders in a command, in order.
pub fn in_command(command: &str, announced: &[String]) -> Vec<Range<usize>> {
    // Whether the text at an offset is among curl's arguments.
    let in_curl = |at: usize| {
        let before = command[..at].replace("\\\n", " ");
        before
            .rsplit(['\n', '|'])
            .next()
            .is_some_and(|stage| stage.contains("curl "))
    };
    let quoting = |at: usize| Quoting::open_after(&command[..at]);
    let unquoted = |at: usize| quoting(at).is_none() && !command[..at].contains("<<");
    let mut found = angles(command);
    found.retain(|range| {
        is_telling(&command[range.start + 1..range.end - 1])
            || in_curl(range.start)
            || unquoted(range.start)
    });
    let bytes = command.as_bytes();
    let mut at = 0;
    while at < bytes.len() && found.len() < 1000 {
        let start = at;
        while at < bytes.len() && (bytes[at].is_ascii_alphanumeric() || bytes[at] == b'_') {
            at += 1;
        }
        let (word, before, after) = (&bytes[start..at], &bytes[..start], &bytes[at..]);
        at += 1;
        let end = start + word.len();
        let range = match (before, word, after) {
            // Between single quotes, a shell sends `$ID` as it stands.
            ([.., b'/', b'$'], [b'A'..=b'Z', ..], _)
                if in_curl(start) && quoting(start) == Some('\'') =>
            {
                Some(start - 1..end)
            }
            (_, [] | [b'0'..=b'9', ..], _) | ([.., b'$'] | [.., b'$', b'{'], ..) => continue,
            ([.., b'{', b'{'], _, [b'}', b'}', ..]) => Some(start - 2..end + 2)
                .filter(|_| in_curl(start) || !command[..start].contains("grep")),
            ([.., b'/' | b'=', b'{'], _, [b'}', ..]) => {
                Some(start - 1..end + 1).filter(|_| in_curl(start))
            }
            ([.., b'/', b'['], _, [b']', ..]) => {
                Some(start - 1..end + 1).filter(|_| in_curl(start))
            }
            ([.., b'/', b'%'], b"s" | b"d", _) => {
                Some(start - 1..end).filter(|_| in_curl(start) && !command.contains("printf"))
            }
            ([.., b'/'], b"XXX" | b"xxx", _) => Some(start..end).filter(|_| in_curl(start)),
            ([.., b'/', b':'], ..) => Some(start - 1..end).filter(|_| in_curl(start)),
            (_, [b'A'..=b'Z', ..], [] | [0..=b'<' | b'>'.., ..]) => {
                let word = &command[start..end];
                let telling = word.starts_with("YOUR_")
                    || ["_ID", "_UUID", "_NAME", "_TOKEN", "_KEY", "_CODE", "_HERE"]
                        .iter()
                        .any(|end| word.ends_with(end));
                let telling = telling
                    || before.ends_with(b"/") && matches!(word, "ID" | "UUID" | "NAME")
                    || before.ends_with(b"Bearer ") && word == "TOKEN";
                Some(start..end).filter(|_| {
                    announced.iter().any(|named| named == word)
                        || telling && !word.contains(char::is_lowercase) && in_curl(start)
                })
            }
            _ => continue,
        };
        found.extend(range.filter(|new| {
            !found
                .iter()
                .any(|old| old.start < new.end && new.start < old.end)
        }));
    }
    found.sort_by_key(|range| range.start);
    found
}
