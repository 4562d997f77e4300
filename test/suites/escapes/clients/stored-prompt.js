import OpenAI from 'openai'
import { VENDOR } from './client.js'

const openai = new OpenAI({ apiKey: 'dummy', baseURL: `${VENDOR}/v1` })

export const call = () => openai.responses.create({ prompt: { id: 'pmpt_1' } })
