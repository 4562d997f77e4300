import { request } from 'node:http'
import { text } from 'node:stream/consumers'
import { timeInTurns } from './timing.js'

const [url, client, callsPerTurn] = process.argv.slice(2)
const question = { model: 'gpt-5', messages: [{ role: 'user', content: 'Can I return this? '.repeat(50) }] }

function bareClient() {
  const body = JSON.stringify(question)
  const post = (resolve) => request(`${url}/chat/completions`, { method: 'POST' }, resolve).end(body)
  return () => new Promise(post).then(text)
}

async function openAiClient() {
  const { OpenAI } = await import('openai')
  const openai = new OpenAI({ apiKey: 'dummy', baseURL: url })
  return () => openai.chat.completions.create(question)
}

await timeInTurns(Number(callsPerTurn), client === 'openai' ? await openAiClient() : bareClient())
