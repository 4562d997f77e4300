import { InferenceClient } from '@huggingface/inference'
import { Ollama } from 'ollama'
import { test } from 'vitest'
import { limits, VENDOR } from './client.js'

const request = { model: 'm', messages: [{ role: 'user', content: 'a' }] }
const hub = new InferenceClient('dummy', { endpointUrl: VENDOR })

const CLIENTS = {
  ollama: () => new Ollama({ host: VENDOR }).chat(request),
  hub: () => hub.chatCompletion(request),
  stream: () => hub.chatCompletionStream(request).next(),
}

for (const [name, call] of Object.entries(CLIENTS)) {
  test(name, limits({ max_turns: 0 }), () => call().catch(({ message }) => console.log(`${name} said ${message}`)))
}
