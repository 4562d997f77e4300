import type { RawExecution } from '../../../domain/raw.js'
import type { Missing } from '../../../domain/schema.js'
import { isInTurn } from '../../../domain/turn.js'
import type { TurnTest } from '../../../evidence/join-turns.js'
import { isGraded } from '../../../verdicts/trial.js'
import { afterFirstCall, type EndedTurn, madeCall, type PlannedTurn, type SuiteFile } from './suite-file.js'

// A test's result is not always its own: it can rest on an earlier test of its file, or on what another side left behind.

/** Cases that just failed before any call may need earlier tests that the turn left out, so they run again with those. */
export function secondTry(file: SuiteFile): PlannedTurn[] {
  const turn = file.turns.at(-1) as EndedTurn
  const failed = turn.tests
    .filter(({ name, test, usedModel }) => file.cases.has(name) && !usedModel && test.outcome === 'failed')
    .map(({ name }) => name)
  if (failed.length === 0 || turn.isProbe) return []
  const declared = file.declared ?? []
  const passed = new Set(file.tests.filter(({ test }) => test.outcome === 'passed').map(({ name }) => name))
  const leftOut = declared
    .slice(0, declared.findLastIndex((name) => failed.includes(name)) + 1)
    .filter((name) => passed.has(name) && !file.cases.has(name) && !isInTurn(name, turn))
  const only = Object.fromEntries([...leftOut, ...failed].map((name) => [name, turn.only?.[name] ?? null]))
  return leftOut.length > 0 ? [{ file, side: turn.side, only }] : []
}

/** Leaves each test one result: that of its second try if it reached a model then, and else the first. */
export function settleTries({ turns }: SuiteFile): void {
  const [first, second] = turns.slice(-2) as [EndedTurn, EndedTurn]
  const reached = second.tests.filter(({ usedModel }) => usedModel).map(({ name }) => name)
  forget(first, reached)
  forget(
    second,
    Object.keys(second.only ?? {}).filter((name) => !reached.includes(name)),
  )
}

function forget(turn: EndedTurn, names: string[]): void {
  turn.except = { ...turn.except, ...Object.fromEntries(names.map((name) => [name, true])) }
  for (const { name, test } of turn.tests) if (!isInTurn(name, turn)) test.executions = []
  turn.tests = turn.tests.filter(({ name }) => isInTurn(name, turn))
}

/**
 * The results that came without a call, though the test made one in another turn of the same `kind`. That is how a
 * cache on disk shows, which hands one side's answers to the next.
 */
export function resultsWithoutCalls(file: SuiteFile, kind: (turn: EndedTurn) => string) {
  const turns = file.turns.filter(({ isProbe }) => !isProbe)
  const keyOf = (turn: EndedTurn, { name }: TurnTest) => `${kind(turn)} ${name}`
  const asked = new Set(turns.flatMap((turn) => turn.tests.filter(madeCall).map((test) => keyOf(turn, test))))
  return turns.flatMap((turn) => {
    const followers = new Set(afterFirstCall(turn))
    // An earlier answer can fail a test before its call. Where turns run different tests, it can also spare the call.
    const isExplained = (test: TurnTest) =>
      followers.has(test) && (test.test.outcome === 'failed' || turn.only !== undefined)
    return turn.tests
      .filter((test) => asked.has(keyOf(turn, test)) && !madeCall(test) && !isExplained(test))
      .map((test) => ({ side: turn.side.name, test }))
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

/** A file that fails after its tests puts only passes in doubt, since nothing says which test was at fault. */
export function overrule(executions: readonly RawExecution[], missing: Missing): void {
  for (const execution of executions.filter(isGraded)) {
    if (missing !== 'file' || execution.classification === 'passed') execution.missing = missing
  }
}

/** Tests that are no cases, and follow one in its `describe`. Nothing shows whether they check its answer. */
export function followersOfCases({ declared = [], cases, tests }: SuiteFile): string[] {
  const ran = new Set(tests.filter(({ isMocked }) => !isMocked).map(({ name }) => name))
  const groupsWithCases = new Set<string>()
  return declared.filter((name) => {
    const group = name.slice(0, name.lastIndexOf(' > '))
    if (cases.has(name)) groupsWithCases.add(group)
    return groupsWithCases.has(group) && !cases.has(name) && ran.has(name)
  })
}
