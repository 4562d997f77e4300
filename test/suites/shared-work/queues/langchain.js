import { ChatOpenAI } from '@langchain/openai'
import { VENDOR } from './client.js'

const configuration = { baseURL: `${VENDOR}/v1` }
const model = new ChatOpenAI({ apiKey: 'dummy', model: 'gpt-5', maxConcurrency: 1, configuration })

export const queued = (prompt) => model.invoke(prompt)
