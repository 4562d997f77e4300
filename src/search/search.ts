import { digest } from '../basics/hash.js'
import { Batch } from './batch.js'
import { fill } from './policy.js'
import type { Extent } from './prospects.js'
import { Purse } from './purse.js'
import { Scoreboard } from './scoreboard.js'
import { Survey } from './survey.js'
import type { Ending, Finished, SearchTerms, Slot, SlotResult, Standing, Trail } from './terms.js'

/** Every side runs this many cases before any is left behind. */
const WARM_UP = 8
/**
 * How many of the latest executions a choice does without. 16 lanes start about `most` while one call takes ten times
 * as long as the others. A small experiment cannot spare so many, and does without this share of its plan.
 */
const LAG = { least: 48, most: 112, shareOfPlan: 1 / 8 }
/** With nothing to start, the search looks at this many more results at a time, so that it can go on while lanes are busy. */
const CATCH_UP = 16

interface Track {
  name: string
  /** Of the executions that the search has looked at. */
  outcomes: Finished[]
  started: number
  limit: number
}

interface Entry {
  side: number
  slot: Slot
  result?: SlotResult
}

/**
 * Chooses the executions of an experiment that stops early. It reads no clock and draws nothing at random. It looks
 * at results in the order of their starts, some way behind the latest, and never at one just because it has come in.
 * So the same results give the same choices at any concurrency, and one slow execution holds up no lane.
 */
export class Search {
  /** Set once `next` has said `done`. */
  ended: Ending | undefined
  private readonly extent: Extent
  private readonly tracks: Track[]
  private readonly purse: Purse
  private readonly log: Entry[] = []
  private readonly running = new Map<Slot, Entry>()
  /** The sides that are chosen to run next, last first. */
  private queue: number[] = []
  /** How many entries of the log the search has looked at, and how many it must before its next step. */
  private seen = 0
  private mustSee = 0
  private isShortOfMoney = false
  /** The recorded search, for as long as this one follows it. */
  private recorded: SearchTerms['recorded']
  private readonly scoreboard: Scoreboard

  constructor(private readonly terms: SearchTerms) {
    const { cases, repeat = 1, stop_early } = terms.experiment
    const full = (cases?.length ?? 1) * repeat
    this.extent = { full, distinct: cases?.length ?? full }
    this.tracks = terms.sides.map((name) => ({ name, outcomes: [], started: 0, limit: full }))
    this.purse = new Purse(stop_early?.max_usd, terms.sides.length)
    this.recorded = terms.recorded
    this.scoreboard = new Scoreboard(terms)
  }

  /** The next execution to start. After `wait`, ask again once a result is reported. `done` comes when none is running. */
  next(): Slot | 'wait' | 'done' {
    while (!this.ended) {
      if (!this.catchUp()) return 'wait'
      const side = this.queue.at(-1)
      if (side === undefined) this.refill()
      else if (this.recorded || this.purse.affords(side)) return this.start(side)
      else this.economise(side)
    }
    return 'done'
  }

  /** Takes the result of a slot that `next` gave, in any order. */
  report(slot: Slot, result: SlotResult): void {
    const entry = this.running.get(slot)
    if (!entry) return
    this.running.delete(slot)
    entry.result = result
    this.scoreboard.add(entry.side, { ...result, ...slot })
  }

  /** `max_usd` is spent, in part on calls that no result shows. Nothing further starts. */
  noteMoneyGone(): void {
    this.purse.empty()
  }

  get followsRecording(): boolean {
    return this.recorded !== undefined
  }

  standing(): Standing {
    return this.scoreboard.standing()
  }

  /** `undefined` until the search has ended. */
  trail(): Trail | undefined {
    const depths = Object.fromEntries(this.tracks.map(({ name, started }) => [name, started]))
    return this.ended && { depths, digest: this.digest(), ended: this.ended }
  }

  private get isIdle(): boolean {
    return this.seen === this.log.length
  }

  /** False if a result that is due has not come in. */
  private catchUp(): boolean {
    for (; this.seen < this.mustSee; this.seen++) {
      const { side, slot, result } = this.log[this.seen] as Entry
      if (!result) return false
      const { own, judges, replayed } = result
      this.tracks[side]?.outcomes.push({ ...result, ...slot })
      this.purse.close(side, own.usd === null || judges.usd === null ? null : own.usd + judges.usd)
      // A new answer means that the experiment has changed since it was recorded.
      if (this.recorded?.mode === 'auto' && !replayed && own.tokens > 0) {
        this.recorded = undefined
        this.queue = []
      }
    }
    return true
  }

  private start(side: number): Slot {
    const { cases = [undefined] } = this.terms.experiment
    const track = this.tracks[side] as Track
    const depth = track.started++
    // A new case tells more than a repetition, so a side goes through all cases before it repeats any.
    const slot = {
      side: track.name,
      case: cases[depth % cases.length],
      repetition: Math.floor(depth / cases.length) + 1,
    }
    const entry = { side, slot }
    this.queue.pop()
    this.purse.open(side)
    this.log.push(entry)
    this.running.set(slot, entry)
    return slot
  }

  /** Waits for a running execution to free its reserve or, if none is running, does without this side. */
  private economise(side: number): void {
    if (!this.isIdle) this.mustSee = this.seen + 1
    else if (this.purse.isNearlyEmpty) this.ended = 'max_usd'
    else {
      const track = this.tracks[side] as Track
      track.limit = track.started
      this.queue = this.queue.filter((each) => each !== side)
      this.isShortOfMoney = true
    }
  }

  private refill(): void {
    const started = this.log.length
    this.mustSee = Math.max(this.seen, started - this.lag())
    if (this.mustSee > this.seen) return

    this.queue = this.choose().reverse()
    if (this.queue.length > 0) return
    if (this.isIdle) this.finish()
    else this.mustSee = Math.min(started, this.seen + CATCH_UP)
  }

  private lag(): number {
    if (this.terms.inRounds) return 0
    const ofPlan = this.extent.full * this.tracks.length * LAG.shareOfPlan
    return Math.floor(Math.max(LAG.least, Math.min(ofPlan, LAG.most)))
  }

  private choose(): number[] {
    const { tracks, recorded } = this
    const sides = tracks.map((_, side) => side)
    const batch = this.newBatch()
    if (!recorded) batch.level(sides, WARM_UP)
    if (!batch.isEmpty) return batch.chosen
    // The lag can hide most of the warm-up. A recorded search needs no survey, as its depths are the limits.
    const isTooEarly = tracks.some(({ outcomes, limit }) => outcomes.length < Math.min(WARM_UP / 2, limit))
    if (recorded || isTooEarly) {
      batch.level(sides)
      return batch.chosen
    }
    const survey = new Survey(
      this.terms,
      tracks.map(({ outcomes }) => outcomes),
    )
    fill(batch, survey, this.extent)
    if (batch.isEmpty) batch.level(this.sidesOwedCases(survey), this.extent.distinct)
    return batch.chosen
  }

  private sidesOwedCases({ odds }: Survey): number[] {
    const { sides, owedCases } = this.terms
    const bet = sides[odds.bet ?? -1]
    return bet === undefined || !owedCases ? [] : owedCases(bet).map((name) => sides.indexOf(name))
  }

  /** Batches grow with what has run, so that all the surveys together take time in proportion to it. */
  private newBatch(): Batch {
    const recordedDepths = this.recorded && new Map(Object.entries(this.recorded.trail.depths))
    const depths = this.tracks.map(({ name, outcomes, started, limit }) => ({
      seen: outcomes.length,
      started,
      limit: Math.min(limit, recordedDepths?.get(name) ?? limit),
    }))
    const started = this.log.length
    if (!this.terms.inRounds) return new Batch(depths, Math.max(WARM_UP, started / 12), () => 1)
    const size = this.recorded ? Number.POSITIVE_INFINITY : Math.max(WARM_UP * depths.length, started)
    return new Batch(depths, size, (depth) => Math.max(WARM_UP, Math.ceil(depth / 2)))
  }

  private finish(): void {
    const { recorded } = this
    const hasRunAll = this.tracks.every(({ started }) => started === this.extent.full)
    if (hasRunAll) this.ended = 'all_run'
    else if (!recorded) this.ended = this.isShortOfMoney ? 'max_usd' : 'settled'
    else if (recorded.mode === 'replay' || recorded.trail.digest === this.digest()) {
      this.ended = recorded.trail.ended === 'max_usd' ? 'max_usd' : 'settled'
    } else this.recorded = undefined
  }

  /** Of all that the choices depend on, but for the rates and the clock. */
  private digest(): string {
    const { ended: _, ...settings } = this.terms.experiment
    const results = this.tracks.map(({ name, outcomes }) => [
      name,
      outcomes.map(({ classification, scores }) => [classification, scores]),
    ])
    return digest(JSON.stringify([settings, results]))
  }
}
