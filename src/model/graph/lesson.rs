//! A batch of drills, and the loss on it.

use tch::{Reduction, Tensor};

use super::channels::Knowledge;
use super::input::Input;
use super::layout::Layout;
use super::network::Network;
use crate::dataset::Drill;
use crate::model::Lesson;
use crate::nn::Pass;
use crate::system::random::Rng;

/// The weights in the loss of an article's headline and of each of its nodes, where that of its score is 1.
const HEADLINE: f32 = 0.5;
const NODE: f32 = 0.3;

/// A label and a weight for each logit. An unknown label weighs nothing.
#[derive(Default)]
struct Targets {
    labels: Vec<f32>,
    weights: Vec<f32>,
}

impl Targets {
    fn push(&mut self, label: Option<bool>, weight: f32) {
        self.labels.push(label.unwrap_or_default().into());
        self.weights.push(if label.is_some() { weight } else { 0.0 });
    }

    fn loss(&self, pass: &Pass, logits: &Tensor) -> Tensor {
        let [labels, weights] = [&self.labels, &self.weights].map(|values| pass.backend.tensor(values));
        logits.view(-1).binary_cross_entropy_with_logits(&labels, Some(&weights), None, Reduction::Sum)
    }
}

pub struct Exercise {
    input: Input,
    articles: Targets,
    nodes: Targets,
}

impl Exercise {
    pub fn new(knowledge: Knowledge, drills: &[Drill]) -> Self {
        let layouts = Vec::from_iter(drills.iter().map(|drill| Layout::new(&drill.story, &drill.breaks)));
        let (mut articles, mut nodes, share) = (Targets::default(), Targets::default(), 1.0 / drills.len() as f32);
        for (drill, layout) in drills.iter().zip(&layouts) {
            articles.push(drill.incongruent, share);
            articles.push(drill.wrong_headline, share * HEADLINE);
            for pieces in &layout.nodes {
                let paragraph = layout.lines[pieces.start].checked_sub(1);
                let known = drill.implanted.as_ref().zip(paragraph);
                nodes.push(known.map(|(implanted, paragraph)| implanted.contains(&paragraph)), share * NODE);
            }
        }
        Self { input: Input::new(knowledge, &layouts), articles, nodes }
    }

    pub fn teach(&self, network: &Network, rng: Rng) -> Lesson {
        let mut pass = Pass::training(&network.weights, rng);
        let logits = network.logits(&mut pass, &self.input);
        let loss = self.articles.loss(&pass, &logits.articles) + self.nodes.loss(&pass, &logits.nodes);
        Lesson { gradients: pass.backward(&loss), loss: loss.detach(), tokens: self.input.tokens }
    }
}
