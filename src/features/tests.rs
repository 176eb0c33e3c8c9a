//! The columns are Talos's, in number and in value.

use super::*;
use crate::config::{FeaturesConfig, TokenKind};
use crate::dataset::{Training, built_from};
use crate::nn::init;

fn fitted(sentence: fn(usize) -> String) -> Features {
    let article = |at| serde_json::json!({"headline": sentence(at), "body": sentence(at + 100)});
    let mut config = Config { features: FeaturesConfig { extra: false, ..Default::default() }, ..Default::default() };
    (config.tokenizer.kind, config.model.embedding) = (TokenKind::Word, 300);
    let (_folder, dataset) = built_from(&Vec::from_iter((0..60).map(article)), &config, 2).unwrap();
    let tokenizer = Tokenizer::learn(&dataset.words().unwrap(), &config.tokenizer);
    let vectors = init::gaussian(&mut rng(1, "test", 0), &[tokenizer.len(), 300], 1.0);
    let tensors = Features::fit(&Training::open(&dataset).unwrap().texts(), tokenizer.clone(), vectors, 1);
    Features::new(&tensors, tokenizer, &config).unwrap()
}

fn row(features: &Features, headline: &str, body: &str) -> Vec<f32> {
    features.rows(&Pairs { headlines: vec![headline], bodies: vec![vec![body]], pairs: vec![[0, 0]] }).0
}

#[test]
fn english_has_all_752_columns() {
    let features = fitted(|at| format!("The ferry {at} is in the harbour of island{}.", at % 7));
    let counts = row(&features, "The ferries sail: a hoax", "A ferry sails. The ferry is wonderful!");
    assert_eq!(counts.len(), 752);
    // The headline's terms are ferri, sail, hoax; the body's are ferri, sail, ferri, wonder.
    assert_eq!(counts[..18], [3., 3., 1., 2., 2., 1., 1., 1., 1., 4., 3., 0.75, 3., 3., 1., 2., 2., 1.]);
    assert_eq!(counts[18..26], [2., 2. / 3., 1., 0.5, 0., 0., 1., 2.]);
    assert_eq!((counts[26..41].iter().sum::<f32>(), counts[36]), (1.0, 1.0));
    assert!(counts[744] < 0.0 && counts[748] > 0.0, "a hoax is bad, and wonderful is good");

    let cosines = |body| [41, 142, 743].map(|column| (row(&features, "ferry harbour", body)[column] * 1e3).round());
    assert_eq!([cosines("Ferry, harbour."), cosines("Unheard words")], [[1e3; 3], [0.0; 3]]);
}

#[test]
fn other_languages_lack_the_23_english_columns_and_any_text_gives_numbers() {
    let mut features = fitted(|at| format!("여객선 {at} 항구에서 섬{} 간다.", at % 7));
    assert_eq!(features.columns(), 729);
    features.extra = true;
    for text in ["", "?!", "여객선 🚢", &"항구에서 ".repeat(5000)] {
        let row = row(&features, text, text);
        assert!(row.len() == 738 && row.iter().all(|value| value.is_finite()), "{text:.20}");
    }
}

#[test]
fn a_reworded_headline_still_matches_its_body() {
    let mut features = fitted(|at| format!("The ferry {at} is in the harbour of island{}.", at % 7));
    let rows = [(0, "get"), (0, "years"), (1, "sentenced"), (1, "years")];
    let rows = rows.map(|(template, word)| [0, template, crate::text::english::stem(word) as i64]);
    features.paraphrases = Some(Paraphrases::new(&Tensor::from_slice(rows.as_flattened())).unwrap());
    let columns = |body| row(&features, "Forger gets nine years", body).split_off(752);
    assert_eq!(columns("A forger was sentenced to nine years."), [2.0, 1.0, 0.25, 1.0]);
    assert_eq!(columns("A forger was sentenced."), [2.0, 0.0, 0.0, 0.25]);
}
