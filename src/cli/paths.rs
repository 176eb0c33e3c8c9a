//! Refuses, before any work, a command whose outputs would overwrite each other or one of its inputs.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use walkdir::{DirEntry, WalkDir};

use crate::corpus::{Source, fnc, is_known};
use crate::dataset;
use crate::system::files::{followed, partial, resolved, stdin_or};
use crate::system::folder::stored_files;
use crate::system::target::Target;

const STDOUT: &str = "standard output";

struct Output {
    option: &'static str,
    name: String,
    target: Target,
}

impl Output {
    fn check_apart(&self, input: &Target) -> Result<()> {
        let Self { option, name, target } = self;
        let is_stdout = *option == STDOUT;
        if input.reads(target) {
            ensure!(!is_stdout, "{STDOUT} goes to {name}, which is an input: redirect it to another file");
            bail!("{name} is an input, and would be lost: name another {option}");
        }
        // A job's log may lie in an input folder, as long as it is not read.
        let is_inside = input.contains(target) && (!is_stdout || is_known(&target.path));
        ensure!(!is_inside, "{name} is inside the input {}: put {option} elsewhere", input.path.display());
        Ok(())
    }
}

/// The files that a command reads and writes.
#[derive(Default)]
pub struct Paths {
    inputs: Vec<PathBuf>,
    outputs: Vec<Output>,
}

impl Paths {
    /// The inputs and the rejects file.
    pub fn source(self, source: &Source) -> Self {
        self.inputs(&source.paths).outputs("--rejects", &source.reading.rejects)
    }

    /// Files, and folders that are read whole. `-` is standard input, and FNC-1's stances bring their bodies.
    pub fn inputs(mut self, paths: impl IntoIterator<Item: AsRef<Path>>) -> Self {
        for path in paths {
            self.inputs.push(stdin_or(path.as_ref()).into());
            self.inputs.extend(fnc::bodies_beside(path.as_ref()));
        }
        self
    }

    /// Datasets and models. Only their own files count, because users keep results in these folders too.
    pub fn stored(self, folders: impl IntoIterator<Item: AsRef<Path>>) -> Self {
        self.inputs(folders.into_iter().flat_map(|folder| stored_files(folder.as_ref())))
    }

    /// What `--data` names: a dataset, or else labelled articles.
    pub fn data(self, data: Option<&Path>) -> Self {
        let is_dataset = data.is_some_and(|data| dataset::KIND.manifest_path(data).exists());
        if is_dataset { self.stored(data) } else { self.inputs(data) }
    }

    /// Files that are written in place.
    pub fn outputs(mut self, option: &'static str, paths: impl IntoIterator<Item: AsRef<Path>>) -> Self {
        let output = |path: &Path| Output { option, name: path.display().to_string(), target: Target::of(path) };
        self.outputs.extend(paths.into_iter().map(|path| output(path.as_ref())));
        self
    }

    /// Files that are written under a temporary name first.
    pub fn replaced(self, option: &'static str, paths: impl IntoIterator<Item: AsRef<Path>>) -> Self {
        let names = |path: &Path| [path.into(), partial(&followed(path))];
        self.outputs(option, paths.into_iter().flat_map(|path| names(path.as_ref())))
    }

    /// Standard output, if it goes to a file.
    pub fn stdout(self) -> Self {
        self.outputs(STDOUT, fs::canonicalize("/dev/stdout").ok().filter(|path| path.is_file()))
    }

    /// Refuses the outputs named so far if they lie in one of `folders`, which are replaced whole.
    pub fn outside<'a>(self, folders: impl IntoIterator<Item = &'a PathBuf>) -> Result<Self> {
        for folder in folders {
            let inside = self.outputs.iter().find(|output| output.target.path.starts_with(resolved(folder)));
            if let Some(Output { option, name, .. }) = inside {
                bail!("{name} would be lost with {}: name another {option}", folder.display());
            }
        }
        Ok(self)
    }

    pub fn check(self) -> Result<()> {
        if self.outputs.is_empty() {
            return Ok(());
        }
        let has_hard_links = self.outputs.iter().any(|output| output.target.has_hard_links());
        for input in self.inputs.iter().filter(|input| input.exists()) {
            // Within a folder, only a link can be a file that lies outside it.
            let is_shown =
                |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
            for entry in WalkDir::new(input).follow_links(true).into_iter().filter_entry(is_shown) {
                let path = match &entry {
                    Ok(entry) if entry.depth() == 0 || entry.path_is_symlink() || has_hard_links => Some(entry.path()),
                    Ok(_) => None,
                    // A broken link may lead to an output once that exists.
                    Err(error) => error.path(),
                };
                if let Some(target) = path.map(Target::of) {
                    self.outputs.iter().try_for_each(|output| output.check_apart(&target))?;
                }
            }
        }
        for (at, Output { option, name, target }) in self.outputs.iter().enumerate() {
            if let Some(other) =
                self.outputs[..at].iter().find(|other| other.option != *option && other.target.is(target))
            {
                bail!("{} and {option} both name {name}: give each its own file", other.option);
            }
        }
        Ok(())
    }
}
