//! Checking an `if` or an `is`: its length, its names, and the type of what it gives.

use minijinja::value::Serde;
use serde_json::Value;

use super::references::{ReferenceChecker, misfit};
use crate::diagnostics::findings::raise_limit;
use crate::diagnostics::{Code, Finding};
use crate::rules::Rules;
use crate::rules::condition::{Mistake, Test};
use crate::rules::evaluate::SETTINGS;
use crate::rules::expression::Expression;
use crate::rules::facts::{Scalar, Type, ValueKind};
use crate::rules::number::Number;
use crate::rules::table::TableKind;
use crate::text::words;

impl Rules {
    pub(in crate::rules) fn expression_failure(
        &self,
        expression: &Expression,
        reason: &str,
    ) -> Finding {
        let finding = self.finding(
            Code::RulesExpression,
            &expression.origin,
            format!("this `{}` fails: {reason}", expression.keyword),
        );
        finding.help(match expression.keyword {
    "if" => "write a comparison, such as `score < limits.min_score`",
    _ => "make it give a value of the fact's type for every input, as `a / b if b else 0` does",
})
    }
}

impl ReferenceChecker<'_> {
    /// `gives` is the type of the fact that it computes. With none, it is a condition.
    pub(super) fn expression(&mut self, expression: &Expression, gives: Option<&Type>) {
        let most = self.rules.limits.expression_bytes;
        if expression.text.len() > most {
            let message = format!(
                "this `{}` is over the limit of {most} bytes",
                expression.keyword
            );
            return self.report(
                Code::RulesLimit,
                &expression.origin,
                Mistake::new("", message, raise_limit("expression_bytes")),
            );
        }
        let paths = expression
            .compiled()
            .map(|compiled| compiled.paths.as_slice())
            .unwrap_or_default();
        let mistakes: Vec<Mistake> = paths
            .iter()
            .filter_map(|path| self.variable(path, expression))
            .collect();
        if mistakes.is_empty() {
            // A trial run shows a result of the wrong type before any input reaches the expression.
            let samples = expression
                .variables()
                .map(|name| (name, Serde(&self.sample(name)).into()))
                .collect();
            let trial = match gives {
                None => expression.holds(samples).map(drop),
                Some(of) => expression
                    .value(samples)
                    .and_then(|value| fits_broadly(of, &value)),
            };
            if let Err(reason) = trial {
                self.findings
                    .push(self.rules.expression_failure(expression, &reason));
            }
        }
        for mistake in mistakes {
            self.report(Code::RulesUnknown, &expression.origin, mistake);
        }
    }

    /// What is wrong with the variable `path`, such as `limits.min_scor`, as `expression` uses it.
    fn variable(&mut self, path: &str, expression: &Expression) -> Option<Mistake> {
        let mut steps = path.split('.');
        let name = steps.next()?;
        let key = expression.key(name);
        if key != SETTINGS && self.type_of(key).is_none() {
            return Some(self.unknown_name(name));
        }
        let mut value = &self.sample(key);
        for step in steps {
            let Some(inner) = value.get(step) else {
                let fields = value
                    .as_object()
                    .into_iter()
                    .flat_map(|fields| fields.keys().map(String::as_str));
                return Some(Mistake::new(
                    step,
                    format!("`{name}` has no `{step}`"),
                    words::suggest(step, fields),
                ));
            };
            value = inner;
        }
        let kind = &self
            .type_of(expression.key(path))
            .filter(|of| !of.many && !value.is_object())?
            .kind;
        compared_with(path, &expression.text)
            .find_map(|literal| misfit(path, kind, &Test::Is(literal)))
    }

    /// A value of the right type for `name`, with every field that any of its rows has.
    fn sample(&self, name: &str) -> Value {
        match (self.rules.facts.get(name), self.rules.tables.get(name)) {
            (Some(fact), _) => fact.of.to_json(&[match &fact.of.kind {
                ValueKind::Listed(values) => {
                    Scalar::Text(values.first().cloned().unwrap_or_default())
                }
                ValueKind::Text => Scalar::Text("text".to_owned()),
                ValueKind::Number => Scalar::Number(1.0.into()),
                ValueKind::Boolean => Scalar::Boolean(true),
            }]),
            (_, Some(table)) => {
                let mut answer = Value::Null;
                table
                    .rows()
                    .for_each(|row| super::merge(&mut answer, row.answer()));
                if table.kind == TableKind::Collect {
                    vec![answer].into()
                } else {
                    answer
                }
            }
            _ => self.rules.all_settings().clone(),
        }
    }
}

/// The literals in comparisons of the form `name == "x"` or `name >= 90`, which never fail by
/// themselves however wrong they are.
fn compared_with<'a>(name: &'a str, text: &'a str) -> impl Iterator<Item = Scalar> + 'a {
    text.match_indices(name).filter_map(move |(at, _)| {
        let before = text[..at].chars().next_back();
        let after = text[at + name.len()..].trim_start();
        let operand = after.trim_start_matches(['=', '!', '<', '>']);
        if before.is_some_and(|c| c.is_alphanumeric() || "_.\"'".contains(c))
            || operand.len() == after.len()
        {
            return None;
        }
        let operand = operand.trim_start();
        match operand.chars().next()? {
            quote @ ('"' | '\'') => {
                Some(Scalar::Text(operand[1..].split(quote).next()?.to_owned()))
            }
            '0'..='9' => Number::parse(operand.split([' ', ')']).next()?).map(Scalar::Number),
            _ => None,
        }
    })
}

/// Samples say nothing of which listed value a real input gives, or of whether it divides by zero.
fn fits_broadly(of: &Type, value: &Value) -> Result<(), String> {
    let kind = if of.kind.is_textual() {
        ValueKind::Text
    } else {
        of.kind.clone()
    };
    if value.is_null() {
        return Ok(());
    }
    Type {
        kind,
        many: of.many,
    }
    .computed(value)
    .map(drop)
}
