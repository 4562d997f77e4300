import type { ChildProcess } from 'node:child_process'
import type { EventEmitter } from 'node:events'
import { inputOf, type Launch, onSpawn } from '../../basics/node-internals.js'
import { override } from '../../basics/patch.js'
import type { Entry } from '../../meter/entry.js'
import type { Session } from '../../meter/session.js'
import { bookUnmetered } from '../../meter/unmetered.js'
import type { Capture } from '../capture.js'
import { gatewaysIn, usersNote } from '../gateway/address.js'
import { ticketFor } from '../tickets.js'
import type { Inheritance } from './inheritance.js'
import { prepareLaunch } from './launch.js'
import { watchShellInput } from './shell-input.js'

/** A child process that is alive. */
export interface Child {
  process: ChildProcess
  /** Its program or, if that is Node, its script. */
  name: string
  /** The record that stands for its unseen calls, if it may make any. */
  doubt: Entry | undefined
  isMetered: boolean
  /** `usage.track` follows it. */
  isTracked?: boolean
}

/** The child processes and threads that this process starts. */
export class Children {
  readonly alive = new Set<Child>()

  constructor(private readonly capture: Capture) {}

  /** Called as each `ChildProcess` is constructed. */
  watch(child: ChildProcess): void {
    onSpawn(child, (launch, spawn) => {
      const prepared = this.prepare(launch, false)
      const result = spawn()
      if (!prepared || child.pid === undefined) return result

      const { session, inheritance, name, suspectInInput } = prepared
      const shellInput = suspectInInput && child.stdin
      const suspect = shellInput ? undefined : prepared.suspect
      const doubt = suspect === undefined ? undefined : bookUnmetered(session, suspect)
      const entry = { process: child, name, doubt, isMetered: inheritance !== undefined && !doubt }
      if (shellInput) watchShellInput(shellInput, ['write', 'end'], (commands) => this.doubt(suspectInInput(commands)))
      this.alive.add(entry)
      child.once('exit', () => this.alive.delete(entry))
      if (inheritance) this.follow(child, session, inheritance, [child.stdin, 'write'], [child, 'send'])
      return result
    })
  }

  spawnSync(launch: Launch, spawn: () => unknown): unknown {
    const prepared = this.prepare(launch, true)
    const result = spawn() as { pid?: number }
    if (!prepared || !result.pid) return result
    const input = prepared.suspectInInput && inputOf(launch)
    const suspect = input === undefined ? prepared.suspect : prepared.suspectInInput?.(input)
    if (suspect) bookUnmetered(prepared.session, suspect)
    return result
  }

  /** Starts a program in a pseudo-terminal. */
  startTerminal(launch: Launch, start: () => EventEmitter): EventEmitter {
    const prepared = this.prepare(launch, false)
    const terminal = start()
    if (!prepared) return terminal
    const { session, suspect, suspectInInput, inheritance } = prepared
    if (suspectInInput) watchShellInput(terminal, ['write'], (commands) => this.doubt(suspectInInput(commands)))
    else if (suspect) bookUnmetered(session, suspect)
    if (inheritance) this.follow(terminal, session, inheritance, [terminal, 'write'])
    return terminal
  }

  /** Called before `process.execve`, after which nothing of this process is left. */
  beforeReplacement(launch: Launch): void {
    const prepared = this.prepare(launch, false)
    if (prepared?.suspect) bookUnmetered(prepared.session, prepared.suspect)
  }

  /** The session that a child started now belongs to. */
  starter(): Session {
    const { capture } = this
    const scope = capture.host.scopes.getStore()
    const { ticket } = capture.options.inheritance ?? {}
    // A launcher such as npx works for whoever started it, and its child finds out for itself whom it serves.
    if (ticket && !scope?.session && !scope?.ticket) return capture.guests.callerFor(ticket).session
    return capture.attribute(scope).session
  }

  /** Gives nothing where a child has neither a run to report to nor a reason to refuse its calls. */
  inheritanceFor(session: Session, blocks = false): Inheritance | undefined {
    const { capture } = this
    const { meter } = session.execution
    for (const execution of meter.running) meter.shared.share(execution)
    const ticket = ticketFor(session)
    const { mode, lastingFolder } = meter.settings
    if (!ticket && mode !== 'plan' && mode !== 'replay') return undefined
    capture.hasStartedChildren = true
    const parent = capture.host.scopes.getStore() ? undefined : capture.options.inheritance
    const inputs = [`input-${process.pid}-${Math.random().toString(36).slice(2)}`, ...(parent?.inputs ?? [])]
    return { ticket, mode, lastingFolder, inputs, blocksStarter: blocks || parent?.blocksStarter }
  }

  /** Tells a child, for as long as it lives, which tests run and which of them write to it. */
  follow(child: EventEmitter, starter: Session, { inputs }: Inheritance, ...ways: [object | null, string][]): void {
    const { board, host } = this.capture
    const note = inputs[0] as string
    const removeGuest = starter.execution.meter.shared.addGuest()
    child.once('exit', () => {
      removeGuest()
      board.remove(note)
    })

    let writers = [starter]
    const noteWriter = () => {
      const scope = host.scopes.getStore()
      const session = scope && this.capture.callerIn(scope).session
      if (!session || session === writers.at(-1)) return
      writers = [...writers.filter((each) => each !== session && !each.execution.outcome), session]
      board.post(
        note,
        writers.flatMap((each) => ticketFor(each) ?? []),
      )
    }
    for (const [target, method] of ways) {
      if (!target || !(method in target)) continue
      override(target as Record<string, unknown>, method, (send, args) => {
        noteWriter()
        return send(args)
      })
    }
  }

  /** Puts in doubt the session that writes a command to a shell, which may not be the one that started it. */
  private doubt(suspect: string | undefined): void {
    if (suspect) bookUnmetered(this.starter(), suspect)
  }

  private prepare(launch: Launch, blocks: boolean) {
    const { options } = this.capture
    if (options.isInfrastructure?.(launch.args.join(' '))) return undefined
    const session = this.starter()
    const prepared = prepareLaunch(launch, session.execution.meter.settings, () => this.inheritanceFor(session, blocks))
    // What a child starts in its turn is a part of it.
    if (!options.inheritance) this.nameGatewayUser(launch, prepared.name)
    return { ...prepared, session }
  }

  /** The gateway cannot see who is calling it, but it can be told who has its address. */
  private nameGatewayUser({ args, envPairs }: Launch, name: string): void {
    const { board } = this.capture
    for (const note of gatewaysIn([...args, ...envPairs].join(' ')).map(usersNote)) {
      board.post(note, [...new Set([...(board.read<string[]>(note) ?? []), name])])
    }
  }
}
