import type { TestProject } from 'vitest/node'
import { InputError } from '../../basics/error.js'
import { unseenOutsideTests } from '../../domain/gaps.js'
import type { Settings } from '../../domain/options.js'
import type { RawRun } from '../../domain/raw.js'
import type { Unseen } from '../../journal/folder.js'

// Where tests run without some of what capture needs from Node.

const BROWSER = 'browser mode'

/** Where the project's tests run, if capture is off there. */
export function uncapturedPlace({ config }: TestProject): string | undefined {
  if (config.browser.enabled) return BROWSER
  return /cloudflare|pool-workers/.test(config.pool) ? "Cloudflare's Workers pool" : undefined
}

const describe = (project: TestProject): string =>
  `${uncapturedPlace(project)}${project.name && ` (project ${project.name})`}`

/** Throws if a Workers pool is given a guard. Unlike a browser it runs server code, whose calls would go unguarded. */
export function refuseGuards(project: TestProject, { mode, budgets, runBudget = {} }: Settings): void {
  if (uncapturedPlace(project) === BROWSER) return
  const isSet = (limits: object) => Object.values(limits).some((limit) => limit !== undefined)
  const guards = { [`mode ${mode}`]: mode !== 'live', budgets: isSet(budgets), runBudget: isSet(runBudget) }
  const names = Object.keys(guards).filter((name) => guards[name])
  if (names.length === 0) return
  throw new InputError(
    `capture is off in ${describe(project)}, so ${names.join(' and ')} cannot hold. ` +
      'Run the tests that call models in a Node project, and leave this one out with --project',
  )
}

/** What keeps a run's cost from being complete, if it has tests where their calls cannot be seen. */
export function unseenIn(projects: readonly TestProject[], settingsFor: (project: TestProject) => Settings): Unseen {
  const unseen: Unseen = { outside_tests: [], warnings: [] }
  for (const project of new Set(projects)) {
    if (!uncapturedPlace(project)) continue
    const [code, program] =
      uncapturedPlace(project) === BROWSER ? ['browser_mode', 'browser'] : ['workers_pool', 'workerd']
    if (settingsFor(project).ignoreProcesses?.includes(program)) continue
    const message = `Capture is off in ${describe(project)}: its model calls are not counted, capped or replayed. Run tests that call models in a Node project. If none here does, add "${program}" to ignoreProcesses.`
    unseen.warnings.push({ code, message })
    unseen.outside_tests.push(unseenOutsideTests(describe(project)))
  }
  return unseen
}

export function runtimeWarnings(): RawRun['warnings'] {
  const message =
    'Under Bun only fetch is seen: calls through node:http, as axios and the AWS client make, are not counted, capped or replayed. Run Vitest with Node.'
  return process.versions.bun ? [{ code: 'bun', message }] : []
}
