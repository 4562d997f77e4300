import type { Command } from 'commander'
import { InputError } from '../basics/error.js'
import { rules } from '../basics/fields.js'
import { show } from '../basics/nearest.js'
import type { SuiteSide } from '../domain/suite-sides.js'
import type { ComparisonRequest } from '../vitest/main/compare/request.js'
import { handedOver } from '../vitest/main/handover.js'
import { sidesOf } from './compare-sides.js'
import { DOLLAR_SIGN, numberOption } from './number-option.js'
import { addCommand } from './output.js'
import { printOnlyEvidence, startVitest } from './run.js'
import { addSuiteFlags, addToList, applySuiteFlags } from './suite-flags.js'

/** These flags of Vitest's would treat each round as a whole run, or let one side update the snapshots of all. */
const UNFIT_FLAG = /^(-w|-u|--(watch|ui|shard|reporters?|coverage|update|merge-?reports|browser))($|[=.])/i

/** Help texts for the flags of `run` that mean something else in `compare`. */
const DESCRIPTIONS: Record<string, string> = {
  '--agent': 'what tests read as usage.agent; several names with commas between them make sides',
  '--case': 'run only the test with this id; can be given several times',
  '--side': 'run only this side; can be given several times',
  '--concurrency': "a file's concurrent tests at once",
}

const SPEND = { ...rules.positive, expected: 'a number of dollars above 0' }

interface Flags {
  json?: boolean
  stopEarly?: boolean
  maxSpend?: number
  rankBy?: string
}

export function addCompare(program: Command): void {
  const command = addCommand(program, 'compare', {
    description: 'Run the tests that use a model once for each side, and say which side to ship.',
    example: 'compare --swap gpt-5=gpt-5-mini,gpt-5-nano --env PROMPT=v1,v2 --repeat 3 --stop-early',
    fails: 'the comparison was not made. A test that fails is a result, and no error',
    json: 'print the evidence, and send all other output to standard error',
  })
  addComparisonFlags(command)
  for (const option of addSuiteFlags(command).options) {
    option.description = DESCRIPTIONS[option.long ?? ''] ?? option.description
  }
  command.action(async (_arguments, { json }: Flags) => {
    const args = applySuiteFlags(command)
    const request = requestedComparison(command)
    if (!request) {
      throw new InputError('say what to compare: --swap gpt-5=gpt-5-mini, --env PROMPT=v1,v2 or --agent old,new')
    }
    if (json) printOnlyEvidence()
    await startComparison({ ...request, words: wordsWithoutMode() }, args)
  })
}

/** After a replay miss, the summary suggests this command again with `--mode auto`. */
function wordsWithoutMode(): string[] {
  const words = process.argv.slice(2)
  return words.filter((word, at) => !/^--mode(=|$)/.test(word) && words[at - 1] !== '--mode')
}

/** `plan` takes them too. `--agent` also makes sides, and is among the suite's flags. */
export function addComparisonFlags(command: Command): Command {
  return command
    .option('--swap <[child:]from=to,...>', 'send the requests for one model to each of these instead', addToList)
    .option('--env <name=a,b,...>', 'set a variable to each of these; the first is the baseline', addToList)
    .option('--rank-by <score>', 'the one score that decides, or success (default: success and every score)')
    .option('--stop-early', 'spend only where it may change the choice')
    .addOption(numberOption('--max-spend <usd>', 'stop early, and spend at most this many dollars', SPEND, DOLLAR_SIGN))
}

/** The comparison that the flags ask for, if any. It takes over `--side`, `--case` and a list in `--agent`. */
export function requestedComparison(command: Command): ComparisonRequest | undefined {
  const { stopEarly, maxSpend, rankBy } = command.opts<Flags>()
  const sides = sidesOf(command.opts())
  if (sides.length === 0) {
    if (stopEarly || maxSpend !== undefined)
      throw new InputError('--stop-early and --max-spend need sides: give --swap, --env or --agent old,new')
    return undefined
  }
  const search = maxSpend === undefined ? stopEarly && {} : { max_usd: maxSpend }
  const { cases, sides: wanted, ...flags } = handedOver().flags ?? {}
  if (sides[0]?.agent !== undefined) flags.agent = undefined
  handedOver().flags = flags
  return { sides, stopEarly: search || undefined, rankBy, cases, ...selectSides(sides, wanted) }
}

export async function startComparison(request: ComparisonRequest, args: string[]): Promise<void> {
  const unfit = args.find((word) => UNFIT_FLAG.test(word))
  if (unfit) throw new InputError(`compare cannot be used with ${unfit}`)
  handedOver().comparison = request
  await startVitest(['run', ...args, '--coverage.enabled=false'])
}

function selectSides(all: SuiteSide[], wanted: string[] | undefined): Partial<ComparisonRequest> {
  if (!wanted) return {}
  const names = all.map(({ name }) => name)
  const unknown = wanted.find((name) => !names.includes(name))
  if (unknown !== undefined) throw new InputError(`--side ${unknown}: the sides are ${names.map(show).join(', ')}`)
  const sides = all.filter(({ name }) => wanted.includes(name))
  return { sides, declaredSides: sides.length < all.length ? names : undefined }
}
