import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { writeAtomically } from '../basics/files.js'
import { type RawExecution, type RawRun, type RawTest, recordsOf } from '../domain/raw.js'
import type { Experiment, Run, Warning } from '../domain/schema.js'
import { decidingSwaps, type SuiteSide } from '../domain/suite-sides.js'
import { ASSERTED_NOTHING, COMPARISON_STOPPED } from '../domain/turn.js'
import type { FileFacts } from '../journal/file-facts.js'
import type { JournalReader } from '../journal/reader.js'
import { OutlineReader } from '../prompts/outline-reader.js'
import { shuffled } from '../stats/schedule.js'
import { isGraded } from '../verdicts/trial.js'
import { type Doubt, weighChecks } from './checks.js'
import { reachOf } from './reach.js'
import { markCopies } from './same-requests.js'
import { executionsOf, testsOfTurn } from './turn-tests.js'
import { untouchedTests } from './untouched.js'

// `compare` runs each test file once for each side. Here those turns become the one test of its evidence.

export const COMPARE = 'compare'
const NOTES_FILE = 'comparison.json'

/** Such a run has each file, hooks and all, once for each of its turns. */
export const isComparison = ({ tests }: Pick<RawRun, 'tests'>): boolean => tests.some(({ id }) => id === COMPARE)

/** Warnings that are messages to the main process. Some quote prompts and vendors, so only the terminal shows them. */
const PASSING_NOTES = ['swap_touched', 'swap_rejected', 'swap_failed', COMPARISON_STOPPED, ASSERTED_NOTHING]

/** What the main process knows of a comparison. It lies in the run's folder, so that a killed run can be recovered. */
export interface ComparisonNotes {
  sides: string[]
  definitions?: SuiteSide[]
  experiment: Omit<Experiment, 'planned'>
  outcome: RawTest['outcome']
  /** Executions that a turn was to make, and did not. */
  notRun?: RawExecution[]
  /** Sides that did not run as they were meant to, so that their results say nothing. */
  voidSides?: string[]
  run?: Partial<Run>
  warnings?: Warning[]
}

export function saveComparisonNotes(runFolder: string, notes: ComparisonNotes): void {
  writeAtomically(join(runFolder, NOTES_FILE), JSON.stringify(notes))
}

/** Gives the facts of any other run as they are. */
export function joinTurns(raw: RawRun, reader: JournalReader): RawRun {
  const path = join(reader.folder, NOTES_FILE)
  if (!existsSync(path)) return raw
  const notes: ComparisonNotes = JSON.parse(readFileSync(path, 'utf8'))
  const files = [...reader.files.values()]
  const outlines = new OutlineReader(reader.folder)
  const test = comparisonTest(files, notes, outlines)
  markCopies(test.executions, outlines)
  const ofProbes = new Set(files.flatMap(({ turn, warnings }) => (turn?.isProbe ? warnings : [])))
  // A probe also asks for the recordings of tests that the recorded search never chose.
  const isKept = (warning: Warning) =>
    !PASSING_NOTES.includes(warning.code) && !(warning.code === 'replay_miss' && ofProbes.has(warning))
  const warnings = [...raw.warnings.filter(isKept), ...(notes.warnings ?? [])]
  return {
    run: { ...raw.run, ...notes.run },
    tests: test.experiment?.cases?.length ? [test] : [],
    outside_tests: [...raw.outside_tests, ...files.flatMap(spentInProbe)],
    warnings: [...new Map(warnings.map((warning) => [warning.message, warning])).values()],
  }
}

function comparisonTest(files: readonly FileFacts[], notes: ComparisonNotes, outlines: OutlineReader): RawTest {
  const { sides, definitions = [], experiment, outcome, notRun = [] } = notes
  const noted = files.map((facts) => ({ facts, tests: testsOfTurn(facts) }))
  const turns = noted.filter(({ facts: { turn } }) => turn && !turn.isProbe)
  const all = turns.flatMap(({ tests }) => tests)
  const used = all.filter(({ usedModel }) => usedModel).map(({ name }) => name)
  // A probe stops a call before it shows that a mock would have answered.
  const mocked = new Set(all.filter(({ isMocked }) => isMocked).map(({ name }) => name))
  const expected = experiment.cases?.filter((name) => !mocked.has(name)) ?? []
  const checks = weighChecks(noted)
  const cases = shuffled([...new Set([...expected, ...used, ...checks.cases])])
  const places = new Map(cases.map((name, at) => [name, at]))
  const ran = turns.flatMap(({ facts, tests }) =>
    tests.flatMap((test) => {
      const executions = executionsOf(test, facts)
      const doubt = checks.doubts.get(test.test)
      const failed_checks = checks.failedAlike.get(test.test)
      if (doubt || !failed_checks || !experiment.declared_sides)
        return executions.map((each) => inDoubt(each, doubt, notes))
      // Those checks may pass on a side that is merged in later.
      return executions.map((each) => ({ ...inDoubt(each, 'unchecked', notes), failed_checks }))
    }),
  )
  const placeOf = (execution: RawExecution) => places.get(execution.case ?? '') ?? 0
  const executions = [...ran, ...notRun]
    .filter((execution) => places.has(execution.case ?? ''))
    .map((execution) => withoutVoidResult(execution, notes))
    .sort((a, b) => placeOf(a) - placeOf(b) || a.repetition - b.repetition)
  const swaps = decidingSwaps(definitions)
  const untouched = swaps.length > 0 ? untouchedTests(turns, { baseline: sides[0], swaps }, outlines) : undefined
  for (const execution of executions) if (untouched?.has(execution.case ?? '')) execution.untouched = true
  const reach = reachOf(turns, { sides: definitions, checks: checks.cases }, outlines)
  const planned = sides.length * cases.length * (experiment.repeat ?? 1)
  const names = { id: COMPARE, name: COMPARE, file: '', project: '' }
  return { ...names, outcome, sides, experiment: { ...experiment, cases, planned, reach }, executions }
}

/** A failure is the side's own, whatever a check would have shown. */
function inDoubt(execution: RawExecution, doubt: Doubt | undefined, { experiment }: ComparisonNotes): RawExecution {
  if (!doubt || !isGraded(execution)) return execution
  // `--max-spend` came before the checks. To leave out only the passes would count against the side.
  if (doubt === 'unfinished' && experiment.ended === 'max_usd') return { ...execution, classification: 'interrupted' }
  if (execution.classification !== 'passed') return execution
  return { ...execution, missing: 'unchecked' }
}

function withoutVoidResult(execution: RawExecution, { experiment, voidSides }: ComparisonNotes): RawExecution {
  const ungraded = { ...execution, scores: undefined, failure: undefined }
  if (voidSides?.includes(execution.name)) return { ...ungraded, classification: 'interrupted', missing: 'interrupted' }
  // Reaching `--max-spend` is an ordinary end, so what it cut short is left out and not missing.
  const wasCutShort = experiment.ended === 'max_usd' && execution.classification === 'interrupted'
  return wasCutShort ? { ...ungraded, classification: 'skipped', missing: undefined } : execution
}

/** What a probe could not refuse belongs to no side, nor does the spend of a turn that was set aside. */
function spentInProbe(facts: FileFacts): RawRun['outside_tests'] {
  if (!facts.turn?.isProbe) return []
  return testsOfTurn(facts).flatMap(({ test }) => {
    const children = test.executions
      .filter((execution) => recordsOf(execution).length > 0)
      .map(({ records, children }) => ({ name: `probe of ${test.name}`, records, children }))
    return children.length > 0 ? { name: 'outside tests', file: test.file, records: [], children } : []
  })
}
