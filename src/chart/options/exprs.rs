//! Merges the expressions of the variants part by part, so that options which change different parts compose.

use serde_json::Value;

use super::cases::{Cases, Merger, common, each, those_with};
use crate::chart::template::{Expr, Filling};

impl Merger<'_> {
    pub fn expr(&mut self, cases: &Cases<Expr>) -> Expr {
        if let Some(same) = common(cases) {
            return same.clone();
        }
        let merged = self
            .filling(cases)
            .or_else(|| self.same_call(cases))
            .or_else(|| self.list_of_keys(cases));
        merged.unwrap_or_else(|| {
            let first = &cases[0].1;
            let choose = |otherwise, (when, then): (Expr, &Expr)| {
                Expr::Call("ternary", vec![then.clone(), otherwise, when])
            };
            self.changes(first, cases).into_iter().fold(first.clone(), choose)
        })
    }

    /// It does no harm to fill in a placeholder that is not there, so the result fills in those of all variants.
    fn filling(&mut self, cases: &Cases<Expr>) -> Option<Expr> {
        let fillings = those_with(cases, Filling::from_expr);
        let parser = *common(&each(&fillings, |filling| filling.parser))?;
        let value = self.expr(&each(cases, |expr| {
            Filling::from_expr(expr).map_or(expr.clone(), |filling| filling.value)
        }));
        let mut pairs = Vec::new();
        for placeholder in distinct(
            fillings
                .iter()
                .flat_map(|(_, filling)| &filling.pairs)
                .map(|[placeholder, _]| placeholder),
        ) {
            let text = |filling: &Filling| {
                filling
                    .pairs
                    .iter()
                    .find(|[known, _]| known == placeholder)
                    .map(|[_, text]| text.clone())
            };
            pairs.push([placeholder.clone(), self.expr(&those_with(&fillings, text))]);
        }
        Some(Filling { value, pairs, parser }.into_expr())
    }

    /// Merges the operands, if all variants call one function or helper.
    fn same_call(&mut self, cases: &Cases<Expr>) -> Option<Expr> {
        let head = |expr: &Expr| match expr {
            Expr::Call(name, operands) => Some((*name, operands.len())),
            Expr::Pipe(_, name) | Expr::Helper { name, .. } => Some((*name, 1)),
            Expr::Arguments(_) => Some(("", 0)),
            _ => None,
        };
        let (_, Some((name, count))) =
            *common(&each(cases, |expr| (std::mem::discriminant(expr), head(expr))))?
        else {
            return None;
        };
        let mut operands: Vec<Expr> = (0..count)
            .map(|at| self.expr(&each(cases, |expr| expr.operands()[at].clone())))
            .collect();
        Some(match cases[0].1 {
            Expr::Call(..) => Expr::Call(name, operands),
            Expr::Pipe(..) => operands.pop()?.pipe(name),
            Expr::Helper { .. } => {
                let reads = distinct(
                    cases.iter().flat_map(|(_, expr)| expr.operands().into_iter().skip(1)),
                );
                operands.pop()?.through(name).reading(reads.into_iter().cloned())
            }
            _ => self.arguments(&those_with(cases, |expr| {
                if let Expr::Arguments(named) = expr { Some(named) } else { None }
            })),
        })
    }

    /// A helper takes an argument that is left out as null.
    fn arguments(&mut self, cases: &Cases<&Vec<(&'static str, Expr)>>) -> Expr {
        let names =
            distinct(cases.iter().flat_map(|(_, named)| named.iter().map(|(name, _)| *name)));
        let merged = |name| {
            let argument = |named: &&Vec<(&str, Expr)>| {
                named
                    .iter()
                    .find(|(known, _)| *known == name)
                    .map_or(Expr::NULL, |(_, expr)| expr.clone())
            };
            (name, self.expr(&each(cases, argument)))
        };
        Expr::arguments(names.into_iter().map(merged))
    }

    /// Merges lists of names in which the order means nothing, such as the labels that an object has by itself.
    fn list_of_keys(&mut self, cases: &Cases<Expr>) -> Option<Expr> {
        let lists: Cases<&[Value]> = those_with(cases, |expr| match expr {
            Expr::Constant(Value::Null) => Some(&[][..]),
            Expr::Constant(Value::Array(items)) if items.iter().all(Value::is_string) => {
                Some(items)
            }
            _ => None,
        });
        if lists.len() < cases.len() {
            return None;
        }
        let item = |key: &Value| {
            let is_there = self.presence(&each(&lists, |list| list.contains(key)));
            match is_there.truth() {
                Some(true) => Expr::Constant(key.clone()),
                _ => Expr::Call(
                    "ternary",
                    vec![Expr::Constant(key.clone()), Expr::str(""), is_there],
                ),
            }
        };
        Some(Expr::Call(
            "list",
            distinct(lists.iter().flat_map(|(_, list)| *list)).into_iter().map(item).collect(),
        ))
    }
}

fn distinct<T: PartialEq>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut found = Vec::new();
    for item in items {
        if !found.contains(&item) {
            found.push(item);
        }
    }
    found
}
