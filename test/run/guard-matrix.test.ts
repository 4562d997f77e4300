import { createServer } from 'node:http2'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { NAMINGS, TRANSPORTS } from '../suites/guards/matrix.js'
import { config, project, suiteFolder, summed } from '../support/project.js'
import { listen, vendor } from '../support/vendor.js'

const IN_A_TEST = ['test', 'app', 'global app', 'child']
const PLACES = [...IN_A_TEST, 'import', 'beforeAll', 'fixture', 'global setup']

/** The command's arguments, and how many of four calls of 100 tokens it lets through in a test and outside one. */
const GUARDS = {
  none: [['run'], 4, 4],
  max_turns: [['run', '--max-turns=2'], 2, 4],
  max_tokens: [['run', '--max-tokens=300'], 3, 4],
  cap: [['run', '--max-run-tokens=100'], 1, 1],
  replay: [['run', '--mode=replay'], 0, 0],
  plan: [['plan'], 0, 0],
}

const oneOf = (names) => fc.noBias(fc.constantFrom(...names))
const clients = fc.tuple(oneOf(Object.keys(TRANSPORTS)), oneOf(Object.keys(NAMINGS)))
const pairs = PLACES.flatMap((place) => Object.keys(GUARDS).map((guard) => [place, guard]))
// Every place meets every guard, with a transport and a naming that the seed picks.
const cases = fc
  .sample(clients, { seed: Number(process.env.SEED ?? 11), numRuns: pairs.length })
  .map((client, at) => [...client, ...pairs[at]])

test.for(cases)(
  'through %s, with the model named by %s, from the %s, under %s: the bill equals the evidence',
  async ([transport, naming, place, guard]) => {
    const server = await vendor(() => ({
      model: 'gpt-5',
      tokens: { input: 90, output: 10, cache_read: 0, cache_write: 0 },
    }))
    const http2 = await listen(createServer(server.handle))
    const { 'calls.js': source, ...files } = suiteFolder('guards')
    const app = project(
      { ...files, 'a.test.js': source, 'vitest.config.js': config({ globalSetup: 'places.js' }) },
      { ...server.env, VENDOR_HTTP2: http2.url, CASE: JSON.stringify([transport, naming, place]) },
    )
    const [args, inTest, outside] = GUARDS[guard]
    const { output } = await app.cli(...args)
    expect(server.bill.length, output).toBe(IN_A_TEST.includes(place) ? inTest : outside)
    if (guard === 'plan') return
    const { totals, tests } = app.evidence()
    expect([totals.calls, summed([totals])]).toEqual([server.bill.length, summed(server.bill)])
    expect(tests[0]?.totals.calls ?? 0).toBe(IN_A_TEST.includes(place) ? server.bill.length : 0)
  },
)
