//! `ssga_fast._core`. Its Python types are in `_core.pyi`.

mod arrays;
mod code;
mod experiment;
#[allow(unsafe_code)]
mod function;
mod job;
mod problem;
#[allow(unsafe_code)]
mod rule;
mod search;
mod takeover;

use pyo3::call::PyCallArgs;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use ssga_core::drivers::DriverKind;
use ssga_core::support::isa::Isa;

/// The fastest instruction set, or the one that `SSGA_FAST_ISA` names.
fn isa() -> PyResult<Isa> {
    let wanted = std::env::var("SSGA_FAST_ISA").unwrap_or_default();
    let chosen =
        Isa::available().into_iter().rfind(|isa| wanted.is_empty() || isa.name() == wanted);
    chosen.ok_or_else(|| {
        let names = instruction_sets().join(", ");
        PyValueError::new_err(format!("SSGA_FAST_ISA is '{wanted}'; this processor has {names}"))
    })
}

#[pyfunction]
fn instruction_sets() -> Vec<&'static str> {
    Isa::available().into_iter().map(Isa::name).collect()
}

/// The kind of driver that `SSGA_FAST_DRIVER` names, if it is set.
fn forced_driver() -> PyResult<Option<DriverKind>> {
    let wanted = std::env::var("SSGA_FAST_DRIVER").unwrap_or_default();
    match DriverKind::ALL.into_iter().find(|&(name, _)| name == wanted) {
        None if !wanted.is_empty() => {
            let names = drivers().join(", ");
            Err(PyValueError::new_err(format!(
                "SSGA_FAST_DRIVER is '{wanted}'; the drivers are {names}"
            )))
        }
        named => Ok(named.map(|(_, kind)| kind)),
    }
}

#[pyfunction]
fn drivers() -> Vec<&'static str> {
    DriverKind::ALL.map(|(name, _)| name).to_vec()
}

#[pyfunction]
fn aligned(start: u64, stop: u64) -> Vec<(u64, u64)> {
    ssga_core::support::index_tree::aligned(start..stop)
        .map(|node| (node.start, node.end))
        .collect()
}

/// The cores that this process may use, given its affinity and its container's quota.
#[pyfunction]
fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, Into::into)
}

fn parse<T: serde::de::DeserializeOwned>(json: &str) -> PyResult<T> {
    serde_json::from_str(json).map_err(|error| PyValueError::new_err(error.to_string()))
}

/// The exception that a method of a prepared function or rule returns. Python words the errors.
#[cold]
fn worded<'py>(prepared: &Bound<'py, PyAny>, method: &str, given: impl PyCallArgs<'py>) -> PyErr {
    prepared.call_method1(method, given).map_or_else(|error| error, PyErr::from_value)
}

#[pymodule]
mod _core {
    #[pymodule_export]
    use super::search::Search;
    #[pymodule_export]
    use super::{
        aligned, arrays::pool_traces, cores, drivers, experiment::Experiment,
        experiment::change_mask, instruction_sets, job::Job, job::Pool, problem::Problem,
        rule::rule_poll_address, takeover::algorithm_takeover_job, takeover::growth_checkpoints,
        takeover::takeover_job,
    };
    use ssga_core::engine::recorder;

    /// The first array loads NumPy's C interface, and would panic if Ctrl-C came at that moment.
    #[pymodule_init]
    fn load_numpy(module: &pyo3::Bound<pyo3::types::PyModule>) -> pyo3::PyResult<()> {
        module.py().import("numpy")?;
        numpy::PyArray1::<u8>::zeros(module.py(), 0, false);
        Ok(())
    }

    #[pymodule_export]
    const ORIGINS: [&str; 5] = ssga_core::drivers::genealogy::Origin::NAMES;

    #[pymodule_export]
    const STOPPED: [&str; 4] = recorder::Stopped::NAMES;

    #[pymodule_export]
    const STREAM_VERSION: u32 = ssga_core::STREAM_VERSION;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
