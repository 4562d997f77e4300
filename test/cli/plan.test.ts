import { expect, test } from 'vitest'
import { exampleProject } from '../support/example.js'
import { project, succeeded, tests } from '../support/project.js'
import { vendor } from '../support/vendor.js'

const plan = async (app, ...args) => JSON.parse(succeeded(await app.cli('plan', '--json', ...args)).stdout)

test.for([[[]], [['--repeat', '2']]])('plan %j equals what the example suite then runs', async ([flags]) => {
  const app = exampleProject()
  const before = await plan(app, ...flags)
  const evidence = JSON.parse(succeeded(await app.cli('run', '--json', '--workers', '1', ...flags)).stdout)
  expect(before).toMatchObject({
    executions: evidence.tests.flatMap(({ executions }) => executions).length,
    upper_bound: true,
    forecast: null,
  })
  const { forecast } = await plan(app, ...flags)
  expect(forecast).toMatchObject({
    cost_usd: expect.closeTo(evidence.totals.estimated_cost_usd, 8),
    cost_status: 'partial',
  })
})

test('plan runs no test and makes no call, and gives the worst case, the ceiling and what has no history', async () => {
  const server = await vendor()
  const source = `await ask().catch(() => {})
    test('known', { retry: 2 }, () => ask())
    test.skip('skipped', () => {})
    ab('sides', { sides: { a: 1, b: 2 }, repeat: 3, budgets: { max_turns: 1 } }, () => ask())`
  const setup = `import { ask } from './client.js'\nexport default () => ask().then(() => {}, () => void setInterval(() => {}, 1000))`
  const app = project(
    {
      'a.test.js': tests(source),
      'setup.js': setup,
      'vitest.config.js': `export default { test: { globalSetup: 'setup.js' } }`,
    },
    server.env,
  )
  expect(await plan(app, '--max-turns', '10')).toMatchObject({
    executions: 7,
    worst_case_executions: 9,
    ceiling: { calls: 36, tokens: null },
  })
  expect([server.requests, app.evidence()]).toEqual([[], undefined])
  succeeded(await app.run(['-t', 'known']))
  expect((await plan(app)).without_history).toEqual(['a.test.js > sides'])
  expect((await plan(app, '-t', 'sides')).executions).toBe(6)
  expect((await app.cli('plan')).stdout).toContain('at most 7 executions')

  app.write({ 'b.test.js': tests('await ask()') })
  const broken = await app.cli('plan')
  expect([broken.code, broken.stdout]).toEqual([1, expect.stringContaining('Not counted: b.test.js')])
})
