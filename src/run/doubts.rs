//! Tempers the graph model's score where it rests on text that strays in honest articles too. docs/scoring.md has the
//! three cases.

use super::Score;
use crate::corpus::Article;
use crate::corpus::cleanse::{Rule, is_digest, is_stray};
use crate::optim::{logit, sigmoid};

/// An article, and which of its paragraphs to read.
pub type View<'a> = (&'a Article, Vec<bool>);

fn is_odd(score: Option<f64>) -> bool {
    score > Some(0.5)
}

/// Out of the top of a ranking, and still above the articles that look honest.
fn doubted(score: f64) -> f64 {
    score.min(sigmoid(logit(score) / 4.0))
}

/// `scores` are of `views`, from which `rules` removed paragraphs.
pub fn temper(views: &[View], rules: &[Vec<Option<Rule>>], scores: &mut [Score], read: impl Fn(&[View]) -> Vec<Score>) {
    // Reads again the articles that `is_read` sees otherwise.
    let reread = |is_read: &dyn Fn(usize, usize) -> bool| {
        let view = |at: usize| (views[at].0, Vec::from_iter((0..rules[at].len()).map(|place| is_read(at, place))));
        let changed = (0..views.len()).map(|at| (at, view(at))).filter(|(at, new)| new.1 != views[*at].1);
        let (places, changed): (Vec<_>, Vec<_>) = changed.filter(|(_, new)| new.1.contains(&true)).unzip();
        places.into_iter().zip(read(&changed))
    };

    for (at, with) in reread(&|at, place| views[at].1[place] || rules[at][place] == Some(Rule::Caption)) {
        let pairs = scores[at].paragraph_scores.iter_mut().flatten().zip(with.paragraph_scores.into_iter().flatten());
        let foreign = pairs.filter(|(own, again)| own.is_none() && is_odd(*again)).map(|(own, again)| *own = again);
        if foreign.count() > 0 {
            scores[at].score = sigmoid(logit(scores[at].score).midpoint(logit(with.score)));
        }
    }

    let is_odd_stray = |at: usize, place: usize| {
        scores[at].score > 0.5
            && is_odd(scores[at].paragraph_scores.as_ref().and_then(|scores| scores[place]))
            && is_stray(&views[at].0.paragraphs[place])
    };
    for (at, without) in reread(&|at, place| views[at].1[place] && !is_odd_stray(at, place)) {
        scores[at].score = without.score.clamp(doubted(scores[at].score), scores[at].score);
    }

    for (score, _) in
        scores.iter_mut().zip(views).filter(|(score, view)| score.score > 0.5 && is_digest(&view.0.headline))
    {
        score.score = doubted(score.score);
    }
}
