import { join } from 'node:path'
import { isoTime, wallTime } from '../basics/clock.js'
import { messageOf } from '../basics/error.js'
import { onRealDisk } from '../basics/node-internals.js'
import { plural } from '../basics/numbers.js'
import { randomName } from '../basics/originals.js'
import { pathFrom } from '../basics/paths.js'
import { plain } from '../basics/text.js'
import type { ExecutionIdentity } from '../domain/identity.js'
import type { Settings } from '../domain/options.js'
import type { Outcome } from '../journal/facts.js'
import { Redactor } from '../secrets/redaction.js'
import type { ModelRequest } from '../wire/request.js'
import { contextOf, type ReplayContext } from './context.js'
import { EndedExecution, type FileEnding, liveMark } from './ended-execution.js'
import { ExecutionMemory, Learnt } from './execution-memory.js'
import { Player, type RecordedAnswer, type RunChecks } from './player.js'
import { Recent } from './recent.js'
import { Recorder } from './recorder.js'
import { pathsOf, type RecordingOwner } from './recording-path.js'
import { RecordingStore } from './recording-store.js'
import { ONLY_THE_CLOCK } from './requests/explain-miss.js'
import { fillsBlanks } from './requests/matcher.js'
import { routeOf } from './requests/recorded-request.js'
import { type RecordingSlots, slotsOf } from './slot.js'
import { Spool, type Spooled } from './spool.js'

const UNREAD = 'its body could not be read, since it is too large or in an unknown encoding'
const AGAIN = 'Put that right, and run again in the mode auto.'

/** A child process or the gateway never learns that an execution has ended, so it forgets the least recent. */
const MOST_ACTIVE = 32
const MOST_STORES = 4

/** An execution that is making calls. */
interface Active {
  memory: ExecutionMemory
  player?: Player
}

/**
 * The recordings of one test file. Each test and case has a file of its own, so recording one never touches another.
 * Any process of the run finds and records exchanges, and only the one that runs the tests saves them.
 *
 * To record, a `Recorder` blanks a call and puts it in the `Spool`. An `EndedExecution` weighs those calls against the
 * old recording, and a `RecordingStore` writes the file. To replay, a `Player` asks a `Matcher` for the same request.
 */
export class Recordings {
  private readonly auto: boolean
  private readonly spool: Spool
  private readonly learnt = new Map<string, Learnt>()
  private readonly active = new Recent<Active>(MOST_ACTIVE)
  private readonly stores = new Recent<RecordingStore>(MOST_STORES)
  private ended: EndedExecution[] = []
  /** One saved execution for each recording that has parts waiting. */
  private readonly unjoined = new Map<string, ExecutionIdentity>()
  private fileEnding: FileEnding | undefined
  private context: ReplayContext | undefined

  constructor(
    private readonly settings: Settings,
    private readonly warn: (code: string, message: string) => void,
  ) {
    this.auto = settings.mode === 'auto'
    this.spool = new Spool(join(settings.runFolder ?? '', 'exchanges'))
  }

  /** Notes the request as it starts, so that identical requests are recorded in their order. */
  record(identity: ExecutionIdentity, request: ModelRequest): Recorder | undefined {
    if (request.unreplayable || isUnread(request)) {
      this.warn('not_recorded', `A model call went out live and was not recorded: ${request.unreplayable ?? UNREAD}.`)
      return undefined
    }
    const redactor = this.redactorFor(request)
    const call = { ...newCall(), route: redactor.name(routeOf(request)) }
    const heading = { recorded_at: isoTime(call.startedAt), suite: identity.suite }
    const note = (facts: () => Partial<Spooled>) =>
      this.note(identity, () => {
        const { exchange, ...rest } = facts()
        return { ...call, ...rest, exchange: exchange && { ...heading, ...exchange } }
      })
    this.note(identity, () => call)
    return new Recorder({ request, redactor, memory: this.activeFor(identity).memory, note })
  }

  /** The next recorded answer to this request. It throws if the recording cannot be read. */
  find(
    identity: ExecutionIdentity,
    request: ModelRequest,
    stillApplies: RunChecks['stillApplies'],
  ): RecordedAnswer | undefined {
    if (isUnread(request)) return undefined
    return onRealDisk(() => {
      // A retry must get a new answer, and not the one that its failed attempt has just recorded.
      if (this.auto && identity.attempt > 1 && this.spool.isClaimed(liveMark(identity, this.slotsOf(identity)[0])))
        return undefined
      const player = this.playerFor(identity)
      const claim = (index: number) => this.spool.claim(`${identity.id}.${index}`)
      const played = player.play(request, { stillApplies, claim }, identity.suite)
      if (played && this.auto)
        this.note(identity, () => ({ ...newCall(), played: played.index, playable: player.playable }))
      return played?.answer
    })
  }

  loadTrail(test: RecordingOwner): unknown {
    return onRealDisk(() => this.storeFor(test).readTrail())
  }

  saveTrail(test: RecordingOwner, trail: unknown): void {
    this.trySaving(test, (store) => store.writeTrail(trail))
  }

  /** Whether the suite's own server handled such a request when this was recorded, by making calls. */
  wasPassedOn(identity: ExecutionIdentity, request: ModelRequest): boolean {
    const routes = onRealDisk(() => this.playerFor(identity).recorded?.passed_on) ?? []
    return routes.some((route) => route === routeOf(request) || fillsBlanks(route, this.blankedRoute(request)))
  }

  explainMiss(identity: ExecutionIdentity, request: ModelRequest): string {
    if (isUnread(request)) return UNREAD
    const miss = this.describeMiss(identity, request)
    const remedy = miss.includes(ONLY_THE_CLOCK)
      ? 'Only a date or a time of day in it differs, and its error has the replayIgnore that leaves those out'
      : 'The mode auto records what is missing'
    this.warn('replay_miss', `A request had no recording, so it was refused. ${remedy}.`)
    return miss
  }

  private describeMiss(identity: ExecutionIdentity, request: ModelRequest): string {
    const [{ side, repetition }] = this.slotsOf(identity)
    const name = identity.case
    const which = [
      side !== null && `side "${side}"`,
      name !== undefined && `case "${name}"`,
      `repetition ${repetition}`,
    ]
    const lines = onRealDisk(() => [
      `no recording matches ${this.blankedRoute(request)} (${which.filter(Boolean).join(', ')}) in ${this.shown(identity)}`,
      ...this.playerFor(identity).explainMiss(request).split('\n'),
    ])
    return lines.map(plain).join('\n')
  }

  executionEnded(identity: ExecutionIdentity, outcome: Outcome | undefined): void {
    this.active.delete(identity.id)
    if (this.settings.mode === 'replay') return
    const ended = new EndedExecution(identity, this.slotsOf(identity), outcome, this.auto, this.spool)
    this.ended.push(ended)
    // Only the file's end tells how its hooks went.
    if (outcome) this.save(ended)
  }

  /** `identity` is that of any of its executions. */
  testEnded({ test }: ExecutionIdentity): void {
    this.joinParts((identity) => identity.test?.name === test?.name)
  }

  /** Saves the calls of hooks, and those that outlived their tests. */
  fileEnded(ending: FileEnding): void {
    this.fileEnding = ending
    for (const ended of this.ended) this.save(ended)
    this.joinParts(() => true)
    const kept = this.ended.filter(({ keptBecause }) => keptBecause)
    this.ended = []
    if (!kept[0]) return
    this.warn(
      'recording_kept',
      `The earlier recording of ${plural(kept.length, 'execution')} was kept, as in ${this.shown(kept[0].identity)}, ` +
        `where ${kept[0].keptBecause}. Record again or, if that was meant to happen, use the mode auto.`,
    )
  }

  private save(ended: EndedExecution): void {
    const { identity } = ended
    if (!onRealDisk(() => ended.needsSaving())) return
    this.trySaving(identity, (store) => {
      ended.save(store, this.contextFor(identity), this.fileEnding)
      if (store.hasParts()) this.unjoined.set(store.path, identity)
    })
  }

  private joinParts(hasEnded: (identity: ExecutionIdentity) => boolean): void {
    for (const [path, identity] of this.unjoined) {
      if (!hasEnded(identity)) continue
      this.trySaving(identity, (store) => store.joinParts())
      this.unjoined.delete(path)
    }
  }

  private trySaving(identity: RecordingOwner, action: (store: RecordingStore) => void): void {
    try {
      onRealDisk(() => action(this.storeFor(identity)))
    } catch (error) {
      this.warn(
        'recording_failed',
        `A recording could not be saved to ${this.shown(identity)}: ${messageOf(error)}. ${AGAIN}`,
      )
    }
  }

  private note(identity: ExecutionIdentity, line: () => Spooled): void {
    try {
      onRealDisk(() => this.spool.add(identity.id, line(), this.activeFor(identity).memory.spooled))
    } catch (error) {
      this.warn('recording_failed', `An exchange could not be recorded: ${messageOf(error)}. ${AGAIN}`)
    }
  }

  private activeFor(identity: ExecutionIdentity): Active {
    return this.active.use(identity.id, () => {
      const learnt = this.learnt.get(identity.id) ?? new Learnt()
      this.learnt.set(identity.id, learnt)
      return { memory: new ExecutionMemory(this.contextFor(identity), learnt) }
    })
  }

  private playerFor(identity: ExecutionIdentity): Player {
    const active = this.activeFor(identity)
    try {
      active.player ??= new Player(this.storeFor(identity).read(this.slotsOf(identity)), active.memory, this.auto)
      return active.player
    } catch (error) {
      throw new Error(
        `${messageOf(error)}. Restore the file, or record its test again in the mode record. After a merge conflict, keep either version and run in the mode auto`,
      )
    }
  }

  private blankedRoute(request: ModelRequest): string {
    return this.redactorFor(request).name(routeOf(request))
  }

  private redactorFor(request: ModelRequest): Redactor {
    return onRealDisk(() => new Redactor(this.settings.redact, request))
  }

  private slotsOf(identity: ExecutionIdentity): RecordingSlots {
    return slotsOf(identity, this.settings.side)
  }

  private storeFor(owner: RecordingOwner): RecordingStore {
    const store = new RecordingStore(owner, this.contextFor(owner))
    // An earlier store of the same file has its content parsed already.
    return this.stores.use(store.path, () => store)
  }

  private contextFor({ projectRoot }: RecordingOwner): ReplayContext {
    this.context ??= onRealDisk(() => contextOf(this.settings, projectRoot))
    return this.context
  }

  private shown(identity: RecordingOwner): string {
    return pathFrom(this.settings.root, pathsOf(identity)[0])
  }
}

const newCall = (): Spooled => ({ call: randomName(), startedAt: wallTime() })

/** Its body could not be read, so it would match every other request on its route. */
const isUnread = ({ body, bytes }: ModelRequest): boolean =>
  body === undefined || (body === '' && Boolean(bytes?.length))
