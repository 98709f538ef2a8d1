//! The neighbourhoods of a graph's nodes. A node's neighbourhood is the node, then its neighbours.

use crate::spec::Graph;
use crate::support::random::below;

#[derive(Debug)]
pub enum Neighbourhoods {
    /// Every neighbourhood holds all of so many nodes. Lists would take quadratic memory.
    Complete(usize),
    /// Node i's neighbourhood is `members[starts[i]..starts[i + 1]]`.
    Lists { starts: Vec<u32>, members: Vec<u32> },
}

impl Neighbourhoods {
    /// Panics on an edge to a node that the graph does not have.
    pub fn new(graph: &Graph) -> Self {
        match *graph {
            Graph::Complete { size } => Self::Complete(size),
            Graph::Ring { size, radius, directed } => {
                let radius = radius.min(size) as isize;
                let steps = if directed { 0 } else { -radius }..=radius;
                Self::lattice(1, size, steps.map(|step| (0, step)))
            }
            Graph::Torus { rows, columns, radius, diagonals } => {
                let within = |side: usize| -(radius.min(side) as isize)..=radius.min(side) as isize;
                let square =
                    within(rows).flat_map(|down| within(columns).map(move |by| (down, by)));
                let is_near = |&(down, across): &(isize, isize)| {
                    diagonals || down.unsigned_abs() + across.unsigned_abs() <= radius
                };
                Self::lattice(rows, columns, square.filter(is_near))
            }
            Graph::Star { size } => {
                Self::of_edges(size, (1..size as u32).map(|leaf| [0, leaf]), false)
            }
            Graph::Edges { size, ref edges, directed } => {
                Self::of_edges(size, edges.iter().copied(), directed)
            }
        }
    }

    /// A grid that wraps round, in which each node's neighbours lie these steps down and across.
    fn lattice(rows: usize, columns: usize, steps: impl Iterator<Item = (isize, isize)>) -> Self {
        let wrapped = |step: isize, side: usize| step.rem_euclid(side as isize) as usize;
        let mut steps: Vec<_> =
            steps.map(|(down, across)| (wrapped(down, rows), wrapped(across, columns))).collect();
        // The step (0, 0), to the node itself, sorts first.
        steps.sort_unstable();
        steps.dedup();
        let add = |at: usize, step: usize, side| {
            if at + step < side { at + step } else { at + step - side }
        };
        let mut members = Vec::with_capacity(rows * columns * steps.len());
        for row in 0..rows {
            for column in 0..columns {
                members.extend(steps.iter().map(|&(down, across)| {
                    (add(row, down, rows) * columns + add(column, across, columns)) as u32
                }));
            }
        }
        let start = |node| u32::try_from(node * steps.len()).expect("the links are limited");
        Self::Lists { starts: (0..=rows * columns).map(start).collect(), members }
    }

    fn of_edges(size: usize, edges: impl Iterator<Item = [u32; 2]>, directed: bool) -> Self {
        let mut links: Vec<[u32; 2]> = (0..size as u32).map(|node| [node; 2]).collect();
        for [from, to] in edges {
            assert!((from.max(to) as usize) < size, "an edge leads out of the graph");
            links.push([from, to]);
            if !directed {
                links.push([to, from]);
            }
        }
        links.sort_unstable_by_key(|&[from, to]| (from, to != from, to));
        links.dedup();
        let mut starts = vec![0];
        for neighbourhood in links.chunk_by(|one, other| one[0] == other[0]) {
            starts.push(starts[starts.len() - 1] + neighbourhood.len() as u32);
        }
        Self::Lists { starts, members: links.into_iter().map(|[_, to]| to).collect() }
    }

    pub fn nodes(&self) -> usize {
        match self {
            Self::Complete(size) => *size,
            Self::Lists { starts, .. } => starts.len() - 1,
        }
    }

    /// The size of a node's neighbourhood, the node included.
    pub fn size(&self, node: usize) -> usize {
        match self {
            Self::Complete(size) => *size,
            Self::Lists { starts, .. } => (starts[node + 1] - starts[node]) as usize,
        }
    }

    /// The member at a place in a node's neighbourhood. Place 0 is the node itself.
    pub fn member(&self, node: usize, place: usize) -> usize {
        match self {
            Self::Complete(size) => (node + place) % size,
            Self::Lists { starts, members } => members[starts[node] as usize + place] as usize,
        }
    }

    pub fn neighbours(&self, node: usize) -> impl Iterator<Item = usize> {
        (1..self.size(node)).map(move |place| self.member(node, place))
    }

    /// Turns 32-bit uniforms into members of the neighbourhoods of `nodes`, `each` for each node.
    #[inline(always)]
    pub fn pick_members(&self, nodes: &[u32], each: usize, uniforms: &mut [u32]) {
        match self {
            Self::Complete(size) => {
                for uniform in uniforms {
                    *uniform = below((*uniform).into(), *size as u32) as u32;
                }
            }
            Self::Lists { starts, members } => {
                for (&node, uniforms) in nodes.iter().zip(uniforms.chunks_exact_mut(each)) {
                    let (start, end) = (starts[node as usize], starts[node as usize + 1]);
                    for uniform in uniforms {
                        let place = below((*uniform).into(), end - start) as usize;
                        *uniform = members[start as usize + place];
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::seeded;
    use proptest::prelude::*;

    fn assert_neighbours(graph: Graph, is_neighbour: impl Fn(usize, usize) -> bool) {
        let neighbourhoods = Neighbourhoods::new(&graph);
        assert_eq!(neighbourhoods.nodes(), graph.nodes());
        for node in 0..graph.nodes() {
            assert_eq!(neighbourhoods.member(node, 0), node);
            let mut found: Vec<_> = neighbourhoods.neighbours(node).collect();
            found.sort_unstable();
            let others = (0..graph.nodes()).filter(|&other| other != node);
            assert_eq!(found, Vec::from_iter(others.filter(|&other| is_neighbour(node, other))));
        }
    }

    proptest! {
        #![proptest_config(seeded())]
        #[test]
        fn neighbours_follow_the_definitions(rows in 1..7usize, columns in 1..7usize, radius in 1..9usize, flag: bool) {
            let size = rows * columns;
            let apart = |one: usize, other: usize, side: usize| one.abs_diff(other).min(side - one.abs_diff(other));
            assert_neighbours(Graph::Ring { size, radius, directed: flag }, |node, other| {
                radius >= if flag { (other + size - node) % size } else { apart(node, other, size) }
            });
            assert_neighbours(Graph::Torus { rows, columns, radius, diagonals: flag }, |node, other| {
                let down = apart(node / columns, other / columns, rows);
                let across = apart(node % columns, other % columns, columns);
                radius >= if flag { down.max(across) } else { down + across }
            });
            assert_neighbours(Graph::Complete { size }, |_, _| true);
            assert_neighbours(Graph::Star { size }, |node, other| node == 0 || other == 0);
            let edges = vec![[2, 0], [2, 0], [1, 1]];
            assert_neighbours(Graph::Edges { size: 4, edges, directed: flag }, |node, other| {
                (node, other) == (2, 0) || (!flag && (node, other) == (0, 2))
            });
        }
    }
}
