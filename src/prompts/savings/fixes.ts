import { groupBy } from '../../basics/groups.js'
import type { FixName } from '../../domain/schema.js'
import type { OutlinedCall } from '../outlined-call.js'
import { isLargeResult } from '../parts.js'
import { isHead, type ModelledCall, type Piece } from './cache-model.js'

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

const appendOnly = inConversation((each, earlier) => {
  const added = each.call.blocks.length - (each.call.link?.length ?? 0)
  const history = earlier.pieces
    .filter((piece) => !isHead(piece))
    .map((piece) => ({ ...piece, marked: false, read: 0 }))
  const newest = each.pieces.slice(each.pieces.length - added)
  // A marker that stood in the old history stays at its end.
  const hadMarker = each.pieces.some((piece, at) => piece.marked && !isHead(piece) && at < each.pieces.length - added)
  const last = history.at(-1)
  if (last) last.marked = hadMarker
  return { ...each, pieces: [...each.pieces.filter(isHead), ...history, ...newest] }
})

/** How many blocks most first calls of a conversation share with an earlier one. Of equally common lengths, the shortest. */
function usualSharedLength(calls: readonly ModelledCall[]): number | undefined {
  const lengths = calls.flatMap(({ call }) => (call.follows && !call.link ? [call.follows.length] : []))
  return [...groupBy(lengths, (length) => length).values()].sort((a, b) => b.length - a.length || a[0] - b[0])[0]?.[0]
}

/** The last blocks of longer prefixes that only some calls share, such as a document. A whole prompt is only a repetition. */
function documentsBeyond(shared: number, calls: readonly ModelledCall[]): Set<number | undefined> {
  const ends = calls.flatMap(({ call, pieces }) => {
    const length = call.follows?.length ?? 0
    const isLong = call.tokensIn(length) - call.tokensIn(shared) >= call.cache.minimum
    return isLong && length < pieces.length ? [pieces[length - 1]?.id] : []
  })
  return new Set(ends)
}

/** On the end of what the calls share and, in a conversation, on the newest message. */
const withMarkers: Fix = (calls) => {
  const converses = calls.some(({ call }) => call.link)
  const shared = usualSharedLength(calls)
  const documents = converses || shared === undefined ? undefined : documentsBeyond(shared, calls)
  return calls.map((each) => {
    const end = converses || shared === undefined ? each.pieces.filter(isHead).length : shared
    const isMarked = (at: number) =>
      at + 1 === end || (converses ? at + 1 === each.pieces.length : documents?.has(each.pieces[at]?.id))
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
      const sentBefore = each.call.link ? each.pieces.length - (each.call.blocks.length - each.call.link.length) : 0
      let shrunk = false
      const pieces = each.pieces.map((piece, at) => {
        const isReplaced = piece.name === tool && isLargeResult(piece, piece.size) && at < sentBefore
        shrunk ||= isReplaced
        if (isReplaced) return { ...piece, id: -piece.id, size: NOTE, read: 0 }
        return shrunk ? { ...piece, read: 0 } : piece
      })
      return { ...each, pieces, shrunk }
    })
