import { existsSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { launch, project, projectOf, shared, succeeded } from '../support/project.js'

describe('init, after a run with an unpriced model', () => {
  const OWN_PRICES = '# my note\r\n[models]\r\n"gpt-5" = { input = 1, output = 2 } # agreed\r\n'

  const initialised = shared(async () => {
    const app = projectOf('init/unpriced-model.js', {}, { 'pricing.toml': OWN_PRICES })
    succeeded(await app.run())
    succeeded(await app.cli('init'))
    const written = ['pricing.toml', 'quickstarted.test.ts', '.quickstarted/evidence.json']
    return Object.fromEntries(written.map((name) => [name, app.read(name)]))
  })
  const copy = async () => projectOf('init/unpriced-model.js', {}, await initialised())

  test('keeps what the user wrote', async () => {
    const prices = (await initialised())['pricing.toml']
    expect(prices.replace(/.*(starter-model|new-1\.5).*\r\n/g, '')).toBe(OWN_PRICES)
  })

  test('changes nothing the second time', async () => {
    const app = await copy()
    const prices = app.read('pricing.toml')
    const edited = `${app.read('quickstarted.test.ts')}// edited\n`
    app.write({ 'quickstarted.test.ts': edited })
    expect((await app.cli('init')).stdout).toContain('nothing to change')
    expect([app.read('pricing.toml'), app.read('quickstarted.test.ts')]).toEqual([prices, edited])
  })

  test('adds a line for the model that only needs its rates filled in', async () => {
    const app = await copy()
    app.write({ 'pricing.toml': app.read('pricing.toml').replace('# "new', '"new').replaceAll('= ?', '= 1') })
    expect(succeeded(await app.run()).evidence.totals.cost_status).toBe('complete')
  })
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
