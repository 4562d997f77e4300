import { existsSync, lstatSync, symlinkSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { parsePrices } from '../../src/pricing/parse.js'
import { call, execution, rawTest, saved } from '../support/evidence.js'
import { LITELLM, MODELS_DEV, OPENROUTER } from '../support/price-lists.js'
import { allRecords, project, shared, succeeded, suite } from '../support/project.js'
import { vendor } from '../support/vendor.js'

const LISTS = {
  'litellm.json': JSON.stringify(LITELLM),
  'api.json': JSON.stringify(MODELS_DEV),
  'openrouter.json': JSON.stringify(OPENROUTER),
}
const withLists = (files = {}, env = {}) => project({ ...LISTS, 'pricing.toml': undefined, ...files }, env)
const entriesIn = (app, name = 'pricing.toml') => parsePrices(app.read(name), name)
const ratesIn = (...args) =>
  Object.fromEntries(Object.entries(entriesIn(...args)).map(([model, { vendor, ...rates }]) => [model, rates]))
const large = { input: 3, output: 15, cache_read: 0.3 }
const fromOpenRouter = { ...large, web_search: 10, long_context: { threshold: 200000, ...large, input: 6 } }

test.for([
  [
    'litellm.json',
    'acme-large',
    {
      ...large,
      cache_write: 3.75,
      cache_write_1h: 6,
      web_search: 10,
      long_context: { threshold: 200000, input: 6, output: 22.5 },
    },
  ],
  ['litellm.json', 'acme-embed', { input: 0.02, output: 0 }],
  ['litellm.json', 'acme-tiny', { input: 0.01, output: 0.04 }],
  ['litellm.json', 'cloud/acme-small', { input: 0.2, output: 0.8 }],
  ['api.json', 'acme-large', { ...large, long_context: { threshold: 272000, input: 6, output: 22.5 } }],
  ['api.json', 'Acme-4.5', { input: 1, output: 5, cache_read: 0.1 }],
  ['openrouter.json', 'acme-large', fromOpenRouter],
  ['openrouter.json', 'acme/large-acme-20260217', fromOpenRouter],
])('%s gives the rates of %s', async ([list, model, rates]) => {
  const app = withLists()
  succeeded(await app.cli('prices', 'import', list, model))
  expect(ratesIn(app)).toEqual({ [model]: rates })
})

test.for([
  ['litellm.json', 'acme', 'the list does not have it'],
  ['litellm.json', 'acme-rerank', 'it has no price per token'],
  ['litellm.json', 'acme-thinker', 'it prices reasoning apart'],
  ['litellm.json', 'acme-steps', 'its price has more than two steps'],
  ['litellm.json', 'acme-small', 'its listings disagree. Say who bills you with --provider'],
  ['api.json', 'acme-small', 'its listings disagree'],
  ['openrouter.json', 'acme/by-night', 'its price depends on more than the length'],
  ['openrouter.json', 'openrouter/auto', 'its input rate is not an amount'],
])('%s gives nothing for %s: %s', async ([list, model, reason]) => {
  const app = withLists()
  const { code, stdout } = await app.cli('prices', 'import', list, model)
  expect(stdout).toContain(`${model} was not added: ${reason}`)
  expect([code, existsSync(app.path('pricing.toml'))]).toEqual([1, false])
})

test('an entry names the vendor that it came from, and a second vendor gets an entry of its own', async () => {
  const app = withLists()
  succeeded(await app.cli('prices', 'import', 'litellm.json', 'acme-small', '--provider', 'acme'))
  succeeded(await app.cli('prices', 'import', 'litellm.json', 'acme-small', '--provider', 'cloud'))
  expect(entriesIn(app)).toEqual({
    'acme-small': { input: 0.11, output: 0.4, vendor: 'acme' },
    'cloud:acme-small': { input: 0.2, output: 0.8, vendor: 'cloud' },
  })
})

test('--provider settles a disagreement', async () => {
  const app = withLists()
  succeeded(await app.cli('prices', 'import', 'litellm.json', 'acme-small', '--provider', 'cloud'))
  expect(ratesIn(app)).toEqual({ 'acme-small': { input: 0.2, output: 0.8 } })
})

describe('with no model named', () => {
  const OWN_PRICES = '# agreed\r\nper_tokens = 1000\r\n[models]\r\n"acme-small" = { input = 1, output = 2 }\r\n'

  const imported = shared(async () => {
    const server = await vendor(({ model }) => ({ model: `${model}-20260101` }))
    const app = withLists({ 'pricing.toml': OWN_PRICES, 'a.test.js': suite('prices/two-models.js') }, server.env)
    succeeded(await app.run())
    succeeded(await app.cli('prices', 'import', 'litellm.json'))
    return app
  })

  test('the latest run’s unpriced models are added with their source', async () => {
    expect((await imported()).read('pricing.toml')).toMatch(
      /# LiteLLM \(litellm.json\): acme-large at acme, imported \d{4}-\d\d-\d\d\r\n"acme-large" = \{ input = 0.003,/,
    )
  })

  test('all else stays as written', async () => {
    const text = (await imported()).read('pricing.toml')
    expect(text.replace(/.*acme-large.*\r\n/g, '')).toBe(OWN_PRICES)
  })

  test('the run then has every price', async () => {
    const app = await imported()
    expect(JSON.parse((await app.cli('reprice', '--json')).stdout).models_without_pricing).toEqual([])
  })
})

describe('for the calls of a saved run', () => {
  const listing = (input, more = {}) => ({ cost: { input, output: 4 * input, ...more } })
  const list = {
    openai: { models: { big: listing(2), 'big-2024-05-13': listing(5), 'gpt-x': listing(1) } },
    azure: { models: { big: listing(2), preview: listing(0), search: listing(1, { request: 0.005 }) } },
    openrouter: { models: { 'acme/m:free': listing(0) } },
  }

  async function importFor(facts, prices = undefined) {
    const app = withLists({
      'api.json': JSON.stringify(list),
      'pricing.toml': prices,
      '.quickstarted/evidence.json': saved([rawTest('a', [execution([call(1e6, 0, { api: 'chat', ...facts })])])]),
    })
    const { stdout } = await app.cli('prices', 'import', 'api.json')
    if (!existsSync(app.path('pricing.toml'))) return { stdout }
    return { stdout, ...JSON.parse((await app.cli('reprice', '--json')).stdout).totals }
  }

  test.for([
    [
      'a snapshot that costs more than the name that was requested',
      'big-2024-05-13',
      'big',
      'the list does not have it',
    ],
    ['a price of 0', 'preview', 'preview', 'the list has it at $0'],
    ['a fee for each request', 'search', 'search', 'it has a fee for each request'],
  ])('%s is not added', async ([, model, requested_model, reason]) => {
    expect(await importFor({ vendor: 'azure', model, requested_model })).toEqual({
      stdout: expect.stringContaining(reason),
    })
  })

  test.for([
    [
      'a snapshot that has no price of its own',
      { vendor: 'azure', model: 'big-2024-08-06', requested_model: 'big' },
      2,
    ],
    ['a model that is called free', { vendor: 'openrouter', model: 'acme/m:free' }, 0],
  ])('%s is added', async ([, facts, estimated_cost_usd]) => {
    expect(await importFor(facts)).toMatchObject({ estimated_cost_usd, cost_status: 'complete' })
  })

  test("a call through a proxy gets an entry that prices it, where another vendor's has the name", async () => {
    const prices = '[models]\ngpt-x = { input = 9, output = 9, vendor = "azure" }'
    expect(await importFor({ model: 'gpt-x' }, prices)).toMatchObject({
      estimated_cost_usd: 1,
      cost_status: 'complete',
    })
  })
})

test.for([
  ['no vendor', '', 'complete'],
  ['a vendor whose models nobody else can host', 'openai', 'complete'],
  ['a vendor whose host we do not know', 'novita', 'unpriced'],
  ['a reseller', 'openrouter', 'unpriced'],
  ['a maker whose models anyone can host', 'mistral', 'unpriced'],
])('a call to a local server is priced alike, live and replayed, by an entry with %s', async ([, name, status]) => {
  const entry = `{ input = 1, output = 1, cache_read = 1, cache_write = 1${name && `, vendor = "${name}"`} }`
  const files = { 'pricing.toml': `[models]\nacme-small = ${entry}`, 'a.test.js': suite('prices/two-models.js') }
  const app = project(files, (await vendor()).env)
  for (const mode of ['record', 'replay']) {
    const { evidence } = succeeded(await app.run([], { QUICKSTARTED_MODE: mode }))
    expect(allRecords(evidence).find(({ model }) => model === 'acme-small').cost_status).toBe(status)
  }
})

test('a named model that has a price keeps it', async () => {
  const own = '[models.acme-large]\ninput = 1\noutput = 2\n'
  const app = withLists({ 'pricing.toml': own })
  expect(succeeded(await app.cli('prices', 'import', 'api.json', 'ACME-large')).stdout).toContain('kept ACME-large')
  expect(app.read('pricing.toml')).toBe(own)
})

test('a linked price file stays a link', async () => {
  const app = withLists({ 'shared.toml': '[models.own]\ninput = 1\noutput = 2' })
  symlinkSync('shared.toml', app.path('pricing.toml'))
  succeeded(await app.cli('prices', 'import', 'api.json', 'acme-large'))
  expect(Object.keys(ratesIn(app, 'shared.toml'))).toEqual(['own', 'acme-large'])
  expect(lstatSync(app.path('pricing.toml')).isSymbolicLink()).toBe(true)
})

test.for([
  [['package.json', 'm'], 'package.json: this is not a price list'],
  [['api.json'], 'run the tests, or name the models'],
  [['api.json', 'm', '--provider', 'acne'], 'the list has acme, reseller'],
  [['api.json', 'acme-large', '--prices', 'book.json'], 'rates are added only to TOML'],
])('prices import %j is refused: %s', async ([words, message]) => {
  const { code, stderr } = await withLists().cli('prices', 'import', ...words)
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)])
})

test.for(Object.keys(LISTS))('%s given as the price file names the importer', (name) => {
  expect(() => parsePrices(LISTS[name], name)).toThrow(`quickstarted prices import ${name}`)
})

test('the line offered for an unpriced model has every rate that the run needed', async () => {
  const server = await vendor(() => ({ tokens: { input: 1000, output: 1000, cache_write: 2000, cache_read: 4000 } }))
  const app = withLists({ 'a.test.js': suite('prices/new-model.js') }, server.env)
  const [line] = /"new" = .*/.exec(succeeded(await app.run()).stdout)
  app.write({ 'pricing.toml': `[models]\n${line.replaceAll('?', '1')}` })
  const { totals } = JSON.parse((await app.cli('reprice', '--json')).stdout)
  expect(totals).toMatchObject({ estimated_cost_usd: 0.008, cost_status: 'complete' })
})
