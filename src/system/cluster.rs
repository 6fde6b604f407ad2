//! The cluster that Helm would reach, and the few things that only kubectl can do there.

use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::helm::Rendered;
use crate::kube;
use crate::support::diagnostic::{Error, Result};
use crate::system::helm::Staged;
use crate::system::helm_settings::{CONNECTION, CONTEXT, KUBECONFIG, SERVER, TOKEN};
use crate::system::program::Call;
use crate::yaml::{self, Writer};

pub struct Cluster {
    context: String,
    server: String,
    /// The flags that make kubectl reach it.
    flags: Vec<String>,
    /// kubectl could only be given such a token on its command line, for all to see.
    has_own_token: bool,
}

impl fmt::Display for Cluster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the cluster {} ({})", self.context, self.server)
    }
}

impl Cluster {
    /// Refuses to guess: with no configuration, Helm would try a port of this machine.
    pub fn reached_with(helm_arguments: &[String]) -> Result<Self> {
        let [file, context, server] =
            [KUBECONFIG, CONTEXT, SERVER].map(|setting| setting.value(helm_arguments));
        let files: Vec<PathBuf> = match (file, std::env::var_os("KUBECONFIG")) {
            (Some(file), _) => vec![file.into()],
            (None, Some(list)) if !list.is_empty() => std::env::split_paths(&list).collect(),
            _ => std::env::home_dir().map(|home| home.join(".kube/config")).into_iter().collect(),
        };
        // As in kubectl, the first file to say something wins. An error could quote a credential.
        let configs: Vec<_> = files
            .iter()
            .filter_map(|file| yaml::read_one(file).ok())
            .map(|(_, config)| config)
            .collect();
        let named = |list: &str, name: &str| {
            configs
                .iter()
                .flat_map(|config| config[list].items())
                .find(|item| item["name"].text() == name)
        };
        let context = context.or_else(|| {
            configs
                .iter()
                .map(|config| config["current-context"].text())
                .find(|name| !name.is_empty())
                .map(str::to_owned)
        });
        let configured = || {
            let cluster = named("contexts", context.as_ref()?)?["context"]["cluster"].text();
            named("clusters", cluster)?["cluster"]["server"].as_str().map(str::to_owned)
        };
        let in_pod = || {
            let host = std::env::var("KUBERNETES_SERVICE_HOST").ok()?;
            context.is_none().then(|| format!("https://{host}"))
        };
        let server = server.or_else(configured).or_else(in_pod).ok_or_else(|| {
            Error::input("no cluster is configured").help(
                "set KUBECONFIG, or pass --kubeconfig or --kube-context with a context that exists",
            )
        })?;
        let mut flags = Vec::new();
        for setting in &CONNECTION {
            let values = setting.values(helm_arguments);
            flags.extend(values.iter().map(|value| format!("{}={value}", setting.kubectl_flag)));
        }
        Ok(Self {
            context: context.unwrap_or_else(|| "without a context".into()),
            server,
            flags,
            has_own_token: TOKEN.value(helm_arguments).is_some(),
        })
    }

    fn kubectl(&self, verb: &str, arguments: &[&str], file: &Path) -> Result<Vec<u8>> {
        if self.has_own_token {
            return Err(Error::input(
                "this needs kubectl, which cannot safely be given Helm's token",
            )
            .help("put the token into a kubeconfig"));
        }
        let mut command = Command::new("kubectl");
        command.arg(verb).args(&self.flags).args(arguments).arg("--filename").arg(file);
        Call::new(format!("kubectl {verb}"), &mut command).output()?.ok_or_else(|| {
            Error::outside("this needs kubectl, which is not on PATH")
                .help("install it; for `install`, --skip-crds does without")
        })
    }

    /// Applies CRDs in Helm's name, so that Helm 4 does not conflict with them later.
    pub fn apply_crds(&self, file: &Path) -> Result<()> {
        self.kubectl(
            "apply",
            &["--server-side", "--force-conflicts", "--field-manager=helm"],
            file,
        )?;
        self.kubectl("wait", &["--for=condition=Established", "--timeout=60s"], file).map(drop)
    }

    /// Creates a Namespace, or gives it some labels.
    pub fn label_namespace(
        &self,
        staged: &Staged,
        name: &str,
        labels: &[(&str, &str)],
    ) -> Result<()> {
        let file = staged.attach(kube::namespace(name, labels).to_string().as_bytes())?;
        self.kubectl(
            "apply",
            &["--server-side", "--force-conflicts", "--field-manager=kustochart"],
            &file,
        )
        .map(drop)
    }

    /// What the API server has against some objects. Helm's own dry run would not send them.
    ///
    /// A dry run stores nothing, so it cannot judge objects whose namespace, or whose CRD in the
    /// same chart, is yet to be created. The former are tried in `default`, the latter skipped.
    pub fn dry_run(
        &self,
        staged: &Staged,
        objects: Vec<Rendered>,
        namespace: &str,
        is_defined: impl Fn(&str) -> bool,
    ) -> Result<Vec<String>> {
        let mut names: Vec<&str> = objects
            .iter()
            .filter_map(|rendered| rendered.object.id.namespace.as_deref())
            .chain([namespace])
            .collect();
        names.sort_unstable();
        names.dedup();

        let query: String =
            names.iter().map(|name| format!("---\n{}\n", kube::namespace(name, &[]))).collect();
        let listed = self.kubectl(
            "get",
            &["--ignore-not-found", "--output=name"],
            &staged.attach(query.as_bytes())?,
        )?;
        let listed = String::from_utf8_lossy(&listed);
        let exists =
            |name: &str| listed.lines().any(|line| line.strip_prefix("namespace/") == Some(name));

        let mut text = String::new();
        for Rendered { mut object, .. } in objects.into_iter().filter(|rendered| {
            kube::is_built_in(&rendered.object.id.group) || !is_defined(&rendered.object.id.kind)
        }) {
            let home = object.id.namespace.as_deref().unwrap_or(namespace);
            object.root.put(
                &yaml::Path::of("metadata.namespace"),
                if exists(home) { home } else { "default" }.into(),
            );
            text += &format!("---\n{}", Writer::document(&object.root));
        }
        let flags = ["--server-side", "--force-conflicts", "--dry-run=server"];
        let Err(error) = self.kubectl("apply", &flags, &staged.attach(text.as_bytes())?) else {
            return Ok(Vec::new());
        };
        // The first line is ours, and says only that kubectl has failed.
        let said = error.diagnostic.message.lines().skip(1);
        Ok(said.filter(|line| !line.starts_with("Warning:")).map(str::to_owned).collect())
    }
}
