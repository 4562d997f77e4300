import { describe, expect, test } from 'vitest'
import { cachingVendor } from '../support/caching-vendor.js'
import { projectOf, recordsOf, shared, succeeded, suite } from '../support/project.js'

/** Each call of each real client: its record, the vendor's own count of its parts, and a name for messages. */
const calls = shared(async () => {
  const vendor = await cachingVendor()
  const files = { 'texts.js': suite('texts.js'), 'tool-loops.js': suite('tool-loops.js') }
  const { evidence } = succeeded(await projectOf('parts/every-tool-loop.js', vendor.env, files).run())
  expect(evidence.tests).toHaveLength(8)

  return evidence.tests.flatMap((each) => {
    const bill = vendor.bill.filter(({ name }) => name === each.name)
    const records = recordsOf(each)
    expect([records.length, bill.length], each.name).toEqual([5, 5])
    return records.map((record, at) => ({ record, billed: bill[at], place: `${each.name}, call ${at + 1}` }))
  })
})

const tokensByPart = ({ prompt_parts }) =>
  Object.fromEntries(prompt_parts.map(({ kind, name, tokens }) => [name ? `${kind} ${name}` : kind, tokens]))

describe('through each real client', () => {
  test('every prompt has its true parts', async () => {
    for (const { record, billed, place } of await calls()) {
      expect.soft(Object.keys(tokensByPart(record)).sort(), place).toEqual(Object.keys(billed.parts).sort())
    }
  })

  test('the parts add up to the prompt', async () => {
    for (const { record, billed, place } of await calls()) {
      const sum = record.prompt_parts.reduce((total, { tokens }) => total + tokens, 0)
      expect.soft(sum, place).toBe(billed.prompt)
    }
  })

  test('every part is within 5 points of its true share', async () => {
    for (const { record, billed, place } of await calls()) {
      const ours = tokensByPart(record)
      for (const [part, tokens] of Object.entries(billed.parts)) {
        expect.soft(Math.abs(ours[part] - tokens) / billed.prompt, `${place}, ${part}`).toBeLessThan(0.05)
      }
    }
  })

  test('a healthy tool loop has no cache break', async () => {
    for (const { record, place } of await calls()) expect.soft(record.cache_break, place).toBeUndefined()
  })
})
