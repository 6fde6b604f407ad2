//! Groups the old keys into values: `resources` is one value, though values.yaml has four keys below it.

use super::document::Table;
use super::homes::Homes;
use super::old_chart::OldChart;
use super::sites::{self, Form, Site};
use super::switches::Switched;
use crate::check::effects::{Address, Behaviour, Fate, Part, Scope, Seen, Setting, Trial, Verdict};
use crate::helm::Key;
use crate::support::parallel;
use crate::yaml::Node;

/// A chart may copy these field by field. They are one value in ours.
const STRUCTS: [&str; 4] = ["probe", "resources", "securitycontext", "strategy"];

pub struct Unit<'a> {
    pub key: Key,
    /// Null if it has none.
    pub default: Node,
    pub description: String,
    pub members: Vec<&'a Behaviour>,
    /// Where it is copied to in the objects that rules are for. That is nowhere for a switch.
    pub sites: Vec<Site>,
    pub switched: Vec<Switched>,
    /// The ways that are left to try. The first is in use.
    pub ways: Vec<Way>,
    /// The best way so far, with the verdict on each member.
    pub best: Option<(Way, Vec<Verdict>)>,
}

/// How release.toml may say a value.
#[derive(Debug, Clone, PartialEq)]
pub enum Way {
    /// It is this standard value under another key.
    Standard(Key),
    Exposed(Vec<Table>),
    /// It is an entry of `[chart.namespaces]`.
    Namespace,
    /// Toggles, an option or the overlay read it.
    Declared,
    Unused,
    Frozen,
}

impl Unit<'_> {
    pub fn way(&self) -> &Way {
        self.ways.first().unwrap_or(&Way::Unused)
    }

    pub fn trials(&self) -> impl Iterator<Item = &Trial> {
        self.members.iter().flat_map(|member| &member.trials)
    }

    /// What a trial set it to. A group is a map.
    pub fn sample(&self) -> Node {
        let own = self.trials().find(|trial| trial.setting.key == self.key);
        own.map_or_else(Node::empty_map, |trial| trial.setting.value.clone())
    }

    /// An object as it was before the value was set, in the first trial that has it.
    pub fn before_trial(&self, object: &str) -> Option<&Seen> {
        self.trials().find_map(|trial| trial.before.0.get(object))
    }

    /// Whether the way in use has yet to be judged.
    pub fn is_open(&self) -> bool {
        self.best.as_ref().is_none_or(|(best, _)| best != self.way())
    }

    /// The worst verdict on its best way.
    pub fn fate(&self) -> Fate {
        let verdicts = self.best.iter().flat_map(|(_, verdicts)| verdicts);
        verdicts.map(|verdict| verdict.fate).max().unwrap_or(Fate::Lost)
    }

    /// Takes the verdicts on the way in use, and goes on to the next unless that one will do.
    pub fn note(&mut self, verdicts: Vec<Verdict>) {
        let way = if self.ways.is_empty() { Way::Unused } else { self.ways.remove(0) };
        if self.best.as_ref().is_none_or(|(_, best)| verdicts.iter().max() < best.iter().max()) {
            self.best = Some((way, verdicts));
        }
        self.settle();
    }

    /// Drops the way in use, which cannot be built. There has to be one.
    pub fn give_up_way(&mut self) {
        let way = self.ways.remove(0);
        self.best.take_if(|(best, _)| *best == way);
        self.settle();
    }

    /// Settles on the best way once that keeps the value, or no other is left.
    fn settle(&mut self) {
        if let Some((best, _)) = &self.best
            && (self.fate() == Fate::Kept || self.ways.is_empty())
        {
            self.ways = vec![best.clone()];
        }
    }

    /// An empty default gives way to what the manifests say.
    pub fn has_default(&self) -> bool {
        self.default.has_children()
            || self.default.scalar_text().is_some_and(|text| !text.is_empty())
    }
}

pub fn of<'a>(old: &'a OldChart, homes: &Homes) -> Vec<Unit<'a>> {
    let mut groups: Vec<Key> =
        old.behaviours.iter().flat_map(|own| own.value.key.groups()).collect();
    groups.sort();
    groups.dedup();
    let copied = parallel::map(groups, |group| Some((copies_of(old, &group)?, group)));
    let copied: Vec<(Vec<Site>, Key)> = copied.into_iter().flatten().collect();

    let mut units: Vec<Unit> = Vec::new();
    for behaviour in &old.behaviours {
        let group = copied.iter().find(|(_, group)| behaviour.value.key.is_within(group));
        let key = group.map_or(&behaviour.value.key, |(_, group)| group);
        if let Some(unit) = units.iter_mut().find(|unit| unit.key == *key) {
            unit.members.push(behaviour);
            continue;
        }
        let sites = match group {
            Some((sites, _)) => {
                sites.iter().filter(|site| homes.is_ruled(&site.object)).cloned().collect()
            }
            None => sites_of(behaviour, &|object| homes.is_ruled(object)).unwrap_or_default(),
        };
        units.push(Unit {
            key: key.clone(),
            default: key
                .parts()
                .iter()
                .fold(&old.defaults, |group, part| &group[part.as_str()])
                .clone(),
            description: old.descriptions.get(key).cloned().unwrap_or_default(),
            members: vec![behaviour],
            sites,
            switched: Vec::new(),
            ways: Vec::new(),
            best: None,
        });
    }
    units
}

fn sites_of(behaviour: &Behaviour, matters: &dyn Fn(&str) -> bool) -> Option<Vec<Site>> {
    let mut all: Vec<Site> = Vec::new();
    for trial in &behaviour.trials {
        let is_boolean = trial.setting.value.is_true() || trial.setting.value == false.into();
        if trial.is_a_choice() && !is_boolean {
            return None;
        }
        for site in sites::of(trial, &behaviour.value.default, matters)? {
            if !all
                .iter()
                .any(|known| (&known.object, &known.address) == (&site.object, &site.address))
            {
                all.push(site);
            }
        }
    }
    Some(all)
}

/// The fields that a group is copied to, if each of its keys lands below them under its own name.
fn copies_of(old: &OldChart, group: &Key) -> Option<Vec<Site>> {
    let members: Vec<&Behaviour> =
        old.behaviours.iter().filter(|own| own.value.key.is_within(group)).collect();
    let fields_of = |member: &Behaviour| {
        let below: Vec<Part> = member.value.key.parts()[group.parts().len()..]
            .iter()
            .cloned()
            .map(Part::Key)
            .collect();
        let field = |site: Site| {
            let above = site
                .address
                .0
                .strip_suffix(below.as_slice())
                .filter(|_| site.form == Form::Whole)?;
            Some(Site { address: Address(above.to_vec()), ..site })
        };
        sites_of(member, &|_| true)?.into_iter().map(field).collect::<Option<Vec<Site>>>()
    };
    let mut fields = fields_of(members.first()?).filter(|fields| !fields.is_empty())?;
    if !members.iter().all(|member| fields_of(member).as_ref() == Some(&fields)) {
        return None;
    }
    let is_struct = |site: &Site| {
        STRUCTS.iter().any(|end| site.address.last_key().to_lowercase().ends_with(end))
    };
    if fields.iter().all(is_struct) {
        return Some(fields);
    }

    let context = &members.first()?.trials.first()?.context;
    let setting = Setting { key: group.clone(), value: Node::map([("zqkey", "zqtext".into())]) };
    let trial = old.survey().trial(context, setting, Scope::WithoutCrds).ok()?;
    let names = members
        .iter()
        .map(|member| (&member.value.key.parts()[group.parts().len()], Node::default()));
    let found = sites::of(&trial, &Node::map(names), &|_| true)?;
    for field in &mut fields {
        field.form = found
            .iter()
            .find(|site| (&site.object, &site.address) == (&field.object, &field.address))?
            .form
            .clone();
    }
    Some(fields)
}
