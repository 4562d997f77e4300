import { execSync, spawnSync } from 'node:child_process'
import { test } from 'vitest'
import { VENDOR } from './client.js'

const withKey = { ...process.env, OPENAI_API_KEY: 'dummy' }

test('an interpreter', () => spawnSync('python3', ['agent.py'], { env: withKey }))

test('an interpreter behind a shell', () =>
  execSync('cd . && FOO=1 timeout 9 ruby "my agent.rb" | cat', { env: withKey }))

test('a script, by its first line', () => spawnSync('./tool', { env: withKey }))

test('an interpreter with a URL', () => spawnSync('python3', { env: { ...process.env, ANTHROPIC_BASE_URL: VENDOR } }))

test('a container', () => spawnSync('docker', ['run', '-e', 'GEMINI_API_KEY=dummy', 'agent']))

test('an agent', () => spawnSync('claude', ['-p', 'hello']))

test('a grandchild', () => execSync(`node -e "child_process.spawnSync('python3')"`, { env: withKey }))

test('curl with the key', () => execSync('curl -H "Authorization: $OPENAI_API_KEY"', { env: withKey }))

test('Node with no environment', () => execSync(`env -i ${process.execPath} -v`))

test('a vendor that env() cannot cover', async ({ usage }) => {
  spawnSync('python3', { env: await usage.env({ ...withKey, MISTRAL_API_KEY: 'dummy' }) })
})

test('everyday commands', () => execSync('git --version && ls && echo python3 && curl localhost', { env: withKey }))

test('an interpreter without a key', () => spawnSync('python3'))

test('an interpreter behind the gateway', async ({ usage }) => spawnSync('python3', { env: await usage.env(withKey) }))

test('a program that is not installed', () => spawnSync('bin/python2', { env: withKey }))
