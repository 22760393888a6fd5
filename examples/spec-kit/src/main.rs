//! A till: `discounts basket 100` fills a basket, and `discounts checkout BASKET` prices it.

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    match arguments[..] {
        ["basket", worth] => println!("basket-{}", worth.parse::<u32>()?),
        ["checkout", basket] => {
            let worth = basket.strip_prefix("basket-").ok_or("no such basket")?;
            println!("To pay: {}", discounts::price(worth.parse()?));
        }
        _ => return Err("usage: discounts basket WORTH | checkout BASKET".into()),
    }
    Ok(())
}
