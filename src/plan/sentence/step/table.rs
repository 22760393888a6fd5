//! A step's data table of the fields that a response has, and their values.

use crate::plan::clause::{Medium, wildcard};
use crate::plan::model::check::{Assertion, Claim, Subject};
use crate::plan::model::reason::Guess;
use crate::plan::model::value::{self, Test};
use crate::plan::sentence::Reader;
use crate::plan::words::read_whole;
use crate::spec::table::cells;
use crate::spec::{Passage, Text, Use};

const LEAD: &str = "the? json? response|body|json body? should|must? \
    has|have|contains|contain|includes|include the_following|these|the? fields|values? :?";

fn is_header(row: &Text) -> bool {
    let names: Vec<String> = cells(row).iter().map(|cell| cell.to_lowercase()).collect();
    matches!(&names[..], [name, value]
        if ["field", "key", "path", "property"].contains(&name.as_str()) && value == "value")
}

/// Whether a cell may describe a value, and not be one.
fn describes(cell: &str) -> bool {
    cell.is_empty()
        || cell.contains(['<', '>', '{', '$', '`', '\\', '…', '*', '≥', '≤'])
        || cell.starts_with(['(', '\''])
        || cell.contains(" or ")
        || ["True", "False", "None"].contains(&cell)
        || cell != "null" && wildcard(&format!("<{cell}>")).is_some()
}

fn claim(row: &Text) -> Option<Claim> {
    let [name, value] = &cells(row)[..] else {
        return None;
    };
    // A number beside "status" may be that of the response.
    let is_status = name.as_str() == "status" && value.parse::<u16>().is_ok();
    if !row.starts_with('|') || is_status || describes(value) {
        return None;
    }
    let test = Test::Equals(value.to_string()).at(value::path(name)?);
    Some(Claim::stated(
        Assertion::Holds(Subject::Json, test),
        row.clone(),
    ))
}

impl Reader<'_> {
    /// "The response has these fields:", above `| field | value |` and its rows.
    pub(super) fn read_table(&mut self, text: &Text, below: &[Passage]) -> bool {
        let [Passage::Prose(first), ..] = below else {
            return false;
        };
        let has_header = is_header(first);
        let rows = &below[usize::from(has_header)..];
        let claims: Option<Vec<Claim>> = rows.iter().map(|row| claim(row.text())).collect();
        let is_table = read_whole(text, |c| c.need(LEAD)).is_some();
        let (Some(claims), [draft]) = (claims, self.sheet().focused()) else {
            return false;
        };
        if !is_table || claims.is_empty() || draft.scope.medium != Medium::Http {
            return false;
        }
        for mut claim in claims {
            claim.guess = Some(Guess::TableHeader).filter(|_| !has_header);
            draft.claims.push(claim);
        }
        for words in below.iter().map(Passage::text).chain([text]) {
            self.enter(words, Use::Claim, "table of fields");
        }
        true
    }
}
