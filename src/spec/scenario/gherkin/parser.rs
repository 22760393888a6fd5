//! The lines of a Gherkin fence to its scenarios. Every word keeps its place in the file, and a
//! line that fits nowhere stays with its scenario, to be left unread.

use crate::spec::model::Passage;
use crate::spec::scenario::keyword;
use crate::spec::span::Text;

/// What holds for every scenario of a Feature or a Rule, or for one scenario.
#[derive(Clone, Default)]
pub struct Part {
    /// Its lines of tags and titles.
    pub names: Vec<Text>,
    /// Comments, and the description of a Feature or a Rule.
    pub notes: Vec<Text>,
    pub tags: Vec<String>,
    pub steps: Vec<Passage>,
    /// Text between a scenario's title and its steps. It may be a mistyped step.
    pub preamble: Vec<Text>,
}

impl Part {
    fn extend(&mut self, other: &Self) {
        self.names.extend_from_slice(&other.names);
        self.notes.extend_from_slice(&other.notes);
        self.tags.extend_from_slice(&other.tags);
        self.steps.extend_from_slice(&other.steps);
        self.preamble.extend_from_slice(&other.preamble);
    }
}

pub struct Scenario {
    pub title: Text,
    /// Its own first and last lines.
    pub first: Text,
    pub last: Text,
    /// With its Backgrounds.
    pub part: Part,
    pub examples: Vec<Examples>,
}

#[derive(Default)]
pub struct Examples {
    pub part: Part,
    /// The header first.
    pub rows: Vec<Text>,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// Under `Feature:` or `Rule:`.
    Description,
    Background,
    Scenario,
    Examples,
}

struct Parser {
    feature: Part,
    rule: Option<Part>,
    /// The line and the title of a Rule that has no scenario yet.
    bare_rule: Option<(Text, Text)>,
    /// The tags that wait for what they are about.
    waiting: Part,
    scenarios: Vec<Scenario>,
    place: Place,
}

pub fn parse(fence: &Text) -> Vec<Scenario> {
    read(fence).scenarios
}

/// The steps of a fence that has no scenario.
pub fn background(fence: &Text) -> Vec<Passage> {
    let parser = read(fence);
    if parser.scenarios.is_empty() {
        parser.feature.steps
    } else {
        Vec::new()
    }
}

fn read(fence: &Text) -> Parser {
    let mut parser = Parser {
        feature: Part::default(),
        rule: None,
        bare_rule: None,
        waiting: Part::default(),
        scenarios: Vec::new(),
        place: Place::Description,
    };
    let mut lines = fence.lines();
    while let Some(raw) = lines.next() {
        let line = fence.part(raw.trim());
        let mark = ["\"\"\"", "```"]
            .into_iter()
            .find(|mark| line.starts_with(mark));
        match mark {
            _ if line.is_empty() => {}
            Some(mark) => match doc_string(fence, raw, mark, &mut lines.clone()) {
                Some((passage, length)) => {
                    lines.nth(length);
                    parser.add_step(&line, passage);
                }
                None => parser.add_step(&line, Passage::Prose(line.clone())),
            },
            None => parser.read(line),
        }
    }
    parser.close_rule();
    parser
}

/// A doc string that is closed, and how many lines it holds.
fn doc_string(
    fence: &Text,
    opener: &str,
    mark: &str,
    lines: &mut std::str::Lines,
) -> Option<(Passage, usize)> {
    let indent = opener.len() - opener.trim_start().len();
    let mut content = fence.part(&opener[opener.len()..]);
    for (count, line) in lines.enumerate() {
        if line.trim() == mark {
            let language = opener.trim()[mark.len()..].trim().to_lowercase();
            return Some((Passage::Fence { language, content }, count));
        }
        let margin = line.len() - line.trim_start_matches([' ', '\t']).len();
        let words = fence.part(&line[margin.min(indent)..]);
        content.append(if count == 0 { "" } else { "\n" }, &words);
    }
    None
}

impl Parser {
    /// What the line that was read last belongs to.
    fn current(&mut self) -> &mut Part {
        let outer = self.rule.as_mut().unwrap_or(&mut self.feature);
        match (self.place, self.scenarios.last_mut()) {
            (Place::Scenario | Place::Examples, Some(scenario)) => &mut scenario.part,
            _ => outer,
        }
    }

    fn read(&mut self, line: Text) {
        if line.starts_with('#') {
            return self.current().notes.push(line);
        }
        if line.split_whitespace().all(|word| word.starts_with('@')) {
            let tags = line.split_whitespace().map(|tag| tag[1..].to_lowercase());
            self.waiting.tags.extend(tags);
            return self.waiting.names.push(line);
        }
        if self.follow_keyword(&line) {
            return;
        }
        let is_step = line.starts_with("* ") || keyword::opening(&line).is_some();
        let has_steps = !self.current().steps.is_empty();
        match (self.place, self.scenarios.last_mut()) {
            (Place::Examples, Some(scenario)) if line.starts_with('|') => {
                scenario.last = line.clone();
                if let Some(examples) = scenario.examples.last_mut() {
                    examples.rows.push(line);
                }
            }
            _ if is_step => self.add_step(&line, Passage::Prose(line.clone())),
            (Place::Description, _) => self.current().notes.push(line),
            _ if has_steps => self.add_step(&line, Passage::Prose(line.clone())),
            _ => self.current().preamble.push(line),
        }
    }

    fn add_step(&mut self, line: &Text, step: Passage) {
        // Steps with no `Scenario:` above them are one all the same.
        if self.place == Place::Description {
            self.open_scenario(line, Text::default());
        }
        if self.place != Place::Background
            && let Some(scenario) = self.scenarios.last_mut()
        {
            scenario.last = step.text().clone();
        }
        self.current().steps.push(step);
    }

    /// A Rule with no scenario is a criterion that nothing checks.
    fn close_rule(&mut self) {
        if let Some((line, title)) = self.bare_rule.take() {
            self.open_scenario(&line, title.clone());
            let part = self.current();
            *part = Part {
                tags: std::mem::take(&mut part.tags),
                preamble: vec![title],
                ..Part::default()
            };
        }
    }

    fn open_scenario(&mut self, line: &Text, title: Text) {
        self.bare_rule = None;
        let mut part = self.feature.clone();
        if let Some(rule) = &self.rule {
            part.extend(rule);
        }
        part.extend(&std::mem::take(&mut self.waiting));
        self.scenarios.push(Scenario {
            title,
            first: line.clone(),
            last: line.clone(),
            part,
            examples: Vec::new(),
        });
        self.place = Place::Scenario;
    }

    /// Opens what a line such as `Scenario: …` announces, and says whether it is one.
    fn follow_keyword(&mut self, line: &Text) -> bool {
        let Some((word, title)) = line.split_once(':') else {
            return false;
        };
        match word.trim().to_lowercase().as_str() {
            "feature" => {
                self.close_rule();
                self.feature = std::mem::take(&mut self.waiting);
                self.rule = None;
                self.place = Place::Description;
            }
            "rule" => {
                let tags = std::mem::take(&mut self.waiting);
                self.close_rule();
                self.rule = Some(tags);
                self.bare_rule = Some((line.clone(), line.part(title.trim())));
                self.place = Place::Description;
            }
            "background" => {
                // Below a scenario, it may be meant for that one too.
                if matches!(self.place, Place::Scenario | Place::Examples) {
                    for scenario in &mut self.scenarios {
                        scenario.part.preamble.push(line.clone());
                    }
                }
                self.place = Place::Background;
            }
            "scenario" | "example" | "scenario outline" | "scenario template" => {
                self.open_scenario(line, line.part(title.trim()))
            }
            "examples" | "scenarios" if matches!(self.place, Place::Scenario | Place::Examples) => {
                let mut part = std::mem::take(&mut self.waiting);
                part.names.push(line.clone());
                if let Some(scenario) = self.scenarios.last_mut() {
                    let rows = Vec::new();
                    scenario.examples.push(Examples { part, rows });
                }
                self.place = Place::Examples;
                return true;
            }
            _ => return false,
        }
        self.current().names.push(line.clone());
        true
    }
}
