import { existsSync } from 'node:fs'
import { isAbsolute } from 'node:path'
import type { ModelRequest } from '../../wire/request.js'
import { applyEdits, joinSpans, spansOf, type TextSpan } from '../edits.js'
import { REDACTED } from '../marks.js'
import { anyOf, asInJson } from '../patterns.js'
import { mapLeaves, type Place, type Selection } from '../places.js'
import { isHeader, isSealed, isToolServer, namesAt } from './fields.js'
import { FORMAT_1_HEADERS } from './format-1.js'
import { isPlaceholder, isSecretParameter, isSecretVariable, looksGenerated, secrecyOf } from './names.js'
import { secretsIn, secretsInAddress } from './shapes.js'

export const SECRET_HEADERS = [
  ...FORMAT_1_HEADERS,
  'ocp-apim-subscription-key',
  'cf-aig-authorization',
  'helicone-auth',
  'x-portkey-api-key',
]

const MOST_KNOWN = 500
const LONGEST_KNOWN = 8192
const MODEL = /^model(?:Version)?$/
const PASSWORD_IN_URL = /:\/\/[^/:@]*:([^/]+)@/

const withoutScheme = (value: string): string => value.replace(/^(?:Bearer|Basic|Token) /i, '')

/** Blanks one request as format 2 did. With `dummiesToo`, also where a dummy stands for the key that was recorded. */
export class Format2Redactor {
  /** What it took out, in the order by which the answer's marks count. */
  readonly taken = new Set<string>()
  private readonly known = new Set<string>()
  private pattern: RegExp | undefined

  constructor(
    private readonly selection: Selection,
    request: Pick<ModelRequest, 'header' | 'path'>,
    dummiesToo: boolean,
  ) {
    for (const secret of [...credentialsOf(request), ...secretsInEnvironment()]) {
      if (dummiesToo ? secret !== '' : !isPlaceholder(secret)) this.learn(secret)
    }
  }

  value(body: unknown): unknown {
    const blank = () => mapLeaves(body, (leaf, place) => this.blankLeaf(leaf, place))
    const knownBefore = this.known.size
    const blanked = blank()
    return this.known.size === knownBefore ? blanked : blank()
  }

  private blankLeaf(leaf: unknown, place: Place): unknown {
    if (this.selection.covers(place)) return typeof leaf === 'string' ? this.take(leaf) : REDACTED
    if (typeof leaf !== 'string' || leaf === '') return leaf
    const secrecy = secrecyOf(...namesAt(place))
    if (secrecy === 'certain' || (secrecy && looksGenerated(leaf))) return this.take(withoutScheme(leaf))
    if (isHeader(place)) return isSecretParameter(place.at(-1) ?? '') ? this.take(withoutScheme(leaf)) : REDACTED

    const spans = joinSpans(this.find(leaf, place))
    const edits = spans.map((span) => ({ ...span, text: this.take(leaf.slice(span.start, span.end)) }))
    return edits.length === 0 ? leaf : applyEdits(leaf, edits)
  }

  private find(text: string, place: Place): TextSpan[] {
    if (isSealed(text, place)) return []
    const found = secretsIn(text)
    if (MODEL.test(place.at(-1) ?? '')) return found
    this.pattern ??= new RegExp(anyOf(this.known), 'g')
    const inAddress = isToolServer(place) ? secretsInAddress(text) : []
    return [...this.selection.spansIn(text), ...inAddress, ...spansOf(this.pattern, text), ...found]
  }

  private take(secret: string): string {
    this.taken.add(secret)
    if (!isPlaceholder(secret)) this.learn(secret)
    return REDACTED
  }

  private learn(secret: string): void {
    if (secret === REDACTED || secret.length > LONGEST_KNOWN) return
    if (this.known.has(secret) || this.known.size >= MOST_KNOWN) return
    this.known.add(secret).add(asInJson(secret)).add(encodeURIComponent(secret.toWellFormed()))
    this.pattern = undefined
  }
}

function credentialsOf({ header, path }: Pick<ModelRequest, 'header' | 'path'>): string[] {
  const query = [...new URLSearchParams(path.split('?')[1])].filter(([name]) => isSecretParameter(name))
  return [...SECRET_HEADERS.map((name) => header(name) ?? ''), ...query.map(([, value]) => value)].map(withoutScheme)
}

function secretsInEnvironment(): string[] {
  return Object.entries(process.env).flatMap(([name, value = '']) => {
    if (!isSecretVariable(name)) return PASSWORD_IN_URL.exec(value)?.[1] ?? []
    return isAbsolute(value) && existsSync(value) ? [] : withoutScheme(value.trim())
  })
}
