import { randomUUID } from 'node:crypto'
import { join } from 'node:path'
import { isoTime, wallTime } from '../basics/clock.js'
import { messageOf } from '../basics/error.js'
import { onRealDisk } from '../basics/node-internals.js'
import { plural } from '../basics/numbers.js'
import { pathFrom } from '../basics/paths.js'
import { plain } from '../basics/text.js'
import type { Outcome } from '../journal/facts.js'
import type { ExecutionIdentity } from '../model/identity.js'
import type { Settings } from '../model/options.js'
import type { LocalAnswer, ModelRequest } from '../wire/request.js'
import { type Context, contextOf } from './context.js'
import { EndedExecution, type FileEnding, liveMark } from './ended-execution.js'
import { Player } from './player.js'
import { Recent } from './recent.js'
import { routeOf } from './recorded-request.js'
import { Recorder } from './recorder.js'
import { nameOf, pathsOf } from './recording-path.js'
import { RecordingStore } from './recording-store.js'
import { isWorthPlaying } from './replacement.js'
import { Spool, type Spooled } from './spool.js'

const AGAIN = 'Put that right, and run again in the mode auto.'

/** A child process or the gateway never learns that an execution has ended, so it forgets the least recent. */
const MOST_PLAYERS = 32
const MOST_STORES = 4

/**
 * The recordings of one test file. Each test and case has a file of its own, so recording one never touches another.
 * Any process of the run finds and records exchanges, and only the one that runs the tests saves them.
 */
export class Recordings {
  private readonly spool: Spool
  private readonly players = new Recent<Player>(MOST_PLAYERS)
  private readonly stores = new Recent<RecordingStore>(MOST_STORES)
  /** What was played of each execution. It outlasts a player that was forgotten too early. */
  private readonly played = new Map<string, Set<number>>()
  private ended: EndedExecution[] = []
  /** One saved execution for each recording that may have parts waiting. */
  private readonly unjoined = new Map<string, ExecutionIdentity>()
  private fileEnding: FileEnding | undefined
  private context: Context | undefined

  constructor(
    private readonly settings: Settings,
    private readonly warn: (code: string, message: string) => void,
  ) {
    this.spool = new Spool(join(settings.runFolder ?? '', 'exchanges'))
  }

  /** Takes its place when the request starts, so that identical requests keep their order. */
  record(identity: ExecutionIdentity, request: ModelRequest): Recorder | undefined {
    if (request.unreplayable) {
      this.warn('not_recorded', `A model call went out live and was not recorded: ${request.unreplayable}.`)
      return undefined
    }
    const call = callOf(request)
    this.note(identity, () => call)
    return new Recorder(request, this.contextFor(identity), (result) =>
      this.note(identity, () => ({ ...call, result: result(isoTime(call.startedAt)) })),
    )
  }

  /** The next recorded answer to this request. It throws if the recording cannot be read. */
  find(identity: ExecutionIdentity, request: ModelRequest): LocalAnswer | undefined {
    return onRealDisk(() => {
      const auto = this.settings.mode === 'auto'
      // A retry is for getting another answer than the one just paid for.
      if (auto && identity.attempt > 1 && this.spool.isClaimed(liveMark(identity))) return undefined
      const player = this.playerFor(identity)
      const played = player.play(request, (index, contested) => {
        if (auto && !isWorthPlaying(player.recorded, index)) return false
        return !contested || this.spool.claim(`${identity.id}.${index}`)
      })
      if (played && auto) this.note(identity, () => ({ ...callOf(request), played: played.index }))
      return played?.answer
    })
  }

  /** Whether the suite's own server handled such a request when this was recorded, by making calls. */
  wasPassedOn(identity: ExecutionIdentity, request: ModelRequest): boolean {
    return onRealDisk(() => this.playerFor(identity).recorded?.passed_on?.includes(routeOf(request)) === true)
  }

  explainMiss(identity: ExecutionIdentity, request: ModelRequest): string {
    this.warn('replay_miss', 'A request had no recording, so it was refused. The mode auto records what is missing.')
    const { side, repetition, case: name } = identity
    const which = [
      side !== null && `side "${side}"`,
      name !== undefined && `case "${name}"`,
      `repetition ${repetition}`,
    ]
    const lines = onRealDisk(() => [
      `no recording matches ${routeOf(request)} (${which.filter(Boolean).join(', ')}) in ${this.shown(identity)}`,
      ...this.playerFor(identity).explainMiss(request).split('\n'),
    ])
    return lines.map(plain).join('\n')
  }

  executionEnded(identity: ExecutionIdentity, outcome: Outcome | undefined): void {
    this.players.delete(identity.id)
    if (this.settings.mode === 'replay') return
    const ended = new EndedExecution(identity, outcome, this.settings.mode === 'auto', this.spool)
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
    if (!onRealDisk(() => ended.hasNews())) return
    this.trySaving(identity, (store) => {
      ended.save(store, this.contextFor(identity), this.fileEnding)
      this.unjoined.set(store.path, identity)
    })
  }

  private joinParts(hasEnded: (identity: ExecutionIdentity) => boolean): void {
    for (const [path, identity] of this.unjoined) {
      if (!hasEnded(identity)) continue
      this.trySaving(identity, (store) => store.joinParts())
      this.unjoined.delete(path)
    }
  }

  private trySaving(identity: ExecutionIdentity, action: (store: RecordingStore) => void): void {
    try {
      onRealDisk(() => action(this.storeFor(identity)))
    } catch (error) {
      this.warn(
        'recording_failed',
        `A recording could not be saved to ${this.shown(identity)}: ${messageOf(error)}. ${AGAIN}`,
      )
    }
  }

  private note({ id }: ExecutionIdentity, line: () => Spooled): void {
    try {
      onRealDisk(() => this.spool.add(id, line()))
    } catch (error) {
      this.warn('recording_failed', `An exchange could not be recorded: ${messageOf(error)}. ${AGAIN}`)
    }
  }

  private playerFor(identity: ExecutionIdentity): Player {
    return this.players.get(identity.id, () => {
      const played = this.played.get(identity.id) ?? new Set()
      this.played.set(identity.id, played)
      try {
        return new Player(this.storeFor(identity).read(identity), this.contextFor(identity), played)
      } catch (error) {
        throw new Error(`${messageOf(error)}. Restore the file, or record its test again in the mode record`)
      }
    })
  }

  private storeFor(identity: ExecutionIdentity): RecordingStore {
    const paths = pathsOf(identity)
    const { occurrence = 1 } = identity.test ?? {}
    const heading = { test: nameOf(identity), occurrence: occurrence > 1 ? occurrence : undefined, case: identity.case }
    return this.stores.get(paths[0], () => new RecordingStore(paths, heading))
  }

  private contextFor({ projectRoot }: ExecutionIdentity): Context {
    this.context ??= onRealDisk(() => contextOf(this.settings, projectRoot))
    return this.context
  }

  private shown(identity: ExecutionIdentity): string {
    return pathFrom(this.settings.root, pathsOf(identity)[0])
  }
}

const callOf = (request: ModelRequest): Spooled => ({
  call: randomUUID(),
  startedAt: wallTime(),
  route: routeOf(request),
})
