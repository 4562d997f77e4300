import { expect, test } from 'vitest'
import { post, VENDOR } from './client.js'

const stream = async (usage, how) =>
  post(`${await usage.gateway(VENDOR)}/${how}/v1/chat/completions`, { model: 'gpt-5', stream: true })

const droppedCalls = async () => (await fetch(process.env.WATCHER)).text()

test('cancels', async ({ usage }) => {
  const reader = (await stream(usage, 'stall')).body.getReader()
  const { value } = await reader.read()
  expect(String(Buffer.from(value))).toContain('answer 1')
  await reader.cancel()
  await expect.poll(droppedCalls, { timeout: 9000 }).toBe('1')
})

test('breaks', async ({ usage }) => {
  const response = await stream(usage, 'break')
  await expect(response.text()).rejects.toThrow('terminated')
})

test('is rejected', async ({ usage }) => {
  expect((await stream(usage, '429')).status).toBe(429)
})
