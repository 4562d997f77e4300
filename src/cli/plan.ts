import { existsSync } from 'node:fs'
import type { Command } from 'commander'
import { History } from '../analysis/history.js'
import { makePlan } from '../analysis/plan.js'
import { messageOf } from '../basics/error.js'
import { buildEvidence } from '../evidence/build.js'
import { readEvidence } from '../evidence/read.js'
import { keptRuns } from '../evidence/store.js'
import { planBlocks } from '../views/plan.js'
import { addCommand, EXIT, exitWhenPrinted, print, warn } from './output.js'
import { addSuiteFlags, applySuiteFlags } from './suite-flags.js'

const RUNS_OF_HISTORY = 20

export function addPlan(program: Command): void {
  const command = addCommand(program, 'plan', {
    description: 'Count the executions of a run and forecast its cost, with no test run and no model call.',
    example: 'plan --repeat 5 --max-tokens 20000',
    fails: 'some tests could not be counted',
  }).option('--evidence <file>', 'forecast from this run (default: the latest runs)')

  addSuiteFlags(command).action(async (_arguments, { json, evidence }: { json?: boolean; evidence?: string }) => {
    const args = applySuiteFlags(command)
    const named = evidence === undefined ? undefined : await readEvidence(evidence)
    const { collectSuite } = await import('../vitest/main/collect.js')
    const suite = await collectSuite(args)

    const history = new History()
    if (named) history.add(buildEvidence(named, suite.prices ?? named.pricing))
    const latest = [suite.outputFile, ...keptRuns(suite.root).reverse().slice(0, RUNS_OF_HISTORY)]
    for (const path of named ? [] : latest.filter((each) => existsSync(each))) {
      if (suite.tests.every((test) => history.knowsEveryCase(test))) break
      const run = await readEvidence(path).catch((error) => warn(`${messageOf(error)}; the forecast leaves it out`))
      if (run) history.add(buildEvidence(run, suite.prices ?? run.pricing))
    }

    const plan = makePlan(suite, history)
    print(json, plan, () => planBlocks(plan))
    exitWhenPrinted(plan.errors.length > 0 ? EXIT.failed : EXIT.ok)
  })
}
