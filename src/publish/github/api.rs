//! The part of GitHub's REST API that is about releases.

use serde::Deserialize;
use serde_json::Value;
use url::Url;

use crate::support::diagnostic::{Error, Result};
use crate::system::http::{self, Client, Request, Response};

#[derive(Clone, Deserialize)]
pub struct Release {
    pub id: u64,
    pub tag_name: String,
    pub draft: bool,
    /// Whether GitHub refuses any further asset.
    #[serde(default)]
    pub immutable: bool,
    pub body: Option<String>,
    pub assets: Vec<Asset>,
    upload_url: String,
}

#[derive(Clone, Deserialize)]
pub struct Asset {
    id: u64,
    pub name: String,
    state: String,
    /// Older releases and servers have none.
    pub digest: Option<String>,
    pub browser_download_url: String,
}

impl Release {
    /// An upload that has failed leaves an asset behind that is not whole.
    pub fn whole_asset(&self, name: &str) -> Option<&Asset> {
        self.assets.iter().find(|asset| asset.name == name && asset.state == "uploaded")
    }
}

pub struct Api {
    pub client: Client,
    /// The repository's URL in the API.
    pub base: Url,
    pub token: Option<String>,
}

impl Api {
    fn send(&self, request: Request) -> Result<Response> {
        let request = request.header("x-github-api-version", "2022-11-28");
        self.client.send(
            &request.authorization(self.token.as_ref().map(|token| format!("Bearer {token}"))),
        )
    }

    fn request(&self, method: &'static str, path: &str) -> Request<'static> {
        let mut url = self.base.clone();
        url.set_path(&format!("{}/releases{path}", self.base.path()));
        Request::new(method, url).header("accept", "application/vnd.github+json")
    }

    /// Only this list has the drafts.
    pub fn releases(&self) -> Result<Vec<Release>> {
        let get = |url: Url| {
            self.send(Request::get(url).header("accept", "application/vnd.github+json"))
                .and_then(ok)
                .map(Some)
        };
        let mut first = self.request("GET", "").url().clone();
        first.set_query(Some("per_page=100"));
        let pages = http::pages(&first, get)?;
        Ok(pages.iter().map(Response::json).collect::<Result<Vec<Vec<Release>>>>()?.concat())
    }

    pub fn release(&self, id: u64) -> Result<Release> {
        ok(self.send(self.request("GET", &format!("/{id}")))?)?.json()
    }

    pub fn create(&self, fields: &Value) -> Result<Release> {
        ok(self.send(
            self.request("POST", "").body("application/json", fields.to_string().as_bytes()),
        )?)?
        .json()
    }

    pub fn edit(&self, release: &Release, fields: &Value) -> Result<Release> {
        let request = self.request("PATCH", &format!("/{}", release.id));
        ok(self.send(request.body("application/json", fields.to_string().as_bytes()))?)?.json()
    }

    pub fn delete(&self, release: &Release) -> Result<()> {
        self.send(self.request("DELETE", &format!("/{}", release.id)))?.found().map(drop)
    }

    pub fn download(&self, asset: &Asset) -> Result<Vec<u8>> {
        let request = self.request("GET", &format!("/assets/{}", asset.id));
        Ok(ok(self.send(request.header("accept", "application/octet-stream"))?)?.body)
    }

    /// Takes the place of an asset of that name that is not whole. Gives GitHub's refusal of a
    /// duplicate, which a repeated request or another release may cause, for the caller to look again.
    pub fn upload(&self, release: &Release, name: &str, content: &[u8]) -> Result<Option<Error>> {
        for broken in release.assets.iter().filter(|asset| asset.name == name) {
            self.send(self.request("DELETE", &format!("/assets/{}", broken.id)))?.found()?;
        }
        let mut address =
            http::parse_url(release.upload_url.split('{').next().unwrap_or_default())?;
        address.query_pairs_mut().append_pair("name", name);
        let request = Request::new("POST", address);
        match self.send(request.body("application/octet-stream", content))? {
            response if response.status == 422 => Ok(Some(response.error())),
            response => ok(response).map(|_| None),
        }
    }
}

fn ok(response: Response) -> Result<Response> {
    let help = match response.status {
        401 => "GitHub does not accept the token in CH_TOKEN, CR_TOKEN or GITHUB_TOKEN; renew it",
        403 | 404 => {
            "check the repository's name, and that the token may write to it (in Actions, `contents: write`)"
        }
        422 => {
            "check that the commit is pushed to this repository, and that no rule protects the tag"
        }
        _ => "check `api-url` in release.toml",
    };
    response.ok().map_err(|error| error.help(help))
}
