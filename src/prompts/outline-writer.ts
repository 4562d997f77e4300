import { asText, type Prompt, type PromptBlock } from '../wire/prompt/prompt.js'
import { blockId, checksum } from './checksum.js'
import { estimateTokens } from './estimate.js'
import { type BlockOutline, endOfPieces, isHead, isHidden, type OutlineLine } from './outline.js'
import type { PromptFile } from './prompt-file.js'
import { sketchOf } from './sketch.js'

/** A role and its delimiters. */
const TOKENS_AROUND_A_BLOCK = 4
const LONGEST_NAME = 200

function piecesOf({ text, sizing }: PromptBlock): number[] | undefined {
  if (sizing || text.length <= endOfPieces(1)) return undefined
  const pieces: number[] = []
  for (let at = 0; endOfPieces(at + 1) < text.length; at++) {
    pieces.push(checksum(text.slice(endOfPieces(at), endOfPieces(at + 1))))
  }
  return pieces
}

function outlineOf(block: PromptBlock, id: number): BlockOutline {
  const { kind, name, text, sizing } = block
  const weight = isHidden(block) ? 1 : estimateTokens(text) + TOKENS_AROUND_A_BLOCK
  const sketch = isHead(block) ? sketchOf(text) : undefined
  const pieces = piecesOf(block)
  return { id, kind, name: name?.slice(0, LONGEST_NAME), sizing, weight: Math.round(weight), sketch, pieces }
}

const isSame = (a: PromptBlock, b: PromptBlock | undefined): boolean =>
  a.text === b?.text && a.kind === b.kind && a.name === b.name && a.callId === b.callId

/** Makes the outlines of one process. A block's text is measured only the first time that it is sent. */
export class OutlineWriter {
  /** A prompt mostly repeats the one before it, and comparing texts is much quicker than a checksum. */
  private previous: { blocks: readonly PromptBlock[]; ids: readonly number[] } = { blocks: [], ids: [] }

  constructor(private readonly file: PromptFile) {}

  lineFor(
    prompt: Prompt,
    { session, ...call }: { number: number; session: object; host: string; request: number },
  ): OutlineLine {
    const { blocks } = prompt
    const ids = this.idsOf(blocks)
    const settings: Record<string, number> = {}
    for (const [name, value] of Object.entries(prompt.settings))
      if (value != null) settings[name] = checksum(asText(value))
    // From here on nothing may throw, since later lines count on this one's blocks.
    const list = this.file.list(call.number, session, ids, (at) => outlineOf(blocks[at] as PromptBlock, ids[at] ?? 0))
    return {
      ...call,
      ...list,
      markers: prompt.markers.length > 0 ? prompt.markers : undefined,
      lastHourMarker: prompt.lastHourMarker,
      lifetime: prompt.lifetime,
      markersOnly: prompt.markersOnly || undefined,
      continues: prompt.continues,
      settings,
    }
  }

  private idsOf(blocks: readonly PromptBlock[]): number[] {
    const { previous } = this
    const ids = blocks.map((block, at) =>
      isSame(block, previous.blocks[at]) ? (previous.ids[at] ?? 0) : blockId(block),
    )
    this.previous = { blocks, ids }
    return ids
  }
}
