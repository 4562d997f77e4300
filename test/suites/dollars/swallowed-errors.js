import { createServer } from 'node:http'
import { expect, test } from 'vitest'
import { ask, post } from './client.js'
import 'quickstarted/test'

const swallowed = (how) => ask('a', { how }).catch(() => {})

test.for(['500', '429', '401', '404'])('a swallowed %s', async (how, { usage }) => {
  await swallowed(how)
  expect(usage).toCostLessThan(1)
})

test('another prompt after an error', async ({ usage }) => {
  await swallowed('500')
  await ask('b')
  expect(usage).toUseFewerTokensThan(1000)
})

test('a retry', async ({ usage }) => {
  await swallowed('500')
  await ask('a')
  expect(usage).toCostLessThan(1)
})

test('a shorter prompt after a rejection', async ({ usage }) => {
  await swallowed('400')
  await ask('b')
  expect(usage).toCostLessThan(1)
})

test.for(['500', '404'])('a judge’s %s', async (how, { usage }) => {
  await usage.judge(() => swallowed(how))
  expect(usage).toCostLessThan(1)
})

test.for([500, 404])('a staged %i', async (status, { usage, onTestFinished }) => {
  const server = createServer((_, response) => response.writeHead(status).end('{}'))
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve))
  onTestFinished(() => void server.close())
  await post(`http://127.0.0.1:${server.address().port}/v1/chat/completions`, { model: 'gpt-5', messages: [] })
  expect(usage).toCostLessThan(1)
})
