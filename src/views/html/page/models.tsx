import { groupRows, modelsOf } from '../../usage-rows.js'
import { runRecords } from './this-run.js'
import { PagedTable } from './widgets.js'

export function Models() {
  const rows = groupRows('model', modelsOf(runRecords))
  return (
    <>
      <PagedTable name="models" rows={rows} size={10} />
      {rows.some((row) => row.some((cell) => cell.endsWith('?'))) && (
        <p class="muted">A ? is a count that the vendor did not report.</p>
      )}
    </>
  )
}
