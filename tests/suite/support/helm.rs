//! Real Helm, and what it renders as Kubernetes reads it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::LazyLock;

use serde_json::Value;

use super::harness::which;
use super::{Run, Sandbox, command, repository};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Helm {
    V3,
    V4,
}

/// `helm3` and `helm4`, or plain `helm` for the version that it is.
static PROGRAMS: LazyLock<[Option<PathBuf>; 2]> = LazyLock::new(|| {
    [3, 4].map(|major| {
        let is_this = |path: &PathBuf| {
            Run::of(command(path).args(["version", "--short"]))
                .stdout
                .starts_with(&format!("v{major}."))
        };
        which(&format!("helm{major}")).or_else(|| which("helm").filter(is_this))
    })
});

/// Python without the version manager's shim that may stand for it, which needs the user's home.
static PYTHON: LazyLock<String> = LazyLock::new(|| {
    Run::of(
        std::process::Command::new("python3")
            .args(["-c", "import sys; print(sys.executable, end='')"]),
    )
    .ok()
    .stdout
});

impl Helm {
    pub const BOTH: [Self; 2] = [Self::V3, Self::V4];

    pub fn missing() -> Vec<&'static str> {
        ["helm3", "helm4"]
            .into_iter()
            .zip(PROGRAMS.iter())
            .filter(|(_, path)| path.is_none())
            .map(|(name, _)| name)
            .collect()
    }

    pub fn program(self) -> PathBuf {
        PROGRAMS[self as usize].clone().unwrap()
    }

    pub fn run(self, sandbox: &Sandbox, arguments: &str) -> Run {
        Run::of(&mut sandbox.command(self.program(), arguments))
    }

    /// Runs a command of kustochart with this Helm.
    pub fn drive(self, sandbox: &Sandbox, arguments: &str) -> Run {
        Run::of(sandbox.kustochart("--helm").arg(self.program()).args(arguments.split_whitespace()))
    }

    /// Renders the release `test` of a chart, by default into the namespace `elsewhere`.
    #[track_caller]
    pub fn render(self, sandbox: &Sandbox, chart: &str, flags: &str) -> Objects {
        Objects::decode(
            &self
                .run(sandbox, &format!("template test {chart} -n elsewhere --include-crds {flags}"))
                .ok()
                .stdout,
        )
    }

    /// Checks the promise like [`Helm::assert_renders_back`], with some more flags for Helm.
    #[track_caller]
    pub fn assert_renders_back_with(
        self,
        sandbox: &Sandbox,
        manifests: &str,
        chart: &str,
        namespace: &str,
        flags: &str,
    ) {
        let script = format!("{manifests}.helm");
        sandbox.write_script(
            &format!("./{script}"),
            &format!("exec {} \"$@\" {flags}", self.program().display()),
        );
        compare_render(sandbox, [manifests, chart, namespace], &sandbox.path(&script));
    }

    /// Checks the promise with a script that shares no code with kustochart.
    #[track_caller]
    pub fn assert_renders_back(
        self,
        sandbox: &Sandbox,
        manifests: &str,
        chart: &str,
        namespace: &str,
    ) {
        compare_render(sandbox, [manifests, chart, namespace], &self.program());
    }
}

#[track_caller]
fn compare_render(sandbox: &Sandbox, arguments: [&str; 3], helm: &std::path::Path) {
    let mut compare = sandbox.command(&*PYTHON, "");
    Run::of(
        compare.arg(repository("tests/tools/compare-render")).args(arguments).env("HELM", helm),
    )
    .ok();
}

impl Sandbox {
    /// What Helm 4 renders from `dist/demo`.
    #[track_caller]
    pub fn render(&self, flags: &str) -> Objects {
        Helm::V4.render(self, "dist/demo", flags)
    }

    /// What Helm says against a file of values, which both versions have to refuse.
    #[track_caller]
    pub fn refusal_of(&self, values: Value) -> String {
        self.write("given.json", values.to_string());
        Helm::BOTH
            .map(|helm| helm.run(self, "template dist/demo -f given.json").exits(1, &[]).stderr)
            .concat()
    }

    /// What both Helms render from `dist/demo` with a file of values, which is given as JSON.
    #[track_caller]
    pub fn render_with(&self, values: Value) -> Objects {
        self.write("given.json", values.to_string());
        let [old, new] = Helm::BOTH.map(|helm| helm.render(self, "dist/demo", "-f given.json"));
        assert_eq!(old, new);
        new
    }

    #[track_caller]
    pub fn assert_renders_back(&self) {
        Helm::BOTH
            .iter()
            .for_each(|helm| helm.assert_renders_back(self, "in.yaml", "dist/demo", "demo-system"));
    }

    /// The NOTES of `dist/demo`. `helm template` leaves them out, so a template has to include them.
    pub fn notes(&self, flags: &str) -> String {
        self.copy(&self.path("dist/demo"), "notes");
        let notes = "{{ include \"demo/templates/NOTES.txt\" . | toJson }}";
        self.write(
            "notes/templates/notes.yaml",
            format!("apiVersion: v1\nkind: Notes\nmetadata: {{name: notes}}\ntext: {notes}\n"),
        );
        Helm::V4.render(self, "notes", flags)["Notes/notes"]["text"].as_str().unwrap().to_owned()
    }

    /// A YAML file, as Kubernetes reads it.
    pub fn yaml(&self, path: &str) -> Value {
        let indented = self.read(path).replace('\n', "\n  ");
        Objects::decode(&format!(
            "apiVersion: v1\nkind: File\nmetadata: {{name: f}}\ndata:\n  {indented}"
        ))["File/f"]["data"]
            .clone()
    }
}

/// Objects by `KIND/NAME`, with `@NAMESPACE` added for a second of that name.
#[derive(Debug, PartialEq)]
pub struct Objects(pub BTreeMap<String, Value>);

impl Objects {
    #[track_caller]
    pub fn decode(yaml: &str) -> Self {
        let mut objects = BTreeMap::new();
        if !yaml.contains("kind") {
            return Self(objects);
        }
        let mut kubectl = command("kubectl");
        kubectl.args("patch --local -f - --type=merge -p {} -o json".split(' '));
        let stream = Run::fed(&mut kubectl, yaml.as_bytes()).ok().stdout;
        for object in
            serde_json::Deserializer::from_str(&stream).into_iter::<Value>().map(Result::unwrap)
        {
            let text =
                |pointer: &str| object.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
            let mut name = format!("{}/{}", text("/kind"), text("/metadata/name"));
            if objects.contains_key(&name) {
                name = format!("{name}@{}", text("/metadata/namespace"));
            }
            assert!(objects.insert(name, object).is_none());
        }
        Self(objects)
    }

    pub fn names(&self) -> Vec<&str> {
        self.0.keys().map(String::as_str).collect()
    }

    pub fn pod(&self, workload: &str) -> &Value {
        let spec = &self[workload]["spec"];
        &spec.pointer("/jobTemplate/spec").unwrap_or(spec)["template"]["spec"]
    }

    /// The first workload's container of this name.
    #[track_caller]
    pub fn container(&self, name: &str) -> &Value {
        let lists = self
            .0
            .keys()
            .flat_map(|key| ["containers", "initContainers"].map(|list| &self.pod(key)[list]));
        lists
            .filter_map(Value::as_array)
            .flatten()
            .find(|container| container["name"] == name)
            .unwrap()
    }
}

impl std::ops::Index<&str> for Objects {
    type Output = Value;

    #[track_caller]
    fn index(&self, name: &str) -> &Value {
        self.0.get(name).unwrap_or_else(|| panic!("no {name} in {:?}", self.names()))
    }
}
