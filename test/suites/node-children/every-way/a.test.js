import { exec, execSync, fork, spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { promisify } from 'node:util'
import { test } from 'vitest'
import { VENDOR } from './client.js'
import { workerThread } from './starters.js'

const sh = promisify(exec)

test('spawn', () => once(spawn(process.execPath, ['agent.js']), 'exit'))

test('fork', () => once(fork('agent.js', { silent: true }), 'exit'))

test('exec', () => sh('node agent.js | cat'))

test('execSync', () => execSync('node agent.js'))

test('spawnSync with its own env', () => spawnSync(process.execPath, ['agent.js'], { env: { VENDOR } }))

test('a grandchild with its own env', () => sh('node launcher.js'))

test('npx', () => sh('npx --offline --no local-agent'))

test('an npm script that sets NODE_OPTIONS', () => sh('npm run --offline agent'))

test('execa', async () => {
  const { execa } = await import('execa')
  await execa('node', ['agent.js'], { extendEnv: false, env: { VENDOR, PATH: process.env.PATH } })
})

test('a thread with its own env and flags', async () => {
  const thread = workerThread({ env: { VENDOR }, execArgv: [] })
  await thread.send('a')
  await thread.stop()
})

test('a thread of a child with a V8 flag', () => sh('node --max-old-space-size=200 threaded.js'))
