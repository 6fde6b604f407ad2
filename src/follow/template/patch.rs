//! Lists the edits that may turn one rendered node into another, the plainest first.

use std::ops::Range;

use super::sources::chart_of;
use super::{File, Kind, Site, Splice, Style, Templates, Way, reindented, together};
use crate::follow::names::Names;
use crate::helm::files;
use crate::kube;
use crate::yaml::{self, NULL, Node, Path, Step};

/// Each way costs a render.
const MAX_WAYS: usize = 6;

pub struct Patcher<'a> {
    pub templates: &'a Templates<'a>,
    pub names: &'a Names,
    /// The text that the new nodes were read from. Their lines are copied from it, so that they stay as they are folded.
    pub source: Option<&'a str>,
}

/// One entry or item that comes, goes or changes.
struct Change<'n> {
    /// Where it is in the old node, or else in the new.
    step: Step,
    old: Option<&'n Node>,
    new: Option<&'n Node>,
    /// The child of the old node that goes before it.
    after: Option<(Step, &'n Node)>,
}

impl<'a> Patcher<'a> {
    /// The ways for the first of some blocks, any of which may be the one. What the others say alike changes
    /// along, since they are in the branches that other values choose.
    pub fn among(&self, sites: &[Site<'a>], old: &Node, new: &Node) -> Vec<Way> {
        let each: Vec<Vec<Way>> =
            sites.iter().take(MAX_WAYS).map(|site| self.ways(site, old, new)).collect();
        let is_twin = |site: &Site| {
            let is_apart =
                site.file.branches_between(sites[0].block.start, site.block.start).next().is_some();
            site.block.kind != Kind::Item && is_apart
                || site.likeness(old) >= sites[0].likeness(old).max(0.95)
        };
        let twins = sites
            .iter()
            .zip(&each)
            .skip(1)
            .filter(|(site, ways)| !ways.is_empty() && is_twin(site));
        let twins: Vec<Vec<Way>> = twins.map(|(_, ways)| ways[..1].to_vec()).collect();
        let mut ways = match each.first().filter(|_| !twins.is_empty()) {
            Some(first) => {
                together([vec![first.iter().take(1).cloned().collect()], twins].concat())
            }
            None => Vec::new(),
        };
        ways.extend(each.into_iter().flatten());
        ways.truncate(MAX_WAYS);
        ways
    }

    pub fn ways(&self, site: &Site<'a>, old: &Node, new: &Node) -> Vec<Way> {
        if old == new {
            return vec![Vec::new()];
        }
        let Site { file, block, .. } = site;
        let is_opened = file.is_block_scalar(block) && old.is_map();
        if file.literal(block).is_some() && !is_opened {
            return Vec::from_iter(self.rewritten(site, new));
        } else if !old.has_children() && !new.has_children() {
            return self.scalar_ways(site, old, new);
        }
        let is_same_sort =
            !old.has_children() || !new.has_children() || old.is_map() == new.is_map();
        let is_emptied = !new.has_children() && self.templates.keys(site).is_empty();
        if !is_same_sort || is_emptied && block.kind != Kind::Document || old.as_str().is_some() {
            return Vec::from_iter(self.rewritten(site, new).filter(|_| self.is_plain(site)));
        }
        let whole = self.values_of(site).into_iter().filter(|(_, value)| {
            value == old || !value.has_children() && value.text().is_empty() && !old.has_children()
        });
        let mut by_value: Vec<Way> =
            whole.flat_map(|(key, _)| self.set_value(site, &key, Some(new))).collect();
        let mut by_child =
            together(changes(old, new).iter().map(|change| self.change(site, change)).collect());
        // What the code needs in a list has to stay when an installer gives items of their own.
        if new.is_list() && !old.has_children()
            || site.children().any(|child| self.is_literal_child(site, &child))
        {
            std::mem::swap(&mut by_value, &mut by_child);
        }
        by_value.extend(by_child);
        by_value.dedup();
        by_value
    }

    fn is_plain(&self, Site { file, block, .. }: &Site) -> bool {
        file.actions.within(block.start..block.end).is_empty()
    }

    fn is_literal_child(&self, parent: &Site, child: &Site) -> bool {
        let mut branches = parent.file.branches_between(parent.block.start, child.block.start);
        child.block.kind != Kind::Action
            && !branches.any(|branch| parent.file.code(&branch.open).starts_with("range"))
    }

    fn change(&self, site: &Site<'a>, change: &Change) -> Vec<Way> {
        let Change { step, old, new, .. } = change;
        let Some(old) = old else { return self.insertions(site, change) };
        let children = self.templates.children(site, step, old);
        let mut ways = match new {
            Some(new) => self.among(&children, old, new),
            None => children.iter().flat_map(|child| self.removals(site, child, old)).collect(),
        };
        for (key, value) in self.values_of(site) {
            let position = value.items().iter().position(|item| item == *old).map(Step::Index);
            let step =
                position
                    .or(Some(step.clone())
                        .filter(|step| value.is_map() && value.at_step(step) == *old));
            ways.extend(
                step.into_iter().flat_map(|step| self.set_value(site, &key.step(step), *new)),
            );
        }
        ways
    }

    fn removals(&self, parent: &Site<'a>, child: &Site<'a>, old: &Node) -> Vec<Way> {
        let Site { file, block, .. } = child;
        // Installers keep the value, and only its default goes.
        if block.kind != Kind::Item && !self.templates.keys(child).is_empty() {
            let empty = if old.is_map() {
                Node::empty_map()
            } else if old.is_list() {
                Node::empty_list()
            } else {
                "".into()
            };
            let ways = self.ways(child, old, &empty);
            if old.has_children()
                || file.actions.around(block.start).count()
                    > file.actions.around(parent.block.start).count()
            {
                return ways;
            }
        }
        let is_after_dash =
            !file.actions.masked[file.line_start(block.start)..block.start].trim().is_empty();
        let next = parent.children().find(|next| next.block.start > block.start);
        let range = match next {
            Some(next) if is_after_dash => block.start..next.block.start,
            _ => file.extent(block),
        };
        vec![vec![Splice { file: file.path.into(), range, text: String::new() }]]
    }

    fn insertions(&self, site: &Site<'a>, change: &Change) -> Vec<Way> {
        let (step, new) = (&change.step, change.new.unwrap_or(&NULL));
        // The chart may have it already, in a branch that is off. A second one would clash once that is on.
        let mut dormant = self.templates.children(site, step, new);
        dormant.retain(|child| matches!(step, Step::Key(_)) || is_namesake(child, new));
        if let Some(child) = dormant.first() {
            let hoisted = self.hoisted(child, new).filter(|_| new.is_list());
            let ways =
                self.ways(child, &NULL, new).into_iter().filter(|_| child.block.kind != Kind::Item);
            return hoisted.into_iter().chain(ways).collect();
        }
        if let Step::Key(key) = step
            && let Some(printer) = [site.clone()]
                .into_iter()
                .chain(site.children())
                .find(|block| self.templates.prints_key(block, key))
        {
            let unset = self
                .values_of(&printer)
                .into_iter()
                .filter(|(value, default)| value.0.last() == Some(step) && !default.has_children());
            return unset.flat_map(|(value, _)| self.set_value(site, &value, Some(new))).collect();
        }
        let mut sources = self.templates.sources(site);
        sources.retain(|source| {
            source.block.value.is_empty() || source.file.is_block_scalar(source.block)
        });
        let (written, bare): (Vec<_>, Vec<_>) = sources.iter().partition(|source| {
            source.children().any(|child| self.is_literal_child(source, &child))
        });
        let mut ways: Vec<Way> =
            written.into_iter().flat_map(|source| self.inserted(source, change)).collect();
        let in_template = bare.into_iter().take(1).flat_map(|source| self.inserted(source, change));
        let in_values = self.values_of(site).into_iter().flat_map(|(key, value)| match step {
            Step::Key(name) if value.is_map() => self.set_value(site, &key.key(name), Some(new)),
            Step::Index(_) if value.has_children() && value.is_list() => self.set_value(
                site,
                &key,
                Some(&Node::list([value.items(), std::slice::from_ref(new)].concat())),
            ),
            _ => Vec::new(),
        });
        ways.extend(in_values.chain(in_template));
        ways
    }

    /// A new entry or item after its neighbour, in no branch but those of its parent.
    fn inserted(&self, parent: &Site<'a>, Change { step, new, after, .. }: &Change) -> Option<Way> {
        let (Site { file, block, .. }, new) = (parent, (*new)?);
        let key = if let Step::Key(key) = step { Some(key.as_str()) } else { None };
        let children: Vec<Site> = parent.children().collect();
        let is_here =
            |site: &Site| children.iter().any(|child| std::ptr::eq(child.block, site.block));
        let neighbour = after.as_ref().and_then(|(step, node)| {
            self.templates.children(parent, step, node).into_iter().find(is_here)
        });
        let last_literal = children.iter().rfind(|child| child.block.kind != Kind::Action).cloned();
        let starts_on_next_line = matches!(block.kind, Kind::Key(_));
        let at = match (&neighbour, &last_literal) {
            (Some(neighbour), _) => neighbour.block.end,
            (None, Some(last)) if after.is_some() || !starts_on_next_line => last.block.end,
            _ => file.line_end(block.start),
        };
        let model = neighbour.or(last_literal);
        let style = Style::of(file, model.clone().filter(|_| key.is_none() || !new.has_children()));
        let usual = block.column + if key.is_none() && style.is_compact { 0 } else { 2 };
        let column = model.as_ref().or(children.first()).map_or(usual, |child| child.block.column);
        let text =
            self.copied(key, new, column, &style).unwrap_or_else(|| style.child(key, new, column));
        let at = file.balanced(block.start, at);
        self.splice(file, at..at, &text)
    }

    /// Takes the key of a list out of the branch that only it is in, and gives it items that are always there.
    fn hoisted(&self, Site { file, block, .. }: &Site<'a>, new: &Node) -> Option<Way> {
        let (line, branch) =
            (file.line_start(block.start), file.actions.around(block.start).next_back()?);
        if !block.value.is_empty()
            || !file.holds_only(branch, &(line..file.balanced(block.start, block.end)))
        {
            return None;
        }
        let (start, column) =
            (file.line_start(branch.open.start), file.children(block).first()?.column);
        let key = &file.text[line..file.line_end(block.start)];
        let items =
            self.names.fill(&Style::of(file, None).children(new, column), file.is_template)?;
        let text = format!("{key}{items}{}", &file.text[start..line]);
        Some(vec![Splice { file: file.path.into(), range: start..line + key.len(), text }])
    }

    /// The block with another value. A comment after it stays.
    pub(super) fn rewritten(&self, site: &Site<'a>, new: &Node) -> Option<Way> {
        let Site { file, block, .. } = site;
        let (style, start) =
            (Style::of(file, Some(site.clone())), file.text[..block.value.start].trim_end().len());
        let key = if let Kind::Key(key) = &block.kind { Some(key.as_str()) } else { None };
        if let Some(text) = self
            .copied(key, new, block.column, &style)
            .filter(|text| text.trim_end().contains('\n'))
        {
            return self.splice(file, block.start..block.end, text.trim_start());
        }
        let mut text = style.value(new, block.column, key.is_some());
        if key.is_none() && text.starts_with('\n') {
            text = format!(" {}", text.trim_start());
        }
        let is_one_line = !text.trim_end().contains('\n') && file.children(block).is_empty();
        match is_one_line {
            true => self.splice(file, start..block.value.end, text.trim_end()),
            false => self.splice(file, start..block.end, &text),
        }
    }

    /// The lines that a new entry has in its source.
    fn copied(
        &self,
        key: Option<&str>,
        new: &Node,
        column: usize,
        style: &Style,
    ) -> Option<String> {
        let (source, key, at) = (self.source?, key?, new.at as usize);
        let start = source.get(..at)?.rfind('\n').map_or(0, |end| end + 1);
        let (from, mut lines) = (at - start, source[at..].split_inclusive('\n'));
        let first = " ".repeat(from) + lines.next()?;
        let is_inner = |line: &&str| {
            let indent = line.len() - line.trim_start().len();
            line.trim().is_empty()
                || indent > from
                || indent == from && line.trim_start().starts_with("- ")
        };
        let text =
            reindented(&(first + &String::from_iter(lines.take_while(is_inner))), from, column);
        let has_style = style.is_compact || !new.any(&Node::is_list);
        (has_style && yaml::document(&text)? == Node::map([(key, new.clone())]))
            .then(|| text.trim_end().to_owned() + "\n")
    }

    pub(super) fn splice(&self, file: &File, range: Range<usize>, text: &str) -> Option<Way> {
        Some(vec![Splice {
            file: file.path.into(),
            range,
            text: self.names.fill(text, file.is_template)?,
        }])
    }

    /// The values that a block may print, with their defaults.
    pub(super) fn values_of(&self, site: &Site<'a>) -> Vec<(Path, Node)> {
        let keys = self.templates.keys(site);
        let defaults =
            if keys.is_empty() { Node::default() } else { self.document(site, "values.yaml") };
        let is_opened = site.file.is_block_scalar(site.block);
        let with_default = |key: Path| {
            let default = defaults.at(&key);
            let within =
                yaml::document(default.text()).filter(|within| is_opened && within.is_map());
            (key, within.unwrap_or_else(|| default.clone()))
        };
        keys.into_iter().map(with_default).collect()
    }

    /// A file beside the templates of a block's chart.
    pub(super) fn document(&self, site: &Site, name: &str) -> Node {
        files::document(self.templates.files, &format!("{}{name}", chart_of(site.file.path)))
            .unwrap_or_default()
    }

    pub(super) fn set_value(&self, site: &Site<'a>, key: &Path, new: Option<&Node>) -> Vec<Way> {
        self.set_in(site, "values.yaml", key, new)
    }

    pub(super) fn set_in(
        &self,
        site: &Site<'a>,
        name: &str,
        key: &Path,
        new: Option<&Node>,
    ) -> Vec<Way> {
        let mut old = self.document(site, name);
        // The key may lead into a file that a value holds as text, or stand for all of that.
        let holder = (1..=key.0.len())
            .map(|length| Path(key.0[..length].to_vec()))
            .find(|path| old.at(path).as_str().is_some());
        let is_opened = |path: &Path| path != key || new.is_some_and(Node::is_map);
        if let Some(path) = holder.filter(is_opened)
            && let Some(within) = yaml::document(old.at(&path).text()).filter(Node::is_map)
        {
            old.put(&path, within);
        }
        let mut changed = old.clone();
        match new {
            Some(new) => changed.put(key, new.clone()),
            None => changed.remove_at(key),
        }
        let root = self.templates.documents(&format!("{}{name}", chart_of(site.file.path))).next();
        let ways = root.map(|root| Patcher { source: None, ..*self }.ways(&root, &old, &changed));
        ways.into_iter().flatten().take(1).collect()
    }
}

fn is_namesake(item: &Site, new: &Node) -> bool {
    let flag = kube::args::flag_of(item.file.value(item.block).trim_matches(['"', '\'']));
    let is_repeated = new.text().matches('=').count() > 1;
    let mut names = item.children().filter(|child| child.block.is_key("name"));
    let is_off = item.file.actions.around(item.block.start).next().is_some();
    let has_flag = flag.is_some() && flag == kube::args::flag_of(new.text()) && !is_repeated;
    is_off
        && (has_flag
            || new["mountPath"].is_null() && names.any(|name| name.likeness(&new["name"]) == 1.0))
}

fn changes<'n>(old: &'n Node, new: &'n Node) -> Vec<Change<'n>> {
    let key = |key: &str| Step::Key(key.into());
    let dropped = old.keys().filter(|name| new.get(name).is_none());
    let entries = new.keys().chain(dropped).map(|name| (key(name), old.get(name), new.get(name)));
    let items = kube::align(old.items(), new.items(), Node::eq).into_iter().map(|[from, to]| {
        (
            Step::Index(from.or(to).unwrap_or(0)),
            from.map(|at| &old.items()[at]),
            to.map(|at| &new.items()[at]),
        )
    });
    let (mut found, mut after) = (Vec::new(), None);
    for (step, old, new) in entries.chain(items) {
        if old != new {
            found.push(Change { step: step.clone(), old, new, after: after.clone() });
        }
        after = old.filter(|_| new.is_some()).map(|old| (step, old)).or(after);
    }
    found
}
