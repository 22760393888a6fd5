//! Trial names: the path, the ID if there is one, then a slug.

use std::collections::{HashMap, HashSet};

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

/// Names every item. Items that would share a name are told apart by their wording, so that order
/// does not matter.
pub fn assign(module: &str, items: &mut [Item]) {
    // For each name: how many items have it, and how many of those do not yield it.
    let mut uses: HashMap<String, (usize, usize)> = HashMap::new();
    for item in items.iter_mut() {
        item.name = format!("{module}::{}", leaf(item));
        let (all, firm) = uses.entry(item.name.clone()).or_default();
        *all += 1;
        *firm += usize::from(!item.yields_name);
    }
    let mut repeats: HashMap<String, usize> = HashMap::new();
    for yields in [false, true] {
        for item in items.iter_mut().filter(|item| item.yields_name == yields) {
            let (all, firm) = uses[&item.name];
            if all == 1 || firm == 1 && !yields {
                continue;
            }
            let hash = short_hash(item.short_wording.unwrap_or(item.wording));
            let hashed = format!("{}_{hash}", item.name);
            let count = repeats.entry(hashed.clone()).or_default();
            *count += 1;
            item.name = if *count == 1 {
                hashed
            } else {
                format!("{hashed}_{count}")
            };
        }
    }
}

/// Names the items that have no name yet. The others keep theirs.
pub fn assign_anew(module: &str, items: &mut [Item]) {
    let wanted: Vec<String> = items
        .iter()
        .map(|item| match &item.example {
            _ if !item.name.is_empty() => item.name.clone(),
            Some(cells) => format!("{module}::{}::{}", leaf(item), row(cells)),
            None => format!("{module}::{}", leaf(item)),
        })
        .collect();
    let mut uses: HashMap<&str, usize> = HashMap::new();
    for name in &wanted {
        *uses.entry(name).or_default() += 1;
    }
    let mut taken: HashSet<String> = items.iter().map(|item| item.name.clone()).collect();
    for (item, name) in items.iter_mut().zip(&wanted) {
        if !item.name.is_empty() {
            continue;
        }
        let mut stem = name.clone();
        if uses[name.as_str()] > 1 {
            stem = format!("{name}_{}", short_hash(item.wording));
        }
        item.name.clone_from(&stem);
        let mut count = 1;
        while !taken.insert(item.name.clone()) {
            count += 1;
            item.name = format!("{stem}_{count}");
        }
    }
}

/// A row is named by its cells, and never by its place in the table.
fn row(cells: &str) -> String {
    match slug(cells) {
        slug if slug.is_empty() => format!("row_{}", short_hash(wording_hash([cells]))),
        slug => slug,
    }
}

/// The last part of a name, before any suffix.
pub fn leaf(item: &Item) -> String {
    match (item.id.as_deref().map(identifier), slug(&item.title)) {
        (Some(id), slug) if slug.is_empty() || id.replace('-', "_") == slug => id,
        (Some(id), slug) => format!("{id}_{slug}"),
        (None, slug) if slug.is_empty() => "criterion".into(),
        (None, slug) => slug,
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
