import { Mistral } from '@mistralai/mistralai'
import { VENDOR } from './client.js'

export const call = () =>
  new Mistral({ apiKey: 'dummy', serverURL: VENDOR }).agents.complete({ agentId: 'ag_1', messages: [] })
