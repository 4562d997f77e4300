import { execFileSync } from 'node:child_process'
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { build } from 'esbuild'
import * as z from 'zod/mini'
import { keepPlainTypes } from './plain-types.mjs'

const packageFolder = (name) => dirname(createRequire(import.meta.url).resolve(`${name}/package.json`))

rmSync('dist', { recursive: true, force: true })

const page = await build({
  entryPoints: ['src/views/html/page/main.ts', 'src/views/html/page/style.css'],
  bundle: true,
  minify: true,
  write: false,
  outdir: 'page',
})
const [script, style] = page.outputFiles.map(({ text }) => JSON.stringify(text))

// zod is bundled because the few parts that we use load in a tenth of the time of the whole.
const common = {
  bundle: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  outdir: 'dist',
  external: ['vitest', 'smol-toml', 'kleur', 'commander'],
  define: {
    PAGE_SCRIPT: script,
    PAGE_STYLE: style,
    VERSION: JSON.stringify(JSON.parse(readFileSync('package.json')).version),
  },
}

// For the bundles that no test's stack shows. It keeps the package small.
const compact = { minifyWhitespace: true, lineLimit: 200 }

// Entries are built in groups that load together, so that none loads code that only another needs.
await build({
  ...common,
  splitting: true,
  entryPoints: {
    index: 'src/index.ts',
    plugin: 'src/plugin.ts',
    'late-attach': 'src/vitest/main/late-attach.ts',
  },
})

await build({
  ...common,
  ...compact,
  splitting: true,
  entryPoints: { evidence: 'src/evidence.ts', cli: 'src/cli/main.ts' },
})
await build({
  ...common,
  splitting: true,
  entryPoints: { test: 'src/test.ts', 'browser-setup': 'src/vitest/worker/browser-setup.ts' },
})

// Every test file loads the runner, so it is one file.
await build({ ...common, entryPoints: { runner: 'src/vitest/worker/runner.ts' } })

// These are loaded with `require`, and only where they are needed.
const commonJs = { ...common, format: 'cjs', outExtension: { '.js': '.cjs' } }
const lazy = {
  ...commonJs,
  inject: ['src/basics/late-globals.ts'],
  alias: { 'node:path': './src/basics/late-path.ts' },
  banner: { js: `'use strict'; const ownUrl = require('node:url').pathToFileURL(__filename).href` },
  define: { ...common.define, 'import.meta.url': 'ownUrl' },
}
await build({
  ...lazy,
  entryPoints: {
    engine: 'src/engine.ts',
    profile: 'src/meter/profile-bundle.ts',
  },
})
await build({
  ...lazy,
  ...compact,
  entryPoints: {
    replay: 'src/meter/attach-replay.ts',
    transcripts: 'src/transcripts/writer.ts',
    gateway: 'src/transports/gateway/entry.ts',
    authority: 'src/transports/gateway/authority.ts',
  },
})

// Every Node child parses this, whatever its version.
await build({
  ...commonJs,
  target: 'node10',
  minifyWhitespace: true,
  external: ['./engine.cjs'],
  entryPoints: { preload: 'src/wiring/preload.ts' },
})
chmodSync('dist/cli.js', 0o755)

await build({ ...common, external: ['zod'], entryPoints: { schema: 'src/domain/schema/evidence.ts' } })
const { evidenceSchema } = await import('../dist/schema.js')
// As an input schema it allows the fields that later releases add.
const jsonSchema = { title: 'quickstarted evidence', ...z.toJSONSchema(evidenceSchema, { io: 'input' }) }
writeFileSync('dist/evidence.schema.json', `${JSON.stringify(jsonSchema, null, '\t')}\n`)
rmSync('dist/schema.js')

const bundled = [
  'zod',
  'fastest-levenshtein',
  'preact',
  'diff',
  'proxy-from-env',
  'https-proxy-agent',
  'agent-base',
  'debug',
  'ms',
  '@peculiar/asn1-schema',
  '@peculiar/asn1-x509',
  '@peculiar/utils',
  'asn1js',
]
const licenceOf = (name) => {
  const folder = join('node_modules', name)
  return readFileSync(
    join(
      folder,
      readdirSync(folder).find((file) => /^licen[cs]e/i.test(file)),
    ),
  )
}
writeFileSync('dist/BUNDLED-LICENSES.txt', bundled.map((name) => `${name}\n\n${licenceOf(name)}`).join('\n\n'))

execFileSync(process.execPath, [join(packageFolder('typescript'), 'bin/tsc')], { stdio: 'inherit' })
keepPlainTypes('dist/types', ['index.d.ts', 'plugin.d.ts', 'test.d.ts', 'evidence.d.ts'])
