import { isObject, object } from '../basics/json.js'
import { applyEdits } from '../secrets/edits.js'
import type { Place, Selection } from '../secrets/places.js'
import { REDACTED, type Redactor } from '../secrets/redaction.js'
import { isSameJson, mapBlocks, valueAt, withValues } from './blocks.js'
import { type Digest, digestOf } from './digest.js'
import { isIgnored, type Leaf } from './leaves.js'
import type { ComparableBlock, ComparableBody } from './request-reader.js'
import { resultFields, ToolNames } from './tool-results.js'

/**
 * Makes the bodies of one execution's requests into what a recording holds. A tool result becomes a digest.
 * So does a text with a secret in it, beside what remains of it, since blanked text must still be compared.
 */
export class BodyStorer {
  readonly tools = new ToolNames()
  private readonly stored = new WeakMap<ComparableBlock, { blanked: unknown; block: unknown }>()

  constructor(private readonly ignored: Selection) {}

  /** `blanked` is the same body without any secret. Equal blocks come back as the same object. */
  store(read: ComparableBody, blanked: unknown, redactor: Redactor): unknown {
    return mapBlocks(blanked, (value, place) => {
      const block = read.blocks.get(place.join('.'))
      const known = block && this.stored.get(block)
      if (known && isSameJson(known.blanked, value)) return known.block

      this.tools.learn(value)
      const digests = [
        ...this.ofIgnoredResults(value, place, redactor),
        ...(block ? this.ofLeaves(block, value, redactor) : []),
      ]
      const stored = withValues(
        value,
        digests.map(([at, digest]) => [at.slice(place.length), digest]),
      )
      if (block) this.stored.set(block, { blanked: value, block: stored })
      return stored
    })
  }

  private *ofLeaves(
    { place, compared, leaves }: ComparableBlock,
    blanked: unknown,
    redactor: Redactor,
  ): Generator<[Place, Digest]> {
    for (const leaf of leaves.values()) {
      if (!leaf.place || leaf.digest) continue
      const inner = leaf.place.slice(place.length)
      const text = valueAt(blanked, inner)
      const holdsSecret = !isSameJson(text, valueAt(compared, inner))
      if (!leaf.resultOf && !holdsSecret) continue
      const about = leaf.resultOf ? { tool: blankedName(this.tools.of(leaf.resultOf), redactor) } : { text }
      yield [leaf.place, { ...digestOf(leaf.text, holdsSecret), ...about, names: namesOf(leaf, redactor) }]
    }
  }

  /** A result that is not compared has no leaf, and must stay out of the file all the same. */
  private *ofIgnoredResults(
    value: unknown,
    place: Place,
    redactor: Redactor,
    inside = false,
  ): Generator<[Place, Digest]> {
    if (typeof value !== 'object' || value === null) return
    const isInside = inside || this.ignored.covers(place) || isIgnored(value, place, this.ignored)
    const results = isObject(value) ? resultFields(value, place) : []
    for (const [key, field] of Object.entries(value)) {
      const at = [...place, key]
      if (!results.includes(key)) yield* this.ofIgnoredResults(field, at, redactor, isInside)
      else if (isInside || this.ignored.has(at)) {
        yield [at, { $digest: 'ignored', length: 0, tool: blankedName(this.tools.of(object(value)), redactor) }]
      }
    }
  }
}

/** An answer may repeat a folder that only a tool's result named, and replay must then give this run's. */
function namesOf({ names }: Leaf, redactor: Redactor): Digest['names'] {
  const distinct = Object.entries(names).map(([kind, all]) => [
    kind,
    [...new Set(all)].map((name) => blankedName(name, redactor)),
  ])
  return distinct.length > 0 ? Object.fromEntries(distinct) : undefined
}

/** A path, or a tool's name, without secrets. Answers refer to the body's secrets by number, so these are not counted. */
export function blankedName(name: string, redactor: Redactor): string {
  const edits = redactor.editsForAnswer(name, []).map((edit) => ({ ...edit, text: REDACTED }))
  return applyEdits(name, edits)
}
