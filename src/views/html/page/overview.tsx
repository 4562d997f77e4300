import type { ComponentChildren } from 'preact'
import { expenseOf } from '../../../analysis/expense.js'
import { dollars, integer, plural } from '../../../basics/numbers.js'
import { recordsOfRun } from '../../../domain/raw.js'
import type { FullComparison, Test } from '../../../domain/schema.js'
import { COUNTERS } from '../../../domain/tokens.js'
import { type Choice, choiceOf } from '../../experiment/advice.js'
import { callCount, cost, countIn } from '../../figures.js'
import { outcomeOf, remarks, shortfalls } from '../../headline.js'
import { costText } from '../../usage-rows.js'
import { Lines, Link, Paged, TestsLink, useReport } from './parts.js'
import { type ListedTest, MARKS, markCounts } from './rows.js'

/** The short answers: did it pass, what did it cost, what should be fixed, and which side should ship. */
export function Overview({ rows, experiments }: { rows: ListedTest[]; experiments: Test[] }) {
  const { evidence, causes } = useReport()
  const missing = shortfalls(evidence)
  const { live, replayed, totals: others } = expenseOf(recordsOfRun(evidence))
  const shown = live ?? others
  const unbilled = replayed ? 'replayed' : 'mocked'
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
        <Outcome rows={rows} />
        <Cost incomplete={missing.length > 0} />
        {top && (
          <Card
            label={top.saving_usd === null ? 'Largest finding' : 'Largest saving, estimated'}
            answer={top.saving_usd === null ? plural(top.tokens, 'token') : dollars(top.saving_usd)}
          >
            <Link to={{ at: 'findings' }}>{plural(causes.length, 'finding')}</Link>
          </Card>
        )}
        {experiments.length > 0 && <Recommended tests={experiments} />}
      </div>
      <section aria-label="Usage">
        <dl class="counters">
          <Counter label={`${live || shown.calls === 0 ? 'live' : unbilled} calls`} value={callCount(shown)} />
          {COUNTERS.map((counter) => (
            <Counter
              key={counter}
              label={`${counter.replace('_', ' ')} tokens`}
              value={shown.tokens[counter] === null ? 'not reported' : countIn(shown, shown.tokens[counter])}
            />
          ))}
        </dl>
        <Lines lines={remarks(evidence)} />
        <Paged name="warnings" items={evidence.warnings} size={5}>
          {(warnings) =>
            warnings.map(({ message }) => (
              <p key={message} class="warning" data-item>
                {message}
              </p>
            ))
          }
        </Paged>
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

function Counter({ label, value }: { label: string; value: string }) {
  return (
    <div>
      <dt>{label}</dt>
      <dd>{value}</dd>
    </div>
  )
}

function Outcome({ rows }: { rows: ListedTest[] }) {
  const { evidence } = useReport()
  const { state, headline, notes } = outcomeOf(evidence)
  const others = (evidence.run.tests_run ?? 0) > evidence.tests.length
  return (
    <Card
      label={others && evidence.run.tests_failed === undefined ? 'Outcome of the tests that used a model' : 'Outcome'}
      answer={headline}
      tone={state}
    >
      <Lines lines={notes} />
      <p class="links">
        {others && rows.length > 0 && <span>Listed below:</span>}
        {markCounts(rows).map(([mark, count]) => (
          <TestsLink key={mark} only={{ outcome: mark }}>
            {integer(count)} {MARKS[mark]}
          </TestsLink>
        ))}
      </p>
    </Card>
  )
}

function Cost({ incomplete }: { incomplete: boolean }) {
  const { evidence } = useReport()
  const { totals } = evidence
  const records = recordsOfRun(evidence)
  const replayed = expenseOf(records.filter(({ origin }) => origin === 'replay'))
  const mocked = records.filter(({ origin }) => origin === 'mock').length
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
      {records.length > 0 && <Link to={{ at: 'spend' }}>Where it went</Link>}
    </Card>
  )
}

function Recommended({ tests }: { tests: Test[] }) {
  const choices = tests.map((test) => choiceOf(test.comparison as FullComparison))
  const [only] = choices
  if (only && choices.length === 1) {
    return (
      <Card label={only.kind === 'bet' ? 'Best bet, not proved' : 'Side to ship'} answer={only.side ?? 'None yet'}>
        <Link to={{ at: 'experiments' }}>{only.text}</Link>
      </Card>
    )
  }
  const count = (kind: Choice['kind']) => choices.filter((choice) => choice.kind === kind).length
  return (
    <Card label="Side to ship" answer={`${integer(count('proved'))} of ${integer(tests.length)} decided`}>
      <Link to={{ at: 'experiments' }}>{plural(tests.length, 'A/B test')}</Link>
      {count('bet') > 0 && `, ${integer(count('bet'))} with only a best bet`}
    </Card>
  )
}
