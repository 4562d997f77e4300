import { groupBy } from '../basics/groups.js'
import { type RawExecution, type RawRecord, type RawRun, type RawTest, recordsOf, splitRecords } from '../domain/raw.js'
import { lacksUsage } from '../domain/tokens.js'
import { apportion } from './apportion.js'
import type { ComparedExecution } from './cache-sharing.js'
import { Conversations } from './conversations.js'
import { OutlineReader } from './outline-reader.js'
import { extendId, OutlinedCall } from './outlined-call.js'
import { partsOf } from './parts.js'
import { PromptCache } from './prompt-cache.js'
import { predictSavings } from './savings/predict.js'
import { addSteadyCounts } from './steady-cache.js'

const byStart = (a: OutlinedCall, b: OutlinedCall): number => a.startedAt - b.startedAt

/** Replaces the outline keys on a run's records with what the outlines show, and gives the tests that had any. */
export function profileRun(run: Pick<RawRun, 'tests' | 'outside_tests'>, runFolder: string): RawTest[] {
  const outlines = new OutlineReader(runFolder)
  const groups: OutlinedCall[][] = []
  const profiled = new Set<RawTest>()
  const compared: ComparedExecution[] = []
  const hasExperiment = run.tests.some(({ sides }) => sides)
  for (const test of run.tests) {
    for (const execution of test.executions) {
      const records = recordsOf(execution)
      if (!records.some(({ outline }) => outline)) continue
      profiled.add(test)
      const calls = outlinedCalls(records, outlines, execution.side)
      groups.push(calls)
      if (hasExperiment) compared.push(comparedExecution(test, execution, calls))
    }
  }
  for (const session of run.outside_tests) groups.push(outlinedCalls(recordsOf(session), outlines, null))
  profile(groups, (calls) => {
    addSteadyCounts(compared)
    predictSavings(calls)
  })
  return [...profiled]
}

/** Leaves out the calls of judges, which are in no side's cost. */
function comparedExecution({ id }: RawTest, execution: RawExecution, calls: OutlinedCall[]): ComparedExecution {
  const side = execution.side === null ? undefined : JSON.stringify([id, execution.side])
  const own = new Set(splitRecords(execution).own)
  return { side, case: execution.case ?? execution.repetition, calls: calls.filter(({ record }) => own.has(record)) }
}

let latestReader: OutlineReader | undefined

/** The same for one session's records while it runs. Breaks that only other tests can show are missing. */
export function profileSession(records: readonly RawRecord[], runFolder: string): void {
  if (latestReader?.folder !== runFolder) latestReader = new OutlineReader(runFolder)
  profile([outlinedCalls(records, latestReader, null)])
}

function outlinedCalls(records: readonly RawRecord[], outlines: OutlineReader, side: string | null): OutlinedCall[] {
  const calls: OutlinedCall[] = []
  for (const record of records) {
    if (record.outline === undefined) continue
    const outline = outlines.get(record.outline)
    if (outline && record.tokens.input !== null) calls.push(new OutlinedCall(record, outline, side))
    delete record.outline
    if (record.recorded_at !== undefined) delete record.recorded_at
  }
  return calls.sort(byStart)
}

function profile(executions: readonly OutlinedCall[][], conclude?: (calls: OutlinedCall[]) => void): void {
  try {
    for (const calls of executions) addParts(calls)
    const calls = executions.flat().sort(byStart)
    addCacheBreaks(calls)
    conclude?.(calls)
  } catch {
    // A damaged outline must not cost the run its evidence. Without parts, a call is known to have had no analysis.
    for (const { record } of executions.flat()) {
      delete record.prompt_parts
      delete record.steady
    }
  }
}

function addParts(calls: readonly OutlinedCall[]): void {
  const conversations = new Conversations()
  for (const call of calls) {
    call.link = conversations.add(call)
    call.sizes = apportion(call)
    call.record.prompt_parts = partsOf(call)
  }
  if (calls.length > 1) markRepeats(calls)
}

function markRepeats(calls: readonly OutlinedCall[]): void {
  const firstByRequest = new Map<string, OutlinedCall>()
  const latestByPrompt = new Map<number, OutlinedCall>()
  for (const call of calls) {
    const { record, outline, blocks } = call
    // Asking again is right when the first answer never came whole.
    if (record.usage_gap || lacksUsage(record.tokens)) continue
    // In a conversation that the vendor holds, the same words are a new turn.
    if (blocks.some(({ kind, sizing }) => kind === 'stored' && sizing === 'varying')) continue

    const [request, prompt] = [`${outline.host} ${outline.request}`, blocks.reduce(extendId, 0)]
    const [same, similar] = [firstByRequest.get(request), latestByPrompt.get(prompt)]
    // Requests that leave together draw several samples on purpose, and none has an answer to keep yet.
    if (same && same.answeredAt <= call.startedAt) record.repeated = true
    else if (!same && similar && similar.answeredAt <= call.startedAt) {
      similar.record.asked_again = { cache_read: call.read }
    }
    firstByRequest.set(request, same ?? call)
    latestByPrompt.set(prompt, call)
  }
}

function addCacheBreaks(calls: readonly OutlinedCall[]): void {
  // A mock has no cache, and a recording's counts come from another time than a live call's.
  const cacheOf = ({ record, outline, model }: OutlinedCall) => `${record.origin} ${outline.host} ${model}`
  const cached = calls.filter(({ record }) => record.origin !== 'mock' && !record.combined)
  for (const own of groupBy(cached, cacheOf).values()) {
    const cache = new PromptCache(own[0].model, own)
    for (const call of own) {
      const found = cache.breakOf(call)
      if (found) call.record.cache_break = found
    }
  }
}
