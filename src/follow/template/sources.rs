//! Finds what in a chart may be behind a rendered field: blocks of its templates, helpers and files, and values.

use std::ops::Range;

use super::actions::OUTPUT;
use super::{Block, File, Kind, Templates};
use crate::kube::Object;
use crate::support::wildcard::matches_with_stars;
use crate::yaml::{Node, Path, Step};

/// How far helpers and variables are followed.
const MAX_INDIRECTION: usize = 3;
/// How many levels below a block are compared with a rendered node.
const LEVELS: usize = 3;
const BUILT_INS: [&str; 5] = [".Capabilities", ".Chart", ".Files", ".Release", ".Template"];

#[derive(Clone)]
pub struct Site<'a> {
    pub file: &'a File<'a>,
    pub block: &'a Block,
    /// The value that a helper has been given as its `.`.
    dot: Option<Path>,
}

impl<'a> Site<'a> {
    pub fn children(&self) -> impl Iterator<Item = Self> {
        self.file.children(self.block).iter().map(|block| Self { block, ..self.clone() })
    }

    pub fn line(&self) -> usize {
        self.file.text[..self.block.start].matches('\n').count() + 1
    }

    /// The actions that print its content: in its value, on lines of their own, and at the head of a loop.
    fn actions(&self) -> Vec<&'a Range<usize>> {
        let Self { file, block, .. } = self;
        let mut found = Vec::from_iter(file.actions.within(block.value.clone()));
        for child in file.children(block) {
            let printed = if child.kind == Kind::Action { child.value.clone() } else { 0..0 };
            found.extend(file.actions.within(printed));
            let heads = file.branches_between(block.start, child.start).map(|branch| &branch.open);
            found.extend(heads.filter(|head| file.code(head).starts_with("range")));
        }
        found.dedup();
        found
    }

    /// The keys of the values that an action names: outright, through `with`, or through a variable.
    fn keys_in(&self, action: &Range<usize>, depth: usize) -> Vec<Path> {
        let Self { file, .. } = self;
        let words = file.code(action).split(|c: char| !c.is_alphanumeric() && !"._$".contains(c));
        let below = |keys: Vec<Path>, rest: &str| -> Vec<Path> {
            let parts = rest.split('.').filter(|part| !part.is_empty());
            keys.into_iter().map(|key| parts.clone().fold(key, |key, part| key.key(part))).collect()
        };
        let of_word = |word: &str| {
            let (variable, rest) = word.split_once('.').unwrap_or((word, ""));
            if let Some((_, key)) = word.split_once(".Values.") {
                below(vec![Path::default()], key)
            } else if depth > MAX_INDIRECTION || BUILT_INS.iter().any(|name| word.contains(name)) {
                Vec::new()
            } else if word.starts_with('.') {
                let mut heads = file.actions.around(action.start).rev().map(|branch| &branch.open);
                let head = heads.find(|head| {
                    ["with", "range"].iter().any(|name| file.code(head).starts_with(name))
                });
                below(
                    head.map_or(Vec::from_iter(self.dot.clone()), |head| {
                        self.keys_in(head, depth + 1)
                    }),
                    rest,
                )
            } else if variable.len() > 1 && variable.starts_with('$') {
                let assigns = |earlier: &&Range<usize>| {
                    file.code(earlier).split_once(":=").is_some_and(|(names, _)| {
                        names.split([' ', ',']).any(|name| name == variable)
                    })
                };
                let assignment = file.actions.within(0..action.start).iter().rfind(assigns);
                below(
                    assignment.map(|earlier| self.keys_in(earlier, depth + 1)).unwrap_or_default(),
                    rest,
                )
            } else {
                Vec::new()
            }
        };
        words.flat_map(of_word).collect()
    }

    /// From 0 to 1, how well its text fits a rendered node.
    pub fn likeness(&self, node: &Node) -> f32 {
        self.likeness_within(node, LEVELS)
    }

    fn likeness_within(&self, node: &Node, levels: usize) -> f32 {
        let Self { file, block, .. } = self;
        let is_opened = file.is_block_scalar(block) && node.is_map();
        let is_leaf = !(block.value.is_empty() || is_opened);
        if is_leaf || file.children(block).is_empty() {
            let pattern = file.actions.masked[block.value.clone()]
                .trim_matches(['"', '\''])
                .replace(OUTPUT, "*");
            return match file.literal(block) {
                Some(literal) if literal.is_list() => {
                    let shared =
                        literal.items().iter().filter(|item| node.items().contains(item)).count();
                    (shared + 1) as f32 / (literal.items().len().max(node.items().len()) + 1) as f32
                }
                Some(literal) => f32::from(literal == *node),
                None if pattern.trim_matches('*').is_empty() => 0.5,
                None => {
                    0.8 * f32::from(matches_with_stars(
                        &pattern,
                        &node.scalar_text().unwrap_or_default(),
                    ))
                }
            };
        } else if levels == 0 {
            return 0.5;
        }
        let children: Vec<Self> = self.children().collect();
        let unseen =
            if children.iter().any(|child| child.block.kind == Kind::Action) { 0.5 } else { 0.0 };
        let best = |kind: Kind, node: &Node| {
            let fitting = children.iter().filter(|child| child.block.kind == kind);
            fitting.map(|child| child.likeness_within(node, levels - 1)).reduce(f32::max)
        };
        let of_entries =
            node.entries().iter().map(|(key, entry)| best(Kind::Key(key.to_string()), entry));
        let scores = of_entries.chain(node.items().iter().map(|item| best(Kind::Item, item)));
        let count = node.entries().len() + node.items().len();
        let always_there = |child: &&Self| {
            child.block.kind != Kind::Action
                && file.branches_between(block.start, child.block.start).next().is_none()
        };
        let mean = scores.map(|score| score.unwrap_or(unseen)).sum::<f32>()
            / count.max(children.iter().filter(always_there).count()).max(1) as f32;
        // A name says more than all the rest.
        match node.get("name").and_then(|name| best(Kind::Key("name".into()), name)) {
            Some(name) => name * (0.75 + mean / 4.0) + (1.0 - name) * name * mean,
            None => mean,
        }
    }
}

impl<'a> Templates<'a> {
    pub fn documents(&'a self, path: &str) -> impl Iterator<Item = Site<'a>> {
        let file = self.file(path).into_iter();
        file.flat_map(|file| {
            file.documents.iter().map(move |block| Site { file, block, dot: None })
        })
    }

    /// The documents that may have rendered an object from a template, the likeliest first.
    pub fn origins(&'a self, path: &str, object: &Object) -> Vec<Site<'a>> {
        let all = self.documents(path).flat_map(|document| self.sources(&document));
        let has_kind = |site: &Site| {
            let mut kinds = site.children().filter(|child| child.block.is_key("kind"));
            kinds.any(|kind| kind.likeness(&object.root["kind"]) > 0.0)
        };
        ranked(all.filter(has_kind), |site| {
            let metadata = site.children().find(|child| child.block.is_key("metadata"));
            site.likeness(&object.root)
                + metadata.map_or(0.0, |metadata| metadata.likeness(&object.root["metadata"]))
        })
    }

    /// A block, and the helpers and files whose entries or items it prints.
    pub fn sources(&'a self, site: &Site<'a>) -> Vec<Site<'a>> {
        let mut found = vec![site.clone()];
        let mut level = 0..1;
        for _ in 0..MAX_INDIRECTION {
            for at in level.clone() {
                let site = found[at].clone();
                for printed in
                    site.actions().into_iter().flat_map(|action| self.printed_by(&site, action))
                {
                    let is_new =
                        !found.iter().any(|known| std::ptr::eq(known.block, printed.block));
                    found.extend(is_new.then_some(printed));
                }
            }
            level = level.end..found.len();
        }
        found
    }

    fn printed_by(&'a self, site: &Site<'a>, action: &Range<usize>) -> Vec<Site<'a>> {
        let code = site.file.code(action);
        let mut found = Vec::new();
        // The name of a file may stand in the loop around the action that prints it.
        let heads =
            site.file.actions.around(action.start).map(|branch| site.file.code(&branch.open));
        for pattern in heads.chain([code]).filter(|code| code.contains(".Files")).flat_map(strings)
        {
            let pattern = format!("{}{pattern}", chart_of(site.file.path));
            let named = self.paths().filter(|path| matches_with_stars(&pattern, path));
            found.extend(named.flat_map(|path| self.documents(path)));
        }
        let dot = site.keys_in(action, 0).into_iter().next();
        for name in strings(code).filter(|_| code.contains("include") || code.contains("template"))
        {
            let defines = |path: &&str| {
                path.contains("templates/")
                    && memchr::memmem::find(&self.files[*path], b"define ").is_some()
            };
            let is_body = |document: &Site| {
                let mut heads = document
                    .file
                    .actions
                    .around(document.block.start)
                    .map(|branch| document.file.code(&branch.open));
                heads.any(|head| head.starts_with("define") && strings(head).next() == Some(name))
            };
            let bodies =
                self.paths().filter(defines).flat_map(|path| self.documents(path)).filter(is_body);
            found.extend(bodies.map(|body| Site { dot: dot.clone(), ..body }));
        }
        found
    }

    /// Whether an action of a block, or of its helpers, prints a key from a string, as `printf "env:"` does.
    pub fn prints_key(&'a self, site: &Site<'a>, key: &str) -> bool {
        let start = format!("{key}:");
        self.sources(site).iter().any(|source| {
            let mut printed =
                source.actions().into_iter().flat_map(|action| strings(source.file.code(action)));
            printed.any(|text| text.trim_start().starts_with(&start))
        })
    }

    /// The keys of the values that a block may print.
    pub fn keys(&'a self, site: &Site<'a>) -> Vec<Path> {
        let mut keys = Vec::new();
        for (position, source) in self.sources(site).into_iter().enumerate() {
            let Site { file, block, .. } = source;
            // A helper often works its text out in variables, before its first line that prints.
            let definition = file.actions.around(block.start).next().filter(|_| position > 0);
            let inner = definition
                .map_or(&[][..], |definition| file.actions.within(definition.body.clone()));
            for key in source
                .actions()
                .into_iter()
                .chain(inner)
                .flat_map(|action| source.keys_in(action, 0))
            {
                keys.extend((!keys.contains(&key)).then_some(key));
            }
        }
        keys
    }

    /// The blocks that may have rendered one entry or item of a node, the likeliest first.
    pub fn children(&'a self, site: &Site<'a>, step: &Step, child: &Node) -> Vec<Site<'a>> {
        let all =
            self.sources(site).into_iter().flat_map(|source| Vec::from_iter(source.children()));
        let fitting: Vec<Site> = match step {
            Step::Key(key) => all.filter(|site| site.block.is_key(key)).collect(),
            Step::Index(_) => all
                .filter(|site| site.block.kind == Kind::Item && site.likeness(child) >= 0.4)
                .collect(),
        };
        if fitting.len() < 2 {
            fitting
        } else {
            ranked(fitting.into_iter(), |site| site.likeness(child))
        }
    }

    /// The block that comes nearest to a rendered field, and whether it is that field.
    pub fn locate(&'a self, file: &str, object: &Object, path: &Path) -> Option<(Site<'a>, bool)> {
        let (mut site, mut node) = (self.origins(file, object).into_iter().next()?, &object.root);
        for step in &path.0 {
            node = node.at_step(step);
            match self.children(&site, step, node).into_iter().next() {
                Some(child) => site = child,
                None => return Some((site, false)),
            }
        }
        Some((site, true))
    }
}

/// The folder of the chart or subchart that a file is in, with its slash.
pub fn chart_of(path: &str) -> &str {
    &path[..path.rfind("templates/").or(path.rfind("crds/")).unwrap_or(0)]
}

fn strings(code: &str) -> impl Iterator<Item = &str> {
    code.split('"').skip(1).step_by(2)
}

fn ranked<'a>(
    sites: impl Iterator<Item = Site<'a>>,
    score: impl Fn(&Site) -> f32,
) -> Vec<Site<'a>> {
    let mut scored: Vec<_> = sites.map(|site| (score(&site), site)).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().map(|(_, site)| site).collect()
}
