//! The files whose entries are a pair of indices and a number: graphs and QUBOs.

use super::lines::{Lines, Numbers, Reading, integer, unexpected};
use super::{Content, Header};
use std::collections::{HashMap, HashSet};

struct Pairs {
    header: Header,
    indices: Vec<u32>,
    numbers: Numbers,
}

impl Pairs {
    fn new(header: Header) -> Self {
        Self { header, indices: Vec::new(), numbers: Numbers::new() }
    }

    /// The pair, counted from 1 as in the file, and its number.
    fn read(
        &mut self,
        names: [&str; 2],
        [one, other, number]: [&str; 3],
    ) -> Reading<([u32; 2], f64)> {
        let index = |word| integer(names[0], word, 1..=self.header.bits as u32);
        Ok(([index(one)?, index(other)?], self.numbers.read(names[1], number)?))
    }

    fn push(&mut self, pair: [u32; 2], number: f64) {
        self.indices.extend(pair.map(|index| index - 1));
        self.numbers.values.push(number);
    }

    fn finish(self, lines: &mut Lines) -> Reading<Content> {
        self.header.require_end(lines)?;
        let numbers = Some(self.numbers.finish(lines)?);
        Ok(Content { bits: self.header.bits, indices: self.indices, lengths: None, numbers })
    }
}

const OF_AN_EDGE: [&str; 2] = ["a node", "a weight"];

fn unordered([one, other]: [u32; 2]) -> [u32; 2] {
    [one.min(other), one.max(other)]
}

/// Gset's layout, which QUBOs share. Unless the user `named` the format, a diagonal entry is refused.
pub fn edge_list(lines: &mut Lines, most_bits: usize, named: bool) -> Reading<Content> {
    let mut edges = Pairs::new(Header::read(lines, "NODES EDGES", most_bits)?);
    let count = edges.header.entries;
    for edge in 1..=count {
        let (ends, weight) =
            match *lines.need(format_args!("edge {edge} of its header's {count}"))? {
                [one, other, weight] => edges.read(OF_AN_EDGE, [one, other, weight])?,
                ref words => return unexpected("an edge, 'NODE NODE WEIGHT'", words),
            };
        if ends[0] == ends[1] && !named {
            return Err(format!(
                "an entry from {0} to {0} is no edge, so this looks like a QUBO, which has the same \
                layout as a graph. Give format=\"qubo-min\" (as Biq Mac means it) or \"qubo-max\" (as \
                OR-Library and MQLib do), or \"max-cut\" for a graph with loops",
                ends[0]
            ));
        }
        edges.push(ends, weight);
    }
    edges.finish(lines)
}

/// One triangle of a symmetric matrix, which ends the file.
pub fn qubo(lines: &mut Lines, most_bits: usize) -> Reading<Content> {
    qubo_entries(lines, most_bits)?.finish(lines)
}

/// One QUBO of a file that starts with their count. All are read, so that damage is noticed.
pub fn qubo_collection(
    lines: &mut Lines,
    most_bits: usize,
    instance: Option<usize>,
) -> Reading<Content> {
    let count = integer("the count of problems", lines.take()[0], 1..=1usize << 31)?;
    let wanted = match instance {
        None if count == 1 => 1,
        Some(instance) if instance <= count => instance,
        _ => return Err(format!("the file holds {count} problems; give instance=1 to {count}")),
    };
    let mut found = None;
    for number in 1..count {
        let Pairs { header, indices, numbers } = qubo_entries(lines, most_bits)?;
        if number == wanted {
            let numbers = Some(numbers.values);
            found = Some(Content { bits: header.bits, indices, lengths: None, numbers });
        }
    }
    let last = qubo(lines, most_bits)?;
    Ok(found.unwrap_or(last))
}

fn qubo_entries(lines: &mut Lines, most_bits: usize) -> Reading<Pairs> {
    let mut entries = Pairs::new(Header::read(lines, "VARIABLES ENTRIES", most_bits)?);
    let (count, mut seen) = (entries.header.entries, HashSet::new());
    for entry in 1..=count {
        let (place, value) =
            match *lines.need(format_args!("entry {entry} of its header's {count}"))? {
                [row, column, value] => {
                    entries.read(["a variable", "a value"], [row, column, value])?
                }
                ref words => return unexpected("an entry, 'ROW COLUMN VALUE'", words),
            };
        if !seen.insert(unordered(place)) {
            let [row, column] = place;
            return Err(format!(
                "variables {row} and {column} already have an entry. Give one triangle of the \
                symmetric matrix, since an entry off the diagonal counts twice"
            ));
        }
        entries.push(place, value);
    }
    Ok(entries)
}

/// Many such files list each edge from both ends. Their headers count either lines or edges.
pub fn dimacs_graph(lines: &mut Lines, most_bits: usize) -> Reading<Content> {
    let mut edges = Pairs::new(Header::read(lines, "p edge NODES EDGES", most_bits)?);
    let (mut listed, mut weights) = (0, HashMap::new());
    loop {
        let (ends, weight) = match *lines.take() {
            [] => break,
            // A node's own weight plays no part in a cut.
            ["n", _, _] => continue,
            ["e" | "E", one, other] => edges.read(OF_AN_EDGE, [one, other, "1"])?,
            ["e" | "E", one, other, weight] => edges.read(OF_AN_EDGE, [one, other, weight])?,
            ref words => return unexpected("an edge, 'e NODE NODE [WEIGHT]'", words),
        };
        listed += 1;
        match weights.insert(unordered(ends), weight) {
            None => edges.push(ends, weight),
            Some(earlier) if earlier == weight => {}
            Some(earlier) => {
                let [one, other] = ends;
                return Err(format!(
                    "the edge from {one} to {other} already has the weight {earlier}"
                ));
            }
        }
    }
    let count = edges.header.entries;
    if listed != count && (weights.len(), listed) != (count, 2 * count) {
        return Err(format!("the file lists {listed} edges, but its header promises {count}"));
    }
    edges.finish(lines)
}
