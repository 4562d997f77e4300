import { expect, test } from 'vitest'
import { projectOf, succeeded, suite } from '../support/project.js'
import { RECORD, REPLAY } from '../support/recordings.js'
import { vendor } from '../support/vendor.js'

test('a miss in which only the clock differs prints a replayIgnore that mends it for good', async () => {
  const app = projectOf('replay/dated-prompts.js', (await vendor()).env)
  succeeded(await app.run([], { ...RECORD, NOW: '2026-03-09T08:05:01.120Z' }))

  const soon = { ...REPLAY, NOW: '2026-03-09T08:06:02.500Z' }
  const { output, evidence } = await app.run([], soon)
  const lists = [...output.matchAll(/^ +replayIgnore: \[(.+)\]$/gm)].map(([, list]) => list)
  expect(lists).toHaveLength(5)
  expect(output).not.toContain('Record all that is missing')
  expect(evidence.warnings.map(({ message }) => message).join()).toContain('Only a date or a time of day')
  expect((await app.run([], { ...soon, QUESTION: 'Are we shut?' })).output).not.toContain('replayIgnore')

  const IGNORED = JSON.stringify(lists.flatMap((list) => list.slice(1, -1).split('/, /')))
  app.write({ 'vitest.config.js': suite('replay/ignoring-config.js') })
  succeeded(await app.vitest([], { ...REPLAY, IGNORED, NOW: '2027-11-24T22:41:59.003Z' }))
})
