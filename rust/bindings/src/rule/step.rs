//! The engine's step, in the forms that native code and Python read.

use numpy::ndarray::{ArrayViewD, IxDyn};
use numpy::{Element, PyArrayDyn, PyArrayMethods};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use ssga_core::custom::{Arrays, SharedArray, Step};
use std::sync::Arc;

/// Twelve words, which `user_code/jitted_rules.py` reads by their places.
#[repr(C)]
pub(super) struct View {
    size: usize,
    bits: usize,
    draws: usize,
    genomes: *const u8,
    fitness: *const f64,
    births: *const i64,
    younger: *const i64,
    random: *const f64,
    child: *const u8,
    oldest: usize,
    parents: [usize; 2],
}

impl View {
    #[inline(always)]
    pub(super) fn new(step: &Step) -> Self {
        let arrays = &**step.arrays;
        Self {
            size: arrays.fitness.len(),
            bits: arrays.bits,
            draws: step.random.len(),
            genomes: arrays.genomes.as_ptr(),
            fitness: arrays.fitness.as_ptr(),
            births: arrays.births.as_ptr(),
            younger: arrays.younger.as_ptr(),
            random: step.random.as_ptr(),
            child: arrays.child.as_ptr(),
            oldest: step.oldest,
            parents: step.parents,
        }
    }
}

/// A copy of the bytes of the arrays that outlast a call.
pub(super) fn contents(step: &Step) -> [Vec<u8>; 4] {
    fn bytes<T>(start: *const T, length: usize) -> Vec<u8> {
        // SAFETY: each is an array of plain numbers, which the engine does not write during a call.
        unsafe { std::slice::from_raw_parts(start.cast(), length * size_of::<T>()) }.to_vec()
    }
    let view = View::new(step);
    [
        bytes(view.genomes, step.arrays.genomes.len()),
        bytes(view.fitness, view.size),
        bytes(view.births, view.size),
        bytes(view.younger, view.size),
    ]
}

/// The base of a step's arrays. It keeps their memory, however long a rule keeps them.
#[pyclass(frozen, module = "ssga_fast._core")]
struct StepMemory {
    _arrays: Arc<Arrays>,
    _random: Arc<SharedArray<f64>>,
}

/// Makes a named tuple for each call, from arrays that are wrapped once.
pub(super) struct PythonStep {
    class: Py<PyAny>,
    /// `tuple.__new__`, which is several times as fast as the class's own.
    new: Py<PyAny>,
    arrays: [Py<PyAny>; 6],
}

impl PythonStep {
    pub(super) fn new(class: Bound<PyAny>, step: &Step) -> PyResult<Self> {
        let (py, view) = (class.py(), View::new(step));
        let memory = StepMemory { _arrays: step.arrays.clone(), _random: step.random.clone() };
        let memory = Bound::new(py, memory)?;
        // SAFETY: these are the shapes of the arrays that `memory` holds. Bytes are 0 or 1.
        let arrays = unsafe {
            [
                wrap(&memory, view.genomes.cast::<bool>(), &[view.size, view.bits]),
                wrap(&memory, view.fitness, &[view.size]),
                wrap(&memory, view.births, &[view.size]),
                wrap(&memory, view.younger, &[view.size]),
                wrap(&memory, view.random, &[view.draws]),
                wrap(&memory, view.child.cast::<bool>(), &[step.arrays.child.len()]),
            ]
        };
        let new = py.get_type::<PyTuple>().getattr(intern!(py, "__new__"))?.unbind();
        Ok(Self { class: class.unbind(), new, arrays })
    }

    pub(super) fn at(&self, py: Python, step: &Step, replaces: bool) -> PyResult<Py<PyAny>> {
        let [genomes, fitness, births, younger, random, child] = &self.arrays;
        let (oldest, parents) = (step.oldest, (step.parents[0], step.parents[1]));
        let fields = if replaces {
            (genomes, fitness, births, younger, random, oldest, child, step.child_fitness, parents)
                .into_pyobject(py)?
        } else {
            (genomes, fitness, births, younger, random, oldest).into_pyobject(py)?
        };
        self.new.call1(py, (&self.class, fields))
    }
}

/// A read-only array. NumPy will not make it writeable, since its base offers no buffer.
///
/// # Safety
/// `memory` must own an array of this shape at `start`.
unsafe fn wrap<T: Element>(
    memory: &Bound<StepMemory>,
    start: *const T,
    shape: &[usize],
) -> Py<PyAny> {
    // SAFETY: the array keeps `memory` alive, and nothing else has seen it yet.
    unsafe {
        let view = ArrayViewD::from_shape_ptr(IxDyn(shape), start);
        let array = PyArrayDyn::borrow_from_array(&view, memory.clone().into_any());
        array.readwrite().make_nonwriteable();
        array.into_any().unbind()
    }
}
