import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { ask } from './client.js'

test('calls', async () => {
  let previous = ''
  for (const { prompt, more, answer } of JSON.parse(readFileSync('calls.json', 'utf8'))) {
    previous = await ask(prompt.replace('{previous}', previous), more)
    if (answer) expect(previous).toBe(answer)
  }
})
