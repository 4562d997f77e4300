import type { TestModule } from 'vitest/node'
import type { Options } from '../../domain/options.js'
import { testTaskOf } from '../internals.js'
import { ownOptions } from '../worker/test-options.js'

/** Says which `--case` or `--side` no `ab` test has. A misspelt one would skip them all, and pass. */
export function unmatchedSelection(modules: readonly TestModule[], options: Options): string | undefined {
  if (!options.cases && !options.sides) return undefined
  const declared = modules
    .flatMap((module) => [...module.children.allTests()])
    .flatMap((test) => ownOptions(testTaskOf(test)) ?? [])
  for (const noun of ['case', 'side'] as const) {
    const key = `${noun}s` as const
    const known = new Set(declared.flatMap((each) => each[key] ?? []))
    const unknown = options[key]?.find((name) => !known.has(name))
    if (unknown !== undefined) {
      return `no ab test in the selected files has the ${noun} ${JSON.stringify(unknown)}; check its spelling in --${noun}`
    }
  }
  return undefined
}
