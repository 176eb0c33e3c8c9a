//! Every setting, typed, with its default: the best recipe that we know. docs/config.md explains each.

mod check;
mod layers;

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub use layers::Layers;

/// Declares a table of settings that rejects unknown keys, with each default beside its key.
macro_rules! settings {
    ($(#[$doc:meta])* $name:ident { $($(#[$key_doc:meta])* $key:ident: $kind:ty = $default:expr,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct $name { $($(#[$key_doc])* pub $key: $kind,)* }

        impl Default for $name {
            fn default() -> Self {
                Self { $($key: $default,)* }
            }
        }
    };
}

settings! {
    /// One recipe, for `build-dataset` and `train` alike.
    Config {
        seed: u64 = 1,
        cleanse: CleanseConfig = CleanseConfig::default(),
        dataset: DatasetConfig = DatasetConfig::default(),
        tokenizer: TokenizerConfig = TokenizerConfig::default(),
        vectors: VectorsConfig = VectorsConfig::default(),
        model: ModelConfig = ModelConfig::default(),
        graph: GraphConfig = GraphConfig::default(),
        transformer: TransformerConfig = TransformerConfig::default(),
        claim: ClaimConfig = ClaimConfig::default(),
        stance: StanceConfig = StanceConfig::default(),
        features: FeaturesConfig = FeaturesConfig::default(),
        xgb: XgbConfig = XgbConfig::default(),
        svm: SvmConfig = SvmConfig::default(),
        train: TrainConfig = TrainConfig::default(),
        adapt: AdaptConfig = AdaptConfig::default(),
        export: ExportConfig = ExportConfig::default(),
        /// A file's `[for.SCOPE]` tables are read here to be checked. A resolved config has none.
        #[serde(skip_serializing)]
        r#for: BTreeMap<Scope, Config> = BTreeMap::new(),
    }
}

/// Where the defaults differ from those below.
const SCOPED_DEFAULTS: &str = r#"
[for]
labelled = { dataset.dev = 0.1 }
ids = { tokenizer.kind = "word", tokenizer.size = 300_000 }
hre = { vectors.start = "skipgram", model.paragraph_hidden = 256 }
rde = { model.memory = [5.0, 8.0], for.ip.model.memory = [4.0, 6.0] }
[for.whole.for.cde]
model = { start = "contrast", embedding = 32, filters = 192, widths = [25], dropout = 0.0 }
train = { learning_rate = 0.003, embedding_rate = 4.0, negatives = 4 }
[for.whole.for.rde]
model = { start = "contrast", embedding = 40, word_hidden = 168, unit = false, dropout = 0.0 }
train = { batch = 32, learning_rate = 0.0002, negatives = 8 }
[for.whole.for.ahde]
model = { start = "contrast", embedding = 40, word_hidden = 40, paragraph_hidden = 168, memory = [3.0, 4.0], unit = false, dropout = 0.05 }
train = { learning_rate = 0.002, embedding_rate = 1.0, negatives = 8 }
[for.whole.for.hre]
vectors.start = "random"
model = { start = "contrast", embedding = 40, paragraph_hidden = 168, unit = false, dropout = 0.05 }
train = { learning_rate = 0.002, embedding_rate = 1.0, negatives = 8 }
[for.ahde.for.ip]
vectors = { steps = 700, share = 0.2 }
model = { unit = false, memory = [1.0, 5.0], dropout = 0.1 }
train = { learning_rate = 0.003, embedding_rate = 2.0 }
[for.graph]
vectors = { steps = 3000, epochs = 100, share = 0.3 }
train = { batch = 32, learning_rate = 0.003, embedding_rate = 1.0, epochs = 30, dev_passes = 2, patience = 0 }
[for.transformer]
tokenizer.size = 2
train = { batch = 8, paragraphs = 1, negatives = 0, learning_rate = 0.001, embedding_rate = 5.0, weight_decay = 0.01, epochs = 2, dev_passes = 2, dev_examples = 1000, patience = 0 }
for.ip = { train.negatives = 1, for.labelled.train.negatives = 0 }
[for.claim]
tokenizer.size = 2
train = { batch = 16, learning_rate = 0.001, embedding_rate = 0.2, weight_decay = 0.01, epochs = 2, dev_passes = 2, patience = 0 }
[for.stance]
tokenizer.size = 2
train = { batch = 16, learning_rate = 0.001, embedding_rate = 1.0, weight_decay = 0.01, epochs = 2, dev_passes = 2, dev_examples = 10_000, patience = 0 }
[for.adapt]
for.graph.train = { learning_rate = 0.0001, epochs = 10 }
for.claim.train = { learning_rate = 0.0003 }
[for.xgb]
vectors = { start = "skipgram", steps = 0 }
model.embedding = 300
train = { epochs = 2, negatives = 0 }
for.ip.train.negatives = 1
for.labelled = { model.embedding = 100, xgb.depth = 4, xgb.column_sample = 0.1 }
[for.svm]
vectors = { start = "skipgram", steps = 0 }
model.embedding = 300
train = { epochs = 2, negatives = 0 }
for.ip.train.negatives = 1
"#;

settings! {
    /// Which text is not part of the story.
    CleanseConfig {
        bylines: bool = true,
        captions: bool = true,
        footers: bool = true,
        duplicates: bool = true,
        advertisements: bool = true,
        /// A line in this many articles is boilerplate; 0 keeps them all.
        repeats: usize = 3,
        ad_phrases: Vec<String> = Vec::new(),
        ad_files: Vec<PathBuf> = Vec::new(),
    }
}

settings! {
    /// How articles are split and made incongruent.
    DatasetConfig {
        /// A share of the articles if under 1, else a count.
        dev: f64 = 0.05,
        test: f64 = 0.05,
        /// The paper's implant types to draw from.
        types: Vec<u8> = vec![1, 2, 3, 4],
        /// The share of incongruent examples that get a swapped headline in place of an implant.
        swapped_headlines: f64 = 0.0,
        implant: Placement = Placement::Replace,
        donors: DonorChoice = DonorChoice::Random,
        too_short: TooShort = TooShort::Swap,
    }
}

settings! {
    /// The run's vocabulary.
    TokenizerConfig {
        kind: TokenKind = TokenKind::Subword,
        size: usize = 30_000,
        min_count: u64 = 2,
    }
}

settings! {
    /// The token vectors that embeddings start from, and that features sum.
    VectorsConfig {
        start: VectorStart = VectorStart::Random,
        /// Replaces `start` unless empty.
        file: PathBuf = PathBuf::new(),
        /// A sentence encoder's Hugging Face id or folder. Unless empty, it replaces `start` for words in Latin letters.
        transformer: String = String::new(),
        skipgram_epochs: u64 = 5,
        /// Steps as static vectors, from that start.
        steps: u64 = 1500,
        /// The most times that they meet an article, on average: a small corpus would be learned by heart.
        epochs: usize = 40,
        batch: usize = 1024,
        learning_rate: f64 = 0.06,
        /// The share of a text's tokens that a step leaves out.
        dropout: f64 = 0.4,
        /// The most of a budget in minutes that they take.
        share: f64 = 0.35,
    }
}

settings! {
    /// Sizes and starting weights of the network.
    ModelConfig {
        embedding: usize = 256,
        /// The root mean square of the embeddings before training.
        embedding_scale: f64 = 0.5,
        word_hidden: usize = 256,
        /// Units in each direction.
        paragraph_hidden: usize = 128,
        /// CDE's filters of each width.
        filters: usize = 512,
        widths: Vec<usize> = vec![1, 3],
        attention: Energy = Energy::Additive,
        /// Whether encodings are centred and brought to one length before they are compared.
        unit: bool = true,
        dropout: f64 = 0.15,
        /// A longer headline is cut; a longer chunk goes on as the next chunk.
        chunk_tokens: usize = 200,
        /// Unless 0, a body is cut to this many chunks, and each of them at `chunk_tokens`.
        max_chunks: usize = 0,
        start: Start = Start::Matching,
        /// Under a random start, the bilinear matrix is uniform within this bound; if 0, within 1 / sqrt(its width).
        bilinear_bound: f64 = 0.0,
        /// The range of the word GRU's update-gate biases under that start. A unit remembers about e^bias tokens.
        memory: [f64; 2] = [4.0, 6.0],
    }
}

settings! {
    /// The graph model, and the examples that it is trained on.
    GraphConfig {
        width: usize = 64,
        rounds: usize = 3,
        without: Vec<Channel> = Vec::new(),
        /// The share of incongruent examples that get another headline in place of an implant.
        swapped_headlines: f64 = 0.3,
        /// The share of donors that are of the target's category.
        similar_donors: f64 = 0.3,
        /// The share of categories that are dealt into the folds whole, and so stand for an unseen domain.
        whole_categories: f64 = 0.0,
        /// Whether the articles with no category are all in the held-out fold, as one more such domain.
        hold_out_uncategorised: bool = false,
        /// The share of steps on the fold that the vectors have not met.
        held_out_steps: f64 = 0.7,
        /// Whether vectors are trained on each half of the folds, so that every fold has out-of-fold vectors.
        cross_fit: bool = false,
        /// Whether Latin and other scripts are counted apart, and an unknown language is read without counts or vectors.
        multilingual: bool = false,
        /// The share of steps that read their articles as an unknown language.
        hidden_language: f64 = 0.0,
        /// The share of the other steps in which some words are unknown, as a new domain's are.
        hidden_words: f64 = 0.0,
        /// The share of implants that are of one paragraph or at the end, which are the hardest to find.
        hard_implants: f64 = 0.0,
        /// The share of examples whose body repeats the headline, and of those with a site's name in the headline.
        crawler_habits: f64 = 0.0,
        /// A sentence encoder's Hugging Face id or folder; none if empty.
        transformer: String = String::new(),
        /// The most of a budget in minutes that encoding takes.
        transformer_share: f64 = 0.5,
    }
}

settings! {
    /// The fine-tuned transformer.
    TransformerConfig {
        /// A pretrained encoder's Hugging Face id or folder; if empty, the default for the dataset's language.
        encoder: String = String::new(),
        /// Training sets this to the id and the revision that it downloaded. A folder is copied into the run instead.
        downloaded: String = String::new(),
        /// The most tokens of a headline and a body together.
        tokens: usize = 512,
        /// The top layers that get adapters.
        layers: usize = 6,
        rank: usize = 16,
        dropout: f64 = 0.05,
        /// Whether training multiplies the frozen weights as bytes on the CPU.
        int8: bool = true,
    }
}

settings! {
    /// The claim checker.
    ClaimConfig {
        /// An entailment model's Hugging Face id or folder; if empty, the default for the dataset's language.
        transformer: String = String::new(),
        /// Training sets this to the id and the revision that it downloaded. A folder is copied into the run instead.
        downloaded: String = String::new(),
        /// The top layers that get adapters.
        layers: usize = 6,
        rank: usize = 16,
        dropout: f64 = 0.05,
        /// The text that a claim is read against at a time.
        window_bytes: usize = 900,
        /// The share of articles that also give an example of a window that does not back the headline.
        other_windows: f64 = 0.2,
        /// The log-odds under which another window clears a headline.
        backs_below: f64 = -1.5,
        /// Whether the frozen weights are multiplied as bytes on the CPU.
        int8: bool = true,
        /// Where the frozen layers' outputs are kept, for later runs too; if empty, in the run until it ends.
        cache: PathBuf = PathBuf::new(),
        cache_gigabytes: f64 = 10.0,
    }
}

settings! {
    /// The stance model. It is tuned as the claim checker is, and takes those settings from `[claim]`.
    StanceConfig {
        /// A run that tells related pairs from unrelated ones, as the first stage; none if empty.
        related: PathBuf = PathBuf::new(),
        /// The first stage's score from which a pair is unrelated without being read.
        unrelated_from: f64 = 0.99,
        /// The share of the training pairs that are unrelated.
        unrelated_share: f64 = 0.15,
    }
}

settings! {
    /// What XGB and SVM learn from.
    FeaturesConfig {
        /// Whether our own columns follow Talos's.
        extra: bool = true,
        /// What `paraphrase mine` wrote, for more columns; none if empty.
        paraphrases: PathBuf = PathBuf::new(),
        /// Bounds memory: more are sampled.
        max_rows: usize = 150_000,
    }
}

settings! {
    /// The trees, by default as Talos grew them.
    XgbConfig {
        depth: usize = 6,
        eta: f64 = 0.1,
        column_sample: f64 = 0.6,
        rounds: usize = 500,
    }
}

settings! {
    /// The machines among which dev chooses.
    SvmConfig {
        kernels: Vec<Kernel> = vec![Kernel::Linear, Kernel::Rbf],
        costs: Vec<f64> = vec![0.001, 0.01, 0.1],
        fourier_features: usize = 1024,
    }
}

settings! {
    /// The size of the exported dictionary, and the widths of the .npy matrices.
    ExportConfig {
        words: usize = 253_067,
        headline_tokens: usize = 49,
        body_tokens: usize = 2000,
        paragraph_tokens: usize = 170,
    }
}

settings! {
    /// Batches, the optimiser and the budget.
    TrainConfig {
        /// Articles a step.
        batch: usize = 64,
        examples: Examples = Examples::Fresh,
        /// Paragraphs drawn from each article of a fresh IP batch.
        paragraphs: usize = 3,
        /// Other headlines of its batch that each fresh body is also scored against.
        negatives: usize = 24,
        /// Training reads this much of a body, which bounds a step's memory. Scoring reads it all.
        body_tokens: usize = 4096,
        learning_rate: f64 = 0.0005,
        /// The factor on the learning rate for the embeddings, each of which is seldom read.
        embedding_rate: f64 = 15.0,
        schedule: Schedule = Schedule::Linear,
        /// Each step takes this times its learning rate off every weight but the embeddings.
        weight_decay: f64 = 0.0,
        clip_norm: f64 = 1.0,
        clip: Clip = Clip::Global,
        epochs: u64 = 10,
        /// Replaces `epochs` unless 0.
        steps: u64 = 0,
        /// No limit if 0.
        max_minutes: f64 = 0.0,
        /// Passes over dev, evenly spread over the budget.
        dev_passes: u64 = 10,
        dev_examples: usize = 4000,
        /// Stop after this many dev passes with no gain; 0 never stops early.
        patience: u64 = 4,
        checkpoint_seconds: f64 = 120.0,
    }
}

settings! {
    /// What `train --from` learns.
    AdaptConfig {
        /// A line in this many congruent articles is set aside from now on; 0 keeps them all.
        repeats: usize = 3,
        /// The weight of the new articles in the graph model's word counts.
        counts: f64 = 0.5,
        /// Whether the graph model is trained on labelled articles even with no large dev split. They are else marks.
        train_on_labels: bool = false,
    }
}

/// Declares a choice that is written in lower case.
macro_rules! choice {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        #[serde(rename_all = "lowercase")]
        pub enum $name { $($(#[$variant_doc])* $variant,)* }
    };
}

choice! {
    /// Whether an implant lengthens the article, as in the paper, or takes the place of its paragraphs.
    Placement { Insert, Replace, }
}

choice! {
    /// Where donors come from.
    DonorChoice { Random, Similar, Script, }
}

choice! {
    /// What becomes of an article that can take no implant: a swapped headline, or no example.
    TooShort { Swap, Skip, }
}

choice! {
    /// What a token is.
    TokenKind { Word, Subword, }
}

choice! {
    /// The weights before training.
    Start {
        /// Orthogonal recurrent weights, the rest random: the paper.
        Random,
        /// Weights under which the network already compares the averages of two texts' embeddings.
        Matching,
        /// Weights under which it also compares each part of a body with the text before it.
        Contrast,
    }
}

choice! {
    /// Whether training reads the dataset's examples or draws new ones each time it meets an article.
    Examples { Stored, Fresh, }
}

choice! {
    /// How the learning rate moves over the budget.
    Schedule { Constant, Linear, }
}

choice! {
    /// What a `[for.SCOPE]` table applies to: a model, IP, imported labels, token ids, `train --from`, or a
    /// built dataset read without IP.
    Scope { Svm, Xgb, Cde, Rde, Ahde, Hre, Transformer, Graph, Claim, Stance, Ip, Labelled, Ids, Adapt, Whole, }
}

choice! {
    /// What the graph model can do without: a kind of term, or its layer over single words.
    Channel { Grams, Phrases, Names, Words, }
}

choice! {
    /// The token vectors before anything else has trained them.
    VectorStart { Random, Skipgram, }
}

choice! {
    /// How attention weighs a chunk: by the paper's equation 4, or by its dot product with the headline.
    Energy { Additive, Dot, }
}

choice! {
    /// Whose norm is clipped: the whole gradient's, or each weight's.
    Clip { Global, Tensor, }
}

choice! {
    /// An SVM's kernel. The RBF is approximated by random Fourier features.
    Kernel { Linear, Rbf, }
}
