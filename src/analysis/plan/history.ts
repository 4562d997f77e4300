import { groupBy } from '../../basics/groups.js'
import type { Evidence, Execution, Session } from '../../domain/schema.js'
import { COMPARE } from '../../evidence/join-turns.js'
import { isGraded } from '../../verdicts/trial.js'
import { averageOf } from '../per-execution.js'
import { cellsOf, type PlannedSuite } from './suite.js'

/** The one side of a pilot of plain tests. */
export const PILOT_SIDE = 'pilot'

/** Sessions that stand for `count` executions. */
export interface PastExecutions {
  sessions: (Session & Partial<Pick<Execution, 'duration_ms'>>)[]
  count: number
}

/** Whose executions: a side of an `ab` or of `compare`, or with `null` the plain tests as they are. */
export interface Subject {
  agent: string | null
  side: string | null
}

/** Each case's latest executions. The cases of `compare` and of plain runs are tests. */
export type PastCases = ReadonlyMap<string | undefined, PastExecutions>

const keyOf = (...parts: (string | null)[]): string => JSON.stringify(parts)

/** The latest executions of each test, side and case, with each agent's kept apart. */
export class History {
  /** The tests that a comparison found to use a model, whether or not it ran them. */
  readonly modelTests = new Set<string>()
  private readonly samples = new Map<string, Map<string | undefined, PastExecutions>>()
  private readonly sides = new Map<string, Set<string>>()
  private readonly outsides = new Map<string, PastExecutions>()

  /** Runs are added newest first. */
  add({ run, tests, outside_tests }: Evidence, agent = run.agent): void {
    for (const { id, sides, experiment, executions } of tests) {
      const isComparison = id === COMPARE
      if (isComparison) for (const name of experiment?.cases ?? []) this.modelTests.add(name)
      // An execution that the vendor turned away, or that lacked a recording, would make the test look cheap.
      const measured = executions.filter(isGraded)
      for (const [side, own] of groupBy(measured, (each) => each.side)) {
        const subject = { agent, side: isComparison && side === PILOT_SIDE ? null : side }
        for (const [name, sessions] of groupBy(own, (each) => (sides ? each.case : id)))
          this.note(sides ? id : COMPARE, subject, name, sessions)
      }
    }
    // A file has a session for each project and process that called outside its tests. Merged jobs each have their own.
    const jobs = run.filtered_by.includes('selection') ? Math.max(1, run.merged_from.length) : 1
    const comparison = tests.find(({ id }) => id === COMPARE)
    for (const [file, sessions] of groupBy(outside_tests, (session) => session.file)) {
      const count = comparison ? sessions.length : Math.min(jobs, sessions.length)
      if (!this.outsides.has(keyOf(agent, file))) this.outsides.set(keyOf(agent, file), { sessions, count })
    }
  }

  /** `experiment` is an `ab` test's id, or `COMPARE` for plain tests. */
  of(experiment: string, { agent, side }: Subject): PastCases {
    return this.samples.get(keyOf(agent, experiment, side)) ?? new Map()
  }

  sidesOf(experiment: string, agent: string | null): string[] {
    return [...(this.sides.get(keyOf(agent, experiment)) ?? [])]
  }

  outside(file: string, agent: string | null): PastExecutions | undefined {
    return this.outsides.get(keyOf(agent, file))
  }

  /** Whether older runs could add nothing. */
  knowsAllOf({ tests, agent, traits }: PlannedSuite): boolean {
    return tests.every((test) =>
      cellsOf(test).every(({ side, case: name }) =>
        traits.has(test.id)
          ? this.of(test.id, { agent, side }).has(name)
          : this.of(COMPARE, { agent, side }).has(test.id),
      ),
    )
  }

  private note(experiment: string, { agent, side }: Subject, name: string | undefined, sessions: Execution[]): void {
    const key = keyOf(agent, experiment, side)
    const byCase = this.samples.get(key) ?? new Map<string | undefined, PastExecutions>()
    if (byCase.has(name)) return
    const { tokens, tokens_incomplete } = averageOf(sessions)
    if (tokens === 0 && tokens_incomplete) return
    this.samples.set(key, byCase.set(name, { sessions, count: sessions.length }))
    const ofExperiment = keyOf(agent, experiment)
    if (side !== null) this.sides.set(ofExperiment, (this.sides.get(ofExperiment) ?? new Set<string>()).add(side))
  }
}
