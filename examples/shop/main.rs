//! A small web shop, for the criteria in `uat/` to check: `PORT=8080 cargo run --example shop`.

mod http;
mod shop;

use std::net::TcpListener;

fn main() -> std::io::Result<()> {
    let port = std::env::var("PORT").unwrap_or("8080".into());
    let listener = TcpListener::bind(format!("127.0.0.1:{port}"))?;
    println!("The shop is at http://{}", listener.local_addr()?);
    let shop = shop::Shop::default();
    std::thread::scope(|scope| {
        for stream in listener.incoming().flatten() {
            // A client that has gone needs no answer.
            scope.spawn(|| drop(http::serve(stream, |request| shop.answer(request))));
        }
    });
    Ok(())
}
