//! `incong paraphrase mine`

use std::io::{IsTerminal, stdout};
use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::options::{AlignerOptions, Headlines, Resources};
use crate::cli::print;
use crate::paraphrase::{extract, input};
use crate::report::paraphrases::classes as table;
use crate::system::escape;
use crate::system::files::{check_writable, deliver};
use crate::system::progress::note;

/// The number of classes that are printed when the full result goes to a file.
const SHOWN: usize = 20;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Jsonl,
    Table,
}

/// Find classes of templates that say the same thing, running each stage that the input still needs
#[derive(clap::Args)]
#[command(after_help = "Examples:
  incong paraphrase mine --parser parser clusters.tsv --out classes.jsonl
  incong paraphrase mine aligned.conllu --top 20 --format table")]
pub struct Arguments {
    /// Headlines as for clean, or CoNLL-U with `# cluster = NAME` comments
    #[arg(required = true)]
    clusters: Vec<PathBuf>,
    /// The file to write; the best classes are then shown as a table [default: standard output]
    #[arg(long, value_name = "FILE", value_parser = super::options::plain_file)]
    out: Option<PathBuf>,
    /// [default: table on a terminal, else jsonl]
    #[arg(long)]
    format: Option<Format>,
    /// Also write the classes to this file as a table
    #[arg(long, value_name = "FILE", value_parser = super::options::plain_file)]
    table_out: Option<PathBuf>,
    /// Only the best N classes
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// The fewest stories that must show a pair of templates
    #[arg(long, value_name = "N", default_value_t = 1)]
    min_support: usize,
    /// The least evidence of a pair. One story that is beyond doubt gives 0.8
    #[arg(long, value_name = "X", default_value_t = 0.05)]
    min_evidence: f64,
    /// The model that confirms a pair, by its Hugging Face id or its folder [default: the English one of --claims,
    /// a download of 378 MB]
    #[arg(long, value_name = "ID|DIR")]
    entailment_model: Option<String>,
    /// The probability with which each template must entail the other, for a pair that only one story shows
    #[arg(long, value_name = "P", default_value_t = 0.5, value_parser = probability)]
    min_entailment: f64,
    /// Judge a pair by the similarity of its words instead. It is faster, and finds fewer of those of one story
    #[arg(long, conflicts_with_all = ["entailment_model", "min_entailment"])]
    no_entailment: bool,
    /// Standard input is CoNLL-U
    #[arg(long)]
    conllu: bool,
    #[command(flatten)]
    scores: AlignerOptions,
    #[command(flatten)]
    resources: Resources,
    #[command(flatten)]
    headlines: Headlines,
}

fn probability(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number| (0.0..=1.0).contains(number)).ok_or("give a number from 0 to 1")
}

impl Arguments {
    pub fn run(self) -> Result<()> {
        let source = self.headlines.of(self.clusters);
        let paths = self.resources.paths().source(&source).inputs(&self.scores.weights).stored(&self.entailment_model);
        paths.replaced("--table-out", &self.table_out).replaced("--out", &self.out).stdout().check()?;
        self.table_out.iter().try_for_each(|path| check_writable(path))?;
        let models = self.resources.open()?;
        let aligner = self.scores.aligner(&models, self.resources.seed)?;
        let thresholds = extract::Thresholds {
            support: self.min_support,
            evidence: self.min_evidence,
            entailment: self.min_entailment,
        };
        let is_table =
            self.format.map_or(self.out.is_none() && stdout().is_terminal(), |format| format == Format::Table);
        let classes = deliver(self.out.as_deref(), |write| {
            let mut clusters = input::clusters(&source, self.conllu, &models.wordnet)?;
            clusters.retain(|cluster| cluster.headlines.len() > 1);
            ensure!(!clusters.is_empty(), "no cluster of {} has two different headlines", source.names());
            // It is opened first, so that a failed download wastes no parsing and aligning.
            let entailment =
                if self.no_entailment { None } else { self.resources.entailment(self.entailment_model.as_deref())? };
            models.parse(&mut clusters)?;
            aligner.align(clusters.iter_mut().filter(|cluster| !cluster.is_aligned()))?;
            let mut classes =
                extract::mine(&mut clusters, &models.encoder, &models.wordnet, entailment.as_ref(), thresholds)?;
            note(format!("found {} classes in {} clusters of two headlines or more", classes.len(), clusters.len()));
            if classes.is_empty() {
                note(
                    "mining needs English headlines that say one thing in several ways; a lower --min-evidence finds more",
                );
            }
            classes.truncate(self.top.unwrap_or(usize::MAX));
            if let Some(path) = &self.table_out {
                deliver(Some(path), |write| write(&(table(&classes) + "\n")))?;
            }
            if is_table {
                write(&(table(&classes) + "\n"))?;
            } else {
                classes.iter().try_for_each(|class| write(&escape::json(&(serde_json::to_string(class)? + "\n"))))?;
            }
            Ok(classes)
        })?;
        self.out.map_or(Ok(()), |_| print(&table(&classes[..classes.len().min(SHOWN)])))
    }
}
