import { execSync } from 'node:child_process'
import { test } from 'vitest'

const { NESTED_VITEST, NESTED_FLAGS } = process.env

test('outer', () => execSync(`node ${NESTED_VITEST} run --root inner ${NESTED_FLAGS}`))
