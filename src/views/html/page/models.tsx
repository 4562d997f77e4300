import { useMemo } from 'preact/hooks'
import { groupBy } from '../../../basics/groups.js'
import { orUnknown } from '../../../basics/numbers.js'
import { recordsOfRun } from '../../../model/raw.js'
import type { UsageRecord } from '../../../model/schema.js'
import { COUNTERS } from '../../../model/tokens.js'
import { UNKNOWN_MODEL } from '../../../pricing/names.js'
import { callCount } from '../../figures.js'
import { USAGE_COLUMNS } from '../../usage-rows.js'
import { Paged, Table, useReport } from './parts.js'
import { costOrder, costText, shownOf } from './usage.js'

const SUFFIXES: Record<UsageRecord['origin'], string> = { live: '', replay: ' (replayed)', mock: ' (mocked)' }

export function Models() {
  const { evidence } = useReport()
  const rows = useMemo(() => {
    const groups = groupBy(recordsOfRun(evidence), ({ model, origin }) => (model ?? UNKNOWN_MODEL) + SUFFIXES[origin])
    const models = [...groups].map(([name, records]) => ({ name, shown: shownOf(records) }))
    const order = costOrder(models.map(({ shown }) => shown))
    return models
      .sort((a, b) => order(b.shown) - order(a.shown))
      .map(({ name, shown }) => [
        name,
        callCount(shown.totals),
        ...COUNTERS.map((counter) => orUnknown(shown.totals.tokens[counter])),
        costText(shown),
      ])
  }, [evidence])
  return (
    <>
      <Paged items={rows} size={10}>
        {(shown) => <Table rows={[['model', ...USAGE_COLUMNS], ...shown]} />}
      </Paged>
      {rows.some((row) => row.includes('?')) && <p class="muted">A ? is a count that the vendor did not report.</p>}
    </>
  )
}
