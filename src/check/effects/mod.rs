//! Learns what each value key of a chart does, and whether it does the same in another chart.
//!
//! No template is read. Each key is set to a sample, real Helm renders the chart, and the objects are compared:
//!
//! 1. `keys` lists the keys, and `samples` says what to try in each.
//! 2. `survey` tries them, with other switches on where that is needed, and keeps the `changes`.
//! 3. `verdict` repeats a trial on a second chart, and `outcome` compares what it did in the two.

mod arguments;
mod batches;
mod changes;
mod keys;
mod outcome;
mod outline;
mod samples;
mod snapshot;
mod subject;
mod survey;
mod verdict;

pub use arguments::split_arguments;
pub use keys::{ValueKey, value_keys};
pub use subject::{Subject, namespace};
pub use survey::{Setting, Survey};
pub use verdict::Fate;
