import { crc32 } from 'node:zlib'
import type { PromptBlock } from '../wire/prompt/prompt.js'

const LENGTHS = 2 ** 17

/** A CRC, which is faster than a hash, and the length. */
export function checksum(text: string, label?: string): number {
  return crc32(text, label ? crc32(label) : 0) * LENGTHS + (text.length % LENGTHS)
}

const KINDS: Record<PromptBlock['kind'], number> = {
  system: 1,
  tools: 2,
  user: 3,
  assistant: 4,
  tool_result: 5,
  media: 6,
  stored: 7,
}

export function blockId({ kind, name, callId, text }: PromptBlock): number {
  const label = name || callId ? `${name} ${callId}` : undefined
  return checksum(text, label) * 8 + KINDS[kind]
}
