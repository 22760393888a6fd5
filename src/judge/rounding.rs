//! jq holds numbers as floats, so what it says of a long one decides nothing.

use super::script::Shortfall;
use crate::plan::model::check::Check;
use crate::plan::model::number::Number;
use crate::plan::model::reason::Guess;
use crate::plan::model::script::Script;
use crate::probe::Fault;

/// The first number outside quotation marks that no float holds.
pub fn long_number(text: &str) -> Option<&str> {
    let unquoted = text.split('"').step_by(2);
    let mut words =
        unquoted.flat_map(|part| part.split(|c: char| !c.is_alphanumeric() && c != '.'));
    words.find(|word| {
        !word.contains(char::is_alphabetic)
            && Number::parse(word).is_some_and(|number| number.as_float().is_none())
    })
}

/// A script's own jq cannot be tried on other numbers, so it is judged by those that it is given or
/// has to print.
pub fn in_script(script: &Script, check: &Check) -> Option<Shortfall> {
    let jq = script
        .commands
        .iter()
        .filter(|command| command.program == "jq");
    let filters: Vec<&str> = jq.map(|command| &*command.text).collect();
    let claims = check
        .claims
        .iter()
        .filter(|claim| !claim.implied && !filters.is_empty());
    let mut texts = filters
        .iter()
        .copied()
        .chain(claims.map(|claim| &*claim.quote));
    let number = texts.find_map(long_number)?;
    let fault = Fault::new(format!("jq cannot tell {number} from its neighbours"));
    Some(Shortfall::undecided(fault, Guess::Rounded))
}
