//! The user's arguments for Helm. Those that set values would win over a trial's, so they are turned into values.

use serde_json::{Value, json};

use crate::support::diagnostic::Result;
use crate::support::files::Files;
use crate::system::helm::Helm;
use crate::system::staged_chart::StagedChart;

const PRINTS_VALUES: &str = "\
apiVersion: v1
kind: ConfigMap
metadata: {name: given}
data:
  values: {{ toJson .Values | quote }}
";

/// The values that the arguments set, as Helm reads them, and the other arguments.
pub fn split_arguments(helm: &Helm, arguments: &[String]) -> Result<(Value, Vec<String>)> {
    let (mut others, mut words) = (Vec::new(), arguments.iter());
    while let Some(word) = words.next() {
        if !["--set", "--values", "-f"].iter().any(|flag| word.starts_with(flag)) {
            others.push(word.clone());
        } else if word == "-f" || word.starts_with("--") && !word.contains('=') {
            words.next();
        }
    }
    if others.len() == arguments.len() {
        return Ok((json!({}), others));
    }
    let chart = StagedChart::new(
        helm,
        &Files::from([
            ("Chart.yaml".into(), "{apiVersion: v2, name: given, version: 1.0.0}".into()),
            ("templates/given.yaml".into(), PRINTS_VALUES.into()),
        ]),
    )?;
    let rendered = chart.objects("given", &json!({}), arguments)?;
    let json = rendered.first().map(|given| given.object.root["data"]["values"].text());
    Ok((json.and_then(|json| serde_json::from_str(json).ok()).unwrap_or(json!({})), others))
}
