//! The marked tree of an object, and the one printer that knows Go template syntax.
//!
//! Rules never touch text. They replace parts of a [`Tree`] with [`Expr`]essions, or put
//! conditions on them; whatever they leave alone is printed back exactly.

mod expr;
mod lift;
mod print;
mod text;
mod tree;

pub use expr::Expr;
pub use lift::Lifted;
pub use print::{Printer, Scope, escape};
pub use text::{Piece, Text};
pub use tree::{Entry, Layout, Tree};
