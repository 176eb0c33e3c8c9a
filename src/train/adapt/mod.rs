//! `train --from`: adapts a trained model to marks or to a small corpus. docs/adapting.md describes it.

mod graph;
mod lines;
mod scale;

use anyhow::{Result, ensure};

use super::dev::Dev;
use super::{Outcome, Session, TrainOptions, claim};
use crate::config::{ClaimConfig, Config};
use crate::corpus::Article;
use crate::corpus::cleanse::Cleanser;
use crate::dataset::{self, Dataset, Origin, Training};
use crate::model::{Architecture, Scorer};
use crate::nn::tensors;
use crate::run::{
    About, Adapted, Detector, DetectorOptions, DevResult, FalseAlarms, Pretrained, Run, RunFiles, Start, WEIGHTS,
};
use crate::system::folder::check_outside;
use crate::system::interrupt;
use crate::system::progress::note;

/// The settings that the stored weights depend on, by how their keys begin.
const FIXED: &str = "tokenizer. vectors. model. features. xgb. svm. graph.width graph.rounds graph.without \
                     graph.multilingual graph.transformer claim.transformer claim.downloaded claim.layers claim.rank \
                     transformer.";
/// Fewer articles are too few to train on.
const FEWEST: usize = 10;

impl TrainOptions {
    /// With `--from`, a file of articles serves too.
    pub(super) fn dataset(&self) -> Result<Dataset> {
        if self.from.is_some() && !dataset::KIND.manifest_path(&self.data).exists() {
            return Dataset::of_file(&self.data);
        }
        ensure!(
            !self.data.is_file(),
            "{} is a file: make a dataset of it with `incong build-dataset`, or adapt the built-in detector to it with \
             --from built-in",
            self.data.display()
        );
        Dataset::open(&self.data)
    }

    pub(super) fn pretrained(&self, start: &Start, dataset: &Dataset) -> Result<Pretrained> {
        check_outside(&self.out, &Vec::from_iter(start.folder().map(Into::into)))?;
        start.open(self.kind.model, || claim::is_english(dataset))
    }

    /// Whether the weights are trained. Marks are the articles that a model does worst on. A network that is trained on
    /// those alone gets worse on the rest, so labelled articles are taken for marks unless dev can show otherwise.
    fn trains(&self, config: &Config, dataset: &Dataset, dev: &Dev) -> bool {
        match self.kind.model {
            Architecture::Graph => dataset.is_corpus() || dev.sets_thresholds() || config.adapt.train_on_labels,
            model => model == Architecture::Claim,
        }
    }

    /// The settings of `pretrained`, but for how it was trained, under those that the user gives.
    fn adapted_config(&self, dataset: &Dataset, start: &Start, pretrained: &Pretrained) -> Result<Config> {
        let earlier = pretrained.config.clone();
        let Config { train, adapt, claim, .. } = Config::defaults(&self.scopes(dataset));
        let claim = ClaimConfig { cache: claim.cache, ..earlier.claim.clone() };
        let config = self.config_over(Config { train, adapt, claim, ..earlier }, dataset)?;
        let mut changed = pretrained.config.differences(&config)?;
        changed.retain(|change| FIXED.split(' ').any(|key| change.starts_with(key)));
        ensure!(changed.is_empty(), "{} has {}: adapting it cannot change that", start.name(), changed.join("; "));
        Ok(config)
    }

    /// Makes a run with the files of `pretrained`, and with all that is learned without training.
    pub(super) fn create_adapted(
        &self,
        dataset: &Dataset,
        start: &Start,
        pretrained: &Pretrained,
    ) -> Result<(Run, Config)> {
        let (config, data) = (self.adapted_config(dataset, start, pretrained)?, self.data.display());
        self.check_out(&config.claim.cache)?;
        dataset.verify()?;
        ensure!(dataset.about().origin != Origin::Ids, "{data} holds token ids, and adapting needs text");
        let (training, trains) = (Training::open(dataset)?, self.trains(&config, dataset, &Dev::open(dataset)?));
        ensure!(
            trains || !(dataset.is_corpus() || config.adapt.train_on_labels),
            "{} holds {}, which can only be adapted to marks: to learn from {data}, train a new one",
            start.name(),
            self.kind.name()
        );
        let count = training.len();
        ensure!(!trains || count >= FEWEST, "{data} has {count} articles, and training on them needs {FEWEST}");

        let (mut cleansing, mut false_alarms) = (pretrained.cleansing.clone(), pretrained.false_alarms.clone());
        if self.kind.model == Architecture::Claim {
            claim::check_labelled(dataset)?;
        } else {
            let congruent = congruent(&training, dataset::MOST_IN_MEMORY);
            ensure!(!congruent.is_empty(), "{data} has no false alarm (label 0), so there is nothing to learn from it");
            let repeated = lines::repeated(&congruent, &Cleanser::new(cleansing.clone())?, config.adapt.repeats);
            cleansing.boilerplate.extend(repeated.into_iter().chain(dataset.cleansing()?.boilerplate));
            cleansing.boilerplate.sort_unstable();
            cleansing.boilerplate.dedup();
            if !trains {
                self.remember(&congruent, &mut false_alarms)?;
            }
        }
        let from = Some(Adapted { name: start.name(), checksum: pretrained.checksum.clone() });
        let files = RunFiles {
            config: &config,
            tokenizer: &pretrained.tokenizer,
            cleansing: &cleansing,
            false_alarms: &false_alarms,
            transformer: pretrained.transformer.as_ref(),
            related: None,
        };
        Ok((Run::create(&self.out, self.overwrite, About { from, ..self.about(dataset) }, files)?, config))
    }

    /// The model that is adapted, as `score` would open it.
    fn detector_before(&self) -> Result<Detector> {
        let run = self.from.as_ref().and_then(Start::folder);
        Ok(DetectorOptions::on(self.device).open(run)?.without_crawler_faults())
    }

    fn remember(&self, congruent: &[Article<&str>], false_alarms: &mut FalseAlarms) -> Result<()> {
        let detector = self.detector_before()?;
        for block in congruent.chunks(256) {
            interrupt::check()?;
            false_alarms.remember(block, &detector.predict(block)?);
        }
        let (marks, headlines, paragraphs) =
            (congruent.len(), false_alarms.headlines.len(), false_alarms.paragraphs.len());
        note(format!("false alarms: {marks}; headlines remembered: {headlines}; paragraphs remembered: {paragraphs}"));
        if false_alarms.is_empty() {
            note("warning: the model doubts none of these articles. If --claims flagged them, add --model claim");
        }
        Ok(())
    }
}

pub fn train(session: Session, dataset: &Dataset, pretrained: Pretrained) -> Result<Outcome> {
    let Session { options, run, config, .. } = session;
    if options.kind.model == Architecture::Claim {
        return claim::train(session, Some(pretrained));
    } else if options.trains(config, dataset, &session.dev) {
        return graph::train(session, !dataset.is_corpus(), pretrained);
    }
    let best = DevResult { step: 0, dev_auroc: None, ..pretrained.result };
    let weights = pretrained.weights.iter().map(|(name, weight)| (name.clone(), weight));
    tensors::write(&run.folder.join(WEIGHTS), &best, weights)?;
    Ok(Outcome { steps: 0, tokens: 0, seconds: 0.0, stopped_early: false, best })
}

/// At most so many of the indices below `count`, spread evenly.
fn spread(count: usize, most: usize) -> impl Iterator<Item = usize> {
    (0..count.min(most)).map(move |at| at * count / count.min(most))
}

/// The congruent articles of train, or `most` of them.
fn congruent<'a>(training: &'a Training, most: usize) -> Vec<Article<&'a str>> {
    let all = Vec::from_iter((0..training.len()).filter(|&at| !training.labelled(at).1.is_incongruent()));
    spread(all.len(), most).map(|at| training.labelled(all[at]).0).collect()
}
