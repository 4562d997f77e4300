import pLimit from 'p-limit'
import { ask } from './client.js'

const limit = pLimit(1)

export const queued = (prompt) => limit(ask, prompt)
