//! Which criterion of today each old one has become.
//!
//! A wrong pair cannot hide the loss of a check, since the checks of every pair are compared.

use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::Hash;

use super::criterion::Criterion;
use super::demands;
use super::wording::Vocabulary;

/// Below this, two wordings are two criteria.
const ALIKE: f64 = 0.5;
/// How many of the criteria that are left over one old criterion is compared with.
const MOST_RIVALS: usize = 200;

/// For each old criterion, the index of the new one.
pub fn pair(old: &[Criterion], new: &[Criterion]) -> Vec<Option<usize>> {
    let mut pairs = Pairs {
        old,
        new,
        heirs: vec![None; old.len()],
        is_taken: vec![false; new.len()],
        renamed: HashMap::new(),
    };
    // An ID such as `AC2` shifts when one above it goes, so the same wording beats the same ID.
    pairs.by_key(|own, file| Some((file, own.id(), &own.wording, own.approach().name())));
    pairs.by_key(|own, file| Some((file, own.id(), &own.wording)));
    pairs.by_key(|own, file| Some((file, &own.wording)));
    pairs.by_key(|own, _| Some((own.id(), &own.wording)));
    pairs.by_key(|own, _| Some(&own.wording));
    pairs.find_renamed_files();
    pairs.by_key(|own, file| Some((file, own.own_id()?)));
    pairs.by_rivals(
        |own, file| Some((file, own.demands.first()?.action())),
        keeps_checks,
    );
    pairs.by_rivals(|own, _| Some(own.demands.first()?.action()), keeps_checks);
    // A new `Verify:` line may have more words than the sentence that it proves.
    pairs.by_rivals(
        |own, file| Some((file, own.wording.statement()?)),
        |_, _, _| true,
    );
    pairs.by_rivals(|_, file| Some(file), is_alike);
    pairs.by_rivals(|own, _| own.own_id(), is_alike);
    pairs.by_rivals(
        |own, file| Some((file, own.demands.first()?.action())),
        |_, _, _| true,
    );
    pairs.heirs
}

fn keeps_checks(old: &Criterion, new: &Criterion, _: f64) -> bool {
    let lost = demands::lost(&old.demands, &new.demands);
    lost.iter()
        .all(|(_, loss)| *loss == demands::Loss::Softened)
}

fn is_alike(_: &Criterion, _: &Criterion, likeness: f64) -> bool {
    likeness >= ALIKE
}

struct Pairs<'c, 'a> {
    old: &'c [Criterion<'a>],
    new: &'c [Criterion<'a>],
    heirs: Vec<Option<usize>>,
    is_taken: Vec<bool>,
    /// The path of today for each old file that has another.
    renamed: HashMap<&'a str, &'a str>,
}

impl<'c, 'a> Pairs<'c, 'a> {
    fn file_of(&self, old: &Criterion<'a>) -> &'a str {
        self.renamed.get(old.path()).copied().unwrap_or(old.path())
    }

    fn join(&mut self, old: usize, new: usize) {
        self.heirs[old] = Some(new);
        self.is_taken[new] = true;
    }

    /// The new criteria that are still free, by key and in order.
    fn free<K: Hash + Eq>(
        &self,
        key: &impl Fn(&'c Criterion<'a>, &'a str) -> Option<K>,
    ) -> HashMap<K, VecDeque<usize>> {
        let mut free: HashMap<K, VecDeque<usize>> = HashMap::new();
        for (index, new) in self.new.iter().enumerate() {
            if !self.is_taken[index]
                && let Some(key) = key(new, new.path())
            {
                free.entry(key).or_default().push_back(index);
            }
        }
        free
    }

    /// `key` is given a criterion, and the path that its file has today.
    fn by_key<K: Hash + Eq>(&mut self, key: impl Fn(&'c Criterion<'a>, &'a str) -> Option<K>) {
        let mut free = self.free(&key);
        for (index, old) in self.old.iter().enumerate() {
            if self.heirs[index].is_none()
                && let Some(key) = key(old, self.file_of(old))
                && let Some(new) = free.get_mut(&key).and_then(VecDeque::pop_front)
            {
                self.join(index, new);
            }
        }
    }

    /// Among those with one key, joins the pairs that fit, the most alike first.
    fn by_rivals<K: Hash + Eq>(
        &mut self,
        key: impl Fn(&'c Criterion<'a>, &'a str) -> Option<K>,
        fits: fn(&Criterion, &Criterion, f64) -> bool,
    ) {
        let free = self.free(&key);
        let mut vocabularies: HashMap<usize, Vocabulary> = HashMap::new();
        let mut seen: HashMap<K, usize> = HashMap::new();
        let mut candidates = Vec::new();
        for (index, old) in self.old.iter().enumerate() {
            let Some(key) = key(old, self.file_of(old)).filter(|_| self.heirs[index].is_none())
            else {
                continue;
            };
            let Some(rivals) = free.get(&key) else {
                continue;
            };
            // A long list is searched around the same place in it.
            let place = seen.entry(key).or_default();
            let first = place.saturating_sub(MOST_RIVALS / 2);
            *place += 1;
            let own = old.wording.vocabulary();
            for &rival in rivals.iter().skip(first).take(MOST_RIVALS) {
                let new = &self.new[rival];
                let theirs = vocabularies
                    .entry(rival)
                    .or_insert_with(|| new.wording.vocabulary());
                let likeness = own.likeness(theirs);
                if fits(old, new, likeness) {
                    candidates.push((likeness, index, rival));
                }
            }
        }
        candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, old, new) in candidates {
            if self.heirs[old].is_none() && !self.is_taken[new] {
                self.join(old, new);
            }
        }
    }

    /// A file that is gone has become the new file to which its criteria went.
    fn find_renamed_files(&mut self) {
        let old_paths: HashSet<&str> = self.old.iter().map(Criterion::path).collect();
        let new_paths: HashSet<&str> = self.new.iter().map(Criterion::path).collect();
        for (old, heir) in self.old.iter().zip(&self.heirs) {
            if let Some(new) = heir.map(|heir| &self.new[heir])
                && !new_paths.contains(old.path())
                && !old_paths.contains(new.path())
            {
                self.renamed.entry(old.path()).or_insert(new.path());
            }
        }
    }
}
