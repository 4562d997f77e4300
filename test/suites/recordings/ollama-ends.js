import { Ollama } from 'ollama'
import { expect, test } from 'vitest'

const ollama = new Ollama({ host: process.env.VENDOR })

async function ask(prompt) {
  let answer = ''
  for await (const part of await ollama.generate({ model: 'gpt-5', prompt, stream: true })) answer += part.response
  return answer
}

test.for(['running counts', 'no counts'])('%s', async (prompt) => {
  expect(await ask(prompt)).toBe('No.')
})

test('an error', async () => {
  await expect(ask('an error')).rejects.toThrow('the runner stopped')
})
