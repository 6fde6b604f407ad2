//! Runs the steps of a GitHub Actions job, as GitHub's documentation describes its runner.

use std::collections::BTreeMap;

use serde_json::Value;

use super::path_with;
use crate::support::{Run, Sandbox, repository};

/// Has a home of its own, and works in the folder `work`.
pub struct Runner {
    pub machine: Sandbox,
    /// What each name in an expression stands for. Any other is empty.
    pub context: BTreeMap<String, String>,
    pub environment: BTreeMap<String, String>,
}

pub fn parse(yaml: &str) -> Value {
    serde_yaml::from_str(yaml).unwrap()
}

impl Runner {
    pub fn new(context: &[(&str, &str)]) -> Self {
        let machine = Sandbox::new();
        let mut environment = BTreeMap::from([("GITHUB_ACTIONS".to_owned(), "true".to_owned())]);
        for name in ["GITHUB_PATH", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY"] {
            machine.write(name, "");
            environment.insert(name.into(), machine.path(name).display().to_string());
        }
        for folder in [".home", "a temp", "bin", "work"] {
            std::fs::create_dir(machine.path(folder)).unwrap();
        }
        environment.insert("RUNNER_TEMP".into(), machine.path("a temp").display().to_string());
        let context = context.iter().map(|(name, value)| (name.to_string(), value.to_string()));
        Self { machine, context: context.collect(), environment }
    }

    /// Takes a scalar that is either plain or one expression, of names and `||`.
    fn evaluate(&self, scalar: &Value) -> String {
        let text = scalar.as_str().unwrap();
        let Some(expression) = text.strip_prefix("${{") else { return text.to_owned() };
        let names = expression.strip_suffix("}}").unwrap().split("||");
        let mut values = names.filter_map(|name| self.context.get(name.trim()));
        values.find(|value| !value.is_empty()).cloned().unwrap_or_default()
    }

    /// The `env` of a workflow, a job or a step.
    pub fn variables_of(&self, owner: &Value) -> BTreeMap<String, String> {
        let entries = owner["env"].as_object().into_iter().flatten();
        entries.map(|(name, value)| (name.clone(), self.evaluate(value))).collect()
    }

    /// Runs a step that has a script.
    pub fn run(&self, step: &Value) -> Run {
        let script = step["run"].as_str().unwrap();
        assert!(!script.contains("${{"), "an expression in a script can inject commands");
        let added = self.machine.read("GITHUB_PATH");
        let path: String = added.lines().rev().map(|folder| format!("{folder}:")).collect();
        let flags = if step["shell"] == "bash" { "-eo pipefail -c" } else { "-e -c" };
        let mut shell = self.machine.command("bash", flags);
        shell.arg(script).current_dir(self.machine.path("work"));
        shell.env("PATH", path + &path_with(&self.machine, "bin"));
        Run::of(shell.envs(&self.environment).envs(self.variables_of(step)))
    }

    /// Runs the one step of action.yml, with the context's `inputs.NAME`.
    pub fn run_our_action(&mut self) -> Run {
        let action = parse(&std::fs::read_to_string(repository("action.yml")).unwrap());
        for name in self.context.keys().filter_map(|name| name.strip_prefix("inputs.")) {
            assert!(action["inputs"][name].is_object(), "the Action has no input {name}");
        }
        self.environment.insert("GITHUB_ACTION_PATH".into(), repository("").display().to_string());
        let [step] = action["runs"]["steps"].as_array().unwrap().as_slice() else {
            panic!("the Action has several steps")
        };
        self.run(step)
    }
}
