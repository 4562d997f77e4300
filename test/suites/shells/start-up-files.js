// Each shell reads a file that replaces NODE_OPTIONS, if its test's name says so.
import { execFileSync } from 'node:child_process'
import { mkdtempSync, writeFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { test } from 'vitest'

function runAgent(flags, profile) {
  const HOME = resolve(mkdtempSync('home-'))
  writeFileSync(`${HOME}/.profile`, profile)
  const env = { ...process.env, HOME, BASH_ENV: `${HOME}/.profile` }
  execFileSync('bash', [flags, `"${process.execPath}" agent.js`], { env, stdio: 'ignore' })
}

const REPLACES = 'export NODE_OPTIONS=--max-old-space-size=512'

test('a profile that replaces it', () => runAgent('-lc', REPLACES))
test('a BASH_ENV that replaces it', () => runAgent('-c', REPLACES))
test('a profile that leaves it', () => runAgent('-lc', ''))
