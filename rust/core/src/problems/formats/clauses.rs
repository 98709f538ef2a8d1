//! DIMACS CNF, and WCNF in its forms from before and since 2022.

use super::lines::{ENOUGH_TO_COMPARE, Lines, Reading, integer, unexpected};
use super::{Content, Header};

/// A clause's weight, or `None` if it is hard.
type Weight = Option<u64>;

#[derive(Default)]
struct Clauses {
    /// Twice the variable, plus one if it is negated.
    literals: Vec<u32>,
    lengths: Vec<u32>,
    weights: Vec<Weight>,
    /// The literals so far of a clause that has begun and not ended.
    open: Option<u32>,
}

impl Clauses {
    /// Takes a literal, or the 0 that ends a clause.
    fn push(&mut self, word: &str, bits: usize) -> Reading<()> {
        let length = self.open.take().unwrap_or(0);
        match integer("a literal", word, -(bits as i64)..=bits as i64)? {
            0 => self.lengths.push(length),
            literal => {
                self.literals
                    .push(2 * (literal.unsigned_abs() as u32 - 1) + u32::from(literal < 0));
                self.open = Some(length + 1);
            }
        }
        Ok(())
    }

    /// Begins a clause with its weight. From `top` up, it is hard.
    fn push_weight(&mut self, word: &str, top: Option<u64>) -> Reading<()> {
        let weight = (word != "h").then(|| integer("a weight, unless h,", word, 0..=u64::MAX));
        self.weights.push(weight.transpose()?.filter(|&weight| top.is_none_or(|top| weight < top)));
        self.open = Some(0);
        Ok(())
    }

    /// Ends the file's last clause if it lacks only its 0, which some tools leave out.
    fn close_last(&mut self, lines: &Lines) -> Reading<()> {
        let Some(length) = self.open.take_if(|length| *length > 0) else { return Ok(()) };
        let is_shortest = self.lengths.iter().all(|&other| length < other);
        if is_shortest && self.lengths.len() > ENOUGH_TO_COMPARE && !lines.text.ends_with('\n') {
            return Err("the file looks cut off, since it stops in a clause that is shorter than \
                every other. If it is whole, end that clause with 0"
                .into());
        }
        self.lengths.push(length);
        Ok(())
    }

    /// Reads the clauses that a header promises, which may lie on lines in any way.
    fn read(lines: &mut Lines, header: Header, weighted: bool) -> Reading<Self> {
        let (mut clauses, count) = (Self::default(), header.entries);
        loop {
            let words = lines.take_with_percent();
            if let [] | ["%"] = words {
                break;
            }
            for word in words {
                if clauses.lengths.len() == count {
                    return Err(format!(
                        "there are more than the {count} clauses that the header promises"
                    ));
                } else if weighted && clauses.open.is_none() {
                    clauses.push_weight(word, header.top)?;
                } else {
                    clauses.push(word, header.bits)?;
                }
            }
        }
        if clauses.lengths.len() + 1 == count {
            clauses.close_last(lines)?;
        }
        let read = clauses.lengths.len();
        if read < count {
            let place = if clauses.open.is_some() { "inside a clause, after" } else { "after" };
            return Err(format!("the file ends {place} {read} of its header's {count} clauses"));
        }
        // SATLIB closes its files with a line "%" and a line "0".
        match lines.take() {
            [] | ["0"] => header.require_end(lines).map(|()| clauses),
            words => unexpected("nothing after the closing %", words),
        }
    }

    /// Makes a hard clause outweigh all the soft ones together.
    fn weighted(self, bits: usize) -> Reading<Content> {
        let soft: u128 = self.weights.iter().flatten().map(|&weight| u128::from(weight)).sum();
        if soft >= 1 << 53 {
            return Err(format!(
                "the soft weights add up to {soft}, and a fitness is exact only below 2^53"
            ));
        }
        let mut literals = &self.literals[..];
        let mut clauses: Vec<_> = (self.lengths.iter().zip(&self.weights))
            .map(|(&length, weight)| {
                let clause = literals.split_off(..length as usize).expect("the lengths add up");
                (clause, weight.unwrap_or(soft as u64 + 1) as f64)
            })
            .collect();
        // Clauses of one length are evaluated faster together.
        clauses.sort_by_key(|(clause, _)| clause.len());
        Ok(Content {
            bits,
            indices: clauses.iter().flat_map(|(clause, _)| *clause).copied().collect(),
            lengths: Some(clauses.iter().map(|(clause, _)| clause.len() as u32).collect()),
            numbers: Some(clauses.iter().map(|&(_, weight)| weight).collect()),
        })
    }
}

pub fn cnf(lines: &mut Lines, most_bits: usize) -> Reading<Content> {
    let header = Header::read(lines, "p cnf VARIABLES CLAUSES", most_bits)?;
    let Clauses { literals, lengths, .. } = Clauses::read(lines, header, false)?;
    Ok(Content { bits: header.bits, indices: literals, lengths: Some(lengths), numbers: None })
}

pub fn wcnf(lines: &mut Lines, most_bits: usize) -> Reading<Content> {
    let header = Header::read(lines, "p wcnf VARIABLES CLAUSES [TOP]", most_bits)?;
    Clauses::read(lines, header, true)?.weighted(header.bits)
}

/// A line for each clause. The greatest variable is the number of bits.
pub fn headerless_wcnf(lines: &mut Lines, most_bits: usize) -> Reading<Content> {
    let mut clauses = Clauses::default();
    while let words @ [weight, literals @ ..] = lines.take() {
        clauses.push_weight(weight, None)?;
        literals.iter().try_for_each(|literal| clauses.push(literal, most_bits))?;
        if clauses.open.is_some() || clauses.lengths.len() != clauses.weights.len() {
            return unexpected("a clause, 'WEIGHT LITERALS 0'", words);
        }
    }
    if let Some(count) = stated_clauses(lines.text).filter(|&count| clauses.lengths.len() < count) {
        let read = clauses.lengths.len();
        return Err(format!(
            "the file ends after {read} of the {count} clauses that its comment \"ncls\" promises"
        ));
    }
    let greatest = clauses.literals.iter().max().ok_or("no clause has a variable")?;
    let bits = *greatest as usize / 2 + 1;
    clauses.weighted(bits)
}

/// The MaxSAT Evaluation's files count their clauses in a comment: the only sign of a lost end.
fn stated_clauses(text: &str) -> Option<usize> {
    let mut comments = text.lines().map_while(|line| line.strip_prefix('c'));
    let count = comments.find_map(|comment| comment.trim().strip_prefix("\"ncls\":"))?;
    count.trim().trim_end_matches(',').parse().ok()
}
