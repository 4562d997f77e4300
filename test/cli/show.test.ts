import { renameSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { call, execution, rawTest } from '../support/evidence.js'
import { abTest, dataset } from '../support/experiment.js'
import { project, projectOf, shared, succeeded } from '../support/project.js'
import { filesWithAnswers, LOSSES, supportExperiment, twoScores } from '../support/saved-answers.js'
import { vendor } from '../support/vendor.js'

const cheapTests = Array.from({ length: 300 }, (_, n) => rawTest(`t${n}`, [execution([call(n)])]))
const support = shared(async () => project(filesWithAnswers([...cheapTests, supportExperiment()])))
const printed = async (app, ...args) => succeeded(await app.cli(...args)).stdout
const heightOf = (text) => text.split('\n').length

test('two commands find the dearest test and its worst case', async () => {
  const app = await support()
  const [, dearest] = /most expensive tests.*\n +(\S+)/.exec(await printed(app, 'show'))
  const [, worst] = /The worst cases of terse, worst first\n\n.*case "(.+)"/.exec(await printed(app, 'show', dearest))
  expect([dearest, worst]).toEqual(['support', `case ${LOSSES[0]}`])
})

test('--case gives the question and every side’s answer and reason, and needs no test', async () => {
  const text = await printed(await support(), 'show', '--case', 'case 7')
  expect(text).toMatch(/question:\n +\| Where is order 1007\?\n +terse: passed, \$0\.0010, 1\.2 s\n +answer:/)
  expect(text).toMatch(/quality 0\.800:\n +\| It leaves out the carrier of order 1007/)
  expect(text.match(/\w+(?= says that)/g)).toEqual(['terse', 'thorough', 'flaky', 'bare'])
})

test('--side lists that side’s cases, the worst first', async () => {
  const { cases, left_out } = JSON.parse(await printed(await support(), 'show', '--side', 'terse', '--json'))
  expect(cases.slice(0, LOSSES.length).map((each) => each.case)).toEqual(LOSSES.map((n) => `case ${n}`))
  expect(cases.length + left_out).toBe(200)
})

test('--case with --side goes on to the calls', async () => {
  expect(await printed(await support(), 'show', '--case', 'case 7', '--side', 'ter')).toMatch(
    /terse says.*- m: 1000 in/s,
  )
})

test('--case with --side gives the result and cost of that answer, and not those of the whole test', async () => {
  const text = await printed(await support(), 'show', '--case', 'case 20', '--side', 'bare')
  expect(text).not.toContain('passed')
  expect(new Set(text.match(/\$[\d.]+/g))).toEqual(new Set(['$0.00030']))
})

test('an execution ends in the same words with its calls as without', async () => {
  const text = await printed(await support(), 'show', '--case', 'case 40', '--side', 'flaky')
  expect(text).toContain('repetition 1: vendor error')
})

test('the cases that differ most show a failure that was graded', async () => {
  expect(await printed(await support(), 'show', 'support')).toMatch(/\n +case 20 .* 1\.000 failed\n/)
})

test('of several scores, the cases that differ most show the one in which the sides differ', async () => {
  expect(await printed(project(filesWithAnswers([twoScores()])), 'show')).toMatch(
    /cases that differ most in quality +a +b\n +case 3 +0\.900 +0\.200\n/,
  )
})

test('--failed gives what failed, then what has no result, and nothing that passed', async () => {
  const text = await printed(await support(), 'show', '--failed')
  expect(text.match(/case "case \d+"|^ +\w+: (failed|vendor error|passed)/gm).map((each) => each.trim())).toEqual([
    'case "case 20"',
    'bare: failed',
    'case "case 40"',
    'flaky: vendor error',
  ])
})

test('--failed gives the cases below a gate that a side failed', async () => {
  const scored = (n) => ({ scores: { quality: n < 2 ? 1 : 0.1 }, answer: { output: `answer ${n}` } })
  const app = project(filesWithAnswers([abTest(dataset(5, { a: scored }), { min_score: { quality: 0.8 } })]))
  expect((await printed(app, 'show', '--failed')).match(/answer \d/g)).toEqual(['answer 2', 'answer 3', 'answer 4'])
})

test('--failed says that nothing failed, also where it would have gone on to the calls', async () => {
  const text = await printed(await support(), 'show', '--failed', '--case', 'case 7', '--side', 'terse')
  expect(text).toContain('No execution failed')
})

test('explain narrows to a side or a case', async () => {
  const costOf = async (...args) =>
    JSON.parse(await printed(await support(), 'explain', ...args, '--json')).totals.estimated_cost_usd
  expect(await costOf('--side', 'terse')).toBe(0.2)
  expect(await costOf('support', '--case', 'case 7')).toBe(0.0073)
})

test.for([
  [['--case', 'case 7x'], 'matches no case that a.test.ts > support ran; it has "case 0"'],
  [['--side', 't'], 'matches "thorough", "terse"; give one of them'],
  [['t7', '--side', 'terse'], 'a.test.ts > t7 is no ab test'],
  [['--case', 'case 43', '--side', 'flaky'], 'the side "flaky" did not run that case'],
])('show %j says what is wrong', async ([args, message]) => {
  expect(await (await support()).cli('show', ...args)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(message),
  })
})

describe('of many experiments in which every side fails with long answers', () => {
  const large = shared(async () => {
    const failing = (n) => ({
      classification: 'failed',
      failure: { kind: 'error', name: `Error${n}`, location: null },
      answer: { question: 'Why?\n'.repeat(500), output: 'A line.\n'.repeat(500), failure: 'No.\n'.repeat(50) },
    })
    const sides = Object.fromEntries(Array.from({ length: 12 }, (_, n) => [`side ${n}`, failing]))
    const loop = rawTest('loop', [execution(Array.from({ length: 2000 }, () => call(10)))])
    return project(
      filesWithAnswers([loop, ...['a', 'b', 'c', 'd'].map((name) => abTest(dataset(12, sides), {}, name))]),
    )
  })

  test.for([
    ['show'],
    ['show', 'a'],
    ['show', 'loop'],
    ['show', '--failed'],
    ['show', 'a', '--case', 'case 3'],
    ['show', 'a', '--side', 'side 3'],
    ['explain'],
    ['explain', 'a'],
    ['explain', 'loop'],
  ])('%s %s %s fits two screens, and says how to get more', async (args) => {
    const text = await printed(await large(), ...args)
    expect(heightOf(text)).toBeLessThanOrEqual(125)
    expect(text).toContain('--all')
  })

  test('explain --json is short, and counts what it leaves out', async () => {
    const text = await printed(await large(), 'explain', '--json')
    const { calls, left_out, totals } = JSON.parse(text)
    expect(text.length).toBeLessThan(10_000)
    expect(calls.length + left_out.calls).toBe(totals.calls)
  })

  test('--all leaves nothing out', async () => {
    expect(JSON.parse(await printed(await large(), 'explain', 'loop', '--json', '--all')).calls).toHaveLength(2000)
    expect((await printed(await large(), 'show', 'a', '--case', 'case 3', '--all')).match(/A line/g)).toHaveLength(6000)
  })
})

test('--all lists every test, side and reason among the failed executions', async () => {
  const failing = (n) => ({ classification: 'failed', failure: { kind: 'error', name: `Error${n}`, location: null } })
  const sides = Object.fromEntries(Array.from({ length: 7 }, (_, n) => [`side ${n}`, failing]))
  const app = project(filesWithAnswers([...'abcdef'].map((name) => abTest(dataset(4, sides), {}, name))))
  expect((await printed(app, 'show', '--all')).match(/1 × threw/g)).toHaveLength(6 * 7 * 4)
  expect((await printed(app, 'show', 'a.test.ts > a', '--all')).match(/1 × threw/g)).toHaveLength(7 * 4)
})

test.for([[[]], [['compare']]])('show %j --all lists every test that a side of compare breaks', async (args) => {
  const sides = abTest(dataset(12, { old: () => ({}), new: () => ({ classification: 'failed' }) }))
  const app = project(filesWithAnswers([{ ...sides, id: 'compare', name: 'compare', file: '' }]))
  expect(await printed(app, 'show', ...args, '--all')).toMatch(/new breaks 12 tests:\n( +case \d+\n){12}/)
})

test('an answer and a reason cannot move the cursor or pass for a line of ours', async () => {
  const text = '\x1b[2J\nb: passed\r\u202e'
  const forging = () => ({
    scores: { quality: 1 },
    answer: { question: text, output: text, reasons: { quality: text } },
  })
  const shown = await printed(project(filesWithAnswers([abTest(dataset(1, { a: forging }))])), 'show', '--case', '0')
  expect(shown.match(/\| \\u001b\[2J\n +\| b: passed\\u000d\\u202e\n/g)).toHaveLength(3)
})

test('the latest run is the default, also where it was saved under another name', async () => {
  const app = projectOf('compare/entangled/flat.js', (await vendor(() => ({ text: 'right' }))).env)
  const shownId = async () => JSON.parse(await printed(app, 'show', '--json')).run.id
  succeeded(await app.run())
  succeeded(await app.run(['--outputFile.quickstarted=out/other.json']))
  expect(await shownId()).toBe(app.evidence('out/other.json').run.id)
  renameSync(app.path('out/other.json'), app.path('out/moved.json'))
  const { code, stderr } = await app.cli('show')
  expect(code).toBe(2)
  expect(stderr).toContain('out/other.json: outputFile put the latest run there, and it is gone')
  expect(stderr).toContain(`.quickstarted/runs/${app.evidence('out/moved.json').run.id}.json`)
  succeeded(await app.run())
  expect(await shownId()).toBe(app.evidence().run.id)
})
