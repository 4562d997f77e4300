import { Agent } from 'node:http'
import axios from 'axios'
import { test } from 'vitest'
import { limits, VENDOR } from './client.js'

const httpAgent = new Agent({ maxSockets: 1 })
const call = () => axios.post(`${VENDOR}/v1/chat/completions`, { model: 'gpt-5' }, { httpAgent })

test('a', limits({ max_turns: 3 }), () => Promise.allSettled(Array.from({ length: 9 }, call)))
