import { describe, expect, test } from 'vitest'
import { compare, THREE_PRICES } from '../support/compare.js'
import { projectOf, succeeded } from '../support/project.js'
import { vendor } from '../support/vendor.js'

const tokens = { input: 100, output: 10, cache_read: 0, cache_write: 0 }
const smallIsWrong = ({ model }) => (model === 'small' ? { text: 'wrong' } : {})
const BEHIND = ['is 1.00 behind "large" in success rate on the 4 cases that MODEL reaches']

async function suite(WAY, script) {
  const server = await vendor((call) => ({ tokens, text: 'right', ...script(call) }))
  const app = projectOf('compare/narrow-variables.js', { ...server.env, WAY }, { 'pricing.toml': THREE_PRICES })
  const run = (values, ...flags) => compare(app, '--env', `MODEL=${values}`, ...flags)
  async function runApart(values) {
    for (const side of values.split(',')) {
      await run(values, '--side', side)
      app.write({ [`${side}.json`]: JSON.stringify(app.evidence()) })
    }
  }
  async function merge(output, ...inputs) {
    succeeded(await app.cli('merge', ...inputs.map((name) => `${name}.json`), '--output', `${output}.json`))
    return app.evidence(`${output}.json`).tests[0]
  }
  return { server, run, runApart, merge }
}

test('a variable reaches a test that it fails before its last call', async () => {
  const { run } = await suite('pipeline', ({ body }) => (/no policy/.test(JSON.stringify(body)) ? { text: 'no' } : {}))
  expect((await run('large,small')).test.comparison.sides.small.failed_gates).toEqual(BEHIND)
})

test('a variable reaches a test whose request is rejected, in a merge too', async () => {
  const { run, runApart, merge } = await suite('first call', ({ model }) => (model === 'small' ? { status: 404 } : {}))
  const whole = await run('large,small')
  expect(whole.test.comparison.sides.small.failed_gates).toEqual(BEHIND)
  expect(whole.output).not.toContain('the very same requests')

  await runApart('large,small')
  expect((await merge('all', 'large', 'small')).comparison.sides.small.failed_gates).toEqual(BEHIND)
})

describe('a merge of single sides', () => {
  test('takes a prompt that is some tokens longer for the same', async () => {
    const { runApart, merge } = await suite('later turn', ({ id, body }) => ({
      tokens: { ...tokens, input: /question \d"/.test(JSON.stringify(body)) ? 100 + (id % 7) : 100 },
    }))
    await runApart('large,small')
    expect((await merge('all', 'large', 'small')).experiment.reach.MODEL.met).toEqual([])
  })

  test('sees what a side reaches that comes in a second merge', async () => {
    const { runApart, merge } = await suite('pipeline', ({ id, body }) => ({
      tokens: { ...tokens, input: id > 240 && /classify.*ticket [0-3]"/.test(JSON.stringify(body)) ? 500 : 100 },
    }))
    await runApart('large,tiny,small')
    expect((await merge('two', 'large', 'tiny')).experiment.reach.MODEL.met).toHaveLength(0)
    expect((await merge('all', 'two', 'small')).experiment.reach.MODEL.met).toHaveLength(4)
  })

  test('does not bet on a side whose checks failed', async () => {
    const { runApart, merge } = await suite('checks', smallIsWrong)
    await runApart('large,small')
    const { comparison, executions } = await merge('all', 'large', 'small')
    expect(executions.filter(({ missing }) => missing).map(({ side }) => side)).toEqual(Array(4).fill('small'))
    expect(comparison.best_bet.side).toBe('large')
  })

  test('counts the passes before a check that fails on every side', async () => {
    const { runApart, merge } = await suite('checks', () => ({ text: 'wrong' }))
    await runApart('large,small,tiny')
    const missingIn = ({ executions }) => executions.filter(({ missing }) => missing).length
    expect(missingIn(await merge('two', 'large', 'small'))).toBe(80)
    expect(missingIn(await merge('all', 'two', 'tiny'))).toBe(0)
  })

  test('takes a few more tokens in every prompt for a wide change, however long the prompts are', async () => {
    const { runApart, merge } = await suite('pipeline', ({ id, body }) => ({
      tokens: { ...tokens, input: (/ticket [0-3]"/.test(JSON.stringify(body)) ? 400 : 2000) + (id > 120 ? 20 : 0) },
    }))
    await runApart('large,small')
    expect((await merge('all', 'large', 'small')).experiment.reach.MODEL.left).toEqual([])
  })
})

test('a variable does not reach a test that an outage cuts short under one prompt', async () => {
  const isHit = ({ id, body }) => id > 80 && /page 2 of 7"/.test(JSON.stringify(body))
  const { run } = await suite('pages', (call) => (isHit(call) ? { status: 503 } : {}))
  const { experiment, executions } = (await run('large,small')).test
  expect(executions.filter(({ missing }) => missing)).toHaveLength(1)
  expect(experiment.reach.MODEL.met).toEqual([])
})

describe('a search', () => {
  test('ends early if the sides differ clearly, though only in later turns', async () => {
    const { run, server } = await suite('later turn', smallIsWrong)
    const { comparison } = succeeded(await run('large,small,tiny', '--stop-early')).test
    expect(comparison.best_bet.side).toBe('tiny')
    expect(server.bill.filter(({ model }) => model === 'small').length).toBeLessThan(50)
  })

  test('owes a narrow change no repetition', async () => {
    const { run, server } = await suite('first call', () => ({}))
    succeeded(await run('large,small,tiny', '--stop-early', '--repeat', '5'))
    expect(server.bill.filter(({ model }) => model === 'large').length).toBeLessThan(4 * 3)
  })
})
