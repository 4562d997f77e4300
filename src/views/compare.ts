import { groupBy } from '../basics/groups.js'
import { integer, plural } from '../basics/numbers.js'
import { compareText } from '../basics/text.js'
import type { PassCount } from '../domain/pass-rate.js'
import type { Test } from '../domain/schema.js'
import { savedTrialsOf, tableOfTest } from '../evidence/comparison/trials.js'
import { COMPARE } from '../evidence/join-turns.js'
import { type CaseChange, changedCases } from '../verdicts/changed-cases.js'
import { type Block, firstOf, firstWarnings, linesOfFirst } from './document.js'

const MOST_LISTED = 5
/** The model's name, and four words of the prompt. */
const WORDS_OF_AN_OPENING = 5

/** For the test that `compare` makes: the tests that each side passes less often than the baseline, or more often. */
export function brokenAndMended(test: Test, mostSides: number): Block[] {
  if (test.id !== COMPARE) return []
  // Tests that are one case to the verdicts each break by themselves.
  const table = tableOfTest(
    test,
    savedTrialsOf(test).map((trial) => Object.assign(trial, { input_digest: undefined })),
  )
  const [baseline, ...others] = table.rows
  if (!baseline) return []
  const changed = others.flatMap((row) => {
    const changes = changedCases(table, [baseline, row], [])
    const broken = changes.filter(({ gain }) => gain < 0)
    const mended = changes.filter(({ gain }) => gain > 0)
    return changes.length > 0
      ? [[...changeLines(row.side, 'breaks', broken), ...changeLines(row.side, 'mends', mended)]]
      : []
  })
  if (changed.length === 0) return []
  const [shown, more] = firstOf(changed, mostSides, 'side')
  return [{ heading: `Tests broken and mended, against ${baseline.side}` }, { lines: shown.flat() }, ...more]
}

/** The largest changes first. */
function changeLines(side: string, verb: string, changes: CaseChange<unknown>[]): string[] {
  if (changes.length === 0) return []
  const runs = ({ passed, failed }: PassCount) => passed + failed
  const share = (count: PassCount) => `${count.passed}/${runs(count)}`
  const listed = changes
    .toSorted((a, b) => Math.abs(b.gain) - Math.abs(a.gain) || compareText(a.case ?? '', b.case ?? ''))
    .slice(0, 2 * MOST_LISTED)
    .map(({ case: name, before, after }) =>
      runs(before) + runs(after) > 2 ? `  ${name} (${share(before)}, then ${share(after)})` : `  ${name}`,
    )
  const left = changes.length - listed.length
  const rest = left > 0 ? [`  and ${integer(left)} more`] : []
  return [`${side} ${verb} ${plural(changes.length, 'test')}:`, ...listed, ...rest]
}

/** What the run of a comparison showed beside its evidence. Some of it quotes prompts and vendors. */
export interface Remarks {
  /** Failures at import, in a shared hook or of a worker. */
  errors: { file: string; sides: string[]; message: string }[]
  unhandledErrors: string[]
  withoutModel: { name: string; failed: boolean }[]
  abTests: number
  /** As `FROM=TO: the opening of the prompt`. */
  touched: string[]
  rejections: string[]
}

export function comparisonNotes(remarks: Remarks): Block[] {
  const { errors, unhandledErrors, touched, rejections } = remarks
  const warnings = [
    ...distinctRejections(rejections),
    ...errors.map(({ file, sides, message }) => `${file} failed outside its tests on ${sides.join('; ')}: ${message}`),
    ...[...new Set(unhandledErrors)].map((message) => `An error was not handled: ${message}`),
  ]
  return [...touchedBlocks(touched), ...leftOutBlocks(remarks), ...firstWarnings(warnings, 2 * MOST_LISTED)]
}

/** A vendor's message may hold the id or the size of each request. */
function distinctRejections(rejections: string[]): string[] {
  const withoutNumbers = (text: string) => text.replace(/(?<=: .*)\S*\d\S*/g, '')
  return [...groupBy(rejections, withoutNumbers).values()].map(([first]) => first)
}

/** Prompts from one template open alike, so each template gets one line, and a grader's stands out. */
function touchedBlocks(touched: string[]): Block[] {
  if (touched.length === 0) return []
  const prompts = new Set(touched.map((text) => text.replace(/=.*?: /, ': ')))
  const openingOf = (text: string) => text.replace(/\d+/g, '').split(' ', WORDS_OF_AN_OPENING).join(' ')
  const templates = [...groupBy(prompts, openingOf).values()].sort((a, b) => b.length - a.length)
  const lines = templates.map(([first, ...alike]) =>
    alike.length > 0 ? `${first} (and ${alike.length} like it)` : first,
  )
  return [
    { heading: 'Prompts that a swap touched' },
    ...linesOfFirst(lines, 2 * MOST_LISTED, 'prompt'),
    { lines: ['If one is a grader, put its call inside usage.judge, which no swap touches.'] },
  ]
}

function leftOutBlocks({ withoutModel, abTests }: Remarks): Block[] {
  const failed = withoutModel.filter((test) => test.failed)
  const [shown, more] = firstOf(failed, MOST_LISTED, 'failed test')
  const lines = [
    ...(abTests > 0 ? [`Left out: ${plural(abTests, 'ab test')}, since an ab has sides of its own.`] : []),
    ...(withoutModel.length > 0 ? [`Not compared: ${plural(withoutModel.length, 'test')} that used no model.`] : []),
    ...shown.map(({ name }) => `  failed: ${name}`),
  ]
  return lines.length > 0 ? [{ lines: ['', ...lines] }, ...more] : []
}
