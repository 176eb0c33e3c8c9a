//! Chooses vector instructions at run time.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Level {
    #[cfg(target_arch = "x86_64")]
    Avx512,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    Portable,
}

/// An instruction set that this processor has: holding one is the proof.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Isa(Level);

impl Isa {
    /// Fastest first.
    pub fn available() -> Vec<Isa> {
        let mut levels = Vec::new();
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
            levels.extend(is_x86_feature_detected!("avx512f").then_some(Level::Avx512));
            levels.push(Level::Avx2);
        }
        levels.into_iter().chain([Level::Portable]).map(Isa).collect()
    }

    pub fn best() -> Isa {
        Isa::available()[0]
    }

    pub(super) fn level(self) -> Level {
        self.0
    }

    /// Runs `work` compiled for these instructions. Mark it, and all that it calls, `#[inline(always)]`.
    #[inline(always)]
    pub(super) fn vectorise<R>(self, work: impl FnOnce() -> R) -> R {
        #[cfg(target_arch = "x86_64")]
        #[target_feature(enable = "avx512f,avx2,fma")]
        fn avx512<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        #[cfg(target_arch = "x86_64")]
        #[target_feature(enable = "avx2,fma")]
        fn avx2<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: an `Isa` exists only for features that were detected.
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => unsafe { avx512(work) },
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => unsafe { avx2(work) },
            Level::Portable => work(),
        }
    }
}
