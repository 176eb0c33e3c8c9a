//! The CPU against CUDA. It runs wherever a GPU is; with none, asking for one must fail.

use std::process::Command;

use serde_json::Value;

use crate::harness::{Folder, json_lines};
use crate::news::ENGLISH;

/// cuDNN's GRU computes in TF32, which keeps ten bits of a number.
const TOLERANCE: f64 = 5e-3;

fn assert_close(key: &str, [cpu, cuda]: [Vec<Value>; 2]) {
    assert!(!cpu.is_empty() && cpu.len() == cuda.len());
    for (cpu, cuda) in cpu.iter().zip(&cuda) {
        assert!((cpu[key].as_f64().unwrap() - cuda[key].as_f64().unwrap()).abs() < TOLERANCE, "{cpu}\n{cuda}");
    }
}

#[test]
fn cuda_agrees_with_the_cpu_or_is_refused() {
    let folder = Folder::with_dataset(&ENGLISH);
    if !Command::new("nvidia-smi").arg("-L").output().is_ok_and(|output| output.status.success()) {
        for command in ["train --model ahde", "score news.jsonl --run run"] {
            folder.fails(&format!("{command} --device cuda"), &["cannot use cuda:0"]);
        }
        assert!(!folder.path("runs").exists());
        return;
    }
    let devices = ["cpu", "cuda"];
    assert_eq!(folder.shell("cp -r $1/tests/fixtures/encoders/bert .").code, Some(0));
    assert_close("score", devices.map(|on| folder.ok(&format!("score news.jsonl --device {on}")).lines()));
    let graphs = ["graph", "graph --transformer bert"];
    for model in ["ahde", "ahde --ip", "rde", "rde --ip", "cde", "cde --ip", "hre", "hre --ip"].iter().chain(&graphs) {
        // Starting weights, batches and dropout are the same on both, so the losses must be too.
        let train = |device| {
            let options =
                format!("--config small.toml --set train.steps=10 --device {device} --out {device} --overwrite");
            assert!(folder.ok(&format!("train --model {model} {options}")).err.contains(&format!("on {device}")));
            json_lines(&folder.text(&format!("{device}/log.jsonl")))
        };
        assert_close("loss", devices.map(train));
        for run in devices {
            assert_close(
                "score",
                devices.map(|on| folder.ok(&format!("score news.jsonl --run {run} --device {on}")).lines()),
            );
        }
    }
}
