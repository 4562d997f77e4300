import { existsSync } from 'node:fs'
import { expect, test } from 'vitest'
import { launch, project, succeeded, tests } from '../support/project.js'

test('init keeps what the user wrote, adds lines for unpriced models, and changes nothing the second time', async () => {
  const own = '# my note\r\n[models]\r\n"gpt-5" = { input = 1, output = 2 } # agreed\r\n'
  const app = project({
    'pricing.toml': own,
    'a.test.js': tests(`test('a', ({ usage }) => usage.record({ model: 'new-1.5', input: 1e6, output: 0 }))`),
  })
  succeeded(await app.run())
  succeeded(await app.cli('init'))
  const prices = app.read('pricing.toml')
  expect(prices.replace(/.*(starter-model|new-1\.5).*\r\n/g, '')).toBe(own)
  app.write({ 'quickstarted.test.ts': `${app.read('quickstarted.test.ts')}// edited\n` })
  expect((await app.cli('init')).stdout).toContain('nothing to change')
  expect([app.read('pricing.toml'), app.read('quickstarted.test.ts').endsWith('// edited\n')]).toEqual([prices, true])
  app.write({ 'pricing.toml': prices.replace('# "new', '"new').replaceAll('= ?', '= 1') })
  expect(succeeded(await app.run()).evidence.totals.cost_status).toBe('complete')
})

test('init never hides a price file further up', async () => {
  const app = project({ 'inner/.keep': '' })
  succeeded(
    await launch(process.execPath, [app.path('../node_modules/quickstarted/dist/cli.js'), 'init'], app.path('inner'))
      .done,
  )
  expect([existsSync(app.path('inner/pricing.toml')), app.read('pricing.toml').includes('starter-model')]).toEqual([
    false,
    true,
  ])
})
