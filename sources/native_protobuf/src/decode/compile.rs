//! From the columns that are wanted to the tables that fill them.

use std::collections::HashMap;

use nativesource::arrow::datatypes::TimeUnit::{Microsecond, Nanosecond};
use nativesource::arrow::datatypes::{DataType, Fields};
use nativesource::{Context, Result, bail, ensure};

use super::columns::{Columns, RECORDS, Role};
use super::output::{Absent, Output, Shape};
use super::table::{DOUBTFUL, Kind, Place, Step, Table, UNREACHABLE};
use crate::descriptor::{Constant, Field, Message, Number, Type};
use crate::layout::{DUMMY_FIELD, Form, Layout, Node};
use crate::wire::{FIXED32, FIXED64};

pub struct Program {
    /// The first ones check each message of the pool and store nothing. Pruned fields use those.
    pub tables: Vec<Table>,
    pub record_table: u32,
    pub record: Output,
    pub any_columns: Vec<AnyColumn>,
}

/// A column with the bytes of an `Any`. The next one gets its JSON.
pub struct AnyColumn {
    pub column: usize,
    pub level: usize,
    pub message: usize,
}

pub fn compile(layout: &Layout, wanted: &Fields) -> Result<(Program, Columns)> {
    let mut compiler = Compiler {
        layout,
        tables: Vec::new(),
        columns: Columns::new(),
        any_columns: Vec::new(),
    };
    for message in 0..layout.pool.messages.len() {
        compiler.table(message, &HashMap::new(), RECORDS);
    }
    let column = compiler.columns.add(RECORDS, Role::Number);
    let members = match_names(layout.message(), &layout.nodes, wanted)?;
    // The record's own fields are nullable even if they are required.
    let (record_table, children) = compiler.members(layout.root, members, RECORDS, |_| false)?;
    let program = Program {
        tables: compiler.tables,
        record_table,
        record: Output {
            children,
            ..plain(column, Shape::Struct, &DataType::Struct(wanted.clone()))
        },
        any_columns: compiler.any_columns,
    };
    Ok((program, compiler.columns))
}

/// A field that is wanted, with its type. The dummy field has no node.
type Member<'a> = (Option<&'a Node>, &'a DataType);

/// Where the values of a field go.
struct Target {
    column: usize,
    /// The level of its elements, if it is repeated.
    level: usize,
    /// The table that stores the fields of its message.
    table: Option<u32>,
}

struct Compiler<'a> {
    layout: &'a Layout,
    tables: Vec<Table>,
    columns: Columns,
    any_columns: Vec<AnyColumn>,
}

impl Compiler<'_> {
    fn members(
        &mut self,
        message: usize,
        members: Vec<Member>,
        level: usize,
        never_null: impl Fn(&Field) -> bool,
    ) -> Result<(u32, Vec<Output>)> {
        let fields = &self.layout.pool.messages[message].fields;
        let (mut targets, mut outputs) = (HashMap::new(), Vec::new());
        for (node, wanted) in members {
            let Some(node) = node else {
                outputs.push(plain(0, Shape::Null, wanted));
                continue;
            };
            let field = &fields[node.field];
            let compiled = match field.repeated {
                true => self.repeated(field, node, wanted, level),
                false => self.value(field, node, wanted, level, never_null(field)),
            };
            let (target, output) = compiled.with_context(|| format!("field '{}'", field.name))?;
            let earlier = targets.insert(field.number, target);
            ensure!(earlier.is_none(), "field '{}' is wanted twice", field.name);
            outputs.push(output);
        }
        Ok((self.table(message, &targets, level), outputs))
    }

    fn repeated(
        &mut self,
        field: &Field,
        node: &Node,
        wanted: &DataType,
        level: usize,
    ) -> Result<(Target, Output)> {
        let item = match (wanted, node.form == Form::MapEntry) {
            (DataType::Map(item, _), true) | (DataType::List(item), false) => item,
            _ => bail!(
                "expected {wanted} but found {}",
                node.column(field).data_type()
            ),
        };
        let elements = self.columns.add_level();
        let column = self.columns.add(level, Role::List(elements));
        let (target, output) = self.value(field, node, item.data_type(), elements, true)?;
        self.columns.enclose(column);
        let list = Output {
            absent: Absent::Default,
            children: vec![output],
            ..plain(column, Shape::Repeated, wanted)
        };
        Ok((target, list))
    }

    fn value(
        &mut self,
        field: &Field,
        node: &Node,
        wanted: &DataType,
        level: usize,
        never_null: bool,
    ) -> Result<(Target, Output)> {
        let fits = match node.form {
            Form::Struct | Form::MapEntry => matches!(wanted, DataType::Struct(_)),
            Form::Time => matches!(
                (wanted, &node.value_type),
                (
                    DataType::Timestamp(Microsecond | Nanosecond, Some(_)),
                    DataType::Timestamp(..)
                ) | (
                    DataType::Duration(Microsecond | Nanosecond),
                    DataType::Duration(_)
                )
            ),
            _ => *wanted == node.value_type,
        };
        ensure!(fits, "expected {wanted} but found {}", node.value_type);
        let role = match (node.form, field.value_type) {
            (Form::Json, _) | (_, Type::Text { .. } | Type::Bytes) => Role::Bytes,
            _ => Role::Number,
        };
        let column = self.columns.add(level, role);
        let mut output = Output {
            absent: self.absent(field, never_null),
            default: field.default.clone(),
            ..plain(column, Shape::Bytes, wanted)
        };
        self.columns.weigh(level, field.default.bytes.len());
        let mut table = None;
        match field.value_type {
            Type::Number(number) => output.shape = Shape::Number(number),
            Type::Enum { .. } if self.layout.settings.enums_as_ints => {
                output.shape = Shape::Number(Number::Int32);
            }
            Type::Enum { index, .. } => {
                output.shape = Shape::EnumName(index);
                let enumeration = &self.layout.pool.enums[index];
                self.columns.weigh(level, enumeration.longest_name);
            }
            Type::Text { .. } | Type::Bytes => {}
            Type::Message { index, .. } if node.form == Form::Json => {
                output.column = self.columns.add(level, Role::Bytes);
                output.default = Constant::of_bytes("{}");
                self.any_columns.push(AnyColumn {
                    column,
                    level,
                    message: index,
                });
            }
            Type::Message { index, .. } => {
                table = Some(self.message(index, node, level, &mut output)?)
            }
        }
        self.columns.enclose(column);
        let target = Target {
            column,
            level,
            table,
        };
        Ok((target, output))
    }

    /// Gives an output the shape and the children of a message, and returns the message's table.
    fn message(
        &mut self,
        message: usize,
        node: &Node,
        level: usize,
        output: &mut Output,
    ) -> Result<u32> {
        let children = node.children.iter();
        let (shape, members) = match (node.form, &output.data_type) {
            (Form::Struct, DataType::Struct(wanted)) => {
                let message = &self.layout.pool.messages[message];
                (Shape::Struct, match_names(message, &node.children, wanted)?)
            }
            (Form::MapEntry, DataType::Struct(pair)) => {
                let types = pair.iter().map(|part| part.data_type());
                (Shape::Struct, children.map(Some).zip(types).collect())
            }
            (form, _) => {
                let shape = if form == Form::Time {
                    Shape::Time
                } else {
                    Shape::Wrapper
                };
                (
                    shape,
                    children
                        .map(|child| (Some(child), &child.value_type))
                        .collect(),
                )
            }
        };
        let never_null = |field: &Field| match node.form {
            Form::Struct => field.required,
            // Spark makes a wrapped zero null even where its schema says that there are no nulls.
            Form::Wrapper => output.absent == Absent::Default,
            _ => true,
        };
        let (table, children) = self.members(message, members, level, never_null)?;
        (output.shape, output.children) = (shape, children);
        Ok(table)
    }

    fn absent(&self, field: &Field, never_null: bool) -> Absent {
        match field.has_presence {
            _ if never_null || field.declares_default => Absent::Default,
            true => Absent::Null,
            false if self.layout.settings.emit_defaults => Absent::Default,
            false => Absent::NullLikeZero,
        }
    }

    /// Adds the table of a message. Its fields that have no target are only checked.
    fn table(&mut self, index: usize, targets: &HashMap<u32, Target>, level: usize) -> u32 {
        let messages = &self.layout.pool.messages;
        let message = &messages[index];
        let mut cases = HashMap::new();
        for field in message
            .fields
            .iter()
            .filter(|field| targets.contains_key(&field.number))
        {
            if let Some(oneof) = field.oneof {
                let add = || self.columns.add(level, Role::Number) as u32;
                cases.entry(oneof).or_insert_with(add);
            }
        }
        let (mut marks, mut steps) = (0, Vec::new());
        for field in &message.fields {
            let target = targets.get(&field.number);
            let case = field.oneof.and_then(|oneof| cases.get(&oneof));
            let place = match (target, case) {
                (Some(target), _) if field.repeated => Place::Element(target.level as u32),
                (Some(_), Some(&case)) => Place::Oneof(case),
                (Some(_), None) => Place::Row,
                (None, Some(&case)) => Place::PrunedOneof(case),
                (None, None) => Place::Pruned,
            };
            let inner = field.message().map(|inner| &messages[inner]);
            // A map's missing value is an empty message, which lacks whatever is required.
            let is_needed = field.required
                || (message.is_map_entry
                    && inner.is_some_and(|inner| inner.fields.iter().any(|field| field.required)));
            let mut mark = 0;
            if is_needed {
                mark = (marks + 1) & !marks & (UNREACHABLE - 1);
                marks |= if mark == 0 { UNREACHABLE } else { mark };
            }
            if target.is_none()
                && self.layout.settings.any_as_json
                && inner.is_some_and(Message::is_any)
            {
                mark |= DOUBTFUL;
            }
            steps.push(Step {
                tag: field.tag(),
                kind: kind(field, target),
                place,
                packable: field.is_packable(),
                column: target.map_or(0, |target| target.column),
                mark,
            });
        }
        if message.is_time() {
            let seconds = &message.fields[0];
            if seconds.value_type == Type::Number(Number::Int64) && !seconds.declares_default {
                steps[0].kind = Kind::Seconds;
            } else {
                marks |= UNREACHABLE;
            }
        }
        self.tables.push(Table::new(index, marks, steps));
        self.tables.len() as u32 - 1
    }
}

fn kind(field: &Field, target: Option<&Target>) -> Kind {
    match field.value_type {
        Type::Enum {
            index,
            closed: true,
        } => Kind::ClosedEnum(index as u32),
        Type::Number(_) | Type::Enum { .. } => match field.tag() & 7 {
            FIXED32 => Kind::Fixed32,
            FIXED64 => Kind::Fixed64,
            _ => Kind::Varint,
        },
        Type::Text { verified: true } => Kind::VerifiedText,
        Type::Text { verified: false } if target.is_some() => Kind::RepairedText,
        Type::Text { .. } | Type::Bytes => Kind::Bytes,
        Type::Message { index, .. } => match target.map(|target| target.table) {
            None => Kind::Message(index as u32),
            Some(Some(table)) => Kind::Message(table),
            Some(None) => Kind::Any(index as u32),
        },
    }
}

fn plain(column: usize, shape: Shape, data_type: &DataType) -> Output {
    Output {
        column,
        shape,
        absent: Absent::Null,
        default: Constant::default(),
        data_type: data_type.clone(),
        children: Vec::new(),
    }
}

/// A name matches exactly, or else without case if just one field does.
fn match_names<'a>(
    message: &Message,
    nodes: &'a [Node],
    wanted: &'a Fields,
) -> Result<Vec<Member<'a>>> {
    let name_of = |node: &Node| message.fields[node.field].name.as_str();
    let by_name: HashMap<_, _> = nodes.iter().map(|node| (name_of(node), node)).collect();
    let mut members = Vec::new();
    for column in wanted {
        let name = column.name();
        let node = by_name.get(name.as_str()).copied().or_else(|| {
            let mut alike = nodes
                .iter()
                .filter(|node| name_of(node).eq_ignore_ascii_case(name));
            alike.next().filter(|_| alike.next().is_none())
        });
        ensure!(
            node.is_some() || name == DUMMY_FIELD,
            "the schema of {} has no field '{name}'",
            message.full_name
        );
        members.push((node, column.data_type()));
    }
    Ok(members)
}
