import type { FixName } from '../../domain/schema.js'
import { isHead } from '../outline.js'
import { historyIds, type OutlinedCall } from '../outlined-call.js'
import { isLargeResult } from '../parts.js'
import type { ModelledBlock, ModelledCall } from './cache-model.js'

// Each fix gives one agent's calls as they would be if its finding's advice were followed.

export type Fix = (calls: readonly ModelledCall[]) => ModelledCall[]

/** The tokens of "Read earlier", or the like. */
const NOTE = 10

/** Goes through the calls with, for each, the fixed form of the call that it follows in its conversation. */
function inConversation(change: (each: ModelledCall, earlier: ModelledCall) => ModelledCall): Fix {
  return (calls) => {
    const fixed = new Map<OutlinedCall | undefined, ModelledCall>()
    return calls.map((each) => {
      const earlier = fixed.get(each.call.link?.earlier)
      const changed = earlier ? change(each, earlier) : each
      fixed.set(each.call, changed)
      return changed
    })
  }
}

const sameSystemPrompt: Fix = (calls) =>
  calls.map((each) => ({
    ...each,
    blocks: each.blocks.map((block) => (block.kind === 'system' ? { ...block, id: 0 } : block)),
  }))

const sameTools: Fix = (calls) => {
  const all = new Map<string | number, ModelledBlock>()
  for (const { blocks } of calls) {
    for (const block of blocks) if (block.kind === 'tools') all.set(block.name ?? block.id, block)
  }
  return calls.map((each) => {
    const own = each.blocks.filter(({ kind }) => kind === 'tools')
    const ownByName = new Map(own.map((block) => [block.name ?? block.id, block]))
    const tools = [...all].map(([name, { id, ...tool }], at) => ({
      ...(ownByName.get(name) ?? { ...tool, read: 0 }),
      id,
      marked: at === all.size - 1 && own.some(({ marked }) => marked),
    }))
    return { ...each, blocks: [...tools, ...each.blocks.slice(own.length)] }
  })
}

/** How many of a call's blocks repeat the call before it. Counted from the end, since a fix may have changed the start. */
const sentBefore = ({ call, blocks }: ModelledCall): number =>
  call.link ? blocks.length - (call.blocks.length - call.link.length) : 0

const appendOnly = inConversation((each, earlier) => {
  const old = sentBefore(each)
  const history = earlier.blocks
    .filter((block) => !isHead(block))
    .map((block) => ({ ...block, marked: false, read: 0 }))
  const newest = each.blocks.slice(old)
  // A marker that stood in the old history stays at its end.
  const hadMarker = each.blocks.some((block, at) => block.marked && !isHead(block) && at < old)
  const last = history.at(-1)
  if (last) last.marked = hadMarker
  return { ...each, blocks: [...each.blocks.filter(isHead), ...history, ...newest] }
})

/** The prefixes that calls share, such as a document. A whole prompt that a repeated test sent again counts only if there are no others. */
function sharedPrefixes(calls: readonly OutlinedCall[]): Set<number | undefined> {
  const shared = calls.flatMap((call) => {
    const length = call.follows?.length ?? 0
    return call.tokensIn(length) >= call.cache.minimum ? { call, length } : []
  })
  const partly = shared.filter(({ call, length }) => length < call.blocks.length)
  const telling = partly.length > 0 ? partly : shared
  return new Set(telling.map(({ call, length }) => historyIds(call)[length - call.headLength - 1]))
}

/** On the head, and on the newest message of a conversation or else on the ends of what calls share. */
const withMarkers: Fix = (calls) => {
  const shared = calls.some(({ call }) => call.link) ? undefined : sharedPrefixes(calls.map(({ call }) => call))
  return calls.map((each) => {
    const head = each.blocks.filter(isHead).length
    const ids = shared ? historyIds(each.call) : []
    const isMarked = (at: number) =>
      at + 1 === head || (shared ? at >= head && shared.has(ids[at - head]) : at + 1 === each.blocks.length)
    return { ...each, blocks: each.blocks.map((block, at) => (isMarked(at) ? { ...block, marked: true } : block)) }
  })
}

export const CACHE_FIXES = {
  model: inConversation((each, earlier) => ({ ...each, model: earlier.model })),
  tools: sameTools,
  order: sameTools,
  system: sameSystemPrompt,
  option: (calls) => calls.map((each) => ({ ...each, options: 0 })),
  messages: appendOnly,
  wait: (calls) => calls.map((each) => ({ ...each, lifetime: Number.POSITIVE_INFINITY })),
  marker: withMarkers,
} satisfies Partial<Record<FixName, Fix>>

export type CacheFix = keyof typeof CACHE_FIXES

export const withoutTools =
  (isUnused: (name: string | undefined) => boolean): Fix =>
  (calls) =>
    calls.map((each) => {
      const blocks: ModelledBlock[] = []
      for (const block of each.blocks) {
        const last = blocks.at(-1)
        if (block.kind !== 'tools' || !isUnused(block.name)) blocks.push({ ...block })
        else if (last) last.marked ||= block.marked
      }
      return { ...each, blocks, shrunk: blocks.length < each.blocks.length }
    })

/** A large result of this tool is sent once, and is a note from then on. */
export const withNotes =
  (tool: string | undefined): Fix =>
  (calls) =>
    calls.map((each) => {
      const old = sentBefore(each)
      let shrunk = false
      const blocks = each.blocks.map((block, at) => {
        const isReplaced = block.name === tool && isLargeResult(block, block.size) && at < old
        shrunk ||= isReplaced
        if (isReplaced) return { ...block, id: -block.id, size: NOTE, read: 0 }
        return shrunk ? { ...block, read: 0 } : block
      })
      return { ...each, blocks, shrunk }
    })
