import { createHash } from 'node:crypto'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { inFormat1 } from '../../src/secrets/old-rules/format-1.js'
import { Format2Redactor } from '../../src/secrets/old-rules/format-2.js'
import { Selection } from '../../src/secrets/places.js'
import { ENVIRONMENT, HEAD, oldBodies } from '../support/old-requests.js'

const FOLDER = join(import.meta.dirname, '../../src/secrets/old-rules')

test("the old rules import none of today's, only what walks and edits a text", () => {
  const sources = readdirSync(FOLDER).map((name) => readFileSync(join(FOLDER, name), 'utf8'))
  const imported = [...sources.join('\n').matchAll(/^import (?!type )[^']+'\.\.\/(.+)\.js'/gm)].map(([, name]) => name)
  expect(new Set(imported)).toEqual(new Set(['edits', 'marks', 'patterns', 'places', 'remembered']))
})

// The code of those releases made these digests. If one differs, mend the rule, since stored recordings depend on it.
const digestOf = (value) => createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 16)

test('requests are blanked as format 1 did', () => {
  expect(digestOf(oldBodies().map((body) => inFormat1(body, HEAD)))).toBe('65d2c5876fff161a')
})

test('requests are blanked, and their secrets numbered, as format 2 did', () => {
  const { env } = process
  onTestFinished(() => {
    process.env = env
  })
  process.env = ENVIRONMENT
  const results = oldBodies().map((body) => {
    const redactor = new Format2Redactor(new Selection(), HEAD, false)
    return [redactor.value(body), [...redactor.taken]]
  })
  expect(digestOf(results)).toBe('19ece274d58c068e')
})
