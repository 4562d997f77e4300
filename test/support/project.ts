import { spawn } from 'node:child_process'
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, inject, onTestFinished, vi } from 'vitest'

export const REPOSITORY = join(import.meta.dirname, '../..')

export const PRICES = `[models]
"claude-opus-5" = { input = 5.0, output = 25.0, cache_write = 6.25, cache_read = 0.5 }
"gpt-5" = { input = 1.25, output = 10.0, cache_read = 0.125 }
`

/** The source of a file in test/suites. */
export const suite = (name) => readFileSync(join(REPOSITORY, 'test/suites', name), 'utf8')

/** The files of a folder in test/suites, at any depth, by their paths there. */
export function suiteFolder(folder) {
  const root = join(REPOSITORY, 'test/suites', folder)
  const names = readdirSync(root, { recursive: true }).filter((name) => statSync(join(root, name)).isFile())
  return Object.fromEntries(names.map((name) => [name, suite(`${folder}/${name}`)]))
}

/** The line of a file in test/suites on which `text` stands. */
export function lineOf(name, text) {
  const found = suite(name)
    .split('\n')
    .flatMap((line, at) => (line.includes(text) ? [at + 1] : []))
  expect(found, `the lines of ${name} with ${text}`).toHaveLength(1)
  return found[0]
}

/** A Vitest config with these `test` options and, if it is given options, our plugin. Both are plain data. */
export function config(test, plugin?) {
  if (plugin === undefined) return `export default ${JSON.stringify({ test })}`
  return `import { quickstarted } from 'quickstarted/plugin'
export default { plugins: [quickstarted(${JSON.stringify(plugin)})], test: ${JSON.stringify(test)} }`
}

/** Starts a program with a clean environment and a home folder of its own. */
export function launch(command, args, cwd, env = {}) {
  const home = mkdtempSync(join(inject('installed'), 'home-'))
  const child = spawn(command, args, { cwd, env: { PATH: process.env.PATH, HOME: home, NO_COLOR: '1', ...env } })
  onTestFinished(() => void child.kill('SIGKILL'))
  const running = { child, stdout: '', stderr: '', output: '', code: undefined, done: undefined }
  for (const stream of ['stdout', 'stderr']) {
    child[stream].setEncoding('utf8').on('data', (text) => {
      running[stream] += text
      running.output += text
    })
  }
  running.done = new Promise((resolve) =>
    child.on('close', (code, signal) => resolve(Object.assign(running, { code: code ?? signal }))),
  )
  return running
}

/** A user's project, with the package installed. Its programs start behind the command `prefix`. */
export function project(files = {}, env = {}, prefix = []) {
  const root = mkdtempSync(join(inject('installed'), 'project-'))
  const path = (name) => join(root, name)
  const read = (name) => readFileSync(path(name), 'utf8')
  const write = (more) => {
    for (const [name, content] of Object.entries(more)) {
      mkdirSync(dirname(path(name)), { recursive: true })
      if (content !== undefined) writeFileSync(path(name), content)
    }
  }
  const node = (program, args, more) => {
    const [command, ...rest] = [
      ...prefix,
      process.execPath,
      join(inject('installed'), 'node_modules', program),
      ...args,
    ]
    return launch(command, rest, root, { ...env, ...more })
  }
  const evidence = (name = '.quickstarted/evidence.json') =>
    existsSync(path(name)) ? JSON.parse(read(name)) : undefined
  const start = (args, more = {}) => node('vitest/vitest.mjs', args, more)
  const vitest = async (args = [], more = {}) =>
    Object.assign(await start(['run', ...args], more).done, { evidence: evidence() })

  write({ 'package.json': '{ "type": "module" }', 'pricing.toml': PRICES, 'client.js': suite('client.js'), ...files })
  return {
    root,
    path,
    read,
    write,
    evidence,
    start,
    vitest,
    run: (args = [], more = {}) => vitest(['--reporter=quickstarted', ...args], more),
    cli: (...args) => node('quickstarted/dist/cli.js', args, {}).done,
    keptRuns: () =>
      readdirSync(path('.quickstarted/runs'))
        .sort()
        .map((name) => evidence(`.quickstarted/runs/${name}`)),
  }
}

/** A project whose one test file, `a.test.js`, is this file of test/suites. */
export const projectOf = (name, env = {}, files = {}) => project({ 'a.test.js': suite(name), ...files }, env)

/**
 * Lets several tests share one inner run: the first to ask makes it, and the rest get its result.
 * Its servers and processes end with that first test, so `make` must do all that needs them.
 */
export function shared(make) {
  let result: Promise<unknown> | undefined
  return () => {
    result ??= make()
    return result
  }
}

/** Fails with the run's output, which says why. */
export function succeeded(run) {
  expect(run.code, run.output).toBe(0)
  return run
}

export const until = (condition) => vi.waitUntil(condition, { timeout: 60_000, interval: 20 })

export function named(evidence, name) {
  const found = evidence.tests.find((test) => test.name === name)
  expect(found, `a test named "${name}"`).toBeDefined()
  return found
}

export const recordsIn = (session) => [...session.records, ...session.children.flatMap(recordsIn)]

export const recordsOf = (test) => test.executions.flatMap(recordsIn)

export const allRecords = (evidence) => [
  ...evidence.tests.flatMap(recordsOf),
  ...evidence.outside_tests.flatMap(recordsIn),
]

export const classes = (test) => test.executions.map(({ classification }) => classification)

export const counters = ({ input, output, cache_write, cache_read }) => [input, output, cache_write, cache_read]

/** The four counters summed, with unknown as 0, for comparison with a bill. */
export const summed = (items) =>
  items.reduce((sums, { tokens }) => counters(tokens).map((count, at) => sums[at] + (count ?? 0)), [0, 0, 0, 0])
