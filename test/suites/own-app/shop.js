// How the tests reach the app. The environment's START says who starts it.
import { beforeAll } from 'vitest'
import { startApp } from './app.js'
import { post } from './client.js'

if (process.env.START === 'beforeAll') {
  beforeAll(async () => {
    process.env.APP = await startApp()
  })
}

export async function send(path, body) {
  const response = await post(process.env.APP + path, body)
  return response.json()
}

export const chat = (prompt, calls) => send('/api/chat', { model: 'gpt-5', messages: [prompt], calls })
