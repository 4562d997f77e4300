import { basename } from 'node:path'
import type { Vitest } from 'vitest/node'
import { ourCommand } from '../../basics/command.js'
import { object } from '../../basics/json.js'
import { plural } from '../../basics/numbers.js'
import { pathFrom } from '../../basics/paths.js'
import type { Options } from '../../domain/options.js'
import { recordsOfRun } from '../../domain/raw.js'
import type { Evidence, Test } from '../../domain/schema.js'
import { goneFrom } from '../../replay/inventory.js'
import { Savings } from '../../views/auto-mode.js'
import type { Block } from '../../views/document.js'
import { testsIn } from '../worker/test-names.js'
import { declaredTest } from './declared-test.js'
import { handedOver } from './handover.js'
import { OPTION_NAMES, OPTIONS } from './option-table.js'
import { environmentOptions, mergeOptions, optionIn } from './options.js'

const savingsByWatcher = new WeakMap<Vitest, Savings>()

/** What only the terminal adds to a summary, since the evidence knows neither the command nor earlier runs. */
export function replayNotes(vitest: Vitest, evidence: Evidence): Block[] {
  // Recording again does not mend a miss that a clock in the prompt causes.
  if (evidence.warnings.some(({ code, message }) => code === 'replay_miss' && !message.includes('replayIgnore'))) {
    const compare = handedOver().comparison?.words
    const command = ourCommand(
      compare ? [...compare, '--mode', 'auto'] : ['run', '--mode', 'auto', ...ownFlags(), ...vitestArguments()],
    )
    return [{ warning: `Record all that is missing, and pay for nothing else, with:\n${command}` }]
  }
  if (evidence.run.mode !== 'auto') return []
  const notes = renamedTests(vitest, evidence)
  if (!vitest.config.watch) return notes
  const savings = savingsByWatcher.get(vitest) ?? new Savings()
  savingsByWatcher.set(vitest, savings.add(recordsOfRun(evidence)))
  return [...notes, { lines: ['', `since watching began: ${savings}`] }]
}

/** A recording is found by its test's name, so a name with the time or a random id in it is billed on every run. */
function renamedTests(vitest: Vitest, { tests }: Evidence): Block[] {
  const billed = new Set(tests.filter(hasBilledExecution).map(({ file }) => file))
  const someCases = givenOptions().cases !== undefined
  const gone = vitest.state
    .getFiles()
    .filter((task) => billed.has(pathFrom(vitest.config.root, task.filepath)))
    .flatMap((task) => {
      const project = task.projectName ?? ''
      const file = { file: task.filepath, project, projectRoot: vitest.getProjectByName(project).config.root }
      // A test that did not pass may have failed on its options, so which cases it has is not known.
      const declared = testsIn(task).map((test) => declaredTest(test, someCases || test.result?.state !== 'pass'))
      return goneFrom(file, declared)
    })
  if (gone.length === 0) return []
  const warning =
    `Tests were billed in full, while their files have ${plural(gone.length, 'recording')} under a name that is gone, ` +
    `such as "${gone[0]}". A name that changes on each run is billed on each run, so give it a fixed one. ` +
    `After a rename, use: ${ourCommand(['recordings', '--prune'])}`
  return [{ warning }]
}

function hasBilledExecution({ executions }: Test): boolean {
  return executions.some(({ totals }) => totals.calls > 0 && !totals.not_billed?.calls)
}

const givenOptions = (): Options => mergeOptions(environmentOptions(), handedOver().flags ?? {})

/** The same repetitions, cases and limits as this run had. The configuration gives its own again. */
function ownFlags(): string[] {
  const given = givenOptions()
  return OPTION_NAMES.filter((name) => name !== 'mode').flatMap((name) => {
    const flag = OPTIONS[name].flag?.[0].split(' ')[0]
    const { table } = OPTIONS[name]
    const value = table ? object(optionIn(given, name))[table.keyOfFlag] : optionIn(given, name)
    if (!flag || value === undefined || value === false) return []
    return value === true ? flag : [value].flat().map((each) => `${flag}=${each}`)
  })
}

/** The same selection of tests. A program that started Vitest itself has arguments of its own. */
function vitestArguments(): string[] {
  const [, program = '', ...args] = process.argv
  if (!basename(program).startsWith('vitest')) return []
  if (/^(?:run|watch|dev)$/.test(args[0] ?? '')) args.shift()
  const isReporter = (at: number) => args[at]?.startsWith('--reporter') || args[at - 1] === '--reporter'
  return args.filter((each, at) => !isReporter(at) && !/^(?:--watch|-w|--run)$/.test(each))
}
