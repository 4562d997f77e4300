// `fetch` reads its body at once, so a caller may change it for its next call.
import { expect, test } from 'vitest'
import { VENDOR } from './client.js'

const MODELS = ['model-a', 'model-b', 'model-c']

/** The server answers with the body that it got. */
async function sendAll(body, setModel) {
  const answers = MODELS.map((model) => {
    setModel(model)
    return fetch(`${VENDOR}/v1/audio/transcriptions`, { method: 'POST', body })
  })
  const received = await Promise.all(answers.map(async (answer) => (await answer).text()))
  expect(received.map((text) => text.match(/model-\w/g).join())).toEqual(MODELS)
  return received
}

test('a form', async () => {
  const form = new FormData()
  form.set('file', new File(['sound'], 'hello.wav', { type: 'audio/wav' }))
  const [first] = await sendAll(form, (model) => form.set('model', model))
  expect(first).toMatch(/filename="hello.wav"\r\nContent-Type: audio\/wav\r\n\r\nsound/)
})

test('search parameters', () => {
  const parameters = new URLSearchParams()
  return sendAll(parameters, (model) => parameters.set('model', model))
})

test('an ArrayBuffer', () => {
  const bytes = new Uint8Array(19)
  return sendAll(bytes.buffer, (model) => bytes.set(Buffer.from(JSON.stringify({ model }))))
})
