//! The operators and measures that a user wrote, as the package hands them to a job or a search.

use crate::job::Failure;
use crate::rule::Rule;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use ssga_core::custom::Rules;

#[derive(Default)]
pub struct Code {
    selection: Option<Rule>,
    replacement: Option<Rule>,
    crossover: Option<Rule>,
    mutation: Option<Rule>,
    measures: Vec<Rule>,
}

impl Code {
    /// Each keyword is a field's name. An operator that is built in is left out, or is `None`.
    pub fn from_keywords(keywords: Option<&Bound<PyDict>>) -> PyResult<Self> {
        let mut code = Self::default();
        for (name, value) in keywords.into_iter().flatten() {
            match name.extract()? {
                "selection" => code.selection = value.extract()?,
                "replacement" => code.replacement = value.extract()?,
                "crossover" => code.crossover = value.extract()?,
                "mutation" => code.mutation = value.extract()?,
                "measures" => code.measures = value.extract()?,
                other => return Err(PyTypeError::new_err(format!("unexpected keyword '{other}'"))),
            }
        }
        Ok(code)
    }

    /// The rules of one job, which report their errors to `failure`.
    pub fn rules(&self, failure: &Failure) -> Rules {
        let maker = |rule: &Rule| rule.maker(failure);
        Rules {
            selection: self.selection.as_ref().map(maker),
            replacement: self.replacement.as_ref().map(maker),
            crossover: self.crossover.as_ref().map(maker),
            mutation: self.mutation.as_ref().map(maker),
            measures: self.measures.iter().map(maker).collect(),
        }
    }
}
