import { existsSync } from 'node:fs'
import { isAbsolute } from 'node:path'
import { LEARNT_SECRETS } from '../basics/shared-keys.js'
import type { ModelRequest } from '../wire/request.js'
import { type Fingerprint, fingerprintOf, recognisedIn } from './fingerprints.js'
import { SECRET_HEADERS } from './old-rules/format-2.js'
import { asInJson } from './patterns.js'
import { forEachLeaf } from './places.js'
import { remembered } from './remembered.js'
import { FIFTH_EDITION } from './rules/editions.js'
import { namedValuesIn } from './rules/named-values.js'
import {
  isFiller,
  isSecretParameter,
  isSecretVariable,
  namesPassword,
  secrecyOf,
  WORDS,
  withoutScheme,
} from './rules/secret-names.js'

// The credentials that are known by their value, before any body is read.

/** A shorter credential could be an ordinary word, so texts are not searched for it. */
const SHORTEST_KEY = 8
const SHORTEST_PASSWORD = 6

export interface Credential {
  value: string
  /** Such as `dummy` or `not-needed`, which could be words of any text. */
  isPlaceholder: boolean
  /** As in `PROMPT_KEY=short_answers`. It is blanked, but a change to it is a change to the request. */
  mayBeSetting?: boolean
}

const credential = (value: string, shortest: number): Credential => ({
  value,
  isPlaceholder: value.length < shortest || isFiller(value),
})

/** A name such as `PROMPT_KEY` does not settle whether words are a credential. */
function namedCredential(name: string, value: string, shortest: number): Credential {
  const own = credential(withoutScheme(value.trim()), shortest)
  return { ...own, mayBeSetting: secrecyOf(name) !== 'certain' && !own.isPlaceholder && WORDS.test(value) }
}

export type RequestHead = Pick<ModelRequest, 'header' | 'headerNames' | 'path'>

export function credentialsOf({ header, headerNames, path }: RequestHead): Credential[] {
  // Some transports cannot list a request's headers.
  const headers = headerNames?.().filter((name) => secrecyOf(name)) ?? SECRET_HEADERS
  const query = [...new URLSearchParams(path.split('?')[1])].filter(([name]) => isSecretParameter(name))
  return [
    ...headers.map((name) => namedCredential(name, header(name) ?? '', SHORTEST_KEY)),
    ...query.map(([, value]) => credential(withoutScheme(value), SHORTEST_KEY)),
  ].filter(({ value }) => value)
}

interface OfOtherProcesses {
  /** From the environments of other processes, whose calls this one records. */
  values: Map<string, Credential>
  /** Of the secrets of the processes that started this one. */
  fingerprints: Fingerprint[]
}

/** Each bundle has its own copy of this module. */
function ofOtherProcesses(): OfOtherProcesses {
  const value: OfOtherProcesses = { values: new Map(), fingerprints: [] }
  if (!(LEARNT_SECRETS in globalThis)) Object.defineProperty(globalThis, LEARNT_SECRETS, { value })
  return Reflect.get(globalThis, LEARNT_SECRETS)
}

export function learnFingerprints(fingerprints: readonly Fingerprint[] = []): void {
  ofOtherProcesses().fingerprints.push(...fingerprints)
}

/** What a child needs to recognise the secrets of this process, and of those that started it. */
export function fingerprintsForChild(): Fingerprint[] {
  const values = secretsInEnvironment().flatMap(({ value, isPlaceholder }) =>
    isPlaceholder ? [] : [value, asInJson(value)],
  )
  const own = [...new Set(values)].map(fingerprintOf)
  return [...new Map([...ofOtherProcesses().fingerprints, ...own].map((each) => [each.join(), each])).values()]
}

/** The secrets of this process's parents that a body holds. */
export function parentsSecretsIn(body: unknown): string[] {
  const found: string[] = []
  if (ofOtherProcesses().fingerprints.length === 0) return found
  forEachLeaf(body, (leaf) => {
    if (typeof leaf === 'string') found.push(...parentsSecretsInText(leaf))
  })
  return found
}

const parentsSecretsInText = remembered((text) => [...new Set(recognisedIn(text, ofOtherProcesses().fingerprints))])

export function learnSecrets(environment: NodeJS.ProcessEnv): void {
  for (const secret of secretsAmong(environment))
    if (!secret.isPlaceholder) ofOtherProcesses().values.set(secret.value, secret)
}

/** Read for each request, since tests and `dotenv` change the environment as they go. */
export const secretsInEnvironment = (): Credential[] => [
  ...secretsAmong(process.env),
  ...ofOtherProcesses().values.values(),
]

function secretsAmong(environment: NodeJS.ProcessEnv): Credential[] {
  return Object.entries(environment).flatMap(([name, value]) => {
    if (!value) return []
    const inside = passwordsInside(value)
    if (!isSecretVariable(name) || (isAbsolute(value) && existsSync(value))) return inside
    return [namedCredential(name, value, namesPassword(name) ? SHORTEST_PASSWORD : SHORTEST_KEY), ...inside]
  })
}

/** A variable of any name can hold a URL, a connection string or JSON. Matching skips these, so later rules must add none. */
const passwordsInside = remembered((value) =>
  namedValuesIn(value).flatMap(({ start, end, readings = [], edition = 0 }) =>
    [...new Set([value.slice(start, end), ...readings])]
      .filter((text) => text && edition < FIFTH_EDITION)
      .map((text) => credential(text, SHORTEST_PASSWORD)),
  ),
)
