//! Fences that are no plain script: transcripts, output, and HTTP requests and responses.

use super::Reader;
use crate::plan::action::{Mode, message};
use crate::plan::clause::Topic;
use crate::plan::clause::response::{self, Message};
use crate::plan::draft::Turn;
use crate::plan::model::reason::Why;
use crate::plan::words::{lexicon, mentions};
use crate::spec::layout::is_status_line;
use crate::spec::{Passage, Text, Use};

impl Reader<'_> {
    /// Reads a transcript or a request, or the output or response of the action before it. Says
    /// whether the passage is one of them; if not, nothing has changed.
    pub fn read_fence(&mut self, passage: &Passage) -> bool {
        if passage.is_transcript() {
            self.run(passage.text());
        } else if passage.is_request() {
            self.read_message(passage.text());
        } else {
            return self.read_output(passage) || self.read_response(passage);
        }
        true
    }

    /// Reads an `output` fence below a script.
    pub fn read_output(&mut self, passage: &Passage) -> bool {
        passage.is_output() && self.show(passage.text())
    }

    /// Claims that the current script prints all of this and no more, if nothing is said of it yet.
    pub fn show(&mut self, output: &Text) -> bool {
        let Some(draft) = self.sheet().focused().last_mut() else {
            return false;
        };
        let Some(syntax) = draft.syntax().filter(|_| draft.claims.is_empty()) else {
            return false;
        };
        let turn = Turn {
            command: draft.quote.clone(),
            range: 0..syntax.source.len(),
            output: output.clone(),
            exit: None,
        };
        draft.show(vec![turn]);
        self.enter(output, Use::Claim, "transcript");
        true
    }

    /// Reads a fence that holds the response to the current request.
    pub(super) fn read_response(&mut self, passage: &Passage) -> bool {
        let is_awaited = self.sheet().current().is_some_and(|draft| {
            let is_marked =
                matches!(passage, Passage::Fence { language, .. } if language == "http");
            draft.request().is_some() || draft.scope.has_response() && is_marked
        });
        if is_awaited && passage.is_response() {
            self.claim_response(passage.text());
            return true;
        }
        false
    }

    fn read_message(&mut self, text: &Text) {
        let mut rest = text.trim_start();
        while rest.starts_with(['#', '/'])
            && let Some((line, later)) = rest.split_once('\n')
        {
            if mentions(line, lexicon::OUTCOME) {
                self.leave(text.part(line), Why::Comment);
            } else {
                self.enter(&text.part(line), Use::Note, "comment");
            }
            rest = later.trim_start();
        }
        let rest = text.part(rest);
        let status = rest.lines().find(|line| is_status_line(line));
        let request = status.map_or_else(|| rest.clone(), |line| rest.before(line));
        let written = Message::read(&request);
        let found = self.with_context(Mode::Verify, |context| message::fenced(context, &written));
        let Some(draft) = found else { return };
        self.enter(&request, Use::Action, "http fence");
        self.sheet().open(draft);
        if status.is_some() {
            self.claim_response(&rest.slice(request.len()..rest.len()));
        }
    }

    fn claim_response(&mut self, text: &Text) {
        let known = self.sheet().values().known_in(text);
        let Some(draft) = self.sheet().focused().last_mut() else {
            return;
        };
        draft.scope.known = known;
        let claims = response::claims(&Message::read(text), &draft.scope);
        draft.claims.extend(claims.iter().cloned());
        draft.scope.opening = false;
        draft.scope.topic = Some(Topic::Unclear);
        for claim in claims {
            self.enter(&claim.quote, Use::Claim, "http fence");
        }
    }
}
