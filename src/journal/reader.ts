import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { LineTail } from '../basics/line-tail.js'
import type { RawRun } from '../domain/raw.js'
import type { Run } from '../domain/schema.js'
import { JOURNAL_SUFFIX } from './facts.js'
import { FileFacts } from './file-facts.js'
import type { FactListener } from './filed-parts.js'

/** Follows the journals of one run as they grow. */
export class JournalReader {
  readonly files = new Map<string, FileFacts>()
  private readonly tails = new Map<string, LineTail>()

  constructor(
    readonly folder: string,
    private readonly listener?: FactListener,
  ) {}

  /** Catches up with one test file, named by Vitest's id for it. */
  read(name: string): FileFacts {
    const facts = this.files.get(name) ?? new FileFacts(this.listener)
    this.files.set(name, facts)
    const tail = this.tails.get(name) ?? new LineTail(join(this.folder, name + JOURNAL_SUFFIX))
    this.tails.set(name, tail)
    facts.addLines(tail.newLines())
    return facts
  }

  /** Everything that was noted, as the facts of `run`. */
  readAll(run: Run): RawRun {
    for (const entry of existsSync(this.folder) ? readdirSync(this.folder) : []) {
      if (entry.endsWith(JOURNAL_SUFFIX)) this.read(entry.slice(0, -JOURNAL_SUFFIX.length))
    }
    const files = [...this.files.values()]
    const filtered_by = [
      ...new Set([...run.filtered_by, ...(files.some((file) => file.usedOnly) ? ['selection' as const] : [])]),
    ]
    const fetch_cache_hits = files.reduce((hits, file) => hits + file.cacheHits, 0)
    return {
      run: { ...run, filtered: filtered_by.length > 0, filtered_by, fetch_cache_hits },
      tests: files.flatMap((file) => file.listedTests().map(({ test }) => test)),
      outside_tests: files.flatMap((file) => file.outside ?? []),
      warnings: files.flatMap((file) => file.warnings),
    }
  }
}
