//! Calls a user's selection or replacement rule, and checks the slot that it returns.
//!
//! `user_code/rules.py` prepares the rule, and words every error.

mod poll;
mod step;

use crate::job::Failure;
pub use poll::rule_poll_address;
use pyo3::prelude::*;
use pyo3::types::PyBool;
use ssga_core::custom::{self as core, MakeRule, Rules, Step};
use ssga_core::support::watch::Halt;
use std::sync::Arc;
use step::{PythonStep, View, contents};

/// Writes the slot, and returns 0 unless the rule failed. `user_code/jitted_rules.py` makes it.
type NativeRule =
    unsafe extern "C" fn(view: *const View, child: f64, parameters: usize, slot: *mut i64) -> i32;

/// The attributes of a `user_code.rules.Rule`.
struct Prepared {
    rule: Py<PyAny>,
    replaces: bool,
    choose: Py<PyAny>,
    native: Option<(NativeRule, usize)>,
}

/// A rule that the package has prepared, as an argument from Python.
#[derive(Clone)]
pub struct Rule(Arc<Prepared>);

impl FromPyObject<'_, '_> for Rule {
    type Error = PyErr;

    fn extract(rule: Borrowed<PyAny>) -> PyResult<Self> {
        let native: Option<(usize, usize)> = rule.getattr("native")?.extract()?;
        Ok(Self(Arc::new(Prepared {
            rule: rule.to_owned().unbind(),
            replaces: rule.getattr("replaces")?.extract()?,
            choose: rule.getattr("choose")?.unbind(),
            // SAFETY: the package compiled this signature, and `rule` keeps it alive.
            native: native.map(|(entry, parameters)| unsafe {
                (std::mem::transmute::<usize, NativeRule>(entry), parameters)
            }),
        })))
    }
}

impl Rule {
    /// Makes a caller of this rule for each replicate of a job. Errors are reported to `failure`.
    pub fn maker(&self, failure: &Failure) -> MakeRule {
        let (prepared, failure) = (self.0.clone(), failure.clone());
        Arc::new(move || {
            let (prepared, failure) = (prepared.clone(), failure.clone());
            Box::new(Caller { prepared, failure, python_step: None, is_first_call: true })
        })
    }
}

/// The rules of one job, which report their errors to `failure`.
pub fn rules(selection: Option<&Rule>, replacement: Option<&Rule>, failure: &Failure) -> Rules {
    let maker = |rule: &Rule| rule.maker(failure);
    Rules {
        selection: selection.map(maker),
        replacement: replacement.map(maker),
        ..Rules::default()
    }
}

/// A rule, as one replicate calls it.
struct Caller {
    prepared: Arc<Prepared>,
    failure: Failure,
    python_step: Option<PythonStep>,
    is_first_call: bool,
}

impl core::Rule for Caller {
    fn choose(&mut self, step: &Step) -> Result<Option<usize>, Halt> {
        self.failure.watch().check()?;
        if self.is_first_call {
            return self.choose_first(step);
        }
        match self.choose_natively(step) {
            Some(answer) => Ok(answer),
            // Native code only says that it failed, so it is called again from Python.
            None => self.choose_in_python(step),
        }
    }
}

impl Caller {
    /// A few of NumPy's and numba's functions write even to an array that is read-only.
    #[cold]
    fn choose_first(&mut self, step: &Step) -> Result<Option<usize>, Halt> {
        self.is_first_call = false;
        let before = contents(step);
        let answer = core::Rule::choose(self, step)?;
        if contents(step) == before {
            return Ok(answer);
        }
        Err(self
            .fail(Python::attach(|py| crate::worded(self.prepared.rule.bind(py), "trespass", ()))))
    }

    #[inline(always)]
    fn choose_natively(&self, step: &Step) -> Option<Option<usize>> {
        let (entry, parameters) = self.prepared.native?;
        let (view, mut slot) = (View::new(step), 0);
        // SAFETY: the view's arrays outlive the call, and the rule was built to check its indices.
        let call = || unsafe { entry(&view, step.child_fitness, parameters, &mut slot) };
        let status = poll::watched(self.failure.watch(), false, call);
        self.answer(slot, step).filter(|_| status == 0)
    }

    #[inline(never)]
    fn choose_in_python(&mut self, step: &Step) -> Result<Option<usize>, Halt> {
        self.failure.watch().check()?;
        Python::attach(|py| self.call(py, step)).map_err(|error| self.fail(error))
    }

    fn call(&mut self, py: Python, step: &Step) -> PyResult<Option<usize>> {
        py.check_signals()?;
        let (prepared, watch) = (&self.prepared, self.failure.watch());
        let rule = prepared.rule.bind(py);
        let python_step = match &mut self.python_step {
            Some(made) => made,
            none => none.insert(PythonStep::new(rule.getattr("step_type")?, step)?),
        };
        let given = python_step.at(py, step, prepared.replaces)?;
        let returned = poll::watched(watch, true, || prepared.choose.bind(py).call1((given,)))
            .map_err(|error| crate::worded(rule, "raised", (error,)))?;
        let slot = returned.extract().ok().filter(|_| !returned.is_instance_of::<PyBool>());
        let answer = slot.and_then(|slot| self.answer(slot, step));
        answer.ok_or_else(|| crate::worded(rule, "refusal", (returned, step.arrays.fitness.len())))
    }

    /// What a slot means, if it is in range.
    #[inline(always)]
    fn answer(&self, slot: i64, step: &Step) -> Option<Option<usize>> {
        if (slot as u64) < step.arrays.fitness.len() as u64 {
            return Some(Some(slot as usize));
        }
        (slot == -1 && self.prepared.replaces).then_some(None)
    }

    #[cold]
    fn fail(&self, error: PyErr) -> Halt {
        // A rule that was abandoned has not failed.
        if !self.failure.watch().stopped() {
            self.failure.fail(error);
        }
        Halt::Stopped
    }
}
