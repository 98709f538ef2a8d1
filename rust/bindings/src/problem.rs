//! A problem, ready to evaluate.

use crate::function::{Function, Kind};
use crate::{isa, parse};
use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use serde::Deserialize;
use ssga_core::problems::{self as core, Jump, Landscape, Nk, RoyalRoad, Source, Trap, TwoMax};
use ssga_core::support::genome::{pack, words};
use std::sync::Arc;

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
enum Spec {
    Onemax {},
    LeadingOnes {},
    Jump(Jump),
    Twomax(TwoMax),
    RoyalRoad { n: usize, block: usize },
    Trap(Trap),
    Nk { n: usize, k: usize, adjacent: bool, instance: Option<u64> },
}

pub enum Fitness {
    BuiltIn(Source),
    Function(Function),
}

#[pyclass(frozen, module = "ssga_fast._core")]
pub struct Problem(pub Arc<Fitness>);

impl From<core::Problem> for Problem {
    fn from(problem: core::Problem) -> Self {
        Self(Fitness::BuiltIn(Source::Fixed(problem.into())).into())
    }
}

type Array<'py, T> = Bound<'py, PyArray1<T>>;
type Indices<'py> = PyReadonlyArray1<'py, u32>;

#[pymethods]
impl Problem {
    #[staticmethod]
    fn built_in(py: Python, spec: &str) -> PyResult<Self> {
        let (spec, isa) = (parse(spec)?, isa()?);
        Ok(py.detach(|| match spec {
            Spec::Onemax {} => core::Problem::OneMax.into(),
            Spec::LeadingOnes {} => core::Problem::LeadingOnes.into(),
            Spec::Jump(jump) => core::Problem::Jump(jump).into(),
            Spec::Twomax(peaks) => core::Problem::TwoMax(peaks).into(),
            Spec::RoyalRoad { n, block } => {
                core::Problem::RoyalRoad(RoyalRoad::new(n, block)).into()
            }
            Spec::Trap(trap) => trap.compile().into(),
            Spec::Nk { n, k, adjacent, instance: Some(instance) } => {
                core::Problem::Nk(Landscape::new(Nk { n, k, adjacent }, instance, isa)).into()
            }
            Spec::Nk { n, k, adjacent, instance: None } => {
                Self(Fitness::BuiltIn(Source::NkPerReplicate(Nk { n, k, adjacent })).into())
            }
        }))
    }

    #[staticmethod]
    fn max_sat(literals: Indices, lengths: Indices) -> PyResult<Self> {
        let (literals, lengths) = (literals.to_vec()?, lengths.to_vec()?);
        Ok(core::Problem::MaxSat(core::MaxSat::new(literals, lengths)).into())
    }

    #[staticmethod]
    fn max_cut(ends: Indices, weights: PyReadonlyArray1<f64>) -> PyResult<Self> {
        let (ends, weights) = (ends.to_vec()?, weights.to_vec()?);
        Ok(core::Problem::MaxCut(core::MaxCut::new(ends, weights)).into())
    }

    #[staticmethod]
    fn subfunctions(
        variables: Indices,
        arities: Indices,
        values: PyReadonlyArray1<f64>,
    ) -> PyResult<Self> {
        let (variables, arities, values) =
            (variables.to_vec()?, arities.to_vec()?, values.to_vec()?);
        Ok(core::Problem::Subfunctions(core::Subfunctions { variables, arities, values }).into())
    }

    /// With an `address`, `callable` is the numba `cfunc` that owns it.
    #[staticmethod]
    fn function(
        callable: Py<PyAny>,
        name: String,
        bits: usize,
        minimize: bool,
        vectorized: bool,
        address: Option<usize>,
    ) -> Self {
        let python = if vectorized { Kind::Vectorized } else { Kind::Plain };
        let kind = address.map_or(python, Kind::Native);
        Self(Fitness::Function(Function { callable, name, bits, minimize, kind }).into())
    }

    fn evaluate<'py>(
        &self,
        py: Python<'py>,
        bits: PyReadonlyArray2<bool>,
    ) -> PyResult<Array<'py, f64>> {
        let bits = bits.as_array();
        let genomes: Vec<u64> =
            bits.rows().into_iter().flat_map(|row| pack(row.iter().copied())).collect();
        let mut keys = Vec::new();
        let scale = if let Fitness::Function(function) = &*self.0 {
            function.evaluate(py, &genomes, &mut keys)?;
            function.scale()
        } else {
            let (problem, isa, words) = (self.fixed()?, isa()?, words(bits.ncols()));
            keys.resize(bits.nrows(), 0);
            py.detach(|| problem.evaluate(isa, words, &genomes, &mut keys));
            problem.scale()
        };
        Ok(PyArray1::from_iter(py, keys.into_iter().map(|key| scale.value(key))))
    }

    /// Roughly what evaluating `count` genomes at once costs. Unknown for a user's function.
    fn nanoseconds(&self, count: usize) -> PyResult<Option<f64>> {
        Ok(match &*self.0 {
            Fitness::BuiltIn(source) => Some(source.nanoseconds(isa()?, count)),
            Fitness::Function(_) => None,
        })
    }

    fn nk_optimum(&self, py: Python, ring: bool) -> PyResult<f64> {
        let nk = self.landscape()?;
        Ok(py.detach(|| if ring { nk.optimum_of_ring() } else { nk.optimum_by_enumeration() }))
    }

    fn nk_parts<'py>(&self, py: Python<'py>) -> PyResult<(Array<'py, u32>, Array<'py, u32>)> {
        let (loci, tables) = self.landscape()?.parts();
        Ok((PyArray1::from_slice(py, loci), PyArray1::from_slice(py, tables)))
    }
}

impl Problem {
    fn fixed(&self) -> PyResult<&core::Problem> {
        match &*self.0 {
            Fitness::BuiltIn(Source::Fixed(problem)) => Ok(problem),
            _ => Err(PyTypeError::new_err("not one built-in problem")),
        }
    }

    fn landscape(&self) -> PyResult<&Landscape> {
        match self.fixed()? {
            core::Problem::Nk(landscape) => Ok(landscape),
            _ => Err(PyTypeError::new_err("not an NK landscape")),
        }
    }
}
