//! Lends a CPU tensor's memory to the kernels.

use tch::{Device, Kind, Tensor};

fn parts(tensor: &Tensor) -> (*mut f32, usize) {
    assert!(tensor.device() == Device::Cpu && tensor.kind() == Kind::Float && tensor.is_contiguous());
    match tensor.numel() {
        0 => (std::ptr::dangling_mut(), 0),
        count => (tensor.data_ptr().cast(), count),
    }
}

pub fn floats(tensor: &Tensor) -> &[f32] {
    let (start, count) = parts(tensor);
    // SAFETY: the tensor owns this many floats in a row, and keeps them for as long as it is borrowed.
    unsafe { std::slice::from_raw_parts(start, count) }
}

/// Of a tensor of any type.
pub fn bytes(tensor: &Tensor) -> &[u8] {
    assert!(tensor.device() == Device::Cpu && tensor.is_contiguous());
    match tensor.numel() * tensor.kind().elt_size_in_bytes() {
        0 => &[],
        // SAFETY: as above.
        count => unsafe { std::slice::from_raw_parts(tensor.data_ptr().cast(), count) },
    }
}

/// Other handles to the same memory must rest meanwhile. They do, since one thread alone calls libtorch.
pub fn floats_mut(tensor: &mut Tensor) -> &mut [f32] {
    let (start, count) = parts(tensor);
    // SAFETY: as above.
    unsafe { std::slice::from_raw_parts_mut(start, count) }
}
