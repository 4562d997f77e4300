import type { Environment } from '../basics/environment.js'
import { checkValue, isThenable, rules } from '../basics/fields.js'
import { SESSION } from '../basics/shared-keys.js'
import { bindTo, type Host } from '../context/host.js'
import type { Totals, UsageRecord } from '../domain/schema.js'
import type { Session } from '../meter/execution.js'
import { type RecordedUsage, recordUsage } from '../meter/explicit-record.js'
import { meterOf } from '../meter/meter.js'
import type { Thrown } from '../meter/outcome.js'
import { callsIn } from '../meter/session-usage.js'
import type { Sources } from '../wiring/install.js'
import { giveScore, type ScoreOptions, type ScorerResult, type ScoreValue } from './score.js'

/** The usage of the running test. */
export interface Usage {
  /**
   * Books a call to the innermost running session. Past a budget it keeps the record, then throws.
   * @example usage.record({ model: 'in-house', input: 24, output: 90 })
   */
  record(call: RecordedUsage): void
  /**
   * Runs `fn` in a child session, whose usage also counts in its parent, once.
   * @example const notes = await usage.child('research', () => research(topic))
   */
  child<T>(name: string, fn: (usage: Usage) => T): T
  /**
   * Runs `fn` in a child session that counts in totals and the run cap, but not in budgets, matchers or a side's cost.
   * @example const quality = await usage.judge(() => grade(reply))
   */
  judge<T>(fn: (usage: Usage) => T): T
  /**
   * Grades this execution from 0 to 1, once for each name. `null` means that it could not be graded.
   * @example usage.score('made up', 0.1, { lowerIsBetter: true, reason: 'Names an order that does not exist' })
   */
  score(name: string, value: ScoreValue | ScorerResult | Omit<ScorerResult, 'name'>, options?: ScoreOptions): void
  /**
   * Takes a scorer's result as it comes, such as one of autoevals.
   * @example usage.score(await usage.judge(() => Factuality({ input, output, expected })))
   */
  score(result: ScorerResult, options?: ScoreOptions): void
  /**
   * Keeps this execution's answer, as text or JSON, for the report. It is saved redacted, beside the evidence.
   * @example usage.output(reply)
   */
  output(value: unknown): void
  /**
   * Ties `fn` to this session wherever it is later called, for work that goes through a shared queue.
   * @example await queue.push(usage.bind(() => agent.ask('Hello')))
   */
  bind<Fn extends (...args: never[]) => unknown>(fn: Fn): Fn
  /**
   * A copy of `base` whose vendor base-URL variables point at a loopback gateway for this session.
   * @example await execa('python', ['agent.py'], { env: await usage.env() })
   */
  env(base?: Environment): Promise<Record<string, string>>
  /**
   * A base URL for this session that forwards to `upstream`.
   * @example const codex = new Codex({ baseUrl: await usage.gateway('https://api.openai.com/v1') })
   */
  gateway(upstream: string | URL): Promise<string>
  /**
   * Follows a Claude Agent SDK query or a Copilot SDK session, whose calls happen in another process.
   * @example for await (const message of usage.track(query({ prompt }))) {}
   */
  track<T extends object>(agent: T): T
  /**
   * The totals so far, children included, whether live, replayed or mocked.
   * @example expect(usage.totals().tokens.output).toBeLessThan(2000)
   */
  totals(): Totals
  /**
   * The records so far, children included, in the order they started.
   * @example expect(usage.calls().map((call) => call.model)).toEqual(['gpt-5'])
   */
  calls(): UsageRecord[]
  /** The `agent` setting, for suites that pick an agent by name. */
  readonly agent: string | null
}

/** @internal */
export interface UsageHost extends Host {
  sources: Sources | undefined
  failureOf(error: unknown): Thrown
}

/** @internal */
export const sessionBehind = (usage: unknown): Session | undefined =>
  (usage as { [SESSION]?: Session } | null)?.[SESSION]

/**
 * Its methods need no `this`, so they can be destructured or passed as callbacks.
 * @internal
 */
export function createUsage(runtime: UsageHost, own: Session): Usage {
  const { scopes } = runtime
  const { execution } = own
  const innermost = (): Session => {
    const running = scopes.getStore()?.session
    return own.contains(running) ? running : own
  }
  const runIn = <T>(session: Session, fn: (usage: Usage) => T): T =>
    scopes.run({ session }, () => fn(createUsage(runtime, session)))

  const usage: Usage = {
    agent: execution.books.settings.agent ?? null,
    record: (call) => recordUsage(innermost(), call),
    track(agent) {
      if (!runtime.sources) throw new Error('usage.track: capture is off here. Run this test in a Node project')
      return runtime.sources.track(agent, innermost())
    },
    async env(base = process.env) {
      checkValue('usage.env', 'base', base, rules.object)
      const defined = Object.fromEntries(Object.entries(base).filter(([, value]) => value !== undefined))
      const routed = await runtime.sources?.capture.gateway.environmentFor(innermost(), defined)
      return (routed ?? defined) as Record<string, string>
    },
    async gateway(upstream) {
      const url = String(upstream)
      checkValue('usage.gateway', 'upstream', url, rules.httpUrl)
      return runtime.sources?.capture.gateway.urlFor(innermost(), url) ?? url
    },
    totals: () => own.totals(),
    calls: () => callsIn(own),
    child(name, fn) {
      checkValue('usage.child', 'name', name, rules.name)
      checkValue('usage.child', 'fn', fn, rules.callback)
      return runIn(innermost().child(name), fn)
    },
    judge(fn) {
      checkValue('usage.judge', 'fn', fn, rules.callback)
      const judge = innermost().child('judge', 'judge')
      const endJudging = execution.clock.pause('judge')
      const onError = (error: unknown) => {
        execution.judgeThrew ||= runtime.failureOf(error).failure.kind !== 'assertion'
        endJudging()
      }
      // It waits inside the session, since some requests, such as supertest's, are sent only when `then` is called.
      return runIn(judge, (inner) => whenSettled(() => fn(inner), endJudging, onError))
    },
    score(...args: unknown[]) {
      try {
        giveScore(execution, args)
      } catch (error) {
        // A score that cannot be taken is the test's fault, and counts against no side.
        execution.badScore ??= runtime.failureOf(error)
        throw error
      }
    },
    output(value) {
      if (isThenable(value)) throw new TypeError('usage.output: got a promise. Await it first')
      meterOf(execution).profiler?.answers.output(execution, value)
      execution.books.journal.add(['output', execution.root.key()])
    },
    bind(fn) {
      checkValue('usage.bind', 'fn', fn, rules.callback)
      return bindTo(scopes, { session: innermost(), bound: true }, fn)
    },
  }
  return Object.defineProperty(usage, SESSION, { value: own })
}

/** Gives what `fn` gives, and tells how it ended or how its promise settled. */
function whenSettled<T>(fn: () => T, onValue: () => void, onError: (error: unknown) => void): T {
  try {
    const result = fn()
    if (isThenable(result)) startOnce(result).then(onValue, onError)
    else onValue()
    return result
  } catch (error) {
    onError(error)
    throw error
  }
}

/** A request builder sends again each time that `then` is called, so the caller's `await` must share our result. */
function startOnce(thenable: PromiseLike<unknown>): PromiseLike<unknown> {
  if (thenable instanceof Promise) return thenable
  const started = new Promise((resolve, reject) => thenable.then(resolve, reject))
  const original = Object.getOwnPropertyDescriptor(thenable, 'then')
  const shareOnce: typeof started.then = (...handlers) => {
    // The builder may be used again, for another request.
    if (original) Reflect.defineProperty(thenable, 'then', original)
    else Reflect.deleteProperty(thenable, 'then')
    return started.then(...handlers)
  }
  Reflect.defineProperty(thenable, 'then', { value: shareOnce, configurable: true, writable: true })
  return started
}
