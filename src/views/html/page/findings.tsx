import { dollars, plural } from '../../../basics/numbers.js'
import { type Cause, overlapNotes, placeText } from '../../findings.js'
import { causes, evidence } from './this-run.js'
import { Lines, List, TestsLink } from './widgets.js'

export function Findings({ shown }: { shown: Cause[] }) {
  return (
    <>
      <List name="findings" items={shown} size={3} itemClass="finding">
        {(cause) => <Finding cause={cause} />}
      </List>
      <Lines lines={overlapNotes(shown)} />
    </>
  )
}

function Finding({ cause }: { cause: Cause }) {
  const { message, tokens, saving_usd, places } = cause
  const [first, ...others] = places.flatMap(({ test }) => test ?? [])
  const place = placeText(cause, evidence.tests)
  const only = others.length > 0 ? { finding: String(causes.indexOf(cause) + 1) } : { test: first ?? '' }
  return (
    <>
      <p>
        <b>{saving_usd === null ? plural(tokens, 'token') : dollars(saving_usd)}</b>
        <small>{saving_usd === null ? 'no saving computed' : 'estimated saving'}</small>
      </p>
      <p>
        {message}
        <small>
          {saving_usd !== null && `${plural(tokens, 'token')} `}
          {first === undefined ? place : <TestsLink only={only}>{place}</TestsLink>}
        </small>
      </p>
    </>
  )
}
