//! The pantry from a terminal.

use std::error::Error;
use std::process::ExitCode;

use pantry_store::{Store, is_name};

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["add", name, count] if is_name(name) => {
            let total = Store::open()?.add(name, count.parse()?)?;
            println!("{name}: {total}");
        }
        ["export", path] => {
            let mut table = String::from("name,count\n");
            for (name, count) in Store::open()?.stock()? {
                table += &format!("{name},{count}\n");
            }
            std::fs::write(path, table)?;
        }
        ["clear"] => Store::open()?.clear()?,
        _ => {
            eprintln!("usage: pantry add NAME COUNT | export FILE | clear");
            return Ok(ExitCode::from(2));
        }
    }
    Ok(ExitCode::SUCCESS)
}
