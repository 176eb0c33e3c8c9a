//! A scratch folder to run `incong` in.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use crate::news::{self, Language};

/// A network that trains in about a second.
const SMALL: &str = "
[dataset]
dev = 0.15
test = 0.15
[vectors]
steps = 20
batch = 64
skipgram_epochs = 2
[xgb]
rounds = 30
[svm]
fourier_features = 64
[graph]
width = 16
rounds = 2
[model]
filters = 16
embedding = 32
word_hidden = 32
paragraph_hidden = 16
[train]
batch = 16
learning_rate = 0.005
steps = 80
dev_passes = 2
";

pub struct Folder(tempfile::TempDir);

pub struct Output {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Output {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(!err.contains("panicked"), "{err}");
        Self { code: output.status.code(), out, err }
    }

    pub fn lines(&self) -> Vec<Value> {
        json_lines(&self.out)
    }
}

pub fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// `INCONG` names the program where the tests were carried to another machine.
pub fn program() -> PathBuf {
    std::path::absolute(std::env::var_os("INCONG").unwrap_or(env!("CARGO_BIN_EXE_incong").into())).unwrap()
}

impl Folder {
    /// Holds `small.toml`.
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("small.toml", SMALL);
        folder
    }

    /// Also holds `news.jsonl`, and `dataset` built from it.
    pub fn with_dataset(language: &Language) -> Self {
        let folder = Self::new();
        folder.write("news.jsonl", news::corpus(language, 500, 4..=7));
        folder.ok("build-dataset news.jsonl --config small.toml");
        folder
    }

    /// Also holds `run`: AHDE under IP, hardly trained.
    pub fn with_run() -> Self {
        let folder = Self::with_dataset(&news::ENGLISH);
        folder.ok("train --model ahde --ip --config small.toml --set train.steps=2 --out run");
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The names in a folder, sorted.
    pub fn list(&self, name: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(name)).unwrap();
        let mut names = Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
        names.sort();
        names
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(program());
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command
    }

    /// A line of shell, in which `$0` is the program and `$1` the checkout.
    pub fn shell(&self, line: &str) -> Output {
        let mut bash = Command::new("bash");
        bash.args(["-c", line]).args([program(), std::env::current_dir().unwrap()]).env("INCONG", program());
        Output::of(bash.current_dir(self.0.path()))
    }

    pub fn run(&self, arguments: &str) -> Output {
        Output::of(&mut self.command(arguments))
    }

    #[track_caller]
    pub fn ok(&self, arguments: &str) -> Output {
        let output = self.run(arguments);
        assert_eq!(output.code, Some(0), "incong {arguments}\n{}", output.err);
        output
    }

    /// Exit code 1, no results, and a message with each of `parts`.
    #[track_caller]
    pub fn fails(&self, arguments: &str, parts: &[&str]) {
        let Output { code, out, err } = self.run(arguments);
        assert_eq!((code, &*out), (Some(1), ""), "incong {arguments}\n{err}");
        assert!(parts.iter().all(|part| err.contains(part)), "incong {arguments}\n{err}");
    }

    /// What `eval --json` says of one run.
    #[track_caller]
    pub fn eval(&self, arguments: &str) -> Value {
        self.ok(&format!("eval {arguments} --json")).lines().remove(0)
    }

    /// On the test split of the run's dataset.
    #[track_caller]
    pub fn auroc(&self, run: &str) -> f64 {
        self.eval(run)["auroc"].as_f64().unwrap()
    }
}
