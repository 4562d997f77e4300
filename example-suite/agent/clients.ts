import Anthropic from '@anthropic-ai/sdk'
import OpenAI from 'openai'
import { inject } from 'vitest'

const standIn = inject('standInUrl')

// Without the opt-in, the address and keys are fixed here, so a key in the environment is never used.
export const anthropic = new Anthropic(standIn ? { baseURL: standIn, apiKey: 'stand-in-key', authToken: null } : {})
export const openai = new OpenAI(standIn ? { baseURL: `${standIn}/v1`, apiKey: 'stand-in-key' } : {})
