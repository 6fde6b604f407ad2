//! Strips the descriptions from a CRD, which are most of its size.

use crate::yaml::{Data, Node};

const SCHEMAS: [&str; 2] =
    ["spec.versions.*.schema.openAPIV3Schema", "spec.validation.openAPIV3Schema"];

pub fn strip_descriptions(crd: &mut Node) {
    let paths: Vec<_> =
        SCHEMAS.iter().flat_map(|pattern| crd.select(pattern)).map(|(path, _)| path).collect();
    for path in paths {
        crd.find_mut(&path).into_iter().for_each(strip);
    }
}

/// Follows the structure of a schema, so that a property or a default named `description` stays.
fn strip(schema: &mut Node) {
    schema.remove("description");
    match &mut schema.data {
        Data::List(schemas) => schemas.iter_mut().for_each(strip),
        Data::Map(keywords) => {
            for (keyword, value) in keywords.iter_mut() {
                match (keyword, &mut value.data) {
                    ("properties" | "patternProperties", Data::Map(properties)) => {
                        properties.iter_mut().for_each(|(_, schema)| strip(schema))
                    }
                    ("items" | "additionalProperties" | "allOf" | "anyOf" | "oneOf" | "not", _) => {
                        strip(value)
                    }
                    _ => {}
                }
            }
        }
        _ => {}
    }
}
