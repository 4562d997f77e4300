import { execFileSync } from 'node:child_process'
import { describe, expect, test } from 'vitest'
import { shuffled } from '../../src/stats/schedule.js'
import { named, project, projectOf, shared, suite, until } from '../support/project.js'
import { RECORD, REPLAY } from '../support/recordings.js'
import { runSuite } from '../support/run-suite.js'
import { vendor } from '../support/vendor.js'

const missingOf = ({ executions }) => executions.flatMap(({ missing }) => missing ?? [])

describe('an experiment with bad luck', () => {
  const lateCases = shuffled(Array.from({ length: 200 }, (_, id) => String(id))).slice(-20)
  const run = shared(() => runSuite('mishaps/rows.js', { env: { LATE_CASES: JSON.stringify(lateCases) } }))
  const result = async (name) => named((await run()).evidence, name)

  test.for([
    ['is within the margin on every score', 'two scores', 'dear'],
    ['wins where lower is better', 'hallucination', 'dear'],
    ['is clearly the best', 'a clear winner', 'cheap'],
  ])('recommends the side that %s', async ([, name, side]) => {
    expect(await result(name)).toMatchObject({ outcome: 'passed', comparison: { recommended: side } })
  })

  test.for(['an unseen disaster in 5 cases', 'an unseen disaster in 10 cases', 'two cases'])(
    'recommends no side on too few cases: %s',
    async (name) => expect((await result(name)).comparison.recommended).toBeNull(),
  )

  test.for([
    ['hard cases get a 504', 45],
    ['a mean that rises', 12],
  ])('is inconclusive, and so red, if a gate hangs on what is missing: %s', async ([name, lost]) => {
    const found = await result(name)
    expect([found.outcome, missingOf(found)]).toEqual(['failed', Array(lost).fill('vendor')])
    expect(Object.values(found.comparison.sides).at(-1).failed_gates.join()).toContain('is inconclusive')
    expect(found.comparison.recommended).toBeNull()
  })

  test.for([
    ['no credit', 'account'],
    ['a judge that throws', 'judge'],
  ])('holds nothing against the side that met %s', async ([name, cause]) => {
    const found = await result(name)
    expect(missingOf(found)).toEqual(Array(10).fill(cause))
    expect(found.comparison.sides.cheap.scores.quality.mean).toBeGreaterThan(0.79)
    expect(found.comparison.against_baseline.cheap.better).toBeNull()
  })

  test('holds an assertion inside a judge against the side', async () => {
    const found = await result('a judge that asserts')
    expect([missingOf(found), found.comparison.sides.cheap.failed]).toEqual([[], 4])
  })

  test('rounds a score that has just passed 0 or 1', async () => {
    const { outcome, comparison } = await result('rounding')
    expect([outcome, ...Object.values(comparison.sides).map(({ scores }) => scores.similar.mean)]).toEqual([
      'passed',
      1,
      0,
    ])
  })

  test('fails on any other bad score, and counts it against no side', async () => {
    const { outcome, comparison } = await result('a bad score')
    expect([outcome, comparison.sides.dear.failed]).toEqual(['failed', 0])
    expect(comparison.sides.dear.scores.quality.mean).toBeCloseTo(0.8)
    expect((await run()).output).toMatch(
      /bad score in 1 execution, which counts against no side: .*got NaN for "quality"/,
    )
  })

  test('fails on a name that is scored twice', async () => {
    expect((await result('scored twice')).outcome).toBe('failed')
    expect((await run()).output).toContain('"quality" was scored twice in one execution')
  })

  test.for(['copies in an object', 'copies in a list'])('counts three questions as three cases: %s', async (name) => {
    const { pairs, better } = (await result(name)).comparison.against_baseline.cheap
    expect([pairs.compared, better]).toEqual([3, null])
  })

  test('keeps apart items that differ only in their id, if they lead to different requests', async () => {
    const { pairs, better } = (await result('tasks that are looked up by id')).comparison.against_baseline.cheap
    expect([pairs.compared, better]).toEqual([30, 'dear'])
  })

  test('runs the winner on until its gates are settled', async () => {
    const { outcome, comparison } = await result('a winner that fails later')
    expect([outcome, comparison.sides.cheap.failed_gates.join()]).toEqual([
      'failed',
      expect.stringContaining('minPassRate'),
    ])
  })

  test('says what was thrown, and blames nobody', async () => {
    const { app } = await run()
    const { stdout } = await app.cli('show', 'errors')
    expect(stdout).toMatch(/rejected: 1 × threw Error.*\n.*the vendor rejected a request with status 400/)
    expect(stdout).toContain('garbled: 1 × threw SyntaxError')
    expect(stdout + (await run()).output).not.toContain('bug in the test')
  })
})

test('models that share a cache of answers pass no gate, even with a retry', async () => {
  const { evidence, output } = await projectOf('mishaps/cached-answers.js', (await vendor()).env).run(['--retry=1'])
  expect(named(evidence, 'cached')).toMatchObject({
    outcome: 'failed',
    comparison: { recommended: null, best_bet: null },
  })
  expect(['shared on purpose', 'a cache each'].map((name) => named(evidence, name).outcome)).toEqual([
    'passed',
    'passed',
  ])
  expect(output).toContain('the gates cannot be checked, since "')
})

describe('200 cases from easy to hard', () => {
  const SUITE = 'mishaps/easy-to-hard.js'
  const script = ({ body }) => ({
    tokens: { input: body.messages[0].content.length, output: 1, cache_write: 0, cache_read: 0 },
  })

  function expectNoVerdict({ code, stdout }, { tests: [found] }) {
    const { recommended, coverage } = found.comparison
    expect([code === 0, found.outcome, found.experiment.ended, recommended]).toEqual([
      false,
      'failed',
      'interrupted',
      null,
    ])
    expect(coverage.run).toSatisfy((run) => run > 5 && run < 200)
    expect(stdout).toContain(`${coverage.run} of 200 cases`)
    expect(found.executions.filter((each) => each.case >= 100).length).toBeGreaterThan(found.executions.length / 4)
  }

  test('give no verdict if the cap stops them', async () => {
    const run = await runSuite(SUITE, { script, env: { QUICKSTARTED_MAX_RUN_TOKENS: '26000' } })
    expectNoVerdict(run, run.evidence)
  })

  test('give none after Ctrl-C', async () => {
    const server = await vendor((call) => ({ ...script(call), hang: call.id > 104 }))
    const app = projectOf(SUITE, server.env)
    const running = app.start(['run', '--reporter=quickstarted'])
    await until(() => server.bill.length > 104)
    running.child.kill('SIGINT')
    expectNoVerdict(await running.done, app.evidence())
  })

  test('give none on a full disk', async () => {
    const server = await vendor((call) => {
      // From here on no file of the worker can grow, while the main process can still save the evidence.
      if (call.id === 104) execFileSync('prlimit', [`--pid=${app.read('worker.pid')}`, '--fsize=1'])
      return script(call)
    })
    const app = project({ 'a.test.js': suite(SUITE) }, server.env)
    const run = await app.run()
    expectNoVerdict(run, run.evidence)
    expect(run.output).toContain('the journal cannot be written')
  })
})

describe('in replay', () => {
  const run = shared(async () => {
    const { app, evidence } = await runSuite('mishaps/fails-its-gate.js', { env: RECORD })
    return { live: evidence, replayed: (await app.run(['--retry=2'], { ...REPLAY, CASES: '2' })).evidence }
  })

  test('the answers of a retry count once', async () => {
    const { live, replayed } = await run()
    const pValue = (evidence) => named(evidence, 'a').comparison.against_baseline.shaky.p_value
    expect(pValue(live)).toBeGreaterThan(0.05)
    expect(pValue(replayed)).toBe(pValue(live))
  })

  test('a case without a recording is missing', async () => {
    const found = named((await run()).replayed, 'b')
    expect([found.outcome, missingOf(found)]).toEqual(['failed', ['recording']])
  })
})

test('merge refuses one experiment from two commits', async () => {
  const app = projectOf('ab-cases/selectable.js', (await vendor()).env)
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=a', '-c', 'user.email=a@example.invalid', ...args], { cwd: app.root })
  git('init', '-q')
  for (const name of ['0', '1']) {
    git('commit', '-q', '--allow-empty', '-m', name)
    app.write({ [`${name}.json`]: (await app.cli('run', '--json', '--case', name)).stdout })
  }
  const { code, stderr } = await app.cli('merge', '0.json', '1.json')
  expect([code, stderr]).toEqual([2, expect.stringContaining('commit')])
})
