//! `incong paraphrase`: all four stages on the sample, with the real WordNet and encoder, found with no flags.

use serde_json::Value;

use crate::harness::{Folder, json_lines};
use crate::news::{ENGLISH, corpus};

fn with_sample() -> Folder {
    let folder = Folder::new();
    assert_eq!(
        folder.shell("cp -r $1/data/{clusters.tsv,treebank.conllu} $1/tests/fixtures/encoders/bert .").code,
        Some(0)
    );
    folder
}

fn column(conllu: &str, column: usize) -> Vec<&str> {
    conllu.lines().filter_map(|line| line.split('\t').nth(column)).collect()
}

fn texts<'a>(values: &'a [Value], key: &str) -> Vec<&'a str> {
    values.iter().map(|value| value[key].as_str().unwrap()).collect()
}

#[test]
fn from_a_treebank_and_clusters_to_classes() {
    let folder = with_sample();
    folder.ok("paraphrase train-parser treebank.conllu --out parser");
    folder.write("lines.txt", "Flood hits town of Port Alder\n\nThe forger was jailed.\n");
    let parsed = folder.ok("paraphrase parse --parser parser lines.txt").out;
    assert_eq!(column(&parsed, 6)[..3], ["2", "0", "2"]);
    assert_eq!(column(&parsed, 3)[6..], ["DET", "NOUN", "AUX", "VERB", "PUNCT"]);
    assert_eq!(column(&parsed, 2)[..1], ["_"], "the sample has lemmas only for verbs in the past tense");
    folder.write("lines.txt", "A storm struck the town.\n");
    assert_eq!(column(&folder.ok("paraphrase parse --parser parser lines.txt").out, 2)[2], "strike");

    let mined = folder.ok("paraphrase mine --parser parser clusters.tsv --no-entailment --threads 3").out;
    let classes = json_lines(&mined);
    let class = |words: &str| {
        let holds = |class: &&Value| texts(class["templates"].as_array().unwrap(), "words").contains(&words);
        classes.iter().find(holds).unwrap_or_else(|| panic!("no {words} in {mined}"))
    };
    assert_eq!(class("X get Y years"), class("X sentenced to Y years"));
    assert_eq!(class("X buy Y"), class("X acquire Y"));
    assert_eq!(class("X ease Y"), class("X relax Y"));
    assert_eq!(class("X hit Y"), class("X strike Y"));
    let hit = class("X strike Y");
    let paths = texts(hit["templates"].as_array().unwrap(), "path");
    assert_eq!(paths, ["X <nsubj hit >dobj Y", "X <nsubj strike >dobj Y"]);
    // The gale is filed under two clusters.
    assert_eq!((&hit["support"], &hit["rank"]), (&3.into(), &1.into()));
    assert_eq!(hit["templates"][1]["examples"][0], "Gale strikes harbour");

    // Running the stages one at a time, on one thread, gives the same result.
    folder.ok("paraphrase clean clusters.tsv --out clean.conllu");
    folder.fails("paraphrase mine clean.conllu --no-entailment", &["no trees", "--parser"]);
    folder.ok("paraphrase parse --parser parser clean.conllu --out parsed.conllu --threads 1");
    folder.ok("paraphrase align parsed.conllu --out aligned.conllu --figure figure.svg --threads 1");
    assert!(
        folder.ok("paraphrase mine aligned.conllu --no-entailment --out classes.jsonl").out.contains("| X strike Y ")
    );
    assert_eq!(folder.text("classes.jsonl"), mined);
    assert!([">Harbour<", ">dobj<"].iter().all(|part| folder.text("figure.svg").contains(part)));

    // A skipped sentence still names the cluster of those after it, and equal supernode numbers in two files are not
    // confused.
    let frost = Vec::from_iter(
        folder.text("aligned.conllu").split_inclusive("\n\n").filter(|text| text.contains("= frost")).map(String::from),
    );
    folder.write("a.conllu", format!("# newdoc id = frost\n1\tbad\n\n{}", frost[0].replace("# cluster = frost\n", "")));
    folder.write("b.conllu", frost[1].replace("Supernode=", "Supernode=9"));
    assert!(folder.ok("paraphrase mine a.conllu b.conllu --no-entailment").out.contains("X strike Y"));
    folder.write("a.conllu", frost.concat().replace("\tobj\t", "\tpobj\t"));
    folder.fails("paraphrase mine a.conllu", &["a.conllu: line 1: pobj is no relation"]);

    folder.write("pairs.tsv", "council eased ban\tban was relaxed by council\n\nno tab\nrain\train\n");
    let aligned = folder.ok("paraphrase align --parser parser --pairs pairs.tsv");
    assert_eq!(aligned.out, "0-4 1-2 2-0\n\n\n0-0\n");
    assert!(aligned.err.contains("pairs.tsv: line 3: a pair is two sentences"), "{}", aligned.err);
    folder.fails("paraphrase align --parser parser --pairs pairs.tsv --strict", &["pairs.tsv: line 3"]);

    // Weights that were fitted to crossing links predict crossing links.
    folder.write("links.tsv", "rain fell\train fell\t0-1 1-0\n".repeat(40));
    folder.write("pairs.tsv", "rain fell\train fell\n");
    folder.ok("paraphrase fit-aligner --parser parser links.tsv --out weights.json");
    assert_eq!(folder.ok("paraphrase align --parser parser --pairs pairs.tsv --weights weights.json").out, "0-1 1-0\n");
}

/// The tiny model's verdicts mean nothing, so the threshold is set to pass every pair, or none.
#[test]
fn a_pair_of_one_story_is_kept_only_if_the_entailment_model_confirms_it() {
    let folder = with_sample();
    assert_eq!(folder.shell("cp -r $1/tests/fixtures/classifiers/deberta-v3 nli").code, Some(0));
    // A word is its form, UPOS, head, relation and supernode.
    let headline = |(cluster, words): (&str, &str)| {
        let line = |(at, word): (usize, &str)| {
            let [form, upos, head, relation, supernode] = Vec::from_iter(word.split('/'))[..] else { panic!("{word}") };
            format!("{}\t{form}\t_\t{upos}\t_\t_\t{head}\t{relation}\t_\tSupernode={supernode}\n", at + 1)
        };
        format!("# cluster = {cluster}\n{}\n", String::from_iter(words.split(' ').enumerate().map(line)))
    };
    let headlines = [
        ("gale", "Gale/NOUN/2/nsubj/1 hits/VERB/0/root/2 pier/NOUN/2/obj/3"),
        ("gale", "Gale/NOUN/2/nsubj/1 strikes/VERB/0/root/2 pier/NOUN/2/obj/3"),
        ("frost", "Frost/NOUN/2/nsubj/1 hits/VERB/0/root/2 vines/NOUN/2/obj/3"),
        ("frost", "Frost/NOUN/2/nsubj/1 strikes/VERB/0/root/2 vines/NOUN/2/obj/3"),
        ("mayor", "Mayor/NOUN/2/nsubj/1 quits/VERB/0/root/2 board/NOUN/2/obj/3"),
        ("mayor", "Mayor/NOUN/2/nsubj/1 steps/VERB/0/root/2 down/ADV/2/advmod/4 from/ADP/5/case/5 board/NOUN/2/obl/3"),
        ("fees", "Port/NOUN/2/nsubj/1 cuts/VERB/0/root/2 fees/NOUN/2/obj/3"),
        ("fees", "Port/NOUN/2/nsubj/1 burns/VERB/0/root/4 and/CCONJ/4/cc/5 lowers/VERB/2/conj/2 fees/NOUN/4/obj/3"),
    ];
    folder.write("aligned.conllu", headlines.map(headline).concat());
    let mine = "paraphrase mine aligned.conllu --min-evidence 0";
    let mined = |least: &str| {
        let classes =
            folder.ok(&format!("{mine} --entailment-model nli --min-entailment {least} --table-out table.md")).lines();
        let shown = |class: &Value| {
            let words = texts(class["templates"].as_array().unwrap(), "words").join(" = ");
            (words, class["pairs"][0]["entailment"].is_f64())
        };
        std::collections::BTreeMap::from_iter(classes.iter().map(shown))
    };
    let all = ["X hit Y = X strike Y", "X quit Y = X step down from Y", "X cut Y = X lower Y"];
    assert_eq!(mined("0"), all.map(|words| (words.into(), true)).into());
    assert!(folder.text("table.md").contains("| X step down from Y "));
    assert_eq!(mined("1"), [(all[0].into(), false)].into());
    // A light verb counts for less.
    let evidence = |verb: &str| {
        let text = String::from_iter(headlines[..2].iter().copied().map(headline));
        folder.write("one.conllu", text.replace("strikes", verb));
        let class = &folder
            .ok("paraphrase mine one.conllu --min-evidence 0 --entailment-model nli --min-entailment 0")
            .lines()[0];
        class["evidence"].as_f64().unwrap() / class["pairs"][0]["entailment"].as_f64().unwrap()
    };
    assert!(evidence("takes") < 0.5 * evidence("strikes"));
    assert!(!folder.ok(&format!("{mine} --no-entailment")).out.contains("X lower Y"));
    let offline = folder.shell(&format!("HF_HUB_CACHE=empty HF_HUB_OFFLINE=1 $0 {mine} --encoder bert"));
    assert!(offline.out.contains("X strike Y") && offline.err.contains("as with --no-entailment"), "{}", offline.err);

    folder.fails(&format!("{mine} --entailment-model bert"), &["bert/config.json", "not an entailment model"]);
    folder.fails(&format!("{mine} --table-out same.md --out same.md"), &["both name"]);
    assert_eq!(folder.run(&format!("{mine} --min-entailment NaN")).code, Some(2));
}

#[test]
fn a_parser_keeps_given_tokens_reads_any_length_and_is_never_lost_or_misread() {
    let folder = with_sample();
    let train = "paraphrase train-parser treebank.conllu --encoder bert --epochs 1";
    folder.ok(&format!("{train} --out parser --threads 1"));
    folder.ok(&format!("{train} --out again --threads 3"));
    assert!(folder.read("parser/weights.safetensors") == folder.read("again/weights.safetensors"));
    folder.fails(&format!("{train} --out parser"), &["already exists", "--overwrite"]);

    let blank = "\t_".repeat(8);
    folder
        .write("given.txt", format!("# id = 7\n1-2\tcan't{blank}\n1\tca{blank}\n2\tn't{blank}\n3\tNew York{blank}\n"));
    let parsed = folder.ok("paraphrase parse --parser parser given.txt").out;
    assert!(parsed.starts_with("# id = 7\n") && column(&parsed, 1) == ["can't", "ca", "n't", "New York"], "{parsed}");

    // The encoder has 48 positions.
    folder.write("long.txt", format!("{}\n{}\n", "rain ".repeat(501), "the ferry ".repeat(100)));
    let parsed = folder.ok("paraphrase parse --parser parser long.txt");
    let heads = column(&parsed.out, 6);
    assert_eq!((heads.len(), heads.iter().filter(|&&head| head == "0").count()), (200, 1));
    assert!(parsed.err.contains("long.txt: line 1: the sentence is longer than the limit of 500 words"));

    folder.fails("paraphrase parse --parser parser long.txt --out long.txt", &["is an input"]);
    folder.fails("paraphrase parse --parser parser clusters.tsv", &["not a sentence a line"]);
    folder.fails("paraphrase train-parser clusters.tsv --out other", &["clusters.tsv: line 1", "10 columns"]);
    folder.fails("paraphrase mine treebank.conllu", &["treebank.conllu", "# cluster = NAME"]);
    folder.fails("paraphrase clean clusters.tsv --wordnet bert", &["cannot read WordNet in bert"]);
    folder.write("parser/tokenizer.json", "{}");
    folder.fails("paraphrase parse --parser parser long.txt", &["parser/tokenizer.json is damaged"]);
}

#[test]
fn headlines_are_cleaned_and_with_no_cluster_grouped() {
    let folder = with_sample();
    let cleaned = folder.ok("paraphrase clean clusters.tsv").lines();
    assert_eq!(
        texts(&cleaned, "headline")[..7].join("|"),
        "Gale hits harbour|Gale strikes harbour|Harbour hit by gale|Gale hits harbour|Fierce gale strikes harbour|\
         Earthquake hits island|Strong earthquake strikes island"
    );
    assert_eq!(cleaned.len(), 20);

    let rows = "Title;Date\nGale shuts harbour;2024-01-02\nFares rise;2024-01-02\nHarbour shut by gale;2024-01-03\n\
                Gale shuts harbour;2024-06-01\nFares rise again;02/01/2024\n";
    folder.write("crawl.csv", rows);
    let grouped = folder.ok("paraphrase clean crawl.csv");
    let lines = grouped.lines();
    let names = texts(&lines, "cluster");
    assert_eq!(
        Vec::from_iter(names.iter().map(|name| names.iter().position(|first| first == name).unwrap())),
        [0, 0, 2, 3]
    );
    assert!(grouped.err.contains("crawl.csv: line 6: the date \"02/01/2024\" is unclear"), "{}", grouped.err);
    assert_eq!(folder.run("paraphrase clean crawl.csv --out clean.tsv").code, Some(2));
    folder.write("numbered.csv", "cluster,headline\n1,Gale hits pier\n1.0,Gale shuts pier\n-1,Fares rise\n");
    assert_eq!(texts(&folder.ok("paraphrase clean numbered.csv").lines(), "cluster"), ["1", "1"]);
    folder.fails("paraphrase clean crawl.csv --cluster-field story", &["no cluster column"]);
}

#[test]
fn align_refuses_an_output_named_as_another_format() {
    let refused = with_sample().run("paraphrase align clusters.tsv --out aligned.tsv");
    assert_eq!(refused.code, Some(2));
    assert!(refused.err.contains("does not write .tsv files"), "{}", refused.err);
}

#[test]
fn align_refuses_a_figure_and_an_output_that_are_one_file() {
    let folder = with_sample();
    for out in ["same.svg", "./same.svg", "bert/../same.svg"] {
        let arguments = format!("paraphrase align clusters.tsv --figure same.svg --out {out}");
        folder.fails(&arguments, &["--figure and --out both name"]);
    }
}

#[test]
fn a_run_holds_the_classes_that_its_features_use() {
    let folder = Folder::new();
    // English is detected by its stop words, so the text needs some.
    folder.write("news.jsonl", corpus(&ENGLISH, 300, 4..=7).replace(' ', " of "));
    folder.ok("build-dataset news.jsonl --config small.toml");
    let template = |words| serde_json::json!({"path": "", "words": words, "support": 1, "examples": []});
    let templates = [template("X buy Y"), template("X acquire Y")];
    let class = serde_json::json!({"rank": 1, "evidence": 1, "support": 1, "templates": templates, "pairs": []});
    folder.write("classes.jsonl", format!("{class}\n"));
    let train = "train --model svm --config small.toml --set features.paraphrases=";
    folder.fails(&format!("{train}news.jsonl"), &["news.jsonl: line 1 is not a class"]);
    folder.ok(&format!("{train}classes.jsonl"));
    std::fs::remove_file(folder.path("classes.jsonl")).unwrap();
    assert!(folder.auroc("runs/svm") > 0.7);
}
