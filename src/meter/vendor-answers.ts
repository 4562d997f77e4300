import type { RawRecord } from '../domain/raw.js'
import { lacksUsage, promptSize } from '../domain/tokens.js'

const countsOf = ({ tokens }: RawRecord): string => `${promptSize(tokens)} ${tokens.output}`

/**
 * The answers that came from outside the suite. A server of the suite's own may pass one on without our seeing for
 * which request it asked, as when it has a queue or a cache.
 */
export class VendorAnswers {
  private readonly countsById = new Map<string, string>()
  private readonly latestStartByCounts = new Map<string, string>()

  add(record: RawRecord): void {
    const { api, id, tokens, started_at = '' } = record
    if (api === undefined || lacksUsage(tokens)) return
    const counts = countsOf(record)
    if (id !== undefined) this.countsById.set(id, counts)
    if (started_at > (this.latestStartByCounts.get(counts) ?? '')) this.latestStartByCounts.set(counts, started_at)
  }

  /** Whether it has the counts of one of them that has its id too, or that was asked for meanwhile. */
  includes(record: RawRecord): boolean {
    const { id, started_at = '' } = record
    const counts = countsOf(record)
    if (id !== undefined && this.countsById.get(id) === counts) return true
    const latestStart = this.latestStartByCounts.get(counts)
    return latestStart !== undefined && latestStart >= started_at
  }
}
