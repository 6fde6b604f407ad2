//! A stand-in for GitHub Enterprise, written from the documentation of its API. Like GitHub, it has
//! a second host for downloads, and serves git.

mod repository;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use self::repository::Repository;
use super::server::{Reply, Request, Server};

pub const TOKEN: &str = "token-that-nobody-may-see";
const REPOSITORY: &str = "/api/v3/repos/acme/demo";
const API: &str = "/api/v3/repos/acme/demo/releases";
const LONGEST_LIST: usize = 1000;

#[derive(Clone)]
pub struct Release {
    id: usize,
    /// As they were sent.
    pub fields: Value,
    pub assets: Vec<Asset>,
}

#[derive(Clone)]
pub struct Asset {
    id: usize,
    pub name: String,
    /// `None` after an upload that has failed.
    pub content: Option<Vec<u8>>,
}

impl Release {
    pub fn is_draft(&self) -> bool {
        self.fields["draft"] == true
    }

    pub fn asset_names(&self) -> Vec<&str> {
        self.assets
            .iter()
            .filter(|asset| asset.content.is_some())
            .map(|asset| asset.name.as_str())
            .collect()
    }

    pub fn asset(&self, name: &str) -> Vec<u8> {
        self.assets.iter().find(|asset| asset.name == name).unwrap().content.clone().unwrap()
    }
}

#[derive(Default)]
pub struct State {
    pub releases: Vec<Release>,
    /// The setting that locks a release once it is published. Such a GitHub also gives digests.
    pub is_immutable: bool,
    pub repository: Repository,
    /// The setting of a server that shows nothing without a login.
    pub is_in_private_mode: bool,
    /// The token is like that of Actions, so it never may change workflows.
    pub is_token_read_only: bool,
    /// Those of the one pull request, as the API lists them. An id is a position.
    pub comments: Vec<Value>,
    /// Whether the token has `pull-requests: write`.
    pub may_comment: bool,
    last_id: usize,
}

#[derive(Clone)]
pub struct Github {
    pub server: Server,
    pub downloads: Server,
    state: Arc<Mutex<State>>,
}

impl Github {
    /// Serves the bare repositories in a folder too.
    pub fn start(repositories: PathBuf) -> Self {
        let state = Arc::<Mutex<State>>::default();
        state.lock().unwrap().repository.folder = repositories.join("acme/demo.git");
        let shared = state.clone();
        let downloads = Server::start(move |request| {
            let state = shared.lock().unwrap();
            let mut assets = state.releases.iter().flat_map(|release| &release.assets);
            Reply::new(
                200,
                assets
                    .find(|asset| request.path().starts_with(&format!("/{}/", asset.id)))
                    .unwrap()
                    .content
                    .clone()
                    .unwrap(),
            )
        });
        let (shared, elsewhere) = (state.clone(), downloads.url.clone());
        let server = Server::start(move |request| match request.path().contains(".git/") {
            true => serve_git(request, &repositories),
            false => shared.lock().unwrap().answer(request, &elsewhere),
        });
        Self { server, downloads, state }
    }

    /// The table of `release.toml`.
    pub fn table(&self) -> String {
        format!(
            "[publish.github]\nrepository = 'acme/demo'\napi-url = '{}/api/v3'\nplain-http = true\n",
            self.server.url
        )
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// The one release of a tag.
    #[track_caller]
    pub fn release(&self, tag: &str) -> Release {
        let found: Vec<_> = self
            .state()
            .releases
            .iter()
            .filter(|release| release.fields["tag_name"] == tag)
            .cloned()
            .collect();
        assert_eq!(found.len(), 1, "releases of {tag}");
        found[0].clone()
    }
}

fn refusal(status: u16, message: &str) -> Reply {
    Reply::new(status, json!({"message": message}).to_string())
}

impl State {
    fn new_id(&mut self) -> usize {
        self.last_id += 1;
        self.last_id
    }

    pub fn add(&mut self, fields: Value, assets: &[(&str, Option<&[u8]>)]) -> usize {
        let assets = assets
            .iter()
            .map(|(name, content)| Asset {
                id: self.new_id(),
                name: name.to_string(),
                content: content.map(Vec::from),
            })
            .collect();
        let id = self.new_id();
        self.releases.push(Release { id, fields, assets });
        id
    }

    fn to_json(&self, id: usize, origin: &str) -> Value {
        let release = self.releases.iter().find(|release| release.id == id).unwrap();
        let tag = if release.is_draft() {
            "untagged-1a2b"
        } else {
            release.fields["tag_name"].as_str().unwrap()
        };
        let asset = |asset: &Asset| {
            let hex = |content| {
                Sha256::digest(content).iter().map(|byte| format!("{byte:02x}")).collect::<String>()
            };
            json!({
                "id": asset.id,
                "name": asset.name,
                "state": if asset.content.is_some() { "uploaded" } else { "starter" },
                "digest": asset.content.as_ref().filter(|_| self.is_immutable).map(|content| format!("sha256:{}", hex(content))),
                "browser_download_url": format!("{origin}/acme/demo/releases/download/{tag}/{}", asset.name).replace('+', "%2B"),
            })
        };
        json!({
            "id": id,
            "tag_name": release.fields["tag_name"],
            "body": release.fields["body"],
            "draft": release.is_draft(),
            "immutable": self.is_immutable && !release.is_draft(),
            "upload_url": format!("{origin}/api/uploads/{id}/assets{{?name,label}}"),
            "assets": release.assets.iter().map(asset).collect::<Value>(),
        })
    }

    fn answer(&mut self, request: &Request, downloads: &str) -> Reply {
        let origin = format!("http://{}", request.header("host"));
        let is_known = request.header("authorization") == format!("Bearer {TOKEN}");
        if request.header("user-agent").is_empty() {
            return refusal(403, "A User-Agent is required");
        } else if !is_known
            && (request.method != "GET"
                || !request.header("authorization").is_empty()
                || self.is_in_private_mode)
        {
            return refusal(401, &format!("Bad credentials: {}", request.header("authorization")));
        } else if !is_known && self.repository.is_private {
            return refusal(404, "Not Found");
        } else if let Some(path) = request.path().strip_prefix(&format!("{REPOSITORY}/issues/")) {
            return self.comment(request, path);
        } else if request.method != "GET" && self.is_token_read_only {
            return refusal(403, "Resource not accessible by integration");
        } else if request.method != "GET" && self.repository.is_archived {
            return refusal(403, "Repository was archived so is read-only.");
        }
        let path = request.path().replace(API, "/api").replace(REPOSITORY, "/repository");
        let parts: Vec<&str> = path.split('/').skip(1).collect();
        let id = parts.iter().find_map(|part| part.parse::<usize>().ok());
        let position = self.releases.iter().position(|release| Some(release.id) == id);
        let fields = || serde_json::from_slice::<Value>(&request.body).unwrap();
        let redirect = |asset: Option<&Asset>| match asset {
            Some(asset) => Reply::new(302, "")
                .header("location", format!("{downloads}/{}/file?signature=grant", asset.id)),
            None => refusal(404, "Not Found"),
        };
        match (request.method.as_str(), parts.as_slice(), position) {
            ("GET", ["api"], _) => self.list(request, is_known, &origin),
            ("GET", ["repository"], _) => Reply::new(200, self.repository.to_json().to_string()),
            ("GET", ["repository", "git", "commits", name], _)
                if self.repository.has_commit(name) =>
            {
                Reply::new(200, json!({"sha": name}).to_string())
            }
            ("GET", ["repository", "git", "ref", "tags", tag], _)
                if self.published(tag).is_some() || self.repository.has_tag(tag) =>
            {
                Reply::new(200, json!({"ref": format!("refs/tags/{tag}")}).to_string())
            }
            ("GET", ["api", "tags", tag], _) => match self.published(tag) {
                Some(release) => Reply::new(200, self.to_json(release.id, &origin).to_string()),
                None => refusal(404, "Not Found"),
            },
            ("POST", ["api", "generate-notes"], _) => {
                Reply::new(200, json!({"name": fields()["tag_name"], "body": ""}).to_string())
            }
            ("POST", ["api"], _) => {
                if let Some(refused) = self.refuse_target(&fields()) {
                    return refused;
                }
                let id = self.add(fields(), &[]);
                Reply::new(201, self.to_json(id, &origin).to_string())
            }
            ("GET", ["api", _], Some(_)) => {
                Reply::new(200, self.to_json(id.unwrap(), &origin).to_string())
            }
            ("PATCH", ["api", _], Some(position)) => {
                let is_rival = |other: &Release| {
                    Some(other.id) != id
                        && !other.is_draft()
                        && other.fields["tag_name"] == fields()["tag_name"]
                };
                if self.releases.iter().any(is_rival) {
                    return refusal(422, "Validation Failed: tag_name already_exists");
                }
                let mut edited = self.releases[position].fields.clone();
                edited.as_object_mut().unwrap().extend(fields().as_object().unwrap().clone());
                if let Some(refused) = self.refuse_target(&edited) {
                    return refused;
                }
                self.releases[position].fields = edited;
                Reply::new(200, self.to_json(id.unwrap(), &origin).to_string())
            }
            ("DELETE", ["api", _], Some(position)) => {
                self.releases.remove(position);
                Reply::new(204, "")
            }
            ("GET", ["api", "assets", _], _)
                if request.header("accept") == "application/octet-stream" =>
            {
                redirect(
                    self.releases
                        .iter()
                        .flat_map(|release| &release.assets)
                        .find(|asset| Some(asset.id) == id),
                )
            }
            ("DELETE", ["api", "assets", _], _) => {
                self.releases
                    .iter_mut()
                    .for_each(|release| release.assets.retain(|asset| Some(asset.id) != id));
                Reply::new(204, "")
            }
            ("POST", ["api", "uploads", _, "assets"], Some(position)) => {
                self.upload(position, request)
            }
            ("GET", ["acme", "demo", "releases", "download", tag, name], _) => {
                let assets = self.published(tag).into_iter().flat_map(|release| &release.assets);
                // No token opens the downloads of a private repository.
                let is_open = !self.repository.is_private && !self.is_in_private_mode;
                redirect(assets.filter(|_| is_open).find(|asset| asset.name == *name))
            }
            _ => refusal(404, "Not Found"),
        }
    }

    fn comment(&mut self, request: &Request, path: &str) -> Reply {
        if request.method == "GET" {
            let [size, page] =
                ["per_page", "page"].map(|name| request.query(name).unwrap().parse().unwrap());
            let listed = self.comments.chunks(size).nth(page - 1).unwrap_or_default();
            return Reply::new(200, json!(listed).to_string());
        }
        let body = serde_json::from_slice::<Value>(&request.body).unwrap()["body"].take();
        match (request.method.as_str(), path.split_once('/').unwrap()) {
            _ if !self.may_comment => {
                return refusal(403, "Resource not accessible by integration");
            }
            _ if body.as_str().unwrap().chars().count() > 65_536 => {
                return refusal(422, "Body is too long");
            }
            ("POST", ("7", "comments")) => self.add_comment("github-actions[bot]", body),
            ("PATCH", ("comments", id)) => {
                self.comments[id.parse::<usize>().unwrap()]["body"] = body
            }
            _ => return refusal(404, "Not Found"),
        }
        Reply::new(200, "{}")
    }

    pub fn add_comment(&mut self, login: &str, body: Value) {
        self.comments
            .push(json!({"id": self.comments.len(), "user": {"login": login}, "body": body}));
    }

    fn published(&self, tag: &str) -> Option<&Release> {
        self.releases
            .iter()
            .find(|release| !release.is_draft() && release.fields["tag_name"] == tag)
    }

    fn refuse_target(&self, fields: &Value) -> Option<Reply> {
        let target = fields["target_commitish"].as_str()?;
        if !self.repository.has_commit(target) {
            return Some(refusal(422, "Validation Failed: target_commitish invalid"));
        }
        let is_forbidden = self.repository.changes_workflows(target);
        is_forbidden.then(|| refusal(403, "Resource not accessible by integration"))
    }

    fn list(&self, request: &Request, shows_drafts: bool, origin: &str) -> Reply {
        let number = |name, default: usize| {
            request.query(name).map_or(default, |text| text.parse().unwrap())
        };
        let (size, page) = (number("per_page", 30).min(100), number("page", 1));
        if page * size > LONGEST_LIST {
            return refusal(422, "Only the first 1000 results are available.");
        }
        let shown: Vec<_> = self
            .releases
            .iter()
            .rev()
            .filter(|release| shows_drafts || !release.is_draft())
            .collect();
        let listed = shown
            .iter()
            .skip((page - 1) * size)
            .take(size)
            .map(|release| self.to_json(release.id, origin));
        let reply = Reply::new(200, listed.collect::<Value>().to_string());
        let link = |page| format!("<{origin}{API}?per_page={size}&page={page}>");
        match shown.len() > page * size {
            true => reply.header(
                "link",
                format!("{}; rel=\"first\", {}; rel=\"next\"", link(1), link(page + 1)),
            ),
            false => reply,
        }
    }

    fn upload(&mut self, position: usize, request: &Request) -> Reply {
        let (id, name) = (self.new_id(), request.query("name").unwrap().replace(' ', "."));
        let release = &mut self.releases[position];
        if self.is_immutable && !release.is_draft() {
            return refusal(422, "Cannot upload assets to an immutable release.");
        } else if release.assets.iter().any(|asset| asset.name == name) {
            return refusal(422, "Validation Failed: name already_exists");
        }
        release.assets.push(Asset { id, name, content: Some(request.body.clone()) });
        Reply::new(201, json!({"id": id}).to_string())
    }
}

fn serve_git(request: &Request, repositories: &PathBuf) -> Reply {
    let login = BASE64_STANDARD
        .decode(request.header("authorization").rsplit(' ').next().unwrap())
        .unwrap_or_default();
    if !login.ends_with(format!(":{TOKEN}").as_bytes()) {
        return Reply::new(401, "").header("www-authenticate", "Basic realm=\"git\"");
    }
    let mut input = tempfile::tempfile().unwrap();
    std::io::Write::write_all(&mut input, &request.body).unwrap();
    std::io::Seek::rewind(&mut input).unwrap();
    let mut backend = super::command("git");
    backend.arg("http-backend").stdin(input).env("GIT_PROJECT_ROOT", repositories).envs([
        ("GIT_HTTP_EXPORT_ALL", "1"),
        ("REMOTE_USER", "token"),
        ("REQUEST_METHOD", &request.method),
        ("PATH_INFO", &request.path()),
        ("QUERY_STRING", request.target.split_once('?').unwrap_or_default().1),
        ("CONTENT_TYPE", request.header("content-type")),
        ("HTTP_CONTENT_ENCODING", request.header("content-encoding")),
    ]);
    let output = backend.output().unwrap().stdout;
    let end = output.windows(4).position(|window| window == b"\r\n\r\n").unwrap();
    let head = String::from_utf8_lossy(&output[..end]).into_owned();
    head.lines()
        .filter_map(|line| line.split_once(": "))
        .fold(Reply::new(200, &output[end + 4..]), |reply, (name, value)| reply.header(name, value))
}
