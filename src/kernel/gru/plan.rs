//! Deals sequences into groups of like length. A thread takes a group from start to end, so no step needs a barrier.

use crate::text::Ragged;

/// Fewer rows would leave a step waiting for its weights; more would not make it faster.
const ROWS: std::ops::RangeInclusive<usize> = 16..=64;
/// Groups to aim for, so that threads finish together.
const GROUPS: usize = 16;

pub struct Group {
    /// Sequence numbers, longest first.
    pub rows: Vec<usize>,
    /// How many of them are still going at each time.
    pub widths: Vec<usize>,
}

impl Group {
    pub fn steps(&self) -> usize {
        self.widths.iter().sum()
    }
}

/// Longest first.
pub fn groups(sequences: &Ragged) -> Vec<Group> {
    let (order, share) = (sequences.by_length(), sequences.values().len() / GROUPS);
    let (mut groups, mut rest) = (Vec::new(), &order[..]);
    while let Some(&longest) = rest.first() {
        let fitting = (share / sequences.span(longest).len()).next_multiple_of(8).clamp(*ROWS.start(), *ROWS.end());
        let rows = rest.split_off(..fitting.min(rest.len())).expect("within the slice");
        groups.push(Group { rows: rows.to_vec(), widths: sequences.widths(rows) });
    }
    groups
}
