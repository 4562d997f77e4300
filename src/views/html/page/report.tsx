import { title } from '../../headline.js'
import { runTime } from '../run-times.js'
import { Experiments } from './experiments.js'
import { Findings } from './findings.js'
import { Models } from './models.js'
import { Overview } from './overview.js'
import { Spend } from './spend.js'
import { Tests } from './tests.js'
import { answers, causes, evidence, experiments, listedTests, transcripts } from './this-run.js'
import { Trend } from './trend.js'
import { Link } from './widgets.js'

/** It is drawn once. Each part follows its own settings in the address. */
export function Report() {
  const hasCalls = Object.keys(evidence.models).length > 0
  const sections = [
    { id: 'experiments', title: 'Which side to ship', body: experiments.length > 0 && <Experiments /> },
    { id: 'findings', title: 'What to fix', body: causes.length > 0 && <Findings shown={causes} /> },
    { id: 'spend', title: 'Where the money went', body: hasCalls && <Spend /> },
    { id: 'models', title: 'Models', body: hasCalls && <Models /> },
    { id: 'tests', title: 'Tests', body: listedTests.length > 0 && <Tests /> },
    { id: 'trend', title: 'Trend', body: <Trend /> },
  ].filter(({ body }) => body)
  const texts = transcripts ? 'prompts and replies' : answers.size > 0 && 'questions and answers'

  return (
    <>
      <header>
        <h1>{title(evidence)}</h1>
        <p class="muted">{runFacts().join(' · ')}</p>
        {texts && <p class="warning">This file holds {texts}. Share it as you would them.</p>}
        <nav aria-label="Sections">
          {sections.map(({ id, title }) => (
            <Link key={id} to={{ at: id }}>
              {title}
            </Link>
          ))}
        </nav>
      </header>
      <Overview />
      {sections.map(({ id, title, body }) => (
        <section key={id} id={id} aria-label={title}>
          <h2>{title}</h2>
          {body}
        </section>
      ))}
    </>
  )
}

function runFacts(): string[] {
  const { run, pricing } = evidence
  const facts = [`${runTime(run.started_at)} UTC`, `${run.mode} mode`]
  if (run.agent) facts.push(`agent ${run.agent}`)
  if (run.commit) facts.push(`${run.branch ?? 'commit'} ${run.commit.slice(0, 7)}`)
  facts.push(pricing ? `rates from ${pricing.source}` : 'no price file')
  return facts
}
