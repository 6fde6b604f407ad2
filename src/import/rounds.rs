//! Builds a proposal, has Helm judge each value, and tries the next way for those that fall short.

use std::collections::{BTreeMap, BTreeSet};

use super::document::Owner;
use super::homes::{Barred, Homes};
use super::old_chart::OldChart;
use super::overlay::Overlay;
use super::proposal::Proposal;
use super::report::Report;
use super::units::{Unit, Way};
use super::workbench::{Loaded, Reading, Refusal, Workbench};
use super::{Imported, idle, standard, texts, ways};
use crate::chart::Chart;
use crate::check::effects::{Fate, RELEASE, Scope, Subject, Survey, Verdict};
use crate::check::verify;
use crate::helm::Key;
use crate::support::diagnostic::{Error, Lint, Warning, counted};

/// The annotation by which a changed ConfigMap or Secret restarts the pods that read it.
const CHECKSUM: &str = "checksum/values";

/// The last build reads the project's own files, which also gives its warnings. kustomize reads them again for each
/// option, so beyond this many bytes in all, that is left to `build`.
const MOST_TO_BUILD_AGAIN: usize = 3 << 20;

/// Why a proposal is given up.
enum Setback {
    Option(Key),
    Template(String),
    Fatal(Error),
}

impl From<Error> for Setback {
    fn from(error: Error) -> Self {
        Self::Fatal(error)
    }
}

type Attempt<T> = Result<T, Setback>;

pub fn settle(
    old: &OldChart,
    manifests: &[Loaded],
    workbench: &mut Workbench,
) -> Result<Imported, Error> {
    let mut barred = Barred::default();
    loop {
        let homes = Homes::find(old, manifests, &barred, workbench);
        match (Rounds { proposal: Proposal::new(old, manifests, homes), workbench }).run() {
            Ok(imported) => return Ok(imported),
            Err(Setback::Option(key)) => _ = barred.options.insert(key),
            Err(Setback::Template(file)) => _ = barred.templates.insert(file),
            Err(Setback::Fatal(error)) => return Err(error),
        }
    }
}

struct Rounds<'a, 'w> {
    proposal: Proposal<'a>,
    workbench: &'a mut Workbench<'w>,
}

impl<'w> Rounds<'_, 'w> {
    fn run(mut self) -> Attempt<Imported> {
        self.find_ways()?;
        loop {
            let open = self.proposal.units.iter().filter(|unit| unit.is_open()).count();
            if open == 0 {
                break;
            }
            (self.workbench.request.announce)(&format!(
                "Checking {} in the new chart",
                counted(open, "value")
            ));
            let (chart, _) = self.build(Reading::Outlines)?;
            self.judge(&chart)?;
        }
        self.freeze_what_is_lost();
        self.proposal.version = Report::next_version(&self.proposal).to_string();

        let (mut report, mut warnings) = self.report(Reading::Outlines)?;
        if warnings.iter().any(|warning| warning.lint == Lint::DanglingReference) {
            self.proposal.allow.push(Lint::DanglingReference);
        }
        // An annotation that the old chart never had must not restart the pods.
        let mut fields = report.upgrade.restarts.iter().flat_map(|restart| &restart.fields);
        let has_ours = fields.any(|field| field.ends_with(CHECKSUM));
        self.proposal.has_checksums = !has_ours || self.proposal.old.has_checksums();

        let objects = self.proposal.manifests.iter().flat_map(|loaded| &loaded.objects);
        let size: usize = objects.map(|object| object.root.extent()).sum();
        if size * self.proposal.homes.options.len() < MOST_TO_BUILD_AGAIN {
            (report, warnings) = self.report(Reading::Sources)?;
        } else {
            warnings.clear();
            if !self.proposal.has_checksums {
                report = self.report(Reading::Outlines)?.0;
            }
        }
        let (document, files) = self.proposal.write(self.workbench.request, "", Reading::Sources);
        Ok(Imported { release_toml: document.text, files, report, warnings })
    }

    fn report(&mut self, reading: Reading) -> Attempt<(Report, Vec<Warning>)> {
        let (chart, warnings) = self.build(reading)?;
        let subject = self.stage(&chart)?;
        let report =
            Report::of(&self.proposal, &chart, &subject).map_err(|error| self.setback(error))?;
        Ok((report, warnings))
    }

    /// A first build, with no rules for values, shows the standard values and which names follow by themselves.
    fn find_ways(&mut self) -> Attempt<()> {
        (self.workbench.request.announce)("Building the manifests with the old names");
        let (chart, _) = self.build(Reading::Outlines)?;
        let Some(blueprint) = &chart.blueprint else { return Ok(()) };
        let (old, homes) = (self.proposal.old, &self.proposal.homes);
        let standard = standard::all_of(blueprint);

        let mut values = old.marks.values.clone();
        if let Some(overrides) = values.as_object_mut() {
            overrides.retain(|name, _| standard.iter().any(|own| own.spec.key == Key::top(name)));
        }
        homes.options.iter().for_each(|option| verify::set(&mut values, &option.key, true.into()));
        let render = self.stage(&chart)?.snapshot_as(RELEASE, Scope::Whole, &values);
        let render = render.map_err(|error| self.last_option().unwrap_or(error.into()))?;

        let file_of = |name: &String| {
            let id = &homes.layer.member(name)?.id;
            let object = [blueprint]
                .into_iter()
                .chain(blueprint.singles())
                .flat_map(|variant| variant.objects.values())
                .find(|object| object.id.kind == id.kind && object.id.stable_name() == id.name)?;
            Some((name.clone(), object.file.clone()))
        };
        let generated: BTreeMap<String, String> =
            homes.replaced.iter().filter_map(file_of).collect();
        let units = &self.proposal.units;
        let ways: Vec<_> =
            units.iter().map(|unit| ways::of(old, unit, units, homes, &standard)).collect();
        self.proposal.texts = texts::rules(old, homes, &render);
        self.proposal.overlay = Overlay::of(old, homes, &generated);
        self.proposal.units.iter_mut().zip(ways).for_each(|(unit, ways)| unit.ways = ways);
        self.proposal.standard = Some(standard);
        idle::place(&mut self.proposal);
        Ok(())
    }

    /// Builds, and gives up what the build refuses until it goes through.
    fn build(&mut self, reading: Reading) -> Attempt<(Chart, Vec<Warning>)> {
        loop {
            self.pass_over_taken_values();
            let Refusal { error, owner } = match self.workbench.build(&self.proposal, reading) {
                Ok(built) => return Ok(built),
                Err(refusal) => refusal,
            };
            let option = self.last_option();
            let unit = self
                .proposal
                .units
                .iter_mut()
                .find(|unit| owner == Some(Owner::Key(unit.key.clone())));
            match (owner, unit) {
                (Some(Owner::Line(text)), _) => _ = self.proposal.refused.insert(text),
                (Some(Owner::Option(key)), _) => return Err(Setback::Option(key)),
                (_, Some(unit)) if !unit.ways.is_empty() => unit.give_up_way(),
                // The error is the user's to mend, so it has to point at the user's files.
                _ if reading == Reading::Outlines && option.is_none() => {
                    return self.build(Reading::Sources);
                }
                _ => return Err(option.unwrap_or(error.into())),
            }
        }
    }

    fn last_option(&self) -> Option<Setback> {
        self.proposal.homes.options.last().map(|option| Setback::Option(option.key.clone()))
    }

    /// A standard value can have one key only. It goes to a value that has settled on it, else to one with no default.
    fn pass_over_taken_values(&mut self) {
        let mut units: Vec<&mut Unit> = self.proposal.units.iter_mut().collect();
        units.sort_by_key(|unit| (unit.is_open(), unit.has_default()));
        let mut taken = BTreeSet::new();
        for unit in units {
            while matches!(unit.way(), Way::Standard(key) if !taken.insert(key.clone())) {
                unit.give_up_way();
            }
        }
    }

    fn stage(&self, chart: &Chart) -> Result<Subject<'w>, Error> {
        Subject::new(self.workbench.request.helm, &chart.files, &self.proposal.old.arguments)
    }

    /// An error of Helm's is fatal, unless it is about a template that can be given up.
    fn setback(&self, error: Error) -> Setback {
        self.template_in(&error.diagnostic.message).unwrap_or(error.into())
    }

    /// The template of the overlay that an error of Helm's names.
    fn template_in(&self, message: &str) -> Option<Setback> {
        let named =
            self.proposal.overlay.origins.iter().find(|(path, _)| message.contains(path.as_str()));
        named.map(|(_, origin)| Setback::Template(origin.clone()))
    }

    fn judge(&mut self, chart: &Chart) -> Attempt<()> {
        let (mut subject, old) = (self.stage(chart)?, self.proposal.old.survey());
        subject.prepare(&chart.files, old.base).map_err(|error| self.setback(error))?;
        let new = Survey { subject: &subject, base: old.base };
        let (open, settled): (Vec<&Unit>, Vec<&Unit>) =
            self.proposal.units.iter().partition(|unit| unit.is_open());
        let lost =
            settled.iter().filter(|unit| unit.fate() == Fate::Lost).map(|unit| unit.key.clone());
        let members: Vec<_> = open.iter().flat_map(|unit| unit.members.clone()).collect();
        let judged = old.judge_all(&members, &new, lost.collect());
        if let Some(setback) =
            judged.iter().find_map(|(_, verdict)| self.template_in(&verdict.reason))
        {
            return Err(setback);
        }
        self.note_verdicts(judged.into_iter().map(|(_, verdict)| verdict).collect());
        // An option is a value of its own, and cannot be frozen. Without it, its objects go into the overlay.
        let Proposal { units, homes, .. } = &self.proposal;
        let is_lost =
            |key: &Key| units.iter().any(|unit| unit.key == *key && unit.fate() == Fate::Lost);
        let lost = homes.options.iter().find(|option| is_lost(&option.key));
        lost.map_or(Ok(()), |option| Err(Setback::Option(option.key.clone())))
    }

    /// Gives each open value its verdicts. A switch that has failed may do in another way, so the values that went
    /// untried for want of it keep their way, and are judged again.
    fn note_verdicts(&mut self, verdicts: Vec<Verdict>) {
        let mut verdicts = verdicts.into_iter();
        let (mut untried, mut retried) = (Vec::new(), BTreeSet::new());
        for unit in self.proposal.units.iter_mut().filter(|unit| unit.is_open()) {
            let own: Vec<Verdict> = verdicts.by_ref().take(unit.members.len()).collect();
            if own.iter().any(|verdict| verdict.reason == Verdict::DEPENDS_ON_A_LOSS) {
                untried.push((unit, own));
                continue;
            }
            let has_failed = own.iter().any(|verdict| verdict.fate == Fate::Lost);
            unit.note(own);
            if has_failed && (unit.is_open() || unit.fate() != Fate::Lost) {
                retried.extend(unit.members.iter().map(|member| member.value.key.clone()));
            }
        }
        for (unit, own) in untried {
            let waits =
                unit.trials().flat_map(|trial| &trial.context).any(|on| retried.contains(&on.key));
            if !waits {
                unit.note(own);
            }
        }
    }

    fn freeze_what_is_lost(&mut self) {
        for unit in self.proposal.units.iter_mut().filter(|unit| unit.fate() == Fate::Lost) {
            let is_name_override = ways::is_name_override(unit);
            let mut verdicts = unit.best.iter_mut().flat_map(|(_, verdicts)| verdicts);
            if is_name_override {
                // The names of objects hang on these, so they stay, and the report says what they miss.
                verdicts.for_each(|verdict| verdict.fate = Fate::Changed);
            } else {
                let is_harmless =
                    verdicts.all(|verdict| verdict.reason == Verdict::DEPENDS_ON_A_LOSS);
                unit.ways = vec![if is_harmless && unit.best.is_some() {
                    Way::Unused
                } else {
                    Way::Frozen
                }];
            }
        }
    }
}
