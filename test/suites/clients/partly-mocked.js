import axios from 'axios'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { ask, VENDOR } from './client.js'

const MOCKED_PATH = '/mock/v1/chat/completions'
const ANSWER = {
  model: 'gpt-5',
  choices: [{ message: { content: 'mocked' } }],
  usage: { prompt_tokens: 5, completion_tokens: 6 },
}

// Each library is loaded only when it is chosen, since loading nock already patches node:http.
const MOCKS = {
  async msw() {
    const { http, HttpResponse, passthrough } = await import('msw')
    const { setupServer } = await import('msw/node')
    const mocks = setupServer(
      http.post(VENDOR + MOCKED_PATH, () => HttpResponse.json(ANSWER)),
      http.all('*', passthrough),
    )
    beforeAll(() => mocks.listen())
    afterAll(() => mocks.close())
  },
  async nock() {
    const { default: nock } = await import('nock')
    beforeAll(() => void nock(VENDOR, { allowUnmocked: true }).persist().post(MOCKED_PATH).reply(200, ANSWER))
  },
}

await MOCKS[process.env.MOCKS]()

test('calls', async ({ usage }) => {
  expect(await ask('hi', { how: 'mock' })).toBe('mocked')
  expect((await axios.post(VENDOR + MOCKED_PATH, { model: 'gpt-5' })).data).toEqual(ANSWER)
  await ask()
  await axios.post(`${VENDOR}/v1/chat/completions`, { model: 'gpt-5' })
  expect(usage.totals().calls).toBe(4)
})
