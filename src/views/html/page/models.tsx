import { modelsOf, USAGE_COLUMNS, usageCells } from '../../usage-rows.js'
import { PagedTable } from './parts.js'
import { runRecords } from './shared.js'

export function Models() {
  const rows = modelsOf(runRecords).map(({ name, expense }) => [name, ...usageCells(expense)])
  return (
    <>
      <PagedTable name="models" rows={[['model', ...USAGE_COLUMNS], ...rows]} size={10} />
      {rows.some((row) => row.some((cell) => cell.endsWith('?'))) && (
        <p class="muted">A ? is a count that the vendor did not report.</p>
      )}
    </>
  )
}
