import { readFileSync } from 'node:fs'
import { gunzipSync } from 'node:zlib'
import { describe, expect, test } from 'vitest'
import { groupBy } from '../../src/basics/groups.js'
import { addTokens } from '../../src/domain/tokens.js'
import { gapOf } from '../../src/meter/call-records.js'
import { matchRoute } from '../../src/wire/routes.js'
import { runCases } from '../support/exchanges.js'
import { shared } from '../support/project.js'
import { WIRE_CASES } from '../support/tools.js'
import { readAnswer } from '../support/wire.js'

// Vendors bill each of these. No unknown field is among them.
const REAL_CHARGES = [
  'built-in tools',
  'code execution containers',
  'code interpreter containers',
  'file search',
  'guardrail units',
  'latency-optimised inference',
  "the gateway's own tools",
  'the parts of a compound system',
  'tools that the vendor ran',
]

/** An unknown count is not 0. Only for the cache do the expected values not tell the two apart. */
const comparable = ({ input, output, cache_write, cache_read }) => [input, output, cache_write ?? 0, cache_read ?? 0]

function recordedCases() {
  const lines = gunzipSync(readFileSync(WIRE_CASES)).toString().trim().split('\n')
  return lines.map((line) => JSON.parse(line)).map((each, index) => ({ ...each, name: `${index} ${each.name}` }))
}

test.skipIf(!WIRE_CASES)(
  'a recorded stream that closes after any of its first or last events has a gap or its final counts',
  () => {
    const streams = recordedCases()
      .flatMap(({ exchanges }) => exchanges)
      .filter(
        ({ method, path, content_type }) => content_type?.includes('text/event-stream') && matchRoute(method, path),
      )
    expect(streams.length).toBeGreaterThan(80)
    for (const stream of streams) {
      const events = stream.body.split(/(?<=\n\r?\n)/)
      const { usage } = readAnswer(stream).answer
      for (const length of [1, 2, 3, -3, -2, -1]) {
        const reader = readAnswer({ ...stream, body: events.slice(0, length).join('') })
        if (!gapOf(reader.answer, 'complete', reader)) expect(reader.answer.usage).toEqual(usage)
      }
    }
  },
)

describe.skipIf(!WIRE_CASES).each(['stream', 'text', 'http'])('recorded conversations, read as %s', (transport) => {
  const run = shared(async () => {
    const cases = recordedCases()
    return { cases, records: await runCases(cases, transport) }
  })

  test('each give their counters', async () => {
    const { cases, records } = await run()
    expect(cases.length).toBeGreaterThanOrEqual(788)
    for (const { name, expected } of cases) {
      const wanted = Object.entries(expected).map(([model, tokens]) => [model, comparable(tokens)])
      const byModel = groupBy(records.get(name) ?? [], ({ model }) => model)
      const found = [...byModel].map(([model, own]) => [
        model,
        comparable(own.map(({ tokens }) => tokens).reduce(addTokens)),
      ])
      expect.soft(Object.fromEntries(found), name).toEqual(Object.fromEntries(wanted))
    }
  })

  test('have no other charges than the real ones', async () => {
    const { records } = await run()
    const charges = new Set([...records.values()].flat().flatMap(({ other_charges = [] }) => other_charges))
    expect([...charges].sort()).toEqual(REAL_CHARGES)
  })
})
