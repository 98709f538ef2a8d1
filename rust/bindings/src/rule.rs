//! Calls a user's selection or replacement rule.

use crate::job::Failure;
use pyo3::prelude::*;
use ssga_core::custom::{MakeRule, Rules};

#[pyclass(frozen, from_py_object, module = "ssga_fast._core")]
#[derive(Clone)]
pub struct Rule;

impl Rule {
    fn maker(&self, _failure: &Failure) -> Option<MakeRule> {
        None
    }
}

/// The rules of one job, which report their errors to `failure`.
pub fn rules(selection: Option<&Rule>, replacement: Option<&Rule>, failure: &Failure) -> Rules {
    let maker = |rule: &Rule| rule.maker(failure);
    Rules { selection: selection.and_then(maker), replacement: replacement.and_then(maker) }
}
