import { UNKNOWN_MODEL } from '../pricing/names.js'
import { PriceList } from '../pricing/price-list.js'
import { compare } from './comparison.js'
import { countPasses, passRate, trialsOf } from './pass-rate.js'
import type { RawExecution, RawRecord, RawRun, RawSession, RawTest } from './raw.js'
import type { Evidence, Execution, Pricing, Session, Test, UsageRecord } from './schema.js'
import { totalsOf } from './tally.js'
import { warningsFor } from './warnings.js'

const compareText = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0)

/** Turns facts and rates into evidence. A live run, crash recovery, `merge` and `reprice` all end here. */
export function buildEvidence(raw: RawRun, prices: Pricing | null): Evidence {
  const priceList = new PriceList(prices?.rates, raw.run.agent)
  // Filled depth first, so the records under any session or test are one slice of it.
  const records: UsageRecord[] = []

  function buildRecord(facts: RawRecord): UsageRecord {
    const record: UsageRecord = Object.assign({}, facts, NO_NOTES, priceList.estimate(facts))
    records.push(record)
    return record
  }

  function buildSession(session: RawSession): Session {
    const first = records.length
    return {
      name: session.name,
      records: session.records.map(buildRecord),
      children: session.children.map(buildSession),
      totals: totalsOf(records.slice(first)),
    }
  }

  function buildExecution(execution: RawExecution): Execution {
    const { side, repetition, attempt, classification, exhausted_budget, duration_ms } = execution
    const { name, records, children, totals } = buildSession(execution)
    return { name, side, repetition, attempt, classification, exhausted_budget, duration_ms, records, children, totals }
  }

  function buildTest(test: RawTest): Test {
    const { id, name, file, project, outcome, sides } = test
    const first = records.length
    const executions = test.executions.map(buildExecution)
    const pass_rate = passRate(countPasses(trialsOf(test)))
    const totals = totalsOf(records.slice(first))
    const built: Test = { id, name, file, project, outcome, pass_rate, totals, executions }
    return sides ? { ...built, sides, comparison: compare(sides, executions) } : built
  }

  // The sort is stable, so tests keep their order within a file, whichever worker or shard ran it.
  const tests = raw.tests
    .toSorted((a, b) => compareText(a.project, b.project) || compareText(a.file, b.file))
    .map(buildTest)
  const outside_tests = raw.outside_tests
    .toSorted((a, b) => compareText(a.file, b.file))
    .map((session) => ({ file: session.file, ...buildSession(session) }))

  const byModel = new Map<string, UsageRecord[]>()
  const usedEntries = new Set<string | null>()
  const unpriced = new Set<string>()
  for (const record of records) {
    const model = record.model ?? UNKNOWN_MODEL
    if (!byModel.get(model)?.push(record)) byModel.set(model, [record])
    if (record.priced_as === null) unpriced.add(model)
    usedEntries.add(record.priced_as)
  }

  const evidence: Evidence = {
    schema_version: 1,
    run: raw.run,
    pricing: prices && {
      source: prices.source,
      rates: Object.fromEntries(Object.entries(prices.rates).filter(([name]) => usedEntries.has(name))),
    },
    models_without_pricing: [...unpriced].sort(),
    warnings: raw.warnings,
    totals: totalsOf(records),
    models: Object.fromEntries(
      [...byModel].sort(([a], [b]) => compareText(a, b)).map(([model, own]) => [model, totalsOf(own)]),
    ),
    tests,
    outside_tests,
  }
  evidence.warnings = warningsFor(evidence, records)
  return evidence
}

// Clears the notes of an earlier pricing when saved evidence is built again.
const NO_NOTES = { cost_notes: undefined }
