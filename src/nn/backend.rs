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
    /// The first GPU if there is one, else the CPU.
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

enum Cuda {
    NoDriver,
    NoLibraries(String),
    Gpus(usize),
}

/// The linker drops libtorch's CUDA half, since nothing names a symbol of it. It must be loaded before libtorch
/// first asks for it, because libtorch remembers the answer.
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

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Backend {
    Kernels(Isa),
    /// A GPU; or the CPU, as the reference that the kernels are tested against.
    Libtorch(tch::Device),
}

impl Backend {
    pub fn open(device: Device) -> Result<Self> {
        let cpu = Backend::Kernels(Isa::best());
        let backend = match device {
            Device::Cpu => cpu,
            Device::Auto => match &*CUDA {
                Cuda::Gpus(1..) => Backend::Libtorch(tch::Device::Cuda(0)),
                Cuda::NoLibraries(cause) => {
                    note(format!("warning: using the CPU, since {cause}"));
                    cpu
                }
                _ => cpu,
            },
            Device::Cuda(number) => match &*CUDA {
                Cuda::NoDriver => bail!("cannot use cuda:{number}: this machine has no GPU with an NVIDIA driver"),
                Cuda::NoLibraries(cause) => bail!("cannot use cuda:{number}: {cause}"),
                Cuda::Gpus(count) => {
                    ensure!(number < *count, "cannot use cuda:{number}: CUDA sees {count} GPUs, numbered from 0");
                    Backend::Libtorch(tch::Device::Cuda(number))
                }
            },
        };
        // libtorch's own threads spin while they wait, which would starve ours.
        tch::set_num_threads(1);
        Ok(backend)
    }

    pub fn device(self) -> tch::Device {
        match self {
            Backend::Kernels(_) => tch::Device::Cpu,
            Backend::Libtorch(device) => device,
        }
    }

    pub fn name(self) -> String {
        match self.device() {
            tch::Device::Cuda(number) => format!("cuda:{number}"),
            _ => "cpu".into(),
        }
    }

    /// Work that was meant for a GPU never goes quietly to the CPU.
    pub fn say_unused_by(self, model: &str) {
        if self.device() != tch::Device::Cpu {
            note(format!("the features and the classifier of {model} run on the CPU, not on {}", self.name()));
        }
    }

    pub fn tensor(self, values: &[f32]) -> Tensor {
        Tensor::from_slice(values).to(self.device())
    }

    pub fn indices(self, values: impl IntoIterator<Item = usize>) -> Tensor {
        Tensor::from_slice(&Vec::from_iter(values.into_iter().map(|value| value as i64))).to(self.device())
    }

    /// Holds anything until it is filled.
    pub fn empty(self, rows: usize, columns: usize) -> Tensor {
        Tensor::empty([rows as i64, columns as i64], (Kind::Float, self.device()))
    }
}

pub fn to_vec(tensor: &Tensor) -> Vec<f32> {
    floats(&tensor.to(tch::Device::Cpu).contiguous()).to_vec()
}
