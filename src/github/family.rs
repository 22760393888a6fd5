//! The issues that were named, and all their descendants.

use super::client::{Client, Issue};
use super::criteria::{self, Criteria};
use super::{Error, Reference};
use crate::probe::github::retry::persist;
use crate::probe::github::{ApiError, Repo};
use crate::spec::Item;

const MAX_DEPTH: usize = 8;
const MAX_DESCENDANTS: usize = 200;

pub struct Family {
    /// The repository that is checked out.
    pub home: Repo,
    /// Each after its children, unless they form a cycle.
    pub members: Vec<Member>,
}

pub struct Member {
    pub reference: Reference,
    pub issue: Result<Issue, Error>,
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
    fn new(reference: Reference, mut issue: Result<Issue, Error>, home: &Repo) -> Self {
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
        let web_host = issue.as_ref().ok().and_then(|own| own.web_host.as_ref());
        let mut children = Vec::new();
        for (mut reference, item) in criteria.children.drain(..) {
            if Some(&reference.repository.host) == web_host {
                reference.repository.host = place.repository.host.clone();
            }
            children.push(Child { reference, item });
        }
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
    pub fn offline(reference: Reference, body: String, home: &Repo) -> Self {
        let member = Member::new(
            reference,
            Ok(Issue {
                body,
                ..Issue::default()
            }),
            home,
        );
        Self {
            home: home.clone(),
            members: vec![Member {
                is_named: true,
                ..member
            }],
        }
    }

    pub fn fetch(client: &Client, named: &[Reference], home: &Repo) -> Self {
        let mut family = Self {
            home: home.clone(),
            members: Vec::new(),
        };
        let mut seen = Vec::new();
        for reference in named {
            family.visit(client, reference, named, &mut seen, 0);
        }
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
        let issue = if !is_named && depth > MAX_DEPTH {
            Err(Error::TooDeep { limit: MAX_DEPTH })
        } else if !is_named && seen.len() > MAX_DESCENDANTS + named.len() {
            Err(Error::TooManyChildren {
                limit: MAX_DESCENDANTS,
            })
        } else {
            client.issue(reference)
        };
        let mut member = Member::new(reference.clone(), issue, &self.home);
        if let Ok(issue) = &member.issue {
            let place = issue.reference.as_ref().unwrap_or(reference);
            member.is_writable = is_named || named.iter().any(|root| place.is_in(&root.repository));
            match sub_issues(client, issue, place) {
                Ok(mut native) => {
                    native.retain(|new| {
                        member
                            .children
                            .iter()
                            .all(|listed| listed.reference != *new)
                    });
                    for reference in native {
                        member.children.push(Child {
                            reference,
                            item: None,
                        });
                    }
                }
                Err(cause) => {
                    member.gap = Some(format!("its sub-issues cannot be listed: {cause}"))
                }
            }
        }
        for child in &member.children {
            self.visit(client, &child.reference, named, seen, depth + 1);
        }
        self.members.push(Member { is_named, ..member });
    }
}

fn sub_issues(client: &Client, issue: &Issue, place: &Reference) -> Result<Vec<Reference>, Error> {
    let listed = persist(
        || match client.api.list(&format!("{}/sub_issues", issue.url)) {
            // A server that predates sub-issues.
            Err(ApiError::NotFound | ApiError::NotFoundWithoutToken { .. }) => Ok(Vec::new()),
            listed => listed,
        },
    )?;
    listed
        .iter()
        .map(|child| {
            Reference::of_json(child, &place.repository)
                .or_else(|| Reference::read(&format!("#{}", child["number"]), &place.repository))
                .ok_or(Error::UnnumberedChild)
        })
        .collect()
}
