//! Tells labelled data from a plain corpus, and which of its files are which split.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::corpus::{Source, fnc, is_authors_csv, npy};
use crate::dataset::{Origin, Split};
use crate::system::files::cannot_read;
use crate::system::progress::note;

pub struct Plan {
    pub origin: Origin,
    pub train: Source,
    /// Dev and test. One that is not given is split off from train.
    pub held_out: [Option<Source>; 2],
    /// The training split's paragraph set.
    pub paragraphs: Option<Source>,
}

/// The split that a word of the file's name says.
fn named_split(path: &Path) -> Option<Split> {
    let name = path.file_name()?.to_string_lossy().to_lowercase();
    let mut splits = name.split(|c: char| !c.is_alphabetic()).filter_map(|word| match word.trim_end_matches("set") {
        "train" | "training" => Some(Split::Train),
        "dev" | "val" | "valid" | "validation" => Some(Split::Dev),
        "test" => Some(Split::Test),
        _ => None,
    });
    splits.next().filter(|_| splits.next().is_none())
}

impl Plan {
    /// None for a plain corpus.
    pub fn find(source: &Source) -> Result<Option<Self>> {
        match &source.paths[..] {
            [folder] if folder.is_dir() => Self::in_folder(folder, source.strict).map(Some),
            paths if source.labelled || paths.iter().any(|path| is_authors_csv(path)) => {
                Self::of_files(paths.to_vec(), source.strict).map(Some)
            }
            _ => Ok(None),
        }
    }

    pub fn source(&self, split: Split) -> &Source {
        (split as usize).checked_sub(1).and_then(|at| self.held_out[at].as_ref()).unwrap_or(&self.train)
    }

    /// Says which files are which split.
    pub fn announce(&self) {
        let [dev, test] =
            self.held_out.each_ref().map(|s| s.as_ref().map_or("split off from train".into(), Source::names));
        note(format!("train: {}\ndev: {dev}\ntest: {test}", self.train.names()));
        self.paragraphs.iter().for_each(|source| note(format!("paragraphs of train: {}", source.names())));
    }

    /// The files keep their splits if a name says train.
    fn of_files(paths: Vec<PathBuf>, strict: bool) -> Result<Self> {
        let ids = paths.iter().any(|path| npy::is_matrix(path));
        let named = Vec::from_iter(paths.iter().map(|path| named_split(path)));
        let by_name = named.contains(&Some(Split::Train));
        if let Some(at) = named.iter().position(|split| by_name && split.is_none()) {
            bail!("the name {} says no split, though another does: put train, dev or test in it", paths[at].display());
        }
        let [train, dev, test] = Split::ALL.map(|split| {
            let own = paths
                .iter()
                .zip(&named)
                .filter(|(_, named)| named.filter(|_| by_name).unwrap_or(Split::Train) == split);
            Source { paths: own.map(|(path, _)| path.clone()).collect(), strict, labelled: true }
        });
        let held_out = [dev, test].map(|source| Some(source).filter(|source| !source.paths.is_empty()));
        Ok(Self { origin: if ids { Origin::Ids } else { Origin::Labelled }, train, held_out, paragraphs: None })
    }

    fn in_folder(folder: &Path, strict: bool) -> Result<Self> {
        let titles = |set: &Path, split: Split| set.join(split.file(&format!("{}_{}", split.name(), npy::PARTS[0])));
        let paragraphs = |path: PathBuf| path.exists().then(|| Source { paths: vec![path], strict, labelled: true });
        let whole = [folder.join("whole"), folder.into()].into_iter().find(|set| titles(set, Split::Train).exists());
        if let Some(whole) = whole {
            let paragraphs = paragraphs(titles(&folder.join("para"), Split::Train));
            return Ok(Self {
                paragraphs,
                ..Self::of_files(Split::ALL.map(|split| titles(&whole, split)).into(), strict)?
            });
        }
        let stances = ["train_stances", "competition_test_stances"];
        if stances.iter().chain(&["train_bodies"]).any(|name| fnc::find(folder, name).is_some()) {
            let find =
                |name| fnc::find(folder, name).with_context(|| format!("{} has no {name}.csv", folder.display()));
            return Self::of_files(stances.into_iter().map(find).collect::<Result<_>>()?, strict);
        }
        let entries = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut paths: Vec<PathBuf> = entries.with_context(|| cannot_read(folder))?;
        let hidden = |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        paths.retain(|path| path.is_file() && !hidden(path));
        paths.sort();
        let (paths, others): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| named_split(path).is_some());
        ensure!(
            paths.iter().any(|path| named_split(path) == Some(Split::Train)),
            "{} is a folder, and holds neither whole/train/train_title.npy, FNC-1's train_stances.csv, nor a labelled \
             file with train in its name: for a plain corpus, name the files of articles",
            folder.display()
        );
        others.iter().for_each(|path| note(format!("warning: {} is left out: its name says no split", path.display())));
        Ok(Self { paragraphs: paragraphs(folder.join("para/train.jsonl")), ..Self::of_files(paths, strict)? })
    }
}
