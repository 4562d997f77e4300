import type { Vitest } from 'vitest/node'
import { InputError } from '../../../basics/error.js'
import { replaceFirstRun, setReporters } from '../../internals.js'
import { poolOptionsOf } from '../../older-versions.js'
import { Configuration } from '../configuration.js'
import { uncapturedPlace } from '../environments.js'
import { handedOver } from '../handover.js'
import { reportFailure } from '../publish.js'
import { ATTACHED_ELSEWHERE, attachRunKeeper, type RunKeeper } from '../run-keeper.js'
import { SuiteComparison } from './comparison.js'
import type { ComparisonRequest } from './request.js'

/** Has a Vitest that is starting make a comparison, in place of its run. */
export function takeOver(vitest: Vitest, request: ComparisonRequest): void {
  capSpend(vitest, request)
  const keeper = attachRunKeeper(vitest) as RunKeeper
  // Any other reporter would print each round as a whole run, and report a side's failing test as the run's failure.
  setReporters(vitest, [
    ATTACHED_ELSEWHERE,
    { onTestRunStart: ({ length }) => void (length === 0 && reportFailure(vitest, 'no test file was found')) },
  ])
  for (const { config } of [vitest, ...vitest.projects]) {
    config.bail = 0
    config.maxConcurrency = handedOver().flags?.concurrency ?? config.maxConcurrency
    // The side that went first would write the snapshots that the others are held to.
    config.snapshotOptions.updateSnapshot = 'none'
    // A worker that is kept would carry one side's modules over to another.
    for (const options of [config, ...poolOptionsOf(config)]) options.isolate = true
  }
  replaceFirstRun(vitest, async (specifications) => {
    const metered = specifications.filter(({ project, pool }) => !uncapturedPlace(project) && pool !== 'typescript')
    const run = await keeper.begin(specifications)
    if (run) await new SuiteComparison(vitest, keeper, run, request, metered).make()
  })
}

/** The search stays under `--max-spend` by estimates. The run cap holds it where an estimate is wrong. */
function capSpend(vitest: Vitest, { stopEarly }: ComparisonRequest): void {
  if (stopEarly?.max_usd === undefined) return
  const configuration = new Configuration(vitest)
  if (Object.keys(configuration.prices()?.rates ?? {}).length === 0) {
    handedOver().rejectedInput = true
    throw new InputError('--max-spend needs prices, and there are none. Add a pricing.toml, or use --stop-early alone')
  }
  const { runBudget } = configuration.options
  const max_usd = Math.min(stopEarly.max_usd, runBudget?.max_usd ?? Number.POSITIVE_INFINITY)
  handedOver().flags = { ...handedOver().flags, runBudget: { ...runBudget, max_usd } }
}
