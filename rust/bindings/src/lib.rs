//! `ssga_fast._core`. Its Python types are in `_core.pyi`.

mod arrays;
mod function;
mod job;
mod problem;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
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

#[pyfunction]
fn aligned(start: u64, stop: u64) -> Vec<(u64, u64)> {
    ssga_core::trace::aligned(start..stop).map(|node| (node.start, node.end)).collect()
}

/// The steps at which a takeover's growth is recorded, up to the first at or past `until`.
#[pyfunction]
fn growth_marks(population: u32, until: u64) -> Vec<u64> {
    let marks = || ssga_core::takeover::marks(population);
    marks().take(marks().take_while(|&mark| mark < until).count() + 1).collect()
}

/// The cores that this process may use, given its affinity and its container's quota.
#[pyfunction]
fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, Into::into)
}

fn parse<T: serde::de::DeserializeOwned>(json: &str) -> PyResult<T> {
    serde_json::from_str(json).map_err(|error| PyValueError::new_err(error.to_string()))
}

#[pymodule]
mod _core {
    #[pymodule_export]
    use super::{
        aligned, arrays::first_genomes, arrays::pool_traces, cores, growth_marks, instruction_sets,
        job::Job, job::Pool, problem::Problem,
    };

    #[pymodule_export]
    const STREAM_VERSION: u32 = ssga_core::STREAM_VERSION;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
