import { costByPart, mainParts, partLabel } from '../../../analysis/cost-by-part.js'
import { groupBy } from '../../../basics/groups.js'
import type { Execution, Session, Totals, UsageRecord } from '../../../domain/schema.js'
import { Tally } from '../../../domain/tally.js'
import { tokenSum } from '../../../domain/tokens.js'
import { UNKNOWN_MODEL } from '../../../pricing/names.js'
import { listedTests, prices } from './this-run.js'

export type Level = 'run' | 'file' | 'test' | 'side' | 'child' | 'model' | 'part'

interface PathStep {
  level: Level
  /** Tells apart tests of one name. */
  key: string
  name: string
}

interface PlacedRecord {
  record: UsageRecord
  path: PathStep[]
}

export interface SpendNode
  extends PathStep,
    Pick<Totals, 'estimated_cost_usd' | 'cost_status' | 'true_cost' | 'calls_without_usage'> {
  tokens: number
  /** Built when first asked for, since a run can have a million. */
  children(): SpendNode[]
}

const step = (level: Level, name: string, key = name): PathStep => ({ level, name, key: `${level} ${key}` })

/** A run's calls of one origin, from file to test, side, child, model and prompt part. */
export function spendTree(origin: UsageRecord['origin']): SpendNode {
  const placed: PlacedRecord[] = []
  const visit = ({ records, children }: Session, path: PathStep[]): void => {
    for (const record of records) {
      if (record.origin === origin)
        placed.push({ record, path: [...path, step('model', record.model ?? UNKNOWN_MODEL)] })
    }
    for (const child of children) {
      // A judge is in no side's cost.
      const above = child.role === 'judge' ? path.filter(({ level }) => level !== 'side') : path
      visit(child, [...above, step('child', child.name)])
    }
  }
  for (const { id, name, file, test, sessions } of listedTests) {
    // The one test of `compare` is in no file.
    const path = [...(file ? [step('file', file)] : []), step('test', name, id)]
    for (const session of sessions) {
      visit(session, test?.sides ? [...path, step('side', (session as Execution).side ?? session.name)] : path)
    }
  }
  return nodeOf(step('run', 'whole run'), placed, 0)
}

function nodeOf(own: PathStep, placed: PlacedRecord[], depth: number): SpendNode {
  let children: SpendNode[] | undefined
  const tally = new Tally()
  for (const { record } of placed) tally.add(record, record)
  const totals = tally.totals()
  return {
    ...totals,
    ...own,
    tokens: tokenSum(totals.tokens),
    children() {
      children ??= own.level === 'model' ? partNodes(placed, totals) : branches(placed, depth)
      return children
    },
  }
}

function branches(placed: PlacedRecord[], depth: number): SpendNode[] {
  const groups = groupBy(placed, ({ path }) => path[depth]?.key ?? '')
  return [...groups.values()].flatMap((group) => {
    const next = group[0].path[depth]
    return next ? nodeOf(next, group, depth + 1) : []
  })
}

function partNodes(placed: PlacedRecord[], { calls_without_usage }: Totals): SpendNode[] {
  const records = placed.map(({ record }) => record)
  return mainParts(costByPart(records, prices)).map((part) => ({
    ...part,
    ...step('part', partLabel(part)),
    calls_without_usage,
    children: () => [],
  }))
}
