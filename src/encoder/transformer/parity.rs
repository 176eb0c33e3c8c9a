//! Classifiers against Hugging Face transformers: scripts/classifier_fixture.py wrote its logits and gradients.

use std::collections::BTreeMap;

use serde::Deserialize;
use tch::{Device, Kind, Tensor};

use super::checkpoint::POSITIONS;
use super::{Bert, CrossEncoder, Keep, Source, Splitter};
use crate::kernel::Isa;
use crate::nn::tensors::Stored;
use crate::nn::{Backend, Builder, Pass, Weights, to_vec};
use crate::system::files::read_json;
use crate::system::random::rng;
use crate::text::Ragged;

const FOLDER: &str = "tests/fixtures/classifiers";
const WITH_GRADIENTS: [&str; 2] = ["bert", "deberta-v3"];

#[derive(Deserialize)]
struct Reference {
    pairs: Vec<[String; 2]>,
    models: BTreeMap<String, Expected>,
}

#[derive(Deserialize)]
struct Expected {
    labels: Vec<String>,
    /// For each pair.
    ids: Vec<Vec<u32>>,
    logits: Vec<Vec<f32>>,
    /// The batch that gradients.safetensors is of.
    #[serde(default)]
    gradient_ids: Vec<Vec<u32>>,
}

fn reference() -> Reference {
    read_json(format!("{FOLDER}/reference.json").as_ref()).unwrap()
}

fn fixture(name: &str) -> Source {
    Source::find(&format!("{FOLDER}/{name}")).unwrap()
}

fn borrowed(pairs: &[[String; 2]]) -> Vec<[&str; 2]> {
    pairs.iter().map(|pair| pair.each_ref().map(String::as_str)).collect()
}

fn kernels() -> impl Iterator<Item = Backend> {
    Isa::available().into_iter().map(Backend::Kernels)
}

fn int8() -> Backend {
    Backend::Kernels(Isa::best().with_int8(true))
}

fn open(source: &Source, backend: Backend) -> CrossEncoder {
    CrossEncoder::open(source, None, source.config().unwrap().labels().len(), backend).unwrap()
}

fn largest_error(found: &[f32], expected: &[f32]) -> f32 {
    assert_eq!(found.len(), expected.len());
    assert!(found.iter().all(|value| value.is_finite()));
    found.iter().zip(expected).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
}

fn logit_error(source: &Source, backend: Backend, pairs: &[[String; 2]], expected: &[Vec<f32>]) -> f32 {
    let found = open(source, backend).logits(&borrowed(pairs), usize::MAX).unwrap();
    largest_error(&found.concat(), &expected.concat())
}

fn assert_logits_within(allowed: f32, backend: Backend) {
    let Reference { pairs, models } = reference();
    for (name, expected) in models {
        let error = logit_error(&fixture(&name), backend, &pairs, &expected.logits);
        assert!(error < allowed, "{name} on {backend:?} is off by {error}");
    }
}

fn assert_same_ids(source: &Source, pairs: &[[String; 2]], expected: &[Vec<u32>]) {
    let splitter = Splitter::open(source, &source.config().unwrap()).unwrap();
    assert_eq!(pairs.len(), expected.len());
    for (pair, ids) in borrowed(pairs).into_iter().zip(expected) {
        assert_eq!(&splitter.pair(pair).unwrap().ids, ids, "{}: {pair:?}", source.name);
    }
}

#[test]
fn tokens_and_labels_match_the_reference() {
    let Reference { pairs, models } = reference();
    for (name, expected) in models {
        assert_same_ids(&fixture(&name), &pairs, &expected.ids);
        assert_eq!(fixture(&name).config().unwrap().labels(), expected.labels, "{name}");
    }
}

#[test]
fn logits_match_the_reference() {
    kernels().chain([Backend::REFERENCE]).for_each(|backend| assert_logits_within(1e-3, backend));
}

#[test]
fn logits_in_int8_are_near_the_reference() {
    assert_logits_within(0.15, int8());
}

#[test]
fn logits_in_bf16_are_near_the_reference() {
    assert_logits_within(0.08, Backend::Libtorch(Device::Cpu, Kind::BFloat16));
}

#[test]
fn logits_on_the_kernels_do_not_depend_on_the_batch() {
    let Reference { pairs, models } = reference();
    let pairs = borrowed(&pairs);
    for name in models.keys() {
        for backend in kernels().chain([int8()]) {
            let model = open(&fixture(name), backend);
            for (&pair, together) in pairs.iter().zip(model.logits(&pairs, usize::MAX).unwrap()) {
                assert_eq!(model.logits(&[pair], usize::MAX).unwrap(), [together], "{name} on {backend:?}: {pair:?}");
            }
        }
    }
}

/// With weights of its own, and the texts that the reference's gradients are of.
fn trainable(name: &str, backend: Backend) -> (Bert, Weights, Ragged) {
    let source = fixture(name);
    let (config, mut builder) =
        (source.config().unwrap(), Builder::stored(backend, &source.trainable_weights().unwrap()));
    let bert = Bert::new(&config, &mut builder, None).unwrap();
    let texts = Ragged::from_iter(reference().models[name].gradient_ids.iter().map(|ids| ids.iter().copied()));
    (bert, builder.finish(config.vocab_size, config.hidden_size).unwrap(), texts)
}

fn last_states(bert: &Bert, pass: &mut Pass, weights: &Weights, texts: &Ragged) -> Tensor {
    let tokens = pass.embed_each(&weights.embedding, texts);
    let states = bert.embed(pass, tokens, texts);
    bert.run(pass, states, texts, 0..bert.depth(), Keep::All)
}

#[test]
fn gradients_match_the_reference() {
    for name in WITH_GRADIENTS {
        for backend in kernels().chain([Backend::REFERENCE]) {
            let (bert, weights, texts) = trainable(name, backend);
            let mut pass = Pass::training(&weights, rng(0, "parity", 0));
            let states = last_states(&bert, &mut pass, &weights, &texts);
            let pattern = Vec::from_iter((0..states.numel()).map(|at| (0.7 * at as f64).sin() as f32));
            let gradients = pass.backward(&(backend.tensor(&pattern).view_as(&states) * states).sum(Kind::Float));

            let ids = backend.indices(gradients.ids.iter().map(|&id| id as usize));
            let words = weights.embedding.zeros_like().index_add(0, &ids, &gradients.rows);
            let mut found = Stored::from_iter(weights.dense.iter().map(|(name, _)| name.clone()).zip(gradients.dense));
            found.insert("embeddings.word_embeddings.weight".into(), words);
            for (weight, expected) in
                Tensor::read_safetensors(format!("{FOLDER}/{name}/gradients.safetensors")).unwrap()
            {
                let expected = to_vec(&expected.to_kind(Kind::Float));
                let error = largest_error(&to_vec(&found.remove(&weight).expect(&weight).detach()), &expected);
                // The reference is stored in 16 bits.
                let allowed = 1e-3 * expected.iter().map(|value| value.abs()).fold(1.0, f32::max);
                assert!(error < allowed, "{name} on {backend:?}: the gradient of {weight} is off by {error}");
            }
            // DeBERTa-v3 has no absolute positions in the reference.
            assert!(found.keys().all(|weight| weight == POSITIONS), "{name}: not compared: {:?}", found.keys());
        }
    }
}

#[test]
fn freezing_takes_the_weights_as_they_now_are() {
    for name in WITH_GRADIENTS {
        let [frozen, expected] = [Backend::Kernels(Isa::best()), Backend::REFERENCE].map(|backend| {
            let (mut bert, weights, texts) = trainable(name, backend);
            let score = |bert: &Bert| to_vec(&last_states(bert, &mut Pass::scoring(backend), &weights, &texts));
            let before = score(&bert);
            let (_, weight) = weights.named().find(|(name, _)| name.ends_with("1.intermediate.dense.weight")).unwrap();
            weight.detach().copy_(&weight.detach().neg());
            assert_eq!(bert.freeze(backend).is_some(), backend != Backend::REFERENCE);
            let after = score(&bert);
            assert!(largest_error(&after, &before) > 0.1, "{name} on {backend:?} scores with the old weight");
            after
        });
        let error = largest_error(&frozen, &expected);
        assert!(error < 1e-3, "{name} is off by {error}");
    }
}

#[test]
#[ignore = "downloads a large model: scripts/claims_parity.py runs it"]
fn a_published_model_matches_the_reference() {
    #[derive(Deserialize)]
    struct Published {
        model: String,
        revision: String,
        pairs: Vec<[String; 2]>,
        ids: Vec<Vec<u32>>,
        logits: Vec<Vec<f32>>,
    }
    let path = std::env::var("INCONG_REFERENCE").expect("INCONG_REFERENCE names what scripts/claims_parity.py wrote");
    let Published { model, revision, pairs, ids, logits } = read_json(path.as_ref()).unwrap();
    let source = Source::on_hub(&model, Some(&revision)).unwrap();
    assert_same_ids(&source, &pairs, &ids);
    let [in_f32, in_int8] =
        [Backend::Kernels(Isa::best()), int8()].map(|backend| logit_error(&source, backend, &pairs, &logits));
    println!("{model}: the largest error of a logit is {in_f32:.1e} in f32, and {in_int8:.1e} in int8");
    assert!(in_f32 < 1e-3);
}
