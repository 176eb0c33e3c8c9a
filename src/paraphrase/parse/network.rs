//! The biaffine scorer of Dozat and Manning (2017), on an encoder that is fine-tuned with it. A root is represented as
//! its own head.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use tch::{Kind, Tensor};

use super::decode::best_tree;
use crate::encoder::transformer::{Bert, Keep, Source, Splitter};
use crate::nn::{Builder, Linear, Pass, Weights, init, to_vec};
use crate::paraphrase::tree::{Sentence, Word};
use crate::system::random::Rng;
use crate::text::Ragged;

/// The prefix of the name of every weight that is not part of the encoder.
pub const OURS: &str = "parser.";
/// The sizes of a word's representations for scoring arcs and for scoring relations.
const ARC: usize = 256;
const RELATION: usize = 128;
/// Longer distances between a word and its head are clipped to this.
const MAX_DISTANCE: usize = 12;
const CASES: usize = 5;
const MAX_TAGS: usize = 2000;

/// The values of UPOS, XPOS and DEPREL, each sorted.
#[derive(Clone, Serialize, Deserialize)]
pub struct Tagsets([Vec<String>; 3]);

fn tags(word: &Word) -> [&String; 3] {
    [&word.upos, &word.xpos, &word.relation]
}

impl Tagsets {
    pub fn of<'a>(sentences: impl Iterator<Item = &'a Sentence>) -> Result<Self> {
        let mut sets: [std::collections::BTreeSet<_>; 3] = Default::default();
        for word in sentences.flat_map(|sentence| &sentence.words) {
            sets.iter_mut().zip(tags(word)).for_each(|(set, tag)| _ = set.insert(tag));
        }
        ensure!(sets.iter().all(|set| set.len() <= MAX_TAGS), "a column has more tags than the limit of {MAX_TAGS}");
        Ok(Self(sets.map(|set| set.into_iter().cloned().collect())))
    }

    pub fn cover(&self, sentence: &Sentence) -> bool {
        sentence.words.iter().all(|word| self.0.iter().zip(tags(word)).all(|(set, tag)| set.binary_search(tag).is_ok()))
    }
}

/// Classifies a word's capitalisation, which an uncased encoder cannot see. Class 0 is for the special tokens around a
/// text.
fn case(form: &str) -> usize {
    let capitals = form.chars().filter(|c| c.is_uppercase()).count();
    match (form.starts_with(char::is_uppercase), capitals) {
        (_, 0) => 1,
        (true, 1) => 2,
        _ if form.contains(char::is_lowercase) => 3,
        _ => 4,
    }
}

fn distance(word: usize, head: usize) -> usize {
    (head + MAX_DISTANCE).saturating_sub(word).min(2 * MAX_DISTANCE)
}

/// A sentence and the pieces of its words.
pub type Input<'a> = (&'a Sentence, &'a Ragged);
/// A word's head, and its tags in the order of [`Tagsets`].
pub type Prediction = (Option<usize>, [String; 3]);

pub struct Network {
    pub splitter: Splitter,
    pub tagsets: Tagsets,
    pub weights: Weights,
    pub bert: Bert,
    cases: Tensor,
    hidden: Linear,
    biaffine: Linear,
    taggers: [Linear; 3],
    /// Learned biases for the distance from a word to its head: one for the arc's score, and one for each relation's.
    distances: [Tensor; 2],
}

struct Encoded {
    /// [words, width]
    words: Tensor,
    /// [words, longest sentence]: each word's scores for its head.
    arcs: Tensor,
    /// Each word as a dependent and as a head: [words, RELATION].
    roles: [Tensor; 2],
}

impl Network {
    pub fn new(encoder: &Source, tagsets: Tagsets, mut builder: Builder) -> Result<Self> {
        let shape = encoder.config()?;
        let (bert, width, counts) =
            (Bert::new(&shape, &mut builder, None)?, shape.hidden_size, tagsets.0.each_ref().map(Vec::len));
        let mut weight = |name: &str, shape: &[usize], deviation: f64| {
            builder.dense(&format!("{OURS}{name}"), shape, |rng: &mut Rng| init::gaussian(rng, shape, deviation))
        };
        let cases = weight("cases", &[CASES, width], 0.0)?;
        let distances = [
            weight("arc.distance", &[2 * MAX_DISTANCE + 1], 0.0)?,
            weight("relation.distance", &[2 * MAX_DISTANCE + 1, counts[2]], 0.0)?,
        ];
        let mut layer = |name: &str, [outputs, inputs]: [usize; 2]| -> Result<Linear> {
            let matrix = weight(&format!("{name}.weight"), &[outputs, inputs], (inputs as f64).sqrt().recip())?;
            Ok(Linear { weight: matrix, bias: weight(&format!("{name}.bias"), &[outputs], 0.0)? })
        };
        let (hidden, biaffine) = (layer("hidden", [2 * (ARC + RELATION), width])?, layer("arc", [ARC, ARC])?);
        let taggers = [
            layer("upos", [counts[0], width])?,
            layer("xpos", [counts[1], width])?,
            layer("relation", [counts[2], 3 * RELATION])?,
        ];
        let (splitter, weights) = (Splitter::open(encoder, &shape)?, builder.finish(shape.vocab_size, width)?);
        Ok(Self { splitter, tagsets, weights, bert, cases, hidden, biaffine, taggers, distances })
    }

    fn encode(&self, pass: &mut Pass, batch: &[Input]) -> Encoded {
        let (backend, (texts, places)) = (pass.backend, self.splitter.pack(batch.iter().map(|input| input.1)));
        let (mut cases, mut ends) = (vec![0; texts.values().len()], Ragged::default());
        for (form, places) in batch.iter().flat_map(|input| input.0.forms()).zip(places.rows()) {
            places.iter().for_each(|&at| cases[at as usize] = case(form));
            ends.push([places[0], places[places.len() - 1]]);
        }
        let tokens =
            pass.embed_each(&self.weights.embedding, &texts) + self.cases.index_select(0, &backend.indices(cases));
        let states = self.bert.embed(pass, tokens, &texts);
        let states = self.bert.run(pass, states, &texts, 0..self.bert.depth(), Keep::All);
        // A word is represented by its first and last subword pieces.
        let words = pass.sum_bags(&states, &ends);
        let hidden = self.hidden.apply(pass, &words).gelu("none");
        let parts = hidden.split_with_sizes([ARC, ARC, RELATION, RELATION].map(|width| width as i64), 1);
        let dependents = self.biaffine.apply(pass, &parts[0]) / (ARC as f64).sqrt();

        let lengths = Vec::from_iter(batch.iter().map(|input| input.0.words.len()));
        let (longest, mut first) = (lengths.iter().copied().max().unwrap_or(0), 0);
        let offsets = backend.indices((0..longest).flat_map(|word| (0..longest).map(move |head| distance(word, head))));
        let nearness = self.distances[0].index_select(0, &offsets).view([longest as i64; 2]);
        let (mut padded, mut real, mut mask) = (Vec::new(), Vec::new(), Vec::new());
        for &length in &lengths {
            real.extend(padded.len()..padded.len() + length);
            padded.extend((0..longest).map(|word| first + word.min(length - 1)));
            mask.extend((0..longest).map(|word| if word < length { 0.0 } else { -1e4 }));
            first += length;
        }
        let (padded, sentences) = (backend.indices(padded), lengths.len() as i64);
        let pad = |rows: &Tensor| rows.index_select(0, &padded).view([sentences, longest as i64, -1]);
        let arcs = pad(&dependents).bmm(&pad(&parts[1]).transpose(1, 2))
            + nearness
            + backend.tensor(&mask).view([sentences, 1, -1]);
        let arcs = arcs.flatten(0, 1).index_select(0, &backend.indices(real));
        Encoded { words, arcs, roles: [parts[2].shallow_clone(), parts[3].shallow_clone()] }
    }

    /// Scores each kind of tag. For each word, `arcs` gives its own index in its sentence and the index of its head.
    fn tag(&self, pass: &mut Pass, encoded: &Encoded, arcs: &[[usize; 2]]) -> [Tensor; 3] {
        let ([dependents, heads], backend) = (&encoded.roles, pass.backend);
        let heads =
            heads.index_select(0, &backend.indices(arcs.iter().enumerate().map(|(at, [word, head])| at + head - word)));
        let pairs = Tensor::cat(&[dependents, &heads, &(dependents * &heads)], 1);
        let nearness =
            self.distances[1].index_select(0, &backend.indices(arcs.iter().map(|&[word, head]| distance(word, head))));
        let [upos, xpos, relation] = &self.taggers;
        [upos.apply(pass, &encoded.words), xpos.apply(pass, &encoded.words), relation.apply(pass, &pairs) + nearness]
    }

    pub fn loss(&self, pass: &mut Pass, batch: &[Input]) -> Tensor {
        let (encoded, backend) = (self.encode(pass, batch), pass.backend);
        let words = || batch.iter().flat_map(|input| input.0.words.iter().enumerate());
        let arcs = Vec::from_iter(words().map(|(at, word)| [at, word.head.unwrap_or(at)]));
        let mut loss = encoded.arcs.cross_entropy_for_logits(&backend.indices(arcs.iter().map(|arc| arc[1])));
        for (kind, (scores, weight)) in self.tag(pass, &encoded, &arcs).iter().zip([0.5, 0.5, 1.0]).enumerate() {
            let right = words().map(|(_, word)| self.tagsets.0[kind].binary_search(tags(word)[kind]).unwrap_or(0));
            loss = &loss + scores.cross_entropy_for_logits(&backend.indices(right)) * weight;
        }
        loss
    }

    /// Predicts the head and tags of each word of the batch.
    pub fn predict(&self, batch: &[Input]) -> Vec<Prediction> {
        let mut pass = Pass::scoring(self.weights.backend);
        let encoded = self.encode(&mut pass, batch);
        let scores = to_vec(&encoded.arcs.log_softmax(1, Kind::Float));
        let (mut rows, mut arcs) = (scores.chunks(encoded.arcs.size()[1] as usize), Vec::new());
        for length in batch.iter().map(|input| input.0.words.len()) {
            let heads = best_tree(&Vec::from_iter(rows.by_ref().take(length).map(|row| &row[..length])));
            arcs.extend(heads.into_iter().enumerate().map(|(word, head)| [word, head]));
        }
        let scores = self.tag(&mut pass, &encoded, &arcs).map(|scores| to_vec(&scores));
        let predict = |(at, &[word, head]): (usize, &[usize; 2])| {
            let best = |kind: usize| {
                let (tags, is_fit) =
                    (&self.tagsets.0[kind], |tag: &str| kind != 2 || (tag == "root") == (word == head));
                let ranked = tags.iter().zip(&scores[kind][at * tags.len()..]);
                let best = ranked.max_by(|a, b| is_fit(a.0).cmp(&is_fit(b.0)).then(a.1.total_cmp(b.1)));
                best.map(|best| best.0.clone()).unwrap_or_default()
            };
            ((word != head).then_some(head), [0, 1, 2].map(best))
        };
        arcs.iter().enumerate().map(predict).collect()
    }
}
