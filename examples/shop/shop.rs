//! The shop's routes.

use std::sync::{Mutex, PoisonError};

use serde_json::{Value, json};

use super::http::{Reply, Request, reply};

const TOKEN: &str = "shop-session-7f3a9c";

#[derive(Default)]
pub struct Shop {
    /// A cancelled order leaves a gap, so that no ID is used twice.
    orders: Mutex<Vec<Option<Value>>>,
}

pub fn json_reply(status: u16, body: &Value) -> Reply {
    reply(
        status,
        &[
            ("Content-Type", "application/json"),
            ("Cache-Control", "no-store"),
        ],
        &body.to_string(),
    )
}

fn error(status: u16, message: &str) -> Reply {
    json_reply(status, &json!({ "error": message }))
}

fn products() -> Vec<Value> {
    vec![
        json!({ "id": 1, "name": "Teapot", "price": 24, "tags": ["kitchen", "gift"], "maker": { "country": "PT" } }),
        json!({ "id": 2, "name": "Mug", "price": 8, "tags": [], "maker": null }),
    ]
}

impl Shop {
    pub fn answer(&self, request: &Request) -> Reply {
        let body: Value = serde_json::from_slice(&request.body).unwrap_or_default();
        let bearer = format!("Bearer {TOKEN}");
        let mut credentials = request.headers.get_all("Authorization").iter();
        let is_signed_in = credentials.any(|value| *value == bearer);
        let path = request.url.split('?').next().unwrap_or_default();
        let parts: Vec<&str> = path.split('/').skip(1).collect();
        let index = |id: &str| id.parse::<usize>().ok()?.checked_sub(1);
        let found = |thing: Option<Value>| {
            thing.map_or(error(404, "not found"), |thing| json_reply(200, &thing))
        };
        let mut orders = self.orders.lock().unwrap_or_else(PoisonError::into_inner);
        match (request.method.as_str(), parts.as_slice()) {
            ("GET" | "HEAD", [""]) => reply(
                200,
                &[("Content-Type", "text/html; charset=utf-8")],
                include_str!("index.html"),
            ),
            ("GET", ["stock"]) => reply(
                200,
                &[("Content-Type", "text/html; charset=utf-8")],
                include_str!("stock.html"),
            ),
            ("GET", ["store"]) => reply(301, &[("Location", "/")], ""),
            ("GET" | "HEAD", ["health"]) => json_reply(200, &json!({ "status": "ok" })),
            ("GET", ["api", "products"]) => json_reply(200, &products().into()),
            ("GET", ["api", "products", id]) => {
                found(index(id).and_then(|index| products().get(index).cloned()))
            }
            ("GET", ["api", "reviews"]) => json_reply(200, &json!([])),
            ("POST", ["api", "login"]) if body["password"] == "oolong" => {
                let cookie = format!("sid={TOKEN}; HttpOnly; SameSite=Lax");
                let headers = [
                    ("Content-Type", "application/json"),
                    ("Set-Cookie", &cookie),
                ];
                reply(200, &headers, &json!({ "token": TOKEN }).to_string())
            }
            ("POST", ["api", "logout"]) => reply(204, &[("Set-Cookie", "sid=; Max-Age=0")], ""),
            ("GET", ["api", "me"]) if is_signed_in => json_reply(200, &json!({ "name": "demo" })),
            (_, ["api", "login" | "me"]) => error(401, "sign in first"),
            ("POST", ["api", "orders"]) => {
                let price = products()
                    .iter()
                    .find(|product| product["id"] == body["product"])
                    .and_then(|product| product["price"].as_u64());
                let Some((price, quantity)) = price.zip(
                    body["quantity"]
                        .as_u64()
                        .filter(|quantity| (1..100).contains(quantity)),
                ) else {
                    return error(400, "a product and a quantity from 1 to 99 are needed");
                };
                let order =
                    json!({ "id": orders.len() + 1, "total": price * quantity, "state": "open" });
                orders.push(Some(order.clone()));
                json_reply(201, &order)
            }
            ("GET", ["api", "orders", id]) => {
                found(index(id).and_then(|index| orders.get(index)?.clone()))
            }
            ("DELETE", ["api", "orders", id]) => {
                match index(id).and_then(|index| orders.get_mut(index)?.take()) {
                    Some(_) => reply(204, &[], ""),
                    None => error(404, "not found"),
                }
            }
            _ => error(404, "not found"),
        }
    }
}
