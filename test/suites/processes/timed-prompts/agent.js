import { post } from './client.js'

const [minute, handbook] = process.argv.slice(2)
const messages = [
  { role: 'system', content: minute + handbook },
  { role: 'user', content: 'Where is my parcel?' },
]

const answer = await post(`${process.env.OPENAI_BASE_URL}/chat/completions`, { model: 'gpt-5', messages })
await answer.text()
