import { expect, test } from 'vitest'
import { CHROMIUM, LAUNCH_OPTIONS } from '../support/browser.js'
import { project, succeeded, suiteFolder } from '../support/project.js'

test.skipIf(!CHROMIUM)('in browser mode capture says that it is off, and breaks nothing', async () => {
  const app = project(suiteFolder('browser-mode'), { LAUNCH_OPTIONS: JSON.stringify(LAUNCH_OPTIONS) })
  const { stdout, evidence } = succeeded(await app.run())
  expect(stdout).toContain('Capture is off in browser mode')
  expect([evidence.run.tests_run, evidence.totals.cost_status]).toEqual([2, 'partial'])
})

test.skipIf(!CHROMIUM)('a browser that is listed in ignoreProcesses leaves no doubt', async () => {
  const files = suiteFolder('browser-mode')
  const withOption = "test: { reporters: [['quickstarted', { ignoreProcesses: ['browser'] }]], "
  files['vitest.config.js'] = files['vitest.config.js'].replace('test: { ', withOption)
  const { evidence } = succeeded(await project(files, { LAUNCH_OPTIONS: JSON.stringify(LAUNCH_OPTIONS) }).vitest())
  expect([evidence.run.tests_run, evidence.totals.calls, evidence.warnings]).toEqual([2, 0, []])
})
