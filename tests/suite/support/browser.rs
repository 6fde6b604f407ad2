//! Headless Chromium, through ChromeDriver on loopback.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{command, which};

/// The browser looks up no name, and so reaches nothing but loopback.
const FLAGS: [&str; 8] = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

pub const TAB: &str = "\u{e004}";
pub const ENTER: &str = "\u{e007}";

pub struct Browser {
    driver: Child,
    session: String,
    page: String,
    _home: TempDir,
}

/// The driver and its port, unless it exits at once.
fn start_driver(home: &Path) -> Option<(Child, u16)> {
    let mut driver = command("chromedriver");
    driver.arg("--port=0").env("HOME", home).env("TMPDIR", home);
    let mut driver = driver.stdout(Stdio::piped()).spawn().unwrap();
    let port = BufReader::new(driver.stdout.as_mut().unwrap()).lines().find_map(|line| {
        line.unwrap().split_once("successfully on port ")?.1.trim_end_matches('.').parse().ok()
    });
    if port.is_none() {
        driver.wait().unwrap();
    }
    Some((driver, port?))
}

impl Browser {
    pub fn open_file(path: &Path) -> Self {
        Self::open(url::Url::from_file_path(path).unwrap().as_str())
    }

    pub fn open(page: &str) -> Self {
        let home = TempDir::new().unwrap();
        // ChromeDriver picks a free port on IPv6, and exits if that is taken on IPv4.
        let (driver, port) =
            (0..5).find_map(|_| start_driver(home.path())).expect("ChromeDriver does not start");
        let session = format!("http://127.0.0.1:{port}/session");
        let mut browser = Self { driver, session, page: page.to_owned(), _home: home };

        let mut flags = FLAGS.to_vec();
        // Chromium's sandbox does not start as root.
        if super::Run::of(command("id").arg("-u")).ok().stdout.trim() == "0" {
            flags.push("--no-sandbox");
        }
        let wanted = json!({
            "goog:chromeOptions": {"binary": which("chromium"), "args": flags},
            "goog:loggingPrefs": {"browser": "ALL", "performance": "ALL"},
        });
        let started = browser.post("", json!({"capabilities": {"alwaysMatch": wanted}}));
        browser.session += &format!("/{}", started["sessionId"].as_str().unwrap());
        browser.resize(1280);
        browser.log("performance");
        browser.post("/url", json!({"url": page}));
        browser
    }

    fn agent() -> ureq::Agent {
        ureq::Agent::config_builder().proxy(None).http_status_as_error(false).build().into()
    }

    #[track_caller]
    fn post(&self, path: &str, body: Value) -> Value {
        let mut response =
            Self::agent().post(format!("{}{path}", self.session)).send(body.to_string()).unwrap();
        let mut answer: Value = serde_json::from_reader(response.body_mut().as_reader()).unwrap();
        assert!(response.status().is_success(), "{path} {body}: {answer}");
        answer["value"].take()
    }

    #[track_caller]
    fn on(&self, selector: &str, action: &str, body: Value) {
        let found = self.post("/element", json!({"using": "css selector", "value": selector}));
        let id = found.as_object().unwrap().values().next().unwrap().as_str().unwrap();
        self.post(&format!("/element/{id}/{action}"), body);
    }

    #[track_caller]
    pub fn click(&self, selector: &str) {
        self.on(selector, "click", json!({}));
    }

    #[track_caller]
    pub fn type_into(&self, selector: &str, keys: &str) {
        self.on(selector, "value", json!({"text": keys}));
    }

    pub fn eval(&self, expression: &str) -> Value {
        self.post("/execute/sync", json!({"script": format!("return {expression}"), "args": []}))
    }

    /// The text of each match that a reader can see.
    pub fn texts(&self, selector: &str) -> Vec<String> {
        let all = format!("[...document.querySelectorAll({})]", json!(selector));
        let texts = self.eval(&format!(
            "{all}.filter(it => it.checkVisibility()).map(it => it.textContent.trim())"
        ));
        serde_json::from_value(texts).unwrap()
    }

    pub fn emulate(&self, what: &str, parameters: Value) {
        self.post(
            "/goog/cdp/execute",
            json!({"cmd": format!("Emulation.{what}"), "params": parameters}),
        );
    }

    pub fn resize(&self, width: u32) {
        let size = json!({"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": false});
        self.emulate("setDeviceMetricsOverride", size);
    }

    fn log(&self, kind: &str) -> Vec<String> {
        let entries = self.post("/se/log", json!({"type": kind}));
        entries
            .as_array()
            .unwrap()
            .iter()
            .map(|entry| entry["message"].as_str().unwrap().into())
            .collect()
    }

    /// What the console has said, and each request but the one for the page.
    pub fn complaints(&self) -> Vec<String> {
        let requests = self.log("performance").into_iter().filter_map(|entry| {
            let entry: Value = serde_json::from_str(&entry).unwrap();
            Some(entry["message"]["params"]["request"]["url"].as_str()?.to_owned())
        });
        let others = requests.filter(|url| *url != self.page && !url.starts_with("data:"));
        others.chain(self.log("browser")).collect()
    }

    #[track_caller]
    pub fn close(self) {
        assert_eq!(self.complaints(), [""; 0]);
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Ending the session ends the browser.
        let _ = Self::agent().delete(&self.session).call();
        self.driver.kill().unwrap();
        self.driver.wait().unwrap();
    }
}
