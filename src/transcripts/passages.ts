import { sharedEnds } from '../basics/shared-ends.js'
import type { SavedPassage } from '../domain/transcripts.js'
import type { PromptBlock } from '../wire/prompt/prompt.js'

/** A text that shares this much with an earlier one is stored as its difference. */
const WORTH_SHARING = 200
const MOST_REMEMBERED = 16

/**
 * Turns one session's new blocks into passages. Some agents keep their whole history in one growing string,
 * or put the time into a long system prompt, and each of their calls would otherwise store all of it again.
 */
export class Passages {
  private readonly recent: { number: number; text: string }[] = []

  of({ kind, name, callId, sizing, text }: PromptBlock, number: number): SavedPassage {
    const whole = { kind, name: sizing === 'reasoning' ? 'reasoning' : name, id: callId, text }
    if (kind === 'media') return { ...whole, text: '(not saved)' }
    if (text.length < WORTH_SHARING) return whole

    let within = { passage: 0, start: 0, end: 0 }
    for (const earlier of this.recent) {
      const { start, end } = sharedEnds(earlier.text, text)
      if (start + end >= within.start + within.end) within = { passage: earlier.number, start, end }
    }
    if (this.recent.push({ number, text }) > MOST_REMEMBERED) this.recent.shift()
    if (within.start + within.end < WORTH_SHARING) return whole
    return { ...whole, text: text.slice(within.start, text.length - within.end), within }
  }
}
