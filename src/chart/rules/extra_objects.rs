//! `extraObjects`, which `templates/extra-objects.yaml` renders.

use super::Context;
use super::setting::Setting;
use crate::chart::Draft;
use crate::helm::Key;
use crate::kube::Shape;
use crate::support::diagnostic::Result;

pub fn apply<'a>(_: &Context<'a>, draft: &mut Draft<'a>) -> Result<()> {
    let description = "More objects to install with the release, as they are: template text in them is not evaluated.";
    Setting::new(Key::top("extraObjects"), Shape::OBJECTS, description).declare(draft).map(drop)
}
