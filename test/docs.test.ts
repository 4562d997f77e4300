import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { parsePrices } from '../src/pricing/parse.js'
import { config, launch, project, REPOSITORY, succeeded, suite } from './support/project.js'
import { vendor } from './support/vendor.js'

const PAGES = ['README.md', ...readdirSync(join(REPOSITORY, 'docs')).map((name) => `docs/${name}`)].filter((name) =>
  name.endsWith('.md'),
)
const textOf = (page) => readFileSync(join(REPOSITORY, page), 'utf8')
const blocks = (language, pages = PAGES) =>
  pages.flatMap((page) =>
    [...textOf(page).matchAll(new RegExp(`\`\`\`${language}\\n(.*?)\`\`\``, 'gs'))].map(([, code]) => code),
  )

const anchorsOf = (page) =>
  [...textOf(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  )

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
    'ambient.ts': suite('docs/ambient.ts'),
    'tsconfig.json': JSON.stringify({ compilerOptions, include: [...include, 'suite'] }),
  })
  cpSync(join(REPOSITORY, 'example-suite'), app.path('suite'), { recursive: true })
  expect(Object.keys(examples).length).toBeGreaterThan(5)
  succeeded(await launch(join(REPOSITORY, 'node_modules/.bin/tsc'), [], app.root).done)
})

test('the README’s tests run', async () => {
  const server = await vendor(() => ({ text: 'Within 30 days.' }))
  const [source] = blocks('ts', ['README.md'])
  const app = project(
    {
      'a.test.ts': source,
      'setup.js': suite('docs/globals.js'),
      'vitest.config.js': config({ setupFiles: 'setup.js' }),
    },
    server.env,
  )
  expect(succeeded(await app.run()).evidence.tests.map(({ totals }) => totals.calls)).toEqual([2, 20])
})

test('the price files parse', () => {
  const files = blocks('toml')
  expect(files.length).toBeGreaterThan(0)
  for (const text of files) expect(parsePrices(text, 'example')).toHaveProperty('claude-opus-5')
})

test('the links lead somewhere', () => {
  for (const page of PAGES) {
    for (const [link, path, anchor] of textOf(page).matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]+))?\)/g)) {
      const target = path ? join(dirname(page), path) : page
      expect.soft(existsSync(join(REPOSITORY, target)), `${page}: ${link}`).toBe(true)
      if (anchor) expect.soft(anchorsOf(target), `${page}: ${link}`).toContain(anchor)
    }
  }
})

test('nothing that we print or document can fetch the package that has our name', () => {
  const sources = readdirSync(join(REPOSITORY, 'src'), { recursive: true }).filter((name) => /\.tsx?$/.test(name))
  const fetching = /\b(npx|bunx|dlx|npm (exec|x|i|install))\s+(-\S+\s+)*quickstarted\b/
  expect([...PAGES, ...sources.map((name) => `src/${name}`)].filter((page) => fetching.test(textOf(page)))).toEqual([])
})
