//! The tree of a template, and the one printer that knows Go template syntax.
//!
//! Nothing else in the program writes template code. Whatever a [`Tree`] holds as a literal is
//! printed back exactly.

mod default;
mod escape;
mod expr;
mod print;
mod text;
mod tree;

pub use default::{DefaultValue, Filling, extract_default};
pub use escape::escape;
pub use expr::{Definition, Expr, is_truthy};
pub use print::{Merged, Printer, TargetChart};
pub use text::{Escaping, Piece, Text};
pub use tree::{Collection, Entry, ON_CLUSTER, Quoting, Tree, WhenEmpty};
