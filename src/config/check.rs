//! The range of each setting.

use std::fmt::Display;
use std::ops::RangeInclusive;

use anyhow::{Result, ensure};

use super::{Config, Examples};

fn within<T: PartialOrd + Display>(key: &str, value: T, range: RangeInclusive<T>) -> Result<()> {
    ensure!(range.contains(&value), "{key} is {value}, but must be from {} to {}", range.start(), range.end());
    Ok(())
}

impl Config {
    /// Checks each value by itself.
    pub(super) fn check_ranges(&self) -> Result<()> {
        let Config {
            seed,
            cleanse,
            dataset,
            tokenizer,
            vectors,
            model,
            graph,
            transformer,
            claim,
            stance,
            features,
            xgb,
            svm,
            train,
            adapt,
            export,
            ..
        } = self;
        within("seed", *seed, 0..=i64::MAX as u64)?;
        ensure!(cleanse.repeats != 1, "cleanse.repeats is 1, which removes every line: use 2 or more, or 0 for off");
        for (key, size) in [("dataset.dev", dataset.dev), ("dataset.test", dataset.test)] {
            let valid = size > 0.0 && (size < 1.0 || size.fract() == 0.0);
            ensure!(valid, "{key} is {size}, but must be a share between 0 and 1 or a whole number of articles");
        }
        ensure!(!dataset.types.is_empty(), "dataset.types is empty; for swaps alone set dataset.swapped_headlines = 1");
        for &kind in &dataset.types {
            within("an entry of dataset.types", kind, 1..=4)?;
        }
        within("dataset.swapped_headlines", dataset.swapped_headlines, 0.0..=1.0)?;
        within("tokenizer.size", tokenizer.size, 2..=2_000_000)?;
        within("vectors.skipgram_epochs", vectors.skipgram_epochs, 1..=1000)?;
        within("vectors.epochs", vectors.epochs, 1..=1_000_000)?;
        within("vectors.batch", vectors.batch, 2..=8192)?;
        within("vectors.learning_rate", vectors.learning_rate, 0.0..=10.0)?;
        within("vectors.dropout", vectors.dropout, 0.0..=0.95)?;
        within("vectors.share", vectors.share, 0.0..=0.7)?;
        within("model.embedding", model.embedding, 1..=2048)?;
        within("model.embedding_scale", model.embedding_scale, 0.001..=100.0)?;
        within("model.bilinear_bound", model.bilinear_bound, 0.0..=100.0)?;
        within("model.word_hidden", model.word_hidden, 1..=2048)?;
        within("model.paragraph_hidden", model.paragraph_hidden, 1..=2048)?;
        within("model.dropout", model.dropout, 0.0..=0.95)?;
        within("model.chunk_tokens", model.chunk_tokens, 1..=100_000)?;
        for bias in model.memory {
            within("an entry of model.memory", bias, -10.0..=10.0)?;
        }
        within("model.filters", model.filters, 1..=2048)?;
        within("the number of model.widths", model.widths.len(), 1..=16)?;
        for &width in &model.widths {
            within("an entry of model.widths", width, 1..=31)?;
        }
        within("graph.width", graph.width, 16..=512)?;
        ensure!(graph.width % 16 == 0, "graph.width is {}, but must be a multiple of 16", graph.width);
        within("graph.rounds", graph.rounds, 0..=16)?;
        within("graph.swapped_headlines", graph.swapped_headlines, 0.0..=1.0)?;
        within("graph.similar_donors", graph.similar_donors, 0.0..=1.0)?;
        within("graph.whole_categories", graph.whole_categories, 0.0..=1.0)?;
        within("graph.held_out_steps", graph.held_out_steps, 0.05..=1.0)?;
        within("graph.hidden_language", graph.hidden_language, 0.0..=1.0)?;
        within("graph.hidden_words", graph.hidden_words, 0.0..=1.0)?;
        within("graph.hard_implants", graph.hard_implants, 0.0..=1.0)?;
        within("graph.crawler_habits", graph.crawler_habits, 0.0..=1.0)?;
        within("graph.transformer_share", graph.transformer_share, 0.01..=0.9)?;
        within("transformer.tokens", transformer.tokens, 16..=8192)?;
        within("transformer.layers", transformer.layers, 1..=64)?;
        within("transformer.rank", transformer.rank, 1..=256)?;
        within("transformer.dropout", transformer.dropout, 0.0..=0.95)?;
        within("claim.layers", claim.layers, 1..=64)?;
        within("claim.rank", claim.rank, 1..=256)?;
        within("claim.dropout", claim.dropout, 0.0..=0.95)?;
        within("claim.window_bytes", claim.window_bytes, 50..=10_000)?;
        within("claim.other_windows", claim.other_windows, 0.0..=1.0)?;
        within("claim.backs_below", claim.backs_below, -30.0..=30.0)?;
        within("claim.cache_gigabytes", claim.cache_gigabytes, 0.0..=1e6)?;
        within("stance.unrelated_from", stance.unrelated_from, 0.0..=1.0)?;
        within("stance.unrelated_share", stance.unrelated_share, 0.01..=0.9)?;
        within("train.weight_decay", train.weight_decay, 0.0..=1.0)?;
        within("features.max_rows", features.max_rows, 16..=100_000_000)?;
        within("xgb.depth", xgb.depth, 1..=20)?;
        within("xgb.eta", xgb.eta, 0.0001..=1.0)?;
        within("xgb.column_sample", xgb.column_sample, 0.01..=1.0)?;
        within("xgb.rounds", xgb.rounds, 1..=100_000)?;
        within("the number of svm.kernels", svm.kernels.len(), 1..=2)?;
        within("the number of svm.costs", svm.costs.len(), 1..=32)?;
        for &cost in &svm.costs {
            within("an entry of svm.costs", cost, 1e-6..=1e6)?;
        }
        within("svm.fourier_features", svm.fourier_features, 1..=16_384)?;
        within("adapt.counts", adapt.counts, 0.0..=1.0)?;
        ensure!(adapt.repeats != 1, "adapt.repeats is 1, which removes every line: use 2 or more, or 0 for off");
        within("export.words", export.words, 5..=2_000_000)?;
        within("export.headline_tokens", export.headline_tokens, 2..=100_000)?;
        within("export.body_tokens", export.body_tokens, 3..=100_000)?;
        within("export.paragraph_tokens", export.paragraph_tokens, 3..=100_000)?;
        within("train.batch", train.batch, 2..=8192)?;
        within("train.paragraphs", train.paragraphs, 1..=10_000)?;
        within("train.negatives", train.negatives, 0..=8191)?;
        within("train.body_tokens", train.body_tokens, 1..=1_000_000)?;
        within("train.learning_rate", train.learning_rate, 0.0..=10.0)?;
        within("train.embedding_rate", train.embedding_rate, 0.0..=1000.0)?;
        within("train.clip_norm", train.clip_norm, 0.001..=1e9)?;
        within("train.epochs", train.epochs, 1..=1_000_000)?;
        within("train.max_minutes", train.max_minutes, 0.0..=1e7)?;
        within("train.dev_passes", train.dev_passes, 1..=1_000_000)?;
        within("train.dev_examples", train.dev_examples, 16..=100_000_000)?;
        within("train.checkpoint_seconds", train.checkpoint_seconds, 0.0..=1e9)
    }

    /// Checks that the settings can train a model under IP.
    pub fn check_for_ip(&self) -> Result<()> {
        ensure!(
            self.train.examples == Examples::Stored || self.train.negatives > 0,
            "train.negatives is 0, so fresh IP batches would hold no incongruent pair: \
             raise it, or set train.examples = \"stored\""
        );
        Ok(())
    }
}
