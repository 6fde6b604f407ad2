//! Answers a registry's challenge with the login that Helm or Docker has stored.

use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine};
use docker_credential::{CredentialRetrievalError, DockerCredential};
use serde_json::Value;
use url::form_urlencoded;

use crate::support::diagnostic::{Error, Result};
use crate::system::helm::Helm;
use crate::system::http::{self, Client, Request};

/// Helm's own login comes first, as in Helm.
pub fn stored(host: &str, helm: &Helm) -> Result<Option<DockerCredential>> {
    let of_helm = helm
        .run(["env", "HELM_REGISTRY_CONFIG"])
        .ok()
        .map(|path| PathBuf::from(String::from_utf8_lossy(&path).trim()));
    let of_docker = crate::system::environment::variable("DOCKER_CONFIG")
        .map(PathBuf::from)
        .or_else(|| Some(std::env::home_dir()?.join(".docker")));
    let server = if host == super::DOCKER_HUB { "https://index.docker.io/v1/" } else { host };
    for path in of_helm.into_iter().chain(of_docker.map(|folder| folder.join("config.json"))) {
        let Some(config) = std::fs::read(&path).ok().filter(|config| !config.is_empty()) else {
            continue;
        };
        match docker_credential::get_credential_from_reader(config.as_slice(), server) {
            Ok(login) => return Ok(Some(login)),
            // A helper fails for a host that it does not know.
            Err(
                CredentialRetrievalError::NoCredentialConfigured
                | CredentialRetrievalError::HelperFailure { .. },
            ) => {}
            Err(cause) => {
                return Err(Error::outside(format!(
                    "cannot take the login for {host} from {}: {cause}",
                    path.display()
                ))
                .help(format!("log in again with `helm registry login {host}`")));
            }
        }
    }
    Ok(None)
}

/// The `Authorization` header that a `WWW-Authenticate` header asks for, if we can give one.
pub fn answer(
    challenge: &str,
    login: Option<&DockerCredential>,
    repository: &str,
    client: &Client,
) -> Result<Option<String>> {
    let basic = match login {
        Some(DockerCredential::UsernamePassword(user, password)) => {
            Some(format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}"))))
        }
        _ => None,
    };
    let is_bearer = challenge.get(..6).is_some_and(|scheme| scheme.eq_ignore_ascii_case("bearer"));
    let Some(realm) = parameter(challenge, "realm").filter(|_| is_bearer) else { return Ok(basic) };
    // Some registries deny that a repository can be read until it exists, unless asked for the right to create it.
    let pushing = login.map(|_| format!("repository:{repository}:pull,push"));
    let scope = pushing.as_deref().or(parameter(challenge, "scope"));
    let query = [("service", parameter(challenge, "service")), ("scope", scope)];
    let query = query.into_iter().filter_map(|(name, value)| Some((name, value?)));
    let mut realm = http::parse_url(realm)?;
    let response = match login {
        Some(DockerCredential::IdentityToken(token)) => {
            let grant = [
                ("grant_type", "refresh_token"),
                ("client_id", "kustochart"),
                ("refresh_token", token),
            ];
            let form = form_urlencoded::Serializer::new(String::new())
                .extend_pairs(query.chain(grant))
                .finish();
            client.send(
                &Request::new("POST", realm)
                    .body("application/x-www-form-urlencoded", form.as_bytes()),
            )?
        }
        _ => {
            realm.query_pairs_mut().extend_pairs(query);
            client.send(&Request::get(realm).authorization(basic))?
        }
    };
    // Its words could quote the login.
    if response.status != 200 {
        return Ok(None);
    }
    let granted: Value = response.json()?;
    Ok(granted["token"]
        .as_str()
        .or(granted["access_token"].as_str())
        .map(|token| format!("Bearer {token}")))
}

fn parameter<'a>(challenge: &'a str, name: &str) -> Option<&'a str> {
    let start = format!("{name}=");
    let (at, _) =
        challenge.match_indices(&start).find(|(at, _)| challenge[..*at].ends_with([' ', ',']))?;
    let rest = &challenge[at + start.len()..];
    rest.strip_prefix('"').map_or(rest.split(',').next(), |quoted| quoted.split('"').next())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_challenge_gives_its_parameters() {
        let challenge =
            r#"Bearer realm="https://a/token?service=x",scope="repository:a:pull,push", service=b"#;
        let found =
            ["realm", "scope", "service", "error"].map(|name| super::parameter(challenge, name));
        assert_eq!(
            found,
            [Some("https://a/token?service=x"), Some("repository:a:pull,push"), Some("b"), None]
        );
    }
}
