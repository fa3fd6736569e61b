//! The `if` of a row and the `is` of a fact, which are minijinja expressions.

use std::sync::{LazyLock, OnceLock};

use minijinja::value::ValueKind;
use minijinja::{Environment, UndefinedBehavior, Value};

use super::{Origin, names};
use crate::fs::Limits;
use crate::syntax::{jinja, tree};

/// An expression has no loops, so its length bounds its steps; this limit is only a backstop.
const FUEL: u64 = 100_000;

static ENVIRONMENT: LazyLock<Environment<'static>> = LazyLock::new(|| {
    // Its filters are bounded as a template's are.
    let mut environment = jinja::environment(
        &Limits {
            fuel: FUEL,
            ..Limits::built_in()
        },
        |_| false,
    );
    environment.set_undefined_behavior(UndefinedBehavior::Strict);

    environment
});

#[derive(Debug)]
pub struct Expression {
    /// The key that it is written under.
    pub keyword: &'static str,
    pub text: String,
    pub origin: Origin,
    /// The keys of its table's own inputs, which hide any other fact of their names.
    inputs: Vec<String>,
    /// Compiled on first use, since most runs use few of the rules' expressions.
    compiled: OnceLock<Result<CompiledExpression, String>>,
}

#[derive(Debug)]
pub struct CompiledExpression {
    program: minijinja::Expression<'static, 'static>,
    /// Each variable with the fields taken from it, as in `limits.min_score`, in order of use.
    pub paths: Vec<String>,
}

impl Expression {
    pub fn new(keyword: &'static str, text: &str, origin: Origin, inputs: Vec<String>) -> Self {
        Self {
            keyword,
            text: text.to_owned(),
            origin,
            inputs,
            compiled: OnceLock::new(),
        }
    }

    /// The key of the fact or table that the variable `name` stands for.
    pub fn key<'e>(&'e self, name: &'e str) -> &'e str {
        self.inputs
            .iter()
            .find(|key| names::bare(key) == name)
            .map_or(name, String::as_str)
    }

    pub fn compiled(&self) -> Result<&CompiledExpression, &str> {
        self.compiled
            .get_or_init(|| self.compile())
            .as_ref()
            .map_err(String::as_str)
    }

    fn compile(&self) -> Result<CompiledExpression, String> {
        let program = ENVIRONMENT
            .compile_expression_owned(self.text.clone())
            .map_err(|error| reason(&error))?;
        let mut paths: Vec<String> = program.undeclared_variables(true).into_iter().collect();
        paths.sort_by_cached_key(|path| (self.text.find(path.as_str()), path.clone()));
        Ok(CompiledExpression { program, paths })
    }

    /// The keys of the facts and tables that the expression reads. Empty if it does not compile.
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        let paths = self
            .compiled()
            .into_iter()
            .flat_map(|compiled| &compiled.paths);
        paths
            .filter_map(|path| path.split('.').next())
            .map(|name| self.key(name))
    }

    fn evaluate(&self, variables: Vec<(&str, Value)>) -> Result<Value, String> {
        let variables = variables
            .into_iter()
            .map(|(key, value)| (names::bare(key), value));
        self.compiled()?
            .program
            .eval(Value::from_pairs(variables))
            .map_err(|error| reason(&error))
    }

    /// What it gives, as JSON. A division by zero gives `null`.
    pub fn value(&self, variables: Vec<(&str, Value)>) -> Result<serde_json::Value, String> {
        let value =
            serde_json::to_value(self.evaluate(variables)?).map_err(|error| error.to_string())?;
        Ok(match value.as_f64().filter(|_| value.is_f64()) {
            Some(fraction) => tree::number(tree::decimal(fraction)),
            None => value,
        })
    }

    pub fn holds(&self, variables: Vec<(&str, Value)>) -> Result<bool, String> {
        let value = self.evaluate(variables)?;
        match value.kind() {
            ValueKind::Bool => Ok(value.is_true()),
            other => Err(format!("it gives a {other} value, not true or false")),
        }
    }
}

fn reason(error: &minijinja::Error) -> String {
    error
        .detail()
        .map_or_else(|| error.kind().to_string(), str::to_owned)
}
