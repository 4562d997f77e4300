import axios from 'axios'
import OpenAI, { toFile } from 'openai'
import { expect, test } from 'vitest'
import { VENDOR } from './client.js'

const client = new OpenAI({ apiKey: 'dummy', baseURL: `${VENDOR}/v1` })
const file = () => toFile(Buffer.from([0, 255, Number(process.env.BYTE ?? 1)]), 'a.bin')

test('transcribes', async () => {
  const { text } = await client.audio.transcriptions.create({ model: 'listener', file: await file() })
  expect(text).toBe('hello')
})

test('edits', async () => client.images.edit({ model: 'painter', prompt: 'bluer', image: await file() }))

test('batches', () =>
  client.batches.create({ input_file_id: 'file-1', endpoint: '/v1/responses', completion_window: '24h' }))

test('with axios', async () => {
  const form = new FormData()
  form.append('file', await file())
  form.append('model', 'listener')
  await axios.post(`${VENDOR}/v1/audio/transcriptions`, form)
})
