//! Matching the columns that a scan asks for with those of a file: by name, without case.

use std::collections::HashMap;

use arrow::array::ArrayRef;
use arrow::datatypes::{DataType, Field, FieldRef, Fields};
use nativesource::{Context, Result, bail, ensure};
use parquet::basic::Repetition;
use parquet::file::metadata::ParquetMetaData;

use super::calendar::Calendars;
use super::conversion::Conversion;
use super::leaf::Leaf;
use super::tree::{self, Node, Shape};
use crate::format::Constants;

/// Where the values of a requested column, or of a part of one, come from.
pub(crate) enum Binding {
    /// The file lacks it or gives it no type, so it is null.
    Missing(DataType),
    Constant(ArrayRef),
    Leaf(BoundLeaf),
    Struct {
        repetition: Repetition,
        fields: Fields,
        children: Vec<Binding>,
        /// If the file has none of the fields, another one, whose levels say where the struct is null.
        witness: Option<Box<Binding>>,
    },
    /// A list, or a map as a list of structs.
    List {
        repetition: Repetition,
        data_type: DataType,
        element: Box<Binding>,
    },
}

#[derive(Clone)]
pub(crate) struct BoundLeaf {
    pub repetition: Repetition,
    pub column: Leaf,
    pub conversion: Conversion,
}

pub(crate) fn bind(
    metadata: &ParquetMetaData,
    fields: &Fields,
    constants: &Constants,
) -> Result<Vec<Binding>> {
    let nodes = tree::parse(metadata.file_metadata().schema());
    let nodes = ByName::new(&nodes);
    let binder = Binder(Calendars::of(metadata));
    let bind = |(at, field): (usize, &FieldRef)| match constants.get(&at) {
        Some(value) => Ok(Binding::Constant(value.clone())),
        None => binder
            .field(field, &nodes)
            .with_context(|| format!("column '{}'", field.name())),
    };
    fields.iter().enumerate().map(bind).collect()
}

struct ByName<'a>(HashMap<String, Vec<&'a Node<'a>>>);

impl<'a> ByName<'a> {
    fn new(nodes: &'a [Node<'a>]) -> Self {
        let mut by_name = HashMap::<_, Vec<_>>::with_capacity(nodes.len());
        for node in nodes {
            by_name
                .entry(node.name.to_lowercase())
                .or_default()
                .push(node);
        }
        Self(by_name)
    }

    /// Among names that differ only by case, the exact one wins.
    fn find(&self, name: &str) -> Result<Option<&'a Node<'a>>> {
        let alike = self.0.get(&name.to_lowercase()).map_or(&[][..], |v| v);
        if alike.len() <= 1 {
            return Ok(alike.first().copied());
        }
        let exact: Vec<_> = alike.iter().filter(|node| node.name == name).collect();
        ensure!(
            exact.len() == 1,
            "the name is ambiguous, since the file has {:?}",
            alike.iter().map(|node| node.name).collect::<Vec<_>>()
        );
        Ok(Some(exact[0]))
    }
}

struct Binder(Calendars);

impl Binder {
    fn field(&self, field: &Field, nodes: &ByName) -> Result<Binding> {
        let is_untyped = |node: &Node| matches!(&node.shape, Shape::Leaf(leaf) if leaf.is_untyped);
        match nodes.find(field.name())? {
            Some(node) if *field.data_type() != DataType::Null && !is_untyped(node) => {
                self.node(node, field.data_type())
            }
            _ => Ok(Binding::Missing(field.data_type().clone())),
        }
    }

    fn node(&self, node: &Node, target: &DataType) -> Result<Binding> {
        let repetition = node.repetition;
        let list = |element| Binding::List {
            repetition,
            data_type: target.clone(),
            element: Box::new(element),
        };
        Ok(match (&node.shape, target) {
            (Shape::Leaf(leaf), _) => Binding::Leaf(BoundLeaf {
                repetition,
                column: leaf.clone(),
                conversion: Conversion::new(leaf, target, self.0)
                    .with_context(|| format!("expected {target} but the file has {leaf}"))?,
            }),
            (Shape::Struct(nodes), DataType::Struct(fields)) => {
                let by_name = ByName::new(nodes);
                let children = fields.iter().map(|field| {
                    let child = self.field(field, &by_name);
                    child.with_context(|| format!("field '{}'", field.name()))
                });
                let children = children.collect::<Result<Vec<_>>>()?;
                let witness = match children.iter().any(Binding::is_in_file) {
                    true => None,
                    false => Some(self.witness(nodes).context("no field can be read")?.into()),
                };
                Binding::Struct {
                    repetition,
                    fields: fields.clone(),
                    children,
                    witness,
                }
            }
            (Shape::List(element), DataType::List(field)) => {
                list(self.node(element, field.data_type())?)
            }
            (Shape::Map(entry), DataType::Map(field, _)) => {
                let DataType::Struct(fields) = field.data_type() else {
                    bail!("the entries of {target} are not structs");
                };
                let children = entry.iter().zip(fields);
                let children = children.map(|(node, field)| self.node(node, field.data_type()));
                list(Binding::Struct {
                    repetition: Repetition::REQUIRED,
                    fields: fields.clone(),
                    children: children.collect::<Result<_>>()?,
                    witness: None,
                })
            }
            (Shape::Struct(_), _) => bail!("expected {target} but the file has a struct"),
            (Shape::List(_), _) => bail!("expected {target} but the file has a list"),
            (Shape::Map(_), _) => bail!("expected {target} but the file has a map"),
            (Shape::Unsupported, _) => {
                bail!("expected {target} but the file has an unsupported group")
            }
        })
    }

    /// The way down to the first leaf. It is decoded and never converted, so its types do not matter.
    fn witness(&self, nodes: &[Node]) -> Option<Binding> {
        nodes.iter().find_map(|node| {
            let list = |nodes| {
                Some(Binding::List {
                    repetition: node.repetition,
                    data_type: DataType::Null,
                    element: self.witness(nodes)?.into(),
                })
            };
            match &node.shape {
                Shape::Leaf(_) => self.node(node, &DataType::Null).ok(),
                Shape::Struct(nodes) => Some(Binding::Struct {
                    repetition: node.repetition,
                    fields: Fields::empty(),
                    children: Vec::new(),
                    witness: Some(self.witness(nodes)?.into()),
                }),
                Shape::List(element) => list(std::slice::from_ref(element)),
                Shape::Map(entry) => list(&entry[..]),
                Shape::Unsupported => None,
            }
        })
    }
}

impl Binding {
    pub fn is_in_file(&self) -> bool {
        !matches!(self, Self::Missing(_) | Self::Constant(_))
    }

    /// The parts that are read from the file, one level down.
    pub fn parts(&self) -> impl Iterator<Item = &Binding> {
        let (children, last) = match self {
            Self::Struct {
                children, witness, ..
            } => (&children[..], witness.as_deref()),
            Self::List { element, .. } => (&[][..], Some(&**element)),
            _ => (&[][..], None),
        };
        children.iter().filter(|c| c.is_in_file()).chain(last)
    }

    /// Adds the leaves that are read from the file, depth first.
    pub fn collect_leaves<'a>(&'a self, leaves: &mut Vec<&'a BoundLeaf>) {
        match self {
            Self::Leaf(leaf) => leaves.push(leaf),
            _ => self.parts().for_each(|part| part.collect_leaves(leaves)),
        }
    }
}
