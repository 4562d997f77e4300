import { ab } from 'quickstarted/test'
import { expect } from 'vitest'
import { ask, numberedCases } from './client.js'

const answers = new Map()

ab('cached', { sides: { dear: 'gpt-5', cheap: 'gpt-5-mini' }, cases: numberedCases(10) }, async (model, { input }) => {
  if (!answers.has(input.id)) answers.set(input.id, await ask(`case ${input.id}`, { model }))
  expect(answers.get(input.id)).toContain('answer')
})
