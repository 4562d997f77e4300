import { execSync } from 'node:child_process'
import { test } from 'vitest'

test('before the command', () => execSync('NODE_OPTIONS=--no-warnings node agent.js'))

test('from a variable of a longer name', () => execSync('NODE_OPTIONS="$NODE_OPTIONS_CI" node agent.js'))

test('with export', () => execSync('export NODE_OPTIONS=--no-warnings && node agent.js'))

test('with env', () => execSync('cd . && env A=1 NODE_OPTIONS="--no-warnings --title=a" node agent.js'))

test('by replacing its process', () => execSync('node replaced.js'))
