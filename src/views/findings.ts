import { type Group, groupBy } from '../basics/groups.js'
import { dollars, integer, plural } from '../basics/numbers.js'
import type { Evidence, Finding } from '../domain/schema.js'
import { addKnown } from '../domain/tokens.js'
import { bySaving } from '../evidence/findings.js'
import { sum } from '../stats/intervals.js'
import { type Block, firstOf } from './document.js'
import { someOf } from './figures.js'

const MOST_SIDES = 4

/** Findings with the same message. They have one fix, so they are shown once, however many tests or sides have them. */
export interface Cause extends Omit<Finding, 'test' | 'side'> {
  /** Each test once, with those of its sides that have the finding. */
  places: { test: Finding['test']; sides: string[] }[]
}

export function causesOf(findings: readonly Finding[]): Cause[] {
  // Findings with and without a saving stay apart, or the sum of the known savings would seem to be that of all.
  const groups = groupBy(findings, ({ message, saving_usd }) => `${saving_usd === null} ${message}`)
  return [...groups.values()].map(causeOf).sort(bySaving)
}

function causeOf(findings: Group<Finding>): Cause {
  const [{ code, message }] = findings
  const byTest = groupBy(findings, ({ test }) => test)
  return {
    code,
    message,
    places: [...byTest].map(([test, own]) => ({ test, sides: own.flatMap(({ side }) => side ?? []) })),
    tokens: sum(findings.map(({ tokens }) => tokens)),
    saving_usd: findings.map(({ saving_usd }) => saving_usd).reduce(addKnown),
  }
}

/** For example `in "refunds" (sides terse, curt) and 2 more tests`. */
export function placeText({ places: [first, ...others] }: Cause, tests: Evidence['tests']): string {
  const name = tests.find(({ id }) => id === first?.test)?.name
  const place = name === undefined ? 'outside tests' : `in "${name}"${sidesText(first?.sides ?? [])}`
  return others.length > 0 ? `${place} and ${plural(others.length, 'more test')}` : place
}

function sidesText(sides: readonly string[]): string {
  if (sides.length === 0) return ''
  return ` (${sides.length === 1 ? 'side' : 'sides'} ${someOf(sides, MOST_SIDES)})`
}

function stakes({ tokens, saving_usd }: Pick<Finding, 'tokens' | 'saving_usd'>): string {
  const concerned = `${integer(tokens)} tokens`
  return saving_usd === null ? concerned : `Estimated saving ${dollars(saving_usd)} (${concerned})`
}

/** Two fixes in one test can save the same tokens, so their savings together can be more than it costs. */
export function overlapNotes(causes: readonly Cause[]): string[] {
  const tests = causes.flatMap(({ places, saving_usd }) => (saving_usd === null ? [] : places.map(({ test }) => test)))
  if (new Set(tests).size === tests.length) return []
  return ['Each saving is for its fix alone. Findings in one test can be about the same tokens, so do not add them up.']
}

/** The first `most` causes. */
export function findingBlocks({ findings = [], tests }: Pick<Evidence, 'findings' | 'tests'>, most: number): Block[] {
  const [shown, more] = firstOf(causesOf(findings), most, 'finding')
  if (shown.length === 0) return []
  const lines = shown.flatMap((cause) => [`${stakes(cause)} ${placeText(cause, tests)}:`, `  ${cause.message}`])
  return [{ heading: 'Findings' }, { lines: [...lines, ...overlapNotes(shown)] }, ...more]
}
