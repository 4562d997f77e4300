import { execSync } from 'node:child_process'
import { expect, test } from 'vitest'

test('a', () => expect(String(execSync(`${process.env.OLD_NODE} old.cjs 2>&1`))).toBe('undefined\n'))
