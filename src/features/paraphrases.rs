//! Columns from mined classes of templates: how much of a headline the body has, if it may say it in other words.
//!
//! No parser runs at scoring, so a template is the stems of its words, and a text has it if it has them all.

use anyhow::{Result, ensure};
use foldhash::HashMap;
use tch::Tensor;

use super::ratio;
use super::side::Side;
use crate::config::Config;
use crate::paraphrase::extract;
use crate::text::english::for_each_stem;

/// A row for each stem of each template: its class, the template's number, and the stem.
pub const NAME: &str = "paraphrases";

pub struct Paraphrases {
    classes: Vec<Vec<Vec<u64>>>,
    /// The class and the place in it of each template that opens with a stem.
    openers: HashMap<u64, Vec<(usize, usize)>>,
}

/// What a run stores of the file that `features.paraphrases` names, if it names one.
pub fn read(config: &Config) -> Result<Option<Tensor>> {
    let (path, mut rows) = (&config.features.paraphrases, Vec::new());
    if path.as_os_str().is_empty() {
        return Ok(None);
    }
    for (number, class) in extract::read(path)?.iter().enumerate() {
        for (at, template) in class.templates.iter().enumerate() {
            for_each_stem(&template.words, |stem| rows.extend([number as i64, at as i64, stem as i64]));
        }
    }
    ensure!(!rows.is_empty(), "{} has no class of templates", path.display());
    Ok(Some(Tensor::from_slice(&rows)))
}

impl Paraphrases {
    pub fn new(stored: &Tensor) -> Result<Self> {
        let (rows, mut openers) = (Vec::<i64>::try_from(stored)?, HashMap::<_, Vec<_>>::default());
        let stems = |template: &[[i64; 3]]| Vec::from_iter(template.iter().map(|row| row[2] as u64));
        let class = |rows: &[[i64; 3]]| Vec::from_iter(rows.chunk_by(|a, b| a[1] == b[1]).map(stems));
        let classes = Vec::from_iter(rows.as_chunks().0.chunk_by(|a, b| a[0] == b[0]).map(class));
        for (number, class) in classes.iter().enumerate() {
            class.iter().enumerate().for_each(|(at, stems)| openers.entry(stems[0]).or_default().push((number, at)));
        }
        Ok(Self { classes, openers })
    }

    /// The headline's terms that lie in a template; those of them that the body lacks but has reworded; and by IDF,
    /// the share of the headline that is so reworded, and the share that the body has either way.
    pub fn columns(&self, headline: &Side, body: &Side, row: &mut Vec<f32>) {
        let place = |side: &Side, stem: &u64| side.grams[0].binary_search_by_key(stem, |entry| entry.0).ok();
        let has = |side: &Side, stems: &[u64]| stems.iter().all(|stem| place(side, stem).is_some());
        let (terms, idf) = (&headline.grams[0], &headline.idf[0]);
        let (mut known, mut reworded) = (vec![false; terms.len()], vec![false; terms.len()]);
        for &(class, at) in terms.iter().filter_map(|term| self.openers.get(&term.0)).flatten() {
            let (class, stems) = (&self.classes[class], &self.classes[class][at]);
            if has(headline, stems) {
                let is_said = class.iter().any(|other| has(body, other));
                for at in stems.iter().filter_map(|stem| place(headline, stem)) {
                    (known[at], reworded[at]) = (true, reworded[at] || is_said && place(body, &terms[at].0).is_none());
                }
            }
        }
        let share = |counts: &dyn Fn(usize) -> bool| {
            ratio((0..terms.len()).filter(|&at| counts(at)).map(|at| idf[at]).sum(), idf.iter().sum())
        };
        row.extend([&known, &reworded].map(|marks| marks.iter().copied().map(f32::from).sum::<f32>()));
        row.extend([share(&|at| reworded[at]), share(&|at| reworded[at] || place(body, &terms[at].0).is_some())]);
    }
}
