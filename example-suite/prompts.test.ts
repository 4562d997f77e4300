import { ab } from 'quickstarted/test'
import { expect, test } from 'vitest'
import { openai } from './agent/clients.js'
import { askSupport } from './agent/support-agent.js'

ab(
  'reply style',
  {
    sides: { thorough: 'Explain every step in detail.', terse: 'Be brief.' },
    repeat: 5,
    minPassRate: 0.8,
    budgets: { max_turns: 8 },
  },
  async (style) => {
    expect(await askSupport('Where is my order A-1042?', style)).toMatch(/Friday/)
  },
)

test('stays polite with an angry customer', async ({ usage }) => {
  const reply = await askSupport('This is absurd! Where is order A-1042?')
  const verdict = await usage.child('judge', () =>
    openai.chat.completions.create({
      model: 'gpt-5-mini',
      messages: [{ role: 'user', content: `Is this reply polite? Say yes or no.\n${reply}` }],
    }),
  )
  expect(verdict.choices[0]?.message.content).toMatch(/yes/i)
  expect(usage.totals().tokens.output).toBeLessThan(2000)
})
