import OpenAI from 'openai'
import { test } from 'vitest'
import { timeInTurns } from './timing.js'

const { baseURL, callsPerTurn, messages, stream } = JSON.parse(process.env.SCENARIO)
const openai = new OpenAI({ apiKey: 'dummy', baseURL })
const history = Array.from({ length: messages }, (_, n) => ({
  role: n % 2 ? 'assistant' : 'user',
  content: n + 'Can I return this? '.repeat(25),
}))

async function ask(n) {
  const question = { role: 'user', content: `And order ${n}?` }
  const answer = await openai.chat.completions.create({ model: 'gpt-5', messages: [...history, question], stream })
  if (stream) for await (const _event of answer);
}

test('calls', { timeout: 0 }, () => timeInTurns(callsPerTurn, ask))
