// A child must blank its parent's secrets, but must not be given those that its environment was meant to keep from it.
// So it gets enough to recognise one that reaches it in a prompt, and too little to work one out.

export type Fingerprint = [length: number, opening: number, whole: number]

const OPENING = 4
/** The opening's hash has 8 bits: too few to give it away, and enough to rule out most places in a text at once. */
const OPENINGS = 256

/** 32-bit FNV-1a. */
function hashOf(text: string, start: number, length: number): number {
  let hash = 0x811c9dc5
  for (let at = start; at < start + length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193)
  return hash >>> 0
}

const openingOf = (text: string, start: number): number => (hashOf(text, start, OPENING) >>> 16) % OPENINGS

export const fingerprintOf = (value: string): Fingerprint => [
  value.length,
  openingOf(value, 0),
  hashOf(value, 0, value.length),
]

/** The parts of a text that have one of these fingerprints. */
export function recognisedIn(text: string, fingerprints: readonly Fingerprint[]): string[] {
  const found: string[] = []
  for (let at = 0; at + OPENING <= text.length; at++) {
    const here = openingOf(text, at)
    for (const [length, opening, whole] of fingerprints) {
      const fits = opening === here && at + length <= text.length
      if (fits && hashOf(text, at, length) === whole) found.push(text.slice(at, at + length))
    }
  }
  return found
}
