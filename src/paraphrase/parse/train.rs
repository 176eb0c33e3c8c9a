//! Trains a parser and its encoder on a treebank, and evaluates it on another.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use rand::RngExt;
use rayon::prelude::*;
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::clauses::Clauses;
use super::lemmas::Lemmatiser;
use super::network::{Network, OURS, Tagsets};
use super::{KIND, LEMMAS, Parser, WEIGHTS, headlinese};
use crate::config::TrainConfig;
use crate::corpus::Source as Files;
use crate::encoder::transformer::{CONFIG, Source, Splitter, TOKENIZER, TOKENIZER_CONFIG};
use crate::nn::{Backend, Builder, Device, Pass, StepOutput, Weights, tensors};
use crate::paraphrase::tree::conllu::read_treebank;
use crate::paraphrase::tree::{Sentence, Word};
use crate::system::files::{self, cannot_write, read_json, write_json};
use crate::system::folder::{check_outside, is_free, lock};
use crate::system::progress::note;
use crate::system::random::{Rng, permutation, rng};
use crate::text::Ragged;
use crate::train::{Checkpoint, Trainable, Trainer, advise_resume};

/// The learning rates of the encoder and of the layers above it.
const RATES: [f64; 2] = [3e-4, 2e-3];
const WARM_UP: f64 = 0.06;
/// A batch has `BATCH` subword pieces of the treebank, or fewer if an epoch would otherwise have under `LEAST_STEPS` steps.
const BATCH: usize = 512;
const LEAST_STEPS: usize = 6;
/// The default and the maximum number of epochs. A small treebank gets more than the default, so that training sees
/// `WORDS` words.
const EPOCHS: [usize; 2] = [4, 20];
const WORDS: usize = 200_000;
/// The probability that a training sentence is joined in its batch by a made-up headline.
const MADE_UP: f64 = 0.5;

pub struct ParserOptions {
    pub treebanks: Files,
    pub dev: Option<PathBuf>,
    pub out: PathBuf,
    pub overwrite: bool,
    pub resume: bool,
    pub encoder: String,
    pub epochs: Option<usize>,
    pub max_minutes: Option<f64>,
    pub seed: u64,
    pub device: Device,
}

/// The fractions of words, including punctuation, that are predicted correctly.
pub struct Accuracy {
    pub upos: f64,
    /// The attachment scores. UAS needs the right head, and LAS also needs the right relation, ignoring its subtype.
    pub unlabelled: f64,
    pub labelled: f64,
}

impl Trainable for Network {
    /// Sentences, each with the pieces of its words.
    type Batch = Vec<(Sentence, Ragged)>;

    fn weights(&self) -> &Weights {
        &self.weights
    }

    fn gradients(&self, batch: &Self::Batch, rng: Rng) -> Result<StepOutput> {
        let mut pass = Pass::training(&self.weights, rng);
        let loss = self.loss(&mut pass, &Vec::from_iter(batch.iter().map(|(sentence, pieces)| (sentence, pieces))));
        Ok(pass.finish(&loss, batch.iter().map(|(_, pieces)| pieces.values().len()).sum()))
    }

    fn learning_rate(&self, weight: &str, progress: f64) -> f64 {
        let factor = (0.02 + progress / WARM_UP).min((1.0 - progress) / (1.0 - WARM_UP)).min(1.0);
        factor * RATES[usize::from(weight.starts_with(OURS))]
    }
}

impl ParserOptions {
    pub fn train(&self) -> Result<Option<Accuracy>> {
        let (began, backend, Files { paths, reading }) = (Instant::now(), Backend::open(self.device)?, &self.treebanks);
        check_outside(
            &self.out,
            &Vec::from_iter(paths.iter().chain(&self.dev).cloned().chain([self.encoder.clone().into()])),
        )?;
        let staged = KIND.stage(&self.out, self.overwrite)?;
        let treebank = paths.iter().map(|path| read_treebank(path, reading)).collect::<Result<Vec<_>>>()?.concat();
        let dev = self.dev.as_ref().map(|path| read_treebank(path, reading)).transpose()?;
        let headlines: Vec<_> = treebank.par_iter().map(headlinese::headline).collect();
        let tagsets = Tagsets::of(treebank.iter().chain(&headlines)).with_context(|| self.treebanks.names())?;
        let clauses = Clauses::of(&headlines);
        let encoder = Source::find(&self.encoder)?;
        let words = treebank.iter().map(|sentence| sentence.words.len()).sum::<usize>();
        let epochs = self.epochs.unwrap_or((WORDS / words).clamp(EPOCHS[0], EPOCHS[1]));
        let about = json!({"encoder": self.encoder, "sentences": treebank.len(), "epochs": epochs, "seed": self.seed});

        // The parser's folder appears only when it is complete, so the checkpoint has a folder of its own beside it.
        let folder = files::resolved(&self.out).with_added_extension("checkpoint");
        let hash = treebank.iter().fold(0, |hash, sentence| xxh3_64_with_seed(sentence.to_string().as_bytes(), hash));
        let _alone = self.prepare(&folder, &json!([about, hash]))?;
        let fit = || {
            // The rest of the time is for storing and measuring the parser.
            let seconds = self.max_minutes.map(|minutes| 0.95 * 60.0 * minutes);
            let checkpoint = Checkpoint::read(&folder, seconds, seconds.is_some())?;
            let pretrained = || Ok(Builder::extending(backend, self.seed, &encoder.trainable_weights()?));
            let builder = checkpoint.builder_or(backend, pretrained)?;
            let network = Network::new(&encoder, tagsets, builder);
            let network = network.with_context(|| format!("cannot use the encoder {}", self.encoder))?;
            let (device, from) = (backend.name(), checkpoint.describe());
            note(format!("training a parser on {device}: {epochs} epochs of {} sentences{from}", treebank.len()));
            let (steps_an_epoch, sampler) =
                sampler(&treebank, &clauses, &network.tagsets, &network.splitter, self.seed);
            let (config, steps) = (&TrainConfig::default(), epochs as u64 * steps_an_epoch);
            let trainer = Trainer { folder: &folder, config, seed: self.seed, steps, began, validator: None };
            trainer.fit(&network, sampler, checkpoint).map_err(advise_resume)?;
            anyhow::Ok(network)
        };
        let network = fit().inspect_err(|_| _ = (!Checkpoint::exists(&folder)).then(|| fs::remove_dir_all(&folder)))?;

        let names = [CONFIG, TOKENIZER, TOKENIZER_CONFIG].into_iter().filter(|name| encoder.files.contains(name));
        names.clone().try_for_each(|name| files::copy(&encoder.folder.join(name), &staged.path().join(name)))?;
        let weights = network.weights.named().map(|(name, weight)| (name.into(), weight));
        tensors::write(&staged.path().join(WEIGHTS), &network.tagsets, weights)?;
        let lemmatiser = Lemmatiser::learn(&treebank);
        write_json(&staged.path().join(LEMMAS), &lemmatiser)?;
        staged.finish(about, names.chain([LEMMAS]).map(String::from))?;
        fs::remove_dir_all(&folder).with_context(|| cannot_write(&folder))?;
        dev.map(|dev| Accuracy::of(&Parser::new(network, lemmatiser), &dev)).transpose()
    }

    /// Creates the checkpoint's folder, or checks that an existing one may be resumed or replaced. Returns its lock.
    fn prepare(&self, folder: &Path, settings: &Value) -> Result<fs::File> {
        let (path, name) = (folder.join("parser-settings.json"), folder.display());
        ensure!(is_free(folder) || path.exists(), "{name} is in the way of the checkpoint: name another --out");
        fs::create_dir_all(folder).with_context(|| cannot_write(folder))?;
        let alone = lock(folder)?;
        if Checkpoint::exists(folder) && !self.overwrite {
            ensure!(
                self.resume,
                "{name} holds an unfinished parser: go on with --resume, or start again with --overwrite"
            );
            let is_same = read_json::<Value>(&path)? == *settings;
            ensure!(is_same, "{name} began with another treebank, --encoder, --epochs or --seed: give the same ones");
        } else {
            Checkpoint::discard(folder)?;
            write_json(&path, settings)?;
        }
        Ok(alone)
    }
}

/// Returns the number of steps in an epoch, and a function that gives the batch of any step.
fn sampler(
    treebank: &[Sentence],
    clauses: &Clauses,
    tagsets: &Tagsets,
    splitter: &Splitter,
    seed: u64,
) -> (u64, impl FnMut(u64) -> Vec<(Sentence, Ragged)> + Send) {
    let pieces = treebank.par_iter().map(|sentence| splitter.words(sentence.forms()).values().len()).sum::<usize>();
    let (count, steps) = (treebank.len(), pieces.div_ceil(BATCH).max(LEAST_STEPS).min(treebank.len()));
    let mut order = (u64::MAX, Vec::new());
    let batch = move |step: u64| {
        let (epoch, at) = (step / steps as u64, step as usize % steps);
        if order.0 != epoch {
            order = (epoch, permutation(count, &mut rng(seed, "order", epoch)));
        }
        let rng = &mut rng(seed, "parser", step);
        let draw = |&sentence: &usize| {
            let made_up = rng.random_bool(MADE_UP).then(|| clauses.headline(rng)).flatten();
            let made_up =
                made_up.filter(|headline| tagsets.cover(headline)).map(|headline| headlinese::recased(headline, rng));
            made_up.into_iter().chain([headlinese::draw(&treebank[sentence], rng)])
        };
        let split = |sentence: Sentence| {
            let pieces = splitter.words(sentence.forms());
            (sentence, pieces)
        };
        order.1[at * count / steps..(at + 1) * count / steps].iter().flat_map(draw).map(split).collect()
    };
    (steps as u64, batch)
}

impl Accuracy {
    fn of(parser: &Parser, treebank: &[Sentence]) -> Result<Self> {
        let mut parsed = treebank.to_vec();
        parser.parse(&mut parsed)?;
        let pairs = || parsed.iter().zip(treebank).flat_map(|(ours, right)| ours.words.iter().zip(&right.words));
        let share = |agree: fn(&Word, &Word) -> bool| {
            pairs().filter(|(a, b)| agree(a, b)).count() as f64 / pairs().count() as f64
        };
        Ok(Self {
            upos: share(|a, b| a.upos == b.upos),
            unlabelled: share(|a, b| a.head == b.head),
            labelled: share(|a, b| a.head == b.head && a.role() == b.role()),
        })
    }
}
