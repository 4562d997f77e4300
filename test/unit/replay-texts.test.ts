import fc from 'fast-check'
import { expect, test } from 'vitest'
import { LIMITS } from '../../src/basics/limits.js'
import { Recorder } from '../../src/replay/recorder.js'
import { anyWhole } from '../../src/secrets/patterns.js'
import { mapLeaves } from '../../src/secrets/places.js'
import { Redactor } from '../../src/secrets/redaction.js'
import { remembered } from '../../src/secrets/remembered.js'

const shout = (leaf) => (typeof leaf === 'string' ? `${leaf}!` : leaf)

test('mapLeaves changes every leaf of a copy, and none of the value', () => {
  const property = fc.property(fc.json(), (json) => {
    const value = JSON.parse(json)
    expect(JSON.stringify(mapLeaves(value, shout))).toBe(JSON.stringify(value, (_, each) => shout(each)))
    expect(JSON.stringify(value)).toBe(json)
  })
  fc.assert(property, { seed: 1 })
})

test('a secret under the key __proto__ is blanked', () => {
  const body = JSON.parse('{"__proto__":{"password":"hunter2hunter2"}}')
  expect(JSON.stringify(new Redactor().value(body))).toBe('{"__proto__":{"password":"[redacted]"}}')
})

test.for([
  ['in /a/bc and /a', ['/a/bc', '/a']],
  ['x/a /ab /a.ts', []],
  [String.raw`line\n/a`, ['/a']],
])('anyWhole finds only whole names in %s', ([text, found]) => {
  expect(text.match(new RegExp(anyWhole(['/a', '/a/bc']), 'g')) ?? []).toEqual(found)
})

test('a text is searched once, until others have pushed it out', () => {
  const searched = []
  const search = remembered((text) => searched.push(text[0]))
  for (const text of ['a', 'a', 'b'.repeat(3e6), 'c'.repeat(3e6), 'a']) search(text)
  expect(searched).toEqual(['a', 'b', 'c', 'a'])
})

test('an answer past the limit of a recording is refused before it is read', () => {
  const recorder = new Recorder({ request: { body: '{}' }, note: (facts) => facts() })
  const chunk = Buffer.alloc(LIMITS.recordingBytes / 256)
  for (let written = 0; written <= 256; written++) recorder.write(chunk)
  expect(() => recorder.end('complete')).toThrow('larger than the limit of 256 MiB')
})
