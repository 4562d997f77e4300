import { integer, plural } from '../../basics/numbers.js'
import { compareText } from '../../basics/text.js'
import type { PassCount } from '../../domain/pass-rate.js'
import type { Test } from '../../domain/schema.js'
import { savedTrialsOf, tableOfTest } from '../../evidence/comparison/trials.js'
import { type CaseChange, changedCases } from '../../verdicts/changed-cases.js'
import { type Block, firstOf } from '../document.js'
import { isCompareTest } from '../outcome.js'

const MOST_TESTS = 10

/**
 * For the test that `compare` makes: the tests that each side passes less often than the baseline, or more often.
 * Without `mostSides`, nothing is cut.
 */
export function brokenAndMended(test: Test, mostSides = Infinity): Block[] {
  if (!isCompareTest(test)) return []
  // The verdicts join tests that have the same input into one case. Without the digest, each is listed by itself.
  const table = tableOfTest(
    test,
    savedTrialsOf(test).map((trial) => Object.assign(trial, { input_digest: undefined })),
  )
  const [baseline, ...others] = table.rows
  if (!baseline) return []
  const most = mostSides === Infinity ? Infinity : MOST_TESTS
  const changed = others.flatMap((row) => {
    const changes = changedCases(table, [baseline, row], [])
    const broken = changes.filter(({ gain }) => gain < 0)
    const mended = changes.filter(({ gain }) => gain > 0)
    return changes.length > 0
      ? [[...changeLines(row.side, 'breaks', broken, most), ...changeLines(row.side, 'mends', mended, most)]]
      : []
  })
  if (changed.length === 0) return []
  const [shown, more] = firstOf(changed, mostSides, 'side')
  return [{ heading: `Tests broken and mended, against ${baseline.side}` }, { lines: shown.flat() }, ...more]
}

/** The largest changes first. */
function changeLines(side: string, verb: string, changes: CaseChange<unknown>[], most: number): string[] {
  if (changes.length === 0) return []
  const runs = ({ passed, failed }: PassCount) => passed + failed
  const share = (count: PassCount) => `${count.passed}/${runs(count)}`
  const listed = changes
    .toSorted((a, b) => Math.abs(b.gain) - Math.abs(a.gain) || compareText(a.case ?? '', b.case ?? ''))
    .slice(0, most)
    .map(({ case: name, before, after }) =>
      runs(before) + runs(after) > 2 ? `  ${name} (${share(before)}, then ${share(after)})` : `  ${name}`,
    )
  const left = changes.length - listed.length
  const rest = left > 0 ? [`  and ${integer(left)} more`] : []
  return [`${side} ${verb} ${plural(changes.length, 'test')}:`, ...listed, ...rest]
}
