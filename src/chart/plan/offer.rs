//! How rules declare values, and tie them to fields. Rules use standard keys, which are renamed here.

use super::{Addition, Binding, Form, Formula, Operation, Plan, ValueIdx};
use crate::chart::{Offer, Origin, ValueSpec};
use crate::helm::Key;
use crate::kube::{FieldRef, Shape};
use crate::support::source::Located;

use crate::yaml::Step;

impl Plan<'_> {
    /// The key that a standard value has in values.yaml.
    pub fn renamed(&self, key: &Key) -> Key {
        self.rules.renames.of_value(key)
    }

    /// Whether `drop` names a standard value, or a group that it is in, by its old key or its new.
    pub fn is_dropped(&mut self, key: &Key) -> bool {
        if self.drops.is_empty() {
            return false;
        }
        // Both keys are tried, so that a pattern for either counts as used.
        let new = self.renamed(key);
        self.drops.match_key(key) | self.drops.match_key(&new)
    }

    /// Declares a value that cannot be dropped or displaced alone, since a helper reads it with its neighbours.
    pub fn declare_part(&mut self, spec: ValueSpec) -> ValueIdx {
        let value = self.register(spec);
        self.parts.insert(value);
        value
    }

    /// Rules share a standard value by declaring the same key.
    fn register(&mut self, spec: ValueSpec) -> ValueIdx {
        let next = ValueIdx(self.values.len());
        let value = match spec.origin {
            Origin::Standard => *self.standard_values.entry(spec.key.clone()).or_insert(next),
            Origin::Rule(_) | Origin::Option(_) | Origin::Foreign(_) => next,
        };
        if value == next {
            let rename = self.rules.renames.rule_for(&spec.key).filter(|_| spec.is_standard());
            self.values.push(match rename {
                Some(rule) => ValueSpec {
                    key: self.renamed(&spec.key),
                    renamed_from: Some(Located {
                        value: spec.key.clone(),
                        place: rule.from.place.clone(),
                    }),
                    ..spec
                },
                None => spec,
            });
        }
        value
    }

    /// Declares a value, and gives the formula that reads it. A dropped one reads as its default.
    pub fn declare(&mut self, spec: ValueSpec) -> Formula {
        if spec.is_standard() && self.is_dropped(&spec.key) {
            return Formula::Constant((&spec.default).into());
        }
        self.register(spec).into()
    }

    pub fn switch(&mut self, key: Key, default: bool, description: &str) -> Formula {
        self.declare(ValueSpec::new(key, Shape::Bool, description).with_default(default))
    }

    /// Gives a group of values its comment in values.yaml.
    pub fn heading(&mut self, key: &Key, heading: impl Into<String>) {
        if let Some(key) = self.rules.renames.of_group(key) {
            self.headings.push((key, heading.into()));
        }
    }

    /// Makes a field a standard value whose default is what the manifests say. The field need not
    /// exist. The result is false if the value is dropped, or does not fit what is written.
    pub fn offer(&mut self, field: FieldRef, spec: ValueSpec) -> bool {
        self.offer_in(&[field], spec, Form::Field)
    }

    /// Works like [`Plan::offer`] for several fields, which have to agree.
    pub fn offer_in(&mut self, fields: &[FieldRef], mut spec: ValueSpec, form: Form) -> bool {
        let Some(written) = fields.first().map(|field| self.written(field).clone()) else {
            return false;
        };
        let fits = |field| self.can_hold(field) && *self.written(field) == written;
        let Some(shape) = spec.shape.fitted_to(&written).filter(|_| fields.iter().all(fits)) else {
            return false;
        };
        spec.shape = shape;
        if !written.is_null() {
            spec.default = written;
        }
        self.tie(fields, ValueSpec { is_from_fields: true, ..spec }, form)
    }

    /// Ties fields to a standard value, whatever they hold. The result is false if the value is dropped.
    pub fn tie(&mut self, fields: &[FieldRef], spec: ValueSpec, form: Form) -> bool {
        let offer = match self.is_dropped(&spec.key) {
            true => Offer::Dropped,
            false if self.is_taken(&spec.key) => Offer::Displaced,
            false => Offer::Offered,
        };
        // A value that is not offered still tells the maintainer's value on that field how to behave.
        self.tie_part(fields, ValueSpec { offer, ..spec }, form);
        offer == Offer::Offered
    }

    /// Works like [`Plan::tie`] for a value that cannot be dropped alone.
    pub fn tie_part(&mut self, fields: &[FieldRef], spec: ValueSpec, form: Form) {
        let value = self.register(spec);
        for field in fields {
            self.edit(field.clone(), Operation::Value(Binding { value, form: form.clone() }));
        }
    }

    /// Declares a list that starts out empty, and whose items are appended to the list in a field.
    pub fn offer_items(&mut self, list: FieldRef, spec: ValueSpec) {
        let items = self.declare(spec);
        self.edit(list, Operation::Add(Addition::Items(items)));
    }

    /// Whether a field exists, or could be added along with any maps on the way.
    pub fn can_hold(&self, field: &FieldRef) -> bool {
        let mut node = self.root(field.object);
        for (position, step) in field.path.0.iter().enumerate() {
            let child = node.at_step(step);
            if child.is_null() {
                return node.is_map()
                    && field.path.0[position..].iter().all(|step| matches!(step, Step::Key(_)));
            }
            node = child;
        }
        true
    }
}
