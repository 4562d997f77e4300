import type { TextSpan } from './edits.js'

/** A text this long is sought anywhere. A shorter one is sought as a whole word, since it may be a part of many. */
const OPENING = 8
const FILTER_BITS = 12

/** Each character shifts the earlier ones by 4 of 32 bits, so the hash is that of the last 8 characters. */
const rolled = (hash: number, text: string, at: number): number => (hash << 4) ^ text.charCodeAt(at)
const slotOf = (hash: number): number => Math.imul(hash, 0x9e3779b1) >>> (32 - FILTER_BITS)

/**
 * Finds any of many texts, the leftmost and then the longest. One pattern of them all would take time that grows with
 * their number at each character, and would be compiled again for each text that is added.
 */
export class TextIndex {
  private readonly texts = new Set<string>()
  /** The lengths of the long texts by the hash of their opening, the longest first. */
  private readonly lengths = new Map<number, number[]>()
  private readonly shortLengths: number[] = []
  /** Rules out most places sooner than the map does. */
  private filter: Uint8Array | undefined

  add(text: string): void {
    if (text === '') return
    this.texts.add(text)
    const lengths = text.length < OPENING ? this.shortLengths : this.lengthsFor(text)
    if (lengths.includes(text.length)) return
    lengths.push(text.length)
    lengths.sort((a, b) => b - a)
  }

  spansIn(text: string): TextSpan[] {
    const spans: TextSpan[] = []
    if (this.texts.size === 0) return spans
    let [hash, free] = [openingOf(text, OPENING - 1), 0]
    for (let start = 0; start < text.length; start++) {
      if (start + OPENING <= text.length) hash = rolled(hash, text, start + OPENING - 1)
      if (start < free) continue
      const length = this.longAt(text, start, hash) ?? this.shortAt(text, start)
      if (length === undefined) continue
      free = start + length
      spans.push({ start, end: free })
    }
    return spans
  }

  private lengthsFor(text: string): number[] {
    const hash = openingOf(text, OPENING)
    const lengths = this.lengths.get(hash) ?? []
    this.lengths.set(hash, lengths)
    this.filter ??= new Uint8Array(2 ** FILTER_BITS)
    this.filter[slotOf(hash)] = 1
    return lengths
  }

  private longAt(text: string, start: number, hash: number): number | undefined {
    if (!this.filter?.[slotOf(hash)]) return undefined
    for (const length of this.lengths.get(hash) ?? []) if (this.holds(text, start, length)) return length
    return undefined
  }

  private shortAt(text: string, start: number): number | undefined {
    if (this.shortLengths.length === 0 || !startsWord(text, start)) return undefined
    for (const length of this.shortLengths) {
      if (!isAlphanumeric(text, start + length) && this.holds(text, start, length)) return length
    }
    return undefined
  }

  private holds(text: string, start: number, length: number): boolean {
    return start + length <= text.length && this.texts.has(text.slice(start, start + length))
  }
}

function openingOf(text: string, length: number): number {
  let hash = 0
  for (let at = 0; at < length; at++) hash = rolled(hash, text, at)
  return hash
}

function isAlphanumeric(text: string, at: number): boolean {
  const sign = text.charAt(at)
  return (sign >= 'a' && sign <= 'z') || (sign >= 'A' && sign <= 'Z') || (sign >= '0' && sign <= '9')
}

/** Inside nested JSON a line break reads `\n`, whose letter must not count as part of the next word. */
const startsWord = (text: string, at: number): boolean =>
  !isAlphanumeric(text, at - 1) || (text[at - 2] === '\\' && 'nrt'.includes(text.charAt(at - 1)))
