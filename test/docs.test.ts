import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { parsePrices } from '../src/pricing/parse.js'
import { launch, project, REPOSITORY, succeeded, suite } from './support/project.js'
import { vendor } from './support/vendor.js'

const PAGES = ['README.md', ...readdirSync(join(REPOSITORY, 'docs')).map((name) => `docs/${name}`)].filter((name) =>
  name.endsWith('.md'),
)
const textOf = (page) => readFileSync(join(REPOSITORY, page), 'utf8')
const blocks = (language, pages = PAGES) =>
  pages.flatMap((page) =>
    [...textOf(page).matchAll(new RegExp(`\`\`\`${language}\\n(.*?)\`\`\``, 'gs'))].map(([, code]) => code),
  )

const AMBIENT = `import 'quickstarted/test'
declare global {
  const agent: { ask(question: string): Promise<string> }
  const judge: (reply: string) => Promise<string>
  const realtime: { say(text: string): Promise<{ input_tokens: number; output_tokens: number }> }
}`

test('the examples type-check, and so do the example suite and the task shapes that the runner relies on', async () => {
  const examples = Object.fromEntries(blocks('ts').map((code, at) => [`example-${at}.ts`, code]))
  const compilerOptions = {
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    module: 'nodenext',
    target: 'es2023',
    types: ['node'],
  }
  const include = ['*.ts', join(REPOSITORY, 'test/unit/*.test-d.ts')]
  const app = project({
    ...examples,
    'ambient.ts': AMBIENT,
    'tsconfig.json': JSON.stringify({ compilerOptions, include: [...include, 'suite'] }),
  })
  cpSync(join(REPOSITORY, 'example-suite'), app.path('suite'), { recursive: true })
  expect(Object.keys(examples).length).toBeGreaterThan(5)
  succeeded(await launch(join(REPOSITORY, 'node_modules/.bin/tsc'), [], app.root).done)
})

test('the README’s tests run', async () => {
  const server = await vendor(() => ({ text: 'Within 30 days.' }))
  const setup = `${suite('client.js')}\nObject.assign(globalThis, { agent: { ask }, judge: ask })`
  const [source] = blocks('ts', ['README.md'])
  const app = project(
    {
      'a.test.ts': source,
      'setup.js': setup,
      'vitest.config.js': `export default { test: { setupFiles: 'setup.js' } }`,
    },
    server.env,
  )
  expect(succeeded(await app.run()).evidence.tests.map(({ totals }) => totals.calls)).toEqual([2, 20])
})

test('the price files parse, and the links lead somewhere', () => {
  for (const text of blocks('toml')) expect(parsePrices(text, 'example')).toHaveProperty('claude-opus-5')
  for (const page of PAGES) {
    for (const [, target] of textOf(page).matchAll(/\]\(([^)#]+)/g))
      expect(existsSync(join(REPOSITORY, dirname(page), target)), target).toBe(true)
  }
})
