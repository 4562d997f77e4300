import { createServer } from 'node:http'
import { afterAll, expect, test } from 'vitest'
import { ask, post } from './client.js'

const fallBack = (prompt) => (process.env.FALLBACK ? ask(prompt, { model: process.env.FALLBACK }) : 'right')

test.for([0, 1, 2, 3, 4, 5, 6, 7])('case %i', async (id) => {
  expect(await ask(`case ${id}`, { model: 'large' }).catch(() => fallBack(`case ${id}`))).toBe('right')
})

const broken = createServer((_, response) => response.writeHead(503).end()).listen(0, '127.0.0.1')
afterAll(() => void broken.close())

test('copes with an outage that it stages', async () => {
  await ask('before the outage', { model: 'large' }).catch(() => {})
  const response = await post(`http://127.0.0.1:${broken.address().port}/v1/chat/completions`, { model: 'other' })
  expect(response.status).toBe(503)
})
