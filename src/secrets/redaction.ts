import { object, text } from '../basics/json.js'
import type { PathOrPattern } from '../domain/options.js'
import { isConversation } from '../wire/request.js'
import { applyEdits, type Edit, joinSpans, type TextSpan } from './edits.js'
import { isStructure, secrecyAt } from './fields.js'
import {
  type Credential,
  credentialsOf,
  parentsSecretsIn,
  type RequestHead,
  secretsInEnvironment,
} from './known-secrets.js'
import { KnownValues } from './known-values.js'
import { REDACTED, TakenValues } from './marks.js'
import { isHeader, isSealed, isToolServer } from './old-rules/fields.js'
import { looksGenerated } from './old-rules/names.js'
import { mapDataKeys, mapLeaves, type Place, Selection } from './places.js'
import { recordsIn } from './records.js'
import { secretsInBase64 } from './rules/base64.js'
import { settingsInCookies } from './rules/cookies.js'
import { FIFTH_EDITION, FIRST_EDITION, LATEST_EDITION, SECOND_EDITION } from './rules/editions.js'
import { isFiller, isSecretParameter, namesPassword, secrecyOf, withoutScheme } from './rules/secret-names.js'
import { keysIn, secretsInAddress, secretsInAnswer, secretsInRequest } from './rules/secret-shapes.js'
import { isOrdinaryWord } from './rules/source-code.js'
import { partsOf, type Secret } from './rules/values.js'
import { spelledBy, withoutTokens } from './token-lists.js'

/** The secrets that an execution's requests have shown, each with the first edition of the rules that saw it. */
export type SeenSecrets = Map<string, number>

/** A shorter secret is blanked where its name stands before it, and is not sought in other texts. */
const SHORTEST_REPEATED = 4

const SHORT_WORD = /^[a-z]{1,7}$/i

/**
 * Blanks credentials and what the `redact` option selects, for one request and its answer.
 * Give it the request's body first: what it finds there is also blanked wherever the answer repeats it.
 */
export class Redactor {
  readonly selection: Selection
  private readonly ownKeys: Credential[]
  private readonly credentials: Credential[]
  private readonly known = new KnownValues()
  /** What each edition from the fifth on adds. It is sought apart, so that it hides nothing from an earlier one's count. */
  private readonly knownLater = Array.from({ length: LATEST_EDITION - FIFTH_EDITION + 1 }, () => new KnownValues())
  private readonly cookieSettings = new Set<string>()
  private taken = new TakenValues()
  /** How often a value became known, or turned out to be known to an earlier edition. */
  private discoveries = 0
  /** Fills in the marks of an answer that format 1 or 2 recorded, once the request has matched such an exchange. */
  oldRestorer: ((text: string) => Edit[]) | undefined

  constructor(
    redact: readonly PathOrPattern[] = [],
    readonly request?: RequestHead,
    public seen: SeenSecrets = new Map(),
  ) {
    this.selection = new Selection(redact)
    this.ownKeys = request ? credentialsOf(request) : []
    this.credentials = [...this.ownKeys, ...secretsInEnvironment()]
    for (const { value, isPlaceholder } of this.credentials) if (!isPlaceholder) this.known.add(value)
    this.share(seen)
  }

  /** `seen` carries secrets from call to call. A judge's prompt, say, may quote a password without its name. */
  share(seen: SeenSecrets): void {
    this.seen = seen
    for (const [value, edition] of seen) this.knownTo(edition).add(value)
  }

  /** A parsed body, or any other JSON value or string, with its secrets blanked. The given one is not changed. */
  value<T>(body: T): T {
    for (const value of parentsSecretsIn(body)) this.known.add(value)
    for (const [json, edition] of recordsIn(body)) this.learnFrom(json, edition)
    // A value may be repeated before the place that shows it to be a secret, which takes a second pass.
    const blank = () => mapLeaves(body, (leaf, place, holder) => this.blankLeaf(leaf, place, holder)) as T
    const [discoveriesBefore, takenBefore] = [this.discoveries, this.taken.copy()]
    let blanked = blank()
    if (this.discoveries > discoveriesBefore) {
      // Numbering starts again, so that it is the same whether or not a value was known beforehand.
      this.taken = takenBefore
      blanked = blank()
    }
    return blanked !== body || this.isSpelledBy([body]) ? withoutTokens(blanked) : blanked
  }

  /** Forgets how `value` numbered a part of the body, before it is given the whole. */
  restartNumbering(): void {
    this.taken = new TakenValues()
  }

  /** Changes whenever a text that held no secret may prove to hold one. */
  get knowledge(): string {
    return `${this.seen.size} ${this.credentials.map(({ value }) => value)}`
  }

  /** Whether this request or an earlier one of its execution held a secret. */
  get hasMetSecret(): boolean {
    return this.seen.size > 0 || this.taken.by(LATEST_EDITION).size > 0
  }

  /** The request's secrets that are also sought away from their names. A dummy is not among them. */
  repeatable(edition: number): string[] {
    return [...this.taken.by(edition)].filter((value) => this.seen.has(value))
  }

  /** Whether the tokens that these values list spell a secret. */
  isSpelledBy(values: readonly unknown[]): boolean {
    return spelledBy(values).some((text) => this.name(text) !== text)
  }

  /** Blanks the keys of objects. `value` leaves them, so that a place in its result is the same place in the body. */
  keys<T>(body: T): T {
    return mapDataKeys(body, (key) => blankSpans(key, [...this.selection.spansIn(key), ...keysIn(key)])) as T
  }

  /** A path, or a tool's name, without secrets. They get no number, which would shift those of the body's secrets. */
  name(name: string): string {
    return blankSpans(name, this.find(name, [], secretsInAnswer))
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
      // Credentials outside the conversation are for the vendor, and may rotate.
      const isSetting = !isConversation(place[0] ?? 'messages')
      if (isSetting && isCredentialAt(place)) return REDACTED
      const inAddress = isSetting && isToolServer(place) ? secretsInAddress(leaf) : []
      return blankSpans(leaf, [...this.selection.spansIn(leaf), ...credentials.spansIn(leaf), ...inAddress])
    }) as T
  }

  /** The edits that blank one text of the answer. What a model merely calls a password stays, so that replay is exact. */
  editsForAnswer(text: string, place: Place): Edit[] {
    const secrecy = isHeader(place) ? 'possible' : secrecyAt(place)
    const named = (secrecy && this.taken.has(text)) || (secrecy === 'certain' && looksGenerated(text))
    const whole = named || this.selection.covers(place)
    const isSecret = ({ start, end }: TextSpan) => !this.isHarmlessInAnswer(text.slice(start, end))
    const spans = whole ? [{ start: 0, end: text.length }] : this.find(text, place, secretsInAnswer).filter(isSecret)
    return joinSpans(spans).map((span) => ({ ...span, text: this.markFor(text.slice(span.start, span.end)) }))
  }

  /** The edits that put this request's values back into a recorded answer. */
  editsToRestore(text: string): Edit[] {
    const edits = this.taken.editsToRestore(text)
    return edits.length > 0 || !this.oldRestorer ? edits : this.oldRestorer(text)
  }

  /** A vendor's error may quote the key that it rejected, so from now on blank it even if it looks like a dummy. */
  expectError(): void {
    for (const { value } of this.ownKeys) if (value.length >= 8 && /[^a-z]/i.test(value)) this.known.add(value)
  }

  /** A label is a weak sign, so a short word that stood after one in another request is likely just a word here. */
  private isHarmlessInAnswer(found: string): boolean {
    const isMereWord = SHORT_WORD.test(found) && this.isSeenLater(found) && !this.taken.has(found)
    return isMereWord || this.cookieSettings.has(found)
  }

  private isSeenLater(value: string): boolean {
    return (this.seen.get(value) ?? FIRST_EDITION) >= FIFTH_EDITION
  }

  private markFor(found: string): string {
    const readings = [
      { value: found, spelling: '' },
      ...[this.known, ...this.knownLater].map((known) => known.read(found)),
    ]
    const { value = found, spelling } = readings.find((reading) => this.taken.has(reading.value)) ?? {}
    return this.taken.markFor(value, spelling)
  }

  /** Makes the secrets of a record known, so that they are blanked where its fields hold them. */
  private learnFrom(json: string, since: number): void {
    for (const secret of secretsInRequest(json)) {
      const { edition = FIRST_EDITION } = secret
      if (edition < FIFTH_EDITION) continue
      for (const value of this.valuesOf(secret, json)) this.remember(value, Math.max(edition, since))
    }
  }

  private blankLeaf(leaf: unknown, place: Place, holder: object | undefined): unknown {
    const key = place.at(-1) ?? ''
    const isChosen = this.selection.covers(place)
    if (typeof leaf === 'number' && leaf >= 1000 && (isChosen || namesPassword(key))) {
      return this.take(String(leaf), isChosen ? SECOND_EDITION : FIRST_EDITION)
    }
    if (isChosen) return typeof leaf === 'string' ? this.take(leaf) : REDACTED
    if (typeof leaf !== 'string' || leaf === '') return leaf
    const secrecy = secrecyAt(place)
    const isNamed = secrecy === 'certain' || (secrecy && looksGenerated(leaf))
    if (isNamed || (isHeader(place) && isSecretParameter(key))) return this.take(withoutScheme(leaf))
    if (isHeader(place)) return looksGenerated(leaf) ? this.take(withoutScheme(leaf), SECOND_EDITION) : REDACTED

    const secrets = this.find(leaf, place, secretsInRequest)
    for (const setting of settingsInCookies(leaf)) this.cookieSettings.add(setting)
    if (secrecyOf(nameBeside(key, holder)) === 'certain') {
      return this.take(withoutScheme(leaf), secrets.some(({ edition }) => !edition) ? FIRST_EDITION : SECOND_EDITION)
    }
    for (const secret of secrets.toSorted((a, b) => a.start - b.start)) {
      for (const value of this.valuesOf(secret, leaf)) this.take(withoutScheme(value), secret.edition)
    }
    return blankSpans(leaf, secrets)
  }

  private valuesOf({ start, end, readings = [], edition }: Secret, text: string): string[] {
    return [...new Set([this.knownTo(edition).read(text.slice(start, end)).value, ...readings])]
  }

  private find(text: string, place: Place, search: (text: string) => readonly Secret[]): readonly Secret[] {
    if (isSealed(text, place)) return []
    if (isStructure(place) && !text.includes(' ')) return search(text)
    const inAddress = isToolServer(place) ? secretsInAddress(text) : []
    const inPlain = (plain: string) => [...this.knownIn(plain), ...search(plain)]
    const encoded = secretsInBase64(text, (plain) =>
      inPlain(plain).map((secret) => ({ ...secret, readings: this.valuesOf(secret, plain) })),
    )
    return [...this.selection.spansIn(text), ...inAddress, ...inPlain(text), ...encoded]
  }

  private knownIn(text: string): Secret[] {
    const earlier = this.known.spansIn(text).map((span) => {
      const { value } = this.known.read(text.slice(span.start, span.end))
      // A variable's value was known all along, even if a later edition was the first to see it in a request.
      return { ...span, edition: this.isSeenLater(value) ? FIRST_EDITION : this.seen.get(value) }
    })
    const later = this.knownLater.flatMap((known, at) =>
      known.spansIn(text).map((span) => ({ ...span, edition: FIFTH_EDITION + at })),
    )
    return [...earlier, ...later]
  }

  /** Numbers a secret of the request, and seeks it from now on. */
  take(secret: string, edition = FIRST_EDITION): string {
    if (secret === '' || secret === REDACTED) return REDACTED
    this.taken.add(secret, edition)
    this.remember(secret, edition)
    for (const part of partsOf(secret)) {
      this.taken.add(part, Math.max(edition, FIFTH_EDITION))
      this.remember(part, Math.max(edition, FIFTH_EDITION))
    }
    return REDACTED
  }

  private remember(secret: string, edition: number): void {
    const isNew = !this.seen.has(secret)
    if (isNew && (secret.length < SHORTEST_REPEATED || isFiller(secret) || isOrdinaryWord(secret))) return
    const seenIn = this.seen.get(secret) ?? edition
    const known = this.knownTo(Math.min(seenIn, edition))
    const knownBefore = known.size
    known.add(secret)
    // Where one value is a spelling of another the first wins, so the order must be that of the earlier editions.
    if (seenIn >= FIFTH_EDITION && edition < seenIn) this.seen.delete(secret)
    this.seen.set(secret, Math.min(seenIn, edition))
    if (known.size > knownBefore || edition < seenIn) this.discoveries++
  }

  private knownTo(edition = FIRST_EDITION): KnownValues {
    return this.knownLater[edition - FIFTH_EDITION] ?? this.known
  }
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
