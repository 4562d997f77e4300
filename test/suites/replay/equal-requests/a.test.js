// Writes the ids of the answers that each part of the file gets to a file named after the mode.

import { appendFileSync } from 'node:fs'
import { ab } from 'quickstarted/test'
import { expect, test } from 'vitest'
import { post } from './client.js'

const mode = process.env.QUICKSTARTED_MODE

async function answerId() {
  const fields = Object.entries({ model: 'gpt-5', user: Math.random(), messages: [`now: ${Date.now()}`] })
  if (mode === 'replay') fields.reverse()
  const response = await post(`/v1/chat/completions?key=query-${mode}`, Object.fromEntries(fields))
  return (await response.json()).id
}

async function logThreeAnswers(label) {
  const ids = await Promise.all([answerId(), answerId(), answerId()])
  appendFileSync(mode, `${label} ${ids}\n`)
}

await logThreeAnswers('import')

test.concurrent.for([1, 2])('t%i', (n) => logThreeAnswers(n))

ab('sides', { sides: { a: 1, b: 2 }, repeat: 2 }, (_, { side, repetition }) => logThreeAnswers(side + repetition))

test('rejected', async () => {
  const headers = { authorization: 'Bearer echoed-secret' }
  const response = await post('/401/v1/messages', { model: 'm' }, { headers })
  expect(response.status).toBe(401)
})
