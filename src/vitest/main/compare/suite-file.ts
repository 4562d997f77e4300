import type { TestSpecification } from 'vitest/node'
import { type RawSession, recordsOfAll } from '../../../domain/raw.js'
import type { Turn } from '../../../domain/turn.js'
import { stretchesOf, testsThat } from '../../../evidence/checks.js'
import { type NotedTurn, type TurnTest, testsOfTurn } from '../../../evidence/turn-tests.js'

export interface EndedTurn extends Turn, NotedTurn {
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
  /** Its tests that have used a model. */
  readonly cases = new Set<string>()
  /** A case has shown that it needs the tests before the first. */
  needsSetUp = false
  /** Its plain tests, once a turn has collected them. */
  declared: string[] | undefined

  constructor(
    readonly specification: TestSpecification,
    readonly path: string,
  ) {}

  get tests(): TurnTest[] {
    return this.turns.flatMap(({ tests }) => tests)
  }

  /** The turns that count for their sides: no probe, and none that was set aside. */
  get countedTurns(): EndedTurn[] {
    return this.turns.filter(({ isProbe }) => !isProbe)
  }

  /** Its tests that use no model, and may read an earlier answer. One that fails in a probe may have missed it. */
  get checks(): string[] {
    return stretchesOf(this.selected, this.cases, testsThat('failed', this.turns)).flatMap(({ checks }) => checks)
  }

  /** The tests without a model that run in every turn. */
  get companions(): string[] {
    return this.needsSetUp ? this.selected.filter((name) => !this.cases.has(name)) : this.checks
  }

  /** Without the tests that a filter or the file itself leaves out. */
  private get selected(): string[] {
    const toRun = new Set(this.turns.flatMap(({ facts }) => facts.turn?.toRun ?? []))
    return this.declared?.filter((name) => toRun.has(name)) ?? []
  }

  add(turn: EndedTurn): void {
    this.turns.push(turn)
    const collected = turn.facts.turn && Object.values(turn.facts.turn.cases)
    if (collected?.length || !turn.error) this.declared ??= collected
    for (const { name, usedModel } of turn.tests) if (usedModel) this.cases.add(name)
  }

  /** A test that ran beside another's late calls is a case, since they may be its own, until a turn shows that it needs none. */
  dropCasesWithoutModel(): void {
    const ran = this.countedTurns.flatMap(({ tests }) => tests)
    const idle = new Set(ran.filter((each) => !each.usedModel && passedUnaided(each)).map(({ name }) => name))
    for (const each of this.tests) if (!passedUnaided(each)) idle.delete(each.name)
    for (const { name, test } of this.tests) {
      if (idle.has(name)) for (const execution of test.executions) execution.attribution_doubt = undefined
    }
    for (const turn of this.turns) turn.tests = testsOfTurn(turn.facts)
    for (const name of idle) this.cases.delete(name)
    for (const { name, usedModel } of this.tests) if (usedModel) this.cases.add(name)
  }

  /** Suites also check their answers in `afterAll`. So such a failure is the side's own, unless every side has it. */
  get turnsThatFailAlone(): EndedTurn[] {
    const ran = this.countedTurns
    const failed = ran.filter(({ failedAfterTests }) => failedAfterTests)
    const failingSides = new Set(failed.map(({ side }) => side.name))
    return ran.some(({ side, error }) => !error && !failingSides.has(side.name)) ? failed : []
  }
}

export type PlannedTurn = Omit<Turn, 'journal' | 'declared'> & { file: SuiteFile }

/** A turn's `only` for these tests, each repeated as it would be in a plain run. */
export const onlyTests = (names: readonly string[]): Turn['only'] =>
  Object.fromEntries(names.map((name) => [name, null]))

/** The messages of the warnings with this code, which is how a worker tells the main process about its turn. */
export const notesOf = (turns: readonly EndedTurn[], code: string): string[] =>
  turns.flatMap(({ facts }) => facts.warnings.filter((warning) => warning.code === code).map(({ message }) => message))

const passedUnaided = ({ test }: TurnTest): boolean =>
  test.outcome === 'passed' && recordsOfAll(test.executions).length === 0

const asks = ({ role, records, rejected, children }: RawSession): boolean =>
  role !== 'judge' && (records.length > 0 || rejected !== undefined || children.some(asks))

export const madeCall = ({ test }: TurnTest): boolean =>
  test.executions.some((each) => each.attribution_doubt || asks(each))
