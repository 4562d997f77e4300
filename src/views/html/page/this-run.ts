import { savedPrices } from '../../../analysis/cost-by-part.js'
import { expenseOf } from '../../../analysis/expense.js'
import { recordsOfRun } from '../../../domain/raw.js'
import type { Execution, FullComparison, Test } from '../../../domain/schema.js'
import type { SavedAnswer } from '../../../domain/transcripts.js'
import { causesOf } from '../../findings.js'
import { DATA_ELEMENT, type ReportData } from '../data.js'
import { listTests } from './listed-tests.js'

// A page shows one run, so its parts import what they need of it.

const data: ReportData = JSON.parse(document.getElementById(DATA_ELEMENT)?.textContent ?? '')

export const { evidence, trend, transcripts } = data
export const prices = savedPrices(evidence)
export const runRecords = recordsOfRun(evidence)
export const runExpense = expenseOf(runRecords)
export const causes = causesOf(evidence.findings ?? [])
export const listedTests = listTests(evidence)

export type AbTest = Test & { comparison: FullComparison }
export const experiments = evidence.tests.filter((test): test is AbTest => test.comparison !== undefined)

export const answers = new Map<Execution, SavedAnswer>()
for (const [at, { executions }] of evidence.tests.entries()) {
  const questions = new Map<string | undefined, string | undefined>()
  for (const [index, execution] of executions.entries()) {
    const answer = data.answers[at]?.[index]
    if (!answer) continue
    answer.question ??= questions.get(execution.case)
    questions.set(execution.case, answer.question)
    answers.set(execution, answer)
  }
}
