import type { PathOrPattern } from '../domain/options.js'
import { REDACTED } from './marks.js'
import { mapLeaves } from './places.js'
import { Redactor, type SeenSecrets } from './redaction.js'
import { FIFTH_EDITION, FIRST_EDITION, LATEST_EDITION } from './rules/editions.js'

/** Today's rules read a blank as a reference, and would leave the rest of a value that an old rule cut short. */
const MADE_UP = 'madeUp0x7q2k9w4m'

const replaced = (body: unknown, before: string, after: string): unknown =>
  mapLeaves(body, (leaf) => (typeof leaf === 'string' ? leaf.replaceAll(before, after) : leaf))

/**
 * Finds what the old requests of one execution hold in clear, and today's rules blank.
 * Rewriting gives it the stored requests, and replay the sent ones after the old rules, so both number the finds alike.
 */
export class MissedSecrets {
  private readonly seen: SeenSecrets = new Map()

  constructor(private readonly redact: readonly PathOrPattern[]) {}

  /** The body without any secret, and a redactor for its answer. */
  read(oldBody: unknown): { blanked: unknown; redactor: Redactor } {
    const body = replaced(oldBody, REDACTED, MADE_UP)
    if (body !== oldBody) this.seen.set(MADE_UP, FIRST_EDITION)
    const finder = new Redactor(this.redact, undefined, this.seen)
    const blanked = replaced(finder.value(body), MADE_UP, REDACTED)

    const redactor = new Redactor(this.redact, undefined, new Map(this.seen))
    // Rewritten answers were first numbered by the fifth edition, so all that it finds counts as one list.
    for (let edition = FIFTH_EDITION; edition <= LATEST_EDITION; edition++) {
      const missed = finder.repeatable(edition).flatMap(piecesOf)
      for (const value of missed) redactor.take(value, edition === FIFTH_EDITION ? FIRST_EDITION : edition)
    }
    return { blanked, redactor }
  }
}

/** An answer has the old rules' own mark for the part of a value that they blanked, so the rest counts by itself. */
const piecesOf = (value: string): string[] =>
  value.includes(MADE_UP) ? value.split(MADE_UP).map((piece) => piece.trim()) : [value]
