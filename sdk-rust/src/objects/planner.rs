//! Negotiating and planning one scan.

use std::collections::HashMap;

use anyhow::{Context, anyhow, bail, ensure};
use arrow::datatypes::SchemaRef;

use super::Object;
use super::partition_reader::{self, OpenPartition};
use super::state::{HostSchema, ReadKind, SerializedPlan, Terms};
use crate::abi::guard;
use crate::predicate::Expression;
use crate::wire::{self, Call, ExtensionCall, ExtensionReply, Reply};
use crate::{Aggregation, PredicateUse, Result, Scan, TopN};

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

    fn push_aggregates(&mut self, request: wire::PushAggregates) -> Result<bool> {
        let source = self.source()?;
        let Some(aggregation) = Aggregation::decode(request) else {
            return Ok(false);
        };
        aggregation.schema(&self.schema)?;
        let accepted = source.accept_aggregation(&aggregation, &self.terms.request()?)?;
        self.terms.aggregation = accepted.then_some(aggregation);
        Ok(accepted)
    }

    fn push_top_n(&mut self, request: wire::PushTopN) -> Result<bool> {
        let top_n = TopN::decode(request, &self.schema)?;
        let accepted = self
            .source()?
            .accept_top_n(&top_n, &self.terms.request()?)?;
        self.terms.top_n = accepted.then_some(top_n);
        Ok(accepted)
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

    fn prune_fields(&mut self, fields: HostSchema) -> Result<bool> {
        let (whole, pruned) = (self.terms.request()?.schema, fields.decode()?);
        let [expected, found] =
            [&whole, &pruned].map(|schema| schema.fields().iter().map(|it| it.name()));
        ensure!(
            expected.eq(found),
            "the pruned fields are not those of the selected columns"
        );
        let accepted = self.source()?.accept_fields(&pruned);
        self.terms.fields = accepted.then_some(fields);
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
    SerializedPlan::new(S::NAME, ReadKind::Scan, terms, plan)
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
        let answer = |applied| wire::PushReply { applied };
        Ok(match call {
            ExtensionCall::PushAggregates(request) => {
                ExtensionReply::PushAggregates(answer(self.push_aggregates(request)?))
            }
            ExtensionCall::PushTopN(request) => {
                ExtensionReply::PushTopN(answer(self.push_top_n(request)?))
            }
            ExtensionCall::PruneFields(request) => {
                let fields = HostSchema::new(request.schema, request.arrow_schema);
                ExtensionReply::PruneFields(answer(self.prune_fields(fields)?))
            }
            ExtensionCall::ListRuntimeFilterColumns(_) => {
                let columns = self.source()?.runtime_filter_columns(&self.schema);
                ExtensionReply::ListRuntimeFilterColumns(wire::RuntimeFilterColumns {
                    columns: columns.into_iter().map(Into::into).collect(),
                })
            }
            ExtensionCall::EstimateStatistics(_) => {
                let statistics = self.source()?.statistics(&self.terms.request()?)?;
                ExtensionReply::EstimateStatistics(statistics.encode())
            }
            _ => bail!("a batch reader does not take this call"),
        })
    }

    fn layout(&mut self) -> Result<Option<wire::ScanLayout>> {
        let plan = self.plan()?;
        plan.layout.encode(plan.partitions.len())
    }
}
