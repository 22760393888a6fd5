//! Moves an issue to Done on a project board.

use serde_json::json;

use super::Error;
use super::client::{Client, Issue};
use crate::probe::process::Environment;

const ITEMS: &str = "query($issue: ID!) { node(id: $issue) { ... on Issue { \
    projectItems(first: 100) { nodes { id project { id } } } } } }";
const MOVE: &str = "mutation($project: ID!, $item: ID!, $field: ID!, $option: String!) { \
    updateProjectV2ItemFieldValue(input: { projectId: $project, itemId: $item, fieldId: $field, \
    value: { singleSelectOptionId: $option } }) { projectV2Item { id } } }";

pub struct Board {
    project: String,
    field: String,
    done: String,
}

impl Board {
    pub fn new(environment: &Environment) -> Result<Self, Error> {
        match ["CC_PROJECT_ID", "CC_STATUS_FIELD_ID", "CC_STATUS_DONE_ID"]
            .map(|name| environment.variable(name))
        {
            [Some(project), Some(field), Some(done)] => Ok(Self {
                project,
                field,
                done,
            }),
            _ => Err(Error::NoBoard),
        }
    }

    pub fn move_to_done(&self, client: &Client, issue: &Issue) -> Result<(), Error> {
        let items = client.query(ITEMS, json!({ "issue": issue.node_id }))?;
        let mut items = items["node"]["projectItems"]["nodes"]
            .as_array()
            .into_iter()
            .flatten();
        let item = items
            .find(|item| item["project"]["id"] == self.project)
            .ok_or(Error::NotOnBoard)?;
        let variables = json!({
            "project": self.project,
            "item": item["id"],
            "field": self.field,
            "option": self.done,
        });
        client.mutate(MOVE, variables).map(drop)
    }
}
