import { AzureOpenAI } from 'openai'
import { fetch } from 'undici'
import { VENDOR } from './client.js'

const options = { apiKey: 'dummy', endpoint: VENDOR, apiVersion: '1', fetch, maxRetries: 0 }

export const call = () => new AzureOpenAI(options).responses.create({ input: 'hello' })
