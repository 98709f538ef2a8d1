//! Reads the text of a problem file into the arrays that its problem is made from.
//!
//! A store knows a file by a digest of these arrays, so their layout and order must not change.

mod clauses;
mod lines;
mod pairs;
mod tables;

use lines::{Lines, Reading, integer, quote};

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    MaxSat,
    WeightedMaxSat,
    MaxCut,
    QuboMin,
    QuboMax,
    Subfunctions,
}

impl Format {
    pub const ALL: [Self; 6] = [
        Self::MaxSat,
        Self::WeightedMaxSat,
        Self::MaxCut,
        Self::QuboMin,
        Self::QuboMax,
        Self::Subfunctions,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::MaxSat => "max-sat",
            Self::WeightedMaxSat => "weighted-max-sat",
            Self::MaxCut => "max-cut",
            Self::QuboMin => "qubo-min",
            Self::QuboMax => "qubo-max",
            Self::Subfunctions => "subfunctions",
        }
    }
}

/// What is known of a file beside its text.
#[derive(Clone, Copy)]
pub struct Request {
    /// The format that the user named.
    pub format: Option<Format>,
    /// Whether the file's name says WCNF, whose newer form has no header to say so.
    pub named_wcnf: bool,
    /// Which problem to read from a file that holds several, counted from 1.
    pub instance: Option<usize>,
    pub most_bits: usize,
}

pub struct Content {
    pub bits: usize,
    /// The literals, nodes or variables, counted from 0.
    pub indices: Vec<u32>,
    /// How many indices each entry has, unless all have two.
    pub lengths: Option<Vec<u32>>,
    /// The weights or values, if the format has any.
    pub numbers: Option<Vec<f64>>,
}

pub struct Mistake {
    pub line: usize,
    pub cause: String,
}

/// The ways that files are laid out. `Pairs` is shared by Gset's graphs and by QUBOs.
enum Layout {
    Cnf,
    Wcnf,
    HeaderlessWcnf,
    DimacsGraph,
    Pairs,
    /// OR-Library's: a count of problems, and then so many QUBOs.
    QuboCollection,
    Tables,
}

const WHAT_IS_READ: &str = "The formats read are DIMACS CNF, WCNF, DIMACS graphs, Gset edge lists, \
    QUBO and subfunction tables, as UTF-8 text that is plain or in gzip, bzip2 or xz. For an edge \
    list with no header, load its rows yourself, as in MaxCut(numpy.loadtxt(path)). For any other \
    problem, write its fitness and use Function(fn, n)";

/// Lines must end with `\n` alone.
pub fn parse(text: &str, request: Request) -> Result<(Format, Content), Mistake> {
    let layout = recognise(Lines::new(text), request)?;
    let mut lines = Lines::new(text);
    read(&mut lines, layout, request).map_err(|cause| lines.mistake(cause))
}

fn recognise(mut lines: Lines, request: Request) -> Result<Layout, Mistake> {
    let unknown = |lines: &Lines, cause: &str| lines.mistake(format!("{cause}. {WHAT_IS_READ}"));
    let first = lines.take().to_vec();
    let is_count = |word: &&str| word.parse::<u64>().is_ok();
    match first[..] {
        [] => Err(unknown(&lines, "the file ends before its header")),
        ["p" | "P", kind, ..] => match &kind.to_lowercase()[..] {
            "cnf" => Ok(Layout::Cnf),
            "wcnf" => Ok(Layout::Wcnf),
            "edge" | "edges" | "col" => Ok(Layout::DimacsGraph),
            _ => Err(unknown(&lines, &format!("the header {} is unknown", quote(&first)))),
        },
        [weight, .., "0"] if weight == "h" || is_count(&weight) => {
            let named = request.format.map_or(request.named_wcnf, |f| f == Format::WeightedMaxSat);
            let line = lines.number();
            if named || weight == "h" || lines.any_starts_with("h") {
                return Ok(Layout::HeaderlessWcnf);
            }
            let cause = "there is no header. If these are soft clauses, each after its weight, \
                give format=\"weighted-max-sat\"";
            Err(Mistake { line, ..unknown(&lines, cause) })
        }
        [count] if is_count(&count) && matches!(lines.clone().take(), [_, _]) => {
            Ok(Layout::QuboCollection)
        }
        [_, _] if first.iter().all(is_count) => {
            let (mut ahead, second) = (lines.clone(), lines.take().to_vec());
            ahead.take();
            let tables = ahead.take().first().is_some_and(|word| word.starts_with('"'));
            match second[..] {
                _ if tables => Ok(Layout::Tables),
                [one, other, _] if is_count(&one) && is_count(&other) => Ok(Layout::Pairs),
                [] => Err(unknown(&lines, "the file ends after its header")),
                _ => {
                    let expected = "an edge, a QUBO's entry or a subfunction";
                    Err(unknown(&lines, &format!("expected {expected}, not {}", quote(&second))))
                }
            }
        }
        _ => Err(unknown(&lines, &format!("expected a header, not {}", quote(&first)))),
    }
}

fn read(lines: &mut Lines, layout: Layout, request: Request) -> Reading<(Format, Content)> {
    let format = match (&layout, request.format) {
        (Layout::Cnf, _) => Format::MaxSat,
        (Layout::Wcnf | Layout::HeaderlessWcnf, _) => Format::WeightedMaxSat,
        (
            Layout::Pairs | Layout::QuboCollection,
            Some(qubo @ (Format::QuboMin | Format::QuboMax)),
        ) => qubo,
        // OR-Library maximises.
        (Layout::QuboCollection, _) => Format::QuboMax,
        (Layout::DimacsGraph | Layout::Pairs, _) => Format::MaxCut,
        (Layout::Tables, _) => Format::Subfunctions,
    };
    if let Some(named) = request.format.filter(|&named| named != format) {
        lines.take();
        let (named, found) = (named.name(), format.name());
        return Err(format!("format=\"{named}\" was given, but the file is laid out as {found}"));
    }
    let Request { most_bits, instance, .. } = request;
    if instance.is_some_and(|instance| instance != 1) && !matches!(layout, Layout::QuboCollection) {
        lines.take();
        return Err("the file holds one problem, so leave instance out".into());
    }
    let content = match layout {
        Layout::Cnf => clauses::cnf(lines, most_bits),
        Layout::Wcnf => clauses::wcnf(lines, most_bits),
        Layout::HeaderlessWcnf => clauses::headerless_wcnf(lines, most_bits),
        Layout::DimacsGraph => pairs::dimacs_graph(lines, most_bits),
        Layout::Pairs if format != Format::MaxCut => pairs::qubo(lines, most_bits),
        Layout::Pairs => pairs::edge_list(lines, most_bits, request.format.is_some()),
        Layout::QuboCollection => pairs::qubo_collection(lines, most_bits, instance),
        Layout::Tables => tables::subfunctions(lines, most_bits),
    }?;
    Ok((format, content))
}

#[derive(Clone, Copy)]
struct Header {
    bits: usize,
    entries: usize,
    /// In WCNF, the weight from which a clause is hard.
    top: Option<u64>,
}

impl Header {
    /// `form` shows the header's words, of which a last one in brackets may be left out.
    fn read(lines: &mut Lines, form: &str, most_bits: usize) -> Reading<Self> {
        let words = lines.take();
        let (bits, entries, top) = match words[if form.starts_with("p ") { 2 } else { 0 }..] {
            [bits, entries] => (bits, entries, None),
            [bits, entries, top] if form.ends_with(']') => (bits, entries, Some(top)),
            _ => return Err(format!("expected the header '{form}', not {}", quote(words))),
        };
        Ok(Self {
            bits: integer("the header's first count", bits, 1..=most_bits)?,
            entries: integer("the header's second count", entries, 1..=1 << 31)?,
            top: top
                .map(|top| integer("the header's top weight", top, 1..=u64::MAX))
                .transpose()?,
        })
    }

    /// Refuses any line after the last entry.
    fn require_end(self, lines: &mut Lines) -> Reading<()> {
        match lines.take() {
            [] => Ok(()),
            _ => Err(format!(
                "the file goes on past the {} entries that its header promises",
                self.entries
            )),
        }
    }
}
