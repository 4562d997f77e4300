import { readdirSync, readFileSync } from 'node:fs'
import { dirname, join, relative, sep } from 'node:path'
import { expect, test } from 'vitest'

const SOURCE = join(import.meta.dirname, '../../src')

/** A folder imports only from the lines above its own. */
const LAYERS = [
  ['basics'],
  ['domain'],
  ['pricing', 'stats', 'wire'],
  ['journal', 'secrets', 'verdicts'],
  ['prompts', 'replay', 'search'],
  ['transcripts', 'evidence'],
  ['meter', 'analysis', 'run'],
  ['context', 'views'],
  ['processes'],
  ['transports'],
  ['agents'],
  ['wiring'],
  ['usage'],
  ['vitest'],
  ['cli'],
]

const levelOf = (folder) => LAYERS.findIndex((line) => line.includes(folder))
const folderOf = (file) => file.split(sep)[0]

// The files at the top are the package's entries.
const FILES = readdirSync(SOURCE, { recursive: true }).filter((name) => /\.tsx?$/.test(name) && name.includes(sep))

const IMPORT = /^(?:import|export|\}).* from '([^']+)'$|^import '([^']+)'|\b(?:import|getBuiltinModule)\('([^']+)'\)/gm

/** Every module that a file names, for its types too. */
function importsOf(file) {
  return [...readFileSync(join(SOURCE, file), 'utf8').matchAll(IMPORT)].map((match) => match.slice(1).find(Boolean))
}

const withoutEnding = (file) => file.replace(/\.(js|tsx?)$/, '')

/** Pairs of a file and one of ours that it imports, without their endings. */
const edges = FILES.flatMap((file) =>
  importsOf(file)
    .filter((name) => name.startsWith('.'))
    .map((name) => [file, relative(SOURCE, join(SOURCE, dirname(file), name))].map(withoutEnding)),
)

test('every folder has a layer', () => {
  expect(new Set(FILES.map(folderOf))).toEqual(new Set(LAYERS.flat()))
})

test("the manual's picture has the same layers", () => {
  const [, picture] = readFileSync(join(SOURCE, '../docs/architecture.md'), 'utf8').split('```')
  const rows = picture.trim().split('\n')
  expect(rows.map((row) => [...row.matchAll(/(\w+)\//g)].map(([, folder]) => folder))).toEqual(LAYERS)
})

test('no files import one another in a ring', () => {
  // Files that import none of the remaining ones are set aside, until only rings and their importers are left.
  let left = edges
  for (let before = 0; before !== left.length; ) {
    before = left.length
    const importers = new Set(left.map(([from]) => from))
    left = left.filter(([, to]) => importers.has(to))
  }
  expect(edges.length).toBeGreaterThan(1000)
  expect(left).toEqual([])
})

test('a folder imports only from the layers above it', () => {
  const crossing = edges.filter(([from, to]) => folderOf(from) !== folderOf(to))
  const allowed = ([from, to]) => levelOf(folderOf(to)) >= 0 && levelOf(folderOf(to)) < levelOf(folderOf(from))
  expect(crossing.length).toBeGreaterThan(100)
  expect(crossing.filter((edge) => !allowed(edge))).toEqual([])
})

test('only the Vitest layer and the command know Vitest', () => {
  const knowing = FILES.filter((file) => importsOf(file).some((name) => /^@?vitest/.test(name)))
  expect([...new Set(knowing.map(folderOf))].filter((folder) => folder !== 'cli')).toEqual(['vitest'])
})

test('the meter knows no transport', () => {
  const transports = /^node:(https?|http2|net|child_process|worker_threads|async_hooks)$/
  const inMeter = FILES.filter((file) => folderOf(file) === 'meter')
  expect(inMeter.filter((file) => importsOf(file).some((name) => transports.test(name)))).toEqual([])
})

test('an exported type has a name of its own, but for two that the meter holds and the evidence saves', () => {
  const declared = /^export (?:abstract )?(?:class|interface|type) (\w+)/gm
  const names = FILES.flatMap((file) => [...readFileSync(join(SOURCE, file), 'utf8').matchAll(declared)])
    .map(([, name]) => name)
    .sort()
  expect(names.filter((name, at) => name === names[at - 1])).toEqual(['Execution', 'Session'])
})
