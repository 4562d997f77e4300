import { differOnlyInSwaps, type SuiteSide } from '../../../domain/suite-sides.js'
import { isInTurn, type Turn } from '../../../domain/turn.js'
import type { Suite } from './suite.js'
import { type EndedTurn, onlyTests, type PlannedTurn, type SuiteFile } from './suite-file.js'

/** The sides, beginning with another one for each `offset`, so that none always finds the prompt cache warm. */
export function rotated<T>(sides: readonly T[], offset: number): T[] {
  const first = offset % sides.length
  return [...sides.slice(first), ...sides.slice(0, first)]
}

/**
 * Gives every file a turn with every side. Only a run shows which tests use a model: a file's first turn runs them
 * all, and later turns leave out those that did not, but for its checks. With `isProbe`, they leave out the cases as well.
 */
export class Rotation {
  /** Swaps act only on calls, so then a test that makes none does the same on every side. */
  private readonly onlySwaps: boolean
  /** Sides that have used no model in any file, as an agent made of rules would. They show nothing about a test. */
  private modelless = new Set<string>()

  constructor(
    private readonly suite: Suite,
    private readonly sides: readonly SuiteSide[],
    private readonly every: Pick<Turn, 'only' | 'isProbe'>,
  ) {
    this.onlySwaps = differOnlyInSwaps(sides)
  }

  async run(): Promise<void> {
    await this.runRounds()
    if (this.every.isProbe && !this.onlySwaps) await this.probeSilentSides()
    // Tests that passed only on such a side are now due on the others.
    this.modelless = new Set(this.silentSides.map(({ name }) => name))
    await this.runRounds()
  }

  /** The sides that have had a turn, and used no model yet. */
  private get silentSides(): SuiteSide[] {
    return this.sides.filter(({ name }) => {
      const own = this.suite.turns.filter((turn) => turn.side.name === name)
      return own.length > 0 && !own.some(({ tests }) => tests.some((test) => test.usedModel))
    })
  }

  /** A probe runs each case on one side only, so a side may be silent just because it has met none. */
  private async probeSilentSides(): Promise<void> {
    const file = this.suite.files.find(({ cases }) => cases.size > 0)
    if (!file) return
    const only = onlyTests([...file.cases])
    for (const side of this.silentSides) {
      if (!this.suite.mustStop()) await this.suite.runRound([{ file, side, only, isProbe: true }])
    }
  }

  private async runRounds(): Promise<void> {
    while (!this.suite.mustStop()) {
      // The extra step keeps one side from getting every other file, where those between them use no model.
      const offsetOf = (at: number) => at + Math.floor(at / this.sides.length)
      const planned = this.suite.files.flatMap((file, at) => this.nextTurn(file, offsetOf(at)) ?? [])
      if (planned.length === 0) return
      await this.suite.runRound(planned)
    }
  }

  private nextTurn(file: SuiteFile, offset: number): PlannedTurn | undefined {
    const { isProbe = false } = this.every
    const done = new Set([...this.needNoModel(file), ...(isProbe ? file.cases : [])])
    if (!isProbe) for (const name of file.companions) done.delete(name)
    const due = [...(file.declared ?? []), ...file.cases].filter(
      (name) => !done.has(name) && isInTurn(name, this.every),
    )
    for (const side of rotated(this.sides, offset)) {
      const own = file.turns.filter((turn) => turn.side.name === side.name && Boolean(turn.isProbe) === isProbe)
      const isDue = file.declared ? due.some((name) => !own.some((turn) => isInTurn(name, turn))) : own.length === 0
      if (!isDue) continue
      // Tests can share state, so a side runs all of them in one turn.
      for (const turn of own) this.suite.setAside(turn)
      return { ...this.every, file, side, except: Object.fromEntries([...done].map((name) => [name, true as const])) }
    }
    return undefined
  }

  /** The tests that the turns so far have shown to use no model on any side. */
  private needNoModel(file: SuiteFile): string[] {
    return file.turns.flatMap((turn) => this.settledBy(turn, file)).filter((name) => !file.cases.has(name))
  }

  private settledBy(turn: EndedTurn, { declared = [] }: SuiteFile): string[] {
    const { error, side, tests } = turn
    if (this.onlySwaps) return error ? tests.map(({ name }) => name) : declared.filter((name) => isInTurn(name, turn))
    if (this.modelless.has(side.name)) return []
    // A test that a variable broke or skipped before its first call may still make one on another side.
    return tests.filter(({ test }) => test.outcome === 'passed').map(({ name }) => name)
  }
}
