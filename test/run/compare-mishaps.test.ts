import { describe, expect, test } from 'vitest'
import { compare, executionsOf, THREE_PRICES } from '../support/compare.js'
import { projectOf, succeeded } from '../support/project.js'
import { vendor } from '../support/vendor.js'

const promptOf = ({ body }) => body.messages[0].content

async function suiteWith(name, script, env = {}) {
  const server = await vendor((call) => ({ text: 'right', ...script(call) }))
  const app = projectOf(`compare/${name}.js`, { ...server.env, ...env }, { 'pricing.toml': THREE_PRICES })
  return { server, run: (...flags) => compare(app, '--swap', 'large=small', ...flags) }
}

const endingsOf = ({ test }, side) => executionsOf(test, side).map((each) => each.missing ?? each.classification)

describe('where the app swallows errors', () => {
  const rejects = (status, models) => (call) =>
    models.includes(call.model) && /case [2-7]/.test(promptOf(call)) ? { status } : {}

  test('a pass after an outage is missing, unless the test staged it', async () => {
    const { run } = await suiteWith('swallows-errors', rejects(503, ['small']))
    const ran = await run()
    expect(endingsOf(ran, 'large')).toEqual(Array(9).fill('passed'))
    expect(endingsOf(ran, 'small').sort()).toEqual([...Array(3).fill('passed'), ...Array(6).fill('vendor')])
    expect(ran.test.comparison.against_baseline.small.cheaper).toBeNull()
    expect(ran.test.comparison.best_bet.side).toBe('large')
  })

  test.for(['', 'tiny'])(
    'a side whose model rejects its requests has no cost, with the fallback "%s"',
    async (FALLBACK) => {
      const { run } = await suiteWith('swallows-errors', rejects(400, ['small']), { FALLBACK })
      const { sides, best_bet } = (await run()).test.comparison
      expect(sides.small.cost_doubt).toContain('6 of its passes went without an answer (400 from small)')
      expect(best_bet.side).toBe('large')
    },
  )

  test.for([400, 401])('requests that every model rejects with %i put no cost in doubt', async (status) => {
    const { run } = await suiteWith('swallows-errors', rejects(status, ['small', 'large']))
    const { sides, best_bet } = (await run()).test.comparison
    expect([sides.small.cost_doubt, best_bet.side]).toEqual([null, 'small'])
  })
})

describe('where most tests ask for a model that is not swapped', () => {
  const sameUsage = () => ({ tokens: { input: 100, output: 10, cache_read: 0, cache_write: 0 } })
  const smallIsWrong = (call) => {
    const isWrong = call.model === 'small' || promptOf(call) === 'grade wrong'
    return { ...sameUsage(), text: isWrong ? 'wrong' : 'right' }
  }

  test('they do not outweigh those that the new model breaks, among them one that reads its answer', async () => {
    const { run, server } = await suiteWith('mostly-another-model', smallIsWrong)
    const { test, evidence, stdout } = succeeded(await run())
    expect(test.comparison).toMatchObject({ cases: 4, untouched_tests: 80, best_bet: { side: 'large' } })
    expect(test.comparison.sides.small).toMatchObject({ passed: 0, failed: 4 })
    expect(evidence.totals.calls).toBe(server.bill.length)
    expect(stdout).toContain('left out: 80 tests that asked for no model that is swapped')
  })

  test('they prove nothing of a model that passed its few tests', async () => {
    const { run } = await suiteWith('mostly-another-model', () => ({}))
    expect((await run()).test.comparison).toMatchObject({ cases: 3, recommended: null })
  })

  test('one that fails only under the swap counts', async () => {
    const { run } = await suiteWith('mostly-another-model', smallIsWrong, { COMPARED: '1', OTHERS: '2' })
    expect((await run()).test.comparison.sides.small).toMatchObject({ passed: 0, failed: 5 })
  })

  test('one that scores an earlier answer counts', async () => {
    const { run } = await suiteWith('mostly-another-model', smallIsWrong, { SCORED: '1', OTHERS: '2' })
    expect((await run()).test.comparison.sides.small.scores.quality.mean).toBe(0)
  })

  test.for([
    ['their prompts differ by a date', { DATED: '1' }, smallIsWrong],
    [
      'they are flaky',
      {},
      (call) => (call.id % 7 === 0 && /question/.test(promptOf(call)) ? { text: 'wrong' } : smallIsWrong(call)),
    ],
  ])('they stay out if %s', async ([, env, script]) => {
    const { run } = await suiteWith('mostly-another-model', script, env)
    expect((await run()).test.comparison.cases).toBe(4)
  })

  test.for([[[]], [['--stop-early']]])('in a grid, a swap that breaks its few cases is no choice %j', async (flags) => {
    const { run } = await suiteWith('mostly-another-model', smallIsWrong, { OTHERS: '200' })
    const { comparison } = succeeded(await run('--env', 'X=1,2', ...flags)).test
    const chosen = [comparison.recommended, comparison.best_bet.side]
    expect(chosen.filter((side) => side?.includes('small'))).toEqual([])
    expect(comparison.sides['large=small, X=1'].failed_gates.join()).toMatch(/cases that large reaches/)
  })

  test('in a grid, they prove nothing of a swap that passed its few cases', async () => {
    const { run } = await suiteWith('mostly-another-model', sameUsage, { OTHERS: '120' })
    const { comparison } = succeeded(await run('--env', 'X=1,2')).test
    expect([comparison.recommended, comparison.best_bet.side]).toEqual(['large=large, X=1', 'large=small, X=1'])
    expect(comparison.reason).toContain('is not shown to be within the margin on the 3 cases that large reaches')
  })

  test('in a grid, a swap is proved by enough cases of its own', async () => {
    const { run } = await suiteWith('mostly-another-model', sameUsage, { SWAPPED: '90', OTHERS: '100' })
    expect(succeeded(await run('--env', 'X=1,2')).test.comparison.recommended).toBe('large=small, X=1')
  })

  const readByFew = async (env = {}) => {
    const server = await vendor((call) =>
      /^(talk|judge)/.test(promptOf(call)) ? { ...sameUsage(), text: `${call.id}` } : smallIsWrong(call),
    )
    return projectOf('compare/variable-for-few.js', { ...server.env, ...env }, { 'pricing.toml': THREE_PRICES })
  }
  const BEHIND = ['is 1.00 behind "large" in success rate on the 3 cases that MODEL reaches']

  test.for(['large,small', 'small,large'])('a variable is held to the tests that read it: %s', async (values) => {
    const { comparison } = succeeded(await compare(await readByFew(), '--env', `MODEL=${values}`)).test
    expect(comparison.sides.small.failed_gates).toEqual(BEHIND)
    expect(comparison.best_bet.side).toBe('large')
    expect(comparison.recommended).not.toBe('small')
  })

  async function mergeOfParts(flag, parts) {
    const app = await readByFew()
    for (const part of parts) {
      await compare(app, '--env', 'MODEL=large,small', flag, part)
      app.write({ [`${part}.json`]: JSON.stringify(app.evidence()) })
    }
    succeeded(await app.cli('merge', ...parts.map((part) => `${part}.json`), '--output', 'all.json'))
    return app.evidence('all.json').tests[0].comparison
  }

  test('and so is a merge of runs that each had some of the tests', async () => {
    expect((await mergeOfParts('-t', ['refund', 'talk'])).sides.small.failed_gates).toEqual(BEHIND)
  })

  test('and a merge of runs that each had one side', async () => {
    const { sides, best_bet } = await mergeOfParts('--side', ['large', 'small'])
    expect([sides.small.failed_gates, best_bet.side]).toEqual([BEHIND, 'large'])
  })

  const searchAmongThree = async (isWrong, env) => {
    const server = await vendor((call) => ({ ...sameUsage(), text: isWrong(call) ? 'wrong' : 'right' }))
    const app = projectOf('compare/narrow-under-search.js', { ...server.env, ...env }, { 'pricing.toml': THREE_PRICES })
    const search = async (...flags) =>
      succeeded(await compare(app, '--env', 'MODEL=large,small,tiny', '--stop-early', ...flags)).test
    return { server, search }
  }

  test('a search does not end before it has tried a variable on its few cases, and replays so', async () => {
    const { search, server } = await searchAmongThree(
      (call) => call.model === 'tiny' && /refund [01]/.test(promptOf(call)),
    )
    for (const mode of ['record', 'replay']) {
      const { sides, best_bet } = (await search('--mode', mode)).comparison
      expect(sides.tiny.failed_gates).toEqual([
        'is 0.33 behind "large" in success rate on the 6 cases that MODEL reaches',
      ])
      expect(best_bet.side).toBe('small')
    }
    expect(server.bill).toHaveLength(600)
  })

  test.for([80, 200])('it still ends early if the variable reaches %i tests of 200', async (REFUNDS) => {
    const { search, server } = await searchAmongThree(() => false, { REFUNDS: `${REFUNDS}` })
    expect((await search()).comparison.best_bet.side).toBe('tiny')
    expect(server.bill.length).toBeLessThan(500)
  })

  test('a search goes by the others', async () => {
    const { run } = await suiteWith('mostly-another-model', smallIsWrong, { SWAPPED: '20' })
    const { comparison } = succeeded(await run('--stop-early')).test
    expect([comparison.best_bet.side, comparison.sides.small.passed]).toEqual(['large', 0])
  })

  test('they are cases if a variable differs too', async () => {
    const { run } = await suiteWith('mostly-another-model', () => ({}), { OTHERS: '2' })
    expect((await run('--env', 'X=1,2')).test.comparison.cases).toBe(6)
  })
})

describe('under Vitest’s retry', () => {
  /** "small" gets its first try at each of three cases wrong. */
  function wrongAtFirst(mishap) {
    const tried = new Set()
    return (call) => {
      if (call.model !== 'small' || !/[012]/.test(promptOf(call)) || tried.has(promptOf(call))) return {}
      tried.add(promptOf(call))
      return mishap
    }
  }

  test('a wrong answer gets no second try, so it counts in full, live and in replay', async () => {
    const { run, server } = await suiteWith('retried', wrongAtFirst({ text: 'wrong' }))
    for (const mode of ['record', 'replay']) {
      expect(succeeded(await run('--mode', mode)).test.comparison.sides.small.success_rate).toBe(0.5)
    }
    expect(server.bill).toHaveLength(12)
  })

  test('an outage does get one', async () => {
    const { run } = await suiteWith('retried', wrongAtFirst({ status: 503 }))
    expect(succeeded(await run()).test.comparison.sides.small).toMatchObject({ passed: 6, success_rate: 1 })
  })
})

test('tests that send the same requests are repetitions of one case', async () => {
  const { run } = await suiteWith('retried', () => ({}), { DISTINCT: '2' })
  const { test, stdout } = succeeded(await run())
  expect(test.comparison.coverage).toEqual({ planned: 2, run: 2 })
  expect(stdout).toContain('so 6 count as 2')
})
