//! Splits a file into lines of words, and reads the numbers in them.

use super::Mistake;
use std::fmt::{Arguments, Display};
use std::ops::RangeInclusive;
use std::str::FromStr;

/// An error is the cause of a mistake on the line that was taken last.
pub type Reading<T> = Result<T, String>;

/// Among more than this many numbers or clauses, chance seldom makes the last one the shortest.
pub const ENOUGH_TO_COMPARE: usize = 20;

/// The words of each line that is neither blank nor a comment.
#[derive(Clone)]
pub struct Lines<'a> {
    pub text: &'a str,
    rest: std::iter::Enumerate<std::str::Split<'a, char>>,
    number: usize,
    words: Vec<&'a str>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, rest: text.split('\n').enumerate(), number: 1, words: Vec::new() }
    }

    /// The next line, or no words at the end of the file.
    pub fn take(&mut self) -> &[&'a str] {
        while self.take_with_percent() == ["%"] {}
        &self.words
    }

    /// The same, but a lone `%` is no comment: it ends a formula of SATLIB's.
    pub fn take_with_percent(&mut self) -> &[&'a str] {
        for (index, line) in &mut self.rest {
            self.words.clear();
            self.words
                .extend(line.split_once('#').map_or(line, |(code, _)| code).split_whitespace());
            let comment = self.words.first().is_none_or(|word| word.starts_with(['c', 'C', '%']));
            if !comment || self.words == ["%"] {
                self.number = index + 1;
                return &self.words;
            }
        }
        self.words.clear();
        &self.words
    }

    pub fn need(&mut self, what: Arguments) -> Reading<&[&'a str]> {
        match self.take() {
            [] => Err(format!("the file ends before {what}")),
            words => Ok(words),
        }
    }

    /// Takes lines until one starts with this word.
    pub fn any_starts_with(&mut self, word: &str) -> bool {
        std::iter::from_fn(|| self.take().first().copied()).any(|first| first == word)
    }

    /// The number of the line that was taken last, counted from 1.
    pub fn number(&self) -> usize {
        self.number
    }

    /// Whether the text stops right after a word, as it may if it was cut off.
    fn stops_in_a_word(&self) -> bool {
        let last_line = self.text.rsplit('\n').next().unwrap_or_default();
        !Lines::new(last_line).take().is_empty()
            && !last_line.contains('#')
            && !last_line.ends_with(char::is_whitespace)
    }

    pub fn mistake(&self, cause: String) -> Mistake {
        Mistake { line: self.number, cause }
    }
}

/// Words as a message shows them: short, and never as binary noise.
pub fn quote(words: &[&str]) -> String {
    const LONGEST: usize = 50;
    let line = words.join(" ");
    let shown: String = line.chars().take(LONGEST).collect();
    if shown.contains(|letter: char| letter.is_control() || letter == char::REPLACEMENT_CHARACTER) {
        return "bytes that are not UTF-8 text".into();
    }
    format!("'{shown}{}'", if shown.len() < line.len() { "..." } else { "" })
}

pub fn unexpected<T>(expected: &str, words: &[&str]) -> Reading<T> {
    Err(format!("expected {expected}, not {}", quote(words)))
}

pub fn integer<T>(what: &str, word: &str, range: RangeInclusive<T>) -> Reading<T>
where
    T: FromStr + PartialOrd + Display,
{
    word.parse().ok().filter(|value| range.contains(value)).ok_or_else(|| {
        let (low, high) = (range.start(), range.end());
        format!("{what} must be an integer from {low} to {high}, not {}", quote(&[word]))
    })
}

/// A file's weights or values.
pub struct Numbers {
    pub values: Vec<f64>,
    /// The characters in the last number, and in the shortest before it.
    last: usize,
    shortest: usize,
}

impl Numbers {
    pub fn new() -> Self {
        Self { values: Vec::new(), last: usize::MAX, shortest: usize::MAX }
    }

    pub fn read(&mut self, what: &str, word: &str) -> Reading<f64> {
        // The bound keeps every sum finite.
        let value = word.parse().ok().filter(|value: &f64| value.abs() <= 1e290);
        let value = value.ok_or_else(|| {
            format!("{what} must be a finite number such as -1.5, not {}", quote(&[word]))
        })?;
        if word.len() > 15 && word.parse().is_ok_and(|whole: i128| whole != value as i128) {
            return Err(format!("{what} of {word} has more digits than a float can hold"));
        }
        (self.shortest, self.last) = (self.shortest.min(self.last), word.len());
        // Adding zero turns -0.0 into 0.0, so that both have one digest.
        Ok(value + 0.0)
    }

    /// Refuses a file that was evidently cut off inside its last number.
    pub fn finish(self, lines: &Lines) -> Reading<Vec<f64>> {
        if lines.stops_in_a_word()
            && self.values.len() > ENOUGH_TO_COMPARE
            && self.last < self.shortest
        {
            return Err("the file looks cut off, since it stops in a number that is shorter than \
                every other. If it is whole, end it with a newline"
                .into());
        }
        Ok(self.values)
    }
}
