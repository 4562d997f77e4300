import type { RawRecord, RawRun } from './raw.js'
import type { UsageRecord } from './schema.js'
import { unknownTokens } from './tokens.js'

const UNLISTED = 'unlisted '

/** What to do about a call that has no counts. */
export function gapAdvice({ usage_gap, api }: Pick<UsageRecord, 'usage_gap' | 'api'>): string {
  switch (usage_gap) {
    case 'no_answer':
      return 'the test file or the run ended before the answer was read. Unless the run was cut short, look for a call that is not awaited, or a stream that is not read to its end'
    case 'abandoned':
      return 'the caller stopped before the counts came, as on a timeout. Read streams to their end'
    case 'network_error':
      return 'the connection broke after the request was sent, so the vendor may have billed it'
    case 'oversized':
      return 'the answer was too large to read. Give usage.record the counts and the id of the answer'
    case 'queued':
      return 'the background response or batch was never fetched once finished. Poll it, and read all its results, in the same test file'
    case 'vendor_error':
      return "the answer broke off with an error from the vendor. See the test's error"
    case 'unmetered':
      return 'its process was not metered. Watch it with usage.env() or proxy: true, or list it in ignoreProcesses'
    case 'damaged_journal':
      return "a line of the run's journal cannot be read, and may have held calls. Check the disk's free space, and run again"
    case 'unreported':
      if (api?.startsWith(UNLISTED)) {
        return `a POST to ${api.slice(UNLISTED.length)} is not known to be free, and its usage cannot be read. Give usage.record the counts and the id of the answer`
      }
      return api === 'chat-stream'
        ? 'the stream carried none. Set stream_options.include_usage to true in the request'
        : 'the answer carried none that could be read. Give usage.record the counts and the id of the answer'
    default:
      return 'usage.record was given no input or no output'
  }
}

/** Stands for spend that we cannot see, so that no total passes for complete. */
export function unseenRecord(usage_gap: 'unmetered' | 'damaged_journal'): RawRecord {
  return { model: null, requested_model: null, tokens: unknownTokens(), origin: 'live', usage_gap }
}

export const unmeteredRecord = (program: string | undefined): RawRecord => ({
  ...unseenRecord('unmetered'),
  process: program,
})

/** The same for tests that ran without capture. `place` stands where a file's name would. */
export const unseenOutsideTests = (place: string): RawRun['outside_tests'][number] => ({
  name: 'outside tests',
  file: `(${place})`,
  records: [unseenRecord('unmetered')],
  children: [],
})
