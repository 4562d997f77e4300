import { groupBy } from '../../basics/groups.js'
import { percent } from '../../basics/numbers.js'
import { splitRecords } from '../../domain/raw.js'
import type { Test, UsageRecord } from '../../domain/schema.js'
import { promptSize } from '../../domain/tokens.js'
import { sum } from '../../stats/intervals.js'

/** A difference in the share of prompts read from the cache that is worth a warning. */
const CACHE_GAP = 0.1

/** Only an outline shows who paid for what a call read, so calls without one get no steady cost. */
export function unevenCache({ sides, executions, name }: Test): string | undefined {
  if (!sides) return undefined
  const calls = executions.flatMap((execution) =>
    splitRecords(execution)
      .own.filter(({ origin, tokens }) => origin !== 'mock' && promptSize(tokens) > 0)
      .map((record) => ({ side: execution.side, record })),
  )
  for (const ofModel of groupBy(calls, ({ record }) => record.model).values()) {
    const shares = [...groupBy(ofModel, ({ side }) => side)]
      .map(([side, own]) => ({ side, ...sharesRead(own.map(({ record }) => record)) }))
      .sort((a, b) => b.all - a.all)
    const least = shares.at(-1)
    const favoured = least && shares.find(({ all, unseen }) => Math.min(all - least.all, unseen) > CACHE_GAP)
    if (!favoured) continue
    return (
      `In "${name}", "${favoured.side}" read ${percent(favoured.all)} of its prompts from the cache, and "${least.side}" ${percent(least.all)}. ` +
      `Those prompts were not seen, so "${favoured.side}" may have read what another side paid for, and look cheaper than it is. ` +
      'To check, run each side by itself after the cache has expired.'
    )
  }
  return undefined
}

/** Of all their prompts' tokens, the share that was read from the cache, and that which calls without an outline read. */
function sharesRead(records: UsageRecord[]): { all: number; unseen: number } {
  const sent = sum(records.map(({ tokens }) => promptSize(tokens)))
  const shareOf = (some: UsageRecord[]) => sum(some.map(({ tokens }) => tokens.cache_read ?? 0)) / sent
  return { all: shareOf(records), unseen: shareOf(records.filter(({ prompt_parts }) => !prompt_parts)) }
}
