import type { PromptBlock } from '../wire/prompt/prompt.js'
import type { ListDelta } from './list-delta.js'
import type { Sketch } from './sketch.js'

// An outline is a prompt without its text. Each process appends its outlines to a file in the run's folder, which goes
// when the evidence is saved. Evidence gets only the counts that are derived from them.

export const OUTLINE_SUFFIX = '.outlines'

export interface BlockOutline extends Pick<PromptBlock, 'kind' | 'name' | 'sizing'> {
  /** A checksum, the same in every process. */
  id: number
  /** Roughly its tokens. */
  weight: number
  /** For the system prompt and for tools. */
  sketch?: Sketch
  /** Of a long text: a checksum for each piece but the last, since an automatic cache can end within a block. */
  pieces?: number[]
}

/** In characters. The first are short, since dense text is long enough to be cached after a thousand. */
const PIECES = { short: 1024, shortOnes: 8, long: 4096 }

/** Where the first `count` pieces of a text end. */
export const endOfPieces = (count: number): number =>
  PIECES.short * Math.min(count, PIECES.shortOnes) + PIECES.long * Math.max(0, count - PIECES.shortOnes)

/** Its text says nothing of its size, so it takes what the other blocks leave of the vendor's count. */
export const isHidden = ({ sizing }: Pick<PromptBlock, 'sizing'>): boolean =>
  sizing === 'hidden' || sizing === 'varying'

/** A prompt's head is its tools and its system prompt, and its history is the rest. */
export const isHead = ({ kind }: { kind: string }): boolean => kind === 'tools' || kind === 'system'

interface RequestFacts {
  host: string
  /** A checksum of the whole request. */
  request: number
  markers?: number[]
  lastHourMarker?: number
  lifetime?: number
  markersOnly?: boolean
  continues?: string
  /** Checksums of the options whose change drops the cached history. */
  settings: Record<string, number>
}

export interface OutlineLine extends RequestFacts, ListDelta {
  /** A prompt that could not be read leaves its number out. */
  number: number
  session: number
  /** The blocks that this file has not listed before. */
  added: BlockOutline[]
}

export interface Outline extends RequestFacts {
  /** The same for calls that one process made in one session. */
  session: string
  blocks: BlockOutline[]
}
