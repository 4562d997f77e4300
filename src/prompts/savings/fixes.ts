import type { FixName } from '../../domain/schema.js'
import { isHead } from '../outline.js'
import { historyIds, type OutlinedCall } from '../outlined-call.js'
import { isLargeResult } from '../parts.js'
import type { ModelledCall, Piece } from './cache-model.js'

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
    pieces: each.pieces.map((piece) => (piece.kind === 'system' ? { ...piece, id: 0 } : piece)),
  }))

const sameTools: Fix = (calls) => {
  const all = new Map<string | number, Piece>()
  for (const { pieces } of calls) {
    for (const piece of pieces) if (piece.kind === 'tools') all.set(piece.name ?? piece.id, piece)
  }
  return calls.map((each) => {
    const own = each.pieces.filter(({ kind }) => kind === 'tools')
    const ownByName = new Map(own.map((piece) => [piece.name ?? piece.id, piece]))
    const tools = [...all].map(([name, { id, ...tool }], at) => ({
      ...(ownByName.get(name) ?? { ...tool, read: 0 }),
      id,
      marked: at === all.size - 1 && own.some(({ marked }) => marked),
    }))
    return { ...each, pieces: [...tools, ...each.pieces.slice(own.length)] }
  })
}

/** How many of a call's blocks repeat the call before it. Counted from the end, since a fix may have changed the start. */
const sentBefore = ({ call, pieces }: ModelledCall): number =>
  call.link ? pieces.length - (call.blocks.length - call.link.length) : 0

const appendOnly = inConversation((each, earlier) => {
  const old = sentBefore(each)
  const history = earlier.pieces
    .filter((piece) => !isHead(piece))
    .map((piece) => ({ ...piece, marked: false, read: 0 }))
  const newest = each.pieces.slice(old)
  // A marker that stood in the old history stays at its end.
  const hadMarker = each.pieces.some((piece, at) => piece.marked && !isHead(piece) && at < old)
  const last = history.at(-1)
  if (last) last.marked = hadMarker
  return { ...each, pieces: [...each.pieces.filter(isHead), ...history, ...newest] }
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
    const head = each.pieces.filter(isHead).length
    const ids = shared ? historyIds(each.call) : []
    const isMarked = (at: number) =>
      at + 1 === head || (shared ? at >= head && shared.has(ids[at - head]) : at + 1 === each.pieces.length)
    return { ...each, pieces: each.pieces.map((piece, at) => (isMarked(at) ? { ...piece, marked: true } : piece)) }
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
      const pieces: Piece[] = []
      for (const piece of each.pieces) {
        const last = pieces.at(-1)
        if (piece.kind !== 'tools' || !isUnused(piece.name)) pieces.push({ ...piece })
        else if (last) last.marked ||= piece.marked
      }
      return { ...each, pieces, shrunk: pieces.length < each.pieces.length }
    })

/** A large result of this tool is sent once, and is a note from then on. */
export const withNotes =
  (tool: string | undefined): Fix =>
  (calls) =>
    calls.map((each) => {
      const old = sentBefore(each)
      let shrunk = false
      const pieces = each.pieces.map((piece, at) => {
        const isReplaced = piece.name === tool && isLargeResult(piece, piece.size) && at < old
        shrunk ||= isReplaced
        if (isReplaced) return { ...piece, id: -piece.id, size: NOTE, read: 0 }
        return shrunk ? { ...piece, read: 0 } : piece
      })
      return { ...each, pieces, shrunk }
    })
