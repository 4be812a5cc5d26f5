//! A predicate, prepared for evaluation over zones.

use std::collections::HashMap;

use arrow::datatypes::{DataType, Fields};
use nativesource::predicate::{Comparison, Expression, KeySet, Literal};

use super::members::Members;
use super::{Outcomes, Value, Zone};

/// The position of a column, then that of a field at each level of nesting.
pub(crate) type ColumnPath = Vec<usize>;

/// Finds a column or a field of structs by its names.
pub(crate) fn locate<'a>(
    columns: &'a Fields,
    names: &[String],
) -> Option<(ColumnPath, &'a DataType)> {
    let mut path = Vec::new();
    let mut data_type: Option<&DataType> = None;
    for name in names {
        let fields = match data_type {
            None => columns,
            Some(DataType::Struct(fields)) => fields,
            Some(_) => return None,
        };
        let (at, field) = fields.find(name)?;
        path.push(at);
        data_type = Some(field.data_type());
    }
    Some((path, data_type?))
}

pub(crate) struct Condition {
    /// The columns whose zones [`evaluate`](Self::evaluate) takes.
    pub columns: Vec<ColumnPath>,
    root: Term,
}

enum Term {
    Fixed(Outcomes),
    IsNull(usize),
    /// Null for a null, and otherwise true or false.
    Test(usize, Test),
    And(Box<Term>, Box<Term>),
    Or(Box<Term>, Box<Term>),
    Not(Box<Term>),
}

enum Test {
    Below(Value),
    AtMost(Value),
    OneOf(Members),
    StartsWith(Vec<u8>),
    EndsWith(Vec<u8>),
    Contains(String),
}

impl Condition {
    /// Whatever bounds cannot decide, such as a comparison of two columns, may have any outcome.
    pub fn new(predicate: &Expression, fields: &Fields) -> Self {
        let mut compiler = Compiler::new(fields);
        let root = compiler.term(predicate);
        let columns = compiler.columns;
        Self { columns, root }
    }

    /// The keys must be of the column's kind.
    pub fn of_keys(keys: &KeySet, fields: &Fields) -> Self {
        let mut compiler = Compiler::new(fields);
        let root = match compiler.slot(keys.column()) {
            Some((slot, _)) => Term::Test(slot, Test::OneOf(Members::Keys(keys.clone()))),
            None => Term::Fixed(Outcomes::ANY),
        };
        let columns = compiler.columns;
        Self { columns, root }
    }

    pub fn evaluate(&self, zones: &[Zone]) -> Outcomes {
        self.probe(zones, &|_, _| true)
    }

    /// `may_hold` is asked whether one of the columns may have a value that its zone allows.
    pub fn probe(&self, zones: &[Zone], may_hold: &dyn Fn(usize, &Value) -> bool) -> Outcomes {
        self.root.evaluate(zones, may_hold)
    }
}

impl Term {
    fn evaluate(&self, zones: &[Zone], may_hold: &dyn Fn(usize, &Value) -> bool) -> Outcomes {
        let of = |term: &Self| term.evaluate(zones, may_hold);
        match self {
            Self::Fixed(outcomes) => *outcomes,
            Self::IsNull(slot) => {
                let zone = &zones[*slot];
                Outcomes::new(zone.may_have_null, zone.may_have_value, false)
            }
            Self::Test(slot, test) => {
                let zone = &zones[*slot];
                let (may_pass, may_fail) = match (test, &zone.bounds) {
                    _ if !zone.may_have_value => (false, false),
                    (Test::OneOf(members), bounds) => {
                        members.evaluate(bounds.as_ref(), |value| may_hold(*slot, value))
                    }
                    (_, Some((min, max))) => test.evaluate(min, max),
                    (_, None) => (true, true),
                };
                // NaN fails every test, since no literal is NaN.
                Outcomes::new(may_pass, may_fail || zone.may_have_nan, zone.may_have_null)
            }
            Self::And(left, right) => of(left).and(of(right)),
            Self::Or(left, right) => of(left).or(of(right)),
            Self::Not(child) => of(child).not(),
        }
    }

    fn not(self) -> Self {
        Self::Not(self.into())
    }
}

impl Test {
    /// Whether a value within the bounds may pass, and whether one may fail.
    fn evaluate(&self, min: &Value, max: &Value) -> (bool, bool) {
        let certainly = |passes: bool| (passes, !passes);
        match (self, min, max) {
            (Self::Below(limit), ..) => (min < limit, max >= limit),
            (Self::AtMost(limit), ..) => (min <= limit, max > limit),
            (Self::StartsWith(prefix), Value::Bytes(min), Value::Bytes(max)) => (
                max >= prefix && (min < prefix || min.starts_with(prefix)),
                !(min.starts_with(prefix) && max.starts_with(prefix)),
            ),
            (Self::EndsWith(suffix), Value::Bytes(only), _) if min == max => {
                certainly(only.ends_with(suffix))
            }
            (Self::Contains(part), Value::Bytes(only), _) if min == max => {
                str::from_utf8(only).map_or((true, true), |only| certainly(only.contains(part)))
            }
            _ => (true, true),
        }
    }
}

struct Compiler<'a> {
    fields: &'a Fields,
    slots: HashMap<&'a [String], (usize, &'a DataType)>,
    columns: Vec<ColumnPath>,
}

impl<'a> Compiler<'a> {
    fn new(fields: &'a Fields) -> Self {
        Self {
            fields,
            slots: HashMap::new(),
            columns: Vec::new(),
        }
    }

    fn term(&mut self, expression: &'a Expression) -> Term {
        let term = self.try_term(expression);
        term.unwrap_or(Term::Fixed(Outcomes::ANY))
    }

    fn try_term(&mut self, expression: &'a Expression) -> Option<Term> {
        use Expression as E;
        match expression {
            E::And(left, right) => Some(Term::And(self.term(left).into(), self.term(right).into())),
            E::Or(left, right) => Some(Term::Or(self.term(left).into(), self.term(right).into())),
            E::Not(child) => Some(self.term(child).not()),
            E::IsNull(child) => Some(Term::IsNull(self.column(child)?.0)),
            E::IsNotNull(child) => Some(Term::IsNull(self.column(child)?.0).not()),
            E::Column(_) => self.compare(Comparison::Equal, expression, &Literal::Boolean(true)),
            E::Compare(comparison, left, right) => match (&**left, &**right) {
                (_, E::Literal(literal)) => self.compare(*comparison, left, literal),
                (E::Literal(literal), _) => self.compare(comparison.swapped(), right, literal),
                _ => None,
            },
            E::In(column, candidates) => self.one_of(column, candidates),
            E::StartsWith(column, text) => self.text(column, text, |t| Test::StartsWith(t.into())),
            E::EndsWith(column, text) => self.text(column, text, |t| Test::EndsWith(t.into())),
            E::Contains(column, text) => self.text(column, text, Test::Contains),
            _ => None,
        }
    }

    fn compare(&mut self, by: Comparison, column: &'a Expression, to: &Literal) -> Option<Term> {
        let (slot, data_type) = self.column(column)?;
        let value = match (to, by) {
            (Literal::Null, Comparison::NullSafeEqual) => return Some(Term::IsNull(slot)),
            (Literal::Null, _) => return Some(Term::Fixed(Outcomes::NULL)),
            _ => Value::of_literal(to, data_type)?,
        };
        let test = |test| Term::Test(slot, test);
        let equals = |value| test(Test::OneOf(Members::of(vec![value])));
        Some(match by {
            Comparison::Less => test(Test::Below(value)),
            Comparison::LessOrEqual => test(Test::AtMost(value)),
            Comparison::Greater => test(Test::AtMost(value)).not(),
            Comparison::GreaterOrEqual => test(Test::Below(value)).not(),
            Comparison::Equal => equals(value),
            Comparison::NotEqual => equals(value).not(),
            Comparison::NullSafeEqual => {
                let is_not_null = Term::IsNull(slot).not();
                Term::And(is_not_null.into(), equals(value).into())
            }
        })
    }

    fn one_of(&mut self, column: &'a Expression, candidates: &[Expression]) -> Option<Term> {
        let (slot, data_type) = self.column(column).filter(|_| !candidates.is_empty())?;
        let mut values = Vec::with_capacity(candidates.len());
        for candidate in candidates {
            match candidate {
                Expression::Literal(Literal::Null) => {}
                Expression::Literal(literal) => values.push(Value::of_literal(literal, data_type)?),
                _ => return None,
            }
        }
        let has_null = values.len() < candidates.len();
        let test = Term::Test(slot, Test::OneOf(Members::of(values)));
        Some(match has_null {
            true => Term::Or(test.into(), Term::Fixed(Outcomes::NULL).into()),
            false => test,
        })
    }

    fn text(
        &mut self,
        column: &'a Expression,
        text: &Expression,
        test: fn(String) -> Test,
    ) -> Option<Term> {
        let Expression::Literal(Literal::String(text)) = text else {
            return None;
        };
        Some(Term::Test(self.column(column)?.0, test(text.clone())))
    }

    fn column(&mut self, expression: &'a Expression) -> Option<(usize, &'a DataType)> {
        match expression {
            Expression::Column(names) => self.slot(names),
            _ => None,
        }
    }

    fn slot(&mut self, names: &'a [String]) -> Option<(usize, &'a DataType)> {
        if let Some(known) = self.slots.get(names) {
            return Some(*known);
        }
        let (path, data_type) = locate(self.fields, names)?;
        let column = (self.columns.len(), data_type);
        self.columns.push(path);
        self.slots.insert(names, column);
        Some(column)
    }
}
