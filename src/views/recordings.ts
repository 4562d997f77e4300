import { fileSize, plural } from '../basics/numbers.js'
import { isOutdated, type RecordingEntry } from '../replay/inventory.js'
import { sum } from '../stats/intervals.js'
import { type Block, firstWarnings, section, tableOfFirst } from './document.js'

const MOST_ROWS = 40
const DAY_MS = 24 * 60 * 60 * 1000

export interface RecordingsReport {
  recordings: RecordingEntry[]
  /** The paths that were deleted. */
  pruned: string[]
  /** The paths that were brought up to date. */
  rewritten: string[]
  errors: string[]
}

function age({ recorded_at }: RecordingEntry): string {
  const days = Math.floor((Date.now() - Date.parse(recorded_at ?? '')) / DAY_MS)
  if (Number.isNaN(days)) return '?'
  return days < 1 ? 'today' : plural(days, 'day')
}

function label({ path, test, case: name }: RecordingEntry): string {
  const file = path.replace(/__recordings__\/([^/]+)\/.*/, '$1')
  return `${file} > ${test}${name === null ? '' : ` [${name}]`}`
}

const total = (entries: readonly RecordingEntry[]): string =>
  `${plural(entries.length, 'recording')}, ${fileSize(sum(entries.map(({ bytes }) => bytes)))}`

function group(title: string, entries: RecordingEntry[]): Block[] {
  const largestFirst = entries.toSorted((a, b) => b.bytes - a.bytes)
  const cellsOf = (entry: RecordingEntry) => [label(entry), age(entry), fileSize(entry.bytes)]
  const table = tableOfFirst(largestFirst, MOST_ROWS, 'recording', ['test', 'age', 'size'], cellsOf)
  return section(`${title}: ${total(entries)}`, table)
}

function formatNotes(recordings: RecordingEntry[], pruned: string[], rewritten: string[]): Block[] {
  if (rewritten.length > 0) {
    const history = 'Version control still has the earlier files, so change any secret that they held.'
    return [{ warning: `Rewrote ${plural(rewritten.length, 'recording')}. ${history}` }]
  }
  const deleted = new Set(pruned)
  const outdated = recordings.filter((entry) => isOutdated(entry) && !deleted.has(entry.path)).length
  const advice = 'which keeps tool results as text. --rewrite takes them out, with no call.'
  return outdated > 0 ? [{ warning: `${plural(outdated, 'recording')} in an older format, ${advice}` }] : []
}

export function recordingBlocks({ recordings, pruned, rewritten, errors }: RecordingsReport): Block[] {
  const having = (status: RecordingEntry['status']) => recordings.filter((entry) => entry.status === status)
  const problems = [
    ...errors.map((error) => `The suite could not be collected, and nothing is pruned until it can: ${error}`),
    ...having('damaged').map(({ problem }) => `${problem}. Restore the file, or record its test again.`),
  ]
  return [
    { heading: `quickstarted recordings: ${total(recordings)}` },
    ...group('In use', having('in_use')),
    ...group('Kept, since their test file was not collected', having('unchecked')),
    ...group(
      pruned.length > 0 ? 'Deleted, since their test is gone' : 'Their test is gone; --prune deletes them',
      having('gone'),
    ),
    ...formatNotes(recordings, pruned, rewritten),
    ...firstWarnings(problems, MOST_ROWS),
  ]
}
