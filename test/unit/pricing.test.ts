import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, inject, test } from 'vitest'
import { dollars } from '../../src/basics/numbers.js'
import { totalsOf } from '../../src/domain/tally.js'
import { callsIn } from '../../src/meter/session-usage.js'
import { withLines } from '../../src/pricing/edit.js'
import { expandPath, findPriceFile, loadPrices } from '../../src/pricing/load.js'
import { parsePrices } from '../../src/pricing/parse.js'
import { PriceList } from '../../src/pricing/price-list.js'
import { billingOf } from '../../src/wire/billing.js'
import { call, execution, rawTest, saved } from '../support/evidence.js'
import { answer, newMeter, request, startTest, used } from '../support/meter.js'

const base = { input: 1, output: 10 }
const folder = () => mkdtempSync(join(inject('installed'), 'prices-'))

test.for([
  ['GPT-5', null, null, 'gpt-5'],
  ['claude:claude-opus-4', null, null, 'claude-opus-4'],
  ['openai/gpt-5', null, null, 'gpt-5'],
  ['azure/gpt-5', null, null, 'azure/gpt-5'],
  ['gpt-5-2025-08-07', 'gpt-5', null, 'gpt-5'],
  ['gpt-5-001', 'gpt-5', null, 'gpt-5'],
  ['claude-opus-4-20250514', null, 'claude:claude-opus-4', 'claude-opus-4'],
  [null, null, 'copilot:gpt-5', 'gpt-5'],
  ['gpt-5-2025-08-07', null, null, null],
  ['gpt-5-2025-08-07', 'other', 'gpt-5', null],
  ['gpt-5-mini', 'gpt-5', null, null],
  ['gpt-5.4', 'gpt-5', null, null],
  ['gpt-5.4-mini', null, 'gpt-5', null],
  ['claude-opus-4-5', 'claude-opus-4', null, null],
  ['claude-opus-4-5-20251101', 'claude-opus-4', null, null],
  ['constructor', null, null, null],
])('model %s, requested as %s by agent %s, is priced as %s', ([model, requested_model, agent, entry]) => {
  const prices = new PriceList({ 'gpt-5': base, 'azure/gpt-5': base, 'claude-opus-4': base }, agent)
  expect(prices.estimate(call(1, 1, { model, requested_model })).priced_as).toBe(entry)
})

const BEDROCK = 'us.anthropic.claude-sonnet-4-5-20250929-v1:0'
const DATED = 'claude-sonnet-4-5-20250929'

test.for([
  [DATED, BEDROCK, [DATED, BEDROCK], BEDROCK],
  [DATED, BEDROCK, [DATED], DATED],
  [
    'claude-4-6',
    'global.anthropic.claude-4-6',
    ['claude-4-6', 'global.anthropic.claude-4-6'],
    'global.anthropic.claude-4-6',
  ],
  ['claude-opus-4-8', BEDROCK, [BEDROCK], null],
  [DATED, 'arn:aws:bedrock:r:1:application-inference-profile/p', [DATED, 'p'], 'p'],
  [DATED, 'arn:aws:bedrock:r:1:default-prompt-router/p', [DATED, 'p'], DATED],
  [DATED, 'claude-sonnet-4-5@20250929', [DATED, 'claude-sonnet-4-5@20250929'], 'claude-sonnet-4-5@20250929'],
  [DATED, 'claude-sonnet-4-5@20250929', ['claude-sonnet-4-5'], 'claude-sonnet-4-5'],
  [DATED, 'claude-sonnet-4-5@20240101', ['claude-sonnet-4-5@20240101'], null],
  [DATED, 'claude-sonnet-4-5-latest', ['claude-sonnet-4-5-latest'], 'claude-sonnet-4-5-latest'],
  ['anthropic/claude-4.6-sonnet-20260217', 'anthropic/claude-sonnet-4.6', ['claude-sonnet-4.6'], 'claude-sonnet-4.6'],
  ['anthropic/claude-6.4-sonnet-20260217', 'anthropic/claude-sonnet-4.6', ['claude-sonnet-4.6'], null],
  ['anthropic/claude-4.6-opus-20260217', 'anthropic/claude-sonnet-4.6', ['claude-sonnet-4.6'], null],
  ['gpt-5', 'azure/gpt-5', ['gpt-5', 'azure/gpt-5'], 'azure/gpt-5'],
  ['gpt-4o-2024-05-13', 'gpt-4o', ['gpt-4o', 'gpt-4o-2024-05-13'], 'gpt-4o-2024-05-13'],
  ['gpt-4o-2024-05-13', 'gpt-4o-2024-05-13', ['gpt-4o'], null],
])('%s, requested as %s, among the entries %j is priced as %s', ([model, requested_model, entries, entry]) => {
  const prices = new PriceList(Object.fromEntries(entries.map((name) => [name, base])))
  expect(prices.estimate(call(1, 1, { model, requested_model })).priced_as).toBe(entry)
})

const tokens = (input, output, cache_write, cache_read) => ({ tokens: { input, output, cache_write, cache_read } })
const long_context = { threshold: 1000, input: 2, output: 20, cache_read: 1 }

test.for([
  ['no entry', { model: 'other' }, {}, 0, 'unpriced'],
  ['no output', tokens(1, null, 0, 0), {}, null, 'unavailable'],
  ['an omitted rate', tokens(1000, 0, 0, 50), {}, 0.001, 'partial', 'no cache_read rate'],
  ['an unknown count with a rate', {}, { cache_read: 1 }, 0.001, 'partial', 'cache_read was not reported'],
  [
    "the same where only a tier's own rates lack it",
    { service_tier: 'priority' },
    { cache_read: 1, tiers: { priority: base } },
    0.001,
    'partial',
    'cache_read was not reported',
  ],
  ['the same with a vendor total', { counts_complete: true }, { cache_read: 1 }, 0.001, 'complete'],
  [
    'one-hour writes',
    { ...tokens(0, 0, 300, 0), cache_write_1h: 100 },
    { cache_write: 2, cache_write_1h: 5 },
    0.0009,
    'complete',
  ],
  [
    'one-hour writes with no rate',
    { ...tokens(0, 0, 300, 0), cache_write_1h: 100 },
    { cache_write: 2 },
    0.0006,
    'partial',
    'no cache_write_1h rate',
  ],
  ['searches', { web_searches: 3 }, { web_search: 10 }, 0.031, 'complete'],
  ['searches with no rate', { web_searches: 3 }, {}, 0.001, 'partial', 'no web_search rate'],
  ['a prompt at the threshold', {}, { long_context }, 0.001, 'complete'],
  ['a prompt past it', tokens(1000, 10, 0, 100), { long_context }, 0.0023, 'complete'],
  ['the flex tier', { service_tier: 'flex' }, {}, 0.001, 'partial', 'no tiers.flex rate'],
  [
    'a tier as a factor',
    { service_tier: 'ON_DEMAND_FLEX', web_searches: 1 },
    { web_search: 10, tiers: { flex: 0.5 } },
    0.0105,
    'complete',
  ],
  [
    'a tier with rates of its own',
    { service_tier: 'priority' },
    { tiers: { priority: { input: 3, output: 3 } } },
    0.003,
    'complete',
  ],
  [
    "a cache read that a tier's own rates lack",
    { service_tier: 'batch', ...tokens(1000, 0, 0, 1000) },
    { cache_read: 0.1, tiers: { batch: { input: 0.5, output: 5 } } },
    0.0006,
    'partial',
    'no tiers.batch.cache_read rate',
  ],
  [
    'a long prompt on a factor',
    { service_tier: 'flex', ...tokens(2000, 0, 0, 0) },
    { long_context, tiers: { flex: 0.5 } },
    0.002,
    'complete',
  ],
  [
    "a long prompt that a tier's own rates lack",
    { service_tier: 'flex', ...tokens(2000, 0, 0, 0) },
    { long_context, tiers: { flex: { input: 0.5, output: 5 } } },
    0.004,
    'partial',
    'no tiers.flex.long_context rate',
  ],
  [
    'a tier named like a method',
    { service_tier: 'constructor' },
    { tiers: {} },
    0.001,
    'partial',
    'no tiers.constructor rate',
  ],
  ['a region', { region: 'eu', service_tier: 'flex' }, { regional: 1.1, tiers: { flex: 0.5 } }, 0.00055, 'complete'],
  ['a region with no factor', { region: 'eu' }, {}, 0.001, 'partial', 'no regional rate'],
  ['a region that costs the same', { region: 'eu' }, { regional: 1 }, 0.001, 'complete'],
  ['no region', {}, { regional: 1.1 }, 0.001, 'complete'],
  [
    'a call to Vertex from before regions were recorded',
    { api: 'anthropic', requested_model: 'm@20250929' },
    { regional: 1.1 },
    0.001,
    'partial',
    'the region of the call was not recorded',
  ],
  [
    'audio and images',
    {
      ...tokens(1000, 100, 0, 50),
      media: { audio_input: 400, audio_output: 10, image_output: 20, audio_cache_read: 50 },
    },
    { audio_input: 40, audio_output: 80, image_output: 30, audio_cache_read: 2 },
    0.0188,
    'complete',
  ],
  ['audio with no rate', { media: { audio_input: 400 } }, {}, 0.001, 'partial', 'no audio_input rate'],
  [
    'audio that an earlier release did not count',
    { other_charges: ['audio tokens'] },
    { audio_input: 40 },
    0.001,
    'partial',
    'the rates do not cover audio tokens',
  ],
  ["another vendor's call", { vendor: 'openai' }, { vendor: 'openrouter' }, 0, 'unpriced'],
  ["a call to an unknown host, by its maker's entry", { api: 'chat' }, { vendor: 'openai' }, 0.001, 'complete'],
  ["the same by a reseller's", { api: 'chat' }, { vendor: 'deepinfra' }, 0, 'unpriced'],
  ['the on-demand tier', { service_tier: 'ON_DEMAND' }, {}, 0.001, 'complete'],
])('the cost of %s', ([, facts, rates, usd, status, note]) => {
  const estimate = new PriceList({ m: { ...base, ...rates } }).estimate(call(1000, 0, facts))
  expect([estimate.estimated_cost_usd, estimate.cost_status, estimate.cost_notes?.join()]).toEqual([usd, status, note])
})

test.for([
  [1_000_000, 1.019, 'complete'],
  [1_000_000, 1.03, 'partial'],
  [1_000_000, 0.97, 'partial'],
  [14, 0.00001, 'complete'],
  [14, 0.000011, 'partial'],
  [14_000, 0.01, 'partial'],
  [2, 0, 'partial'],
])('%d tokens at $1 a million, with a reported cost of %d, are %s', ([input, reported_cost_usd, status]) => {
  expect(new PriceList({ m: base }).estimate(call(input, 0, { reported_cost_usd })).cost_status).toBe(status)
})

test.for([
  'per_tokens = 1000\n[models]\nm = { input = 0.0011, output = 0.015, web_search = 10 }',
  '[models]\nm = { input = 0.0011, output = 0.015, web_search = 10 }\nPer_Tokens = 1_000',
  '{ "per_tokens": 1, "m": { "input": 1.1e-6, "output": 1.5e-5, "web_search": 10 } }',
  'per_tokens = 1000000\n[models]\nm = { input = 1.1, output = 15, web_search = 10 }',
])('per_tokens converts token rates, and leaves searches alone: %$', (text) => {
  expect(parsePrices(text, 'p')).toEqual({ m: { input: 1.1, output: 15, web_search: 10 } })
})

test.for([
  [[{ service_tier: 'flex' }, {}], 'lower'],
  [[{ service_tier: 'priority' }], undefined],
  [[{ service_tier: 'flex' }, { service_tier: 'priority' }], 'either'],
  [[{ service_tier: 'flex', region: 'eu' }], 'either'],
  [[{ service_tier: 'flex' }, { model: 'other' }], 'either'],
])('beside an estimate of %j the true cost is %s', ([calls, way]) => {
  const prices = new PriceList({ m: base })
  const records = calls
    .map((facts) => call(1000, 0, facts))
    .map((record) => ({ ...record, ...prices.estimate(record) }))
  expect(totalsOf(records).true_cost).toBe(way)
})

test.for([
  ['eu.api.openai.com', '/v1/responses', undefined, 'openai', 'eu'],
  ['api.openai.com:443', '/v1/responses', undefined, 'openai', undefined],
  ['shop.openai.azure.com', '/openai/v1/responses', undefined, 'azure', undefined],
  [
    'proxy.internal',
    '/v1/projects/p/locations/us-east5/publishers/anthropic/models/m:rawPredict',
    'm',
    'vertex',
    'us-east5',
  ],
  [
    'aiplatform.googleapis.com',
    '/v1/projects/p/locations/global/publishers/google/models/m:x',
    'm',
    'vertex',
    undefined,
  ],
  ['proxy.internal', '/model/eu.anthropic.m/converse', 'eu.anthropic.m', 'bedrock', 'eu'],
  ['proxy.internal', '/model/global.anthropic.m/converse', 'global.anthropic.m', 'bedrock', undefined],
  [
    'bedrock-runtime.ap-northeast-1.amazonaws.com',
    '/model/deepseek.m/converse',
    'deepseek.m',
    'bedrock',
    'ap-northeast-1',
  ],
  ['bedrock-runtime.us-east-1.amazonaws.com', '/model/deepseek.m/converse', 'deepseek.m', 'bedrock', undefined],
  ['shop.cognitiveservices.azure.com', '/openai/v1/responses', undefined, 'azure', undefined],
  ['proxy.internal', '/v1/messages', undefined, undefined, undefined],
])('the vendor and the region of %s%s', ([host, path, model, vendor, region]) => {
  expect(billingOf(host, path, model)).toEqual({ vendor, region })
})

test.for([
  ['bedrock-mantle.us-east-1.api.aws', 'anthropic.claude-m', 'us-east-1'],
  ['bedrock-runtime.us-east-1.amazonaws.com', 'us.openai.m', 'us'],
  ['bedrock-runtime.eu-west-1.amazonaws.com', 'global.openai.m', undefined],
])('at %s the region also follows from a model that only the body names: %s', ([host, model, region]) => {
  const { root } = startTest(newMeter())
  answer(request(root, { host, body: { model } }), used(1, 1))
  expect(callsIn(root).map((record) => record.region)).toEqual([region])
})

test.for(['eu.acme.m', 'bedrock/eu.acme.m', 'bedrock:eu.acme.m'])(
  'the entry %s has the rates of its region',
  (name) => {
    const record = call(1000, 0, { model: 'bedrock/eu.acme.m', vendor: 'bedrock', region: 'eu' })
    expect(new PriceList({ [name]: { ...base, regional: 1.1 } }).estimate(record).estimated_cost_usd).toBe(0.001)
  },
)

test('tiers are read in any letter case, and per_tokens converts their rates but not their factors', () => {
  const text =
    'per_tokens = 1000\n[models.m]\ninput = 1\noutput = 1\nRegional = 1.1\nTiers = { Flex = 0.5, priority = { Input = 2, output = 3 } }'
  expect(parsePrices(text, 'p').m).toMatchObject({
    regional: 1.1,
    tiers: { flex: 0.5, priority: { input: 2000, output: 3000 } },
  })
})

test.for([
  ['tiers = { flex = "50%" }', 'models.m.tiers.flex must be a factor without quotes'],
  ['tiers = { flex = { input = 1 } }', 'models.m.tiers.flex.output is missing'],
  ['tier = { flex = 0.5 }', '"tiers"'],
  ['regional = true', 'models.m.regional must be a factor'],
])('%s is refused', ([field, message]) => {
  expect(() => parsePrices(`[models]\nm = { input = 1, output = 1, ${field} }`, 'p')).toThrow(message)
})

test('per_tokens converts long_context, and leaves its threshold alone', () => {
  const text =
    'per_tokens = 1000\n[models.m]\ninput = 1\noutput = 1\nlong_context = { threshold = 5, input = 2, output = 3 }'
  expect(parsePrices(text, 'p').m.long_context).toEqual({ threshold: 5, input: 2000, output: 3000 })
})

const book = (outputs, more = {}) =>
  JSON.stringify({ ...more, ...Object.fromEntries(outputs.map((output, at) => [`m${at}`, { input: 0.02, output }])) })

test.for([[[0.1]], [[0]], [[0.04, 10]], [[0, 0, 0.08, 2, 15]]])(
  'output rates of %j pass for per million',
  ([outputs]) => {
    expect(parsePrices(book(outputs), 'p').m0.output).toBe(outputs[0])
  },
)

test.for([[[0.075]], [[0.015, 0.6]], [[0, 0, 0, 0.002, 0.015, 0.6]], [[0.000015]]])(
  'output rates of %j need per_tokens',
  ([outputs]) => {
    expect(() => parsePrices(book(outputs), 'p')).toThrow(
      /^p: its typical output rate is .* per thousand .*"per_tokens": 1000/,
    )
    expect(parsePrices(book(outputs, { per_tokens: 1e6 }), 'p').m0.output).toBe(outputs[0])
  },
)

test.for([0.08, 0.02])('an output rate of %d that is imported beside the starter’s loads', (output) => {
  const line = `m = { input = 0.02, output = ${output}, vendor = "groq" }`
  const text = withLines('[models]\nstarter-model = { input = 2, output = 8 }', [line], 'p')
  expect(parsePrices(text, 'p').m.output).toBe(output)
})

test.for([
  ['starter-model = { input = 2, output = 8 }', 0.08],
  ['own = { input = 2, output = 8 }', 0.02],
])('beside %s, an output rate of %d that an earlier import wrote loads', ([other, output]) => {
  const comment = '# LiteLLM (litellm.json): groq/m at groq, imported 2027-01-05'
  const text = `[models]\n${comment}\n"m" = { input = 0.02, output = ${output}, vendor = "groq" }\n${other}\n`
  expect(parsePrices(text, 'p').m.output).toBe(output)
  expect(() => parsePrices(`${text}typed = { input = 0.0025, output = 0.01, vendor = "openai" }`, 'p')).toThrow(
    'per thousand',
  )
})

test('a file of cheap imports alone still loads once a model is typed in', () => {
  const imported = (name) => [
    `# LiteLLM (litellm.json): groq/${name} at groq, imported 2027-01-05`,
    `"${name}" = { input = 0.05, output = 0.08, vendor = "groq" }`,
  ]
  const text = withLines('[models]\n', ['a', 'b'].flatMap(imported), 'p')
  expect(parsePrices(`${text}own = { input = 1.25, output = 10 }\n`, 'p').a.output).toBe(0.08)
})

test('a small cost never prints as nothing', () => {
  expect([0.272669, 0.00004, 1e-9].map(dollars)).toEqual(['$0.2727', '$0.000040', '$0.0000000010'])
})

test.for([
  ['p.toml', '\uFEFF[models]\r\n"gpt-4.1" = { input = 1, output = 10.0 }\r\n'],
  ['p.toml', '[Models."gpt-4.1"]\nINPUT = 1.0 # note\n  Output=10\n'],
  ['p.toml', '[ models ]\n" gpt-4.1 " = { input = 1e0, output = 1_0 }'],
  ['p.JSON', '\uFEFF{\r\n "gpt-4.1 ": { "Input": 1, "output": 10 } }'],
])('%s as people save it gives the same rates: %$', ([name, text]) => {
  const path = join(folder(), name)
  writeFileSync(path, text)
  expect(loadPrices(path).rates).toEqual({ 'gpt-4.1': base })
})

test.for([
  ['[models]\nm = { output = 1 }', 'p: models.m.input is missing'],
  ['[models]\nm = { input = -1, output = 1 }', 'models.m.input must be a number without quotes, 0 or more, got -1'],
  ['[models]\nm = { input = "1", output = 1 }', 'without quotes, 0 or more, got "1"'],
  ['[models]\nm = { input = nan, output = 1 }', 'got NaN'],
  ['[models]\nm = { input = 1, ouput = 1 }', 'unknown key "ouput"; the nearest valid one is "output"'],
  ['[models]\nm = { input = 1, output = 1, cached_input = 1 }', 'the nearest valid one is "cache_read"'],
  ['[model]\nm = { input = 1, output = 1 }', 'the nearest valid one is "models"'],
  ['[models]\ngpt-4.1 = { input = 1, output = 1 }', 'needs quotes; write "gpt-4.1"'],
  ['[models]\nm = { input = 1,25, output = 1 }', '1,25 has a comma'],
  ['[models]\nm = { input = 1, output = 1 }\nM = { input = 2, output = 2 }', 'differ only by letter case'],
  ['{ "m": { "input": 1,25, "output": 1 } }', '1,25 has a comma'],
  ['{ "m": { "input": 1, "input": 2, "output": 1 } }', '"input" is given twice'],
  ['per_tokens =\u00a01000', 'no-break space'],
  ['per_tokens = 1000\r[models]\r', 'lone carriage return'],
  ['per_tokens = 100', 'per_tokens must be 1, 1000 or 1000000, without quotes, got 100'],
  ['per_tokens = 1\n[models]\nper_tokens = 1000', 'per_tokens is given twice'],
  ['[models]\nembed = { input = 0.00002, output = 0 }', 'its typical input rate is $0.00002'],
  [
    '[models]\nstarter-model = { input = 2, output = 8 }\nm = { input = 0.015, output = 0.075 }',
    'output rate is $0.075',
  ],
  [
    '[models]\na = { input = 2, output = 8 }\nb = { input = 2, output = 8 }\nm = { input = 0.0025, output = 0.01 }',
    'output rate of "m" is $0.01',
  ],
  ['[models]\na = { input = 2, output = 8 }\nembed = { input = 2e-8, output = 0 }', 'input rate of "embed" is $2e-8'],
  ['[models]\nm = { input = 0.0025, output = 0.01, vendor = "openai" }', 'its typical output rate is $0.01'],
  [
    '[models]\nstarter-model = { input = 2, output = 8 }\nm = { input = 0.015, output = 0.075, vendor = "anthropic" }',
    'output rate is $0.075',
  ],
  [
    '[models]\na = { input = 2, output = 8 }\nm = { input = 0.0025, output = 0.01, vendor = "openai" }',
    'output rate of "m" is $0.01',
  ],
  ['{ "m": { "input": 1', 'invalid or cut short'],
  [`[models${'.a'.repeat(1_000_000)}]`, 'limit of 20'],
  [`a = ${'['.repeat(100_000)}`, 'p:1:'],
])('a bad price file is refused with its cause: %$', ([text, message]) => {
  expect(() => parsePrices(text, 'p')).toThrow(message)
})

test('a damaged price file gives valid rates or a message that names the file', () => {
  const clean = [
    '[models]\n"m" = { input = 1.5, output = 2 }\n[models.n]\ninput = 1\noutput = 2',
    '{"m":{"input":1.5,"output":2}}',
  ]
  const damage = fc.property(
    fc.constantFrom(...clean),
    fc.nat(70),
    fc.nat(3),
    fc.string({ maxLength: 3 }),
    (text, at, cut, added) => {
      let rates = {}
      try {
        rates = parsePrices(text.slice(0, at) + added + text.slice(at + cut), 'FILE')
      } catch (error) {
        expect(error.message).toMatch(/^FILE:.+$/)
      }
      for (const { input, output } of Object.values(rates)) expect(Math.min(input, output)).toBeGreaterThanOrEqual(0)
    },
  )
  fc.assert(damage, { seed: 1, numRuns: 3000 })
})

test('the nearest file upward is found, and read again only once it changes', () => {
  const root = folder()
  const path = join(root, 'a/pricing.toml')
  mkdirSync(join(root, 'a/b/c'), { recursive: true })
  for (const each of [path, join(root, 'pricing.toml')]) writeFileSync(each, '[models]\nm = { input = 1, output = 1 }')
  expect(findPriceFile(join(root, 'a/b/c'))).toBe(path)
  expect(loadPrices(path).rates).toBe(loadPrices(path).rates)
  writeFileSync(path, '[models]\nm = { input = 22, output = 1 }')
  expect(loadPrices(path).rates.m.input).toBe(22)
  expect(expandPath('~/p.toml')).toBe(join(homedir(), 'p.toml'))
})

test("where another vendor's entry has the name, the offered line has the vendor in its own", () => {
  const rates = { source: 'p', rates: { m: { ...base, vendor: 'openrouter' } } }
  const { warnings } = JSON.parse(saved([rawTest('a', [execution([call(1, 1, { vendor: 'openai' })])])], {}, rates))
  expect(warnings[0].message).toMatch(/^m has no price from openai\..*\n"openai:m" = \{ input = \?, output = \? \}$/)
})
