import { groupBy } from '../basics/groups.js'
import type { Evidence, Execution, Finding, Session, Test, Totals, UsageRecord } from '../model/schema.js'
import { totalsOf } from '../model/tally.js'
import { UNKNOWN_MODEL } from '../pricing/names.js'
import { costByPart, mainParts, type PartCost, regroup, savedPrices } from './cost-by-part.js'

/** Where a call or a rejected attempt was made. */
export interface Place {
  /** A test's id, or `null` outside tests. */
  test: string | null
  execution: Pick<Execution, 'side' | 'case' | 'repetition' | 'attempt'> | null
  /** The names of the child sessions, joined by ` > `. Empty for an execution's own calls. */
  child: string
}

export type PlacedCall = Place & { record: UsageRecord }

export interface ToolCost extends Omit<PartCost, 'kind'> {
  /** How often the model called it. */
  calls: number
  definition_tokens: number
}

export interface Explanation {
  /** A test's id, or `null` for the whole run. */
  test: string | null
  totals: Totals
  /** The breakdown is of live calls or, if there is none, of replayed and mocked ones. */
  billed: boolean
  parts: PartCost[]
  /** Each tool's definition and results together. */
  tools: ToolCost[]
  /** Each session's own calls, so that the rows add up. */
  children: { name: string; totals: Totals }[]
  models: { name: string; totals: Totals }[]
  /** In the order that they started. */
  calls: PlacedCall[]
  rejected: (Place & { status: number; started_at: string })[]
  findings: Finding[]
}

/** Where the tokens and the money of one test went, or those of the whole run. */
export function explain(evidence: Evidence, test?: Test): Explanation {
  const { calls, rejected } = placedCalls(test ? [test] : evidence.tests, test ? [] : evidence.outside_tests)
  const { totals } = test ?? evidence
  const billed = totals.calls > 0 || !totals.not_billed
  const counted = calls.filter(({ record }) => (record.origin === 'live') === billed)
  const records = counted.map(({ record }) => record)
  const parts = costByPart(records, savedPrices(evidence))
  return {
    test: test?.id ?? null,
    totals,
    billed,
    parts: mainParts(parts),
    tools: toolCosts(parts, records),
    children: totalsBy(counted, ({ child }) => child),
    models: totalsBy(counted, ({ record }) => record.model ?? UNKNOWN_MODEL),
    calls: inTimeOrder(calls),
    rejected,
    findings: (evidence.findings ?? []).filter((finding) => !test || finding.test === test.id),
  }
}

function placedCalls(tests: readonly Test[], outside: readonly Session[]): Pick<Explanation, 'calls' | 'rejected'> {
  const found: Pick<Explanation, 'calls' | 'rejected'> = { calls: [], rejected: [] }
  const visit = (session: Session, place: Place): void => {
    for (const record of session.records) found.calls.push({ ...place, record })
    for (const rejection of session.rejected ?? []) found.rejected.push({ ...place, ...rejection })
    for (const child of session.children) {
      visit(child, { ...place, child: place.child ? `${place.child} > ${child.name}` : child.name })
    }
  }
  for (const { id, executions } of tests) {
    for (const each of executions) {
      const execution = { side: each.side, case: each.case, repetition: each.repetition, attempt: each.attempt }
      visit(each, { test: id, execution, child: '' })
    }
  }
  for (const session of outside) visit(session, { test: null, execution: null, child: '' })
  return found
}

/** A record without a time, as older evidence has, stays after the one before it. */
function inTimeOrder(calls: readonly PlacedCall[]): PlacedCall[] {
  let time = 0
  const timed = calls.map((call) => {
    time = Date.parse(call.record.started_at ?? '') || time
    return { call, time }
  })
  return timed.sort((a, b) => a.time - b.time).map(({ call }) => call)
}

function toolCosts(parts: readonly PartCost[], records: readonly UsageRecord[]): ToolCost[] {
  const calls = new Map<string | undefined, number>()
  for (const { tool_calls = [] } of records) for (const name of tool_calls) calls.set(name, (calls.get(name) ?? 0) + 1)
  const definitions = new Map(parts.filter(({ kind }) => kind === 'tools').map(({ name, tokens }) => [name, tokens]))
  const byTool = regroup(parts, ({ name }) => (name === undefined ? undefined : { kind: 'tools', name }))
  return byTool.map(({ kind, ...tool }) => ({
    ...tool,
    calls: calls.get(tool.name) ?? 0,
    definition_tokens: definitions.get(tool.name) ?? 0,
  }))
}

function totalsBy(calls: readonly PlacedCall[], nameOf: (call: PlacedCall) => string): Explanation['models'] {
  return [...groupBy(calls, nameOf)].map(([name, own]) => ({ name, totals: totalsOf(own.map(({ record }) => record)) }))
}
