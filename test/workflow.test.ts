import { chmodSync, existsSync, readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, inject, test } from 'vitest'
import { launch, project, projectOf, REPOSITORY, succeeded, suite } from './support/project.js'
import { vendor } from './support/vendor.js'

/** The steps of the documented pull-request job. */
function documentedSteps() {
  const page = readFileSync(join(REPOSITORY, 'docs/ci.md'), 'utf8')
  const job = page.slice(page.indexOf('  replay:\n'), page.indexOf('  live:\n'))
  return job
    .split('\n      - ')
    .slice(1)
    .map((step) => ({
      checkout: step.includes('actions/checkout') && (step.includes('base.sha') ? 'base' : 'head'),
      run: /run: >?(.*)/s.exec(step)?.[1].trim().replace(/\n +/g, ' '),
      mayFail: step.includes('continue-on-error: true'),
      always: step.includes('!cancelled()'),
    }))
}

/** Runs the job as Actions would. `npm` and `gh` do nothing, and `npx` must not be called. */
async function runJob(branches) {
  const tools = { npm: '', gh: '', npx: 'touch "$RUNNER_TEMP/fetched"' }
  const runner = project(Object.fromEntries(Object.entries(tools).map(([name, line]) => [name, `#!/bin/sh\n${line}`])))
  for (const name in tools) chmodSync(runner.path(name), 0o755)
  const env = {
    PATH: `${runner.root}:${process.env.PATH}`,
    RUNNER_TEMP: runner.root,
    GITHUB_STEP_SUMMARY: runner.path('summary.md'),
    QUICKSTARTED_MODE: 'replay',
    VENDOR: 'http://127.0.0.1:1',
  }
  let [green, folder] = [true, undefined]
  for (const { checkout, run, mayFail, always } of documentedSteps()) {
    if (checkout) folder = branches[checkout].root
    if (!run || !(green || always)) continue
    const { code } = await launch('bash', ['-ec', run], folder, env).done
    if (code !== 0 && !mayFail) green = false
  }
  expect(existsSync(runner.path('fetched'))).toBe(false)
  return { green, comment: runner.read('diff.md') }
}

/** A branch that recorded one call, and whose test file may then have become the suite `editedTo`. */
async function branch(editedTo, input = 1000) {
  const server = await vendor(() => ({ tokens: { input, output: 1, cache_write: 0, cache_read: 0 } }))
  const app = projectOf('general/one-call.js')
  symlinkSync(join(inject('installed'), 'node_modules'), app.path('node_modules'))
  succeeded(await app.run([], { QUICKSTARTED_MODE: 'record', ...server.env }))
  if (editedTo) app.write({ 'a.test.js': suite(editedTo) })
  return app
}

test('the workflow passes the pull request that adopts us', async () => {
  const job = await runJob({ base: project(), head: await branch() })
  expect(job).toEqual({ green: true, comment: expect.stringContaining('Nothing was compared but the ceiling') })
})

test('the workflow passes a pull request that mends a base without its recording', async () => {
  const job = await runJob({ base: await branch('workflow/changed-prompt.js'), head: await branch() })
  expect(job.green).toBe(true)
})

test('the workflow fails a regression, although the base is red', async () => {
  const base = await branch('workflow/with-a-red-test.js')
  const job = await runJob({ base, head: await branch(undefined, 2000) })
  expect(job).toEqual({ green: false, comment: expect.stringContaining('tokens grew') })
})
