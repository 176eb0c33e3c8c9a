//! Turns into an error the panic of a library that was given a damaged file, or that found the GPU full.

use std::any::Any;
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

thread_local! {
    static CATCHING: Cell<bool> = const { Cell::new(false) };
}

fn message(panic: &(dyn Any + Send)) -> &str {
    panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied()).unwrap_or_default()
}

/// As libtorch's allocator, the driver, cuBLAS and cuDNN each say it.
fn says_full_gpu(message: &str) -> bool {
    ["CUDA out of memory", "CUDA error: out of memory", "STATUS_ALLOC_FAILED", "DEVICE_ALLOCATION_FAILED"]
        .iter()
        .any(|words| message.contains(words))
}

fn is_full_gpu(panic: &(dyn Any + Send)) -> bool {
    says_full_gpu(message(panic))
}

fn hush() {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !CATCHING.get() && !is_full_gpu(panic.payload()) {
                usual(panic);
            }
        }));
    });
}

/// None if `work` ran out of the GPU's memory.
pub fn unless_gpu_is_full<T>(work: impl FnOnce() -> anyhow::Result<T>) -> Option<anyhow::Result<T>> {
    hush();
    match panic::catch_unwind(AssertUnwindSafe(work)) {
        Ok(Err(error)) if says_full_gpu(&format!("{error:#}")) => None,
        Ok(outcome) => Some(outcome),
        Err(panic) if is_full_gpu(&*panic) => None,
        Err(panic) => panic::resume_unwind(panic),
    }
}

/// The result, or the message of a panic, which is then not printed. Nothing that `work` changes may outlive it.
pub fn caught<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    hush();
    let before = CATCHING.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    CATCHING.set(before);
    outcome.map_err(|panic| message(&*panic).chars().take(200).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_full_gpu_is_taken_for_one() {
        let full = || Err::<(), _>(tch::TchError::Torch("CUDA out of memory. Tried to allocate 2.00 GiB".into()));
        assert!(unless_gpu_is_full(|| Ok(full()?)).is_none());
        assert!(unless_gpu_is_full::<()>(|| panic!("{:?}", std::hint::black_box(full()))).is_none());
        assert_eq!(caught(|| unless_gpu_is_full::<()>(|| panic!("a bug")).is_none()), Err("a bug".into()));
    }
}
