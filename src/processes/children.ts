import type { ChildProcess } from 'node:child_process'
import type { EventEmitter } from 'node:events'
import { fromPairs, toPairs } from '../basics/environment.js'
import { type Launch, onSpawn } from '../basics/node-internals.js'
import { randomName } from '../basics/originals.js'
import { override, type Undo } from '../basics/patch.js'
import type { ContextOptions, ProcessContext } from '../context/process-context.js'
import { announceStranger } from '../context/strangers.js'
import { ticketFor } from '../context/tickets.js'
import { isOffline } from '../domain/options.js'
import type { Session } from '../meter/execution.js'
import { meterOf } from '../meter/meter.js'
import { fingerprintsForChild } from '../secrets/known-secrets.js'
import { hasVendorKey, replaceKeys } from '../wire/vendor-variables.js'
import { isGatewayUrl } from './gateway/address.js'
import type { Gateway } from './gateway/gateway.js'
import type { Inheritance } from './inheritance.js'
import { readLaunch } from './launch.js'
import { addPreload } from './node-options.js'
import { UnmeteredRecords } from './unmetered-records.js'

export interface ParentOptions extends ContextOptions {
  inheritance?: Inheritance
  /** Whether a command line or a thread's script is a part of the test runner, and not of the suite. */
  isInfrastructure?(command: string): boolean
}

/** A child process that is alive. */
export interface Child {
  process: ChildProcess
  /** Its program or, if that is Node, its script. */
  name: string
  unmetered: UnmeteredRecords
  /** It loads us, or has an address of the gateway. */
  isMetered: boolean
  /** `usage.track` has matched it with a Claude query. */
  isTracked?: boolean
}

interface PreparedLaunch extends Pick<Child, 'name' | 'unmetered' | 'isMetered'> {
  session: Session
  /** Absent if its Node programs do not load us. */
  inheritance: Inheritance | undefined
  /** Removes the note that it left for a global setup's servers. Call it once it has ended, or failed to start. */
  forget: Undo | undefined
}

/** How a program runs: beside its starter, while that waits for it, or in its place. */
type Manner = 'beside' | 'blocking' | 'replacing'

/** A method through which a test gives a child work, and the object that has it. */
type Way = [target: object | null, method: string]

/** The child processes and threads that this process starts. */
export class Children {
  readonly alive = new Set<Child>()

  constructor(
    readonly context: ProcessContext<ParentOptions>,
    readonly gateway: Gateway,
  ) {}

  /** Called as each `ChildProcess` is constructed. */
  watch(child: ChildProcess): void {
    onSpawn(child, (launch, spawn) =>
      this.start(launch, 'beside', spawn, (prepared) => {
        if (child.pid === undefined) return false
        const entry = { ...prepared, process: child }
        this.alive.add(entry)
        child.once('exit', () => this.alive.delete(entry))
        this.accompany(child, prepared, [
          [child.stdin, 'write'],
          [child.stdin, 'end'],
          [child, 'send'],
        ])
        return true
      }),
    )
  }

  spawnSync(launch: Launch, spawn: () => unknown): unknown {
    return this.start(launch, 'blocking', spawn, ({ unmetered }, result) => {
      unmetered.release()
      return Boolean((result as { pid?: number }).pid)
    })
  }

  /** Starts a program in a pseudo-terminal. */
  startTerminal(launch: Launch, spawn: () => EventEmitter): EventEmitter {
    return this.start(launch, 'beside', spawn, (prepared, terminal) => {
      this.accompany(terminal, prepared, [[terminal, 'write']])
      return true
    })
  }

  /** Called before `process.execve`, after which nothing of this process is left. */
  beforeReplacement(launch: Launch): void {
    this.prepare(launch, 'replacing')
  }

  /** The session that a child started now belongs to. */
  starter(): Session {
    const { context } = this
    const scope = context.host.scopes.getStore()
    const { ticket } = context.options.inheritance ?? {}
    // In a launcher such as npx no test is in scope, so its child belongs to the session that started the launcher.
    if (ticket && !scope?.session && !scope?.ticket) return context.guests.callerFor(ticket).session
    return context.attribute(scope).session
  }

  /** `undefined` outside a run, unless the mode is one in which the child must refuse its calls. */
  inheritanceFor(session: Session, blocks = false): Inheritance | undefined {
    const { context } = this
    const meter = meterOf(session.execution)
    for (const execution of meter.running) meter.shared.share(execution)
    const ticket = ticketFor(session)
    const { mode, lastingFolder, transcripts } = meter.settings
    if (!ticket && !isOffline(mode)) return undefined
    context.hasStartedChildren = true
    const parent = context.host.scopes.getStore() ? undefined : context.options.inheritance
    const inputs = [`input-${process.pid}-${randomName()}`, ...(parent?.inputs ?? [])]
    const secrets = mode !== 'live' || transcripts ? fingerprintsForChild() : undefined
    return { ticket, mode, lastingFolder, inputs, secrets, blocksStarter: blocks || parent?.blocksStarter }
  }

  /** Tells a child, for as long as it lives, which tests run and which of them write to it. */
  follow(child: EventEmitter, starter: Session, { inputs }: Inheritance, ways: Way[]): void {
    const { board } = this.context
    const note = inputs[0] as string
    const removeGuest = meterOf(starter.execution).shared.addGuest()
    child.once('exit', () => {
      removeGuest()
      board.remove(note)
    })

    let writers = [starter]
    this.onWriter(ways, (session) => {
      if (session === writers.at(-1)) return
      writers = [...writers.filter((each) => each !== session && !each.execution.outcome), session]
      board.post(
        note,
        writers.flatMap((each) => ticketFor(each) ?? []),
      )
    })
  }

  /** Tells `hear` the session of each test that writes to a child. */
  private onWriter(ways: Way[], hear: (session: Session) => void): void {
    const { context } = this
    for (const [target, method] of ways) {
      if (!target || !(method in target)) continue
      override(target as Record<string, unknown>, method, (send, args) => {
        const scope = context.host.scopes.getStore()
        const session = scope && context.callerIn(scope).session
        if (session) hear(session)
        return send(args)
      })
    }
  }

  /** `afterwards` says whether the program has started. If not, its unmetered records are taken back. */
  private start<Result>(
    launch: Launch,
    manner: Manner,
    spawn: () => Result,
    afterwards: (prepared: PreparedLaunch, result: Result) => boolean,
  ): Result {
    const prepared = this.prepare(launch, manner)
    let hasStarted = false
    try {
      const result = spawn()
      hasStarted = prepared !== undefined && afterwards(prepared, result)
      return result
    } finally {
      if (!hasStarted) prepared?.unmetered.takeBack()
      if (!hasStarted || manner === 'blocking') prepared?.forget?.()
    }
  }

  private accompany(
    child: EventEmitter,
    { session, inheritance, unmetered, forget }: PreparedLaunch,
    ways: Way[],
  ): void {
    if (forget) child.once('exit', forget)
    child.once('exit', () => unmetered.release())
    if (inheritance) this.follow(child, session, inheritance, ways)
    if (unmetered.exist) this.onWriter(ways, (writer) => unmetered.spreadTo(writer))
  }

  /** Changes a launch so that its calls are seen, and books the programs in it that may call a model unseen. */
  private prepare(launch: Launch, manner: Manner): PreparedLaunch | undefined {
    const { context, gateway } = this
    if (context.options.isInfrastructure?.(launch.args.join(' '))) return undefined
    const session = this.starter()
    const { mode, ignoreProcesses } = session.execution.books.settings
    const env = fromPairs(launch.envPairs)
    if (isOffline(mode)) replaceKeys(env)
    const { name, preload, unknown, hasStranger } = readLaunch(launch, env, ignoreProcesses)
    const unmetered = new UnmeteredRecords(context.board, gateway, session, unknown, hasVendorKey(env))

    const inheritance = preload && this.inheritanceFor(session, manner === 'blocking')
    if (inheritance) {
      const { args, envFiles, ...forPreload } = preload
      addPreload(env, { ...inheritance, ...forPreload, unknown: unmetered.forPreload() }, envFiles)
      launch.args = args
    }
    const isAllNode = unknown.every(({ isOtherNode }) => isOtherNode)
    // The gateway is a thread of this process, and would not outlast its replacement.
    const getsProxy = unknown.length > 0 && manner !== 'replacing'
    if (getsProxy) Object.assign(env, gateway.watchingVariables(session, env))
    const isMetered = isAllNode ? !!inheritance : isGatewayUrl([...launch.args, ...Object.values(env)].join(' '))
    if (getsProxy) Object.assign(env, gateway.refusingVariables(session, env))
    launch.envPairs = toPairs(env)
    gateway.shareSecrets(session, env, unmetered.hold(launch, name, context.options.inheritance !== undefined))
    const forget = hasStranger ? announceStranger(context, session) : undefined
    return { session, name, unmetered, inheritance, isMetered, forget }
  }
}
