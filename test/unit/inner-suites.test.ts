import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { REPOSITORY } from '../support/project.js'

/** A script's name with text as its value, or a string that starts as a module does. */
const INLINE_PROGRAM = /\.[cm]?[jt]s':\s*(?:`|'[^']|"[^"])|[`'"]import [^\n]* from ['"]/

const TESTS = join(REPOSITORY, 'test')
const NOT_TESTS = ['suites', 'stored', 'sdks', 'tools']

function testFiles() {
  const entries = readdirSync(TESTS, { withFileTypes: true }).filter(({ name }) => !NOT_TESTS.includes(name))
  const paths = entries.flatMap((entry) => {
    if (!entry.isDirectory()) return [entry.name]
    return readdirSync(join(TESTS, entry.name), { recursive: true }).map((name) => `${entry.name}/${name}`)
  })
  return paths.filter((path) => path.endsWith('.test.ts') && join(TESTS, path) !== import.meta.filename)
}

test.for([`project({ 'a.test.js': "test('a', () => {})" })`, "const source = `import { test } from 'vitest'`"])(
  'an inline program is recognised in %s',
  (text) => expect(text).toMatch(INLINE_PROGRAM),
)

test('no test holds a program as text: it belongs in test/suites, where the linter sees it', () => {
  const files = testFiles()
  expect(files).toContain('run/usage.test.ts')
  expect(files.filter((path) => INLINE_PROGRAM.test(readFileSync(join(TESTS, path), 'utf8')))).toEqual([])
})
