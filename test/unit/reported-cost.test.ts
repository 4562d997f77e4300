import { expect, test } from 'vitest'
import { chat, pc, readAnswer } from '../support/wire.js'

const usageOf = (inUsage, beside = {}) => readAnswer(chat(pc(1, 2, inUsage), beside)).answer.usage[0]

test.for([
  ["OpenRouter's credits", { cost: 0.5, is_byok: false }],
  ["xAI's ticks", { cost_in_usd_ticks: 5e9 }],
  ["Perplexity's total", { cost: { total_cost: 0.5, request_cost: 0.1 } }],
  ["DeepInfra's estimate", { estimated_cost: 0.5 }],
  ['a cost that is said to be in dollars', { cost: '0.5', currency: 'usd' }],
  ['dollars beside the usage', {}, { cost: { usd: 0.5, diem: 0 } }],
])('reads %s as dollars', ([, inUsage, beside]) => {
  expect(usageOf(inUsage, beside)).toMatchObject({ reported_cost_usd: 0.5, other_charges: undefined })
})

test.for([
  ['a bare cost beside the usage', {}, { cost: 12 }],
  ['the same as text', {}, { cost: '12' }],
  ['a cost that was paid partly in another unit', {}, { cost: { usd: 0.5, diem: 2 } }],
  ["Polza's roubles", { cost: 12, cost_rub: 12 }],
  ['a cost with another currency beside it', { cost: 12, currency: 'EUR' }],
  ['an estimate with another currency beside it', { estimated_cost: 12, cost_currency: 'CNY' }],
])('takes no dollars from %s, and doubts the estimate', ([, inUsage, beside]) => {
  const { reported_cost_usd, other_charges } = usageOf(inUsage, beside)
  expect([reported_cost_usd, other_charges?.[0]]).toEqual([undefined, expect.stringContaining('cost')])
})

test.for(['12 credits', '0,05', ''])('takes no dollars from the text "%s"', (cost) => {
  expect(usageOf({ cost }).reported_cost_usd).toBeUndefined()
})

test('a cost of 0 beside the usage casts no doubt', () => {
  expect(usageOf({}, { cost: '0' }).other_charges).toBeUndefined()
})
