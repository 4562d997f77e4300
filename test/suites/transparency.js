// Passes with or without the reporter: the code under test cannot tell that it is watched.
import { once } from 'node:events'
import { request } from 'node:http'
import { Readable } from 'node:stream'
import { expect, test } from 'vitest'
import { post, sleep, VENDOR } from './client.js'

const chat = { model: 'gpt-5' }
const stream = { model: 'gpt-5', stream: true, stream_options: { include_usage: true } }
const CHAT = '/v1/chat/completions'

test('properties and clones', async () => {
  const response = await post(CHAT, chat)
  const copy = response.clone().clone()
  for (const each of [response, copy]) {
    expect(each).toBeInstanceOf(Response)
    expect([each.url, each.type, each.redirected, each.bodyUsed]).toEqual([VENDOR + CHAT, 'basic', false, false])
    expect(() => each.headers.set('a', 'b')).toThrow()
  }
  expect(await copy.text()).toBe(await response.text())
  expect(response.bodyUsed).toBe(true)
  await expect(response.json()).rejects.toThrow(TypeError)
})

test('a second read of JSON', async () => {
  const response = await post(CHAT, chat)
  await response.json()
  expect(response.bodyUsed).toBe(true)
  await expect(response.text()).rejects.toThrow(TypeError)
  expect(() => response.clone()).toThrow(TypeError)
})

test('a reader with its own buffer', async () => {
  const reader = (await post(CHAT, stream)).body.getReader({ mode: 'byob' })
  let text = ''
  for (let step; !step?.done; text += Buffer.from(step.value)) step = await reader.read(new Uint8Array(7))
  expect(text).toMatch(/^data: .*\[DONE\]\n\n$/s)
})

test('a late read', async () => {
  const response = await post(CHAT, chat)
  await sleep(30)
  expect(response.bodyUsed).toBe(false)
  expect(await response.json()).toHaveProperty('usage')
})

test('request bodies of every kind', async () => {
  const text = JSON.stringify(chat)
  const bodies = [Buffer.from(text), new Blob([text]), new Blob([text]).stream(), Readable.from([Buffer.from(text)])]
  for (const body of bodies) expect((await post(CHAT, null, { body, duplex: 'half' })).status).toBe(200)
  expect((await fetch(new Request(VENDOR + CHAT, { method: 'post', body: text }))).status).toBe(200)
})

test('cancel', async () => {
  const reader = (await post(`/stall${CHAT}`, stream)).body.getReader()
  await reader.read()
  await reader.cancel()
})

test('abort in a stream', async () => {
  const controller = new AbortController()
  const reader = (await post(`/stall${CHAT}`, stream, { signal: controller.signal })).body.getReader()
  await reader.read()
  const reason = new Error('enough')
  controller.abort(reason)
  await expect(reader.read()).rejects.toBe(reason)
})

test('destroy in node:http', async () => {
  const [response] = await once(
    request(`${VENDOR}/stall${CHAT}`, { method: 'POST' }).end(JSON.stringify(stream)),
    'response',
  )
  await once(response, 'data')
  response.destroy()
  await sleep(20)
})

test('abort before sending', async () => {
  await expect(post(CHAT, chat, { signal: AbortSignal.abort() })).rejects.toMatchObject({ name: 'AbortError' })
})

test('a broken stream', async () => {
  await expect((await post(`/break${CHAT}`, stream)).text()).rejects.toThrow('terminated')
})

test('a refused connection', async () => {
  await expect(post(process.env.CLOSED + CHAT, chat)).rejects.toMatchObject({ cause: { code: 'ECONNREFUSED' } })
})

test('a bad address', async () => {
  await expect(fetch(CHAT, { method: 'POST' })).rejects.toThrow(TypeError)
})

test('only the status', async () => {
  expect((await post(CHAT, chat)).status).toBe(200)
})
