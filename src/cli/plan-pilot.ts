import type { PlannedSuite } from '../analysis/plan/suite.js'
import type { Evidence } from '../domain/schema.js'
import { PILOT_SIDE, type SuiteSide } from '../domain/suite-sides.js'
import type { ComparisonRequest } from '../vitest/main/compare/request.js'
import { handedOver } from '../vitest/main/handover.js'
import { startComparison } from './compare.js'
import { reporterName } from './run.js'

const AS_IT_IS: SuiteSide = { name: PILOT_SIDE, isBaseline: true, factors: {}, swaps: [], env: {} }

/** Runs `size` cases of each side: first those of the `ab` tests, then the plain tests. Vitest exits soon after. */
export async function runPilots(
  suite: PlannedSuite,
  request: ComparisonRequest | undefined,
  size: number,
  args: string[],
): Promise<Evidence[]> {
  const handover = handedOver()
  // A few cases must not replace the recordings of all.
  if (suite.mode === 'record') handover.flags = { ...handover.flags, mode: 'live' }
  const { write } = process.stdout
  process.stdout.write = process.stderr.write.bind(process.stderr)
  const runs: Evidence[] = []
  try {
    handover.onEvidence = (evidence) => void runs.push(evidence)
    if (suite.traits.size > 0) await pilotAbTests(size, args)
    if (suite.tests.some(({ id }) => !suite.traits.has(id))) {
      const comparison = { sides: [AS_IT_IS], ...request, stopEarly: undefined, pilot: size }
      const evidence = new Promise<Evidence>((resolve, reject) => {
        handover.onEvidence = resolve
        startComparison(comparison, args).catch(reject)
      })
      runs.push(await evidence)
    }
  } finally {
    process.stdout.write = write
  }
  return runs
}

async function pilotAbTests(size: number, args: string[]): Promise<void> {
  const { parseCLI, startVitest } = await import('vitest/node')
  const { filter, options } = parseCLI(['vitest', 'run', ...args, `--reporter=${reporterName()}`])
  handedOver().abPilot = size
  await startVitest('test', filter, { ...options, watch: false })
  handedOver().abPilot = undefined
}
