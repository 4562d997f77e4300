import { describe, expect, test } from 'vitest'
import { cachingVendor } from '../support/caching-vendor.js'
import { allRecords, project, projectOf, shared, succeeded, suite, suiteFolder } from '../support/project.js'
import { socketVendor } from '../support/socket-vendor.js'
import { PYTHON } from '../support/tools.js'

for (const [name, PROGRAM, isInstalled] of [
  ['Node children', 'node', true],
  ['Python behind the gateway', 'python', PYTHON],
]) {
  describe.runIf(isInstalled)(`the calls of ${name}`, () => {
    const run = shared(async () => {
      const { VENDOR } = (await cachingVendor()).env
      const env = { OPENAI_BASE_URL: `${VENDOR}/a/-/v1`, OPENAI_API_KEY: 'dummy', PROGRAM, PYTHON }
      const app = project({ ...suiteFolder('processes/timed-prompts'), 'texts.js': suite('texts.js') }, env)
      return { app, ...(await app.run([], { QUICKSTARTED_TRANSCRIPTS: '1' })) }
    })

    test('have their breaks in usage.calls()', async () => {
      succeeded(await run())
    })

    test('have their parts', async () => {
      expect(allRecords((await run()).evidence)).toMatchObject(
        Array(2).fill({ process: expect.any(String), prompt_parts: [{ kind: 'system' }, { kind: 'user' }] }),
      )
    })

    test('give a finding', async () => {
      expect((await run()).evidence.findings).toMatchObject([{ code: 'cache_system' }])
    })

    test('have transcripts', async () => {
      const { app } = await run()
      expect((await app.cli('show', 'a', '--transcripts')).stdout).toMatch(/10:01 .*parcel.*step 0.*step 1/s)
    })
  })
}

test('a response over a WebSocket has its parts, and the next has the stored history', async () => {
  const app = projectOf('processes/stored-history.js', (await socketVendor()).env)
  expect(allRecords(succeeded(await app.run()).evidence)).toMatchObject([
    { prompt_parts: [{ kind: 'user' }] },
    { prompt_parts: [{ kind: 'stored' }, { kind: 'user' }] },
  ])
})
