//! The values that a test leaves for later ones.

use serde::{Deserialize, Serialize};

use super::secrets::Secrets;
use crate::plan::model::json::Json;
use crate::plan::model::plan::normal;

#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Offer {
    pub captures: Vec<(String, String)>,
    /// Its last JSON, for a placeholder that names a field which nothing captured.
    pub json: String,
}

impl Offer {
    /// The value for the first of `names` that has one.
    pub fn find(&self, names: &[String]) -> Option<String> {
        names
            .iter()
            .map(|name| normal(name))
            .find_map(|name| self.captured(&name).or_else(|| self.field(&name)))
    }

    fn captured(&self, name: &str) -> Option<String> {
        self.captures
            .iter()
            .rfind(|(own, _)| normal(own) == name)
            .map(|(_, value)| value.clone())
    }

    fn field(&self, name: &str) -> Option<String> {
        // `{"data": {…}}` and `{"order": {…}}` only wrap the thing itself. Any deeper `id` may be
        // another thing's.
        let json = Json::parse(&self.json)?;
        let fields = json.as_object()?;
        let wrapped = if fields.len() == 1 {
            fields.values().next()
        } else {
            fields.get("data")
        };
        let inner = wrapped.and_then(Json::as_object).into_iter().flatten();
        let (_, value) = fields
            .iter()
            .chain(inner)
            .find(|(key, _)| normal(key) == name)?;
        match value {
            Json::String(text) if !text.is_empty() => Some(text.clone()),
            Json::Number(number) => Some(number.to_string()),
            _ => None,
        }
    }

    pub fn note_secrets(&self, secrets: &Secrets) {
        for (name, value) in &self.captures {
            secrets.note(name, value);
        }
        secrets.note_fields(&self.json);
    }
}
