//! Edits that take a criterion from unread to decided.
//!
//! A rule only proposes an edit. The file is then read again with that edit in it, and only a
//! proposal that has its intended effect becomes an offer.

mod backticks;
mod desk;
mod marks;
pub mod offer;
mod paths;
mod rehearsal;
mod reword;
mod spot;

pub use desk::Desk;
pub use marks::{COMMAND, SAMPLE_COMMAND};
use offer::{Kind, Offer, Proposal};
pub use spot::{Spot, path_of};

impl Desk<'_> {
    /// For each spot of one file, the first proposal of each kind that works.
    pub fn offers(&self, spots: &[Spot], kinds: &[Kind]) -> Vec<Vec<Offer>> {
        let mut offers: Vec<Vec<Offer>> = spots.iter().map(|_| Vec::new()).collect();
        for &kind in kinds {
            let mut proposals = Vec::new();
            for (spot, own) in spots.iter().zip(&offers) {
                // Whatever else could be made of a bare command is a worse guess.
                let is_bare = own.iter().any(|own| own.proposal.kind == Kind::Backticks);
                if kind == Kind::Rewording && is_bare {
                    proposals.push(Vec::new());
                } else {
                    proposals.push(self.proposals(spot, kind, None));
                }
            }
            let found = rehearsal::first_that_works(self, spots, proposals);
            for (own, offer) in offers.iter_mut().zip(found) {
                own.extend(offer);
            }
        }
        offers
    }

    /// An offer that needs an answer, with that answer in it.
    pub fn answered(&self, spot: &Spot, kind: Kind, answer: &str) -> Option<Offer> {
        let proposals = vec![self.proposals(spot, kind, Some(answer))];
        rehearsal::first_that_works(self, std::slice::from_ref(spot), proposals).pop()?
    }

    fn proposals(&self, spot: &Spot, kind: Kind, answer: Option<&str>) -> Vec<Proposal> {
        let place = self.place(spot);
        match (kind, spot.relative_path()) {
            (Kind::Path, Some(relative)) => vec![paths::proposal(spot, relative)],
            (Kind::Path, None) | (_, Some(_)) => Vec::new(),
            (Kind::Backticks, _) => backticks::proposals(&place),
            (Kind::Rewording, _) => reword::proposals(&place),
            (Kind::Note, _) => marks::notes(&place),
            (Kind::Verify, _) => marks::verify_lines(&place, answer),
            (Kind::Step, _) => marks::steps(&place, answer),
            (Kind::Manual, _) => marks::manual_tags(&place),
        }
    }
}
