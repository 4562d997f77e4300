import { countPasses, passRate, trialsOf } from '../domain/pass-rate.js'
import {
  type RawExecution,
  type RawRecord,
  type RawSession,
  type RawTest,
  recordsOf,
  recordsOfAll,
} from '../domain/raw.js'
import type { Execution, Session, Test, UsageRecord } from '../domain/schema.js'
import { totalsOf } from '../domain/tally.js'
import type { PriceList } from '../pricing/price-list.js'
import { compare } from './comparison.js'
import { rejectedModelIn } from './rejected-model.js'

// Clears the notes of an earlier pricing when saved evidence is built again.
const NO_NOTES = { cost_notes: undefined, true_cost: undefined }

function buildRecord(facts: RawRecord, prices: PriceList): UsageRecord {
  const record: UsageRecord = Object.assign({}, facts, NO_NOTES, prices.estimate(facts))
  if (!facts.steady) return record
  const { cache_write_1h, ...counts } = facts.steady
  const tokens = { ...facts.tokens, ...counts }
  const steady = prices.estimate({ ...facts, tokens, cache_write_1h, reported_cost_usd: undefined })
  record.steady_cost_usd = steady.cost_status === 'complete' ? steady.estimated_cost_usd : null
  return record
}

export function buildSession(session: RawSession, prices: PriceList): Session {
  const records = session.records.map((record) => buildRecord(record, prices))
  const children = session.children.map((child) => buildSession(child, prices))
  const totals = totalsOf(children.length === 0 ? records : recordsOf({ records, children }))
  return { ...session, records, children, totals }
}

function buildExecution(execution: RawExecution & { failure_message?: string }, prices: PriceList): Execution {
  // A message can quote a completion, so it stays out of the evidence.
  const { failure_message: _, ...facts } = execution
  if (wasStoppedForPrice(execution)) facts.missing ??= 'interrupted'
  const rejectedModel = facts.classification === 'passed' && !facts.missing && rejectedModelIn(execution)
  if (rejectedModel) facts.failed_call ??= rejectedModel
  return Object.assign(facts, buildSession(facts, prices))
}

/** Release 0.2.0 saved no `missing` for that. Only its unpriced records show it, and new rates would erase them. */
const wasStoppedForPrice = (execution: RawExecution): boolean =>
  execution.exhausted_budget === 'max_usd' &&
  recordsOf(execution).some((record) => 'cost_status' in record && record.cost_status === 'unpriced')

/** The hooks around an `ab` are in the journal as soon as a child could call for them, whether or not it does. */
function isIdleHooks(execution: RawExecution): boolean {
  const { side, classification, records, children, rejected, scores } = execution
  return side === null && classification === 'passed' && records.length + children.length === 0 && !rejected && !scores
}

/** Prices a test's records, and derives its totals, its pass rate and its comparison. */
export function buildTest(test: RawTest, prices: PriceList): Test {
  const { id, name, file, project, outcome, sides, experiment } = test
  const executions = test.executions
    .filter((execution) => !(sides && isIdleHooks(execution)))
    .map((execution) => buildExecution(execution, prices))
  const pass_rate = passRate(countPasses(trialsOf(test)))
  const totals = (executions.length === 1 && executions[0]?.totals) || totalsOf(recordsOfAll(executions))
  const built: Test = { id, name, file, project, outcome, pass_rate, totals, executions }
  if (!sides) return built
  return { ...built, sides, experiment, comparison: compare({ sides, experiment, executions, outcome }) }
}
