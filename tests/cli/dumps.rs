//! The files that people have.

use serde_json::{Value, json};

use crate::harness::{Folder, json_lines};
use crate::news::{self, ENGLISH};

const UNSEEN: &str = include_str!("../../data/unseen.jsonl");

fn column(lines: &[Value], key: &str) -> Vec<Value> {
    lines.iter().map(|line| line[key].clone()).collect()
}

/// Holds the fixtures in `dumps`, and the same articles in `a.jsonl` and `a.db`.
fn with_dumps() -> Folder {
    let folder = Folder::new();
    assert_eq!(folder.shell("cp -r $1/tests/fixtures/dumps .").code, Some(0));
    folder.write("a.jsonl", UNSEEN);
    let database = rusqlite::Connection::open(folder.path("a.db")).unwrap();
    database
        .execute_batch("CREATE TABLE notes (text); CREATE TABLE \"news \"\"data\" (source, Title, content)")
        .unwrap();
    for article in json_lines(UNSEEN) {
        let values = ["headline", "body"].map(|key| article[key].as_str().unwrap());
        database.execute("INSERT INTO \"news \"\"data\" VALUES ('post', ?, ?)", values).unwrap();
    }
    folder
}

#[test]
fn the_same_article_gets_the_same_score_in_every_form() {
    let folder = with_dumps();
    let expected = folder.ok("score a.jsonl").lines();
    let named = folder.list("dumps").into_iter().map(|name| format!("$0 score --strict dumps/{name}"));
    let piped = ["a.db", "dumps/pandas.parquet", "dumps/openpyxl.xlsx", "dumps/warcio.warc.gz"];
    let others = ["$0 score a.db", "$0 score dumps/news-please/*/*.html", "gzip -k a.db; $0 score a.db.gz"];
    for line in named.chain(piped.map(|name| format!("cat {name} | $0 score -"))).chain(others.map(String::from)) {
        let output = folder.shell(&line);
        assert_eq!((output.code, &*output.err), (Some(0), ""), "{line}");
        for key in ["headline", "score", "headline_score"] {
            assert_eq!(column(&output.lines(), key), column(&expected, key), "{line}");
        }
    }
}

#[test]
fn fields_are_carried_through_and_a_missing_id_is_the_file_and_row() {
    let folder = with_dumps();
    for (input, key, expected) in [
        ("dumps/pandas.parquet", "id", "dumps/pandas.parquet:2"),
        ("dumps/pandas.parquet", "date", "2026-05-04 00:00:00.000000 +00:00"),
        ("dumps/openpyxl.xlsx", "id", "1"),
        ("dumps/openpyxl.xlsx", "date", "2026-05-04"),
        ("dumps/warcio.warc.gz", "url", "https://www.harbour.example/implant"),
        ("dumps/news-please", "id", "dumps/news-please/harbour.example/1.html.json:1"),
        ("a.db", "source", "post"),
    ] {
        assert_eq!(folder.ok(&format!("score {input} --keep {key}")).lines()[1][key], expected);
    }
    assert_eq!(
        folder.ok("score dumps/warcio.warc.gz --id-field url").lines()[0]["id"],
        "https://www.harbour.example/intact"
    );
    assert!(folder.ok("score a.db --keep sorce").err.contains("has a value for \"sorce\""));
}

#[test]
fn flags_name_nested_fields_positions_and_the_encoding() {
    let folder = Folder::new();
    let (headline, body) = ("[단독] 배는 남는다", "똠방각하, 요금은 오른다.");
    folder.write("plain.jsonl", json!({"id": "7", "제목": headline, "본문": body}).to_string());
    folder.write("nested.jsonl", json!({"meta": {"Names": [headline], "n": "7"}, "parts": [{"p": body}]}).to_string());
    folder.write("naver.csv", encoding_rs::EUC_KR.encode(&format!("{headline},7,\"{body}\"\r\n")).0);
    folder.write("headed.csv", format!("title;n;text\n{headline};7;{body}\n"));
    let (expected, positions) = (folder.ok("score plain.jsonl").out, "--headline-field 1 --id-field 2 --body-field 3");
    for arguments in [
        "nested.jsonl --headline-field meta.names[0] --id-field meta.n --body-field parts[].p",
        &format!("naver.csv --encoding CP949 {positions}"),
        &format!("headed.csv {positions}"),
    ] {
        assert_eq!(folder.ok(&format!("score {arguments}")).out, expected, "{arguments}");
    }
    folder.fails(&format!("score naver.csv {positions}"), &["naver.csv", "line 1", "--encoding"]);
    folder.fails("score plain.jsonl --encoding big5 --body-field story", &["plain.jsonl"]);
    folder.fails(&format!("score headed.csv --encoding cp949 {positions} --strict"), &["line 2", "not valid EUC-KR"]);
    folder.fails("score nested.jsonl", &["no headline field", "\"meta\"", "--headline-field"]);
}

#[test]
fn of_several_tables_with_articles_one_must_be_named() {
    let folder = with_dumps();
    let sql =
        "CREATE TABLE more (title, text); INSERT INTO more VALUES ('Ferry', 'It stays.'), ('Big', zeroblob(9000000))";
    rusqlite::Connection::open(folder.path("a.db")).unwrap().execute_batch(sql).unwrap();
    folder.fails("score a.db", &["\"more\"", "--table"]);
    folder.fails("score a.db --table notes", &["table \"notes\": no headline column"]);
    let output = folder.ok("score a.db --table MORE");
    assert!(output.lines().len() == 1 && output.err.contains("row 2: the record is longer"), "{}", output.err);
}

#[test]
fn a_broken_file_of_a_crawl_is_a_bad_record_and_goes_to_the_rejects() {
    let folder = Folder::new();
    let good = UNSEEN.lines().next().unwrap();
    let broken = ["", "{\n\"title\": \"cut", r#"{"title": "Ferry", "maintext": null}"#];
    for (name, text) in
        ["b/1.json", "b/2.json", "b/3.json", "a.json", "c.json"].iter().zip(broken.iter().chain(&[good; 2]))
    {
        folder.write(&format!("crawl/{name}"), text);
    }
    folder.write("crawl/README.md", "Our crawl");
    for inputs in ["crawl", "crawl/b/* crawl/*.json"] {
        let output = folder.shell(&format!("$0 score {inputs} --rejects bad.jsonl"));
        assert_eq!((output.code, output.lines().len()), (Some(0), 2), "{}", output.err);
        assert_eq!(output.err.contains("README.md"), inputs == "crawl");
        let rejects = json_lines(&folder.text("bad.jsonl"));
        assert_eq!(column(&rejects, "file"), ["crawl/b/1.json", "crawl/b/2.json", "crawl/b/3.json"]);
        assert_eq!(column(&rejects, "record"), [Value::Null, broken[1].into(), broken[2].into()]);
        assert!(rejects[2]["cause"] == "the body is empty" && output.err.contains("3.json: line 1: the body is empty"));
    }
    folder.fails("score crawl/b/1.json crawl/b/2.json", &["no good record"]);
    folder.fails("score crawl --rejects crawl/bad.jsonl", &["inside the input"]);
    folder.fails("eval --data crawl/a.json --rejects crawl/a.json", &["is an input"]);
}

#[test]
fn an_unreadable_file_ends_the_run_with_what_it_has_unless_it_is_skipped() {
    let folder = Folder::new();
    folder.write("crawl/c.jsonl", UNSEEN);
    folder.write("crawl/log.csv", "url,status\n");
    folder.shell("gzip < crawl/c.jsonl | head -c -4 > crawl/b.jsonl.gz; mkdir crawl/z; ln -s absent crawl/z/d.json");
    let output = folder.run("score crawl --top 2 --report page.html");
    assert!(output.err.contains("cannot read crawl/b.jsonl.gz") && output.err.contains("--skip-unreadable"));
    assert_eq!((output.code, output.lines().len(), folder.path("page.html").exists()), (Some(1), 2, true));
    folder.fails("score crawl --out scores.jsonl", &["--resume"]);
    let output = folder.ok("score crawl --out scores.jsonl --resume --skip-unreadable");
    assert!(output.err.contains("resuming after 3") && output.err.contains("articles: 6, flagged: 4, bad records: 3"));
}

#[test]
fn build_dataset_and_eval_read_a_folder_too() {
    let folder = Folder::new();
    for (number, line) in news::corpus(&ENGLISH, 40, 4..=7).lines().enumerate() {
        folder.write(&format!("crawl/train-derails-{number}.json"), line);
    }
    assert!(folder.ok("build-dataset crawl").out.contains("Read 40 articles"));
    for (article, fake) in json_lines(UNSEEN).iter().zip([0, 1, 1]) {
        folder.write(
            &format!("marked/{}.json", article["id"].as_str().unwrap()),
            json!({"a": article, "fake": fake}).to_string(),
        );
    }
    assert_eq!(
        folder.eval("--data marked --headline-field a.headline --body-field a.body --label-field fake")["auroc"],
        1.0
    );
}
