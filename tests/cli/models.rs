//! Every model goes through the same commands; ensembles; and vectors from a file.

use serde_json::json;

use crate::harness::Folder;
use crate::news::{ENGLISH, KOREAN};

#[test]
fn the_table_2_script_trains_every_row_and_skips_what_is_done() {
    let folder = Folder::new();
    folder.write("news.jsonl", crate::news::corpus(&ENGLISH, 500, 4..=7));
    let script = "HF_HUB_CACHE=empty HF_HUB_OFFLINE=1 $1/scripts/table2.sh news.jsonl small.toml 30 \
                  --set train.steps=300 --out t";
    let first = folder.shell(script);
    assert_eq!(first.code, Some(0), "{}", first.err);
    // With no encoder to be had, the other rows are still reported.
    let said = ["HF_HUB_OFFLINE", "no transformer row", "no transformer-ip row"];
    assert!(said.iter().all(|part| first.err.contains(part)), "{}", first.err);
    let table = folder.text("t/report/table2.csv");
    let rows = Vec::from_iter(table.lines().skip(1).map(|line| Vec::from_iter(line.split(','))));
    assert_eq!(Vec::from_iter(rows.iter().map(|row| row[0])), ["SVM", "XGB", "CDE", "RDE", "AHDE", "HRE", "GRAPH"]);
    let auroc = |cell: &str| cell.parse::<f64>().unwrap();
    assert!(rows[..6].iter().all(|row| auroc(row[4]) > 0.7 && auroc(row[10]) > 0.85), "{table}");
    assert!(auroc(rows[6][4]) > 0.85 && rows[6][10].is_empty(), "{table}");

    std::fs::remove_dir_all(folder.path("t/svm-ip")).unwrap();
    let second = folder.shell(&format!("{script} --threads 3"));
    assert_eq!((second.err.matches("already finished").count(), second.out), (12, first.out));
    let tiny = "--transformer $1/tests/fixtures/encoders/bert --set for.transformer.train.steps=4";
    let third = folder.shell(&format!("{script} {tiny}"));
    assert_eq!(third.code, Some(0), "{}", third.err);
    let table = folder.text("t/report/table2.csv");
    let row = Vec::from_iter(table.lines().nth(7).unwrap().split(','));
    assert!(row[0] == "TRANSFORMER" && auroc(row[4]) > 0.0 && auroc(row[10]) > 0.0, "{table}");
    let other = folder.shell(&script.replace("news.jsonl", "small.jsonl"));
    assert!(other.code == Some(1) && other.err.contains("name another --out"), "{}", other.err);
}

#[test]
fn trees_and_machines_learn_korean_alike_at_any_thread_count_and_score_an_article_alone() {
    let folder = Folder::with_dataset(&KOREAN);
    folder.write("one.jsonl", folder.text("news.jsonl").lines().nth(7).unwrap());
    for model in ["xgb", "svm"] {
        let [one, three] = [1, 3].map(|threads| {
            let options = format!("--config small.toml --threads {threads} --out {model}{threads}");
            assert!(folder.ok(&format!("train --model {model} --ip {options}")).err.contains("(not English)"));
            folder.read(&format!("{model}{threads}/weights.safetensors"))
        });
        assert!(one == three && folder.auroc(&format!("{model}1")) > 0.85, "{model}");
        let [all, alone] = ["news", "one"].map(|file| folder.ok(&format!("score {file}.jsonl --run {model}1")).lines());
        assert_eq!(all[7], alone[0]);
    }
}

#[test]
fn the_sample_goes_through_every_model_under_the_papers_recipe_and_the_official_one() {
    let folder = Folder::new();
    folder.write("sample.jsonl", include_str!("../../data/sample.jsonl"));
    folder.write("paper.toml", include_str!("../../configs/paper.toml"));
    folder.write("official.toml", include_str!("../../configs/official.toml"));
    folder.ok("build-dataset sample.jsonl --config paper.toml");
    for recipe in ["paper", "official"] {
        for model in ["svm", "xgb --ip", "cde", "rde --ip", "hre", "ahde --ip", "graph"] {
            let options =
                format!("--config {recipe}.toml --set train.steps=2 --set xgb.rounds=3 --out run --overwrite");
            let progress = folder.ok(&format!("train --model {model} {options}")).err;
            assert_eq!(progress.contains("752 features (English)"), model.starts_with(['s', 'x']), "{progress}");
            assert_eq!(folder.eval("run")["examples"], 4);
        }
    }
}

#[test]
fn an_ensemble_trusts_the_better_run_and_needs_no_other_folder() {
    let folder = Folder::with_dataset(&ENGLISH);
    folder.ok("train --model xgb --ip --config small.toml --out good");
    folder.ok("train --model rde --config small.toml --set model.start=random --set train.steps=1 --out poor");
    folder.fails("ensemble good poor --out good --overwrite", &["good would be lost"]);
    folder.ok("ensemble good poor --out both");
    folder.ok("ensemble both poor --out nested");
    folder.ok("build-dataset dataset --export-jsonl text");
    assert!(
        folder.ok("ensemble good good --data text/dev.jsonl --out ip").out.contains("on text/dev.jsonl, which chose")
    );
    assert_eq!(["both", "ip"].map(|run| folder.eval(run)["ip"].clone()), [false, true]);
    let good = folder.auroc("good");
    assert_eq!(folder.shell("rm -r good poor").code, Some(0));
    assert!(["both", "nested"].iter().all(|run| folder.auroc(run) > good - 0.02));
    let line = folder.ok("score news.jsonl --run nested").lines().remove(0);
    assert!(line["paragraph_scores"][0].is_f64() && line["score"].is_f64());
    folder.write("both/members/1/weights.safetensors", "");
    folder.fails("eval both", &["both/members/1/weights.safetensors is damaged"]);
}

#[test]
fn a_file_of_vectors_sets_the_embeddings_and_their_width() {
    let folder = Folder::with_dataset(&ENGLISH);
    folder.write("bad.vec", "ferry 1 2 3\nboat 1 2\n");
    folder.fails("train --model cde --set vectors.file=bad.vec", &["bad.vec", "line 2"]);
    folder.write("zero.vec", "ferry 0 0 0\n");
    folder.fails("train --model cde --set vectors.file=zero.vec", &["zero.vec", "all zero"]);
    assert!(!folder.path("runs").exists());

    folder.write("good.vec", "2 3\nferry 0.25 0.5 0.75\nunheard 1 2 3\n");
    let train = "train --model cde --config small.toml --set vectors.file=good.vec --set vectors.steps=0 \
                 --set train.learning_rate=0 --set train.steps=1 --resume";
    assert!(folder.ok(train).err.contains("vectors of 3 values for 1 of"));
    let row = [0.25f32, 0.5, 0.75].map(f32::to_le_bytes).concat();
    assert!(folder.read("runs/cde/weights.safetensors").windows(12).any(|bytes| bytes == row));
    let again = folder.ok(&format!("{train} --max-minutes 9")).err;
    assert!(again.contains("already finished") && again.contains("not given 9 minutes"), "{again}");
    folder.ok("train --model xgb --config small.toml --set vectors.file=good.vec");
    assert_eq!(folder.eval("runs/xgb")["model"], json!("xgb"));
}
