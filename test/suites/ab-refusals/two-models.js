import { ab } from 'quickstarted/test'
import { ask } from './client.js'

const sides = { priced: 'gpt-5', unpriced: 'other' }
const cases = Array.from({ length: 30 }, (_, id) => ({ id }))

ab('a', { sides, cases, stopEarly: true, minPassRate: 0, budgets: { max_usd: 1 } }, (model) => ask('a', { model }))
