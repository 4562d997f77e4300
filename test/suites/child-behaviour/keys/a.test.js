// Writes the keys that this file and its child see, at import, so that `plan` does it too.

import { execSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { test } from 'vitest'

const NAMES = ['OPENAI_API_KEY', 'MISTRAL_API_KEY', 'AWS_SECRET_ACCESS_KEY', 'ANTHROPIC_API_KEY']

const command = `echo ${NAMES.map((name) => `$${name}`).join()}`
const inChild = String(execSync(command, { env: { ...process.env, MISTRAL_API_KEY: 'real' } })).trim()
const here = NAMES.map((name) => process.env[name]).join()
writeFileSync('seen', `${here} ${inChild}`)

test('a', () => {})
