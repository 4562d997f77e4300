import { crc32 } from 'node:zlib'
import type { PromptBlock } from '../wire/prompt/prompt.js'

/** So many lengths are told apart. With the CRC's 32 bits, a checksum is still a safe integer. */
const LENGTHS = 2 ** 17

/** A CRC, which is faster than a hash, and the length. */
export function checksum(text: string, label?: string): number {
  return crc32(text, label ? crc32(label) : 0) * LENGTHS + (text.length % LENGTHS)
}

export const blockId = ({ kind, name, callId, text }: PromptBlock): number =>
  checksum(text, `${kind} ${name} ${callId}`)
