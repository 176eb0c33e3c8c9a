//! Fine-tunes a pretrained encoder on headlines and bodies: `incong train --model transformer`.

mod model;

use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use self::model::{Network, TransformerModel};
use super::claim::is_english;
use super::lora::{Lora, pin};
use super::trainer::Trainable;
use super::{Outcome, Session};
use crate::config::{TrainConfig, TransformerConfig};
use crate::dataset::{Batch, Batches, Dataset, Origin};
use crate::encoder::transformer::{Keep, Source};
use crate::model::transformer::{Features, Head, PairTexts};
use crate::nn::tensors::Stored;
use crate::nn::{Backend, Builder, Device, Pass, SharedWeights, StepOutput, Weights, to_vec};
use crate::optim::learning_rate;
use crate::system::random::Rng;

/// The default encoders, each with a commit, so that a result can be repeated and a cached copy needs no network.
const ENGLISH: [&str; 2] = ["sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"];
const MULTILINGUAL: [&str; 2] =
    ["sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"];

/// The batches that the head's start is fitted on, and the share of a budget in minutes after which none is begun.
const START_BATCHES: u64 = 4;
const START_SHARE: f64 = 0.1;
/// The articles of dev between two looks at the clock. The usual number can take longer than a short run has.
const DEV_BLOCK: usize = 16;

/// Finds the encoder for a new run, and pins it in `config`. A folder is given back, to be copied into the run.
pub fn choose_model(config: &mut TransformerConfig, dataset: &Dataset) -> Result<Option<Source>> {
    ensure!(
        dataset.about().origin != Origin::Ids,
        "this dataset holds token ids, and --model transformer needs text, which it splits with its own tokenizer: \
         build a dataset from the articles themselves, or train another model"
    );
    let source = if config.encoder.is_empty() {
        let [id, revision] = if is_english(dataset)? { ENGLISH } else { MULTILINGUAL };
        Source::on_hub(id, Some(revision))
            .context("cannot get the default encoder (--transformer takes a folder instead)")?
    } else {
        Source::find(&config.encoder)?
    };
    // A fault must show before a run is made, or an old one replaced.
    open(&source, config, Backend::open(Device::Cpu)?)?;
    Ok(pin(source, &mut config.downloaded))
}

fn open(source: &Source, config: &TransformerConfig, backend: Backend) -> Result<Lora> {
    let mut lora = Lora::new(source, &source.weights()?, config.layers, config.rank, backend.with_int8(config.int8))?;
    lora.lower.cut_at(config.tokens)?;
    Ok(lora)
}

/// Fits the head to what the untuned encoder makes of the first batches. `seconds` is the budget in time.
fn first_head(session: &Session, lora: &Lora, batches: &mut Batches, seconds: Option<f64>) -> Result<Stored> {
    let (mut similarities, mut labels) = (Vec::new(), Vec::new());
    let is_late = || seconds.is_some_and(|all| session.options.began.elapsed().as_secs_f64() > all * START_SHARE);
    for step in (0..START_BATCHES).take_while(|&step| step == 0 || !is_late()) {
        let batch = batches.batch(step);
        let texts = PairTexts::new(&batch.pairs, session.config.transformer.tokens);
        let found = lora.lower.encode(&texts.all(), usize::MAX, Keep::All, |states, pairs| {
            Features::new(&mut Pass::scoring(session.backend), &states, pairs.iter().copied()).similarities
        })?;
        // An example of several pairs is as similar as the least similar of them.
        let mut least = vec![[1.0f32; 2]; batch.labels.len()];
        for (&example, pair) in batch.examples.iter().zip(to_vec(&found).chunks(2)) {
            least[example] = [0, 1].map(|at| least[example][at].min(pair[at]));
        }
        similarities.extend(least);
        labels.extend(batch.labels.iter().map(|&label| label > 0.5));
    }
    Ok(Head::start(&similarities, &labels, lora.lower.width()))
}

struct FineTuning<'a> {
    model: &'a TransformerModel,
    weights: Weights,
    config: &'a TrainConfig,
}

impl<'a> Trainable for FineTuning<'a> {
    type Batch = Batch<'a>;

    fn weights(&self) -> &Weights {
        &self.weights
    }

    fn gradients(&self, batch: &Self::Batch, rng: Rng) -> Result<StepOutput> {
        self.model.gradients(batch, rng)
    }

    fn learning_rate(&self, weight: &str, progress: f64) -> f64 {
        learning_rate(self.config, weight, progress)
    }
}

pub fn train(mut session: Session) -> Result<Outcome> {
    let Session { options, run, config, training, backend, .. } = session;
    let mut batches = Batches::new(training, config, options.kind.ip);
    let checkpoint = session.begin(batches.steps_an_epoch())?;
    let lora = open(&run.pinned_source(&config.transformer.downloaded)?, &config.transformer, backend)?;
    let builder = checkpoint.builder_or(backend, || {
        Ok(Builder::extending(backend, config.seed, &first_head(&session, &lora, &mut batches, checkpoint.seconds)?))
    })?;
    let weights = checkpoint.check(Network::new(&lora, builder))?.head.weights;
    let model =
        Arc::new(TransformerModel { lora, weights: SharedWeights::of(&weights), config: config.transformer.clone() });

    session.dev.block = DEV_BLOCK;
    let validator = session.validator(options.kind.wrap(model.clone(), session.dev_batch_bytes()), Stored::new());
    let tuning = FineTuning { model: &model, weights, config: &config.train };
    session.fit(&tuning, |step| batches.batch(step), checkpoint, &validator)
}
