//! Calls a user's operator or measure, and checks what it returns.
//!
//! `user_code/rules.py` prepares the rule, and words every error.

mod poll;
mod step;

use crate::job::Failure;
pub use poll::rule_poll_address;
use pyo3::call::PyCallArgs;
use pyo3::exceptions::PyValueError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyBool;
use ssga_core::custom::{self as core, MakeRule, Step};
use ssga_core::support::control::Halt;
use std::sync::Arc;
use step::{PythonStep, View, read_only_contents};

/// A compiled rule, which `user_code/jitted_rules.py` makes. It returns 0 unless the rule raised.
type NativeRule =
    unsafe extern "C" fn(view: *const View, parameters: usize, answer: *mut Answer) -> i32;

/// What a compiled rule returned. A crossover or a mutation writes neither field.
#[repr(C)]
#[derive(Default)]
struct Answer {
    slot: i64,
    measure: f64,
}

/// What a rule is asked for. That decides the fields of its step.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Selection,
    Replacement,
    Variation,
    Measure,
}

/// The attributes of a `user_code.rules.Rule`.
struct Prepared {
    rule: Py<PyAny>,
    role: Role,
    call: Py<PyAny>,
    /// The compiled rule, and the address of its packed parameters.
    native: Option<(NativeRule, usize)>,
}

/// A rule that the package has prepared, as an argument from Python.
#[derive(Clone)]
pub struct Rule(Arc<Prepared>);

impl FromPyObject<'_, '_> for Rule {
    type Error = PyErr;

    fn extract(rule: Borrowed<PyAny>) -> PyResult<Self> {
        let native: Option<(usize, usize)> = rule.getattr("native")?.extract()?;
        let role = match rule.getattr("family")?.extract()? {
            "selection" => Role::Selection,
            "replacement" => Role::Replacement,
            "crossover" | "mutation" => Role::Variation,
            "measure" => Role::Measure,
            other => return Err(PyValueError::new_err(format!("no rule can be a {other}"))),
        };
        Ok(Self(Arc::new(Prepared {
            rule: rule.to_owned().unbind(),
            role,
            call: rule.getattr("call")?.unbind(),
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
            Box::new(Caller {
                prepared,
                failure,
                view: None,
                python_step: None,
                is_first_call: true,
            })
        })
    }
}

/// A rule, as one island of one replicate calls it.
struct Caller {
    prepared: Arc<Prepared>,
    failure: Failure,
    /// The step's arrays stay where they are, so each form of it is made once.
    view: Option<View>,
    python_step: Option<PythonStep>,
    is_first_call: bool,
}

impl core::Rule for Caller {
    fn choose(&mut self, step: &Step) -> Result<Option<usize>, Halt> {
        let (size, may_drop) = (step.arrays.fitness.len(), self.prepared.role == Role::Replacement);
        let is_valid = |slot: i64| (slot as u64) < size as u64 || (may_drop && slot == -1);
        let slot = self.call(
            step,
            |answer| if is_valid(answer.slot) { Ok(answer.slot) } else { Err(answer.slot) },
            |_, returned| {
                let slot = returned.extract().ok().filter(|&slot| is_valid(slot));
                Ok(slot.filter(|_| !returned.is_instance_of::<PyBool>()))
            },
        )?;
        Ok(usize::try_from(slot).ok())
    }

    fn vary(&mut self, step: &Step) -> Result<(), Halt> {
        self.call(
            step,
            |_| Ok::<(), i64>(()),
            |made, returned| Ok((returned.is_none() || returned.is(made.child())).then_some(())),
        )
    }

    fn measure(&mut self, step: &Step) -> Result<f64, Halt> {
        let prepared = self.prepared.clone();
        self.call(
            step,
            |answer| if answer.measure.is_nan() { Err(f64::NAN) } else { Ok(answer.measure) },
            |_, returned| {
                let (py, rule) = (returned.py(), &prepared.rule);
                let number = rule.call_method1(py, intern!(py, "as_float"), (returned,))?;
                Ok(Some(number.extract::<f64>(py)?).filter(|number| !number.is_nan()))
            },
        )
    }
}

impl Caller {
    /// Calls the rule once. `native` reads a compiled rule's answer, and gives back one that it
    /// refuses. `python` reads any other rule's, and gives `None` for one that it refuses.
    #[inline(always)]
    fn call<T, Refused: for<'py> IntoPyObject<'py>>(
        &mut self,
        step: &Step,
        native: impl FnOnce(Answer) -> Result<T, Refused>,
        python: impl FnOnce(&PythonStep, &Bound<PyAny>) -> PyResult<Option<T>>,
    ) -> Result<T, Halt> {
        self.failure.control().check()?;
        // A few of NumPy's and numba's functions write even to an array that is read-only.
        let before = std::mem::take(&mut self.is_first_call).then(|| read_only_contents(step));
        let size = step.arrays.fitness.len();
        let result = match self.prepared.native {
            Some(compiled) => match self.call_natively(compiled, step).map(native) {
                Some(Ok(result)) => Ok(result),
                Some(Err(refused)) => Err(self.error("refusal", (refused, size))),
                None => Err(self.native_failure(step)),
            },
            None => Python::attach(|py| {
                let (made, returned) = self.call_python(py, step)?;
                let result = python(made, &returned)?;
                result.ok_or_else(|| self.error("refusal", (returned.unbind(), size)))
            }),
        };
        match result {
            Ok(_) if before.is_some_and(|before| before != read_only_contents(step)) => {
                Err(self.fail(self.error("wrote_to_step", ())))
            }
            Ok(result) => Ok(result),
            Err(error) => Err(self.fail(error)),
        }
    }

    /// The answer of a compiled rule, unless it raised.
    #[inline(always)]
    fn call_natively(&mut self, compiled: (NativeRule, usize), step: &Step) -> Option<Answer> {
        let (entry, parameters) = compiled;
        let view = self.view.get_or_insert_with(|| View::new(step));
        view.update(step);
        let mut answer = Answer::default();
        // SAFETY: the view's arrays outlive the call, and the rule was built to check its indices.
        let call = || unsafe { entry(view, parameters, &mut answer) };
        (poll::watched(self.failure.control(), false, call) == 0).then_some(answer)
    }

    /// Compiled code only says that it raised, so it is called again from Python for the error.
    /// That call may succeed, since the first may have written to the state, but it never counts.
    #[cold]
    fn native_failure(&mut self, step: &Step) -> PyErr {
        let is_abandoned = self.failure.control().stopped();
        let raised = || Python::attach(|py| self.call_python(py, step).err());
        (!is_abandoned).then(raised).flatten().unwrap_or_else(|| self.error("native_failure", ()))
    }

    #[inline(never)]
    fn call_python<'py>(
        &mut self,
        py: Python<'py>,
        step: &Step,
    ) -> PyResult<(&PythonStep, Bound<'py, PyAny>)> {
        py.check_signals()?;
        let (prepared, control) = (&self.prepared, self.failure.control());
        let rule = prepared.rule.bind(py);
        let made = match &mut self.python_step {
            Some(made) => made,
            none => none.insert(PythonStep::new(rule.getattr("step_type")?, step, prepared.role)?),
        };
        let given = made.at(py, step, prepared.role)?;
        let returned = poll::watched(control, true, || prepared.call.bind(py).call1((given,)))
            .map_err(|error| crate::worded(rule, "raised", (error,)))?;
        Ok((made, returned))
    }

    /// The exception that a method of the prepared rule returns.
    #[cold]
    fn error(&self, method: &str, arguments: impl for<'py> PyCallArgs<'py>) -> PyErr {
        Python::attach(|py| crate::worded(self.prepared.rule.bind(py), method, arguments))
    }

    #[cold]
    fn fail(&self, error: PyErr) -> Halt {
        // A rule that was abandoned has not failed.
        if !self.failure.control().stopped() {
            self.failure.fail(error);
        }
        Halt::Stopped
    }
}
