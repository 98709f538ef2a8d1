//! Picks vector instructions at run time.
//!
//! Kernels are plain loops, compiled once for each instruction set. They use only integer and
//! exactly rounded arithmetic in a fixed order, so every set gives the same bits.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Level {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

/// An instruction set that this processor has. Only [`Isa::available`] makes one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Isa {
    level: Level,
    fast_pext: bool,
    /// AVX-512 VBMI, which permutes the bytes of whole vectors.
    vbmi: bool,
}

impl Isa {
    /// The most sets that a processor has.
    pub(crate) const COUNT: usize = 4;

    /// Every set that this processor runs, the fastest last.
    pub fn available() -> Vec<Self> {
        let portable = Self { level: Level::Portable, fast_pext: false, vbmi: false };
        #[cfg(target_arch = "x86_64")]
        return std::iter::once(portable).chain(x86::available()).collect();
        #[cfg(not(target_arch = "x86_64"))]
        vec![portable]
    }

    /// A number below [`Self::COUNT`] that tells this set from the processor's others.
    #[inline(always)]
    pub(crate) fn index(self) -> usize {
        self.level as usize + usize::from(self.fast_pext)
    }

    pub fn name(self) -> &'static str {
        ["portable", "avx2-no-pext", "avx2", "avx512"][self.index()]
    }

    pub(crate) fn has_avx2(self) -> bool {
        match self.level {
            Level::Portable => false,
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 | Level::Avx512 => true,
        }
    }

    #[cfg(target_arch = "x86_64")]
    pub(crate) fn has_fast_pext(self) -> bool {
        self.fast_pext
    }

    #[cfg(target_arch = "x86_64")]
    pub(crate) fn has_vbmi(self) -> bool {
        self.vbmi
    }

    /// Runs `kernel` compiled for this set. It, and all it calls, must be `#[inline(always)]`.
    #[inline(always)]
    pub(crate) fn run<T>(self, kernel: impl FnOnce() -> T) -> T {
        self.run_on(
            &mut (),
            #[inline(always)]
            |()| kernel(),
        )
    }

    /// The same, with `state` as an argument. The compiler then knows that no other pointer writes
    /// to it, and can keep it in registers.
    #[inline(always)]
    pub(crate) fn run_on<S: ?Sized, T>(self, state: &mut S, kernel: impl FnOnce(&mut S) -> T) -> T {
        match self.level {
            Level::Portable => portable(state, kernel),
            #[cfg(target_arch = "x86_64")]
            // SAFETY: `x86::available` detected each feature that the function enables.
            Level::Avx2 => unsafe { x86::avx2(state, kernel) },
            #[cfg(target_arch = "x86_64")]
            // SAFETY: as above.
            Level::Avx512 => unsafe { x86::avx512(state, kernel) },
        }
    }

    /// The same, for scalar loops that gain only from `popcnt` and BMI. It compiles one copy fewer.
    #[inline(always)]
    pub(crate) fn run_scalar_on<S, T>(self, state: &mut S, kernel: impl FnOnce(&mut S) -> T) -> T {
        match self.level {
            Level::Portable => portable(state, kernel),
            #[cfg(target_arch = "x86_64")]
            // SAFETY: both levels have each feature that the function enables.
            Level::Avx2 | Level::Avx512 => unsafe { x86::avx2(state, kernel) },
        }
    }
}

#[inline(never)]
fn portable<S: ?Sized, T>(state: &mut S, kernel: impl FnOnce(&mut S) -> T) -> T {
    kernel(state)
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use super::{Isa, Level};

    macro_rules! detected {
        ($($feature:tt),*) => { $(std::arch::is_x86_feature_detected!($feature))&&* };
    }

    pub fn available() -> Vec<Isa> {
        let mut sets = Vec::new();
        if detected!("avx2", "bmi1", "bmi2", "lzcnt", "popcnt") {
            sets.push(Isa { level: Level::Avx2, fast_pext: false, vbmi: false });
            // AMD ran `pext` in slow microcode until Zen 3, which also brought VAES.
            if !detected!("sse4a") || detected!("vaes") {
                sets.push(Isa { level: Level::Avx2, fast_pext: true, vbmi: false });
            }
            if detected!("avx512f", "avx512bw", "avx512dq", "avx512vl", "avx512vpopcntdq") {
                sets.push(Isa {
                    level: Level::Avx512,
                    fast_pext: true,
                    vbmi: detected!("avx512vbmi"),
                });
            }
        }
        sets
    }

    #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
    pub fn avx2<S: ?Sized, T>(state: &mut S, kernel: impl FnOnce(&mut S) -> T) -> T {
        kernel(state)
    }

    #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
    #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,avx512vpopcntdq")]
    pub fn avx512<S: ?Sized, T>(state: &mut S, kernel: impl FnOnce(&mut S) -> T) -> T {
        kernel(state)
    }
}
