import { execSync, spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { openSync, writeFileSync } from 'node:fs'
import { fork as forkInTerminal, spawn as spawnInTerminal } from '@lydell/node-pty'
import { test } from 'vitest'

function write(...pieces) {
  const shell = spawn('bash')
  const last = pieces.pop()
  for (const piece of pieces) shell.stdin.write(piece)
  shell.stdin.end(last)
  return once(shell, 'exit')
}

function type(...lines) {
  const terminal = spawnInTerminal('bash', ['--norc'])
  for (const line of [...lines, 'exit']) terminal.write(`${line}\r`)
  return new Promise((resolve) => terminal.onExit(resolve))
}

test('whole lines', () => write('cd .\n', Buffer.from('perl -e 1\n'), undefined))
test('a line in pieces', () => write('pe', 'rl -e 1'))
test('a synchronous input', () => void spawnSync('sh', { input: 'cd .\nperl -e 1' }))

test('a file as input', () => {
  writeFileSync('commands', 'true\n')
  spawnSync('sh', { stdio: [openSync('commands', 'r')] })
})

test('a terminal', () => new Promise((resolve) => spawnInTerminal('perl', ['-e', '1']).onExit(resolve)))
test('harmless commands', () => write('ls\n', 'echo perl\n'))
test('a harmless synchronous input', () => void spawnSync('sh', { input: 'ls' }))
test('Node', () => write('node agent.js\n'))
test('an export, then Node', () => write('export NODE_OPTIONS=--no-warnings\n', 'node -e 1\n'))
test('a here-document in lines', () => write('cat <<END\n', 'make sure\n', 'END\n', 'perl -e 1\n'))
test('a harmless input behind a shell', () => void execSync('bash', { input: 'ls' }))
test('typing', () => type('cd .', 'perl -e 1'))
test('harmless typing', () => type('ls'))
test('a forked terminal', () => new Promise((resolve) => forkInTerminal('perl', ['-e', '1']).onExit(resolve)))
