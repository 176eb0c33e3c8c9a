//! FNC-1's four stances, with a tiny random entailment model.

use serde_json::{Value, json};

use crate::harness::{Folder, json_lines};
use crate::news::{self, ENGLISH};

pub const MODEL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/classifiers/deberta-v3");
const STANCES: [&str; 4] = ["agree", "disagree", "discuss", "unrelated"];
const TEST: &str = "fnc/competition_test_stances.csv";

/// Holds `dataset`, in which each body has a headline of each stance, and the tiny model as `nli`. The headlines and
/// the ids have what a reader tidies away, and a submission must keep.
fn folder() -> Folder {
    let (folder, articles) = (Folder::new(), json_lines(&news::corpus(&ENGLISH, 50, 2..=2)));
    let text = |at: usize, key: &str| articles[at % 50][key].as_str().unwrap();
    for (name, ids) in [("train", 0..40), ("competition_test", 40..50)] {
        let bodies = String::from_iter(ids.clone().map(|id| format!("{id},\"{}\"\n", text(id, "body"))));
        let rows = |id: usize| {
            let (own, other) = (text(id, "headline"), text(id + 1, "headline"));
            format!(
                "\"<b>{own}</b>,  \"\"yes\"\" \",{id}.0,agree\nzzz zzz zzz zzz {own},{id},disagree\n\
                 ? ? ? ? ? ? {own},{id},discuss\n{other},{id},unrelated\n"
            )
        };
        folder.write(&format!("fnc/{name}_bodies.csv"), format!("Body ID,articleBody\n{bodies}"));
        let stances = format!("Headline,Body ID,Stance\n{}", String::from_iter(ids.map(rows)));
        folder.write(&format!("fnc/{name}_stances.csv"), stances);
    }
    std::os::unix::fs::symlink(MODEL, folder.path("nli")).unwrap();
    folder.ok("build-dataset fnc --config small.toml");
    folder
}

/// Each line of a stances file, as what comes before its stance, and that stance.
fn rows(text: &str) -> (Vec<&str>, Vec<&str>) {
    text.lines().map(|line| line.rsplit_once(',').unwrap()).unzip()
}

#[test]
fn a_run_learns_the_stances_and_writes_them_as_a_submission() {
    let folder = folder();
    folder.ok("train --model xgb --config small.toml");
    let trained = folder.ok(
        "train --model stance --transformer nli --related runs/xgb --set train.steps=60 --set train.learning_rate=0.01 \
         --set claim.window_bytes=50",
    );
    assert!(trained.out.contains("weighted score"), "{}", trained.out);
    // The run holds a copy of its first stage.
    folder.shell("rm -r runs/xgb");
    let found = folder.eval("runs/stance --submission submission.csv --save-predictions saved.jsonl --report report");
    assert!(found["stances"]["macro_f1"].as_f64().unwrap() > 0.6, "{}", found["stances"]);
    assert!(folder.text("report/confusion.csv").starts_with("Run,True stance,agree,disagree,discuss,unrelated,"));

    let (test, submission) = (folder.text(TEST), folder.text("submission.csv"));
    let ((pairs, truths), (submitted, stances)) = (rows(&test), rows(&submission));
    assert_eq!((submitted, stances[0]), (pairs, "Stance"));
    let count = |pair| truths.iter().zip(&stances).filter(|&(truth, stance)| [*truth, *stance] == pair).count();
    assert_eq!(found["stances"]["confusion"], json!(STANCES.map(|truth| STANCES.map(|stance| count([truth, stance])))));
    assert_eq!(folder.eval("--data dataset --predictions saved.jsonl")["stances"], found["stances"]);

    // A submission is measured too, in any order, but only if it is whole.
    let (header, lines) = submission.split_once('\n').unwrap();
    let reversed = String::from_iter(lines.lines().rev().map(|line| format!("\r\n{line}")));
    folder.write("theirs.csv", format!("\u{feff}{header}{reversed}"));
    assert_eq!(folder.eval("--data dataset --predictions theirs.csv")["stances"], found["stances"]);
    let last = lines.lines().last().unwrap();
    for (text, cause) in [
        (submission.replace(&format!("{last}\n"), ""), "it has no row for the headline"),
        (format!("{submission}{last}\n"), "1 of its rows are repeated"),
        (format!("{header}\nFerry sinks,1,maybe\n"), "line 2: the stance is"),
    ] {
        folder.write("theirs.csv", text);
        folder.fails("eval --data dataset --predictions theirs.csv", &["theirs.csv", cause]);
    }

    folder.ok(&format!("eval runs/stance --data {TEST} --submission again.csv"));
    assert_eq!(folder.text("again.csv"), submission);
    // A stance depends on neither the threads nor the other pairs.
    let scored = folder.ok(&format!("score {TEST} --run runs/stance --shard 1/3 --threads 2")).lines();
    assert!(scored.iter().map(|line| &line["stance"]).eq(stances[1..].iter().skip(1).step_by(3)), "{scored:?}");

    folder.write("plain.jsonl", r#"{"headline": "Ferry sinks", "body": "The ferry sank on Monday.", "label": 0}"#);
    folder.fails("eval runs/stance --data plain.jsonl --submission s.csv", &["plain.jsonl holds no stances"]);
    folder.write(TEST, test + "Ferry sinks,999,agree\n");
    folder.fails(&format!("eval runs/stance --data {TEST} --submission s.csv"), &["has bad rows"]);
    folder.fails(&format!("eval runs/stance --data {TEST} --submission {TEST}"), &["is an input"]);
    let bodies = TEST.replace("stances", "bodies");
    folder.fails(&format!("eval runs/stance --data {TEST} --submission {bodies}"), &["is an input"]);
    folder.fails(&format!("score {TEST} --out {bodies} --overwrite"), &["is an input"]);
    folder.fails("train --from runs/stance", &["cannot be adapted"]);
}

#[test]
fn the_figures_are_those_of_the_challenge_s_scorer_and_of_scikit_learn() {
    let folder = folder();
    folder.ok("build-dataset dataset --export-jsonl out");
    // The stances of the first body are all given as agree, and of the second as unrelated.
    let line = |(at, line): (usize, &Value)| {
        let stance = ["agree", "unrelated"].get(at / 4).unwrap_or(&STANCES[at % 4]);
        json!({"id": line["id"], "score": 0.5, "stance": stance}).to_string() + "\n"
    };
    let lines = String::from_iter(json_lines(&folder.text("out/test.jsonl")).iter().enumerate().map(line));
    folder.write("theirs.jsonl", &lines);
    let found = &folder.eval("--data dataset --predictions theirs.jsonl")["stances"];
    assert_eq!(found["confusion"], json!([[9, 0, 0, 1], [1, 8, 0, 1], [1, 0, 8, 1], [1, 0, 0, 9]]));
    assert_eq!([&found["points"], &found["most_points"], &found["accuracy"]], [27.75, 32.5, 0.85]);
    let macro_f1 = (18.0 / 22.0 + 16.0 / 18.0) / 2.0;
    for (name, expected) in [("weighted_score", 2775.0 / 32.5), ("macro_f1", macro_f1)] {
        let [low, high] = [0, 1].map(|end| found[format!("{name}_interval")][end].as_f64().unwrap());
        assert!(
            (found[name].as_f64().unwrap() - expected).abs() < 1e-9 && low < expected && expected < high,
            "{found}"
        );
    }

    let measure = "eval --data dataset --predictions theirs.jsonl";
    assert!(folder.ok(measure).out.contains("85.385 ["));
    folder.write("theirs.jsonl", lines.replacen("agree", "perhaps", 1));
    folder.fails(measure, &["theirs.jsonl", "the stance is \"perhaps\""]);
    folder.write("theirs.jsonl", lines.replacen("agree", "", 1));
    folder.fails(measure, &["a stance for only some articles: the id"]);
}

#[test]
fn it_trains_with_no_first_stage_and_says_what_else_it_needs() {
    let folder = folder();
    folder.fails("train --model stance --transformer nli --related runs/none", &["--related", "no run at runs/none"]);
    folder.fails("eval --data dataset --submission s.csv", &["--submission needs one run"]);
    assert_eq!(folder.run("train --model xgb --related runs/xgb").code, Some(2));
    // An export has labels and no stances, as has a dataset of an earlier release.
    folder.ok("build-dataset dataset --export-jsonl out");
    folder.ok("build-dataset out --out binary");
    folder.fails("train --model stance --transformer nli --data binary", &["binary holds no stances"]);
    assert!(!folder.path("runs/stance").exists());

    folder.ok("train --model stance --transformer nli --set train.steps=2 --set claim.window_bytes=50");
    assert_eq!(folder.eval("runs/stance")["stances"]["most_points"], 32.5);
    let output = folder.ok("eval runs/stance --data binary --json");
    assert!(output.err.contains("binary holds no stances") && output.lines()[0].get("stances").is_none());
}
