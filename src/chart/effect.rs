//! What the edits do, in the form that `verify` checks a render against.

use std::ops::Range;

use super::plan::Remark;
use super::template::Expr;
use crate::kube::FieldRef;

/// What one edit does to a field, once the resolver has looked up its inputs.
#[derive(Debug)]
pub struct Effect {
    pub field: FieldRef,
    pub change: Change,
    pub remark: Option<Remark>,
}

#[derive(Debug)]
pub enum Change {
    /// A range of the written string is computed.
    Part(Range<usize>, Expr),
    /// The field has other content while a condition holds. Only a scalar's content is recorded.
    Instead {
        when: Expr,
        content: Option<Expr>,
    },
    OnlyWhen(Expr),
}
