import { INHERITED } from '../basics/shared-keys.js'
import type { Ticket } from '../context/tickets.js'
import type { Settings } from '../domain/options.js'
import type { Key } from '../journal/facts.js'
import type { Fingerprint } from '../secrets/fingerprints.js'

/** A program that is booked as unmetered. If the preload finds that it is that program, it takes the record back. */
export interface UnknownToPreload {
  /** As the command line has it. Absent for a program called `node`, which any Node that loads us counts as. */
  file?: string
  record: Key
  /** The note with the records of other tests that wrote to the program while it was starting. */
  writersNote: string
}

/** What a child process or a thread is told by whoever starts it. */
export interface Inheritance {
  /** Its starter's session. Absent where nothing is saved, as under `plan`. */
  ticket?: Ticket
  mode: Settings['mode']
  lastingFolder?: string
  /** The notes that say which tests have written to it, or to an ancestor whose input it may share. */
  inputs: string[]
  /** Its starter waits for it synchronously, and so cannot end a test whose child loops. */
  blocksStarter?: boolean
  /** The launch's programs that count as unmetered. One that proves to be Node takes its records back. */
  unknown?: UnknownToPreload[]
  /** A program that is not Node may stand between the launch and this process. */
  mayBeWrapped?: boolean
  /** The launch's programs that are in `ignoreProcesses`. One that proves to be Node is left alone. */
  ignored?: string[]
  /** What was added to `NODE_OPTIONS`, for the child to take out again. */
  addedOptions?: string
  hadOptions?: boolean
  /** With these it can blank its starter's secrets in the prompts that it saves, without being given them. */
  secrets?: Fingerprint[]
  /** A thread's name in records. */
  name?: string
}

/** The environment variable, or a thread's environment data, that holds it. */
export const INHERITANCE = '_QUICKSTARTED_PARENT'

/** The same for the thread in which Node runs loader hooks. */
export const LOADER_INHERITANCE = '_QUICKSTARTED_LOADER'

const slots = process as { [INHERITED]?: Inheritance }

/** What this process was told, if a metered one started it. */
export const inherited = (): Inheritance | undefined => slots[INHERITED]

export function keepInheritance(inheritance: Inheritance): void {
  Object.defineProperty(slots, INHERITED, { value: inheritance, configurable: true })
}

export const isNode = (name: string): boolean => /^node(js)?[\d.-]*$/.test(name)

/** The script that this process runs. The arguments of evaluated code could be a prompt. */
export function programName(): string {
  const evaluates = process.execArgv.some((flag) => /^(-[ep]+|--eval|--print)(=|$)/.test(flag))
  const script = evaluates ? undefined : process.argv[1]?.split(/[\\/]/).pop()
  return script && script !== '-' ? script : 'node'
}
