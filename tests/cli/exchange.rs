//! Other people's data in, and ours out.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::harness::{Folder, json_lines};
use crate::news::{self, ENGLISH};

fn exported(folder: &Folder, name: &str) -> Vec<Value> {
    json_lines(&folder.text(&format!("{name}.jsonl")))
}

/// Holds `released`, which scripts/npy_fixture.py had NumPy write.
fn with_released() -> Folder {
    let folder = Folder::new();
    assert_eq!(folder.shell("cp -r $1/tests/fixtures/released . && chmod -R u+w released").code, Some(0));
    folder
}

#[test]
fn the_released_layout_is_read_token_for_token_and_trains_every_kind_of_model() {
    let folder = with_released();
    folder.ok("build-dataset released --export-jsonl out");
    for split in ["train", "dev", "test"] {
        let brief = |line: &Value| json!([line["headline"], line["body"], line["label"]]);
        let lines = Vec::from_iter(exported(&folder, &format!("out/{split}")).iter().map(brief));
        let expected = [
            json!(["Ferry boat", "Ferry U.S. 배 <unk>", 0]),
            json!(["Ferry U.S.", "boat\n\nbank loan\n\n배 배 배", 1]),
        ];
        assert_eq!((lines.len(), &lines[..2]), (4, &expected[..]));
    }
    assert_eq!(exported(&folder, "out/para/train")[1]["body"], "bank loan");
    for model in ["ahde --ip", "hre --set vectors.file=released/whole/W_embedding.npy", "xgb --ip", "svm", "graph"] {
        folder.ok(&format!("train --model {model} --config small.toml --set train.steps=3 --out run --overwrite"));
        assert_eq!(folder.eval("run")["auroc"], folder.eval("run --data released/whole/test/test_body.npy")["auroc"]);
    }
}

#[test]
fn a_broken_release_is_named_and_leaves_no_dataset() {
    for (damage, parts) in [
        ("truncate -s -9 dev/dev_body.npy", ["dev_body.npy", "cut short: it ends in row 3 of 4"]),
        ("echo text > test/test_label.npy", ["test_label.npy", "not a NumPy array"]),
        ("cp W_embedding.npy dev/dev_body.npy", ["dev_body.npy has 10 rows", "has 4"]),
        ("rm test/test_body.npy", ["test_body.npy", "No such file"]),
        ("sed -i 1d dic_mincutN.txt", ["dic_mincutN.txt", "line 1 should be empty"]),
        ("sed -i '$d' dic_mincutN.txt", ["train_body.npy has the id 9", "dic_mincutN.txt has 9 tokens"]),
    ] {
        let folder = with_released();
        folder.shell(&format!("cd released/whole && {damage}"));
        folder.fails("build-dataset released", &parts);
        assert_eq!(folder.list(""), ["released", "small.toml"]);
    }
}

/// Replaces the dictionary and the test split of `released` by pickles that scripts/pickle_fixture.sh had Python write.
fn with_pickles(python: &str) -> Folder {
    let folder = with_released();
    folder.shell(&format!(
        "cd released; cp -r $1/tests/fixtures/pickles/{python}/* para; chmod -R u+w para; cp para/*.pkl whole; \
         mv whole/test/test_label.npy para/test; rm -r whole/test */*.txt"
    ));
    folder
}

#[test]
fn pickles_of_every_protocol_give_what_the_text_and_the_matrices_give() {
    let sets = |folder: Folder| {
        folder.ok("build-dataset released --export-jsonl out");
        let brief = |line: &Value| json!([line["headline"], line["body"], line["label"]]);
        ["train", "test"].map(|split| Vec::from_iter(exported(&folder, &format!("out/{split}")).iter().map(brief)))
    };
    let expected = sets(with_released());
    for python in ["2-0", "2-1", "2-2", "3-0", "3-1", "3-2", "3-3", "3-4", "3-5"] {
        assert_eq!(sets(with_pickles(&format!("python{python}"))), expected, "{python}");
    }
}

#[test]
fn a_pickle_that_is_not_the_plain_data_is_refused_and_never_run() {
    let folder = with_pickles("python2-0");
    folder.shell("cp released/whole/W_embedding.npy released/para/test/test_label.npy");
    folder.fails("build-dataset released", &["data_para_test.pkl", "it has 4 articles", "has 10 rows"]);
    for (pickle, cause) in [
        (&b"cos\nmkdir\n(S'made'\ntR."[..], "byte 0: it names \"os.mkdir\""),
        (b"\x80\x04\x8c\x02os\x8c\x05mkdir\x93\x8c\x04made\x85R.", "byte 13: it names \"os.mkdir\""),
        (b"(S'made'\nios\nmkdir\n.", "byte 9: the opcode 0x69"),
        (b"(dS'<EOS>'\nI2", "cut short"),
        (b"(lS'<EOS>'\na.", "not a dict from each token to its id"),
        (b"(dS'<EOS>'\nI2000000000\ns.", "must be from 0 to 3999999"),
        (b"(dS'<EOS>'\nI2\nsS'boat'\nI2\ns.", "both have the id 2"),
        (b"(dS'<EOS>'\nI2\nsS'the'\nI0\ns.", "id 0 is padding"),
    ] {
        folder.write("released/whole/dic_mincutN.pkl", pickle);
        folder.fails("build-dataset released", &["dic_mincutN.pkl", cause]);
    }
    folder.shell("truncate -s 300M released/whole/dic_mincutN.pkl");
    folder.fails("build-dataset released", &["dic_mincutN.pkl", "limit of 256 MiB"]);
    assert_eq!(folder.list(""), ["released", "small.toml"]);
}

#[test]
fn the_export_for_hugging_face_has_text_ids_and_a_card_of_its_files() {
    let folder = Folder::with_dataset(&ENGLISH);
    folder.ok("build-dataset dataset --export-hf hub --export-jsonl text");
    let card = folder.text("hub/README.md");
    for name in ["train", "dev", "test", "para/train", "para/dev", "para/test"] {
        let mut expected = exported(&folder, &format!("text/{name}"));
        expected.iter_mut().for_each(|line| line["id"] = line["id"].to_string().into());
        assert!(
            exported(&folder, &format!("hub/{name}")) == expected && card.contains(&format!("path: {name}.jsonl}}"))
        );
    }
    assert!(
        ["| `whole` | 350 | 75 | 75 |", "    dataset.dev = 0.15\n"].iter().all(|part| card.contains(part)),
        "{card}"
    );
}

#[test]
fn both_exports_come_back_as_the_same_sets() {
    let folder = Folder::with_run();
    folder.ok("build-dataset dataset --export-jsonl text --export-npy ids");
    folder.fails("build-dataset dataset --export-npy text", &["text already exists"]);
    assert_eq!(folder.eval("run")["by_position"], folder.eval("run --data text/test.jsonl")["by_position"]);
    folder.ok("build-dataset text --out from-text --export-jsonl text2");
    folder.ok("build-dataset ids --out from-ids --export-jsonl ids2");
    let letters = |line: &Value| format!("{} {} {}", line["headline"], line["body"], line["label"]).replace(' ', "");
    for name in ["train", "dev", "test", "para/train"] {
        let [ours, from_ids] = ["text", "ids2"].map(|out| exported(&folder, &format!("{out}/{name}")));
        assert!(ours.iter().map(letters).eq(from_ids.iter().map(letters)), "{name}");
        assert!(ours == exported(&folder, &format!("text2/{name}")), "{name}");
    }
    folder.ok("train --model graph --data from-ids --config small.toml");
    assert!(folder.auroc("runs/graph") > 0.85);
    assert_eq!(folder.list("ids/para/test"), ["data_para_test.pkl", "test_label.npy"]);
    let files = ["whole/test/test_body.npy", "para/test/data_para_test.pkl"];
    let [whole, para] = files.map(|file| folder.auroc(&format!("runs/graph --data ids/{file} --no-shuffle")));
    assert_eq!(whole, para);
    let loaded = folder.shell(
        "python3 -c \"import pickle; d = pickle.load(open('ids/whole/dic_mincutN.pkl', 'rb')); print(*d, sep='\\n')\"",
    );
    assert_eq!(loaded.out, folder.text("ids/whole/dic_mincutN.txt"));
}

#[test]
fn no_file_changes_its_split_or_is_left_out_unsaid() {
    let folder = Folder::with_dataset(&ENGLISH);
    folder.fails("build-dataset dataset --export-npy x --export-jsonl x/text", &["each output needs its own folder"]);
    let exporting = folder.ok("build-dataset dataset --export-jsonl text --set dataset.implant=insert").err;
    assert!(exporting.contains("was built with dataset.implant"), "{exporting}");
    folder.shell("cd text; mv dev.jsonl devset.jsonl; mv test.jsonl holdout.jsonl");
    let notes = folder.ok("build-dataset text --out a").err;
    let expected = ["dev: text/devset.jsonl", "test: split off from train", "text/holdout.jsonl is left out"];
    assert!(expected.iter().all(|note| notes.contains(note)), "{notes}");
    folder
        .fails("build-dataset text/train.jsonl text/holdout.jsonl --labelled --out b", &["holdout.jsonl", "no split"]);
}

#[test]
fn the_authors_csv_needs_no_flag_and_ip_learns_through_the_max() {
    let folder = Folder::with_dataset(&ENGLISH);
    folder.ok("build-dataset dataset --export-jsonl text");
    let row = |(at, line): (usize, &Value)| {
        let [headline, body] =
            ["headline", "body"].map(|key| line[key].as_str().unwrap().replace("\n\n", " <EOS> <EOP> "));
        format!("{at}.0,{headline},\"{body}\",{},\r\n", line["label"])
    };
    let lines = ["train", "dev", "test"].map(|split| exported(&folder, &format!("text/{split}"))).concat();
    folder.write("theirs.csv", String::from_iter(lines.iter().enumerate().map(row)));
    assert!(folder.ok("build-dataset theirs.csv --config small.toml --overwrite").out.contains("kept 500 articles"));
    for model in ["hre", "xgb"] {
        folder.ok(&format!(
            "train --model {model} --ip --config small.toml --set train.negatives=0 --set train.steps=200"
        ));
        assert!(folder.auroc(&format!("runs/{model}-ip")) > 0.8, "{model}");
    }
    assert!(folder.ok("build-dataset text/train.jsonl --out plain").err.contains("--labelled keeps them"));
}

/// Each of 150 bodies meets its own headline and two of other topics.
fn with_fnc() -> Folder {
    let (folder, articles) = (Folder::new(), json_lines(&news::corpus(&ENGLISH, 150, 2..=3)));
    let text = |at: usize, key: &str| articles[at % 150][key].as_str().unwrap();
    for (name, ids) in [("train", 0..110), ("competition_test", 110..150)] {
        let bodies = String::from_iter(ids.clone().map(|id| format!("{id}.0,\"{}\"\n", text(id, "body"))));
        let stances = ["discuss", "unrelated", "unrelated"].into_iter().enumerate();
        let stances = stances.flat_map(|(shift, stance)| {
            ids.clone().map(move |id| format!("{},{id},{stance}\n", text(id + shift, "headline")))
        });
        folder.write(&format!("fnc/{name}_bodies.csv"), format!("Body ID,articleBody\n{bodies}"));
        folder.write(
            &format!("fnc/{name}_stances.csv"),
            format!("Headline,Body ID,Stance\n{}", String::from_iter(stances)),
        );
    }
    folder
}

#[test]
fn fnc_1_is_joined_and_its_dev_shares_no_body_with_train() {
    let folder = with_fnc();
    folder.shell("gzip fnc/train_bodies.csv; echo 'A,999,agree\nB,120,perhaps' >> fnc/competition_test_stances.csv");
    let warnings = folder.ok("build-dataset fnc --export-jsonl out").err;
    assert!(
        ["line 122: the Body ID \"999\" is not in", "line 123: the stance is \"perhaps\""]
            .iter()
            .all(|w| warnings.contains(w))
    );
    let sets = ["train", "dev", "test"].map(|split| exported(&folder, &format!("out/{split}")));
    let count = |lines: &Vec<Value>| (lines.len(), lines.iter().filter(|line| line["label"] == 1).count());
    assert_eq!(sets.each_ref().map(count), [(297, 198), (33, 22), (120, 80)]);
    let fits = |lines: &[Value], headline: &Value| lines.iter().any(|l| l["headline"] == *headline && l["label"] == 0);
    let fair = sets[0].iter().filter(|line| !fits(&sets[1], &line["headline"])).count();
    let training = folder.ok("train --model hre --config small.toml --set train.steps=1").err;
    assert!(fair < 297 && training.contains(&format!("with {fair} articles")), "{fair}: {training}");
    let [train, dev, _] = sets.map(|lines| BTreeSet::from_iter(lines.iter().map(|line| line["body"].to_string())));
    assert!(train.is_disjoint(&dev));
    folder.shell("rm fnc/train_bodies.csv.gz");
    folder.fails("build-dataset fnc --out other", &["train_stances.csv", "train_bodies.csv"]);
}

#[test]
fn the_fnc_1_script_reports_eight_models_and_five_ensembles_and_writes_a_submission() {
    let folder = with_fnc();
    let stance = format!("--set claim.transformer={} --set for.stance.train.steps=2", crate::stance::MODEL);
    let output = folder.shell(&format!("$1/scripts/fnc1.sh fnc --config small.toml --out f {stance}"));
    assert_eq!(output.code, Some(0), "{}", output.err);
    assert_eq!(["runs", "table2"].map(|name| folder.text(&format!("f/report/{name}.csv")).lines().count()), [14, 9]);
    assert_eq!(folder.text("f/submission.csv").lines().count(), 121);
    assert!(["xgb+ahde", "graph", "xgb+graph"].iter().all(|run| folder.auroc(&format!("f/{run}")) > 0.95));
}
