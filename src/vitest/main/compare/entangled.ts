import type { RawExecution } from '../../../domain/raw.js'
import type { Missing } from '../../../domain/schema.js'
import { ASSERTED_NOTHING, isInTurn } from '../../../domain/turn.js'
import { groupOf } from '../../../evidence/checks.js'
import type { TurnTest } from '../../../evidence/turn-tests.js'
import { isGraded } from '../../../verdicts/trial.js'
import { type EndedTurn, madeCall, notesOf, onlyTests, type PlannedTurn, type SuiteFile } from './suite-file.js'

// A test's result is not always its own: it can rest on an earlier test of its file, or on what another side left behind.

/** Cases that just failed before any call may need the first tests of their file, which the turn left out. */
export function probeWithSetUp(file: SuiteFile): PlannedTurn[] {
  const turn = file.turns.at(-1) as EndedTurn
  const failed = turn.tests
    .filter(({ name, test, usedModel }) => file.cases.has(name) && !usedModel && test.outcome === 'failed')
    .map(({ name }) => name)
  if (failed.length === 0 || turn.isProbe || file.needsSetUp) return []
  const passed = new Set(file.tests.filter(({ test }) => test.outcome === 'passed').map(({ name }) => name))
  const leftOut = (file.declared ?? []).filter(
    (name) => passed.has(name) && !file.cases.has(name) && !isInTurn(name, turn),
  )
  return leftOut.length > 0 ? [{ file, side: turn.side, only: onlyTests([...leftOut, ...failed]), isProbe: true }] : []
}

/** A test or a file that may need more answers than it gets from a search, which runs a few tests at a time. */
export function dependentTest(files: readonly SuiteFile[]): string | undefined {
  const asking = files.flatMap(({ turns }) => turns).filter(({ tests }) => tests.some(madeCall))
  const askingSides = new Set(asking.map(({ side }) => side.name))
  return files.flatMap((file) => [
    ...dependentChecks(file),
    ...graders(file, askingSides),
    ...failingAfterwards(file),
  ])[0]
}

/** An `afterAll` that needs all the answers fails on every side, which would count against none. */
function failingAfterwards({ path, countedTurns, turnsThatFailAlone }: SuiteFile): string[] {
  const hasFailed = countedTurns.some(({ failedAfterTests }) => failedAfterTests)
  return hasFailed && turnsThatFailAlone.length === 0 ? [path] : []
}

/** Nothing tells a broken unit test from a check that needs all the answers, so one that fails is taken for the latter. */
function dependentChecks({ checks, turns }: SuiteFile): string[] {
  const runs = turns.map(({ facts, tests }) => ({
    toRun: new Set(facts.turn?.toRun),
    ran: new Map(tests.map(({ name, test }) => [name, test.executions.at(-1)?.classification])),
  }))
  return checks.filter((name) => {
    const endings = runs.filter(({ toRun }) => toRun.has(name)).map(({ ran }) => ran.get(name))
    return !endings.every((ending) => ending === 'passed') && !endings.every((ending) => ending === 'skipped')
  })
}

/** Tests that judge or score, and ask nothing themselves. On a side that never asks, all tests look like that. */
function graders(file: SuiteFile, askingSides: ReadonlySet<string>): string[] {
  const asked = new Set(file.tests.filter(madeCall).map(({ name }) => name))
  return file.countedTurns
    .flatMap(({ side, tests }) => (askingSides.has(side.name) ? tests : []))
    .filter(({ name, test }) => !asked.has(name) && test.executions.some(hasGraded))
    .map(({ name }) => name)
}

const hasGraded = ({ scores, children }: RawExecution): boolean =>
  scores !== undefined || children.some(({ role }) => role === 'judge')

/**
 * The results that came without a call, though the test made one in another turn of the same `kind`. That is how a
 * cache on disk shows, which hands one side's answers to the next.
 */
export function resultsWithoutCalls({ countedTurns: turns }: SuiteFile, kind: (turn: EndedTurn) => string) {
  const keyOf = (turn: EndedTurn, { name }: TurnTest) => `${kind(turn)} ${name}`
  const asked = new Set(turns.flatMap((turn) => turn.tests.filter(madeCall).map((test) => keyOf(turn, test))))
  return turns.flatMap((turn) => {
    const firstCall = turn.tests.findIndex(madeCall)
    const followers = new Set(firstCall < 0 ? [] : turn.tests.slice(firstCall + 1))
    // An earlier answer can fail a test before its call. Where turns run different tests, it can also spare the call.
    const isExplained = (test: TurnTest) =>
      followers.has(test) && (test.test.outcome === 'failed' || turn.only !== undefined)
    return turn.tests
      .filter((test) => asked.has(keyOf(turn, test)) && !madeCall(test) && !isExplained(test))
      .map((test) => ({ side: turn.side.name, test }))
  })
}

/** Tests without a model that ran on one side only, and follow a case that has no `expect`. They may check its answer. */
export function followersOfCases({ declared = [], cases, checks, tests, turns }: SuiteFile): string[] {
  const unchecked = new Set(notesOf(turns, ASSERTED_NOTHING))
  for (const { name, test } of tests) if (test.executions.some(hasGraded)) unchecked.delete(name)
  const ranOnce = new Set(tests.filter(({ isMocked }) => !isMocked).map(({ name }) => name))
  for (const name of [...cases, ...checks]) ranOnce.delete(name)
  const groupsWithCases = new Set<string>()
  return declared.filter((name) => {
    if (cases.has(name) && unchecked.has(name)) groupsWithCases.add(groupOf(name))
    return ranOnce.has(name) && groupsWithCases.has(groupOf(name))
  })
}

/** A swap acts only on calls, so with the same variables and agent a test should make its first on every side. */
const variablesOf = ({ side }: EndedTurn): string => JSON.stringify([side.env, side.agent])

/** The tests whose results say nothing of their side, and why. */
export function unknownResults(files: readonly SuiteFile[]): Map<TurnTest, Missing> {
  const unknown = new Map<TurnTest, Missing>()
  for (const file of files) {
    for (const test of file.turnsThatFailAlone.flatMap(({ tests }) => tests)) unknown.set(test, 'file')
    for (const { test } of resultsWithoutCalls(file, variablesOf)) unknown.set(test, 'no_call')
  }
  return unknown
}

/** Marks graded results as missing. Where a file failed after its tests, a test's own failure still counts. */
export function overrule(executions: readonly RawExecution[], missing: Missing): void {
  for (const execution of executions.filter(isGraded)) {
    if (missing !== 'file' || execution.classification === 'passed') execution.missing = missing
  }
}
