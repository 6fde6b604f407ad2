//! What an object needs to survive installs, upgrades, rollbacks and uninstalls. Each belongs to
//! some classes, and each class has one treatment.
//!
//! A treatment is static where that is enough, since Argo CD and `helm template` have no cluster.
//! The rest are steps of the helper `onCluster`, which fits a rendered object to its live state.

mod crds;
mod filled;
mod hooks;
pub mod jobs;
pub mod kept;
pub mod namespaces;
mod repeats;
mod webhooks;

use super::{Context, namespaced_rights};
use crate::chart::plan::{Content, Formula, Plan};
use crate::chart::template::{ON_CLUSTER, Quoting};
use crate::helm::HOOK;
use crate::kube::{self, Object, ObjectIdx, Scope};
use crate::support::diagnostic::Result;

pub use self::filled::{autoscalers, is_placeholder};

struct Class {
    members: fn(&Context) -> Vec<ObjectIdx>,
    treat: fn(&Context, ObjectIdx, &mut Plan),
}

/// Claims and volumes hold data too, and `persistence` keeps each under a value of its own.
#[rustfmt::skip]
const CLASSES: [Class; 10] = [
    // It holds data.
    Class { members: crds::definitions, treat: crds::keep_and_move_forward },
    Class { members: crds::instances, treat: crds::keep_instance },
    // It may be someone else's.
    Class { members: crds::shipped_by_many, treat: |_, crd, plan| step(crd, "shared", Formula::ALWAYS, plan) },
    Class { members: namespaces::all, treat: namespaces::keep_and_share },
    Class { members: cluster_wide, treat: namespaced_rights::share },
    // The cluster fills it in.
    Class { members: filled::placeholders, treat: filled::leave_entries_out },
    Class { members: filled::replicated, treat: filled::leave_count_and_strategy },
    // It runs once.
    Class { members: jobs::upgraded, treat: jobs::name_by_content },
    // It would get in the way of an install.
    Class { members: hooks::needs, treat: |_, object, plan| step(object, "neededByHooks", Formula::ALWAYS, plan) },
    Class { members: webhooks::configurations, treat: webhooks::let_the_release_through },
];

pub fn state(context: &Context, plan: &mut Plan) -> Result<()> {
    for Class { members, treat } in CLASSES {
        for object in members(context) {
            treat(context, object, plan);
        }
    }
    repeats::leave_out(context, plan);
    Ok(())
}

/// The objects that pass a test, among those that Helm renders and manages.
fn managed(context: &Context, test: impl Fn(&Object) -> bool) -> Vec<ObjectIdx> {
    let objects =
        context.templated().filter(|(_, object)| object.annotations().get(HOOK).is_none());
    objects.filter(|(_, object)| test(object)).map(|(index, _)| index).collect()
}

fn cluster_wide(context: &Context) -> Vec<ObjectIdx> {
    if context.grants.confinable.is_empty() {
        return Vec::new();
    }
    managed(context, |object| {
        context.manifests.scopes.get(&object.id) == Some(Scope::Cluster)
            && !object.is(kube::NAMESPACE)
    })
}

/// Has the helper of this name treat an object on a cluster, unless its setting is empty.
pub fn step(object: ObjectIdx, helper: &'static str, setting: Formula, plan: &mut Plan) {
    if setting.truth() != Some(false) {
        plan.set(object.field(ON_CLUSTER).key(helper), Content::Scalar(setting, Quoting::Json));
    }
}

fn has_cluster() -> Formula {
    Formula::Root.through("hasCluster")
}
