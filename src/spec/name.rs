//! Trial names: the path, the ID if there is one, then a slug.

use std::collections::HashMap;

use super::model::Item;
use super::text::{plain, wording_hash};

const MAX_SLUG: usize = 60;

/// `uat/orders.md` becomes `uat::orders`.
pub fn module(path: &str) -> String {
    let stem = path
        .rsplit_once('.')
        .filter(|(_, extension)| !extension.contains('/'))
        .map_or(path, |(stem, _)| stem);
    let parts: Vec<String> = stem
        .split('/')
        .map(identifier)
        .filter(|part| !part.is_empty())
        .collect();
    parts.join("::")
}

fn identifier(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric() && !matches!(c, '-' | '_' | '.'));
    let words: Vec<&str> = words.filter(|word| !matches!(*word, "" | "-")).collect();
    words.join("_").trim_start_matches(['.', '-']).to_owned()
}

pub fn slug(title: &str) -> String {
    let mut slug = String::new();
    for word in plain(title)
        .to_lowercase()
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
    {
        if slug.is_empty() {
            slug.extend(word.chars().take(MAX_SLUG));
        } else if slug.len() + word.len() < MAX_SLUG {
            slug.push('_');
            slug.push_str(word);
        } else {
            break;
        }
    }
    slug
}

/// Names every item. Items that would share a name are told apart by their wording, so that order does not matter.
pub fn assign(module: &str, items: &mut [Item]) {
    let mut uses: HashMap<String, usize> = HashMap::new();
    for item in items.iter_mut() {
        let leaf = match (item.id.as_deref().map(identifier), slug(&item.title)) {
            (Some(id), slug) if slug.is_empty() || id.replace('-', "_") == slug => id,
            (Some(id), slug) => format!("{id}_{slug}"),
            (None, slug) if slug.is_empty() => "criterion".into(),
            (None, slug) => slug,
        };
        item.name = format!("{module}::{leaf}");
        *uses.entry(item.name.clone()).or_default() += 1;
    }
    for item in items.iter_mut() {
        if uses[&item.name] == 1 {
            continue;
        }
        let hashed = format!("{}_{}", item.name, short_hash(item.wording));
        let count = uses.entry(hashed.clone()).or_default();
        *count += 1;
        item.name = if *count == 1 {
            hashed
        } else {
            format!("{hashed}_{count}")
        };
    }
}

/// Tells apart two paths that give one module.
pub fn disambiguate(module: &str, path: &str) -> String {
    format!(
        "{module}_{}",
        short_hash(wording_hash([path.replace(' ', "%20").as_str()]))
    )
}

fn short_hash(hash: u64) -> String {
    format!("{:06x}", (hash ^ (hash >> 32)) & 0xff_ffff)
}
