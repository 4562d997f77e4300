// The program works in the project's root, beside the recordings, and may use its shell.
import { test } from 'vitest'
import { PROGRAMS } from './programs.js'

const root = import.meta.dirname

test('a', { timeout: 100_000 }, ({ usage }) =>
  PROGRAMS[process.env.PROGRAM](usage, `Mark ${root} now`, { shell: true, cwd: root }),
)
