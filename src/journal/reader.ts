import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import {
  type RawExecution,
  type RawRecord,
  type RawRun,
  type RawSession,
  type RawTest,
  testId,
} from '../evidence/raw.js'
import type { Run, Warning } from '../evidence/schema.js'
import { tryParse } from '../providers/json.js'
import { type Fact, JOURNAL_SUFFIX } from './facts.js'
import { readFrom } from './tail.js'

/** Hears of each record as it is added, or with a sign of -1 taken back. */
export type RecordListener = (record: RawRecord, sign: number) => void

/** Follows the journals of one run as they grow. */
export class JournalReader {
  private readonly files = new Map<string, FileFacts>()

  constructor(
    private readonly folder: string,
    private readonly listener?: RecordListener,
  ) {}

  /** Catches up with one test file, named by Vitest's id for it. */
  read(name: string): FileFacts {
    const facts = this.files.get(name) ?? new FileFacts(this.listener)
    this.files.set(name, facts)
    const bytes = readFrom(join(this.folder, name + JOURNAL_SUFFIX), facts.offset)
    // A last line without its newline is still being written, or was torn.
    const whole = bytes.lastIndexOf('\n') + 1
    facts.offset += whole
    facts.addLines(bytes.toString('utf8', 0, whole))
    return facts
  }

  /** Everything that was noted, as the facts of `run`. */
  readAll(run: Run): RawRun {
    for (const entry of existsSync(this.folder) ? readdirSync(this.folder) : []) {
      if (entry.endsWith(JOURNAL_SUFFIX)) this.read(entry.slice(0, -JOURNAL_SUFFIX.length))
    }
    const files = [...this.files.values()]
    for (const file of files) file.fillSessions()
    const filtered_by = [
      ...new Set([...run.filtered_by, ...(files.some((file) => file.usedOnly) ? ['selection' as const] : [])]),
    ]
    const fetch_cache_hits = files.reduce((hits, file) => hits + file.cacheHits, 0)
    return {
      run: { ...run, filtered: filtered_by.length > 0, filtered_by, fetch_cache_hits },
      tests: files.flatMap((file) => [...file.tests.values()]),
      outside_tests: files.flatMap((file) => file.outside ?? []),
      warnings: files.flatMap((file) => file.warnings),
    }
  }
}

/** The facts about one test file, folded into trees. */
export class FileFacts {
  offset = 0
  cacheHits = 0
  usedOnly = false
  outside: RawRun['outside_tests'][number] | undefined
  readonly warnings: Warning[] = []
  readonly tests = new Map<number, RawTest>()
  readonly testsByTask = new Map<string, RawTest>()
  private readonly calls = new Map<number, { session: RawSession; records: RawRecord[] }>()
  private readonly sessions = new Map<number, RawSession>()
  private file = ''
  private project = ''
  private stale = false

  constructor(private readonly listener?: RecordListener) {}

  addLines(lines: string): void {
    for (const line of lines.split('\n')) {
      if (!line) continue
      const facts = tryParse(line)
      if (Array.isArray(facts)) for (const fact of facts) this.add(fact)
      else
        this.warnings.push({
          code: 'damaged_journal',
          message: `Part of the journal of ${this.file} is damaged, so calls may be missing.`,
        })
    }
  }

  /** Calls can be replaced or taken back, so sessions get their records only when someone needs them. */
  fillSessions(): void {
    if (!this.stale) return
    this.stale = false
    for (const session of this.sessions.values()) session.records.length = 0
    for (const { session, records } of this.calls.values()) session.records.push(...records)
  }

  private add(fact: Fact): void {
    const { file, project } = this
    switch (fact[0]) {
      case 'file':
        this.file = fact[1]
        this.project = fact[2]
        break
      case 'test': {
        const [, key, taskId, name, occurrence, sides] = fact
        // Until its outcome arrives, a test counts as one that died.
        const test: RawTest = {
          id: testId(project, file, name, occurrence),
          name,
          file,
          project,
          outcome: 'failed',
          executions: [],
        }
        if (sides) test.sides = sides
        this.tests.set(key, test)
        this.testsByTask.set(taskId, test)
        break
      }
      case 'execution': {
        const [, key, testKey, side, repetition, attempt] = fact
        const test = this.tests.get(testKey)
        const execution: RawExecution = {
          name: side ?? (test?.sides ? 'shared hooks' : (test?.name ?? '')),
          side,
          repetition,
          attempt,
          classification: 'interrupted',
          exhausted_budget: null,
          duration_ms: null,
          records: [],
          children: [],
        }
        test?.executions.push(execution)
        this.sessions.set(key, execution)
        break
      }
      case 'outside':
        this.outside = { name: 'outside tests', file, records: [], children: [] }
        this.sessions.set(fact[1], this.outside)
        break
      case 'child': {
        const child = { name: fact[3], records: [], children: [] }
        this.sessions.get(fact[2])?.children.push(child)
        this.sessions.set(fact[1], child)
        break
      }
      case 'usage': {
        const session = this.sessions.get(fact[2])
        if (this.listener) {
          for (const record of this.calls.get(fact[1])?.records ?? []) this.listener(record, -1)
          for (const record of fact[3]) this.listener(record, 1)
        }
        if (session) this.calls.set(fact[1], { session, records: fact[3] })
        this.stale = true
        break
      }
      case 'end': {
        const execution = this.sessions.get(fact[1]) as RawExecution | undefined
        if (!execution) break
        execution.classification = fact[2]
        execution.exhausted_budget = fact[3]
        execution.duration_ms = fact[4]
        break
      }
      case 'outcome': {
        const test = this.tests.get(fact[1])
        if (test) test.outcome = fact[2]
        break
      }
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
}
