import type { RawRecord } from '../domain/raw.js'
import { lacksUsage, promptSize } from '../domain/tokens.js'

const countsOf = ({ tokens }: RawRecord): string => `${promptSize(tokens)} ${tokens.output}`

export interface VendorAnswer {
  record: RawRecord
  /** The execution that asked for it. */
  owner: object
}

/**
 * The answers that came from outside the suite. A server of the suite's own may pass one on without our seeing for
 * which request it asked, as when it has a queue or a cache.
 */
export class VendorAnswers {
  private readonly byId = new Map<string, VendorAnswer>()
  private readonly latestByCounts = new Map<string, VendorAnswer>()

  add(record: RawRecord, owner: object): void {
    if (record.api === undefined || lacksUsage(record.tokens)) return
    const [answer, counts] = [{ record, owner }, countsOf(record)]
    if (record.id !== undefined) this.byId.set(record.id, answer)
    const latest = this.latestByCounts.get(counts)
    if (!latest || startsNoEarlier(record, latest.record)) this.latestByCounts.set(counts, answer)
  }

  /** The one with the same counts that was asked for meanwhile, or that has the same id too. */
  originalOf(copy: RawRecord): VendorAnswer | undefined {
    const counts = countsOf(copy)
    const latest = this.latestByCounts.get(counts)
    if (latest && startsNoEarlier(latest.record, copy)) return latest
    const named = this.byId.get(copy.id ?? '')
    return named && countsOf(named.record) === counts ? named : undefined
  }
}

export const startsNoEarlier = (record: RawRecord, other: RawRecord): boolean =>
  (record.started_at ?? '') >= (other.started_at ?? '')
