import { rmSync, statSync } from 'node:fs'
import { basename } from 'node:path'
import { type Command, Option } from 'commander'
import { GROUPINGS, type Grouping, spendBy } from '../analysis/spend.js'
import { ourCommand } from '../basics/command.js'
import { rules } from '../basics/fields.js'
import { fileSize, plural } from '../basics/numbers.js'
import { readRuns } from '../evidence/read-runs.js'
import { keptRuns } from '../evidence/store.js'
import { transcriptsBeside } from '../evidence/transcript-lines.js'
import { sum } from '../stats/intervals.js'
import { spendBlocks, spendCsv } from '../views/spend.js'
import { numberOption } from './number-option.js'
import { addCommand, print, stream, warn } from './output.js'

interface Flags {
  json?: boolean
  by: Grouping
  format: 'text' | 'json' | 'csv'
  prune?: boolean
  keep: number
}

const filesOf = (path: string): string[] => [path, transcriptsBeside(path)]

function keptRunAt(path: string) {
  const bytes = sum(filesOf(path).map((file) => statSync(file, { throwIfNoEntry: false })?.size ?? 0))
  return { id: basename(path, '.json'), path, bytes }
}

const total = (runs: { bytes: number }[]): string =>
  `${plural(runs.length, 'run')}, ${fileSize(sum(runs.map(({ bytes }) => bytes)))}`

export function addRuns(program: Command): void {
  addCommand(program, 'runs', {
    description: 'Total what the kept runs cost, and delete old ones.',
    example: 'runs --by branch ci-artifacts',
  })
    .argument('[evidence...]', 'further evidence files, or folders of them')
    .addOption(new Option('--by <what>', 'one row for each').choices(GROUPINGS).default('month'))
    .addOption(
      new Option('--format <format>', 'how to print the totals').choices(['text', 'json', 'csv']).default('text'),
    )
    .option('--prune', 'delete all but the newest kept runs, with their transcripts')
    .addOption(numberOption('--keep <n>', 'how many runs --prune leaves', rules.count).default(100))
    .action(async (given: string[], { json, by, format, prune, keep }: Flags) => {
      // What a killed run spent is in its journal alone, until something recovers it.
      const { recoverDeadRuns } = await import('../evidence/recover.js')
      const damaged = recoverDeadRuns('.').filter(({ code }) => code === 'damaged_journal')
      const paths = keptRuns('.')
      const found = await readRuns(paths, given)
      found.leftOut.push(...damaged.map(({ message }) => message.replace(/\.$/, '')))
      const spend = spendBy(by, found)
      const runs = paths.map(keptRunAt)
      const old = runs.slice(0, Math.max(0, runs.length - keep))
      const pruned = prune ? old : []
      for (const file of pruned.flatMap(({ path }) => filesOf(path))) rmSync(file, { force: true })
      for (const reason of spend.left_out) warn(`${reason}; the totals leave it out`)
      if (format === 'csv' && !json) return stream(spendCsv(spend))

      const kept = runs.slice(pruned.length)
      const lines = [`kept: ${total(kept)}`]
      if (prune) lines.push(`deleted: ${total(pruned)}`)
      else if (old.length > 0)
        lines.push(`to delete the oldest ${total(old)}: ${ourCommand(['runs', '--prune', '--keep', String(keep)])}`)
      print(json || format === 'json', { ...spend, kept, pruned }, () => [
        { heading: 'quickstarted runs' },
        ...spendBlocks(spend),
        { lines },
      ])
    })
}
