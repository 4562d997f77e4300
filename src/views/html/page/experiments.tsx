import { plural } from '../../../basics/numbers.js'
import { plain } from '../../../basics/text.js'
import type { FullComparison } from '../../../domain/schema.js'
import { adviceOf, choiceOf } from '../../experiment/advice.js'
import { experimentNotes } from '../../experiment/notes.js'
import { coverageText, figureName, sidesThatDecide, sideTable } from '../../experiment/table.js'
import { verdictsOf } from '../../experiment/verdicts.js'
import { testLabel } from '../../usage-rows.js'
import { useOpen } from './address.js'
import { Cases } from './cases.js'
import { QualityPlot } from './quality-plot.js'
import { type AbTest, experiments } from './this-run.js'
import { Disclosure, Lines, List, Table } from './widgets.js'

const OPEN_AT_FIRST = 2

export function Experiments() {
  return (
    <List name="experiments" items={experiments} size={10} itemClass="experiment">
      {(test, at) => (
        <Disclosure name={`ab ${test.id}`} summary={<Summary test={test} />} open={at < OPEN_AT_FIRST}>
          {() => <Experiment test={test} />}
        </Disclosure>
      )}
    </List>
  )
}

function Summary({ test }: { test: AbTest }) {
  const { comparison } = test
  const { kind, text } = choiceOf(comparison)
  const facts = [plural(comparison.ranking.length, 'side'), coverageText(comparison, comparison.coverage)]
  if (comparison.from_recordings) facts.push('from recordings, with would-be costs')
  return (
    <>
      <span class={`badge ${test.outcome}`}>{test.outcome}</span> <b>{testLabel(test)}</b>{' '}
      <span class={`choice-${kind}`}>{text}</span> <span class="muted">· {facts.join(' · ')}</span>
    </>
  )
}

/** Only a recommendation is green. A bet has a broken outline, since it is no proof. */
const TONES = { proved: 'decided', bet: 'bet', none: '' }

function Experiment({ test }: { test: AbTest }) {
  const { experiment, comparison } = test
  return (
    <>
      {adviceOf(comparison, experiment).map(({ kind, lead, text, details }) => (
        <p key={kind} class={`advice ${TONES[kind]}`}>
          <b>{lead}:</b> {[text, ...details].map(plain).join('\n')}
        </p>
      ))}
      <Ranking comparison={comparison} />
      <div class="columns">
        <QualityPlot comparison={comparison} />
        <div class="notes">
          <AgainstBaseline comparison={comparison} />
          <List name="notes" items={experimentNotes(comparison, experiment)} size={10}>
            {(note) => <Lines lines={[note]} />}
          </List>
        </div>
      </div>
      <Cases test={test} comparison={comparison} />
    </>
  )
}

const FIRST_SIDES = 10

/** The best sides, and those further down that a choice rests on. */
function Ranking({ comparison }: { comparison: FullComparison }) {
  const { ranking, frontier, recommended } = comparison
  const { open, toggle } = useOpen('all sides')
  const [header = [], ...rows] = sideTable(comparison)
  const matters = new Set([...ranking.slice(0, FIRST_SIDES), ...frontier, ...sidesThatDecide(comparison)])
  const shown = ranking.flatMap((side, at) => {
    const [name, ...cells] = rows[at] ?? []
    return open || matters.has(side) ? { side, cells: [`${at + 1}. ${name}`, ...cells] } : []
  })
  return (
    <>
      <div class="ranking">
        <Table
          rows={[header, ...shown.map(({ cells }) => cells)]}
          marked={shown.findIndex(({ side }) => side === recommended)}
        />
      </div>
      {ranking.some((side) => !matters.has(side)) && (
        <button type="button" class="more" onClick={toggle}>
          {open ? 'Show fewer sides' : `Show all ${plural(ranking.length, 'side')}`}
        </button>
      )}
    </>
  )
}

function AgainstBaseline({ comparison }: { comparison: FullComparison }) {
  const verdicts = verdictsOf(comparison)
  const isOnly = verdicts.length === 1
  return (
    <>
      {verdicts.length > 1 && (
        <p class="muted">
          The {figureName(comparison)} against {comparison.baseline}
        </p>
      )}
      <List name="verdicts" items={verdicts} size={5}>
        {({ title, summary, lines }) => (
          <Disclosure name={title} summary={isOnly ? title : summary} open={isOnly}>
            {() => <Lines lines={lines} />}
          </Disclosure>
        )}
      </List>
    </>
  )
}
