import type { Evidence } from '../../domain/schema.js'
import type { SavedAnswer, Transcripts } from '../../domain/transcripts.js'
import type { Trend } from './trend.js'

/** What the page is given, as JSON inside it. */
export interface ReportData {
  /** Every comparison in it has all its fields. Its sessions have no `totals`, and its records no `id`, `priced_as` or `if_fixed`. */
  evidence: Evidence
  trend: Trend
  /** By test, then by execution. A case's question is with its first answer only. */
  answers: (SavedAnswer | null)[][]
  /** Only when they were asked for. */
  transcripts?: Transcripts
}

export const DATA_ELEMENT = 'report-data'
