//! Where the arithmetic runs.

use std::str::FromStr;
use std::sync::LazyLock;

use anyhow::{Result, bail, ensure};
use tch::{Kind, Tensor};

use crate::kernel::{Isa, floats};
use crate::system::progress::note;

/// Where a model runs. It parses from `auto`, `cpu`, `cuda` and `cuda:N`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Device {
    /// The first GPU if there is one and it works, else the CPU.
    #[default]
    Auto,
    /// The CPU.
    Cpu,
    /// The GPU of this number. Its absence is an error.
    Cuda(usize),
}

impl FromStr for Device {
    type Err = anyhow::Error;

    fn from_str(name: &str) -> Result<Self> {
        Ok(match (name, name.strip_prefix("cuda:").map(str::parse)) {
            ("auto", _) => Device::Auto,
            ("cpu", _) => Device::Cpu,
            ("cuda", _) => Device::Cuda(0),
            (_, Some(Ok(number))) => Device::Cuda(number),
            _ => bail!("a device is auto, cpu, cuda or cuda:N"),
        })
    }
}

/// The number type of matrix products. Weights, gradients and losses stay in 32-bit floats.
#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Precision {
    #[default]
    F32,
    /// On the CPU, and not for training
    Int8,
    /// On a GPU
    Bf16,
}

enum Cuda {
    NoDriver,
    NoLibraries(String),
    Gpus(usize),
}

/// The linker drops libtorch's CUDA library, because no code refers to any of its symbols. We must load it before
/// libtorch first checks for CUDA, because libtorch caches the result of that check.
#[allow(unsafe_code)]
static CUDA: LazyLock<Cuda> = LazyLock::new(|| {
    // SAFETY: loading these is how libtorch is meant to be used, and they are never unloaded.
    let load = |name: &str| unsafe { libloading::Library::new(name) }.map(std::mem::forget);
    if load("libcuda.so.1").is_err() {
        return Cuda::NoDriver;
    }
    match load("libtorch_cuda.so") {
        Ok(()) => Cuda::Gpus(tch::Cuda::device_count() as usize),
        Err(cause) => Cuda::NoLibraries(format!(
            "libtorch's CUDA libraries do not load ({:#}): run scripts/setup.sh --cuda",
            anyhow::Error::from(cause)
        )),
    }
});

impl Cuda {
    /// The GPU for `Device::Auto`, if there is one. The error says why one that seems to be there cannot be used.
    fn first_gpu(&self, probe: impl FnOnce(tch::Device) -> Result<()>) -> Result<Option<tch::Device>> {
        match self {
            Self::NoDriver | Self::Gpus(0) => Ok(None),
            Self::NoLibraries(cause) => bail!("{cause}"),
            Self::Gpus(_) => match probe(tch::Device::Cuda(0)) {
                Ok(()) => Ok(Some(tch::Device::Cuda(0))),
                Err(cause) => {
                    // libtorch follows its message with advice on debugging and a C++ backtrace.
                    let cause = cause.to_string();
                    bail!("a test operation failed on cuda:0 ({})", cause.lines().next().unwrap_or_default())
                }
            },
        }
    }
}

/// Multiplies two small matrices and reads the result. CUDA also counts a GPU that is too old for libtorch's kernels,
/// has no free memory or is reserved by another process, and only running something on it shows that.
fn probe(device: tch::Device) -> Result<()> {
    let ones = Tensor::f_ones([2, 2], (Kind::Float, device))?;
    let sum = ones.f_mm(&ones)?.f_sum(Kind::Float)?.f_double_value(&[])?;
    ensure!(sum == 8.0, "it gave {sum} instead of 8");
    Ok(())
}

/// The GPU that `Device::Auto` stands for. It is chosen once, so that all models of a process share a device and the
/// warning is not repeated.
static AUTO_GPU: LazyLock<Option<tch::Device>> = LazyLock::new(|| {
    CUDA.first_gpu(probe).unwrap_or_else(|cause| {
        note(format!("warning: using the CPU, since {cause}"));
        None
    })
});

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Backend {
    Kernels(Isa),
    /// libtorch's operators on a device, with the number type of matrix products.
    Libtorch(tch::Device, Kind),
}

impl Backend {
    /// What the kernels are tested against. It is also the code that runs on a GPU.
    #[cfg(test)]
    pub const REFERENCE: Self = Self::Libtorch(tch::Device::Cpu, Kind::Float);

    pub fn open_in(device: Device, precision: Precision) -> Result<Self> {
        let device = if (device, precision) == (Device::Auto, Precision::Int8) { Device::Cpu } else { device };
        Ok(match (Self::open(device)?, precision) {
            (backend, Precision::F32) => backend,
            (Self::Kernels(isa), Precision::Int8) => Self::Kernels(isa.with_int8(true)),
            (Self::Libtorch(device, _), Precision::Bf16) => Self::Libtorch(device, Kind::BFloat16),
            (_, Precision::Int8) => bail!("--precision int8 is for the CPU: on a GPU, give bf16"),
            (_, Precision::Bf16) => bail!("--precision bf16 is for a GPU, and none is in use"),
        })
    }

    /// Turns quantisation off, for a network so narrow that it would save no time.
    pub fn without_int8(self) -> Self {
        self.with_int8(false)
    }

    /// Turns quantisation on or off. Only the CPU has it.
    pub fn with_int8(self, int8: bool) -> Self {
        if let Self::Kernels(isa) = self { Self::Kernels(isa.with_int8(int8)) } else { self }
    }

    /// Converts an operand to the number type of matrix products. The weights themselves and their gradients stay
    /// 32-bit floats.
    pub fn operand(self, tensor: &Tensor) -> Tensor {
        if let Self::Libtorch(_, kind) = self { tensor.to_kind(kind) } else { tensor.shallow_clone() }
    }

    pub fn open(device: Device) -> Result<Self> {
        let cpu = Backend::Kernels(Isa::best());
        Ok(match device {
            Device::Cpu => cpu,
            Device::Auto => AUTO_GPU.map_or(cpu, |gpu| Backend::Libtorch(gpu, Kind::Float)),
            Device::Cuda(number) => match &*CUDA {
                Cuda::NoDriver => bail!("cannot use cuda:{number}: this machine has no GPU with an NVIDIA driver"),
                Cuda::NoLibraries(cause) => bail!("cannot use cuda:{number}: {cause}"),
                Cuda::Gpus(count) => {
                    ensure!(number < *count, "cannot use cuda:{number}: CUDA sees {count} GPUs, numbered from 0");
                    Backend::Libtorch(tch::Device::Cuda(number), Kind::Float)
                }
            },
        })
    }

    pub fn device(self) -> tch::Device {
        match self {
            Backend::Kernels(_) => tch::Device::Cpu,
            Backend::Libtorch(device, _) => device,
        }
    }

    pub fn precision(self) -> Precision {
        match self {
            Self::Kernels(isa) if isa.int8 => Precision::Int8,
            Self::Libtorch(_, Kind::BFloat16) => Precision::Bf16,
            _ => Precision::F32,
        }
    }

    pub fn name(self) -> String {
        match self.device() {
            tch::Device::Cuda(number) if matches!(self, Self::Libtorch(_, Kind::BFloat16)) => {
                format!("cuda:{number} in bf16")
            }
            tch::Device::Cuda(number) => format!("cuda:{number}"),
            _ => "cpu".into(),
        }
    }

    /// Tells the user when a GPU was chosen but `model` can only run on the CPU.
    pub fn note_if_gpu_unused(self, model: &str) {
        if self.device() != tch::Device::Cpu {
            note(format!("the features and the classifier of {model} run on the CPU, not on {}", self.name()));
        }
    }

    /// Copies a tensor to the device through pinned memory. Such a copy is queued on the GPU, whereas a copy from
    /// ordinary memory would wait for the queue to drain. libtorch does not reuse the pinned block until the copy is
    /// done.
    fn upload(self, tensor: Tensor) -> Tensor {
        match self.device() {
            tch::Device::Cpu => tensor,
            device => tensor.internal_pin_memory(device).to_device_(device, tensor.kind(), true, false),
        }
    }

    pub fn tensor(self, values: &[f32]) -> Tensor {
        self.upload(Tensor::from_slice(values))
    }

    pub fn indices(self, values: impl IntoIterator<Item = usize>) -> Tensor {
        self.upload(Tensor::from_slice(&Vec::from_iter(values.into_iter().map(|value| value as i64))))
    }
}

pub fn to_vec(tensor: &Tensor) -> Vec<f32> {
    floats(&tensor.to(tch::Device::Cpu).contiguous()).to_vec()
}

/// The number of steps between reads of the loss. On a GPU, each read waits for all queued work to finish.
pub fn read_every(loss: &Tensor) -> u64 {
    if loss.device().is_cuda() { 32 } else { 1 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn auto_takes_a_gpu_only_if_the_probe_passes() {
        let passing = Cuda::Gpus(2).first_gpu(|_| probe(tch::Device::Cpu));
        assert_eq!(passing.unwrap(), Some(tch::Device::Cuda(0)));

        let cause = "CUDA error: no kernel image is available for execution on the device";
        let failing = Cuda::Gpus(2).first_gpu(|_| Err(tch::TchError::Torch(format!("{cause}\nframe #0")).into()));
        let warning = failing.unwrap_err().to_string();
        assert!(warning.contains("cuda:0") && warning.contains(cause) && !warning.contains("frame"), "{warning}");
    }

    #[test]
    fn without_a_gpu_auto_probes_nothing_and_warns_only_of_missing_libraries() {
        let choose =
            |cuda: Cuda| cuda.first_gpu(|_| unreachable!("there is no GPU")).map_err(|cause| cause.to_string());
        assert_eq!([Cuda::NoDriver, Cuda::Gpus(0)].map(choose), [Ok(None), Ok(None)]);
        assert_eq!(choose(Cuda::NoLibraries("they are missing".into())), Err("they are missing".into()));
    }
}
