//! Subfunction tables: for each, its arity and variables, and then a line for each pattern.

use super::lines::{Lines, Numbers, Reading, integer, unexpected};
use super::{Content, Header};

const MOST_VARIABLES: usize = 24;

pub fn subfunctions(lines: &mut Lines, most_bits: usize) -> Reading<Content> {
    let header = Header::read(lines, "VARIABLES SUBFUNCTIONS", most_bits)?;
    let (mut variables, mut arities, mut numbers) = (Vec::new(), Vec::new(), Numbers::new());
    for table in 1..=header.entries {
        let words =
            lines.need(format_args!("subfunction {table} of its header's {}", header.entries))?;
        let arity = integer("a subfunction's arity", words[0], 0..=MOST_VARIABLES)?;
        if words.len() != 1 + arity {
            return unexpected(&format!("the arity, then {arity} variables"), words);
        }
        for word in &words[1..] {
            variables.push(integer("a variable", word, 0..=header.bits as u32 - 1)?);
        }
        arities.push(arity as u32);
        read_rows(lines, table, arity, &mut numbers)?;
    }
    header.require_end(lines)?;
    let numbers = Some(numbers.finish(lines)?);
    Ok(Content { bits: header.bits, indices: variables, lengths: Some(arities), numbers })
}

/// The rows may come in any order.
fn read_rows(lines: &mut Lines, table: usize, arity: usize, numbers: &mut Numbers) -> Reading<()> {
    let (start, rows) = (numbers.values.len(), 1 << arity);
    numbers.values.resize(start + rows, f64::NAN);
    for _ in 0..rows {
        let words = lines.need(format_args!("the last of subfunction {table}'s {rows} rows"))?;
        let (&[pattern, value], Some(row)) = (words, row_of(words[0], arity)) else {
            return unexpected(&format!("a quoted pattern of {arity} bits, then its value"), words);
        };
        if !numbers.values[start + row].is_nan() {
            return Err(format!("subfunction {table} has the pattern {pattern} twice"));
        }
        numbers.values[start + row] = numbers.read("a value", value)?;
    }
    Ok(())
}

fn row_of(pattern: &str, arity: usize) -> Option<usize> {
    let digits =
        pattern.strip_prefix('"')?.strip_suffix('"').filter(|digits| digits.len() == arity)?;
    digits.chars().try_fold(0, |row, digit| Some(2 * row + digit.to_digit(2)? as usize))
}
