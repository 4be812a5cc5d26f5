//! Negotiating and planning one scan.

use std::collections::HashMap;

use anyhow::{Context, anyhow, bail};
use arrow::datatypes::SchemaRef;

use super::Object;
use super::partition_reader::{self, OpenPartition};
use super::state::{HostSchema, ReadKind, SerializedPlan, Terms};
use crate::abi::guard;
use crate::predicate::Expression;
use crate::wire::{self, Call, ExtensionCall, ExtensionReply, Reply};
use crate::{PredicateUse, Result, Scan};

/// The entry points of a scan or a stream, for code that knows only that `S` is a source.
pub(crate) struct ReadOperation<S> {
    pub(super) open_planner: fn(S, HostSchema) -> Result<Box<dyn Object>>,
    pub(super) open_partition: OpenPartition,
}

impl<S: Scan> ReadOperation<S> {
    pub(crate) const fn scan() -> Self {
        Self {
            open_planner: Planner::open,
            open_partition: partition_reader::open::<S::Reader>,
        }
    }
}

struct Planner<S> {
    /// `None` once planning has begun.
    source: Option<S>,
    schema: SchemaRef,
    terms: Terms,
    /// The outcome of planning, which is not repeated even if it failed.
    plan: Option<Result<SerializedPlan>>,
}

impl<S: Scan> Planner<S> {
    fn open(source: S, schema: HostSchema) -> Result<Box<dyn Object>> {
        Ok(Box::new(Self {
            source: Some(source),
            schema: schema.decode()?,
            terms: Terms {
                table_schema: schema,
                ..Terms::default()
            },
            plan: None,
        }))
    }

    fn source(&self) -> Result<&S> {
        self.source.as_ref().context("the scan is already planned")
    }

    fn push_predicate(&mut self, json: String) -> Result<wire::PredicateUse> {
        let source = self.source()?;
        // The host applies whatever is unused, so a form from a later host does no harm.
        let Ok(predicate) = Expression::from_json(&json) else {
            return Ok(wire::PredicateUse::Unused);
        };
        let answer = match source.accept_predicate(&predicate, &self.schema) {
            PredicateUse::Unused => return Ok(wire::PredicateUse::Unused),
            PredicateUse::Partial => wire::PredicateUse::Partial,
            PredicateUse::Complete => wire::PredicateUse::Complete,
        };
        self.terms.predicates.push(json);
        Ok(answer)
    }

    fn push_limit(&mut self, limit: i32) -> Result<bool> {
        let limit = usize::try_from(limit)
            .ok()
            .context("the limit is negative")?;
        self.terms.limit = self.source()?.accept_limit(limit).then_some(limit);
        Ok(self.terms.limit.is_some())
    }

    fn prune_columns(&mut self, names: &[String]) -> Result<bool> {
        let source = self.source()?;
        let mut positions = HashMap::new();
        for (position, field) in self.schema.fields().iter().enumerate() {
            let entry = positions.entry(field.name());
            entry
                .and_modify(|unique| *unique = None)
                .or_insert(Some(position));
        }
        let projection = names.iter().map(|name| {
            positions
                .get(name)
                .copied()
                .with_context(|| format!("there is no column '{name}'"))
        });
        // A name cannot pick among columns that share it. The host then gets all, and picks by position.
        let Some(projection) = projection.collect::<Result<Option<Vec<_>>>>()? else {
            return Ok(false);
        };
        let accepted = source.accept_columns(&self.schema.project(&projection)?);
        self.terms.projection = accepted.then_some(projection);
        Ok(accepted)
    }

    fn plan(&mut self) -> Result<&SerializedPlan> {
        let plan = self.plan.get_or_insert_with(|| {
            let source = self.source.take().context("the scan is already planned")?;
            guard(|| plan(source, std::mem::take(&mut self.terms)))
        });
        plan.as_ref().map_err(|error| anyhow!("{error:#}"))
    }
}

fn plan<S: Scan>(source: S, terms: Terms) -> Result<SerializedPlan> {
    let plan = source.plan(&terms.request()?)?;
    SerializedPlan::new(S::NAME, ReadKind::Scan, terms, &plan)
}

impl<S: Scan> Object for Planner<S> {
    fn call(&mut self, call: Call) -> Result<Option<Reply>> {
        Ok(Some(match call {
            Call::PushPredicates(request) => {
                let predicates = request.predicates_json.into_iter();
                let uses = predicates.map(|json| self.push_predicate(json).map(i32::from));
                Reply::PushPredicates(wire::PushPredicatesReply {
                    uses: uses.collect::<Result<_>>()?,
                })
            }
            Call::PushLimit(request) => Reply::PushLimit(wire::PushLimitReply {
                applied: self.push_limit(request.limit)?,
            }),
            Call::PruneColumns(request) => Reply::PruneColumns(wire::PruneColumnsReply {
                pruned: self.prune_columns(&request.columns)?,
            }),
            Call::PlanPartitions(_) => Reply::PlanPartitions(wire::PlanPartitionsReply {
                partitions: self.plan()?.partitions.clone(),
            }),
            Call::Serialize(_) => Reply::Serialize(wire::SerializeReply {
                state: self.plan()?.state.clone(),
            }),
            _ => bail!("a batch reader does not take this call"),
        }))
    }

    fn extension_call(&mut self, call: ExtensionCall) -> Result<ExtensionReply> {
        let ExtensionCall::EstimateStatistics(_) = call else {
            bail!("a batch reader does not take this call");
        };
        let statistics = self.source()?.statistics(&self.terms.request()?)?;
        Ok(ExtensionReply::EstimateStatistics(wire::Statistics {
            rows: statistics.rows.map(wire::saturate),
            bytes: statistics.bytes.map(wire::saturate),
        }))
    }
}
