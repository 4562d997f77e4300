import { useMemo } from 'preact/hooks'
import { dearestFirst, expenseOf } from '../../../analysis/expense.js'
import { groupBy } from '../../../basics/groups.js'
import { orUnknown } from '../../../basics/numbers.js'
import { recordsOfRun } from '../../../domain/raw.js'
import type { UsageRecord } from '../../../domain/schema.js'
import { COUNTERS } from '../../../domain/tokens.js'
import { UNKNOWN_MODEL } from '../../../pricing/names.js'
import { callCount } from '../../figures.js'
import { costText, USAGE_COLUMNS } from '../../usage-rows.js'
import { PagedTable, useReport } from './parts.js'

const SUFFIXES: Record<UsageRecord['origin'], string> = { live: '', replay: ' (replayed)', mock: ' (mocked)' }

export function Models() {
  const { evidence } = useReport()
  const rows = useMemo(() => {
    const groups = groupBy(recordsOfRun(evidence), ({ model, origin }) => (model ?? UNKNOWN_MODEL) + SUFFIXES[origin])
    const models = [...groups].map(([name, records]) => ({ name, expense: expenseOf(records) }))
    return dearestFirst(models).map(({ name, expense }) => [
      name,
      callCount(expense.totals),
      ...COUNTERS.map((counter) => orUnknown(expense.totals.tokens[counter])),
      costText(expense),
    ])
  }, [evidence])
  return (
    <>
      <PagedTable name="models" rows={[['model', ...USAGE_COLUMNS], ...rows]} size={10} />
      {rows.some((row) => row.includes('?')) && <p class="muted">A ? is a count that the vendor did not report.</p>}
    </>
  )
}
