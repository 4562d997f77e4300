// A test for each of the vendor's answers that the environment names.
import { test } from 'vitest'
import { ask, limits } from './client.js'

const { ANSWERS, MAX_USD } = process.env
const options = MAX_USD ? limits({ max_usd: Number(MAX_USD) }) : {}

test.for(ANSWERS.split(','))('%s', options, async (how) => {
  for (let call = 0; call < 20; call++) await ask('a', { how, model: 'm' })
})
