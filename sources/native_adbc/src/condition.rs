//! Predicates as SQL, with their values as parameters.

use nativesource::arrow::array::ArrayRef;
use nativesource::predicate::{Comparison, Expression, KeySet, Keys, Literal};

use crate::dialect::Dialect;
use crate::table::{Kind, Table};

/// The most values of one predicate. A longer one is left to the host.
const MAX_VALUES: usize = 1000;
/// The most keys that are listed. More are summed up by their bounds.
const MAX_KEYS: usize = 200;

/// The terms of a `WHERE`.
pub struct Conditions<'a> {
    table: &'a Table,
    terms: Vec<String>,
    pub values: Vec<ArrayRef>,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// True, false and null exactly where the predicate is.
    Exact,
    /// True wherever the predicate is, over bare columns, so that an index can serve it.
    Implied,
}

impl<'a> Conditions<'a> {
    pub fn new(table: &'a Table) -> Self {
        Self {
            table,
            terms: Vec::new(),
            values: Vec::new(),
        }
    }

    /// Adds a predicate, unless the database would not evaluate it as the contract does.
    pub fn add(&mut self, predicate: &Expression) -> bool {
        let Some(exact) = self.attempt(predicate, Form::Exact) else {
            return false;
        };
        let is_disguised = |path: &&[String]| {
            (self.table.comparable(path))
                .is_some_and(|(it, _)| it.indexed.as_ref() != Some(&it.key))
        };
        if predicate.columns().iter().any(is_disguised) {
            let implied = self.attempt(predicate, Form::Implied);
            self.terms.extend(implied);
        }
        self.terms.push(exact);
        true
    }

    /// Adds what can be said of a join's keys.
    pub fn add_keys(&mut self, set: &KeySet) {
        let column = || Box::new(Expression::Column(set.column().to_vec()));
        let kind = self.table.comparable(set.column()).map(|(_, kind)| kind);
        let integer = |&key: &i64| match kind? {
            Kind::Integer => Some(Literal::Long(key)),
            Kind::Date => key.try_into().ok().map(Literal::Date),
            _ => None,
        };
        let literals: Option<Vec<_>> = match set.keys() {
            Keys::Integers(keys) if keys.len() > MAX_KEYS => {
                let bounds = [
                    (Comparison::GreaterOrEqual, keys.first()),
                    (Comparison::LessOrEqual, keys.last()),
                ];
                for (comparison, key) in bounds {
                    if let Some(bound) = key.and_then(integer) {
                        self.add(&Expression::Compare(
                            comparison,
                            column(),
                            Expression::Literal(bound).into(),
                        ));
                    }
                }
                None
            }
            Keys::Integers(keys) => keys.iter().map(integer).collect(),
            Keys::Binaries(keys) if keys.len() <= MAX_KEYS => keys
                .iter()
                .map(|key| String::from_utf8(key.clone()).ok().map(Literal::String))
                .collect(),
            _ => None,
        };
        match literals {
            Some(literals) if literals.is_empty() => self.terms.push("1 = 0".into()),
            Some(literals) => {
                self.add(&Expression::In(
                    column(),
                    literals.into_iter().map(Expression::Literal).collect(),
                ));
            }
            None => {}
        }
    }

    /// The clause, with a space before it, or nothing.
    pub fn sql(&self) -> String {
        match self.terms.is_empty() {
            true => String::new(),
            false => format!(" WHERE {}", self.terms.join(" AND ")),
        }
    }

    fn attempt(&mut self, predicate: &Expression, form: Form) -> Option<String> {
        let before = self.values.len();
        let sql = self
            .render(predicate, form)
            .filter(|_| self.values.len() - before <= MAX_VALUES);
        if sql.is_none() {
            self.values.truncate(before);
        }
        sql
    }

    fn render(&mut self, predicate: &Expression, form: Form) -> Option<String> {
        use Expression::*;
        let sql = match predicate {
            And(left, right) => format!(
                "{} AND {}",
                self.render(left, form)?,
                self.render(right, form)?
            ),
            Or(left, right) => format!(
                "{} OR {}",
                self.render(left, form)?,
                self.render(right, form)?
            ),
            Not(child) if form == Form::Exact => format!("NOT {}", self.render(child, form)?),
            IsNull(child) => format!("{} IS NULL", self.column(child, form)?.0),
            IsNotNull(child) => format!("{} IS NOT NULL", self.column(child, form)?.0),
            Column(_) => {
                self.column(predicate, form)
                    .filter(|it| it.1 == Kind::Boolean)?
                    .0
            }
            Compare(comparison, left, right) if matches!(**left, Literal(_)) => {
                self.compare(comparison.swapped(), right, left, form)?
            }
            Compare(comparison, left, right) => self.compare(*comparison, left, right, form)?,
            In(value, candidates) if (1..=MAX_VALUES).contains(&candidates.len()) => {
                let (value, kind) = self.column(value, form)?;
                let candidates = candidates.iter().map(|it| self.operand(it, kind, form));
                format!(
                    "{value} IN ({})",
                    candidates.collect::<Option<Vec<_>>>()?.join(", ")
                )
            }
            StartsWith(text, part) | Contains(text, part) if form == Form::Exact => {
                let (text, kind) = self.column(text, form).filter(|it| it.1 == Kind::Text)?;
                let part = self.operand(part, kind, form)?;
                let find = if self.table.dialect == Dialect::Sqlite {
                    "instr"
                } else {
                    "strpos"
                };
                let test = if matches!(predicate, StartsWith(..)) {
                    "= 1"
                } else {
                    "> 0"
                };
                format!("{find}({text}, {part}) {test}")
            }
            _ => return None,
        };
        Some(format!("({sql})"))
    }

    fn compare(
        &mut self,
        comparison: Comparison,
        left: &Expression,
        right: &Expression,
        form: Form,
    ) -> Option<String> {
        let (left, kind) = self.column(left, form)?;
        // A collation may tell fewer strings apart, and has an order of its own.
        if form == Form::Implied && kind == Kind::Text && comparison != Comparison::Equal {
            return None;
        }
        let operator = match comparison {
            Comparison::Equal => "=",
            Comparison::NotEqual => "<>",
            Comparison::NullSafeEqual => "IS NOT DISTINCT FROM",
            Comparison::Less => "<",
            Comparison::LessOrEqual => "<=",
            Comparison::Greater => ">",
            Comparison::GreaterOrEqual => ">=",
        };
        Some(format!(
            "{left} {operator} {}",
            self.operand(right, kind, form)?
        ))
    }

    fn column(&self, expression: &Expression, form: Form) -> Option<(String, Kind)> {
        let Expression::Column(path) = expression else {
            return None;
        };
        let (column, kind) = self.table.comparable(path)?;
        match form {
            Form::Exact => Some((column.key.clone(), kind)),
            Form::Implied => Some((column.indexed.clone()?, kind)),
        }
    }

    /// What a column of this kind is compared with.
    fn operand(&mut self, expression: &Expression, kind: Kind, form: Form) -> Option<String> {
        let Expression::Literal(literal) = expression else {
            // Two bare columns may have collations that conflict.
            let column = self
                .column(expression, form)
                .filter(|it| it.1 == kind && form == Form::Exact);
            return column.map(|it| it.0);
        };
        if *literal == Literal::Null {
            return Some("NULL".into());
        }
        if Kind::of(literal.to_array().ok()?.data_type())? != kind {
            return None;
        }
        let (sql, value) = self
            .table
            .dialect
            .parameter(self.values.len() + 1, literal)?;
        self.values.push(value);
        Some(sql)
    }
}
