//! However a run is broken off, `--resume` ends with the weights of an unbroken one.

use std::fs;
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::harness::{Folder, json_lines};
use crate::news::ENGLISH;

const OPTIONS: &str = "--device cpu --config small.toml --set train.steps=300 --set train.dev_passes=5 \
                       --set train.checkpoint_seconds=0.02";

/// The weights, and each step's loss.
fn result(folder: &Folder, run: &str) -> (Vec<u8>, Vec<f64>) {
    let log = json_lines(&folder.text(&format!("{run}/log.jsonl")));
    (
        folder.read(&format!("{run}/weights.safetensors")),
        log.iter().map(|line| line["loss"].as_f64().unwrap()).collect(),
    )
}

/// Trains `run` past `step` and a checkpoint, then sends the signal.
fn break_off(folder: &Folder, train: &str, step: usize, signal: &str) -> Option<i32> {
    let mut child = folder.command(&format!("{train} --out run --resume")).stderr(Stdio::null()).spawn().unwrap();
    let steps = || fs::read_to_string(folder.path("run/log.jsonl")).map_or(0, |log| log.lines().count());
    while steps() < step || !folder.path("run/checkpoint.safetensors").exists() {
        assert!(child.try_wait().unwrap().is_none(), "the run ended before step {step}");
        std::thread::sleep(Duration::from_millis(1));
    }
    Command::new("bash").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap();
    child.wait().unwrap().code()
}

#[test]
fn a_run_whose_settings_name_a_file_resumes() {
    let folder = Folder::with_dataset(&ENGLISH);
    folder.write("phrases.txt", "book now");
    folder.write("ads.toml", "cleanse.ad_files = ['phrases.txt']");
    folder.ok("build-dataset news.jsonl --config ads.toml --overwrite");
    let train = "train --model ahde --set vectors.steps=0 --set train.steps=1 --resume";
    folder.ok(train);
    assert!(folder.ok(train).err.contains("already finished"));
}

#[test]
fn adapting_to_a_file_resumes() {
    let folder = Folder::with_dataset(&ENGLISH);
    folder.ok("train --model graph --config small.toml --set train.steps=2 --out first");
    let train = format!("train --from first --data news.jsonl {OPTIONS}");
    folder.ok(&format!("{train} --out unbroken --threads 1"));
    assert_eq!(break_off(&folder, &train, 5, "INT"), Some(1));
    folder.fails("train --model graph --out run --resume", &["began --from first"]);
    assert!(folder.ok(&format!("{train} --out run --resume")).err.contains("resuming after step"));
    assert!(result(&folder, "run") == result(&folder, "unbroken"));
}

#[test]
fn after_ctrl_c_a_kill_and_a_full_disk_and_at_any_thread_count() {
    let encoder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/encoders/bert");
    let transformer = format!("transformer --ip --transformer {encoder} --set train.batch=3");
    ["ahde --ip", "graph", &transformer].into_iter().for_each(survives);
}

fn survives(model: &str) {
    let (folder, train) = (Folder::with_dataset(&ENGLISH), format!("train --model {model} {OPTIONS}"));
    folder.ok(&format!("{train} --out unbroken --threads 1"));

    assert_eq!(break_off(&folder, &train, 5, "INT"), Some(1));
    folder.fails(&format!("{train} --out run"), &["unfinished run", "--resume"]);
    folder.fails(&format!("{train} --out run --resume --seed 5"), &["seed = 1, not 5"]);
    assert_eq!(break_off(&folder, &train, 70, "KILL"), None);

    let checkpoint = folder.read("run/checkpoint.safetensors");
    let output = folder.shell(&format!("ulimit -f {}; $0 {train} --out run --resume", checkpoint.len() / 2048));
    assert!(output.code == Some(1) && output.err.contains("cannot write run/checkpoint"), "{}", output.err);
    assert!(folder.read("run/checkpoint.safetensors") == checkpoint);

    let resumed = folder.ok(&format!("train --model {model} --device cpu --out run --resume --threads 3"));
    assert!(resumed.err.contains("resuming after step"), "{}", resumed.err);
    assert!(result(&folder, "run") == result(&folder, "unbroken"));
    assert_eq!(folder.list("run"), folder.list("unbroken"));
    assert!(folder.ok(&format!("{train} --out run --resume")).err.contains("already finished"));
}
