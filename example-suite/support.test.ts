import { describe, expect, test } from 'vitest'
import { askSupport } from './agent/support-agent.js'

// An ordinary suite. Nothing in this file knows that it is being measured.
describe('support agent', () => {
  test('tracks an order', async () => {
    expect(await askSupport('Where is my order A-1042?')).toMatch(/Friday/)
  })

  test('answers a refund question', async () => {
    expect(await askSupport('Can I return an item for a refund?')).toMatch(/30 days/)
  })

  test('combines an order with the warranty', async () => {
    expect(await askSupport('The kettle from order A-2077 is broken. Does the warranty cover it?')).toMatch(
      /(two|2)[ -]year/i,
    )
  })
})
