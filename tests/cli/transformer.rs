//! `train --model transformer`, on tiny random encoders.

use serde_json::{Value, json};

use crate::harness::{Folder, json_lines};
use crate::news::{ENGLISH, KOREAN};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");

/// Holds `dataset`, in which a body is incongruent if one of its three paragraphs is a row of z.
fn labelled() -> Folder {
    let row = |at: usize| {
        let word = String::from_iter([at % 7, at / 7 % 7, at / 49].map(|letter| char::from(b'a' + letter as u8)));
        let mut paragraphs = ["on", "no", "oh"].map(|filler| format!("{word} {filler}"));
        paragraphs[at % 3] = ["w", "z"][at % 2].repeat(8);
        json!({"headline": word, "body": paragraphs.join("\n\n"), "label": at % 2}).to_string() + "\n"
    };
    let folder = Folder::new();
    folder.write("labelled.jsonl", String::from_iter((0..300).map(row)));
    folder.ok("build-dataset labelled.jsonl --labelled --set dataset.dev=0.2 --set dataset.test=0.2");
    folder
}

#[test]
fn it_learns_from_whole_articles_and_through_the_max_over_paragraphs() {
    let folder = labelled();
    for (run, options) in [("whole", "encoders/bert"), ("ip", "encoders/distilbert --ip")] {
        let train = format!("train --model transformer --transformer {FIXTURES}/{options}");
        folder.ok(&format!("{train} --set train.learning_rate=0 --set train.steps=1 --out {run}-untuned"));
        folder.ok(&format!("{train} --set train.learning_rate=0.01 --set train.steps=60 --out {run}"));
        let [untuned, tuned] = [&format!("{run}-untuned"), run].map(|run| folder.auroc(run));
        assert!(untuned < 0.9 && tuned > 0.98, "{run}: {untuned} and {tuned}");
    }

    // A score depends on neither the threads, the batches nor the other articles.
    let lines = folder.ok("score labelled.jsonl --run ip").lines();
    let shard = folder.ok("score labelled.jsonl --run ip --shard 1/3 --threads 3 --batch-kb 1").lines();
    assert!(shard.iter().eq(lines.iter().skip(1).step_by(3)));
    assert_eq!(lines[0]["paragraph_scores"].as_array().unwrap().len(), 3);

    folder.ok("ensemble whole ip --out both");
    assert!(folder.auroc("both") > 0.95);
    folder.ok("train --from ip --data labelled.jsonl --out adapted");
    folder.fails("train --from ip --data labelled.jsonl --set transformer.rank=2", &["adapting it cannot change"]);
    assert_eq!(folder.ok("score labelled.jsonl --run adapted").lines().len(), 300);
}

#[test]
fn every_family_scores_with_its_adapters_merged_as_it_did_in_training() {
    let folder = labelled();
    for name in ["encoders/roberta", "classifiers/xlm-roberta --ip", "classifiers/deberta-v3"] {
        let settings = "--set transformer.int8=false --set train.steps=6 --set train.learning_rate=0.03";
        folder
            .ok(&format!("train --model transformer --transformer {FIXTURES}/{name} {settings} --out run --overwrite"));
        let result: Value = serde_json::from_str(&folder.text("run/result.json")).unwrap();
        folder.ok("eval run --split dev --precision f32 --no-shuffle --save-predictions dev.jsonl");
        let scores = json_lines(&folder.text("dev.jsonl"));
        let congruent = scores.iter().filter(|line| line["label"] == 0).map(|line| line["score"].as_f64().unwrap());
        // Of so few articles, 1% is none: the threshold lies just above the highest score.
        let scores = [congruent.fold(0.0, f64::max), result["best"]["threshold_at_1_percent"].as_f64().unwrap()];
        let [merged, in_training] = scores.map(|score| (score / (1.0 - score)).ln());
        let error = merged - in_training;
        assert!(error.abs() < 5e-3, "{name} is off by {error}");
    }
}

#[test]
fn a_run_that_is_out_of_time_takes_one_step_and_reads_little_of_dev() {
    let train = format!("train --model transformer --ip --transformer {FIXTURES}/encoders/bert --max-minutes 0.000001");
    let said = Folder::with_dataset(&ENGLISH).ok(&train).err;
    assert!(said.contains("step 1: ") && said.contains("on 16 dev articles") && !said.contains("step 2"), "{said}");
}

#[test]
fn the_default_encoder_suits_the_language_and_a_download_is_pinned() {
    let offline = "HF_HUB_CACHE=hub HF_HUB_OFFLINE=1 $0";
    let [folder, korean] = [&ENGLISH, &KOREAN].map(Folder::with_dataset);
    for (folder, name) in [(&folder, "all-MiniLM-L6-v2"), (&korean, "paraphrase-multilingual")] {
        let output = folder.shell(&format!("{offline} train --model transformer"));
        let said = [name, "--transformer takes a folder"].iter().all(|part| output.err.contains(part));
        assert!(output.code == Some(1) && said && !folder.path("runs/transformer").exists(), "{}", output.err);
    }

    let (model, [first, later]) = ("hub/models--tiny--bert", ["a", "b"].map(|digit| digit.repeat(40)));
    folder.write(&format!("{model}/refs/main"), &first);
    folder.shell(&format!("mkdir {model}/snapshots; cp -r {FIXTURES}/encoders/bert {model}/snapshots/{first}"));
    let trained =
        folder.shell(&format!("{offline} train --model transformer --transformer tiny/bert --set train.steps=1"));
    assert_eq!(trained.code, Some(0), "{}", trained.err);
    assert!(folder.text("runs/transformer/config.toml").contains(&format!("tiny/bert@{first}")));
    assert!(!folder.path("runs/transformer/transformer").exists());
    folder.write(&format!("{model}/refs/main"), later);
    let figures = folder.shell(&format!("{offline} eval runs/transformer --json")).lines().remove(0);
    assert!(figures["controls"]["shuffled_headlines"].is_object(), "{figures}");
}

#[test]
fn token_ids_and_a_damaged_encoder_are_refused_before_a_run_is_made() {
    let folder = labelled();
    folder.ok(&format!("build-dataset {FIXTURES}/released --out ids"));
    folder.fails("train --model transformer --data ids", &["token ids", "needs text"]);
    folder
        .shell(&format!("cp -r {FIXTURES}/encoders/bert cut; chmod -R u+w cut; truncate -s 999 cut/model.safetensors"));
    folder.fails("train --model transformer --transformer cut", &["cut/model.safetensors", "download it again"]);
    assert!(!folder.path("runs/transformer").exists());
}
