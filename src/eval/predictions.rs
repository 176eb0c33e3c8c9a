//! Files of predictions: joins someone else's to the labelled articles by id, and writes ours in the same form.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use foldhash::HashMap;
use serde::Serialize;
use serde_json::value::RawValue;

use super::test_set::TestSet;
use super::{Cases, EvalOptions, submission};
use crate::corpus::scores::{self, ScoreRecord, id_key};
use crate::corpus::{excerpt, fnc, source_name};
use crate::model::Prediction;
use crate::system::files::{cannot_read, replace};
use crate::system::progress::note;

const OPTIONAL: [&str; 7] =
    ["threshold", "flagged", "headline_score", "claim_score", "paragraph_scores", "evidence", "stance"];

/// One for each article, in the order of the data.
pub struct Predictions {
    pub each: Vec<Prediction>,
    /// The score from which accuracy counts an article as incongruent.
    pub threshold: f64,
}

#[derive(Serialize)]
struct Line<'a> {
    id: &'a RawValue,
    label: u8,
    #[serde(flatten)]
    prediction: &'a Prediction,
    threshold: f64,
}

/// Each article's place by its id. It is an error if two articles share an id.
pub fn places(cases: &Cases) -> Result<HashMap<String, usize>> {
    let mut places = HashMap::default();
    for (at, id) in cases.ids.iter().enumerate() {
        let (data, key) = (cases.path.display(), id_key(id));
        ensure!(
            !places.contains_key(&key),
            "{data} has the id {} twice, so no prediction can be joined to it",
            excerpt(&key)
        );
        places.insert(key, at);
    }
    Ok(places)
}

/// Also returns whether the record flags its article, if it says.
fn prediction(
    record: &ScoreRecord,
    score_field: &str,
    paragraphs: usize,
    has_stances: bool,
) -> Result<(Prediction, Option<bool>), String> {
    let paragraph_scores: Option<Vec<_>> = record.json("paragraph_scores", "a list of numbers")?;
    if let Some(count) = paragraph_scores.as_ref().map(Vec::len).filter(|&count| count != paragraphs) {
        return Err(format!("it has {count} paragraph_scores, and its article has {paragraphs} paragraphs"));
    }
    let prediction = Prediction {
        score: record.number(score_field)?.ok_or("the score is empty, or not a number")?,
        headline_score: record.number("headline_score")?,
        claim_score: record.number("claim_score")?,
        paragraph_scores,
        evidence: record.json("evidence", "a list of quotes with a paragraph and a text")?.unwrap_or_default(),
        // With other data, a field of this name means something else.
        stance: if has_stances { record.stance()? } else { None },
        ..Prediction::default()
    };
    Ok((prediction, record.flag("flagged")?))
}

impl Predictions {
    pub fn read(path: &Path, set: &TestSet, options: &EvalOptions) -> Result<Self> {
        let (cases, score_field, has_stances) = (&set.cases, &*options.score_field, set.cases.has_stances());
        if has_stances && path.is_file() && path.to_string_lossy().to_lowercase().contains(".csv") {
            let rows = fnc::submission(path, score_field, &options.reading).with_context(|| cannot_read(path))?;
            if let Some(rows) = rows {
                let each = submission::join(&rows, cases).with_context(|| path.display().to_string())?;
                return Ok(Self { each, threshold: 0.5 });
            }
        }
        let places = places(cases)?;
        let (mut found, mut unknown, mut threshold) = (vec![None; places.len()], Vec::new(), None);
        scores::read(path, &options.reading, &[&[score_field], &OPTIONAL[..]].concat(), |record| {
            let id = record.id()?;
            // In CSV, `score` puts a quote before an id that a spreadsheet would take for a formula.
            let Some(&at) = places.get(&id).or_else(|| places.get(id.strip_prefix('\'')?)) else {
                unknown.push(id);
                return Ok(());
            };
            let own = record.number("threshold")?;
            if found[at].replace(prediction(&record, score_field, set.paragraphs[at], has_stances)?).is_some() {
                Err(format!("the id {} is repeated", excerpt(&id)))
            } else if *threshold.get_or_insert(own) != own {
                Err("its threshold is not that of the records before it".into())
            } else {
                Ok(())
            }
        })?;

        let (name, data) = (source_name(path), cases.path.display());
        let foreign = unknown
            .first()
            .map(|id| format!("{} of its ids are not in {data}, such as {}", unknown.len(), excerpt(id)));
        if let Some(first) = found.iter().position(Option::is_none) {
            let (count, id) =
                (found.iter().filter(|found| found.is_none()).count(), excerpt(&id_key(&cases.ids[first])));
            let foreign = foreign.map_or(String::new(), |foreign| format!("; and {foreign}"));
            bail!(
                "{name} has no score for {count} of the {} articles of {data}, such as the id {id}{foreign}",
                found.len()
            );
        } else if let Some(foreign) = foreign {
            // Others may have scored a record that was skipped here.
            ensure!(unknown.len() as u64 <= cases.skipped, "{name}: {foreign}: is it of another split?");
            note(format!("warning: {name}: {foreign}; left out"));
        }

        let has_stance = |found: &Option<(Prediction, _)>| found.as_ref().is_some_and(|found| found.0.stance.is_some());
        if let Some(at) = found.iter().position(|found| !has_stance(found)).filter(|_| found.iter().any(has_stance)) {
            bail!("{name} has a stance for only some articles: the id {} has none", excerpt(&id_key(&cases.ids[at])));
        }

        let threshold = options.threshold.or(threshold.flatten()).unwrap_or(0.5);
        let flag = |(prediction, flagged): (Prediction, Option<bool>)| Prediction {
            flagged: flagged.unwrap_or(prediction.score >= threshold),
            ..prediction
        };
        let each = Vec::from_iter(found.into_iter().flatten().map(flag));
        if each.iter().any(|prediction| !(0.0..=1.0).contains(&prediction.score)) {
            note(format!(
                "warning: {name} has scores outside 0 to 1, so it gets no calibration. Its accuracy is at {threshold}: \
                 --threshold names another"
            ));
        }
        Ok(Self { each, threshold })
    }

    pub fn write(&self, path: &Path, cases: &Cases) -> Result<()> {
        replace(path, |file| {
            for ((id, label), prediction) in cases.ids.iter().zip(&cases.labels).zip(&self.each) {
                let (id, label) = (serde_json::from_str(id)?, label.is_incongruent().into());
                serde_json::to_writer(&mut *file, &Line { id, label, prediction, threshold: self.threshold })?;
                writeln!(file)?;
            }
            Ok(())
        })
    }
}
