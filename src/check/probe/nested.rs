//! A chart that renders another many times, since starting Helm is most of what a render costs.
//!
//! Each copy lies below a wrapper of its own, so that it keeps its name and has its own `global`.

use serde_json::{Value, json};

use crate::helm::{self, ChartYaml};
use crate::support::files::Files;

const TOP: &str = "kustochart-trials";

fn wrapper(position: usize) -> String {
    format!("trial{position}")
}

/// The chart and its values, for one render of `archive` with each set of values.
pub fn chart(inner: &ChartYaml, archive: &[u8], sets: &[&Value]) -> (Files, Value) {
    let metadata = |name: &str, dependencies: Value| {
        let chart = json!({"apiVersion": "v2", "name": name, "version": "1.0.0", "dependencies": dependencies});
        chart.to_string().into_bytes()
    };
    let (mut files, mut values) = (Files::new(), json!({}));
    for (name, &set) in (0..).map(wrapper).zip(sets) {
        let dependency = json!([{"name": inner.name, "version": inner.version}]);
        files.insert(format!("charts/{name}/Chart.yaml"), metadata(&name, dependency));
        files.insert(format!("charts/{name}/charts/inner.tgz"), archive.to_vec());
        values[&name] = json!({&inner.name: set});
        if let Some(global) = set.get("global") {
            values[&name]["global"] = global.clone();
        }
    }
    let wrappers = (0..sets.len()).map(|at| json!({"name": wrapper(at), "version": "1.0.0"}));
    files.insert("Chart.yaml".into(), metadata(TOP, wrappers.collect()));
    (files, values)
}

/// What Helm would have printed for each copy alone.
pub fn split(printed: &str, count: usize) -> Vec<String> {
    let mut texts = vec![String::new(); count];
    for (file, text) in helm::documents(printed) {
        if let Some(position) = copy_in(file).filter(|position| *position < count) {
            let around = format!("# Source: {TOP}/charts/{}/charts/", wrapper(position));
            let text = text.replacen(&around, "# Source: ", 1);
            texts[position].extend(["---\n", &text, "\n"]);
        }
    }
    // Helm trims what it prints.
    texts.iter().map(|text| text.trim_end().to_owned() + "\n").collect()
}

/// The first copy that a path or a message names.
pub fn copy_in(text: &str) -> Option<usize> {
    text.split_once("charts/trial")?.1.split('/').next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_copy_gets_its_own_documents() {
        let document = |copy: usize, text: &str| {
            format!(
                "---\n# Source: kustochart-trials/charts/trial{copy}/charts/a/templates/b.yaml\n{text}\n"
            )
        };
        let printed = document(1, "x: 1") + &document(0, "x: 0") + &document(1, "y: 1");
        let alone = |text: &str| format!("---\n# Source: a/templates/b.yaml\n{text}\n");
        assert_eq!(
            super::split(&printed, 3),
            [alone("x: 0"), alone("x: 1") + &alone("y: 1"), "\n".into()]
        );
    }
}
