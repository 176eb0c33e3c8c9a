//! What cleansing removed, and the paper's Table 1 for a new dataset.

use super::table;
use crate::corpus::cleanse::Rule;
use crate::dataset::{Lengths, Origin, SetSummary, Summary};

const RULES: [(Rule, &str); 8] = [
    (Rule::Byline, "bylines"),
    (Rule::Caption, "captions"),
    (Rule::Footer, "footers"),
    (Rule::Advertisement, "advertisements"),
    (Rule::RepeatedLine, "lines repeated across articles"),
    (Rule::Echo, "lines repeated within an article"),
    (Rule::Duplicate, "duplicate articles"),
    (Rule::Empty, "articles left empty"),
];

pub fn describe(origin: Origin, summary: &Summary) -> String {
    let Summary { articles_read, records_skipped, articles_kept, different_words, .. } = summary;
    let removed = RULES.map(|(rule, name)| {
        let removed = summary.removed.get(&rule).copied().unwrap_or_default();
        vec![name.into(), removed.articles.to_string(), removed.paragraphs.to_string(), removed.tokens.to_string()]
    });
    let columns = [
        "Dataset",
        "Train",
        "Dev",
        "Test",
        "Headline tokens",
        "chunks",
        "tokens/chunk",
        "Body tokens",
        "chunks",
        "tokens/chunk",
    ];
    let types = Vec::from_iter(summary.types.iter().map(|(fault, count)| format!("{} {count}", fault.name())));
    let cleansed = match origin {
        Origin::Built => table(&["Removed", "Articles", "Paragraphs", "Tokens"], 1, removed),
        _ => "They came with labels, and are stored as they came.".into(),
    };
    let sets = [("whole", &summary.whole), ("paragraph", &summary.paragraph)];
    let sets = sets.into_iter().filter(|(_, set)| set.samples[0] > 0).map(|(name, set)| row(name, set));
    format!(
        "Read {articles_read} articles, skipped {records_skipped} bad records, and kept {articles_kept} articles.\n\n\
         {cleansed}\n\nSamples, and their average lengths in words (the paper's Table 1):\n\n{}\n\n\
         Whole articles by type: {}.\nDifferent words in train: {different_words}.",
        table(&columns, 1, sets),
        types.join(", "),
    )
}

fn row(name: &str, set: &SetSummary) -> Vec<String> {
    let samples: u64 = set.samples.iter().sum();
    let averages = |&Lengths { tokens, chunks }| {
        [(tokens, samples), (chunks, samples), (tokens, chunks)]
            .map(|(sum, count)| format!("{:.2}", sum as f64 / count as f64))
    };
    let counts = set.samples.map(|count| count.to_string());
    [name.to_string()].into_iter().chain(counts).chain(averages(&set.headline)).chain(averages(&set.body)).collect()
}
