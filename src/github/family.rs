//! The issues that were named, and all their descendants.

use super::Reference;
use super::client::{Client, Issue, persist};
use super::criteria::{self, Criteria};
use crate::spec::Item;

const MAX_DEPTH: usize = 8;
const MAX_DESCENDANTS: usize = 200;

pub struct Family {
    /// The repository that is checked out.
    pub home: String,
    /// Each after its children, unless they form a cycle.
    pub members: Vec<Member>,
}

pub struct Member {
    pub reference: Reference,
    pub issue: Result<Issue, String>,
    pub criteria: Criteria,
    pub children: Vec<Child>,
    /// Why some children may be unknown.
    pub gap: Option<String>,
    pub is_named: bool,
    /// An issue's text must not be able to make us write in another repository.
    pub is_writable: bool,
}

pub struct Child {
    pub reference: Reference,
    /// Its box in the parent's task list.
    pub item: Option<Item>,
}

impl Member {
    fn new(reference: Reference, mut issue: Result<Issue, String>, home: &str) -> Self {
        if let Ok(issue) = &mut issue {
            issue.reference.get_or_insert(reference.clone());
        }
        // In an issue that has moved, `#12` means the new repository's.
        let place = issue
            .as_ref()
            .ok()
            .and_then(|issue| issue.reference.as_ref())
            .unwrap_or(&reference);
        let mut criteria =
            criteria::read(place, home, issue.as_ref().map_or("", |issue| &issue.body));
        criteria.document.path = reference.label(home);
        let children = criteria
            .children
            .drain(..)
            .map(|(reference, item)| Child { reference, item })
            .collect();
        Self {
            reference,
            issue,
            criteria,
            children,
            gap: None,
            is_named: false,
            is_writable: false,
        }
    }
}

impl Family {
    pub fn offline(reference: Reference, body: String, home: &str) -> Self {
        let member = Member::new(
            reference,
            Ok(Issue {
                body,
                ..Issue::default()
            }),
            home,
        );
        Self {
            home: home.into(),
            members: vec![Member {
                is_named: true,
                ..member
            }],
        }
    }

    pub fn fetch(client: &Client, named: &[Reference], home: &str) -> Self {
        let mut family = Self {
            home: home.into(),
            members: Vec::new(),
        };
        let mut seen = Vec::new();
        named
            .iter()
            .for_each(|reference| family.visit(client, reference, named, &mut seen, 0));
        family
    }

    fn visit(
        &mut self,
        client: &Client,
        reference: &Reference,
        named: &[Reference],
        seen: &mut Vec<Reference>,
        depth: usize,
    ) {
        if seen.contains(reference) {
            return;
        }
        seen.push(reference.clone());
        let is_named = named.contains(reference);
        let issue = match depth {
            _ if !is_named && depth > MAX_DEPTH => {
                Err(format!("epics nest deeper than the limit of {MAX_DEPTH}"))
            }
            _ if !is_named && seen.len() > MAX_DESCENDANTS + named.len() => Err(format!(
                "there are more children than the limit of {MAX_DESCENDANTS}"
            )),
            _ => persist(|| client.issue(&client.url(reference))),
        };
        let mut member = Member::new(reference.clone(), issue, &self.home);
        if let Ok(issue) = &member.issue {
            let place = issue.reference.as_ref().unwrap_or(reference);
            member.is_writable = is_named || named.iter().any(|root| place.is_in(&root.repository));
            match sub_issues(client, issue, place) {
                Ok(native) => {
                    let is_new = |child: &Reference| {
                        member
                            .children
                            .iter()
                            .all(|listed| listed.reference != *child)
                    };
                    let new: Vec<Reference> = native.into_iter().filter(is_new).collect();
                    member
                        .children
                        .extend(new.into_iter().map(|reference| Child {
                            reference,
                            item: None,
                        }));
                }
                Err(cause) => {
                    member.gap = Some(format!("its sub-issues cannot be listed: {cause}"))
                }
            }
        }
        member
            .children
            .iter()
            .for_each(|child| self.visit(client, &child.reference, named, seen, depth + 1));
        self.members.push(Member { is_named, ..member });
    }
}

fn sub_issues(client: &Client, issue: &Issue, place: &Reference) -> Result<Vec<Reference>, String> {
    let listed = persist(|| match client.list(&format!("{}/sub_issues", issue.url)) {
        // A server that predates sub-issues.
        Err(trouble) if trouble.status == 404 => Ok(Vec::new()),
        listed => listed,
    })?;
    let reference = |child: &serde_json::Value| {
        Reference::of_json(child)
            .or_else(|| Reference::read(&format!("#{}", child["number"]), &place.repository))
    };
    listed
        .iter()
        .map(reference)
        .collect::<Option<_>>()
        .ok_or("one of them has no number".into())
}
