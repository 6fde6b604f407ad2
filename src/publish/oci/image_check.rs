//! `check-images`: asks registries whether they have the images that a release names.

use std::collections::HashMap;
use std::net::IpAddr;
use std::rc::Rc;

use super::host::Host;
use super::login::DOCKER_HUB;
use super::repository::Repository;
use crate::config::Publish;
use crate::kube::Image;
use crate::support::diagnostic::Result;
use crate::system::helm::Helm;

pub struct ImageCheck<'a> {
    /// The hosts that release.toml reaches without TLS.
    plain_hosts: Vec<&'a str>,
    helm: &'a Helm,
    announce: fn(&str),
    /// A host that cannot be reached is not tried again for each of its images.
    hosts: HashMap<String, Result<Rc<Host>>>,
}

impl<'a> ImageCheck<'a> {
    pub fn new(publish: &'a Publish, helm: &'a Helm, announce: fn(&str)) -> Self {
        let mut plain_hosts = Vec::new();
        for tables in [publish].into_iter().chain(publish.left_out.as_deref()) {
            let of_charts = tables
                .oci
                .iter()
                .filter(|oci| oci.plain_http)
                .map(|oci| oci.url.trim_start_matches("oci://"));
            let of_bundle = tables
                .bundle
                .iter()
                .filter(|bundle| bundle.plain_http)
                .map(|bundle| bundle.image.as_str());
            plain_hosts
                .extend(of_charts.chain(of_bundle).filter_map(|address| address.split('/').next()));
        }
        Self { plain_hosts, helm, announce, hosts: HashMap::new() }
    }

    /// Whether the registry says that the image is not there. One that will not tell gets a note.
    pub fn is_missing(&mut self, image: &Image) -> bool {
        self.has(image).map(|has| !has).unwrap_or_else(|error| {
            let cause = error.diagnostic.message.lines().next().unwrap_or_default();
            (self.announce)(&format!(
                "note: the registry will not tell whether it has {image}: {cause}"
            ));
            false
        })
    }

    fn has(&mut self, image: &Image) -> Result<bool> {
        let (name, path) = match image.registry.as_str() {
            "" | "docker.io" | "index.docker.io" if !image.repository.contains('/') => {
                (DOCKER_HUB, format!("library/{}", image.repository))
            }
            "" | "docker.io" | "index.docker.io" => (DOCKER_HUB, image.repository.clone()),
            name => (name, image.repository.clone()),
        };
        let host = self.hosts.get(name).cloned().unwrap_or_else(|| self.reach(name).map(Rc::new));
        self.hosts.insert(name.to_owned(), host.clone());
        let reference = [&image.digest, &image.tag].into_iter().find(|part| !part.is_empty());
        Ok(Repository::new(host?, path)
            .manifest(reference.map_or("latest", String::as_str))?
            .is_some())
    }

    /// As in Docker, a registry on this machine may do without TLS.
    fn reach(&self, name: &str) -> Result<Host> {
        let open = |plain_http| {
            Host::new(name, plain_http, self.helm, self.announce).and_then(Host::answering)
        };
        let machine = name
            .rsplit_once(':')
            .filter(|_| !name.ends_with(']'))
            .map_or(name, |(machine, _)| machine);
        let is_local = machine == "localhost"
            || machine
                .trim_matches(['[', ']'])
                .parse()
                .is_ok_and(|address: IpAddr| address.is_loopback());
        let is_plain = self.plain_hosts.contains(&name);
        open(is_plain).or_else(|error| if is_local && !is_plain { open(true) } else { Err(error) })
    }
}
