import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { messageOf } from '../basics/error.js'
import { writeAtomically } from '../basics/files.js'
import { onRealDisk } from '../basics/node-internals.js'
import { dollars, integer } from '../basics/numbers.js'
import type { RunBudget } from '../domain/budgets.js'
import type { Settings } from '../domain/options.js'
import { fromNano, toNano } from '../domain/tally.js'
import type { Reservation } from '../journal/facts.js'
import { CallsUnderWay } from './calls-under-way.js'
import type { Charge } from './charge.js'
import { RowFile } from './row-file.js'

/** A row of the ledger holds a change to each of these. */
const SUMS = ['tokens', 'nanoUsd', 'estimatedTokens', 'uncountedCalls', 'stops'] as const
/** It can also begin a call's reservation or, with only its id, end it. */
const COLUMNS = [...SUMS, 'id', 'pid', 'since', 'reservedTokens', 'reservedNanoUsd'] as const
type Row = Record<(typeof COLUMNS)[number], number>

/** The spend of all processes, shared through one file that each appends to and follows. */
export class RunCap {
  private readonly sums = { tokens: 0, nanoUsd: 0, estimatedTokens: 0, uncountedCalls: 0, stops: 0 }
  private readonly ledger: RowFile<keyof Row>
  private readonly underWay = new CallsUnderWay()
  /** The ids of the reservations that were begun here, and not ended here. */
  private readonly reserved = new Set<number>()
  private stopped: string | undefined

  /** The cap that these settings ask for, if any. Replay spends nothing. */
  static of({ runBudget, lastingFolder, mode }: Settings): RunCap | undefined {
    const capped = runBudget?.max_tokens !== undefined || runBudget?.max_usd !== undefined
    return capped && lastingFolder && mode !== 'replay' ? new RunCap(runBudget, lastingFolder) : undefined
  }

  constructor(
    readonly limits: RunBudget,
    private readonly folder: string,
  ) {
    this.ledger = new RowFile(join(folder, 'ledger'), COLUMNS)
  }

  get tokens(): number {
    return this.sums.tokens
  }

  get usd(): number {
    return fromNano(this.sums.nanoUsd)
  }

  /** Counts a call anew. One that cannot be priced stops a run that is capped in dollars. */
  replace(before: Charge, after: Charge): void {
    const estimatedTokens = after.estimatedTokens - before.estimatedTokens
    const change = {
      tokens: after.tokens - before.tokens + estimatedTokens,
      nanoUsd: after.nanoUsd + after.estimatedNanoUsd - before.nanoUsd - before.estimatedNanoUsd,
      estimatedTokens,
      uncountedCalls: Number(after.uncounted !== undefined) - Number(before.uncounted !== undefined),
      ...this.changeOf(before.reserved, after.reserved),
    }
    if (after.uncounted) this.leaveReason('uncounted', `the run cap cannot be kept: ${after.uncounted}`)
    if (Object.values(change).some((amount) => amount !== 0)) this.append(change)
    if (after.unpriced && this.limits.max_usd !== undefined) {
      this.stop(`the run cap in dollars cannot be kept: ${after.unpriced}`)
    }
  }

  /** Whether a call must wait for those under way. */
  crowdsOut(call: Reservation): boolean {
    return !this.stopReason() && this.underWay.crowdOut(call, this.sums, this.limits)
  }

  /** Takes in what other processes have spent. It stops no run, since an estimate past the cap may be taken back. */
  refresh(): void {
    this.failClosed(() => this.catchUp())
  }

  /** Why the run has stopped, if it has. */
  stopReason(): string | undefined {
    if (this.stopped) return this.stopped
    this.refresh()
    this.stopped ??= this.limitReached()
    return this.stopped
  }

  /** Why no new call may start. Spend that cannot be counted stops the run here. */
  refusal(): string | undefined {
    if (!this.stopReason() && this.sums.uncountedCalls > 0) this.failClosed(() => this.stop(this.reason('uncounted')))
    return this.stopped
  }

  /** Makes a stop known to all processes. Estimates can be taken back, so the ledger alone may not show it. */
  stop(reason: string): void {
    this.stopped = this.stopReason() ?? reason
    if (this.sums.stops > 0) return
    this.leaveReason('stop', this.stopped)
    this.append({ stops: 1 })
    this.sums.stops++
  }

  /** Calls that outlast their test file may never end, so nobody is to wait for them. */
  close(): void {
    for (const id of this.reserved) this.append({ id })
    this.reserved.clear()
    this.failClosed(() => this.ledger.close())
  }

  private changeOf(before: Reservation | undefined, after: Reservation | undefined): Partial<Row> {
    if (before && !after) {
      this.reserved.delete(before.id)
      return { id: before.id }
    }
    if (before || !after) return {}
    const { id, pid, since, tokens, nanoUsd } = after
    this.reserved.add(id)
    return { id, pid, since, reservedTokens: tokens, reservedNanoUsd: nanoUsd }
  }

  private limitReached(): string | undefined {
    const { max_tokens, max_usd } = this.limits
    const { tokens, nanoUsd, estimatedTokens } = this.sums
    const estimated =
      estimatedTokens > 0 ? `, with an estimated ${integer(estimatedTokens)} tokens that were not reported` : ''
    if (max_tokens !== undefined && tokens >= max_tokens) {
      return `the run reached its cap of ${integer(max_tokens)} tokens (runBudget.max_tokens)${estimated}`
    }
    if (max_usd !== undefined && nanoUsd >= toNano(max_usd)) {
      return `the run reached its cap of ${dollars(max_usd)} (runBudget.max_usd)${estimated}`
    }
    return undefined
  }

  private catchUp(): void {
    for (const row of this.ledger.news()) {
      for (const name of SUMS) this.sums[name] += row[name]
      const { id, pid, since, reservedTokens: tokens, reservedNanoUsd: nanoUsd } = row
      if (pid === 0) this.underWay.remove(id)
      else this.underWay.add({ id, pid, since, tokens, nanoUsd })
    }
    if (this.sums.stops > 0) this.stopped = this.reason('stop')
  }

  private append(change: Partial<Row>): void {
    this.failClosed(() => this.ledger.append(change))
  }

  private leaveReason(name: string, reason: string): void {
    const path = join(this.folder, name)
    this.failClosed(() => existsSync(path) || writeAtomically(path, reason))
  }

  private reason(name: string): string {
    return readFileSync(join(this.folder, name), 'utf8')
  }

  /** A cap that cannot count stops the run. */
  private failClosed(action: () => unknown): void {
    try {
      onRealDisk(action)
    } catch (error) {
      this.stopped ??= `the run cap cannot keep its count (${messageOf(error)})`
    }
  }
}
