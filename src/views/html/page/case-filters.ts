import { anyOf } from '../../../secrets/patterns.js'
import { type CaseRow, hasFailed, lossOf } from '../../answers/case-table.js'
import { answers } from './this-run.js'

/** Which cases a reader can ask for, in the order of the buttons. */
export const ONLY: Record<string, { label: string; has(row: CaseRow): boolean }> = {
  differ: { label: 'sides differ', has: ({ spread }) => spread > 0 },
  failed: { label: 'any failed', has: ({ results }) => results.some(hasFailed) },
  missing: { label: 'missing', has: ({ results }) => results.some(({ isIncomplete }) => isIncomplete) },
  unrun: {
    label: 'not run or skipped',
    has: ({ results }) => results.some(({ label }) => label.kind === 'unrun' || label.kind === 'skipped'),
  },
}

export const BY_NAME = 'case'
export const bySide = (side: string): string => `side ${side}`

/** Puts `case 2` before `case 10`. */
const byName = new Intl.Collator('en', { numeric: true }).compare

/**
 * `sort` is `BY_NAME` or `bySide`, after a `-` for the reverse. Without it, the cases where the side in the column
 * `loser` loses most come first, or else those where the sides differ most.
 */
export function sortedCases(rows: readonly CaseRow[], sort: string, sides: string[], loser: number): CaseRow[] {
  const sign = sort.startsWith('-') ? -1 : 1
  const by = sort.replace(/^-/, '')
  if (by === BY_NAME) return rows.toSorted((a, b) => sign * byName(a.name, b.name))
  const column = sides.findIndex((side) => bySide(side) === by)
  const keyOf = (row: CaseRow): number => {
    // A case without a value goes last either way.
    if (column >= 0) return sign * (row.results[column]?.value ?? 2 * sign)
    return -(loser >= 0 ? (lossOf(row, loser) ?? 0) : row.spread)
  }
  const keyed = rows.map((row) => ({ row, key: keyOf(row), failures: row.results.filter(hasFailed).length }))
  keyed.sort((a, b) => a.key - b.key || b.failures - a.failures || byName(a.row.name, b.row.name))
  return keyed.map(({ row }) => row)
}

/** The cases that have each word in their name or question, or in any side's answer, reasons or failure. */
export function searchCases(rows: CaseRow[], query: string): CaseRow[] {
  const words = query.split(/\s+/).filter(Boolean)
  const patterns = words.map((word) => new RegExp(anyOf([word]), 'i'))
  return rows.filter((row) => patterns.every((pattern) => mentions(row, pattern)))
}

function mentions({ name, executions }: CaseRow, pattern: RegExp): boolean {
  const has = (text = '') => pattern.test(text)
  const all = executions.flat()
  if (has(name) || has(all[0] && answers.get(all[0])?.question)) return true
  return all.some((execution) => {
    const { output, failure, reasons = {} } = answers.get(execution) ?? {}
    return has(output) || has(failure) || Object.values(reasons).some(has)
  })
}
