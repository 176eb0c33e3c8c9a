//! Trains a parser on a treebank, encoder and all, and measures it on another.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::network::{Network, OURS, Tagsets};
use super::{KIND, Parser, WEIGHTS, headlinese};
use crate::config::Clip;
use crate::corpus::Source as Files;
use crate::encoder::transformer::{CONFIG, Source, TOKENIZER};
use crate::nn::{Backend, Builder, Device, Pass, read_every, tensors};
use crate::optim::Adam;
use crate::paraphrase::tree::conllu::read_treebank;
use crate::paraphrase::tree::{Sentence, Word};
use crate::system::folder::check_outside;
use crate::system::progress::{Progress, left, note};
use crate::system::random::{Rng, rng};
use crate::system::{batches, files, interrupt};

/// Of the encoder, and of the weights above it.
const RATES: [f64; 2] = [3e-4, 2e-3];
const WARM_UP: f64 = 0.06;
/// Pieces in a step, unless an epoch would then have fewer steps than this.
const BATCH: usize = 512;
const LEAST_STEPS: usize = 6;
/// The usual epochs; and the most, for a treebank too small to show this many words in them.
const EPOCHS: [usize; 2] = [4, 20];
const WORDS: usize = 200_000;

pub struct Job {
    pub treebanks: Files,
    pub dev: Option<PathBuf>,
    pub out: PathBuf,
    pub overwrite: bool,
    pub encoder: String,
    pub epochs: Option<usize>,
    pub max_minutes: Option<f64>,
    pub seed: u64,
    pub device: Device,
}

/// The shares of the words, marks included, that are right.
pub struct Accuracy {
    pub upos: f64,
    /// In their head; and in their head and their relation less its subtype.
    pub unlabelled: f64,
    pub labelled: f64,
}

impl Job {
    pub fn train(&self) -> Result<Option<Accuracy>> {
        let (began, backend, Files { paths, reading }) = (Instant::now(), Backend::open(self.device)?, &self.treebanks);
        check_outside(&self.out, &Vec::from_iter(paths.iter().chain(&self.dev).cloned()))?;
        let staged = KIND.stage(&self.out, self.overwrite)?;
        let treebank = paths.iter().map(|path| read_treebank(path, reading)).collect::<Result<Vec<_>>>()?.concat();
        let dev = self.dev.as_ref().map(|path| read_treebank(path, reading)).transpose()?;
        let headlines: Vec<_> = treebank.par_iter().map(headlinese::headline).collect();
        let tagsets = Tagsets::of(treebank.iter().chain(&headlines)).with_context(|| self.treebanks.names())?;
        let encoder = Source::find(&self.encoder)?;
        let network = Network::new(&encoder, tagsets, Builder::extending(backend, self.seed, &encoder.weights()?));
        let network = network.with_context(|| format!("cannot use the encoder {}", self.encoder))?;

        let words = treebank.iter().map(|sentence| sentence.words.len()).sum::<usize>();
        let epochs = self.epochs.unwrap_or((WORDS / words).clamp(EPOCHS[0], EPOCHS[1]));
        note(format!("training a parser on {}: {epochs} epochs of {} sentences", backend.name(), treebank.len()));
        self.fit(&network, &treebank, epochs, began)?;

        [CONFIG, TOKENIZER]
            .iter()
            .try_for_each(|name| files::copy(&encoder.folder.join(name), &staged.path().join(name)))?;
        let weights = network.weights.named().map(|(name, weight)| (name.into(), weight));
        tensors::write(&staged.path().join(WEIGHTS), &network.tagsets, weights)?;
        let about = serde_json::json!({"encoder": self.encoder, "sentences": treebank.len(), "epochs": epochs, "seed": self.seed});
        staged.finish(about, [CONFIG, TOKENIZER].map(String::from))?;
        dev.map(|dev| Accuracy::of(&Parser(network), &dev)).transpose()
    }

    fn fit(&self, network: &Network, treebank: &[Sentence], epochs: usize, began: Instant) -> Result<()> {
        let (mut adam, mut bar, mut step) = (Adam::new(&network.weights), Progress::bar(), 0);
        let (splitter, mut recent) = (&network.splitter, None);
        for epoch in 0..epochs {
            let rng = &mut rng(self.seed, "parser", epoch as u64);
            let drawn = Vec::from_iter(treebank.iter().map(|sentence| headlinese::draw(sentence, rng)));
            let pieces: Vec<_> = drawn.par_iter().map(|sentence| splitter.words(sentence.forms())).collect();
            let (mut inputs, size) =
                (Vec::from_iter(drawn.iter().zip(&pieces)), |input: &(_, &crate::text::Ragged)| input.1.values().len());
            inputs.shuffle(rng);

            let full = BATCH.min(inputs.iter().map(size).sum::<usize>() / LEAST_STEPS);
            let mut steps = Vec::from_iter(batches(&inputs, full, size).map(<[_]>::to_vec));
            steps.iter_mut().for_each(|batch| batch.sort_by_key(size));
            for (at, batch) in steps.iter().enumerate() {
                interrupt::check()?;
                let seconds = began.elapsed().as_secs_f64();
                let by_time = self.max_minutes.map_or(0.0, |minutes| seconds / (0.95 * 60.0 * minutes));
                let done = by_time.max((epoch as f64 + (at as f64 + 0.5) / steps.len() as f64) / epochs as f64);
                if done >= 1.0 {
                    ensure!(step > 0, "--max-minutes left no time for training");
                    return Ok(());
                }
                let mut pass = Pass::training(&network.weights, Rng::from_rng(rng));
                let loss = network.loss(&mut pass, batch);
                let factor = (done / WARM_UP).min((1.0 - done) / (1.0 - WARM_UP));
                let rate = |name: &str| factor * RATES[usize::from(name.starts_with(OURS))];
                adam.update_by_name(&network.weights, &pass.backward(&loss), step, rate, (Clip::Global, 1.0));
                if step % read_every(&loss) == 0 {
                    let value = loss.double_value(&[]);
                    ensure!(value.is_finite(), "training has diverged, at step {step}");
                    let recent = recent.insert(recent.map_or(value, |recent| 0.98 * recent + 0.02 * value));
                    bar.show(
                        done,
                        format!("epoch {}, loss {recent:.3}, {}", epoch + 1, left(seconds * (1.0 - done) / done)),
                    );
                }
                step += 1;
            }
        }
        Ok(())
    }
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
