import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

const repository = join(import.meta.dirname, '..')
const home = mkdtempSync(join(tmpdir(), 'quickstarted-bench-'))
const modules = join(home, 'node_modules')
process.on('exit', () => rmSync(home, { recursive: true, force: true }))

const { dependencies } = JSON.parse(readFileSync(join(repository, 'package.json')))
for (const part of ['package.json', 'dist'])
  cpSync(join(repository, part), join(modules, 'quickstarted', part), { recursive: true })
for (const name of ['vitest', 'openai', ...Object.keys(dependencies)])
  symlinkSync(join(repository, 'node_modules', name), join(modules, name))
for (const name of ['vitest-evals', '@traceloop', '@arizeai', '@opentelemetry'])
  symlinkSync(join(repository, 'bench/node_modules', name), join(modules, name))

export const VITEST = join(modules, 'vitest/vitest.mjs')
export const CLI = join(modules, 'quickstarted/dist/cli.js')

/** The turns that suites/timing.js takes, warm-up included. */
export const TURNS_IN_ALL = 40

export const suite = (name) => readFileSync(join(import.meta.dirname, 'suites', name), 'utf8')

/** What our summary says of a run with this many calls. */
export const modelCalls = (count) => ` ${count.toLocaleString('en')} model call`

/** A folder with these files, in which the built package is installed. */
export function project(files) {
  const root = mkdtempSync(join(home, 'project-'))
  const prices = '[models]\n"gpt-5" = { input = 1.25, output = 10.0, cache_read = 0.125 }'
  mkdirSync(join(root, 'out'))
  for (const [name, content] of Object.entries({
    'package.json': '{"type":"module"}',
    'pricing.toml': prices,
    ...files,
  })) {
    writeFileSync(join(root, name), content)
  }
  return root
}

// Vite would add its own cost to files outside node_modules.
for (const name of ['floor-runner', 'floor-reporter']) writeFileSync(join(modules, `${name}.mjs`), suite(`${name}.js`))

/** The arguments for a run with suites/floor-runner.js. */
export const ON_FLOOR = [VITEST, 'run', '--reporter=default', `--reporter=${join(modules, 'floor-reporter.mjs')}`]

/** Runs Node under GNU time. A program that prints `timed=MS` has that taken as its wall time. */
export async function measure({ cwd, args, env }) {
  const usage = join(cwd, 'out/resources')
  const start = performance.now()
  const child = spawn('time', ['-o', usage, '-f', '%U %S %M', process.execPath, ...args], {
    cwd,
    env: { PATH: process.env.PATH, HOME: home, NO_COLOR: '1', ...env },
  })
  let output = ''
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk))
  const [code] = await once(child, 'close')
  const wall = Number(/timed=([\d.]+)/.exec(output)?.[1] ?? performance.now() - start)
  if (code !== 0) throw new Error(`${args.join(' ')} failed:\n${output.slice(-3000)}`)
  const [user, system, kibibytes] = readFileSync(usage, 'utf8').split(' ').map(Number)
  return { wall, cpu: (user + system) * 1000, memory: kibibytes / 1024, output }
}
