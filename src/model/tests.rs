//! AHDE is the paper's equations, and a score depends on its own article alone.

use tch::Tensor;

use super::*;
use crate::config::{Config, ModelConfig, Start};
use crate::dataset::Batch;
use crate::kernel::Isa;
use crate::nn::{Backend, Builder, init};
use crate::system::random::rng;
use crate::text::{Tokenizer, WordCounts, sentences};

const WORDS: &str = "the ferry stays fares rise in spring rain fell on town . !";
const REFERENCE: Backend = Backend::Libtorch(tch::Device::Cpu);

fn tokenizer() -> Tokenizer {
    Tokenizer::learn(&WordCounts::new(WORDS.split(' ').map(|word| (word, 5))), &Default::default())
}

fn ahde(backend: Backend) -> Neural {
    let sizes =
        ModelConfig { embedding: 12, word_hidden: 20, paragraph_hidden: 9, chunk_tokens: 16, ..Default::default() };
    let config = Config { model: ModelConfig { start: Start::Random, ..sizes }, ..Default::default() };
    let table = init::gaussian(&mut rng(1, "table", 0), &[tokenizer().len(), 12], 2.0);
    Neural::new(Architecture::Ahde, &config, tokenizer(), Builder::fresh(backend, 1, table)).unwrap()
}

fn story() -> Story<'static> {
    Story {
        headline: "The ferry stays",
        paragraphs: vec!["Fares rise in spring. The ferry stays!", "Rain fell on the town.", "Rain"],
    }
}

/// Equations 3 to 5 as the paper writes them, for one article, on libtorch's own bidirectional GRU.
fn equations(neural: &Neural, headline: &str, chunks: &[&str]) -> f64 {
    let weights =
        |prefix: &str| Vec::from_iter(neural.weights.named().filter(|(name, _)| name.starts_with(prefix)).map(|w| w.1));
    let weight = |name: &str| weights(name)[0];
    let gru = |inputs: Tensor, prefix: &str, start: &[usize]| {
        inputs
            .unsqueeze(1)
            .gru(&init::zeros(start), &weights(prefix), true, 1, 0.0, false, start[0] == 2, false)
            .0
            .squeeze_dim(1)
    };
    let h = |text: &&str| {
        let ids = REFERENCE.indices(tokenizer().encode(text).into_iter().map(|id| id as usize));
        gru(weight("embedding").index_select(0, &ids), "words", &[1, 1, 20]).get(-1)
    };
    let u = |chunks: &[&str]| gru(Tensor::stack(&Vec::from_iter(chunks.iter().map(h)), 0), "chunks", &[2, 1, 9]);
    let (u_h, u_p) = (u(&[headline]).get(-1), u(chunks));
    let s = (u_p.matmul(&weight("attention.body").tr()) + weight("attention.headline").mv(&u_h))
        .tanh()
        .mv(weight("attention.energy"));
    let u_b = s.softmax(0, None).matmul(&u_p);
    (u_h.dot(&weight("match.bilinear").tr().mv(&u_b)) + weight("match.bias")).sigmoid().double_value(&[0])
}

#[test]
fn ahde_is_equations_3_to_5_and_ip_is_equation_6() {
    for backend in [Backend::Kernels(Isa::best()), REFERENCE] {
        let (neural, story) = (ahde(backend), story());
        let verdict =
            |ip| Design { model: Architecture::Ahde, ip }.wrap(&neural).judge(std::slice::from_ref(&story)).remove(0);
        assert!((verdict(false).score - equations(&neural, story.headline, &story.paragraphs)).abs() < 1e-6);
        let Verdict { score, paragraphs: Some(scores) } = verdict(true) else { panic!("IP scores each paragraph") };
        assert_eq!(score, scores.iter().copied().reduce(f64::max).unwrap());
        for (score, paragraph) in scores.iter().zip(&story.paragraphs) {
            assert!((score - equations(&neural, story.headline, &sentences(paragraph))).abs() < 1e-6);
        }
    }
}

#[test]
fn a_score_has_the_same_bits_beside_any_batch_mates() {
    let (long, choppy) = (WORDS.repeat(40), "Rain! ".repeat(1900));
    let mate = |at: usize| Story {
        headline: &WORDS[at..],
        paragraphs: [&long[at * 50..], "Rain.", &choppy].repeat(at % 4 + 1),
    };
    let mut crowd = Vec::from_iter((0..12).map(mate));
    crowd.insert(7, story());
    for isa in Isa::available() {
        let neural = ahde(Backend::Kernels(isa));
        for model in [false, true].map(|ip| Design { model: Architecture::Ahde, ip }.wrap(&neural)) {
            let alone = Vec::from_iter(crowd.chunks(1).flat_map(|story| model.judge(story)));
            assert!(model.judge_in_batches(&crowd) == alone, "{isa:?}");
        }
    }
}

#[test]
fn the_end_of_a_long_paragraph_is_read() {
    let neural = ahde(Backend::Kernels(Isa::best()));
    let [a, b] = ["rain", "ferry"].map(|last| {
        let paragraph = "the town ".repeat(20) + last;
        whole::Whole(&neural).judge(&[Story { paragraphs: vec![&paragraph], ..story() }])[0].score
    });
    assert_ne!(a, b);
}

#[test]
fn both_paths_learn_the_same_from_a_batch() {
    let Story { headline, paragraphs } = story();
    let pairs = Pairs {
        headlines: vec![headline, "Rain"],
        bodies: vec![paragraphs, vec!["Fares rise"]],
        pairs: vec![[0, 0], [1, 0], [1, 1]],
    };
    let batch = Batch { pairs, labels: vec![0.0, 1.0, 1.0], weights: vec![0.5, 0.25, 0.25] };
    let [ours, theirs] =
        [Backend::Kernels(Isa::best()), REFERENCE].map(|backend| ahde(backend).learn(&batch, rng(1, "dropout", 0)));
    assert!((ours.loss - theirs.loss).abs() < 1e-6);
    assert_eq!(ours.tokens, 3 + 1 + 9 + 6 + 1 + 2);
    let [ours, theirs] = [ours, theirs].map(|lesson| lesson.gradients.dense.into_iter().chain([lesson.gradients.rows]));
    for (at, (ours, theirs)) in ours.zip(theirs).enumerate() {
        assert!(
            ours.allclose(&theirs, 1e-4, 1e-7, false) && ours.abs().sum(None).double_value(&[]) > 0.0,
            "weight {at}"
        );
    }
}
