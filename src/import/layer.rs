//! The manifests as the rules will see them: with what they take over from the old chart.

use super::marks::Marks;
use super::old_chart::OldChart;
use super::pairing;
use super::workbench::Loaded;
use crate::check::effects::{Address, NAMESPACE, Part, RANDOM};
use crate::kube::{self, Id, Object, Scopes};
use crate::project::main_namespace;
use crate::yaml::{Data, NULL, Node, Path, Step};

/// Manifests that name no namespace get one as soon as the layer has to mention it.
const NAMESPACE_STAND_IN: &str = "system";

pub struct Layer {
    pub members: Vec<Member>,
    /// The main namespace of the manifests, and the one that the old chart has in its place.
    pub namespace: String,
    pub old_namespace: String,
    pub name_prefix: Option<String>,
    /// Each old object's `KIND/NAME`, and its name alone.
    pub old_names: Vec<(String, String)>,
    pub marks: Marks,
}

pub struct Member {
    /// As `target` names it, which is without kustomize's hash.
    pub id: Id,
    /// Its `KIND/NAME` in the old chart's render.
    pub old_name: Option<String>,
    pub origin: Origin,
    pub original: Node,
    pub root: Node,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Origin {
    /// One of the inputs, by its position.
    Manifests(usize),
    Option(usize),
    OldChart,
}

impl Member {
    fn new(id: Id, root: Node, origin: Origin, old_name: Option<String>) -> Self {
        Self { id: id.stable(), old_name, origin, original: root.clone(), root }
    }

    pub fn target(&self) -> String {
        format!("{}/{}", self.id.kind, self.id.name)
    }

    pub fn is_changed(&self) -> bool {
        self.root != self.original
    }
}

impl Layer {
    pub fn new(old: &OldChart, manifests: &[Loaded], namespace: Option<String>) -> Self {
        let objects: Vec<Object> =
            manifests.iter().flat_map(|loaded| loaded.objects.clone()).collect();
        let found = main_namespace::candidates(&objects, &Scopes::of(&objects))
            .first()
            .map(|name| name.to_string());
        let workload = old
            .plain
            .0
            .values()
            .find(|seen| kube::workload_kind(&seen.id).is_some() && !seen.is_of_dependency());
        let members = manifests.iter().enumerate().flat_map(|(input, loaded)| {
            let member = move |object: &Object| {
                Member::new(object.id.clone(), object.root.clone(), Origin::Manifests(input), None)
            };
            loaded.objects.iter().map(member)
        });
        Self {
            members: members.collect(),
            namespace: namespace.or(found).unwrap_or_else(|| NAMESPACE_STAND_IN.into()),
            old_namespace: workload
                .and_then(|seen| seen.id.namespace.clone())
                .unwrap_or(NAMESPACE.into()),
            name_prefix: pairing::name_prefix(objects.iter(), &old.metadata.name),
            old_names: old
                .objects
                .iter()
                .map(|(name, seen)| (name.clone(), seen.id.name.clone()))
                .collect(),
            marks: old.marks.clone(),
        }
    }

    /// The main namespace, unless it is a stand-in that nothing uses.
    pub fn namespace_if_named(&self) -> Option<&str> {
        Some(self.namespace.as_str()).filter(|name| {
            self.members.iter().any(|member| member.root.any(&|node| node.text() == *name))
        })
    }

    pub fn member(&self, old_name: &str) -> Option<&Member> {
        self.members.iter().find(|member| member.old_name.as_deref() == Some(old_name))
    }

    pub fn root_mut(&mut self, old_name: &str) -> Option<&mut Node> {
        let member =
            self.members.iter_mut().find(|member| member.old_name.as_deref() == Some(old_name));
        member.map(|member| &mut member.root)
    }

    fn prefixed(&self, name: &str) -> String {
        format!("{}{name}", self.name_prefix.as_deref().unwrap_or_default())
    }

    /// Whether the manifests have this object of a spare folder already.
    pub fn has_like(&self, object: &Object) -> bool {
        let names = [object.id.name.clone(), self.prefixed(&object.id.name)];
        self.members
            .iter()
            .any(|member| member.id.kind == object.id.kind && names.contains(&member.id.name))
    }

    /// The option's kustomization gives its objects the prefix. Its patches come before that.
    pub fn add_of_option(&mut self, object: &Object, option: usize, old_name: String) {
        let id = Id { name: self.prefixed(&object.id.name), ..object.id.clone() };
        self.members.push(Member::new(
            id,
            object.root.clone(),
            Origin::Option(option),
            Some(old_name),
        ));
    }

    /// Adds objects of the old chart as manifests.
    pub fn add_from(&mut self, old: &OldChart, names: &[&str]) {
        let first = self.members.len();
        for name in names {
            let id = &old.objects[*name].id;
            let id = Id { name: self.marks.plain(&id.name), ..id.clone() };
            self.members.push(Member::new(
                id,
                Node::default(),
                Origin::OldChart,
                Some(name.to_string()),
            ));
        }
        for (at, name) in (first..).zip(names) {
            let mut root = self.translate(&old.objects[*name].written);
            for label in kube::HELM_LABELS.iter().chain(&["app.kubernetes.io/managed-by"]) {
                root.remove_at(&Path::of("metadata.labels").key(label));
            }
            root.put(&Path::of("metadata.name"), self.members[at].id.name.as_str().into());
            self.members[at].root = root;
        }
    }

    /// Whether the manifests have this field of an old object.
    pub fn has(&self, old_name: &str, address: &Address) -> bool {
        self.member(old_name)
            .is_some_and(|member| self.translate_address(address).find(&member.root).is_some())
    }

    /// Gives the manifests a field as the old object `from` has it, and the list items on the way that they lack.
    pub fn adopt(&mut self, old_name: &str, from: &Node, address: &Address) {
        let is_random = |node: &Node| node.any(&|leaf| leaf.text() == RANDOM);
        let (Some(old_path), Some(member)) = (address.path_in(from), self.member(old_name)) else {
            return;
        };
        let reached = self.translate_address(address).reach(&member.root);
        let is_item = |at: &usize| matches!(old_path.0[*at], Step::Index(_));
        let new_item = (reached.0.len()..old_path.0.len()).find(is_item);

        let taken = Path(old_path.0[..new_item.map_or(old_path.0.len(), |at| at + 1)].to_vec());
        let mut holder =
            Node::map([(taken.keys().next_back().unwrap_or_default(), from.at(&taken).clone())]);
        holder.set("kind", from.at(&taken.parent())["kind"].clone());
        let around = taken.keys().rev().nth(1).unwrap_or_default();
        let translated = self.translate_at(around, &holder);
        let Some((_, content)) =
            translated.entries().first().filter(|(_, content)| !is_random(content))
        else {
            return;
        };

        let own = Path([&reached.0[..], &taken.0[reached.0.len().min(taken.0.len())..]].concat());
        let earlier = self.earlier_items(from, &taken);
        let Some(root) = self.root_mut(old_name) else { return };
        if new_item.is_some() {
            insert_item(root, &own.parent(), content.clone(), &earlier);
        } else if let Some(field) = root.find_mut(&own) {
            *field = content.clone();
        } else {
            root.put(&own, content.clone());
        }
    }

    /// The items before the one at `path`, the nearest first.
    fn earlier_items(&self, from: &Node, path: &Path) -> Vec<Part> {
        let Some(&Step::Index(index)) = path.0.last() else { return Vec::new() };
        let mut parts = Part::of_items(from.at(&path.parent()).items());
        parts.truncate(index);
        parts.reverse();
        self.translate_address(&Address(parts)).0
    }

    /// Puts the items of a list into the order of `old`. One that this lacks stays behind the item before it.
    pub fn order_like(&mut self, old_name: &str, old: &Node, address: &Address) {
        let (old, address) = (self.translate(old), self.translate_address(address));
        let Some(root) = self.root_mut(old_name) else { return };
        let Some(Node { data: Data::List(items), .. }) =
            address.path_in(root).and_then(|path| root.find_mut(&path))
        else {
            return;
        };
        let mut rank = None;
        let mut ranked = Vec::new();
        for (part, item) in Part::of_items(items).into_iter().zip(std::mem::take(items)) {
            rank = part.step_in(&old).or(rank);
            ranked.push((rank.clone(), item));
        }
        ranked.sort_by(|one, other| one.0.cmp(&other.0));
        items.extend(ranked.into_iter().map(|(_, item)| item));
    }

    /// The `path` of a rule for this field. What the manifests lack is spelt as the old chart has it.
    pub fn spell(&self, old_name: &str, address: &Address) -> Vec<String> {
        let address = self.translate_address(address);
        let root = self.member(old_name).map_or(&NULL, |member| &member.root);
        let spell = |(at, part): (usize, &Part)| {
            let own = address.start(at + 1);
            match (part, own.path_in(root)) {
                (Part::Key(key), _) => Path::default().key(key).to_string(),
                (Part::Named(field, name), _) => format!("[{field}={name}]"),
                (Part::Word(word), path) => format!(
                    "[={}]",
                    path.and_then(|path| root.at(&path).scalar_text()).unwrap_or(word.clone())
                ),
                (_, path) => path
                    .and_then(|mut path| path.0.pop())
                    .map_or("0".into(), |step| Path(vec![step]).to_string()),
            }
        };
        address.0.iter().enumerate().map(spell).collect()
    }
}

/// The order of flags and variables is part of a pod, so an item goes after the one that it followed.
fn insert_item(root: &mut Node, list: &Path, item: Node, earlier: &[Part]) {
    if !root.at(list).is_list() {
        root.put(list, Node::empty_list());
    }
    let position = match earlier.iter().find_map(|part| part.step_in(root.at(list))) {
        Some(Step::Index(index)) => index + 1,
        _ if earlier.is_empty() => 0,
        _ => root.at(list).items().len(),
    };
    if let Some(Node { data: Data::List(items), .. }) = root.find_mut(list) {
        items.insert(position, item);
    }
}
