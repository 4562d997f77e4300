import { useMemo, useState } from 'preact/hooks'
import type { Evidence } from '../../../model/schema.js'
import { title } from '../../headline.js'
import type { ReportData } from '../data.js'
import { runTime } from '../trend.js'
import { Experiments } from './experiments.js'
import { Findings } from './findings.js'
import { Models } from './models.js'
import { Overview } from './overview.js'
import { ReportContext, Section } from './parts.js'
import { type Filter, NO_FILTER, rowsOf } from './rows.js'
import { Spend } from './spend.js'
import { Tests } from './tests.js'
import { Trend } from './trend.js'

export function Report(data: ReportData) {
  const { evidence, causes, trend } = data
  const rows = useMemo(() => rowsOf(evidence), [evidence])
  const [filter, setFilter] = useState(NO_FILTER)
  const shared = useMemo(
    () => ({ ...data, showTests: (only: Partial<Filter>) => setFilter({ ...NO_FILTER, ...only }) }),
    [],
  )
  const experiments = useMemo(() => evidence.tests.filter((test) => test.comparison), [evidence])
  const hasCalls = Object.keys(evidence.models).length > 0

  // Only the tests depend on the filter, so the rest is not drawn again at each key.
  const sections = useMemo(
    () => [
      { id: 'findings', title: 'What to fix', body: causes.length > 0 && <Findings /> },
      {
        id: 'experiments',
        title: 'Which side to ship',
        body: experiments.length > 0 && <Experiments tests={experiments} />,
      },
      { id: 'spend', title: 'Where the money went', body: hasCalls && <Spend rows={rows} /> },
      { id: 'models', title: 'Models', body: hasCalls && <Models /> },
    ],
    [],
  )
  const overview = useMemo(() => <Overview rows={rows} experiments={experiments} />, [])
  const trendBody = useMemo(() => <Trend points={trend} />, [])
  const shown = [
    ...sections,
    {
      id: 'tests',
      title: 'Tests',
      body: rows.length > 0 && <Tests rows={rows} filter={filter} onFilter={setFilter} />,
    },
    { id: 'trend', title: 'Trend', body: trendBody },
  ].filter(({ body }) => body)

  return (
    <ReportContext.Provider value={shared}>
      <header>
        <h1>{title(evidence)}</h1>
        <p class="muted">{factsOf(evidence).join(' · ')}</p>
        {data.transcripts && <p class="warning">This file holds prompts and replies. Share it as you would them.</p>}
        <nav aria-label="Sections">
          {shown.map(({ id, title }) => (
            <a key={id} href={`#${id}`}>
              {title}
            </a>
          ))}
        </nav>
      </header>
      {overview}
      {shown.map(({ id, title, body }) => (
        <Section key={id} id={id} title={title}>
          {body}
        </Section>
      ))}
    </ReportContext.Provider>
  )
}

function factsOf({ run, pricing }: Evidence): string[] {
  const facts = [`${runTime(run.started_at)} UTC`, `${run.mode} mode`]
  if (run.agent) facts.push(`agent ${run.agent}`)
  if (run.commit) facts.push(`${run.branch ?? 'commit'} ${run.commit.slice(0, 7)}`)
  facts.push(pricing ? `rates from ${pricing.source}` : 'no price file')
  return facts
}
