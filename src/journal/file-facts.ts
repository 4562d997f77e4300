import { isoTime } from '../basics/clock.js'
import { tryParse } from '../basics/json.js'
import { unseenRecord } from '../domain/gaps.js'
import { addScore } from '../domain/grades.js'
import type { Position } from '../domain/identity.js'
import {
  type RawExecution,
  type RawRecord,
  type RawRun,
  type RawSession,
  type RawTest,
  recordsOfAll,
  testId,
} from '../domain/raw.js'
import type { Warning } from '../domain/schema.js'
import type { TurnFact } from '../domain/turn.js'
import type { ChildFact, FileFact, Key, Outcome, SessionFact } from './facts.js'
import { type FactListener, FiledCall, Owner, type SessionEntry, TestEntry } from './filed-parts.js'
import { Fold } from './fold.js'

/** Beside a record, these show that a test used a model or was graded. */
const EARN_A_PLACE = new Set<SessionFact[0]>(['rejected', 'stop', 'output', 'input', 'score'])

/** The facts about one test file, folded into trees. */
export class FileFacts extends Fold<SessionEntry, FiledCall> {
  cacheHits = 0
  usedOnly = false
  isDamaged = false
  /** Under `compare`, what this run of the file was for. */
  turn: TurnFact | undefined
  readonly warnings: Warning[] = []
  private readonly tests = new Map<Key, TestEntry>()
  private readonly testsByTask = new Map<string, TestEntry>()
  private readonly outsideTests = {
    name: 'outside tests',
    file: '',
    records: [] as RawRecord[],
    children: [] as RawSession[],
  }
  private readonly outsideOwner: Owner
  private project = ''

  constructor(private readonly listener?: FactListener) {
    super()
    this.outsideOwner = new Owner(listener)
  }

  /** Absent unless something has happened outside tests. */
  get outside(): RawRun['outside_tests'][number] | undefined {
    return this.outsideOwner.isUsed || recordsOfAll([this.outsideTests]).length > 0 ? this.outsideTests : undefined
  }

  get hasTests(): boolean {
    return this.tests.size > 0
  }

  addLines(lines: Iterable<string>): void {
    for (const line of lines) {
      if (!line) continue
      const facts = tryParse(line)
      if (Array.isArray(facts)) for (const fact of facts) this.add(fact)
      else this.noteDamage()
    }
  }

  /** The tests that have used a model. */
  listedTests(): Readonly<TestEntry>[] {
    return this.everyTest().filter(({ listed }) => listed)
  }

  listedTest(taskId: string): RawTest | undefined {
    const entry = this.testsByTask.get(taskId)
    return entry?.listed ? entry.test : undefined
  }

  /** Also the tests that are in the journal and have used no model. */
  everyTest(): Readonly<TestEntry>[] {
    return [...this.tests.values()]
  }

  protected newChild({ session: parent, owner }: SessionEntry, [, , , name, role]: ChildFact): SessionEntry {
    const session: RawSession = { name, records: [], children: [] }
    if (role) session.role = role
    parent.children.push(session)
    owner.noteChange()
    return { session, owner }
  }

  protected newBooking(_key: Key, session: SessionEntry): FiledCall {
    return new FiledCall(session)
  }

  protected addToSession({ session, owner }: SessionEntry, fact: SessionFact): void {
    const execution = session as RawExecution
    owner.noteChange()
    owner.isUsed ||= EARN_A_PLACE.has(fact[0])
    switch (fact[0]) {
      case 'rejected':
        session.rejected ??= []
        session.rejected.push(fact[2])
        break
      case 'doubt':
        execution.attribution_doubt = true
        break
      case 'input':
        execution.input_digest = fact[2]
        break
      case 'score':
        addScore(execution, fact[2])
        break
      case 'transcript':
        execution.transcript = fact[2]
        break
      case 'end':
        if (owner !== this.outsideOwner) this.endExecution(execution, fact[2], owner)
        break
      case 'warning_if_failed':
        owner.warningIfFailed = { code: fact[2], message: fact[3] }
    }
  }

  protected addToFile(fact: FileFact): void {
    switch (fact[0]) {
      case 'file':
        this.outsideTests.file = fact[1]
        this.project = fact[2]
        break
      case 'turn':
        this.turn = fact[1]
        break
      case 'test':
        this.addTest(fact[1], fact[2], fact[3], fact[4], fact[5])
        break
      case 'experiment':
        Object.assign(this.tests.get(fact[1])?.test ?? {}, { experiment: fact[2] })
        this.tests.get(fact[1])?.noteChange()
        break
      case 'standing':
        Object.assign(this.tests.get(fact[1])?.test ?? {}, { standing: fact[2] })
        break
      case 'outcome':
        this.finishTest(fact[1], fact[2])
        break
      case 'execution':
        this.addExecution(fact[1], fact[2], fact[3], fact[4])
        break
      case 'outside':
        this.addOutside(fact[1], fact[2])
        break
      case 'warning':
        this.warnings.push({ code: fact[1], message: fact[2] })
        break
      case 'cache_hit':
        this.cacheHits++
        break
      case 'only':
        this.usedOnly = true
    }
  }

  /** The line may have held a call of any execution that was running. */
  private noteDamage(): void {
    this.isDamaged = true
    this.outsideTests.records.push(unseenRecord('damaged_journal'))
    for (const { test, finished } of this.tests.values()) {
      if (finished) continue
      for (const execution of test.executions) if (execution.duration_ms === null) execution.attribution_doubt = true
    }
  }

  private addTest(key: Key, taskId: string, name: string, occurrence: number, sides: string[] | undefined): void {
    const { project } = this
    const { file } = this.outsideTests
    const id = testId(project, file, name, occurrence)
    // Until its outcome arrives, a test counts as one that died.
    const test: RawTest = { id, name, file, project, outcome: 'failed', executions: [] }
    const entry = new TestEntry(test, taskId, this.listener)
    this.tests.set(key, entry)
    this.testsByTask.set(taskId, entry)
    if (!sides) return
    test.sides = sides
    entry.isUsed = true
  }

  private finishTest(key: Key, outcome: RawTest['outcome']): void {
    const entry = this.tests.get(key)
    if (!entry) return
    entry.test.outcome = outcome
    entry.finished = true
    if (entry.listed) this.listener?.finished(entry.test)
  }

  private addExecution(key: Key, testKey: Key, position: Position, startedAt: number): void {
    const owner = this.tests.get(testKey)
    if (!owner) return
    const { test } = owner
    const execution: RawExecution = {
      name: position.side ?? (test.sides ? 'shared hooks' : test.name),
      ...position,
      classification: 'interrupted',
      missing: 'interrupted',
      exhausted_budget: null,
      started_at: isoTime(startedAt),
      duration_ms: null,
      records: [],
      children: [],
    }
    test.executions.push(execution)
    owner.noteChange()
    this.sessions.set(key, { session: execution, owner })
  }

  private addOutside(key: Key, fixture: string | undefined): void {
    const { outsideTests } = this
    const session = fixture ? { name: `fixture ${fixture}`, records: [], children: [] } : outsideTests
    if (session !== outsideTests) outsideTests.children.push(session)
    this.sessions.set(key, { session, owner: this.outsideOwner })
  }

  private endExecution(execution: RawExecution, outcome: Outcome, { warningIfFailed }: Owner): void {
    execution.classification = outcome.classification
    execution.exhausted_budget = outcome.budget ?? null
    execution.duration_ms = outcome.durationMs
    execution.latency_ms = outcome.latencyMs
    execution.missing = outcome.missing
    if (outcome.failedCall) execution.failed_call = outcome.failedCall
    if (warningIfFailed && outcome.classification === 'failed') this.warnings.push(warningIfFailed)
    if (outcome.failure) execution.failure = outcome.failure
    if (outcome.failureMessage) execution.failure_message = outcome.failureMessage
  }
}
