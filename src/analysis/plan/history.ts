import { type Group, groupBy } from '../../basics/groups.js'
import { recordsOfAll } from '../../domain/raw.js'
import type { Evidence, Execution } from '../../domain/schema.js'
import { changesOf, type SuiteSide } from '../../domain/suite-sides.js'
import { tokenSum } from '../../domain/tokens.js'
import { COMPARE } from '../../evidence/join-turns.js'
import { digestOfTests } from '../../evidence/test-digest.js'
import { mean, sum } from '../../stats/intervals.js'
import { measuredRepetitions, ranToItsEnd } from '../repetitions.js'
import { type Average, averageOf, type PastExecutions } from './average.js'
import { hooksIn, idsByProject, type PastHooks } from './hooks.js'
import { cellsOf, type PlannedCell, type PlannedSuite, type PlannedTest } from './suite.js'

/** Each case's latest executions. The cases of `compare` and of plain runs are tests. */
export type PastCases = Map<string | undefined, PastExecutions>

type Agent = string | null

/** Calls of the same agent differ by up to about this factor from run to run. */
const AS_DEAR = 1.5

const keyOf = (...parts: (string | null)[]): string => JSON.stringify(parts)

/** The key of plain tests' history. A side's name will not do: `--env A=on,off` and `--env B=on,off` give the same names. */
function settingOf(agent: Agent, changes: readonly string[]): string {
  const isOverruled = agent === null || changes.some((change) => change.startsWith('agent='))
  return keyOf(...(isOverruled ? changes : [...changes, `agent=${agent}`].sort()))
}

function mapAt<Key, InnerKey, Value>(maps: Map<Key, Map<InnerKey, Value>>, key: Key): Map<InnerKey, Value> {
  const map = maps.get(key) ?? new Map()
  maps.set(key, map)
  return map
}

/** The latest executions of each test, side and case, with each agent's kept apart. */
export class History {
  /** The tests that a comparison found to use a model, whether or not it ran them. */
  readonly modelTests = new Set<string>()
  private readonly abTests = new Map<string, Map<string | null, PastCases>>()
  private readonly plainTests = new Map<string, PastCases>()
  private readonly outsides = new Map<string, PastHooks>()
  /** Digests of each file's tests that passed without a model, with the run's agent. */
  private readonly withoutModel = new Set<string>()
  private readonly attempts: Map<string | undefined, number>
  private readonly projects: ReturnType<typeof idsByProject>

  /** A past retry counts only if the `planned` test still allows that many attempts. */
  constructor(planned: readonly PlannedTest[] = []) {
    this.attempts = new Map(planned.map(({ id, attempts }) => [id, attempts]))
    this.projects = idsByProject(planned.map(({ id }) => id))
  }

  /** Runs are added newest first. */
  add(evidence: Evidence, agent = evidence.run.agent): void {
    const { run, tests } = evidence
    for (const digest of run.passed_without_calls ?? []) this.withoutModel.add(keyOf(agent, digest))
    for (const { id, sides, experiment, executions } of tests) {
      if (id === COMPARE) for (const name of experiment?.cases ?? []) this.modelTests.add(name)
      for (const own of groupBy(executions, (each) => keyOf(each.side, each.case ?? null)).values()) {
        const [{ side, case: name }] = own
        const changes = experiment?.changes?.[side ?? '']
        if (!sides) this.notePlain(this.ofPlainTests(agent), id, own)
        else if (id !== COMPARE) this.note(mapAt(this.ofAbTest(id, agent), side), name, id, own)
        else if (changes?.length === 0 && name) this.notePlain(this.ofPlainTests(agent), name, own)
        else if (changes) this.note(mapAt(this.plainTests, settingOf(agent, changes)), name, name, own)
      }
    }
    for (const [file, hooks] of hooksIn(evidence, this.projects)) {
      const later = this.outside(file, agent)
      if (!later || (later.wasCutShort && !hooks.wasCutShort)) this.outsides.set(keyOf(agent, file), hooks)
    }
  }

  /** By side, where `null` stands for the hooks around the test. */
  ofAbTest(id: string, agent: Agent): Map<string | null, PastCases> {
    return mapAt(this.abTests, keyOf(agent, id))
  }

  /** As they are, or as a side of `compare` changes them. */
  ofPlainTests(agent: Agent, side?: SuiteSide): PastCases {
    return mapAt(this.plainTests, settingOf(agent, side ? changesOf(side) : []))
  }

  outside(file: string, agent: Agent): PastHooks | undefined {
    return this.outsides.get(keyOf(agent, file))
  }

  hasRun(id: string, agent: Agent): boolean {
    return this.modelTests.has(id) || this.ofPlainTests(agent).has(id) || this.ofAbTest(id, agent).size > 0
  }

  /** Whether just these tests of one file passed without a model in some run. */
  usedNoModel(ids: readonly string[], agent: Agent): boolean {
    return this.withoutModel.has(keyOf(agent, digestOfTests(ids)))
  }

  /** Whether older runs could add nothing. */
  knowsAllOf({ tests, agent, traits, comparison }: PlannedSuite): boolean {
    const sideNamed = (name: string | null) => comparison?.find((side) => side.name === name)
    const knows = ({ id }: PlannedTest, { side, case: name }: PlannedCell) =>
      traits.has(id)
        ? this.ofAbTest(id, agent).get(side)?.has(name)
        : isSettled(this.ofPlainTests(agent, sideNamed(side)).get(id))
    const knowsTests = tests.every((test) => cellsOf(test).every((cell) => knows(test, cell)))
    return knowsTests && ![...this.outsides.values()].some(({ wasCutShort }) => wasCutShort)
  }

  private note(cases: PastCases, name: string | undefined, test: string | undefined, executions: Execution[]): void {
    const sample = !cases.has(name) && this.sampleFor(test, executions)
    if (sample) cases.set(name, sample)
  }

  /** A failed assertion may have come before the test's last call. Its latest run that passed shows how many it makes. */
  private notePlain(cases: PastCases, id: string, executions: Execution[]): void {
    const later = cases.get(id)
    const sample = !isSettled(later) && this.sampleFor(id, executions)
    if (!sample) return
    const hasFailed = !sample.wasCutShort && executions.every(({ classification }) => classification !== 'passed')
    if (!later) cases.set(id, hasFailed ? { ...sample, wasCutShort: true, hasFailed } : sample)
    else if (!hasFailed && !sample.wasCutShort) {
      const [failed, passed] = [averageOf(later), averageOf(sample)]
      if (failed.calls >= passed.calls) cases.set(id, { sessions: later.sessions, count: later.count })
      else if (costPerCall(failed) <= costPerCall(passed) * AS_DEAR) cases.set(id, sample)
      // The agent has become dearer, so the pass is out of date.
      else later.hasFailed = false
    }
  }

  private sampleFor(test: string | undefined, executions: Execution[]): PastExecutions | undefined {
    const attempts = executions.filter(({ attempt }) => attempt <= (this.attempts.get(test) ?? 1))
    const sample = sampleOf(measuredRepetitions(attempts))
    const records = recordsOfAll(sample.sessions)
    // Mocked calls, and calls without counts, say nothing of what a model will bill.
    const isTelling =
      records.length === 0 || records.some(({ origin, tokens }) => origin !== 'mock' && tokenSum(tokens))
    return sample.count > 0 && isTelling ? sample : undefined
  }
}

const costPerCall = ({ cost_usd, tokens, calls }: Average): number => (cost_usd ?? tokens) / Math.max(1, calls)

const isSettled = (sample: PastExecutions | undefined): boolean => sample !== undefined && !sample.hasFailed

/** A repetition that was cut short would have used more. So it counts only if it used more than a whole one, or none is whole. */
function sampleOf(repetitions: Group<Execution>[]): PastExecutions {
  const isWhole = (attempts: Execution[]) => attempts.some((each) => ranToItsEnd(each) && !each.exhausted_budget)
  const tokensOf = (attempts: Execution[]) => sum(recordsOfAll(attempts).map(({ tokens }) => tokenSum(tokens)))
  const whole = repetitions.filter(isWhole)
  const usual = whole.length > 0 ? mean(whole.map(tokensOf)) : -1
  const sessions = repetitions.filter((each) => isWhole(each) || tokensOf(each) > usual).map(asOneSession)
  return { sessions, count: sessions.length, wasCutShort: sessions.length > whole.length }
}

const asOneSession = (attempts: Group<Execution>): Execution => ({
  ...attempts[0],
  records: attempts.flatMap(({ records }) => records),
  children: attempts.flatMap(({ children }) => children),
  duration_ms: sum(attempts.map(({ duration_ms }) => duration_ms ?? 0)),
})
