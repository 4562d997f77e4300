import { expect, test } from 'vitest'
import { cachingVendor } from '../support/caching-vendor.js'
import { named, project, succeeded, suite } from '../support/project.js'
import { seeded } from '../support/random.js'

// Each finding's advice is followed, and the agent runs again against a vendor with a tokenizer and a cache of its own.

async function run(agents) {
  const files = {
    'texts.js': suite('texts.js'),
    'wasteful-agent.js': suite('wasteful-agent.js'),
    'clock.cjs': suite('findings/clock.cjs'),
    'a.test.js': suite('findings/random-causes.js'),
    'agents.json': JSON.stringify(agents),
  }
  const app = project(files, (await cachingVendor()).env)
  const { evidence } = succeeded(
    await app.run(['--testTimeout=0'], { NODE_OPTIONS: `--require ${app.path('clock.cjs')}` }),
  )
  return agents.map((agent) => {
    const { id, totals } = named(evidence, agent.name)
    return { agent, cost: totals.estimated_cost_usd, findings: evidence.findings.filter(({ test }) => test === id) }
  })
}

const ADVICE = {
  time: 'Move what varies',
  order: 'Sort them',
  edits: 'Only append',
  wait: 'Shorten the wait',
  unused: 'Remove the definitions',
  unmarked: 'Put a cache marker',
  automatic: 'Put a cache marker',
}

function following(agent, { message }) {
  const causes = agent.causes.filter((cause) => !message.includes(ADVICE[cause]))
  return { ...agent, causes: message.includes('short note') ? [...causes, 'noted'] : causes }
}

/** Every promise beside what following its advice saved. */
async function promisesTo(agents) {
  const before = await run(agents)
  const promises = []
  for (let rank = 0; before.some(({ findings }) => findings[rank]); rank++) {
    const advised = before.filter(({ findings }) => findings[rank])
    const after = await run(advised.map(({ agent, findings }) => following(agent, findings[rank])))
    for (const [at, { agent, cost, findings }] of advised.entries()) {
      const { code, message, saving_usd } = findings[rank]
      promises.push({ agent, code, message, promised: saving_usd, saved: cost - after[at].cost })
    }
  }
  return promises
}

const isKept = ({ promised, saved }) => Math.abs(promised / saved - 1) <= 0.2

function randomAgents(count, seed) {
  const random = seeded(seed)
  const between = (least, most) => Math.round(least * (most / least) ** random())
  return Array.from({ length: count }, (_, at) => {
    const client = at % 2 ? 'anthropic' : 'openai'
    const markers = client === 'anthropic' ? ['unmarked', 'automatic', [], []][Math.floor(random() * 4)] : []
    const causes = ['time', 'order', 'edits', 'wait', 'unused'].filter(() => random() < 0.25).concat(markers)
    const sizes = { systemSize: between(100, 5000), toolSize: between(30, 400), unusedSize: between(300, 2000) }
    const results = { resultSize: between(20, 600), firstResultSize: random() < 0.25 ? between(2000, 8000) : 100 }
    return { name: `agent ${at}`, client, causes, turns: between(2, 8), ...sizes, ...results }
  })
}

test('over random causes of waste, no advice raises the bill, and 95% of promises are within a fifth', async () => {
  const promises = await promisesTo(
    randomAgents(40 * Number(process.env.SIMULATIONS ?? 1), Number(process.env.SEED ?? 1)),
  )
  const broken = promises.filter((promise) => !isKept(promise))
  if (process.env.SIMULATIONS) console.log(promises.length, 'promises; broken:', JSON.stringify(broken))
  expect(promises.length).toBeGreaterThan(30)
  expect(promises.filter(({ saved }) => saved <= 0)).toEqual([])
  expect(broken.length / promises.length).toBeLessThanOrEqual(0.05)
}, 900_000)

const SMALL = { turns: 6, resultSize: 10, firstResultSize: 10, toolSize: 30 }

test('a tool whose removal takes the prefix under the minimum is not advised against', async () => {
  const agent = { ...SMALL, name: 'a', client: 'openai', causes: ['unused'], systemSize: 650, unusedSize: 500 }
  const [[before], [after]] = [await run([agent]), await run([{ ...agent, causes: [] }])]
  expect(after.cost).toBeGreaterThan(before.cost)
  expect(before.findings).toEqual([])
})

test.for(['1', '3'])(
  'a shared document is advised a marker until it has one, with each question asked %s times',
  async (TIMES) => {
    const ask = async (MARKED) => {
      const files = { 'texts.js': suite('texts.js'), 'a.test.js': suite('findings/shared-document.js') }
      return succeeded(await project(files, (await cachingVendor()).env).run([], { MARKED, TIMES })).evidence
    }
    for (const place of ['system', 'request', 'nowhere']) {
      const [{ findings, totals }, marked] = [await ask(place), await ask(`${place}, document`)]
      expect(marked.findings).toEqual([])
      expect([...new Set(findings.map(({ code }) => code))]).toEqual(['cache_not_requested'])
      const promised = findings.reduce((sum, { saving_usd }) => sum + saving_usd, 0)
      expect(promised / (totals.estimated_cost_usd - marked.totals.estimated_cost_usd), place).toBeCloseTo(1, 1)
    }
  },
)

test.for([
  ['a document of a few tests', (at) => (at < 4 ? ['shared'] : [])],
  ['a document of most, beside long prompts of their own', (at) => (at < 7 ? ['shared'] : [`own ${at}`])],
  ['a document for every two tests', (at) => [`shared ${at % 5}`]],
  ['documents at two depths', (at) => (at < 7 ? ['label', 'shared a'] : ['shared b'])],
  ['a label that also follows text of their own', (at) => ['label', `own ${at}`, 'label']],
])('the promise for markers holds with %s', async ([, blocksOf]) => {
  const prompts = Array.from({ length: 10 }, (_, at) => blocksOf(at))
  const ask = async (MARKED) => {
    const files = { 'texts.js': suite('texts.js'), 'a.test.js': suite('findings/documents.js') }
    const app = project(files, (await cachingVendor()).env)
    return succeeded(await app.run([], { MARKED, PROMPTS: JSON.stringify(prompts) })).evidence
  }
  const marked = await ask('system, shared')
  expect(marked.findings).toEqual([])
  for (const place of prompts.join().includes('shared') ? ['system', 'nowhere'] : ['nowhere']) {
    const { findings, totals } = await ask(place)
    const promised = findings.reduce((sum, { saving_usd }) => sum + saving_usd, 0)
    expect(promised / (totals.estimated_cost_usd - marked.totals.estimated_cost_usd), place).toBeCloseTo(1, 1)
  }
})

test("with Anthropic's top-level cache_control, calls that only share a system prompt are told to mark it", async () => {
  const ask = async (FIXED) => {
    const files = { 'texts.js': suite('texts.js'), 'wasteful-agent.js': suite('wasteful-agent.js') }
    const app = project({ ...files, 'a.test.js': suite('findings/top-level-marker.js') }, (await cachingVendor()).env)
    return succeeded(await app.run([], { FIXED })).evidence
  }
  const [planted, moved, marked] = [await ask(''), await ask('time'), await ask('time marker')]
  const cost = ({ totals }) => totals.estimated_cost_usd
  expect(planted.findings).toMatchObject([
    { code: 'cache_system', message: expect.stringMatching(/Move what varies.*Put a cache marker/) },
  ])
  expect(moved.findings).toMatchObject([
    { code: 'cache_not_requested', message: expect.stringContaining('system prompt') },
  ])
  for (const each of [planted, moved]) {
    expect(each.findings[0].saving_usd / (cost(each) - cost(marked))).toBeCloseTo(1, 1)
  }
  expect(marked.findings).toEqual([])
})
