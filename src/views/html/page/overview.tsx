import type { ComponentChildren } from 'preact'
import { expenseOf } from '../../../analysis/expense.js'
import { dollars, integer, plural } from '../../../basics/numbers.js'
import { COUNTERS } from '../../../domain/tokens.js'
import { type Choice, choiceOf } from '../../experiment/advice.js'
import { isLikely } from '../../experiment/table.js'
import { callCount, cost, countIn } from '../../figures.js'
import { notesOnTotals, shortfalls } from '../../headline.js'
import { runOutcomeOf } from '../../outcome.js'
import { costText } from '../../usage-rows.js'
import { MARKS, markCounts } from './listed-tests.js'
import { causes, evidence, experiments, listedTests, runExpense, runRecords } from './this-run.js'
import { Lines, Link, List, TestsLink } from './widgets.js'

/** The short answers: did it pass, what did it cost, what should be fixed, and which side should ship. */
export function Overview() {
  const missing = shortfalls(evidence)
  const [top] = causes
  return (
    <div id="overview">
      {missing.length > 0 && (
        <p role="alert" class="banner">
          <b>These totals are incomplete: </b>
          {missing.join('; ')}.
        </p>
      )}
      <div class="cards">
        <Outcome />
        <Cost incomplete={missing.length > 0} />
        {top && (
          <Card
            label={top.saving_usd === null ? 'Largest finding' : 'Largest saving, estimated'}
            answer={top.saving_usd === null ? plural(top.tokens, 'token') : dollars(top.saving_usd)}
          >
            <Link to={{ at: 'findings' }}>{plural(causes.length, 'finding')}</Link>
          </Card>
        )}
        {experiments.length > 0 && <Recommended />}
      </div>
      <section aria-label="Usage">
        <Counters />
        <Lines lines={notesOnTotals(evidence)} />
        <List name="warnings" items={evidence.warnings} size={5}>
          {({ message }) => <p class="warning">{message}</p>}
        </List>
      </section>
    </div>
  )
}

function Card(props: { label: string; answer: string; tone?: string; children?: ComponentChildren }) {
  return (
    <section class="card" aria-label={props.label}>
      <h2>{props.label}</h2>
      <p class={`answer ${props.tone ?? ''}`}>{props.answer}</p>
      <div class="muted">{props.children}</div>
    </section>
  )
}

/** The counts of the live calls or, if there was none, of the replayed or mocked ones. */
function Counters() {
  const { live, replayed, totals } = runExpense
  const shown = live ?? totals
  const unbilled = replayed ? 'replayed' : 'mocked'
  const counters = COUNTERS.map((counter) => {
    const count = shown.tokens[counter]
    return [`${counter.replace('_', ' ')} tokens`, count === null ? 'not reported' : countIn(shown, count)]
  })
  counters.unshift([`${live || shown.calls === 0 ? 'live' : unbilled} calls`, callCount(shown)])
  return (
    <dl class="counters">
      {counters.map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  )
}

function Outcome() {
  const { state, headline, notes } = runOutcomeOf(evidence)
  const others = (evidence.run.tests_run ?? 0) > evidence.tests.length
  return (
    <Card
      label={others && evidence.run.tests_failed === undefined ? 'Outcome of the tests that used a model' : 'Outcome'}
      answer={headline}
      tone={state}
    >
      <Lines lines={notes} />
      <p class="links">
        {others && listedTests.length > 0 && <span>Listed below:</span>}
        {markCounts(listedTests).map(([mark, count]) => (
          <TestsLink key={mark} only={{ outcome: mark }}>
            {integer(count)} {MARKS[mark]}
          </TestsLink>
        ))}
      </p>
    </Card>
  )
}

function Cost({ incomplete }: { incomplete: boolean }) {
  const { totals } = evidence
  const replayed = expenseOf(runRecords.filter(({ origin }) => origin === 'replay'))
  const mocked = runRecords.filter(({ origin }) => origin === 'mock').length
  const notes: string[] = []
  if (totals.reported_cost_usd !== undefined) {
    const calls = plural(totals.calls_with_reported_cost ?? 0, 'call')
    notes.push(`The answers to ${calls} say that they cost ${dollars(totals.reported_cost_usd)}`)
  }
  if (totals.premium_requests !== null) notes.push(`Premium requests: ${totals.premium_requests}`)
  if (replayed.totals.calls > 0) notes.push(`${plural(replayed.totals.calls, 'replayed call')}: ${costText(replayed)}`)
  if (mocked > 0) notes.push(`${plural(mocked, 'mocked call')}, not spend`)
  const noCalls = incomplete ? 'No live call seen' : 'No live call'
  return (
    <Card
      label="Estimated cost"
      answer={totals.calls === 0 ? noCalls : cost(totals)}
      tone={incomplete ? 'incomplete' : ''}
    >
      <Lines lines={notes} />
      {runRecords.length > 0 && <Link to={{ at: 'spend' }}>Where it went</Link>}
    </Card>
  )
}

function Recommended() {
  const choices = experiments.map(({ comparison }) => choiceOf(comparison))
  const [only] = choices
  if (only && choices.length === 1) {
    const isLongShot = experiments.some(({ comparison }) => !isLikely(comparison, only.side ?? ''))
    const betLabel = isLongShot ? 'Best bet, but probably not good enough' : 'Best bet, not proved'
    return (
      <Card label={only.kind === 'bet' ? betLabel : 'Side to ship'} answer={only.side ?? 'None yet'}>
        <Link to={{ at: 'experiments' }}>{only.text}</Link>
      </Card>
    )
  }
  const count = (kind: Choice['kind']) => choices.filter((choice) => choice.kind === kind).length
  return (
    <Card label="Side to ship" answer={`${integer(count('proved'))} of ${integer(choices.length)} decided`}>
      <Link to={{ at: 'experiments' }}>{plural(choices.length, 'A/B test')}</Link>
      {count('bet') > 0 && `, ${integer(count('bet'))} with only a best bet`}
    </Card>
  )
}
