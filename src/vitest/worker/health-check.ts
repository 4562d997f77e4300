import { readFileSync } from 'node:fs'
import type { RunnerTestFile } from 'vitest'
import { onRealDisk } from '../../basics/node-internals.js'
import { hasVendorKey, namesReplacedKey } from '../../wire/vendor-variables.js'
import type { Lack } from '../internals.js'
import type { Runtime } from './runtime.js'

/**
 * Whether a real run may have more of a file's tests than `plan` finds. Suites skip tests when a health check fails, and
 * under `plan` one can: its call is refused, here, in a child or in a global setup, or its key is a placeholder.
 */
export function mayLackTests({ meter, sources }: Runtime, { filepath }: RunnerTestFile, usesSkip: boolean): Lack {
  if (meter.outside.stop) return true
  if (!usesSkip) return false
  if (sources?.wereUsed || meter.settings.hasGlobalSetup) return true
  const source = onRealDisk(() => readFileSync(filepath, 'utf8'))
  return namesReplacedKey(source, process.env) ? 'names a key' : hasVendorKey(process.env) && 'has a key'
}
