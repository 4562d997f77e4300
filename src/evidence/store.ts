import {
  accessSync,
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, dirname, join, relative, resolve } from 'node:path'
import { codeOf, InputError, messageOf } from '../basics/error.js'
import { copyAtomically, writeAtomically } from '../basics/files.js'
import { digest } from '../basics/hash.js'
import { compareText } from '../basics/text.js'
import type { Evidence } from '../domain/schema.js'
import { HEADER } from '../journal/folder.js'
import { serialise } from './serialise.js'

export const OUTPUT_FOLDER = '.quickstarted'
export const LATEST_EVIDENCE = join(OUTPUT_FOLDER, 'evidence.json')
/** Holds the path of the latest evidence that was saved under another name. */
const SAVED_ELSEWHERE = join(OUTPUT_FOLDER, 'saved-elsewhere')

/** The evidence of the latest run under the working directory, wherever `outputFile` put it. */
export function latestEvidence(): string {
  const changedAt = (path: string) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0
  return changedAt(SAVED_ELSEWHERE) > changedAt(LATEST_EVIDENCE)
    ? readFileSync(SAVED_ELSEWHERE, 'utf8')
    : LATEST_EVIDENCE
}

/** Someone who named no file would not know why this one was sought. */
export function refuseIfLatestIsGone(path: string): void {
  if (path === LATEST_EVIDENCE || existsSync(path) || path !== latestEvidence()) return
  const kept = keptRuns('.').at(-1)
  const other = kept ? `, or the newest kept run, ${kept}` : ''
  throw new InputError(`${path}: outputFile put the latest run there, and it is gone; name it where it is now${other}`)
}

/** Where a run keeps its journals and its copy of the evidence: in the project or, if that is read-only, a temporary folder. */
export function workFolder(root: string): string {
  const own = join(root, OUTPUT_FOLDER)
  if (!isReadOnly(existsSync(own) ? own : root)) return own
  const user = process.getuid?.()
  const folder = join(tmpdir(), `quickstarted-${digest(`${user} ${resolve(root)}`)}`)
  mkdirSync(folder, { recursive: true, mode: 0o700 })
  // Its name can be foreseen, and Vitest runs a script from it.
  if (user !== undefined && lstatSync(folder).uid !== user) throw new InputError(`${folder} belongs to another user`)
  return folder
}

function isReadOnly(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK)
    return false
  } catch (error) {
    return codeOf(error) !== 'ENOENT'
  }
}

const runsFolder = (root: string): string => join(workFolder(root), 'runs')

export const journalsOf = (root: string): string => join(workFolder(root), 'journal')

/** The ids of the runs that have begun, and saved no evidence yet. */
export function unsavedRuns(root: string): string[] {
  const journals = journalsOf(root)
  return (existsSync(journals) ? readdirSync(journals) : []).filter((id) => existsSync(join(journals, id, HEADER)))
}

export function keptRunPath(root: string, id: string): string {
  const inProject = join(root, OUTPUT_FOLDER, 'runs', `${id}.json`)
  return existsSync(inProject) ? inProject : join(runsFolder(root), `${id}.json`)
}

/** Ids sort by time. */
export const newRunId = (): string =>
  `${new Date().toISOString().replace(/[-:.]/g, '')}-${Math.random().toString(36).slice(2, 8)}`

/** The paths of the kept runs, oldest first. */
export function keptRuns(root: string): string[] {
  const folders = [...new Set([join(root, OUTPUT_FOLDER, 'runs'), runsFolder(root)])].filter((each) => existsSync(each))
  return folders
    .flatMap((folder) => readdirSync(folder).map((name) => join(folder, name)))
    .filter((path) => path.endsWith('.json'))
    .sort((a, b) => compareText(basename(a), basename(b)))
}

/** Creates the output folders and proves that they take a file, so that no test spends in vain. */
export function prepareOutput(root: string, outputFile: string): void {
  let place = outputFile
  try {
    if (existsSync(outputFile) && statSync(outputFile).isDirectory()) throw new Error('it is a folder')
    for (place of [runsFolder(root), dirname(outputFile)]) {
      const probe = join(place, `.${newRunId()}.tmp`)
      mkdirSync(place, { recursive: true })
      writeFileSync(probe, 'probe')
      rmSync(probe)
    }
    place = join(workFolder(root), '.gitignore')
    if (!existsSync(place)) writeFileSync(place, '*\n')
  } catch (error) {
    throw new InputError(`${place}: evidence cannot be written there (${messageOf(error)})`)
  }
}

/** Keeps a run that made live calls, then writes it as the latest if `outputFile` is given. */
export function saveEvidence(evidence: Evidence, root: string, outputFile?: string): void {
  const kept = evidence.totals.calls > 0 ? keptRunPath(root, evidence.run.id) : undefined
  const first = kept ?? outputFile
  if (first) writeAtomically(first, serialise(evidence))
  if (kept && outputFile) copyAtomically(kept, outputFile)
  if (outputFile && outputFile !== join(root, LATEST_EVIDENCE) && workFolder(root) === join(root, OUTPUT_FOLDER)) {
    writeAtomically(join(root, SAVED_ELSEWHERE), relative(root, outputFile))
  }
}
