// Measures the search and the bet: node bench/search.mjs [part…]. docs/search.md gives the figures.
// RUNS sets the number of shuffles and FIRST_SEED where they begin. RESULTS names the folder with the real tables, and
// TABLES which of them to use.
import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { buildSync } from 'esbuild'

const outfile = join(import.meta.dirname, '../dist/bench-search.mjs')
mkdirSync(join(outfile, '..'), { recursive: true })
buildSync({
  entryPoints: [join(import.meta.dirname, 'search/parts.js')],
  outfile,
  bundle: true,
  platform: 'node',
  format: 'esm',
})
const { PARTS, throughAb } = await import(pathToFileURL(outfile))

const parts = { ...PARTS, ab: async () => throughAb(await import('./workspace.mjs')) }
const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts)
for (const name of names) {
  if (!parts[name]) throw new Error(`There is no part "${name}". The parts are ${Object.keys(parts).join(', ')}`)
  console.log(`\n${name}`)
  console.table(await parts[name]())
}
