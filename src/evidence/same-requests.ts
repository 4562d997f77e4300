import { groupBy } from '../basics/groups.js'
import { digest } from '../basics/hash.js'
import { type RawExecution, type RawRecord, splitRecords } from '../domain/raw.js'
import type { OutlineReader } from '../prompts/outline-reader.js'

/** Equal for calls that sent the same requests, in any order. `undefined` without a call, or if one has no outline. */
export function requestsOf(records: readonly RawRecord[], outlines: OutlineReader): string | undefined {
  const seen = records.map((record) => outlines.get(record.outline ?? ''))
  const requests = seen.map((outline) => outline && `${outline.host} ${outline.request}`)
  return requests.includes(undefined) ? undefined : [...new Set(requests)].sort().join() || undefined
}

/** Tests that send the same requests are repetitions of one case, and must not each add to the confidence. */
export function markCopies(executions: readonly RawExecution[], outlines: OutlineReader): void {
  const bySide = [...groupBy(executions, ({ side }) => side).values()]
  const [widest = []] = bySide.map((own) => own.filter(isFirstRun)).sort((a, b) => b.length - a.length)
  for (const [requests, copies] of groupBy(widest, (each) => requestsOf(splitRecords(each).own, outlines))) {
    if (requests === undefined || copies.length === 1) continue
    // A digest of the requests could confirm a guess at a prompt.
    const name = digest(copies[0].case ?? '')
    for (const execution of copies) execution.input_digest = name
  }
}

const isFirstRun = ({ repetition, attempt }: RawExecution): boolean => repetition === 1 && attempt === 1
