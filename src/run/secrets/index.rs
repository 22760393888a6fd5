//! Finds any of many values in a text, at a cost that does not grow with their number.

use std::ops::Range;

/// Tools cut long values short, so a start of this length before `...` counts too.
pub const TELLING_START: usize = 8;

/// The texts in which a value is hidden.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Reach {
    /// Only what a check saw. Elsewhere the same letters are someone's own word.
    Seen,
    Everywhere,
}

/// A trie, whose root is the first node.
pub struct Index {
    nodes: Vec<Node>,
    is_first: [bool; 256],
}

#[derive(Default)]
struct Node {
    next: Vec<(u8, usize)>,
    /// Set if a value ends here.
    reach: Option<Reach>,
}

impl Default for Index {
    fn default() -> Self {
        Self {
            nodes: vec![Node::default()],
            is_first: [false; 256],
        }
    }
}

impl Index {
    pub fn is_empty(&self) -> bool {
        self.nodes.len() == 1
    }

    pub fn insert(&mut self, value: &[u8], reach: Reach) {
        let Some(first) = value.first() else { return };
        self.is_first[usize::from(*first)] = true;
        let mut node = 0;
        for &byte in value {
            node = self.step(node, byte).unwrap_or_else(|| {
                let new = self.nodes.len();
                self.nodes[node].next.push((byte, new));
                self.nodes.push(Node::default());
                new
            });
        }
        if self.nodes[node].reach < Some(reach) {
            self.nodes[node].reach = Some(reach);
        }
    }

    fn step(&self, node: usize, byte: u8) -> Option<usize> {
        let next = self.nodes[node].next.iter().find(|(own, _)| *own == byte);
        next.map(|(_, node)| *node)
    }

    /// The longest match at each place, among the values that reach at least so far.
    pub fn find(&self, text: &[u8], reach: Reach) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        let mut start = 0;
        while start < text.len() {
            if self.is_first[text[start] as usize]
                && let Some(length) = self.longest(&text[start..], reach)
            {
                found.push(start..start + length);
            }
            start += 1;
        }
        found
    }

    fn longest(&self, text: &[u8], reach: Reach) -> Option<usize> {
        let (mut node, mut longest) = (0, None);
        for (at, &byte) in text.iter().enumerate() {
            let Some(next) = self.step(node, byte) else {
                break;
            };
            node = next;
            let rest = &text[at + 1..];
            let is_cut_short = at + 1 >= TELLING_START
                && (rest.starts_with(b"...") || rest.starts_with("…".as_bytes()));
            if is_cut_short || self.nodes[node].reach >= Some(reach) {
                longest = Some(at + 1);
            }
        }
        longest
    }
}
