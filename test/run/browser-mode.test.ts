import { expect, test } from 'vitest'
import { CHROMIUM, LAUNCH_OPTIONS } from '../support/browser.js'
import { project, succeeded, suiteFolder } from '../support/project.js'

test.skipIf(!CHROMIUM)('in browser mode capture says that it is off, and breaks nothing', async () => {
  const app = project(suiteFolder('browser-mode'), { LAUNCH_OPTIONS: JSON.stringify(LAUNCH_OPTIONS) })
  const { stdout, evidence } = succeeded(await app.run())
  expect(stdout).toContain('Capture is off in browser mode')
  expect(evidence.run.tests_run).toBe(2)
})
