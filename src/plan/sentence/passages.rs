//! Passages in a row: nested bullets, fences, and the lists that complete a sentence.

use super::{Phase, Reader};
use crate::plan::action::Mode;
use crate::plan::clause::OutputLabel;
use crate::plan::model::reason::{Guess, Refusal, Why};
use crate::plan::words::{Words, lexicon, read_whole};
use crate::spec::{Passage, Use};

/// Whether a passage is a fence of expected text.
pub(super) fn is_data(passage: &Passage) -> bool {
    matches!(passage, Passage::Fence { language, .. } if !passage.is_script() && language != "sql")
}

fn is_value(passage: &Passage) -> bool {
    matches!(passage, Passage::Prose(words) if read_whole(words, |c| c.literal()).is_some())
}

pub(super) fn words_of(passage: &Passage) -> Words {
    match passage {
        Passage::Fence { language, content } => Words::fence_in(language, content),
        _ => Words::new(passage.text()),
    }
}

impl Reader<'_> {
    /// Reads passages in turn. `label` says what a bare value among them is.
    pub fn read_all(&mut self, passages: &[Passage], mode: Mode, label: Option<OutputLabel>) {
        if self.read_request(passages, mode) {
            return;
        }
        let (mut rest, mut own_label) = (passages, None);
        while let [first, tail @ ..] = rest {
            rest = tail;
            if let Passage::OutputLabel(name) = first {
                self.enter(name, Use::Joint, "label");
                own_label = Some(OutputLabel::Prints);
                continue;
            }
            if self.read_response(first) {
                continue;
            }
            // What follows a further command is about that command.
            if first.is_fence() && !is_data(first) {
                return;
            }
            if !first.is_fence() && self.names_a_step(first.text()) {
                let length = 1 + usize::from(rest.first().is_some_and(is_data));
                let line = &passages[passages.len() - rest.len() - 1..][..length];
                self.read_step(line, Phase::Then);
                rest = &rest[length - 1..];
                continue;
            }
            let mut words = words_of(first);
            let leads = !first.is_fence() && first.text().trim_end_matches('*').ends_with(':');
            let completing = match rest {
                [next, ..] if leads && is_data(next) => 1,
                _ if leads => rest.iter().take_while(|next| is_value(next)).count(),
                _ => 0,
            };
            for (index, next) in rest[..completing].iter().enumerate() {
                let joint = if self.is_numbered(next) { "then" } else { "," };
                words.append(words_of(next), Some(joint).filter(|_| index > 0));
            }
            rest = &rest[completing..];
            if mode == Mode::Expected && self.may_be_part_of_request(&words) {
                return self.leave(words.text().clone(), Why::Guess(Guess::RequestPart));
            }
            for draft in self.sheet().focused() {
                draft.scope.label = label.or(own_label);
            }
            let checkpoint = self.sheet().checkpoint();
            self.read_words(&words, mode);
            if self.sheet().is_whole_since(&checkpoint) {
                continue;
            }
            let c = words.cursor();
            if c.sees(lexicon::CONDITION) || c.sees("with|as|using|even") {
                self.sheet().guess(Guess::Unarranged);
            }
            // What an unread lead-in introduces may mean anything.
            if leads && completing == 0 {
                return;
            }
        }
    }

    /// A numbered list states an order.
    pub fn is_numbered(&self, passage: &Passage) -> bool {
        let document = self.setting().document;
        let line = document.line(document.line_of(passage.text().span().start));
        document.text[line.range()]
            .trim_start()
            .starts_with(|c: char| c.is_ascii_digit())
    }

    /// Under a request in prose, "body `{…}`" may be what to send. Then nothing is sent.
    fn may_be_part_of_request(&mut self, words: &Words) -> bool {
        let Some(request) = self.sheet().current().and_then(|draft| draft.request()) else {
            return false;
        };
        let takes_body = !request.is_safe() && request.method != "DELETE" && request.body.is_none();
        let mut c = words.cursor();
        let is_sent = c.eat("with|send|request the|a?");
        let is_header = c.eat("header|headers :?");
        let is_body = !is_header && c.eat("json? body|payload :?");
        let Some(literal) = c.literal().filter(|_| c.at_boundary()) else {
            return false;
        };
        let is_for_requests = ["Authorization", "Cookie", "Accept"]
            .iter()
            .any(|name| literal.text.starts_with(name));
        let may_be_sent = is_header && (takes_body || is_for_requests)
            || is_body && takes_body
            || is_sent && (is_header || is_body);
        if may_be_sent {
            self.sheet().refuse(Refusal::NotUnderstood);
        }
        may_be_sent
    }
}
