import { groupBy } from '../basics/groups.js'
import { plural } from '../basics/numbers.js'
import { type Block, firstOf, firstWarnings, linesOfFirst } from './document.js'

const MOST_LISTED = 10
const MOST_FAILED_TESTS = 5
/** The model's name, and four words of the prompt. */
const WORDS_OF_AN_OPENING = 5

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
  return [...touchedBlocks(touched), ...leftOutBlocks(remarks), ...firstWarnings(warnings, MOST_LISTED)]
}

/** A vendor's message may hold each request's id or size, so messages that differ only in numbers count as one. */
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
    ...linesOfFirst(lines, MOST_LISTED, 'prompt'),
    { lines: ['If one is a grader, put its call inside usage.judge, which no swap touches.'] },
  ]
}

function leftOutBlocks({ withoutModel, abTests }: Remarks): Block[] {
  const failed = withoutModel.filter((test) => test.failed)
  const [shown, more] = firstOf(failed, MOST_FAILED_TESTS, 'failed test')
  const lines = [
    ...(abTests > 0 ? [`Left out: ${plural(abTests, 'ab test')}, since an ab has sides of its own.`] : []),
    ...(withoutModel.length > 0 ? [`Not compared: ${plural(withoutModel.length, 'test')} that used no model.`] : []),
    ...shown.map(({ name }) => `  failed: ${name}`),
  ]
  return lines.length > 0 ? [{ lines: ['', ...lines] }, ...more] : []
}
