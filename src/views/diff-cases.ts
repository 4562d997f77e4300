import type { ChangedCase, Examples } from '../analysis/diff/compare-rows.js'
import { plural } from '../basics/numbers.js'
import type { Answers, SavedAnswer } from '../domain/transcripts.js'
import type { CaseResult } from '../verdicts/changed-cases.js'
import { questionFields } from './answers/question.js'
import { type Block, section, tableOfFirst } from './document.js'
import { scoreText } from './experiment/table.js'
import { excerpt } from './transcript.js'

/** The executions behind the changed cases, and what each run saved of their answers. */
export interface CaseAnswers {
  examples: Examples
  before: Answers
  after: Answers
}

const MOST_ROWS = 15
const MOST_QUOTED = 5
const MOST_FIELDS = 4
const ROOM_OF_A_TEXT = { lines: 1, characters: 400 }

function labelOf({ test, side, case: name }: ChangedCase): string {
  return `${test}${side === null ? '' : ` [${side}]`}${name === null ? '' : `: ${name}`}`
}

function resultText({ passed, failed, scores }: CaseResult): string {
  const single = passed > 0 ? 'passed' : 'failed'
  const outcome = passed + failed === 1 ? single : `passed ${passed}/${passed + failed}`
  return [outcome, ...Object.entries(scores).map(([name, value]) => `${name} ${scoreText(value)}`)].join(', ')
}

/** The cases that went differently, and both answers of the first that got worse. `changed` has the worst first. */
export function changedCaseBlocks(changed: readonly ChangedCase[], answers: CaseAnswers): Block[] {
  const worse = changed.filter((each) => each.worse)
  const better = changed.filter((each) => !each.worse).reverse()
  const table = (cases: ChangedCase[], direction: string): Block[] => {
    const cellsOf = (each: ChangedCase) => [labelOf(each), resultText(each.before), resultText(each.after)]
    const rows = tableOfFirst(cases, MOST_ROWS, 'case', ['case', 'before', 'after'], cellsOf)
    return section(`${plural(cases.length, 'case')} got ${direction}`, rows)
  }
  const quoted = worse.slice(0, MOST_QUOTED).flatMap((each) => bothAnswers(each, answers))
  return [...table(worse, 'worse'), ...quoted, ...table(better, 'better')]
}

function bothAnswers(changed: ChangedCase, answers: CaseAnswers): Block[] {
  const example = answers.examples.get(changed)
  if (!example) return []
  const before: SavedAnswer = answers.before.get(example.before) ?? {}
  const after: SavedAnswer = answers.after.get(example.after) ?? {}
  const question = after.question ?? before.question
  const reasons = Object.entries(after.reasons ?? {}).filter(([name]) => Object.hasOwn(changed.after.scores, name))
  const texts: [label: string, text: string | undefined][] = [
    ...(question === undefined ? [] : questionFields(question, example.after.case).slice(0, MOST_FIELDS)),
    ['answer before', before.output],
    ['answer after', after.output],
    ['failure', after.failure],
    ...reasons.map(([name, reason]): [string, string] => [`reason for ${name}`, reason]),
  ]
  const lines = texts.flatMap(([label, text]) => (text === undefined ? [] : `${label}: ${onOneLine(text)}`))
  return lines.length > 0 ? [{ heading: labelOf(changed) }, { lines }] : []
}

const onOneLine = (text: string): string => excerpt(text.replace(/\s+/g, ' ').trim(), ROOM_OF_A_TEXT) || '(empty)'
