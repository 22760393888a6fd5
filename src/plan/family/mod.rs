//! The families of actions. One applies only where its grammar finds a target; a keyword alone never does.

mod command;
mod environment;
pub mod file;
pub mod gate;
mod page;
pub mod request;
mod service;

use super::cursor::Cursor;
use super::draft::Draft;
use super::reader::Reader;

type Family = fn(&mut Cursor, &mut Reader) -> Option<Vec<Draft>>;

/// In order of priority.
const FAMILIES: &[Family] = &[
    |c, reader| request::request(c, reader).map(|draft| vec![draft]),
    request::part_of_response,
    command::rust_test,
    service::running,
    service::health_check,
    page::fields,
    environment::tool,
    environment::variable,
    file::located,
    file::holding,
    file::file,
    command::command,
    page::named_first,
    page::named_later,
    gate::gate,
];

/// Reads the words that name an action.
pub fn read(c: &mut Cursor, reader: &mut Reader) -> Option<Vec<Draft>> {
    FAMILIES
        .iter()
        .find_map(|family| c.attempt(|c| family(c, reader)))
}
