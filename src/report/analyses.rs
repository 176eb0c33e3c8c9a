//! Lays evaluations out as the report's sheets.

use std::collections::{BTreeMap, BTreeSet};

use super::plot::{LINES, Plot, Scale};
use super::sheet::{Cell, Sheet};
use super::{paired, seeds, stances, training};
use crate::eval::{BUILT_IN, Evaluation, Figures, Group};
use crate::model::{Architecture, ModelKind};

pub fn names<const COUNT: usize>(names: [&str; COUNT]) -> Vec<String> {
    names.map(String::from).into()
}

fn estimates(figures: &Figures) -> [Cell; 3] {
    [
        Cell::Estimate(figures.auroc, figures.auroc_interval),
        Cell::Estimate(figures.accuracy, figures.accuracy_interval),
        Cell::Estimate(figures.accuracy_at_half, figures.accuracy_at_half_interval),
    ]
}

/// The name of the model, of the built-in detector or of the file of predictions.
fn name(evaluation: &Evaluation) -> String {
    evaluation.kind().filter(|_| evaluation.run != BUILT_IN).map_or_else(|| evaluation.run.clone(), ModelKind::name)
}

/// Whether the models' names tell the runs apart, and all met the same data.
fn one_of_each<'a>(all: impl IntoIterator<Item = &'a Evaluation>) -> bool {
    let all = Vec::from_iter(all);
    BTreeSet::from_iter(all.iter().map(|e| name(e))).len() == all.len() && all.iter().all(|e| e.data == all[0].data)
}

pub fn label(all: &[Evaluation], evaluation: &Evaluation) -> String {
    if one_of_each(all) { name(evaluation) } else { evaluation.run.clone() }
}

pub fn runs(all: &[Evaluation]) -> Sheet {
    let row = |e: &Evaluation| {
        let model = e.kind().map_or("predictions".into(), ModelKind::name);
        let about = [Cell::text(&e.run), Cell::text(model), Cell::text(&e.data), Cell::Count(e.examples)];
        about.into_iter().chain(estimates(&e.figures)).chain([Cell::Figure(Some(e.threshold))]).collect()
    };
    Sheet {
        name: "runs",
        title: "The runs",
        note: "Accuracy is at the threshold, which a run chose on dev. In brackets: 95% bootstrap intervals.",
        header: names(["Run", "Model", "Data", "Articles", "AUROC", "Accuracy", "Accuracy at 0.5", "Threshold"]),
        rows: all.iter().map(row).collect(),
        ..Sheet::default()
    }
}

pub fn controls(all: &[Evaluation]) -> Sheet {
    let row = |control: &str, of: &str, figures| {
        [Cell::text(control), Cell::text(of)].into_iter().chain(estimates(figures)).collect()
    };
    let mut rows = Vec::new();
    for e in BTreeMap::from_iter(all.iter().map(|e| (&e.data, e))).into_values() {
        rows.push(row("length in words", &e.data, &e.controls.length_in_words));
        rows.push(row("length in paragraphs", &e.data, &e.controls.length_in_paragraphs));
    }
    rows.extend(
        all.iter().filter_map(|e| Some(row("shuffled headlines", &e.run, e.controls.shuffled_headlines.as_ref()?))),
    );
    Sheet {
        name: "controls",
        title: "Controls",
        note: "A control cannot see how a headline fits its body, so its AUROC shows what the body alone gives away. Under \
               shuffled headlines, an article has the score of its top paragraph where the model scores paragraphs.",
        header: names(["Control", "Of", "AUROC", "Accuracy", "Accuracy at 0.5"]),
        rows,
        ..Sheet::default()
    }
}

pub fn by_kind(all: &[Evaluation]) -> Sheet {
    let rows = |e: &Evaluation| {
        let row = |kind: &str, count, [auroc, flagged, quoted]: [Option<f64>; 3]| {
            let figures = [auroc, flagged, quoted].map(Cell::Figure);
            [Cell::text(label(all, e)), Cell::text(kind), Cell::Count(count)].into_iter().chain(figures).collect()
        };
        let kinds = e.claims.by_kind.iter().map(|k| row(&k.kind, k.examples, [k.auroc, Some(k.flagged), None]));
        let total = e.claims.claim_auroc.map(|auroc| row("(all)", e.examples, [Some(auroc), None, e.claims.quoted]));
        Vec::from_iter(kinds.chain(total))
    };
    Sheet {
        name: "by_kind",
        title: "By kind of headline",
        note: "AUROC is of a kind's misleading headlines against all honest ones, by claim_score where there is one. \
               Quoted is the share of misleading ones whose paragraph with the fault is among the quotes.",
        header: names(["Run", "Kind", "Articles", "AUROC", "Flagged", "Quoted"]),
        rows: all.iter().flat_map(rows).collect(),
        ..Sheet::default()
    }
}

fn table2(all: &[Evaluation]) -> Sheet {
    let mut groups = seeds::groups(all);
    groups.retain(|group| group[0].model.is_some_and(|model| model != Architecture::Ensemble));
    let (firsts, has_seeds) = (|| groups.iter().map(|group| group[0]), groups.iter().any(|group| group.len() > 1));
    let models = BTreeSet::from_iter(firsts().filter(|_| one_of_each(firsts())).filter_map(|e| e.model));
    let row = |model| {
        let cells = |ip| match groups.iter().find(|group| group[0].kind() == Some(ModelKind { model, ip })) {
            Some(group) if has_seeds => [1, 0].map(|at| seeds::spreads(group)[at].clone()),
            Some(group) => [1, 0].map(|at| estimates(&group[0].figures)[at].clone()),
            None if has_seeds => [const { Cell::Spread(None, None) }; 2],
            None => [const { Cell::Estimate(None, None) }; 2],
        };
        [Cell::text(format!("{model:?}").to_uppercase())].into_iter().chain(cells(false)).chain(cells(true)).collect()
    };
    Sheet {
        name: "table2",
        title: "Without and with IP",
        note: if has_seeds {
            "As the paper's Table 2: the mean and the standard deviation over seeds. Accuracy is at the threshold \
             chosen on dev."
        } else {
            "As the paper's Table 2, with 95% bootstrap intervals. Accuracy is at the threshold chosen on dev."
        },
        header: names(["Model", "Accuracy", "AUROC", "Accuracy with IP", "AUROC with IP"]),
        rows: models.into_iter().map(row).collect(),
        ..Sheet::default()
    }
}

/// The runs without IP and those with it, side by side. A file of predictions is drawn with both.
pub fn plots(
    all: &[Evaluation],
    axes: [&'static str; 2],
    scale: &Scale,
    points: impl Fn(&Evaluation) -> Vec<(f64, f64)>,
) -> Vec<Plot> {
    let panel = |(ip, title)| {
        let is_drawn = all.iter().any(|e| e.ip == Some(ip)) || !ip && all.iter().all(|e| e.ip.is_none());
        let title = if all.iter().all(|e| e.ip.is_none()) { "Predictions" } else { title };
        let runs = all.iter().filter(|e| is_drawn && e.ip != Some(!ip));
        let lines = Vec::from_iter(runs.map(|e| (label(all, e), points(e))).filter(|line| !line.1.is_empty()));
        Vec::from_iter(lines.chunks(LINES).map(|lines| Plot { title, axes, scale: scale.clone(), lines: lines.into() }))
    };
    [(false, "Without IP"), (true, "With IP")].into_iter().flat_map(panel).collect()
}

/// A row for each run and a column for each key that any has; and the same as lines.
fn across(
    all: &[Evaluation],
    axes: [&'static str; 2],
    values: impl Fn(&Evaluation) -> Vec<((usize, String), f64)>,
) -> Sheet {
    let keys = BTreeSet::from_iter(all.iter().flat_map(&values).map(|(key, _)| key));
    let filled = |e: &Evaluation| {
        let own = BTreeMap::from_iter(values(e));
        Vec::from_iter(keys.iter().map(|key| own.get(key).copied()))
    };
    let row = |e| [Cell::text(label(all, e))].into_iter().chain(filled(e).into_iter().map(Cell::Figure)).collect();
    let points =
        |e: &Evaluation| filled(e).into_iter().zip(0..).filter_map(|(y, x)| Some((f64::from(x), y?))).collect();
    let ticks = Vec::from_iter(keys.iter().map(|key| key.1.clone()));
    Sheet {
        header: [names(["Run"]), ticks.clone()].concat(),
        rows: all.iter().filter(|_| !keys.is_empty()).map(row).collect(),
        plots: plots(all, axes, &Scale::Groups(ticks), points),
        ..Sheet::default()
    }
}

fn accuracy_by(all: &[Evaluation], axis: &'static str, groups: fn(&Evaluation) -> &[Group]) -> Sheet {
    let accuracies = |e: &Evaluation| groups(e).iter().map(|g| ((g.rank, g.group.clone()), g.accuracy)).collect();
    let mut sheet = across(all, [axis, "Accuracy"], accuracies);
    if !sheet.rows.is_empty() && all.iter().all(|e| e.data == all[0].data) {
        let counts = groups(&all[0]).iter().map(|group| Cell::Count(group.examples));
        sheet.rows.push([Cell::text("(articles)")].into_iter().chain(counts).collect());
    }
    sheet
}

fn curve(all: &[Evaluation], axes: [&'static str; 2], points: fn(&Evaluation) -> Vec<(f64, f64)>) -> Sheet {
    let rows = |e| {
        points(e)
            .into_iter()
            .map(move |(x, y)| vec![Cell::text(label(all, e)), Cell::Figure(Some(x)), Cell::Figure(Some(y))])
    };
    Sheet {
        header: names(["Run", axes[0], axes[1]]),
        rows: all.iter().flat_map(rows).collect(),
        only_plotted: true,
        plots: plots(all, axes, &Scale::Square, points),
        ..Sheet::default()
    }
}

fn top_paragraph(all: &[Evaluation]) -> Sheet {
    let row = |e: &Evaluation| {
        let top = e.breakdown.top_paragraph.as_ref()?;
        let shares = [top.implanted, top.chance].map(|share| Cell::Figure(Some(share)));
        Some([Cell::text(label(all, e)), Cell::Count(top.examples)].into_iter().chain(shares).collect())
    };
    Sheet {
        name: "top_paragraph",
        title: "Finding the implant",
        note: "How often the paragraph with the highest score is an implanted one, in articles that have an implant.",
        header: names(["Run", "Articles", "Top paragraph", "A random paragraph"]),
        rows: all.iter().filter_map(row).collect(),
        ..Sheet::default()
    }
}

pub fn all(all: &[Evaluation]) -> Vec<Sheet> {
    let precisions =
        |e: &Evaluation| e.curves.precision_at.iter().map(|at| ((at.top, at.top.to_string()), at.precision)).collect();
    let false_alarms = |e: &Evaluation| {
        e.breakdown.by_paragraphs.iter().filter_map(|g| Some(((g.rank, g.group.clone()), g.false_alarms?))).collect()
    };
    let ([paired, all_pairs], [loss, dev_auroc]) = (paired::sheets(all), training::sheets(all));
    let [stances, confusion] = stances::sheets(all);
    vec![
        table2(all),
        runs(all),
        stances,
        confusion,
        seeds::sheet(all),
        paired,
        all_pairs,
        controls(all),
        Sheet {
            name: "by_paragraphs",
            title: "Accuracy by paragraph count",
            note: "As the paper's Figure 4.",
            ..accuracy_by(all, "Paragraphs", |e| &e.breakdown.by_paragraphs)
        },
        Sheet {
            name: "false_alarms",
            title: "False alarms by paragraph count",
            note: "The share of the congruent articles that are flagged, at the threshold that gave 1% on dev.",
            plots: Vec::new(),
            ..across(all, ["Paragraphs", "Share flagged"], false_alarms)
        },
        Sheet {
            name: "by_type",
            title: "Accuracy by type",
            note: "As the paper's Figure 7. The articles of a type count half, and all of the congruent ones half.",
            ..accuracy_by(all, "Type", |e| &e.breakdown.by_type)
        },
        Sheet {
            name: "by_position",
            title: "Accuracy by where the implant sits",
            note: "An implant at the start takes the first paragraph, and one at the end the last. Weighed as by type.",
            ..accuracy_by(all, "Position", |e| &e.breakdown.by_position)
        },
        Sheet {
            name: "precision_at",
            title: "Precision at the top N",
            note: "As the paper's Figure 5: the share of the N highest scores that are incongruent.",
            ..across(all, ["N", "Precision"], precisions)
        },
        by_kind(all),
        top_paragraph(all),
        Sheet {
            name: "roc",
            title: "ROC curves",
            note: "The diagonal is chance.",
            ..curve(all, ["False positive rate", "True positive rate"], |e| {
                e.curves.roc.iter().map(|&at| at.into()).collect()
            })
        },
        Sheet {
            name: "calibration",
            title: "Calibration",
            note: "In ten bins of the score. A curve below the diagonal has scores that are too high, as IP's max makes them.",
            ..curve(all, ["Mean score", "Share incongruent"], |e| {
                e.curves.calibration.iter().map(|bin| (bin.mean_score, bin.incongruent)).collect()
            })
        },
        loss,
        dev_auroc,
    ]
}
