import { dollars, plural } from '../../../basics/numbers.js'
import { type Cause, placeText } from '../../findings.js'
import { Paged, TestsLink, useReport } from './parts.js'

export function Findings() {
  const { causes } = useReport()
  return (
    <Paged items={causes} size={3}>
      {(shown) => shown.map((cause, at) => <Finding key={at} cause={cause} />)}
    </Paged>
  )
}

function Finding({ cause }: { cause: Cause }) {
  const { message, tokens, saving_usd, places } = cause
  const ids = places.flatMap(({ test }) => test ?? [])
  const place = placeText(cause, useReport().evidence.tests)
  return (
    <div class="finding" data-item>
      <p>
        <b>{saving_usd === null ? plural(tokens, 'token') : dollars(saving_usd)}</b>
        <small>{saving_usd === null ? 'no saving computed' : 'estimated saving'}</small>
      </p>
      <p>
        {message}
        <small>
          {saving_usd !== null && `${plural(tokens, 'token')} `}
          {ids.length === 0 ? place : <TestsLink only={{ ids }}>{place}</TestsLink>}
        </small>
      </p>
    </div>
  )
}
