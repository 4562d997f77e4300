import type { EventEmitter } from 'node:events'
import { type Environment, fromPairs, toPairs, withEnvironment } from '../basics/environment.js'
import { patch } from '../basics/patch.js'
import type { Children } from './children.js'

interface TerminalOptions {
  cwd?: string
  env?: Environment
}

/** On Windows the arguments may be one command line. https://github.com/microsoft/node-pty/blob/main/typings/node-pty.d.ts */
type Spawn = (file?: string, args?: string[] | string, options?: TerminalOptions) => EventEmitter

/** The last two are older names of the first. */
const STARTERS = ['spawn', 'fork', 'createTerminal'] as const

export type TerminalLibrary = Record<(typeof STARTERS)[number], Spawn>

const PATCHED = Symbol('quickstarted.terminals')

/** node-pty starts its children in native code, where no hook of Node's sees them. */
export function meterTerminals(library: TerminalLibrary, children: Children): void {
  for (const name of STARTERS) {
    // Some forks export a platform's package again from a common one, so we can meet the same function twice.
    patch(library, name, (spawn) =>
      PATCHED in spawn ? spawn : Object.assign(metered(spawn, children), { [PATCHED]: true }),
    )
  }
}

function metered(spawn: Spawn, children: Children): Spawn {
  return (file, args, options) => {
    const program = file || 'sh'
    const env = options?.env ?? process.env
    const launch = { file: program, args: [program, ...[args ?? []].flat()], cwd: options?.cwd, envPairs: toPairs(env) }
    return children.startTerminal(launch, () => {
      const words = typeof args === 'string' ? args : launch.args.slice(1)
      const prepared = fromPairs(launch.envPairs)
      const start = () => spawn(file, words, { ...options, env: prepared })
      // node-pty drops the outer terminal's variables only if it is given `process.env` itself.
      return env === process.env ? withEnvironment(prepared, start) : start()
    })
  }
}
