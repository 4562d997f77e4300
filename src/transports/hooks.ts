import type { EventEmitter } from 'node:events'
import type { Worker, WorkerOptions } from 'node:worker_threads'
import { fromPairs, toPairs } from '../basics/environment.js'
import {
  kindOfEmitter,
  type Launch,
  onBuiltinLoad,
  onCommonJsLoad,
  onNewEmitter,
  onSpawnSync,
} from '../basics/node-internals.js'
import { patch, type Undo } from '../basics/patch.js'
import { CAPTURED, INSTALLED_HOOKS } from '../basics/shared-keys.js'
import { onUndiciEvent, UNDICI_EVENTS, type UndiciEvent, type UndiciMessage } from '../basics/undici-internals.js'
import type { StartThread } from '../processes/threads.js'

export type Fetch = typeof fetch
export type EmitterKind = NonNullable<ReturnType<typeof kindOfEmitter>>

/** What the transports do when a hook fires. */
export interface Watchers {
  fetch(inner: Fetch, self: unknown, args: Parameters<Fetch>): Promise<Response>
  emitter(kind: EmitterKind, emitter: EventEmitter): void
  undici(event: UndiciEvent, message: UndiciMessage): void
  queueLibrary(name: string, module: { exports: unknown }): void
  terminalLibrary(module: { exports: unknown }): void
  spawnSync(launch: Launch, spawn: () => unknown): unknown
  replacement(launch: Launch): void
  thread(start: StartThread, file: string | URL, options?: WorkerOptions): Worker
  stop(): void
}

const QUEUE_LIBRARY = /[\\/](eventemitter3|bottleneck|p-limit)[\\/](?:index|light|es5|lib[\\/]Bottleneck)\.js$/
const TERMINAL_LIBRARY = /[\\/]node-pty[\w-]*[\\/](?:lib[\\/])?index\.js$/

// A test may replace the global `process` with a stub.
const realProcess = process
const slots = process as { [INSTALLED_HOOKS]?: Undo }

function onNewThread(construct: Watchers['thread']): Undo | undefined {
  return patch(realProcess.getBuiltinModule('node:worker_threads'), 'Worker', (Original) => {
    return new Proxy(Original, {
      construct: (_target, [file, options], Subclass) =>
        construct((...args) => Reflect.construct(Original, args, Subclass), file, options),
    })
  })
}

type Execve = (file: string, args?: string[], env?: NodeJS.ProcessEnv) => never

/** `process.execve`, new in Node 22.15, starts a program in this one's place. */
function onExecve(prepare: (launch: Launch) => void): Undo | undefined {
  return patch(process as unknown as { execve: Execve }, 'execve', (execve) => {
    return (file, args = [], env = process.env) => {
      const launch = { file, args, envPairs: toPairs(env) }
      prepare(launch)
      return execve(file, launch.args, fromPairs(launch.envPairs))
    }
  })
}

export function markedFetch(inner: Fetch, send: (self: unknown, args: Parameters<Fetch>) => Promise<Response>): Fetch {
  function fetch(this: unknown, ...args: Parameters<Fetch>): Promise<Response> {
    return send(this, args)
  }
  return Object.defineProperty(Object.assign(fetch, inner), CAPTURED, { value: true })
}

/**
 * Hooks every way out of the process, and gives the parts of Node that it missed. `load` runs when a hook first fires,
 * so a child that calls nobody loads nothing more. Hooks that were here before come off: in Vitest's VM pools those
 * of the last test file, and in a nested Vitest those of the outer run.
 */
export function installHooks(load: () => Watchers, onRemoval?: () => void): string[] {
  slots[INSTALLED_HOOKS]?.()
  let loaded: Watchers | undefined
  let active = true
  const watchers = () => {
    loaded ??= load()
    return loaded
  }

  const required: Record<string, Undo | undefined> = {
    'EventEmitter.init': onNewEmitter((emitter) => {
      const kind = active && kindOfEmitter(emitter)
      if (kind) watchers().emitter(kind, emitter)
    }),
    'the spawn_sync binding': onSpawnSync((launch, spawn) => (active ? watchers().spawnSync(launch, spawn) : spawn())),
    'Module.prototype._compile': onCommonJsLoad(
      (path) => active && (QUEUE_LIBRARY.test(path) || TERMINAL_LIBRARY.test(path)),
      (module, path) => {
        const library = QUEUE_LIBRARY.exec(path)?.[1]
        if (library) watchers().queueLibrary(library, module)
        else watchers().terminalLibrary(module)
      },
    ),
  }
  const undos = [
    ...Object.values(required),
    ...UNDICI_EVENTS.map((event) => onUndiciEvent(event, (message) => watchers().undici(event, message))),
    onExecve((launch) => active && watchers().replacement(launch)),
    patch(globalThis, 'fetch', (inner) =>
      markedFetch(inner, (self, args) => (active ? watchers().fetch(inner, self, args) : inner.apply(self, args))),
    ),
  ]
  const hookThreads = () =>
    void undos.push(onNewThread((start, ...args) => (active ? watchers().thread(start, ...args) : start(...args))))
  undos.push(onBuiltinLoad('worker_threads', hookThreads))

  slots[INSTALLED_HOOKS] = () => {
    active = false
    for (const undo of undos) undo?.()
    loaded?.stop()
    onRemoval?.()
  }
  return Object.keys(required).filter((name) => !required[name])
}
