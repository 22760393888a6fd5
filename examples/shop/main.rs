//! A small web shop, for the criteria in `uat/` to check: `PORT=8080 cargo run --example shop`.

mod shop;

fn main() -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
    let port = std::env::var("PORT").unwrap_or("8080".into());
    let server = tiny_http::Server::http(format!("127.0.0.1:{port}"))?;
    println!("The shop is at http://{}", server.server_addr());
    let shop = shop::Shop::default();
    for mut request in server.incoming_requests() {
        let response = shop.answer(&mut request);
        // A client that has gone needs no answer.
        let _ = request.respond(response);
    }
    Ok(())
}
