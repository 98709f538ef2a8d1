//! What a numba rule asks from its loops and its recursions: whether it may go on.

use pyo3::prelude::*;
use ssga_core::support::control::JobControl;
use std::cell::Cell;

/// The answers, as `user_code/polling.py` reads them.
const GO_ON: i32 = 0;
const STOPPED: i32 = 1;
const TOO_DEEP: i32 = 2;
/// The stack that a rule may use. The pool's threads have twice as much.
const STACK_BYTES: usize = 1 << 20;

/// A call in progress. It lives on the stack, so its address shows where the rule's frames begin.
struct Call<'a> {
    control: &'a JobControl,
    has_gil: bool,
}

thread_local! {
    static CURRENT: Cell<*const ()> = const { Cell::new(std::ptr::null()) };
}

/// Runs a rule, which must not unwind, and answers its polls.
#[inline(always)]
pub(super) fn watched<T>(control: &JobControl, has_gil: bool, rule: impl FnOnce() -> T) -> T {
    let call = Call { control, has_gil };
    CURRENT.with(|current| {
        let outer = current.replace((&raw const call).cast());
        let result = rule();
        current.set(outer);
        result
    })
}

extern "C" fn poll() -> i32 {
    let current = CURRENT.get();
    // SAFETY: the pointer is set only while `watched` runs, further up this thread's stack.
    let Some(call) = (unsafe { current.cast::<Call>().as_ref() }) else { return GO_ON };
    // The thread that holds the GIL may be the one that would have stopped the job.
    let is_signalled = || call.has_gil && Python::attach(|py| py.check_signals().is_err());
    if call.control.stopped() || is_signalled() {
        STOPPED
    } else if current.addr().abs_diff((&raw const current).addr()) > STACK_BYTES {
        TOO_DEEP
    } else {
        GO_ON
    }
}

#[pyfunction]
pub fn rule_poll_address() -> usize {
    poll as extern "C" fn() -> i32 as usize
}
