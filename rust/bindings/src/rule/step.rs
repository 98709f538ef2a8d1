//! The engine's step, in the forms that native code and Python read.

use super::Role;
use numpy::ndarray::{ArrayViewD, IxDyn};
use numpy::{Element, PyArrayDyn, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use pyo3::{IntoPyObjectExt, intern};
use ssga_core::custom::{Arrays, SharedArray, Step};
use std::sync::Arc;

/// A step for compiled code. `user_code/jitted_rules.py` has the same fields, in the same order.
#[repr(C)]
#[derive(Default)]
pub(super) struct View {
    size: usize,
    bits: usize,
    draws: usize,
    state_size: usize,
    member_state_size: usize,
    // The addresses of the arrays.
    genomes: usize,
    fitness: usize,
    births: usize,
    younger: usize,
    random: usize,
    child: usize,
    state: usize,
    member_state: usize,
    child_state: usize,
    // What changes from call to call.
    oldest: usize,
    parents: [usize; 2],
    evaluations: u64,
    progress: f64,
    child_fitness: f64,
}

impl View {
    /// A view of the step's arrays. `update` fills in the rest.
    pub(super) fn new(step: &Step) -> Self {
        let arrays = &**step.arrays;
        Self {
            size: arrays.fitness.len(),
            bits: arrays.bits,
            draws: step.random.len(),
            state_size: arrays.state.len(),
            member_state_size: member_state_size(arrays),
            genomes: arrays.genomes.as_ptr() as usize,
            fitness: arrays.fitness.as_ptr() as usize,
            births: arrays.births.as_ptr() as usize,
            younger: arrays.younger.as_ptr() as usize,
            random: step.random.as_ptr() as usize,
            child: arrays.child.as_ptr() as usize,
            state: arrays.state.as_ptr() as usize,
            member_state: arrays.member_state.as_ptr() as usize,
            child_state: arrays.child_state.as_ptr() as usize,
            ..Self::default()
        }
    }

    #[inline(always)]
    pub(super) fn update(&mut self, step: &Step) {
        self.oldest = step.oldest;
        self.parents = step.parents;
        self.evaluations = step.evaluations;
        self.progress = step.progress;
        self.child_fitness = step.child_fitness;
    }
}

fn member_state_size(arrays: &Arrays) -> usize {
    arrays.member_state.len() / arrays.fitness.len()
}

/// A copy of the bytes of the population's arrays, which no rule may change.
#[cold]
pub(super) fn read_only_contents(step: &Step) -> [Vec<u8>; 4] {
    fn bytes<T>(start: *const T, length: usize) -> Vec<u8> {
        // SAFETY: each is an array of plain numbers, which the engine does not write during a call.
        unsafe { std::slice::from_raw_parts(start.cast(), length * size_of::<T>()) }.to_vec()
    }
    let Arrays { genomes, fitness, births, younger, .. } = &**step.arrays;
    [
        bytes(genomes.as_ptr(), genomes.len()),
        bytes(fitness.as_ptr(), fitness.len()),
        bytes(births.as_ptr(), births.len()),
        bytes(younger.as_ptr(), younger.len()),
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
    /// `genomes`, `fitness`, `births`, `younger` and `random`.
    population: [Py<PyAny>; 5],
    child: Py<PyAny>,
    /// `state`, `member_state` and `child_state`.
    states: [Py<PyAny>; 3],
}

impl PythonStep {
    pub(super) fn new(class: Bound<PyAny>, step: &Step, role: Role) -> PyResult<Self> {
        let (py, arrays) = (class.py(), &**step.arrays);
        let (size, row) = (arrays.fitness.len(), member_state_size(arrays));
        let memory = StepMemory { _arrays: step.arrays.clone(), _random: step.random.clone() };
        let memory = &Bound::new(py, memory)?;
        let new = py.get_type::<PyTuple>().getattr(intern!(py, "__new__"))?.unbind();
        let (genomes, child) = (arrays.genomes.as_ptr(), arrays.child.as_ptr());
        let changes_child = role == Role::Variation;
        // SAFETY: these are the shapes of the arrays that `memory` holds. Bytes are 0 or 1.
        unsafe {
            Ok(Self {
                class: class.unbind(),
                new,
                population: [
                    wrap(memory, genomes.cast::<bool>(), &[size, arrays.bits], false),
                    wrap(memory, arrays.fitness.as_ptr(), &[size], false),
                    wrap(memory, arrays.births.as_ptr(), &[size], false),
                    wrap(memory, arrays.younger.as_ptr(), &[arrays.younger.len()], false),
                    wrap(memory, step.random.as_ptr(), &[step.random.len()], false),
                ],
                child: wrap(memory, child.cast::<bool>(), &[arrays.child.len()], changes_child),
                states: [
                    wrap(memory, arrays.state.as_ptr(), &[arrays.state.len()], true),
                    wrap(memory, arrays.member_state.as_ptr(), &[size, row], true),
                    wrap(memory, arrays.child_state.as_ptr(), &[arrays.child_state.len()], true),
                ],
            })
        }
    }

    pub(super) fn child(&self) -> &Py<PyAny> {
        &self.child
    }

    /// The step of one call, with the fields of this role's class in `user_code/rules.py`.
    pub(super) fn at(&self, py: Python, step: &Step, role: Role) -> PyResult<Py<PyAny>> {
        let [genomes, fitness, births, younger, random] = &self.population;
        let [state, member_state, child_state] = &self.states;
        let tuple = |fields: &[&Py<PyAny>]| {
            self.new.call1(py, (&self.class, PyTuple::new(py, fields.iter().copied())?))
        };
        if role == Role::Measure {
            return tuple(&[genomes, fitness, births]);
        }
        let mut fields = Vec::with_capacity(14);
        let oldest = step.oldest.into_py_any(py)?;
        fields.extend([genomes, fitness, births, younger, random, &oldest]);
        let (child_fitness, parents);
        if role != Role::Selection {
            fields.push(&self.child);
            if role == Role::Replacement {
                child_fitness = step.child_fitness.into_py_any(py)?;
                fields.push(&child_fitness);
            }
            parents = (step.parents[0], step.parents[1]).into_py_any(py)?;
            fields.extend([&parents, child_state]);
        }
        let clock = [step.evaluations.into_py_any(py)?, step.progress.into_py_any(py)?];
        fields.extend([&clock[0], &clock[1], state, member_state]);
        tuple(&fields)
    }
}

/// A NumPy array. NumPy will not make a read-only one writeable, since its base offers no buffer.
///
/// # Safety
/// `memory` must own an array of this shape at `start`.
unsafe fn wrap<T: Element>(
    memory: &Bound<StepMemory>,
    start: *const T,
    shape: &[usize],
    is_writeable: bool,
) -> Py<PyAny> {
    // SAFETY: the array keeps `memory` alive, and nothing else has seen it yet.
    unsafe {
        let view = ArrayViewD::from_shape_ptr(IxDyn(shape), start);
        let array = PyArrayDyn::borrow_from_array(&view, memory.clone().into_any());
        if !is_writeable {
            array.readwrite().make_nonwriteable();
        }
        array.into_any().unbind()
    }
}
