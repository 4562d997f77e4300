import { unmeteredRecord } from '../../model/gaps.js'
import type * as Sources from '../bundle.js'
import type * as Hooks from '../hooks.js'
import { INHERITANCE, type Inheritance, keepInheritance, programName } from './inheritance.js'

// Node loads this before a child's own code. It must be quick, and must not fail on any version of Node, so it
// requires its modules only once it knows that they will load.

declare const require: (name: string) => unknown

function takeFromEnvironment(): Inheritance | undefined {
  const { env } = process
  const text = env[INHERITANCE]
  if (!text) return undefined
  const inheritance: Inheritance = JSON.parse(text)
  const ownOptions = (env.NODE_OPTIONS ?? '').replace(inheritance.addedOptions ?? '', '')
  delete env[INHERITANCE]
  if (ownOptions || inheritance.hadOptions) env.NODE_OPTIONS = ownOptions
  else delete env.NODE_OPTIONS
  return inheritance
}

function takeFromThreadData(): Inheritance | undefined {
  const threads = process.getBuiltinModule?.('node:worker_threads')
  const inheritance = threads?.getEnvironmentData(INHERITANCE) as Inheritance | undefined
  if (!inheritance) return undefined
  threads.setEnvironmentData(INHERITANCE, undefined as never)
  process.execArgv.splice(0, 2)
  return inheritance
}

function noteUnmetered({ ticket }: Inheritance): void {
  if (!ticket) return
  const key = `unmetered-${process.pid}`
  const facts = [
    ['by', key],
    ['usage', key, ticket.session, [unmeteredRecord(programName())], { placeholder: true }],
  ]
  const { appendFileSync } = require('node:fs') as typeof import('node:fs')
  appendFileSync(`${ticket.runFolder}/${ticket.journal}.jsonl`, `\n${JSON.stringify(facts)}\n`)
}

function meter(inheritance: Inheritance): boolean {
  if (!process.getBuiltinModule) return false
  keepInheritance(inheritance)
  const { installHooks } = require('../hooks.js') as typeof Hooks
  const { requiringUnspied } =
    require('../../basics/node-internals.js') as typeof import('../../basics/node-internals.js')
  const load = () => requiringUnspied(() => require('./sources.cjs') as typeof Sources).watchersForChild(inheritance)
  return installHooks(load).length === 0
}

function start(): void {
  // Whoever started these has noted already that they are not metered.
  if (process.versions.bun || process.versions.deno) return
  const inheritance = takeFromEnvironment() ?? takeFromThreadData()
  if (!inheritance) return
  let metered = false
  try {
    metered = meter(inheritance)
  } finally {
    if (!metered) noteUnmetered(inheritance)
  }
}

try {
  start()
} catch {
  // A child must run whatever becomes of us.
}
