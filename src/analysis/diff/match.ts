import { plural } from '../../basics/numbers.js'
import { isMeasured } from '../../model/pass-rate.js'
import { casesOf, type Row, withCases } from './rows.js'

export interface Matched {
  pairs: { before: Row; after: Row }[]
  added: Row[]
  absent: string[]
  /** AFTER ran them, or some of their cases, without a verdict. */
  unmeasured: Row[]
  /** The same of BEFORE, so they are listed as added. */
  withoutBaseline: Row[]
  missed: Row[]
  /** Executions of AFTER that pass rates leave out. */
  excluded: number
}

/** Most rows are: they have no cases, and every execution reached a verdict. */
const isPlainAndWhole = ({ executions, misses }: Row): boolean =>
  misses === 0 && executions.length > 0 && executions.every((each) => each.case === undefined && isMeasured(each))

/** A case is known by its name, so only the cases that both runs measured are compared. */
export function matchRows(older: Map<string, Row>, newer: Map<string, Row>): Matched {
  const absent = [...older.keys()].filter((label) => !newer.has(label))
  const matched: Matched = {
    pairs: [],
    added: [],
    absent,
    unmeasured: [],
    withoutBaseline: [],
    missed: [],
    excluded: 0,
  }
  for (const [label, after] of newer) {
    const before = older.get(label)
    if (before && isPlainAndWhole(before) && isPlainAndWhole(after)) {
      matched.pairs.push({ before, after })
      continue
    }
    const [earlier, later] = [before ? casesOf(before) : new Set<undefined>(), casesOf(after)]
    const ran = new Set(after.executions.filter((each) => each.classification !== 'skipped').map((each) => each.case))
    matched.excluded += after.executions.filter((execution) => !isMeasured(execution)).length
    if (after.misses > 0) matched.missed.push(after)
    else if ([...ran].some((name) => !later.has(name))) matched.unmeasured.push(after)
    if (before && earlier.size === 0) matched.withoutBaseline.push(after)

    const shared = (name: string | undefined) => earlier.has(name) && later.has(name)
    const compared = withCases(after, shared)
    if (before && compared.trials.length > 0) matched.pairs.push({ before: withCases(before, shared), after: compared })

    const fresh = withCases(after, (name) => !earlier.has(name))
    const freshLabel = compared.trials.length > 0 ? `${label}: ${plural(casesOf(fresh).size, 'case')}` : label
    if (fresh.trials.length > 0) matched.added.push({ ...fresh, label: freshLabel })
    const dropped = [...earlier].filter((name) => !later.has(name) && !ran.has(name)).length
    if (dropped === 0 || after.stoppedEarly || after.misses > 0) continue
    absent.push(earlier.has(undefined) ? label : `${label}: ${plural(dropped, 'case')}`)
  }
  return matched
}
