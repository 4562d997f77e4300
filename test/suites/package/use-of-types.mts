import Reporter from 'quickstarted'
import { readEvidence } from 'quickstarted/evidence'
import schema from 'quickstarted/evidence.schema.json' with { type: 'json' }
import { quickstarted } from 'quickstarted/plugin'
import { ab } from 'quickstarted/test'
import { test } from 'vitest'
import { defineConfig } from 'vitest/config'

defineConfig({
  plugins: [quickstarted({ repeat: 2 })],
  test: { reporters: [new Reporter({ agent: schema.title })] },
})

const { totals } = await readEvidence()
// @ts-expect-error: a counter may be unknown
totals.tokens.input satisfies number

// @ts-expect-error: misspelt
test('a misspelt counter', ({ usage }) => usage.record({ inptu: 1 }))

test('a matcher', ({ usage, expect }) => expect(usage).not.toCostLessThan(1))

ab('a side’s value', { sides: { x: 1 } }, (value, { usage }) => usage.record({ input: value }))
