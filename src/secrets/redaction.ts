import { object, text } from '../basics/json.js'
import type { PathOrPattern } from '../domain/options.js'
import { applyEdits, type Edit, joinSpans, type TextSpan } from './edits.js'
import {
  type Credential,
  credentialsOf,
  parentsSecretsIn,
  type RequestHead,
  secretsInEnvironment,
} from './known-secrets.js'
import { KnownValues, SPELLINGS } from './known-values.js'
import { mapDataKeys, mapLeaves, type Place, Selection } from './places.js'
import { isFiller, isSecretParameter, looksGenerated, namesPassword, secrecyOf, withoutScheme } from './secret-names.js'
import { keysIn, secretsIn, secretsInAddress, secretsInAnswer } from './secret-shapes.js'
import { isOrdinaryWord } from './source-code.js'
import type { Secret } from './values.js'

export const REDACTED = '[redacted]'

/** Stands in an answer for a value that its request held too, so that replay can take it from the request. */
const NUMBERED_MARK = /\[redacted (\d+) of (\d+)( as [\w ]+)?\]/g

/** Anything shorter is blanked only after its name. */
const SHORTEST_REPEATED = 4

/** Vendors' sealed blobs, which hold no clear text and must go back to them unchanged. */
const SEALED = /^(?:signature|thought_?signature|encrypted_(?:content|index))$/i

/** Fields that give a call its shape. A variable such as MODEL_KEY, or a password such as "assistant", leaves them alone. */
const STRUCTURE = /^(?:model|modelVersion|type|role|object|(?:finish|stop)_?reason)$/i

/** The fields of a request that the model reads. Credentials in any other are for the vendor, and may rotate. */
const CONVERSATION = /^(?:messages?|inputs?|contents?|prompt|system|instructions|system_?instruction|chat_history)$/i

/**
 * Blanks credentials and what the `redact` option selects, for one request and its answer.
 * Give it the request's body first: what it finds there is also blanked wherever the answer repeats it.
 */
export class Redactor {
  private readonly selection: Selection
  private readonly ownKeys: Credential[]
  private readonly credentials: Credential[]
  private readonly known = new KnownValues()
  /** What was taken out of requests, with the order in which it was met. */
  private readonly taken = new Map<string, number>()

  /** `seen` carries secrets from call to call. A judge's prompt, say, may quote a password without its name. */
  constructor(
    redact: readonly PathOrPattern[] = [],
    request?: RequestHead,
    private readonly seen = new Set<string>(),
  ) {
    this.selection = new Selection(redact)
    this.ownKeys = request ? credentialsOf(request) : []
    this.credentials = [...this.ownKeys, ...secretsInEnvironment()]
    for (const { value, isPlaceholder } of this.credentials) if (!isPlaceholder) this.known.add(value)
    for (const value of seen) this.known.add(value)
  }

  /** A parsed body, or any other JSON value or string, with its secrets blanked. The given one is not changed. */
  value<T>(body: T): T {
    for (const value of parentsSecretsIn(body)) this.known.add(value)
    // A value may be repeated before the place that shows it to be a secret, which takes a second pass.
    const blank = () => mapLeaves(body, (leaf, place, holder) => this.blankLeaf(leaf, place, holder)) as T
    const seenBefore = this.known.size
    const takenBefore = [...this.taken]
    const blanked = blank()
    if (this.known.size === seenBefore) return blanked
    // Numbering starts again, so that it is the same whether or not a value was known beforehand.
    this.taken.clear()
    for (const [value, number] of takenBefore) this.taken.set(value, number)
    return blank()
  }

  /** Blanks the keys of objects, which `value` leaves, so that places in its result are those of the given body. */
  keys<T>(body: T): T {
    return mapDataKeys(body, (key) => blankSpans(key, [...this.chosenIn(key), ...keysIn(key)])) as T
  }

  /** A path, or a tool's name, without secrets. Answers refer to the body's secrets by number, so these are not counted. */
  name(name: string): string {
    return blankSpans(name, this.secretsIn(name, [], secretsInAnswer))
  }

  /** A body without what may differ between a recording and its replay: the run's own credentials, and `redact`. */
  forMatching<T>(body: T, placeholdersToo = false): T {
    const credentials = new KnownValues()
    for (const value of parentsSecretsIn(body)) credentials.add(value)
    for (const { value, isPlaceholder, mayBeSetting } of this.credentials) {
      if (isPlaceholder ? placeholdersToo : !mayBeSetting) credentials.add(value)
    }
    return mapLeaves(body, (leaf, place) => {
      if (this.selection.covers(place)) return REDACTED
      if (typeof leaf !== 'string' || isStructure(place) || isSealed(leaf, place)) return leaf
      const isSetting = !CONVERSATION.test(place[0] ?? 'messages')
      if (isSetting && isCredentialAt(place)) return REDACTED
      const inAddress = isSetting && isToolServer(place) ? secretsInAddress(leaf) : []
      return blankSpans(leaf, [...this.chosenIn(leaf), ...credentials.spansIn(leaf), ...inAddress])
    }) as T
  }

  /** The edits that blank one text of the answer. What a model merely calls a password stays, so that replay is exact. */
  editsForAnswer(text: string, place: Place): Edit[] {
    const secrecy = isHeader(place) ? 'possible' : secrecyAt(place)
    const named = (secrecy && this.taken.has(text)) || (secrecy === 'certain' && looksGenerated(text))
    const whole = named || this.selection.covers(place)
    const spans = whole ? [{ start: 0, end: text.length }] : this.secretsIn(text, place, secretsInAnswer)
    return joinSpans(spans).map((span) => ({ ...span, text: this.markFor(text.slice(span.start, span.end)) }))
  }

  /** The edits that put this request's values back into a recorded answer. */
  editsToRestore(text: string): Edit[] {
    return text.includes('[redacted ') ? editsToFill(text, [...this.taken.keys()]) : []
  }

  /** A vendor's error may quote the key that it rejected, so from now on blank it even if it looks like a dummy. */
  expectError(): void {
    for (const { value } of this.ownKeys) if (value.length >= 8 && /[^a-z]/i.test(value)) this.known.add(value)
  }

  private markFor(found: string): string {
    const { value, spelling } = this.taken.has(found) ? { value: found, spelling: '' } : this.known.read(found)
    const number = this.taken.get(value)
    return number ? `[redacted ${number} of ${this.taken.size}${spelling}]` : REDACTED
  }

  private blankLeaf(leaf: unknown, place: Place, holder: object | undefined): unknown {
    const key = place.at(-1) ?? ''
    const isChosen = this.selection.covers(place)
    if (typeof leaf === 'number' && leaf >= 1000 && (isChosen || namesPassword(key))) return this.take(String(leaf))
    if (isChosen) return typeof leaf === 'string' ? this.take(leaf) : REDACTED
    if (typeof leaf !== 'string' || leaf === '') return leaf
    const secrecy = secrecyOf(nameBeside(key, holder)) === 'certain' ? 'certain' : secrecyAt(place)
    if (secrecy === 'certain' || (secrecy && looksGenerated(leaf))) return this.take(withoutScheme(leaf))
    if (isHeader(place))
      return isSecretParameter(key) || looksGenerated(leaf) ? this.take(withoutScheme(leaf)) : REDACTED

    const secrets = this.secretsIn(leaf, place, secretsIn)
    for (const { start, end, readings = [] } of secrets.toSorted((a, b) => a.start - b.start)) {
      const found = leaf.slice(start, end)
      for (const value of [this.known.read(found).value, ...readings]) this.take(withoutScheme(value))
    }
    return blankSpans(leaf, secrets)
  }

  private secretsIn(text: string, place: Place, search: (text: string) => readonly Secret[]): readonly Secret[] {
    if (isSealed(text, place)) return []
    if (isStructure(place) && !text.includes(' ')) return search(text)
    const inAddress = isToolServer(place) ? secretsInAddress(text) : []
    return [...this.chosenIn(text), ...inAddress, ...this.known.spansIn(text), ...search(text)]
  }

  private chosenIn(text: string): TextSpan[] {
    return this.selection.patterns.flatMap((pattern) =>
      Array.from(text.matchAll(pattern), (match) => ({ start: match.index, end: match.index + match[0].length })),
    )
  }

  private take(secret: string): string {
    if (secret === '' || secret === REDACTED) return REDACTED
    if (!this.taken.has(secret)) this.taken.set(secret, this.taken.size + 1)
    if (secret.length >= SHORTEST_REPEATED && !isFiller(secret) && !isOrdinaryWord(secret)) {
      this.known.add(secret)
      this.seen.add(secret)
    }
    return REDACTED
  }
}

/** The edits that put a request's values, in the order in which they were met, in place of an answer's marks. */
export function editsToFill(text: string, values: readonly string[]): Edit[] {
  return [...text.matchAll(NUMBERED_MARK)].map(({ 0: mark, 1: number, 2: total, 3: spelling = '', index }) => {
    const value = Number(total) === values.length ? values[Number(number) - 1] : undefined
    const spelled = value === undefined ? undefined : SPELLINGS[spelling]?.(value)
    return { start: index, end: index + mark.length, text: spelled ?? REDACTED }
  })
}

function blankSpans(text: string, spans: readonly TextSpan[]): string {
  const edits = joinSpans(spans).map((span) => ({ ...span, text: REDACTED }))
  return edits.length === 0 ? text : applyEdits(text, edits)
}

/** The name that a value's neighbour gives it, as in `{ name, value }` or `['--password', value]`. */
function nameBeside(key: string, holder: object | undefined): string {
  if (Array.isArray(holder)) return /^--[\w-]+$/.exec(text(holder[Number(key) - 1]) ?? '')?.[0] ?? ''
  const fields = object(holder)
  return (/^value$/i.test(key) && text(fields.name ?? fields.Name ?? fields.key ?? fields.Key)) || ''
}

const isCredentialAt = (place: Place): boolean =>
  secrecyAt(place) === 'certain' || (isHeader(place) && isSecretParameter(place.at(-1) ?? ''))

const isStructure = (place: Place): boolean => STRUCTURE.test(place.at(-1) ?? '')

const isSealed = (text: string, place: Place): boolean => SEALED.test(place.at(-1) ?? '') && !text.includes(' ')

/** The items of a list go by the list's name. */
function secrecyAt(place: Place): ReturnType<typeof secrecyOf> {
  const [name = '', parent, grandparent] = place.filter((key) => !/^\d+$/.test(key)).reverse()
  // In a JSON Schema, `properties.credentials` describes a field and holds none.
  return secrecyOf(name, grandparent === 'properties' ? '' : parent)
}

/** Bodies carry headers for gateways and remote MCP servers, under names that no list could foresee. */
const isHeader = (place: Place): boolean => /headers$/i.test(place.at(-2) ?? '') && place.at(-3) !== 'properties'

const isToolServer = (place: Place): boolean =>
  /^server_?url$/i.test(place.at(-1) ?? '') || (place.at(-1) === 'url' && place.some((key) => /mcp|^tools$/i.test(key)))
