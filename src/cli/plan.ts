import { existsSync } from 'node:fs'
import type { Command } from 'commander'
import { History } from '../analysis/plan/history.js'
import type { PlannedSuite } from '../analysis/plan/suite.js'
import { makePlan } from '../analysis/plan.js'
import { InputError, messageOf } from '../basics/error.js'
import { rules } from '../basics/fields.js'
import type { Evidence } from '../domain/schema.js'
import type { SuiteSide } from '../domain/suite-sides.js'
import { buildEvidence } from '../evidence/build.js'
import { readEvidence } from '../evidence/read.js'
import { keptRuns } from '../evidence/store.js'
import { planBlocks } from '../views/plan.js'
import type { ComparisonRequest } from '../vitest/main/compare/request.js'
import { handedOver } from '../vitest/main/handover.js'
import { addComparisonFlags, requestedComparison } from './compare.js'
import { sidesOf } from './compare-sides.js'
import { numberOption } from './number-option.js'
import { addCommand, EXIT, exitWhenPrinted, print, warn } from './output.js'
import { runPilots } from './plan-pilot.js'
import { addSuiteFlags, applySuiteFlags } from './suite-flags.js'

/** A forecast stops after `used` runs of the plan's agent, or once it has `read` this many runs of any agent. */
const MOST_RUNS = { used: 20, read: 200 }

interface Flags {
  json?: boolean
  evidence?: string
  pilot?: number
}

export function addPlan(program: Command): void {
  const command = addCommand(program, 'plan', {
    description: 'Count the executions of a run or a comparison, and forecast its bill. Only --pilot calls a model.',
    example: 'plan --swap gpt-5=gpt-5-mini --repeat 5 --pilot 3',
    fails: 'some tests could not be counted, or the pilot broke off',
  })
    .option('--evidence <file>', 'forecast from this run (default: the latest runs)')
    .addOption(
      numberOption('--pilot <n>', 'run and pay for this many cases of each side, and forecast from them', rules.repeat),
    )

  addSuiteFlags(addComparisonFlags(command)).action(async (_arguments, { json, evidence, pilot }: Flags) => {
    const args = applySuiteFlags(command)
    if (pilot && evidence) throw new InputError('--pilot and --evidence each say what to forecast from; give one')
    const named = evidence === undefined ? undefined : await readEvidence(evidence)
    const request = requestedComparison(command)
    const { collectSuite } = await import('../vitest/main/collect.js')
    const environment = { ...process.env }
    const collected = await collectSuite(args)
    // Collecting has put placeholders in place of the vendors' keys, which a pilot needs.
    Object.assign(process.env, environment)
    let suite: PlannedSuite = request ? asComparison(collected, request, sidesOf(command.opts())) : collected

    const history = new History(suite.tests)
    const pilots = pilot && suite.errors.length === 0 ? await runPilots(suite, request, pilot, args) : undefined
    if (pilots) {
      suite = learnFrom(pilots, suite, history)
    } else if (named) {
      const agent = handedOver().flags?.agent === undefined ? suite.agent : named.run.agent
      history.add(buildEvidence(named, suite.prices ?? named.pricing), agent)
    } else await addKeptRuns(history, suite, [collected.outputFile, ...keptRuns(collected.root).reverse()])

    const plan = makePlan(suite, history, pilots)
    print(json, plan, () => planBlocks(plan))
    exitWhenPrinted(plan.errors.length > 0 || (pilot && !plan.forecast) ? EXIT.failed : EXIT.ok)
  })
}

/** Gives the suite without the plain tests that turned out to use no model. A pilot that broke off is not used. */
function learnFrom(pilots: Evidence[], suite: PlannedSuite, history: History): PlannedSuite {
  const brokeOff = ({ run, tests }: Evidence) =>
    run.status === 'interrupted' || (suite.comparison && tests[0]?.outcome === 'failed')
  if (pilots.some(brokeOff)) return suite
  for (const run of pilots) history.add(run)
  return { ...suite, tests: suite.tests.filter(({ id }) => suite.traits.has(id) || history.modelTests.has(id)) }
}

/** `compare` runs each plain test on each side, and leaves out the `ab` tests. */
function asComparison(suite: PlannedSuite, request: ComparisonRequest, allSides: SuiteSide[]): PlannedSuite {
  const { cases, stopEarly } = request
  const sides = request.sides.map(({ name }) => name)
  const unknown = cases?.find((name) => !suite.tests.some(({ id }) => id === name))
  if (unknown !== undefined) throw new InputError(`--case ${unknown}: no test has this id`)
  const tests = suite.tests
    .filter((test) => !test.sides && (cases?.includes(test.id) ?? true))
    .map((test) => ({ ...test, sides, stopEarly: stopEarly !== undefined }))
  const caps = [suite.runBudget.max_usd, stopEarly?.max_usd].filter((usd) => usd !== undefined)
  const runBudget = caps.length > 0 ? { ...suite.runBudget, max_usd: Math.min(...caps) } : suite.runBudget
  return { ...suite, tests, runBudget, traits: new Map(), comparison: allSides }
}

/** Adds the runs at `paths`, which are newest first, until the history knows every test. */
async function addKeptRuns(history: History, suite: PlannedSuite, paths: string[]): Promise<void> {
  const agents = new Set([suite.agent, null, ...(suite.comparison ?? []).map(({ agent }) => agent)])
  let used = 0
  for (const path of paths.filter((each) => existsSync(each)).slice(0, MOST_RUNS.read)) {
    if (used === MOST_RUNS.used || history.knowsAllOf(suite)) return
    const run = await readEvidence(path).catch((error) => warn(`${messageOf(error)}; the forecast leaves it out`))
    if (run && agents.has(run.run.agent)) history.add(buildEvidence(run, suite.prices ?? run.pricing))
    if (run?.run.agent === suite.agent) used++
  }
}
