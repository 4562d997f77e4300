import { dearestFirst, expenseOfTest } from '../analysis/expense.js'
import { type RawTest, recordsOfRun } from '../domain/raw.js'
import type { Evidence, Test, UsageRecord } from '../domain/schema.js'
import { Savings } from './auto-mode.js'
import { type Block, firstOf, firstWarnings, withinLines } from './document.js'
import { comparisonBlocks } from './experiment/blocks.js'
import { brokenAndMended } from './experiment/broken-tests.js'
import { failureBlocks } from './failures.js'
import { findingBlocks } from './findings.js'
import { notesOnTotals, shortfallLines, title, totalLines, unwatchedLine } from './headline.js'
import { isCompareTest, runOutcomeOf } from './outcome.js'
import { howToGetPrices } from './price-import.js'
import { expenseCells, groupRows, modelsOf, testLabel } from './usage-rows.js'

/** How many of each thing a summary lists, so that it stays short for any suite. */
export const TERMINAL_ROWS = {
  models: 10,
  comparisons: 3,
  sides: 6,
  tests: 5,
  findings: 3,
  warnings: 8,
  failureLines: 30,
}
export const BRIEF_ROWS = { models: 5, comparisons: 1, sides: 6, tests: 5, findings: 3, warnings: 3, failureLines: 10 }
export const MARKDOWN_ROWS = {
  models: 50,
  comparisons: 25,
  sides: 20,
  tests: 50,
  findings: 10,
  warnings: 50,
  failureLines: 250,
}

/** A live run passes `facts`: its tests with the failure messages that evidence leaves out. */
export function summary(evidence: Evidence, most = TERMINAL_ROWS, facts: readonly RawTest[] = evidence.tests): Block[] {
  const onlyLine = unwatchedLine(evidence)
  if (onlyLine) return [{ heading: onlyLine }]
  const [comparisons, moreComparisons] = firstOf(
    evidence.tests.filter((test) => test.comparison),
    most.comparisons,
    'A/B test',
  )
  const records = recordsOfRun(evidence)
  const failures = failureBlocks(facts, most.failureLines === Infinity)
  const warnings = evidence.warnings.map(({ message }) => message)
  return [
    { heading: title(evidence) },
    {
      lines: [
        ...totalLines(evidence.totals, records),
        ...shortfallLines(evidence),
        ...(evidence.run.mode === 'auto' ? [`auto: ${new Savings().add(records)}`] : []),
        ...outcomeLines(evidence),
        ...notesOnTotals(evidence),
        ...howToGetPrices(evidence),
      ],
    },
    ...modelTable(records, most.models),
    ...comparisons.flatMap((test) => [...comparisonBlocks(test, most.sides), ...brokenAndMended(test, most.sides)]),
    ...moreComparisons,
    ...withinLines(failures, most.failureLines, 'quickstarted show --failed has them'),
    ...testTable(evidence.tests, most.tests),
    ...findingBlocks(evidence, most.findings),
    ...firstWarnings(warnings, most.warnings),
  ]
}

/** A run whose calls were all mocked gets none. */
function modelTable(records: readonly UsageRecord[], most: number): Block[] {
  if (records.every(({ origin }) => origin === 'mock')) return []
  const [shown, more] = firstOf(modelsOf(records), most, 'model')
  return shown.length > 0 ? [{ table: groupRows('model', shown) }, ...more] : []
}

function outcomeLines(evidence: Evidence): string[] {
  const { state, headline, notes } = runOutcomeOf(evidence)
  return state === 'failed' ? [`outcome: ${headline.toLowerCase()}`, ...notes] : notes
}

/** Replayed calls count too, since a test is no cheaper for having been recorded. */
function testTable(tests: readonly Test[], most: number): Block[] {
  const all = tests.filter((test) => !isCompareTest(test)).map((test) => ({ test, expense: expenseOfTest(test) }))
  const rows = dearestFirst(all.filter(({ expense }) => expense.live ?? expense.replayed))
    .slice(0, most)
    .map(({ test, expense }) => [testLabel(test), ...expenseCells(expense)])
  return rows.length > 0 ? [{ table: [['most expensive tests', 'calls', 'tokens', 'cost'], ...rows] }] : []
}
