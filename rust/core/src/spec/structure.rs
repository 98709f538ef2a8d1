//! Structured populations: graphs, the order in which cells are updated, and islands.

use super::{Replacement, Selection};
use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Graph {
    Ring {
        size: usize,
        radius: usize,
        directed: bool,
    },
    Torus {
        rows: usize,
        columns: usize,
        radius: usize,
        diagonals: bool,
    },
    Complete {
        size: usize,
    },
    Star {
        size: usize,
    },
    /// In each edge, the second node is a neighbour of the first.
    Edges {
        size: usize,
        edges: Vec<[u32; 2]>,
        directed: bool,
    },
}

impl Graph {
    pub fn nodes(&self) -> usize {
        match *self {
            Self::Torus { rows, columns, .. } => rows * columns,
            Self::Ring { size, .. }
            | Self::Complete { size }
            | Self::Star { size }
            | Self::Edges { size, .. } => size,
        }
    }
}

/// The order in which a cellular GA updates its cells.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "kebab-case")]
pub enum Update {
    Synchronous,
    LineSweep,
    FixedSweep,
    NewSweep,
    Uniform,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Islands {
    pub graph: Graph,
    /// The generations between migrations.
    pub every: u64,
    /// The members that each island sends to each of its neighbours.
    pub migrants: usize,
    /// Picks the migrants. Without one, they are the fittest members.
    pub selection: Option<Selection>,
    pub replacement: Replacement,
}
