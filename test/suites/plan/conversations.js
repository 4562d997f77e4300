import { beforeAll, expect, test } from 'vitest'
import { ask } from './client.js'

const say = (words) => ask(`${words} ${'why? '.repeat(300)}`, { model: process.env.MODEL ?? 'large' })

if (process.env.WITH_HOOK) beforeAll(() => say('set up '.repeat(5000)))

test.for([1, 2, 3])('conversation %i', async (id) => {
  for (let turn = 0; turn < 20; turn++) expect(await say(`${id}.${turn}`)).toContain(process.env.EXPECTED ?? 'answer')
})
