//! The head's features against sums by hand, and the kernels against libtorch's operators.

use tch::Tensor;

use super::*;
use crate::encoder::transformer::Pair;
use crate::kernel::Isa;
use crate::nn::{EMBEDDING, init};
use crate::system::random::rng;

const FIXTURES: &str = "encoders/bert encoders/distilbert encoders/roberta classifiers/roberta classifiers/xlm-roberta \
                        classifiers/deberta-v3";

fn sources() -> impl Iterator<Item = Source> {
    FIXTURES.split(' ').map(|name| Source::find(&format!("tests/fixtures/{name}")).unwrap())
}

#[test]
fn a_pair_knows_its_two_texts_also_when_one_is_cut_or_empty() {
    for source in sources() {
        let mut encoder = PairEncoder::new(&source, &source.weights().unwrap(), Backend::REFERENCE).unwrap();
        encoder.cut_at(24).unwrap();
        let long = "fares stay ".repeat(30);
        for texts in [["ferry", "fares"], ["ferry", &long], ["", "fares"], ["ferry", ""]] {
            let pair = encoder.splitter.pair(texts).unwrap();
            assert_eq!(pair.ids.len() == 24, texts[1] == long, "{}", source.name);
            for (text, places) in texts.into_iter().zip(pair.texts) {
                let (alone, found) = (encoder.splitter.text(text), &pair.ids[places]);
                let expected = &alone[1..alone.len() - 1];
                assert!(found == expected || (text == long && found == &expected[..found.len()]), "{}", source.name);
            }
        }
    }
}

#[test]
fn the_similarities_are_the_cosine_and_the_share_of_shared_tokens() {
    let pair = |ids: &[u32], texts| Pair { ids: ids.into(), segments: Vec::new(), texts };
    let pairs = [pair(&[0, 7, 8, 1, 8, 9], [1..3, 4..6]), pair(&[0, 1, 9], [1..1, 2..3])];
    let states = [[9f32, 9.], [1., 0.], [2., 4.], [9., 9.], [5., 0.], [7., 5.], [9., 9.], [9., 9.], [1., 1.]];
    for backend in [Backend::REFERENCE, Backend::Kernels(Isa::best())] {
        let features = Features::new(&mut Pass::scoring(backend), &Tensor::from_slice2(&states), &pairs);
        // The headline sums to (3, 4), and the body to (12, 5).
        let expected = Tensor::from_slice2(&[[56.0f32 / 65.0, 0.5], [0.0, 0.0]]);
        assert!(features.similarities.allclose(&expected, 1e-5, 1e-6, false), "{}", features.similarities);
    }
}

#[test]
fn the_kernels_score_as_libtorch_does_whatever_the_batch() {
    let bodies = vec![vec!["ferry fares stay", "tolls rise"], vec!["a bank"], vec![""]];
    let pairs = [Pairs { headlines: vec!["ferry fares", ""], bodies, pairs: vec![[0, 0], [0, 1], [1, 0], [0, 2]] }];
    for source in sources() {
        let mut tuned = Head::start(&[[0.9, 0.8], [0.2, 0.1]], &[false, true], source.config().unwrap().hidden_size);
        let shape = Vec::from_iter(tuned[EMBEDDING].size().into_iter().map(|size| size as usize));
        tuned.insert(EMBEDDING.into(), init::gaussian(&mut rng(1, "test", 0), &shape, 1.0));
        let logits = |backend, batch_tokens| {
            FineTuned::new(&source, &tuned, 512, batch_tokens, backend).unwrap().logits(&pairs).unwrap()
        };
        let [together, alone] = [usize::MAX, 1].map(|tokens| logits(Backend::Kernels(Isa::best()), tokens));
        assert_eq!(together, alone, "{}", source.name);
        let expected = logits(Backend::REFERENCE, usize::MAX);
        assert!(together.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-3), "{together:?} {expected:?}");
    }
}
