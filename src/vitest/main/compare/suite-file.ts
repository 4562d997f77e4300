import type { TestSpecification } from 'vitest/node'
import type { RawSession } from '../../../domain/raw.js'
import type { Turn } from '../../../domain/turn.js'
import type { TurnTest } from '../../../evidence/join-turns.js'
import type { FileFacts } from '../../../journal/file-facts.js'

export interface EndedTurn extends Turn {
  facts: FileFacts
  tests: TurnTest[]
  /** The first failure outside the tests: at import, in a shared hook, or of the worker itself. */
  error: string | undefined
  /** Something kept tests from running: the import, a hook before them, or the worker's death. */
  failedBeforeTests: boolean
  /** In a hook after tests, or on an error that none handled. */
  failedAfterTests: boolean
}

/** A test file in one project, and the turns that it has had. */
export class SuiteFile {
  readonly turns: EndedTurn[] = []
  /** Its tests that have used a model, or shown that they check another test's answer. */
  readonly cases = new Set<string>()
  /** Its tests that did not pass after another had got an answer, which may be what they check. */
  readonly suspects = new Set<string>()
  /** Its plain tests, once a turn has collected them. */
  declared: string[] | undefined

  constructor(
    readonly specification: TestSpecification,
    readonly path: string,
  ) {}

  get tests(): TurnTest[] {
    return this.turns.flatMap(({ tests }) => tests)
  }

  add(turn: EndedTurn): void {
    this.turns.push(turn)
    const collected = turn.facts.turn && Object.values(turn.facts.turn.cases)
    if (collected?.length || !turn.error) this.declared ??= collected
    for (const { name, usedModel } of turn.tests) if (usedModel) this.cases.add(name)
    if (turn.isProbe) return
    for (const { name, test } of turn.tests)
      if (test.outcome === 'passed' && this.suspects.has(name)) this.cases.add(name)
    for (const { name, test } of afterFirstCall(turn)) if (test.outcome !== 'passed') this.suspects.add(name)
  }

  /** Suites also check their answers in `afterAll`. So such a failure is the side's own, unless every side has it. */
  get turnsThatFailAlone(): EndedTurn[] {
    const ran = this.turns.filter(({ isProbe }) => !isProbe)
    const failed = ran.filter(({ failedAfterTests }) => failedAfterTests)
    const failingSides = new Set(failed.map(({ side }) => side.name))
    return ran.some(({ side, error }) => !error && !failingSides.has(side.name)) ? failed : []
  }
}

export type PlannedTurn = Omit<Turn, 'journal' | 'declared'> & { file: SuiteFile }

const asks = ({ role, records, rejected, children }: RawSession): boolean =>
  role !== 'judge' && (records.length > 0 || rejected !== undefined || children.some(asks))

export const madeCall = ({ test }: TurnTest): boolean =>
  test.executions.some((each) => each.attribution_doubt || asks(each))

/** The tests that can have read an answer which another one got in the same turn. */
export function afterFirstCall({ tests }: EndedTurn): TurnTest[] {
  const first = tests.findIndex(madeCall)
  return first < 0 ? [] : tests.slice(first + 1)
}
