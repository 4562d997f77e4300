import type { RunnerTask } from 'vitest'
import type { TestModule, TestSpecification, Vitest } from 'vitest/node'
import { pathFrom } from '../../../basics/paths.js'
import { compareText } from '../../../basics/text.js'
import type { Turn } from '../../../domain/turn.js'
import { type TurnTest, testsOfTurn } from '../../../evidence/join-turns.js'
import { UNSAVED_LINES } from '../../../journal/facts.js'
import type { FileFacts } from '../../../journal/file-facts.js'
import type { LiveRun } from '../../../run/live-run.js'
import { fileOfError, fileTaskOf, takeMeta } from '../../internals.js'
import { provideTurns } from '../inject.js'
import { firstLineOf, hasRun, isUnfinished, suitesWithErrors } from '../test-counts.js'
import { afterFirstCall, secondTry, settleTries } from './entangled.js'

export interface EndedTurn extends Turn {
  facts: FileFacts
  tests: TurnTest[]
  /** The first failure outside the tests: at import, in a shared hook, or of the worker itself. */
  error: string | undefined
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

/** Runs test files for sides, in rounds. Each round is one run of Vitest's, and holds a file at most once. */
export class Suite {
  readonly files: SuiteFile[]
  readonly unhandledErrors: string[] = []
  /** Of the latest round. */
  latestTurns: EndedTurn[] = []
  private rounds = 0

  constructor(
    private readonly vitest: Vitest,
    specifications: readonly TestSpecification[],
    private readonly run: LiveRun,
    /** Asked before each round. */
    readonly mustStop: () => boolean,
  ) {
    this.files = specifications
      .toSorted((a, b) => compareText(a.project.name, b.project.name) || compareText(a.moduleId, b.moduleId))
      .map((each) => new SuiteFile(each, pathFrom(vitest.config.root, each.moduleId)))
  }

  get turns(): EndedTurn[] {
    return this.files.flatMap(({ turns }) => turns)
  }

  get cases(): string[] {
    return this.files.flatMap(({ cases }) => [...cases])
  }

  async runRound(planned: readonly PlannedTurn[]): Promise<EndedTurn[]> {
    const turns = await this.runTurns(planned)
    const again = planned.flatMap(({ file }) => secondTry(file))
    if (again.length === 0 || this.mustStop()) return turns
    const secondTries = await this.runTurns(again)
    for (const { file } of again) settleTries(file)
    return [...turns, ...secondTries]
  }

  private async runTurns(planned: readonly PlannedTurn[]): Promise<EndedTurn[]> {
    const { vitest, run } = this
    this.rounds++
    const started = planned.map(({ file, ...plan }) => {
      const { specification, declared } = file
      const turn: Turn = { ...plan, declared, journal: `${specification.taskId}-${this.rounds}` }
      run.fileStarted(turn.journal)
      return { file, specification, turn, earlier: specification.testModule }
    })
    provideTurns(vitest, started)
    const { exitCode } = process
    const { unhandledErrors } = await vitest.runTestSpecifications(started.map(({ specification }) => specification))
    // A test that fails is a result here.
    process.exitCode = exitCode
    // A probe's own refusals may go unhandled.
    if (!planned[0]?.isProbe) this.unhandledErrors.push(...unhandledErrors.map(firstLineOf))

    this.latestTurns = started.map(({ file, specification, turn, earlier }) => {
      const module = specification.testModule === earlier ? undefined : specification.testModule
      const facts = run.fileEnded(turn.journal, module && takeMeta(module, UNSAVED_LINES))
      const failed = module ? failedSuites(module, turn) : []
      const error = !module || isUnfinished(module) ? 'its worker died' : failed.map(errorOf)[0]
      const failedAfterTests =
        failed.some(hasRun) || unhandledErrors.some((error) => fileOfError(error) === specification.moduleId)
      const ended = { ...turn, facts, tests: testsOfTurn(facts), error, failedAfterTests }
      file.add(ended)
      return ended
    })
    return this.latestTurns
  }
}

const errorOf = (suite: RunnerTask): string => firstLineOf(suite.result?.errors?.[0])

/**
 * Leaves out the failures that the comparison itself causes: those that follow a probe's refusals, and Vitest's for a
 * snapshot that a failing test did not reach, which comes only because snapshots may not be written.
 */
function failedSuites(module: TestModule, { isProbe }: Turn): RunnerTask[] {
  return suitesWithErrors(fileTaskOf(module)).filter(
    (suite) => !(isProbe && hasRun(suite)) && !errorOf(suite).startsWith('Obsolete snapshots found'),
  )
}
