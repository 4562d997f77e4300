import { plural } from '../basics/numbers.js'
import { trialsOf } from '../domain/pass-rate.js'
import type { Evidence, Execution, Test } from '../domain/schema.js'
import { caseBlocks, caseJson, questionLines } from './answers/answer-lines.js'
import { sidesInOrder, worstFirst } from './answers/case-table.js'
import { type ChosenCase, worstCases } from './answers/worst-cases.js'
import { type Block, heightOf, withinLines } from './document.js'
import { comparisonBlocks } from './experiment/blocks.js'
import { brokenAndMended } from './experiment/broken-tests.js'
import { failureBlocks } from './failures.js'
import { runOutcomeOf } from './outcome.js'
import { BRIEF_ROWS, MARKDOWN_ROWS, summary, TERMINAL_ROWS } from './summary.js'
import { executionTrees, type Texts, testLines, transcriptsJson } from './test-tree.js'
import { type Room, WHOLE } from './transcript.js'

// What `show` prints. Without `all`, each view fits two screens, and says how to get the rest.

type Shown = Texts & { all: boolean }

const MOST_LINES = 100
const MOST_CASES = 10
const WORST_CASES = 3
const MOST_TREES = 20
const REMEDY = 'add --all, or narrow it with a test, --case or --side'

/** Few answers get more room each. */
function roomFor(executions: number, all: boolean): Room {
  if (all) return WHOLE
  return executions <= 3 ? { lines: 15, characters: 1500 } : { lines: 4, characters: 320 }
}

const fitted = (blocks: Block[], most = MOST_LINES): Block[] => withinLines(blocks, most, REMEDY)

export function runBlocks(evidence: Evidence, all: boolean): Block[] {
  if (all) {
    const rows = Object.keys(MARKDOWN_ROWS).map((key) => [key, Infinity])
    return summary(evidence, Object.fromEntries(rows))
  }
  const usual = summary(evidence, TERMINAL_ROWS)
  const blocks = heightOf(usual) <= MOST_LINES ? usual : summary(evidence, BRIEF_ROWS)
  const more = 'More: show TEST for its worst cases, show --failed, show --all, or explain TEST for where its cost went'
  return [...fitted(blocks), { lines: ['', more] }]
}

export function testBlocks(test: Test, shown: Shown): Block[] {
  const trees = () => treeBlocks(test, test.executions, shown)
  if (shown.all)
    return [...trees(), ...comparisonBlocks(test), ...brokenAndMended(test), ...failureBlocks([test], true)]
  const failures = fitted(failureBlocks([test]), MOST_LINES / 8)
  if (!test.sides) return [...trees(), ...failures]

  const [side] = sidesInOrder(test)
  const own = trialsOf(test).filter((each) => each.side === side)
  const worst = worstCases(test, own).slice(0, WORST_CASES)
  const answers = worst.flatMap((each) => caseBlocks(each, shown.answers, { lines: 3, characters: 240 }))
  return [
    { heading: test.id },
    { lines: testLines(test) },
    ...fitted(comparisonBlocks(test, test.sides.length > 2 ? TERMINAL_ROWS.sides : undefined), MOST_LINES / 2),
    ...fitted(brokenAndMended(test, TERMINAL_ROWS.sides), MOST_LINES / 8),
    ...failures,
    { heading: `The worst cases of ${side}, worst first` },
    ...fitted(answers, MOST_LINES / 2),
    { lines: ['', "More: --case NAME for every side's answer, --side NAME, both for the calls, --failed, or --all"] },
  ]
}

/** Executions with their answers and their calls. */
export function treeBlocks(test: Test, executions: readonly Execution[], shown: Shown): Block[] {
  const { all, answers } = shown
  const listed = all || executions.length <= MOST_TREES ? executions : worstFirst(executions).slice(0, MOST_TREES)
  const room = roomFor(listed.length, all)
  const asked = new Set(listed.map((each) => each.case)).size === 1 ? questionLines(listed, answers, room) : []
  // Printed above only some executions, the whole test's outcome and cost would be taken for theirs.
  const totals = executions.length === test.executions.length ? testLines(test) : []
  const lines = [...totals, ...asked, ...executionTrees(test, listed, shown, room)]
  const blocks = [{ heading: test.id }, { lines }]
  return all ? blocks : [...fitted(blocks), ...leftOut(executions.length - listed.length, 'execution')]
}

export function caseListBlocks(cases: readonly ChosenCase[], { answers, all }: Shown): Block[] {
  if (cases.length === 0) return [{ heading: 'No execution failed' }]
  const room = roomFor(cases.length > 1 ? Infinity : (cases[0]?.executions.length ?? 0), all)
  const listed: Block[][] = []
  let lines = 0
  for (const each of cases) {
    const blocks = caseBlocks(each, answers, room)
    lines += heightOf(blocks)
    if (!all && listed.length > 0 && (lines > MOST_LINES || listed.length === MOST_CASES)) break
    listed.push(blocks)
  }
  const hint = answers.size > 0 ? [] : [{ lines: ['', 'This run saved no answers. Give them with usage.output().'] }]
  return [...(all ? listed.flat() : fitted(listed.flat())), ...leftOut(cases.length - listed.length, 'case'), ...hint]
}

export function casesJson(cases: readonly ChosenCase[], shown: Shown): object {
  const listed = (shown.all ? cases : cases.slice(0, MOST_CASES)).map((each) => ({
    ...caseJson(each, shown.answers),
    transcripts: shown.transcripts && transcriptsJson(each.executions, shown),
  }))
  return { cases: listed, left_out: cases.length - listed.length }
}

export function failedRunBlocks(evidence: Evidence, cases: readonly ChosenCase[], shown: Shown): Block[] {
  const { headline, notes } = runOutcomeOf(evidence)
  return [{ heading: headline }, { lines: notes }, ...caseListBlocks(cases, shown)]
}

const leftOut = (count: number, noun: string): Block[] =>
  count > 0 ? [{ lines: ['', `… and ${plural(count, `more ${noun}`)}; ${REMEDY}`] }] : []
