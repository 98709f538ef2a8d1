//! A problem, ready to evaluate.

use crate::function::Function;
use crate::{isa, parse};
use numpy::ndarray::ArrayView2;
use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use serde::Deserialize;
use ssga_core::problems::formats::{self, Content, Format, Mistake, Request};
use ssga_core::problems::{
    self as core, Groups, Jump, Landscape, Nk, RoyalRoad, Source, Trap, TwoMax,
};
use ssga_core::support::genome::words;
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
type Numbers<'py> = PyReadonlyArray1<'py, f64>;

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

    /// The format of a problem file, its number of bits, and the arrays that its problem takes.
    #[staticmethod]
    fn parse<'py>(
        py: Python<'py>,
        text: &str,
        format: Option<&str>,
        named_wcnf: bool,
        instance: Option<usize>,
        most_bits: usize,
    ) -> PyResult<(&'static str, usize, Vec<Bound<'py, PyAny>>)> {
        let named = |name| Format::ALL.into_iter().find(|format| format.name() == name);
        let unknown = || PyValueError::new_err("unknown format");
        let format = format.map(|name| named(name).ok_or_else(unknown)).transpose()?;
        let request = Request { format, named_wcnf, instance, most_bits };
        let parsed = py.detach(|| formats::parse(text, request));
        let (format, Content { bits, indices, lengths, numbers }) =
            parsed.map_err(|Mistake { line, cause }| {
                PyValueError::new_err(format!("line {line}: {cause}"))
            })?;
        let mut arrays = vec![PyArray1::from_vec(py, indices).into_any()];
        arrays.extend(lengths.map(|lengths| PyArray1::from_vec(py, lengths).into_any()));
        arrays.extend(numbers.map(|numbers| PyArray1::from_vec(py, numbers).into_any()));
        Ok((format.name(), bits, arrays))
    }

    #[staticmethod]
    fn max_sat(py: Python, literals: Indices, lengths: Indices) -> PyResult<Self> {
        let clauses = Groups::new(literals.to_vec()?, lengths.to_vec()?);
        Ok(py.detach(|| core::max_sat(clauses)).into())
    }

    #[staticmethod]
    fn weighted_max_sat(
        py: Python,
        literals: Indices,
        lengths: Indices,
        weights: Numbers,
    ) -> PyResult<Self> {
        let (clauses, weights) =
            (Groups::new(literals.to_vec()?, lengths.to_vec()?), weights.to_vec()?);
        Ok(py.detach(|| core::weighted_max_sat(clauses, weights)).into())
    }

    #[staticmethod]
    fn max_cut(py: Python, ends: Indices, weights: Numbers) -> PyResult<Self> {
        let (ends, weights) = (ends.to_vec()?, weights.to_vec()?);
        Ok(py.detach(|| core::max_cut(ends, weights)).into())
    }

    #[staticmethod]
    fn qubo(py: Python, ends: Indices, weights: Numbers, minimize: bool) -> PyResult<Self> {
        let (ends, weights) = (ends.to_vec()?, weights.to_vec()?);
        Ok(py.detach(|| core::qubo(ends, weights, minimize)).into())
    }

    #[staticmethod]
    fn subfunctions(variables: Indices, arities: Indices, values: Numbers) -> PyResult<Self> {
        let variables = Groups::new(variables.to_vec()?, arities.to_vec()?);
        Ok(core::Problem::Subfunctions(core::Subfunctions::new(&variables, values.to_vec()?))
            .into())
    }

    /// `prepared` is a `user_code.fitness.Fitness`.
    #[staticmethod]
    fn function(prepared: Bound<PyAny>) -> PyResult<Self> {
        Ok(Self(Fitness::Function(Function::new(prepared)?).into()))
    }

    #[pyo3(signature = (bits, epoch=0))]
    fn evaluate<'py>(
        &self,
        py: Python<'py>,
        bits: PyReadonlyArray2<bool>,
        epoch: u64,
    ) -> PyResult<Array<'py, f64>> {
        let bits = bits.as_array();
        let genomes = pack_rows(bits);
        if let Fitness::Function(function) = &*self.0 {
            return Ok(PyArray1::from_vec(py, function.evaluate(py, &genomes, epoch)?));
        }
        let (problem, isa, words) = (self.fixed()?, isa()?, words(bits.ncols()));
        let (mut keys, scale) = (vec![0; bits.nrows()], problem.scale());
        py.detach(|| problem.evaluate(isa, words, &genomes, &mut keys));
        Ok(PyArray1::from_iter(py, keys.into_iter().map(|key| scale.value(key))))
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

/// The rows as packed genomes, end to end.
fn pack_rows(bits: ArrayView2<bool>) -> Vec<u64> {
    // Multiplying by this gathers the lowest bits of eight bytes in the highest byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let word = |bits: &[bool]| {
        let (octets, rest) = bits.as_chunks::<8>();
        let last = rest.iter().rfold(0, |word, &bit| word << 1 | u64::from(bit));
        octets.iter().rfold(last, |word, octet| {
            word << 8 | u64::from_le_bytes(octet.map(u8::from)).wrapping_mul(GATHER) >> 56
        })
    };
    let mut genomes = Vec::with_capacity(bits.nrows() * words(bits.ncols()));
    let bits = bits.as_standard_layout();
    for row in bits.as_slice().expect("the layout is standard").chunks(bits.ncols().max(1)) {
        let (whole, rest) = row.as_chunks::<64>();
        genomes.extend(whole.iter().map(|bits| word(bits)));
        genomes.extend((!rest.is_empty()).then(|| word(rest)));
    }
    genomes
}
