//! `rbac.create`.

use super::Context;
use crate::chart::Draft;
use crate::diagnostic::Result;
use crate::kubernetes::RBAC_GROUP;
use crate::template::Key;

pub fn apply<'a>(context: &Context<'a>, draft: &mut Draft<'a>) -> Result<()> {
    let roles: Vec<_> = context.objects(|object| object.id.group == RBAC_GROUP).collect();
    if !roles.is_empty() {
        let description =
            "Create the roles and their bindings. Turn off to grant the permissions yourself.";
        let create = draft.values.switch(Key::of("rbac.create"), true, description)?;
        roles.iter().for_each(|(index, _)| draft.templates[*index].conditions.push(create.clone()));
    }
    Ok(())
}
