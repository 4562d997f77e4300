import { expect, test } from 'vitest'
import { CHROMIUM, LAUNCH_OPTIONS } from '../support/browser.js'
import { project, succeeded } from '../support/project.js'

test.skipIf(!CHROMIUM)('in browser mode capture says that it is off, and breaks nothing', async () => {
  const app = project({
    'vitest.config.js': `import { playwright } from '@vitest/browser-playwright'
      const provider = playwright({ launchOptions: ${JSON.stringify(LAUNCH_OPTIONS)} })
      export default { server: { fs: { strict: false } }, test: { browser: { enabled: true, headless: true, provider, instances: [{ browser: 'chromium' }] } } }`,
    'a.test.js': `import { expect, test } from 'vitest'
      import { ab } from 'quickstarted/test'
      test('page', ({ usage }) => { usage.record({ model: 'gpt-5', input: 1, output: 2 }); expect([usage.totals().calls, document.title]).toEqual([1, expect.any(String)]) })
      ab('sides', { sides: { a: 1, b: 2 } }, (value) => expect(value).toBeLessThan(3))`,
  })
  const { stdout, evidence } = succeeded(await app.run())
  expect(stdout).toContain('Capture is off in browser mode')
  expect(evidence.run.tests_run).toBe(2)
})
