import { createHash } from 'node:crypto'
import type { Evidence, Execution, Session, Test, UsageRecord } from '../domain/schema.js'
import { whyMissing } from '../verdicts/trial.js'
import { type Attributes, callAttributes, callName, toKeyValues } from './otlp-attributes.js'
import { runOutcomeOf } from './outcome.js'

// The JSON encoding of OTLP: https://opentelemetry.io/docs/specs/otlp/#json-protobuf-encoding

const KIND = { internal: 1, client: 3 }
const STATUS_ERROR = 2

/** Milliseconds since 1970. */
interface Period {
  start: number
  end: number
}

interface TraceSpan extends Period {
  name: string
  kind?: number
  /** Made only as the span is written, since all of a large run's would not fit in memory. */
  attributes(): Attributes
  error?: string
  rejected?: Session['rejected']
  children: TraceSpan[]
}

/** One trace, with a span for the run and for each test, execution, child and call. The pieces make one line. */
export function* otlpReport(evidence: Evidence): Generator<string> {
  const { run, tests, outside_tests } = evidence
  const traceId = createHash('sha256').update(run.id).digest('hex').slice(0, 32)
  const start = Date.parse(run.started_at) || 0
  let spans = 0

  function* write(span: TraceSpan, parentSpanId?: string): Generator<string> {
    const spanId = (++spans).toString(16).padStart(16, '0')
    yield (spans > 1 ? ',' : '') + JSON.stringify({ traceId, spanId, parentSpanId, ...fieldsOf(span) })
    for (const child of span.children) yield* write(child, spanId)
  }

  const outside = outside_tests.map((session) =>
    sessionSpan(session, start, { 'quickstarted.span': 'outside_tests', 'test.suite.name': session.file }),
  )
  const children = [...tests.map((test) => testSpan(test, start)), ...outside]
  const { state, headline } = runOutcomeOf(evidence)
  const resource = {
    'service.name': 'quickstarted',
    'vcs.ref.head.revision': run.commit,
    'vcs.ref.head.name': run.branch,
  }
  yield `{"resourceSpans":[{"resource":${JSON.stringify({ attributes: toKeyValues(resource) })},`
  yield `"scopeSpans":[{"scope":${JSON.stringify({ name: 'quickstarted', version: VERSION })},"spans":[`
  yield* write({
    name: 'run',
    ...spanning([{ start, end: Date.parse(run.finished_at) || start }, ...children], start),
    attributes: () => ({
      'quickstarted.span': 'run',
      'quickstarted.run.id': run.id,
      'quickstarted.run.mode': run.mode,
    }),
    error: run.stop_reason ?? (state === 'failed' ? headline : undefined),
    children,
  })
  yield ']}]}]}\n'
}

const nanoseconds = (ms: number): string => String(BigInt(Math.round(ms * 1000)) * 1000n)

function fieldsOf({ name, kind = KIND.internal, start, end, attributes, error, rejected }: TraceSpan) {
  return {
    name,
    kind,
    startTimeUnixNano: nanoseconds(start),
    endTimeUnixNano: nanoseconds(end),
    attributes: toKeyValues(attributes()),
    events: rejected?.map(({ status, started_at }) => ({
      name: 'quickstarted.rejected',
      timeUnixNano: nanoseconds(Date.parse(started_at) || start),
      attributes: toKeyValues({ 'http.response.status_code': status }),
    })),
    status: error === undefined ? undefined : { code: STATUS_ERROR, message: error },
  }
}

/** What has no time of its own, such as a call given to `usage.record`, is put at its parent's start. */
function periodOf({ started_at, duration_ms }: Execution | UsageRecord, fallback: number): Period {
  const start = Date.parse(started_at ?? '') || fallback
  return { start, end: start + (duration_ms ?? 0) }
}

function spanning(periods: readonly Period[], fallback: number): Period {
  if (periods.length === 0) return { start: fallback, end: fallback }
  return {
    start: periods.reduce((first, { start }) => Math.min(first, start), Infinity),
    end: periods.reduce((last, { end }) => Math.max(last, end), 0),
  }
}

function testSpan(test: Test, runStart: number): TraceSpan {
  const children = test.executions.map((execution) => executionSpan(execution, runStart))
  const status = { passed: 'pass', failed: 'fail', skipped: 'skipped' }[test.outcome]
  return {
    name: test.name,
    ...spanning(children, runStart),
    attributes: () => ({
      'quickstarted.span': 'test',
      'test.case.name': test.id,
      'test.case.result.status': status,
      'test.suite.name': test.file,
    }),
    error: test.outcome === 'failed' ? 'failed' : undefined,
    children,
  }
}

function executionSpan(execution: Execution, runStart: number): TraceSpan {
  const { side, repetition, attempt, classification, failure, scores = {} } = execution
  const period = periodOf(execution, runStart)
  const span = sessionSpan(execution, period.start, {
    'quickstarted.span': 'execution',
    'quickstarted.side': side,
    'quickstarted.case': execution.case,
    'quickstarted.repetition': repetition,
    'quickstarted.attempt': attempt,
    'quickstarted.classification': classification,
    'quickstarted.missing': whyMissing(execution),
    'error.type': failure?.name,
    ...Object.fromEntries(Object.entries(scores).map(([name, double]) => [`quickstarted.score.${name}`, { double }])),
  })
  const error = classification === 'passed' || classification === 'skipped' ? undefined : classification
  return { ...span, ...spanning([period, span], runStart), error }
}

function sessionSpan(session: Session, parentStart: number, attributes: Attributes = {}): TraceSpan {
  const children = [
    ...session.records.map((record) => callSpan(record, parentStart)),
    ...session.children.map((child) => sessionSpan(child, parentStart)),
  ]
  return {
    name: session.name,
    ...spanning(children, parentStart),
    attributes: () => ({ 'quickstarted.span': 'child', 'quickstarted.role': session.role, ...attributes }),
    rejected: session.rejected,
    children,
  }
}

const callSpan = (record: UsageRecord, parentStart: number): TraceSpan => ({
  name: callName(record),
  kind: KIND.client,
  ...periodOf(record, parentStart),
  attributes: () => callAttributes(record),
  children: [],
})
