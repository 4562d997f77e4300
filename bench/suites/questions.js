// Plain tests of one call each. One in five fails on any model but the first.
import { expect, test } from 'vitest'

const { VENDOR, TESTS, PROMPT = 'v1' } = process.env
const numbers = Array.from({ length: Number(TESTS) }, (_, at) => at)

test.for(numbers)('question %i', async (number, { usage }) => {
  const content = `${PROMPT} ${usage.agent}: where is order ${number}?`
  const body = JSON.stringify({ model: 'gpt-5', messages: [{ role: 'user', content }] })
  const ask = async () => (await fetch(`${VENDOR}/echo/v1/chat/completions`, { method: 'POST', body })).json()
  const { model } = await usage.child('planner', ask)
  if (model !== 'gpt-5') expect(number % 5).not.toBe(0)
})
