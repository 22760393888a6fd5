//! The values that a test leaves for later ones.

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::secrets::Secrets;
use crate::plan::placeholder::normal;

#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Offer {
    pub captures: Vec<(String, String)>,
    /// Its last JSON, for a placeholder that names a field which nothing captured.
    pub json: Json,
}

impl Offer {
    /// The value for the first of `names` that has one.
    pub fn find(&self, names: &[String]) -> Option<String> {
        // `{"data": {…}}` and `{"order": {…}}` only wrap the thing itself. Any deeper `id` may be another thing's.
        let fields = self.json.as_object();
        let wrapped = fields.and_then(|fields| {
            if fields.len() == 1 {
                fields.values().next()
            } else {
                fields.get("data")
            }
        });
        let field = |name: &str| {
            let (_, value) = fields
                .into_iter()
                .chain(wrapped.and_then(Json::as_object))
                .flatten()
                .find(|(key, _)| normal(key) == name)?;
            value
                .as_str()
                .map(str::to_owned)
                .or_else(|| value.is_number().then(|| value.to_string()))
                .filter(|value| !value.is_empty())
        };
        let captured = |name: &str| {
            self.captures
                .iter()
                .rfind(|(own, _)| normal(own) == name)
                .map(|(_, value)| value.clone())
        };
        names
            .iter()
            .map(|name| normal(name))
            .find_map(|name| captured(&name).or_else(|| field(&name)))
    }

    pub fn note_secrets(&self, secrets: &Secrets) {
        self.captures
            .iter()
            .for_each(|(name, value)| secrets.note(name, value));
        secrets.note_fields("", &self.json);
    }
}
