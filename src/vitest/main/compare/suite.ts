import type { RunnerTask } from 'vitest'
import type { TestModule, TestSpecification, Vitest } from 'vitest/node'
import { pathFrom } from '../../../basics/paths.js'
import { compareText } from '../../../basics/text.js'
import type { Turn } from '../../../domain/turn.js'
import { testsOfTurn } from '../../../evidence/turn-tests.js'
import { UNSAVED_LINES } from '../../../journal/facts.js'
import { JournalWriter } from '../../../journal/writer.js'
import type { LiveRun } from '../../../run/live-run.js'
import { fileOfError, fileTaskOf, takeMeta } from '../../internals.js'
import { provideTurns } from '../inject.js'
import { firstLineOf, hasRun, isUnfinished, suitesWithErrors } from '../test-counts.js'
import { probeWithSetUp } from './entangled.js'
import { type EndedTurn, onlyTests, type PlannedTurn, SuiteFile } from './suite-file.js'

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

  get countedTurns(): EndedTurn[] {
    return this.files.flatMap(({ countedTurns }) => countedTurns)
  }

  get cases(): string[] {
    return this.files.flatMap(({ cases }) => [...cases])
  }

  /** A turn that proves to have lacked the first tests of its file is run again with them. */
  async runRound(planned: readonly PlannedTurn[]): Promise<EndedTurn[]> {
    const turns = await this.runTurns(planned)
    const probes = planned.flatMap(({ file }) => probeWithSetUp(file))
    if (probes.length === 0 || this.mustStop()) return turns
    await this.runTurns(probes)
    const lacking = probes
      .map(({ file }) => file)
      .filter((file) => file.turns.at(-1)?.tests.some((test) => test.usedModel))
    for (const file of lacking) {
      file.needsSetUp = true
      this.setAside(file.turns.at(-2) as EndedTurn)
    }
    const again = planned.filter(({ file }) => lacking.includes(file))
    if (again.length > 0 && !this.mustStop()) turns.push(...(await this.runTurns(again)))
    return turns
  }

  /** Makes a turn count as a probe, for no side. Its journal says so, in case the run is killed. */
  setAside(turn: EndedTurn): void {
    if (turn.isProbe) return
    turn.isProbe = true
    if (!turn.facts.turn) return
    const journal = new JournalWriter(this.run.folder.path, turn.journal, { role: 'guest', followFrom: 0 })
    journal.add(['turn', { ...turn.facts.turn, isProbe: true }])
    journal.close()
    this.run.fileEnded(turn.journal, journal.unsaved)
  }

  private async runTurns(planned: readonly PlannedTurn[]): Promise<EndedTurn[]> {
    const { vitest, run } = this
    this.rounds++
    const started = planned.map(({ file, ...plan }) => {
      const { specification, declared } = file
      const turn: Turn = {
        ...withCompanions(plan, file.companions),
        declared,
        journal: `${specification.taskId}-${this.rounds}`,
      }
      run.fileStarted(turn.journal)
      return { file, specification, turn, earlier: specification.testModule }
    })
    provideTurns(vitest, started)
    const { exitCode } = process
    const { unhandledErrors } = await vitest.runTestSpecifications(started.map(({ specification }) => specification))
    // Vitest sets it when a test fails, which in a comparison is only a result.
    process.exitCode = exitCode
    // A probe's own refusals may go unhandled.
    if (!planned[0]?.isProbe) this.unhandledErrors.push(...unhandledErrors.map(firstLineOf))

    this.latestTurns = started.map(({ file, specification, turn, earlier }) => {
      // A worker that died before it reported leaves the module of the round before.
      const module = specification.testModule === earlier ? undefined : specification.testModule
      const facts = run.fileEnded(turn.journal, module && takeMeta(module, UNSAVED_LINES))
      const failed = module ? failedSuites(module, turn) : []
      const died = !module || isUnfinished(module)
      const error = died ? 'its worker died' : failed.map(errorOf)[0]
      const failedBeforeTests = died || !failed.every(hasRun)
      const failedAfterTests =
        failed.some(hasRun) || unhandledErrors.some((error) => fileOfError(error) === specification.moduleId)
      const ended = { ...turn, facts, tests: testsOfTurn(facts), error, failedBeforeTests, failedAfterTests }
      file.add(ended)
      return ended
    })
    return this.latestTurns
  }
}

/** Adds the tests that run in every turn, whether the plan lists what is to run or what is left out. */
function withCompanions(plan: Omit<PlannedTurn, 'file'>, names: readonly string[]): Omit<PlannedTurn, 'file'> {
  const only = plan.only && { ...onlyTests(names), ...plan.only }
  const except = { ...plan.except }
  for (const name of names) delete except[name]
  return { ...plan, only, except }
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
