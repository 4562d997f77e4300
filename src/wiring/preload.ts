import type * as Internals from '../basics/node-internals.js'
import { hideInCache } from '../basics/require-cache.js'
import type { Ticket } from '../context/tickets.js'
import { unmeteredRecord } from '../domain/gaps.js'
import type { Fact } from '../journal/facts.js'
import {
  INHERITANCE,
  type Inheritance,
  isNode,
  keepInheritance,
  LOADER_INHERITANCE,
  programName,
} from '../processes/inheritance.js'
import type * as Hooks from '../transports/hooks.js'
import type * as Sources from './bundle.js'

// Node loads this before a child's own code. It must be quick, and must not fail on any version of Node, so it
// requires its modules only once it knows that they will load.

declare const require: NodeJS.Require

const internals = () => require('../basics/node-internals.js') as typeof Internals
const fs = () => require('node:fs') as typeof import('node:fs')

const WRITER = `preload-${process.pid}`
const LOST_DEFAULT =
  'A test that failed had started Node through another program. quickstarted sets NODE_OPTIONS to meter Node, so a ' +
  'wrapper that gives NODE_OPTIONS a default loses that default. If that is the cause, set ' +
  `NODE_OPTIONS in the wrapper's environment, or write NODE_OPTIONS="$NODE_OPTIONS …" in it.`

const LONGEST_FIRST_LINE = 512
/** The name of the program in a script's first line, behind `env` and its settings if they are there. */
const INTERPRETER = /^#![ \t]*(?:\S*\/env[ \t]+(?:-S[ \t]*)?(?:\w+=\S*[ \t]+)*)?(?:\S*\/)?(\S+)/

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

/** Every thread that is started later inherits this data too, so only the loader's own may take it. */
function takeAsLoaderThread(): Inheritance | undefined {
  const threads = process.getBuiltinModule?.('node:worker_threads')
  const inheritance = threads?.getEnvironmentData(LOADER_INHERITANCE) as Inheritance | undefined
  return inheritance && internals().isLoaderThread() ? inheritance : undefined
}

/** Node runs this preload in the thread for loader hooks too, by when the environment has lost the inheritance. */
function handToLoaderThread(inheritance: Inheritance): void {
  const handed = { ...inheritance, unknown: undefined, ignored: undefined, mayBeWrapped: undefined }
  internals().onNewLoaderThread(() => {
    const name = inheritance.name ?? programName()
    process.getBuiltinModule('node:worker_threads').setEnvironmentData(LOADER_INHERITANCE, { ...handed, name })
  })
}

/** Writes to the journal without the code that a meter needs. */
function note({ runFolder, journal }: Ticket, facts: Fact[]): void {
  if (facts.length === 0) return
  fs().appendFileSync(`${runFolder}/${journal}.jsonl`, `\n${JSON.stringify([['by', WRITER], ...facts])}\n`)
}

/** The program that a shell would find for `file`. */
function pathOf(file: string): string | undefined {
  const { basename, delimiter, resolve } = require('node:path') as typeof import('node:path')
  const folders = basename(file) === file ? (process.env.PATH ?? '').split(delimiter) : ['']
  return folders.map((folder) => resolve(folder, file)).find(fs().existsSync)
}

const wasStartedAs = (file: string): boolean => process.argv.length > 1 && pathOf(file) === process.argv[1]

function interpreterOf(path: string): string {
  const { closeSync, openSync, readSync } = fs()
  const start = Buffer.alloc(LONGEST_FIRST_LINE)
  const script = openSync(path, 'r')
  try {
    return INTERPRETER.exec(start.toString('utf8', 0, readSync(script, start, 0, start.length, 0)))?.[1] ?? ''
  } finally {
    closeSync(script)
  }
}

/**
 * Whether the first line of `file` led straight to this process: to Node, or to a Node script such as `tsx`. A script
 * can be a shell's as well as Node's, and then its shell may have started anything before it started Node.
 */
function isRunDirectly(file: string): boolean {
  const path = pathOf(file)
  const [, script = '', ...args] = process.argv
  if (path === undefined) return false
  const isGiven = args.includes(file) || args.includes(path)
  return (path === script || (isGiven && wasStartedAs(interpreterOf(path)))) && isNode(interpreterOf(script))
}

/** Takes back the unmetered records that stand for this process, or books one if our hooks could not be installed. */
function report(inheritance: Inheritance, ticket: Ticket, isMetered: boolean): void {
  const { session } = ticket
  const own = (inheritance.unknown ?? []).filter(({ file }) => file === undefined || isRunDirectly(file))
  const facts = own.map(({ record }): Fact => ['usage', record, session, []])
  if (!isMetered) facts.push(['usage', WRITER, session, [unmeteredRecord(programName())], { placeholder: true }])
  if (inheritance.mayBeWrapped && own.length === 0 && process.env.NODE_OPTIONS === undefined) {
    facts.push(['warning_if_failed', session, 'node_options', LOST_DEFAULT])
  }
  note(ticket, facts)

  for (const { writersNote } of isMetered ? own : []) {
    const path = `${inheritance.lastingFolder}/${writersNote}`
    const writers: Required<Ticket>[] = fs().existsSync(path) ? JSON.parse(fs().readFileSync(path, 'utf8')) : []
    for (const writer of writers) note(writer, [['usage', writer.call, writer.session, []]])
  }
}

function meter(inheritance: Inheritance): boolean {
  if (!process.getBuiltinModule) return false
  keepInheritance(inheritance)
  handToLoaderThread(inheritance)
  const { installHooks } = require('../transports/hooks.js') as typeof Hooks
  const { requiringUnspied } = internals()
  const load = () => {
    const sources = requiringUnspied(() => require('./engine.cjs') as typeof Sources)
    hideInCache(require, __filename.replace(/preload\.cjs$/, 'engine.cjs'))
    return sources.watchersForChild(inheritance)
  }
  return installHooks(load).length === 0
}

function start(): void {
  // Whoever started these has noted already that they are not metered.
  if (process.versions.bun || process.versions.deno) return
  const inheritance = takeFromEnvironment() ?? takeFromThreadData() ?? takeAsLoaderThread()
  if (!inheritance || inheritance.ignored?.some(wasStartedAs)) return
  let metered = false
  try {
    metered = meter(inheritance)
  } finally {
    if (inheritance.ticket) report(inheritance, inheritance.ticket, metered)
  }
}

try {
  hideInCache(require, __filename)
  start()
} catch {
  // A child must run whatever becomes of us.
}
