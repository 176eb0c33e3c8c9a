//! `incong serve`

use std::io::Write;
use std::net::TcpStream;
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::{Folder, Output};
use crate::http::Server;
use crate::news::{self, ENGLISH};

const UNSEEN: &str = include_str!("../../data/unseen.jsonl");
const MODEL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/classifiers/deberta-v3");
const ARTICLE: &str = r#"{"headline": "Ferry fares frozen", "body": "Ferry fares will stay as they are."}"#;
const LIMIT: usize = 8 << 20;

fn list(lines: &str) -> String {
    format!("[{}]", Vec::from_iter(lines.lines()).join(","))
}

#[test]
fn every_client_gets_the_lines_of_score_alone_or_in_a_list() {
    let folder = Folder::new();
    let odd = r#"{"id": 123456789012345678901234, "Title": "Comet <b>seen</b>", "text": ["Bread  &amp; flour cost more.", "Bakers blame wheat."], "n": NaN}"#;
    let articles = format!("{UNSEEN}{odd}\n{}", news::corpus(&ENGLISH, 12, 2..=3));
    folder.write("a.jsonl", &articles);
    std::os::unix::fs::symlink(MODEL, folder.path("nli")).unwrap();
    for options in ["--threads 1", "--claims-model nli --false-alarms 5"] {
        let (server, expected) = (&Server::start(&folder, options), folder.ok(&format!("score a.jsonl {options}")));
        thread::scope(|scope| {
            for (article, line) in articles.lines().zip(expected.out.split_inclusive('\n')) {
                scope.spawn(move || assert_eq!(server.post(article).text, line));
            }
            assert_eq!(server.post(list(&articles)).json(), json!(expected.lines()));
        });
        assert_eq!(server.ask("GET /health", "").json()["claims"], options.contains("claims"));
    }
}

#[test]
fn a_bad_article_in_a_long_list_has_an_error_in_its_place() {
    let server = Server::start(&Folder::new(), "--body-field story.text");
    assert_eq!(server.post("[]").json(), json!([]));
    // With the padding, the list is scored in several parts.
    let good = json!({"headline": "Fares rise", "story": {"text": "Fares will rise."}, "padding": " ".repeat(200_000)});
    let bad = json!({"headline": "", "story": good["story"]});
    let results = server.post(json!([good, bad, good, good, 7, good]).to_string()).json();
    let brief = |result: &Value| result.get("id").unwrap_or(&result["error"]).as_str().unwrap().to_owned();
    assert_eq!(
        Vec::from_iter(results.as_array().unwrap().iter().map(brief)).join("; "),
        "request:1; the headline is empty; request:3; request:4; not a JSON object: another kind of value; request:6"
    );
}

#[test]
fn a_body_may_be_chunked_or_have_a_byte_order_mark() {
    let server = Server::start(&Folder::new(), "");
    let (expected, mut connection) = (server.post(ARTICLE).json(), server.connect());
    connection.head("POST /score\nTransfer-Encoding: chunked");
    for chunk in [&ARTICLE[..20], &ARTICLE[20..], ""] {
        connection.send(format!("{:x}\r\n{chunk}\r\n", chunk.len()));
    }
    assert_eq!(connection.answer().json(), expected);
    assert_eq!(connection.head("GET /health").answer().json()["status"], "ok");
    let marked = format!("\u{feff}{ARTICLE}");
    assert_eq!(server.post(&marked).json(), expected);
    assert_eq!(server.post(Vec::from_iter(marked.encode_utf16().flat_map(u16::to_le_bytes))).json(), expected);
}

#[test]
fn a_bad_request_gets_its_status_and_its_cause() {
    let server = Server::start(&Folder::new(), "");
    server.post("").is_error(400, "not valid JSON");
    server.post("{\"headline\": \"A\",\n body}").is_error(400, "line 2 column 2");
    server.post(format!("[{ARTICLE} {ARTICLE}]")).is_error(400, "expected `,` or `]`");
    server.post(format!("{ARTICLE}\n{ARTICLE}")).is_error(400, "as a list");
    server.post(b"{\"headline\": \"caf\xe9\"}").is_error(400, "UTF-8");
    server.post(r#"{"headline": "A"}"#).is_error(400, "no body field");
    server.post(format!("{{\"a\":{}{}}}", "[".repeat(100_000), "]".repeat(100_000))).is_error(400, "nested deeper");
    server.ask("POST /score\nContent-Encoding: gzip", ARTICLE).is_error(415, "compression");
    server.ask("GET /scores", "").is_error(404, "/score");
    for (request, allowed) in [("GET /score", "allow: post"), ("POST /health", "allow: get, head")] {
        let answer = server.ask(request, "");
        answer.is_error(405, "takes only");
        assert!(answer.header.contains(allowed));
    }
    assert_eq!(server.post(ARTICLE).json()["flagged"], false);
}

#[test]
fn what_is_past_a_limit_is_refused_however_it_is_sent() {
    let server = Server::start(&Folder::new(), "");
    server.post(list(&"{}\n".repeat(1001))).is_error(413, "1001 articles");
    assert_eq!(server.post(list(&"{}\n".repeat(1000))).json().as_array().unwrap().len(), 1000);
    let spaces = " ".repeat(LIMIT + 1);
    server.post(&spaces).is_error(413, "8 MiB");
    server.connect().head("POST /score\nContent-Length: 99999999999").answer().is_error(413, "8 MiB");
    let chunked = format!("{:x}\r\n{spaces}\r\n", spaces.len());
    server.connect().head("POST /score\nTransfer-Encoding: chunked").send(chunked).answer().is_error(413, "8 MiB");
    assert_eq!(server.connect().head(&format!("GET /\nCookie: {}", "a".repeat(66_000))).answer().status, 431);
}

/// Posts until the answer has this status, since the server learns of other connections in its own time.
fn wait_for(server: &Server, body: &str, status: u16) {
    let has_status = || {
        thread::sleep(Duration::from_millis(20));
        server.post(body).status == status
    };
    assert!((0..1000).any(|_| has_status()), "never {status}");
}

#[test]
fn too_many_connections_get_503_until_one_ends() {
    let server = Server::start(&Folder::new(), "--max-connections 2");
    let [mut first, _second] = [(); 2].map(|()| server.begin_post(ARTICLE.len()));
    let refused = server.post(ARTICLE);
    refused.is_error(503, "overloaded");
    assert!(refused.header.contains("retry-after: 1"));
    assert_eq!(server.ask("GET /health", "").status, 200);
    assert_eq!(first.send(ARTICLE).answer().status, 200);
    drop(first);
    wait_for(&server, ARTICLE, 200);
}

#[test]
fn too_many_bytes_in_hand_get_503_until_a_client_leaves() {
    let server = Server::start(&Folder::new(), "");
    let mut clients = Vec::from_iter((0..8).map(|_| server.begin_post(LIMIT)));
    assert_eq!(server.post(ARTICLE).status, 200);
    let nearly_all = " ".repeat(LIMIT - 1);
    clients.iter_mut().for_each(|client| _ = client.send(&nearly_all));
    // This probe is refused as soon as it is read, so it never holds bytes that one of the clients needs.
    wait_for(&server, "not valid JSON", 503);
    clients.pop();
    wait_for(&server, ARTICLE, 200);
}

#[test]
fn a_client_that_stalls_is_dropped() {
    let server = Server::start(&Folder::new(), "--timeout 1");
    let [mut silent, mut in_header, mut idle] = [(); 3].map(|()| server.connect());
    in_header.send("POST /score HTTP/1.1\r\nHo");
    assert_eq!(idle.head("GET /health").answer().status, 200);
    server.begin_post(100).send("{").answer().is_error(408, "1 s");
    assert!(silent.is_closed() && in_header.is_closed() && idle.is_closed());
}

#[test]
fn other_sites_and_their_names_are_refused() {
    let server = Server::start(&Folder::new(), "--allow-host desk.test");
    let post = |headers: &str| server.ask(&format!("POST /score\n{headers}"), ARTICLE);
    for headers in [
        "Host: localhost:80\nOrigin: http://localhost:80",
        "Host: [::1]:80\nOrigin: http://[::1]:80",
        "Host: Desk.test",
        "Host: 127.0.0.1:80\nOrigin: https://desk.test",
    ] {
        assert_eq!(post(headers).status, 200, "{headers}");
    }
    for headers in [
        "Origin: http://other.test",
        "Origin: null",
        "Host: localhost:80\nOrigin: http://localhost:81",
        "Host: other.test:80\nOrigin: http://other.test:80",
        "Host: localhost.other.test",
    ] {
        post(headers).is_error(403, "--allow-host");
    }
}

#[test]
fn sigterm_finishes_the_requests_in_hand() {
    // The claim checker is the one stage that a request to stop can break off.
    let mut server = Server::start(&Folder::new(), &format!("--claims-model {MODEL}"));
    let (expected, mut idle) = (server.post(ARTICLE).json(), server.connect());
    assert_eq!(idle.head("GET /health").answer().status, 200);
    let mut in_hand = server.begin_post(ARTICLE.len());
    server.terminate();
    assert!(idle.is_closed() && TcpStream::connect(&server.address).is_err());
    server.terminate();
    assert_eq!(in_hand.send(ARTICLE).answer().json(), expected);
    assert!(server.process.wait().unwrap().success());
}

#[test]
fn it_does_not_report_ready_without_its_port_and_its_models() {
    let folder = Folder::new();
    let server = Server::start(&folder, "");
    let port = server.address.strip_prefix("127.0.0.1:").unwrap();
    folder.fails(&format!("serve --port {port}"), &[port, "in use", "--port"]);
    let mut offline = folder.command("serve --port 0 --claims");
    let output = Output::of(offline.env("HF_HUB_CACHE", folder.path("empty")).env("HF_HUB_OFFLINE", "1"));
    assert!(output.code == Some(1) && output.out.is_empty() && output.err.contains("claim model"), "{}", output.err);
}

#[test]
fn without_the_multilingual_model_only_other_languages_are_refused() {
    let defaults: toml::Table = include_str!("../../builtin/claims.toml").parse().unwrap();
    let name = format!("models--{}", defaults["english"]["id"].as_str().unwrap().replace('/', "--"));
    let cached = std::env::home_dir().unwrap_or_default().join(".cache/huggingface/hub").join(&name);
    if !cached.join("snapshots").join(defaults["english"]["revision"].as_str().unwrap()).exists() {
        return writeln!(std::io::stderr(), "SKIPPED: the claim model for English has not been downloaded").unwrap();
    }
    let folder = Folder::new();
    std::os::unix::fs::symlink(cached, folder.path(&name)).unwrap();
    let mut command = folder.command("serve --port 0 --claims --precision f32");
    let server = Server::spawn(command.env("HF_HUB_CACHE", folder.path("")).env("HF_HUB_OFFLINE", "1"));
    let korean = r#"{"headline": "배 요금 동결", "body": "여객선 요금은 봄까지 그대로 유지된다."}"#;
    server.post(korean).is_error(400, "does not seem to be English");
    let results = server.post(format!("[{korean},{ARTICLE},{korean}]")).json();
    assert!(results[0]["error"].is_string() && results[1]["claim_score"].is_number() && results[2] == results[0]);
}

#[test]
fn the_openapi_description_has_every_field_and_fault() {
    let server = Server::start(&Folder::new(), &format!("--claims-model {MODEL}"));
    let description = server.ask("GET /openapi.json", "").json();
    assert_eq!(description["info"]["version"], env!("CARGO_PKG_VERSION"));
    let example = &description["paths"]["/score"]["post"]["requestBody"]["content"]["application/json"]["example"];
    let (mut result, schemas) = (server.post(example.to_string()).json(), &description["components"]["schemas"]);
    // Only a run of the stance model gives this field.
    assert!(result.as_object_mut().unwrap().insert("stance".into(), "agree".into()).is_none());
    let health = server.ask("GET /health", "").json();
    for (name, value) in [("Result", &result), ("Quote", &result["evidence"][0]), ("Health", &health)] {
        let keys = |object: &Value| Vec::from_iter(object.as_object().unwrap().keys().cloned());
        assert_eq!(keys(&schemas[name]["properties"]), keys(value), "{name}");
    }
    // The page has the list of all faults.
    let page = server.ask("GET /", "").text;
    let faults = page.lines().find_map(|line| line.strip_prefix("const FAULTS = new Map(")?.strip_suffix(");"));
    let faults: Vec<(Value, Value)> = serde_json::from_str(faults.unwrap()).unwrap();
    let names = Value::from_iter(faults.into_iter().map(|fault| fault.0).chain([Value::Null]));
    assert_eq!(schemas["Result"]["properties"]["fault"]["enum"], names);
}
