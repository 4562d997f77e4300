import { groupBy } from '../../basics/groups.js'
import type { IfFixed } from '../../domain/schema.js'
import { toolsInUse } from '../../domain/tool-use.js'
import { allChanges } from '../changes.js'
import type { OutlinedCall } from '../outlined-call.js'
import { asMade } from './as-made.js'
import { type CacheUse, type ModelledCall, modelCache, sizeOf } from './cache-model.js'
import { CACHE_FIXES, type CacheFix, type Fix, withNotes, withoutTools } from './fixes.js'

// A saving is predicted by applying a fix to the outlines, and running the cache model before and after it.

/** Caches work in steps, and sizes are estimates, so the model and the vendor can differ by this much and still agree. */
const SLACK_TOKENS = 200
const SLACK_SHARE = 0.15

interface Candidate extends Pick<IfFixed, 'fixes' | 'name' | 'newest'> {
  apply: Fix
}

/** Notes on each live call what its prompt would count for after each fix that its agent may need. */
export function predictSavings(calls: readonly OutlinedCall[]): void {
  const used = toolsInUse(calls.map(({ record }) => record))
  const live = calls.filter(({ record }) => record.origin === 'live' && !record.combined)
  for (const [agent, own] of byAgent(live).entries()) {
    const candidates = [...cacheCandidates(own), ...sizeCandidates(own, used)]
    if (candidates.length === 0) continue
    const made = asMade(own)
    const before = modelCache(made)
    for (const { apply, ...about } of candidates) {
      const fixed = apply(made)
      const after = modelCache(fixed)
      for (const [at, each] of fixed.entries()) {
        const { record, model } = each.call
        const tokens = countsAfter(each, before[at] as CacheUse, after[at] as CacheUse)
        const entry: IfFixed = { ...about, agent, model: each.model === model ? undefined : each.model, tokens }
        if (about.fixes[0] === 'unused') entry.tools = record.prompt_parts?.filter(({ name }) => !used.has(name)).length
        record.if_fixed = [...(record.if_fixed ?? []), entry]
      }
    }
  }
}

/** An agent's calls continue one another, or begin alike. A change to its code reaches all of them. */
function byAgent(calls: readonly OutlinedCall[]): OutlinedCall[][] {
  const first = new Map<OutlinedCall | string | undefined, OutlinedCall>()
  for (const call of calls) {
    const head = call.headLength > 0 ? `${call.side} ${call.headId}` : call
    const founder = first.get(call.link?.earlier) ?? first.get(head) ?? first.get(call.follows?.earlier) ?? call
    first.set(call, founder).set(head, founder)
  }
  return [...groupBy(calls, (call) => first.get(call)).values()]
}

function cacheCandidates(calls: readonly OutlinedCall[]): Candidate[] {
  const lacksMarker = calls.some((call) => call.follows && call.cache.needsMarker && !readAllShared(call))
  if (!lacksMarker && !calls.some(({ record }) => record.cache_break)) return []

  const needed = new Set<CacheFix>(calls.flatMap(causesOf))
  if (needed.has('tools')) needed.delete('order')
  if (lacksMarker && calls.some(couldBeMarked)) needed.add('marker')
  const fixes = (Object.keys(CACHE_FIXES) as CacheFix[]).filter((fix) => needed.has(fix))
  // One cause can hide another, so the fixes are also tried together. Left out are a change of model and a history
  // that is trimmed, which may save more than the cache break costs.
  const together = fixes.filter((fix) => fix !== 'model' && (fix !== 'messages' || !calls.some(cutsHistory)))
  const sets = [...fixes.map((fix) => [fix]), ...(together.length > 1 ? [together] : [])]
  return sets.map((set) => ({
    fixes: set,
    newest: (set.includes('marker') && calls.some(({ link }) => link)) || undefined,
    apply: (made) => set.reduce((fixed, fix) => CACHE_FIXES[fix](fixed), [...made]),
  }))
}

function causesOf(call: OutlinedCall): CacheFix[] {
  if (!call.follows) return []
  const changes = allChanges(call, call.follows)
  const causes = changes.map(({ kind, change }): CacheFix => {
    if (change === 'reordered') return 'order'
    return change === 'option' ? 'option' : kind
  })
  return call.comesTooLate ? [...causes, 'wait'] : causes
}

const readAllShared = (call: OutlinedCall): boolean =>
  call.read + SLACK_TOKENS >= call.tokensIn(call.follows?.length ?? 0)

function couldBeMarked({ outline: { markers = [] }, headLength, blocks, link, follows }: OutlinedCall): boolean {
  const end = link ? blocks.length : (follows?.length ?? headLength)
  return !markers.includes(headLength) || !markers.includes(end)
}

const cutsHistory = (call: OutlinedCall): boolean =>
  call.link?.rewritten === true && call.link.earlier.total - call.tokensIn(call.link.length) > SLACK_TOKENS

function sizeCandidates(calls: readonly OutlinedCall[], used: ReadonlySet<string | undefined>): Candidate[] {
  const unused = new Set<string | undefined>()
  const resent = new Set<string | undefined>()
  let unusedTokens = 0
  for (const { record } of calls) {
    for (const part of record.prompt_parts ?? []) {
      if (part.resent) resent.add(part.name)
      if (used.has(part.name)) continue
      unused.add(part.name)
      unusedTokens += part.tokens
    }
  }
  const candidates: Candidate[] = [...resent].map((name) => ({ fixes: ['result'], name, apply: withNotes(name) }))
  if (unusedTokens < SLACK_TOKENS) return candidates
  return [...candidates, { fixes: ['unused'], apply: withoutTools((name) => unused.has(name)) }]
}

/** What the vendor really counted, plus the change that the cache model predicts for the fix. */
function countsAfter({ call, blocks }: ModelledCall, before: CacheUse, after: CacheUse): IfFixed['tokens'] {
  const { cache_read, cache_write } = call.record.tokens
  const total = Math.round(sizeOf(blocks))
  const stillRead = blocks.reduce((sum, { read }) => sum + read, 0)
  const wasRead = stillRead >= call.cache.minimum ? stillRead : 0
  const read = Math.round(Math.min(total, corrected(call.read, before.read, after.read, wasRead)))
  const billsWrites = call.cache.needsMarker || Boolean(cache_write)
  const held = billsWrites ? corrected(call.cached, before.held, after.held, after.held) : 0
  const written = Math.max(0, Math.round(Math.min(total, held)) - read)
  return {
    input: total - read - written,
    // A count that the vendor does not report stays unknown.
    cache_write: written === 0 && cache_write === null ? null : written,
    cache_read: read === 0 && cache_read === null ? null : read,
  }
}

/** A count after a fix. `before` and `after` are the cache model's, and `real` is the vendor's count before it. */
function corrected(real: number, before: number, after: number, unforeseen: number): number {
  const error = real - before
  const slack = Math.max(SLACK_TOKENS, SLACK_SHARE * before)
  // The cache held more than these calls explain, as after an earlier run. It would again.
  if (error > slack) return Math.max(after, unforeseen)
  // It missed for no cause that we can see. It would again.
  if (error < -slack) return Math.min(after, real)
  return after > 0 ? Math.max(0, after + error) : 0
}
