import { join, resolve } from 'node:path'
import { type Command, Option } from 'commander'
import { InputError } from '../basics/error.js'
import type { Evidence } from '../domain/schema.js'
import { latestEvidence, OUTPUT_FOLDER } from '../evidence/store.js'
import { readAnswers } from '../evidence/transcript-answers.js'
import { readTranscripts } from '../evidence/transcripts.js'
import { csvReport } from '../views/csv.js'
import { markdownReport } from '../views/markdown.js'
import { otlpReport } from '../views/otlp.js'
import { batched } from '../views/pieces.js'
import { openRun } from './open-run.js'
import { addCommand, print, refuseToReplace, stream, writeOutput } from './output.js'
import { FORMATS, formatFor, type ReportFormat } from './report-format.js'
import { trendUpTo } from './report-trend.js'

interface Flags {
  json?: boolean
  format?: ReportFormat
  output?: string
  transcripts?: boolean
}

const STANDARD_OUTPUT = '-'

export function addReport(program: Command): void {
  addCommand(program, 'report', {
    description: 'Write a run as one HTML page, as Markdown, as CSV or as OpenTelemetry traces.',
    example: 'report --format html --output report.html',
    json: 'print the format and the path that was written',
  })
    .argument('[evidence]', 'the run to report', latestEvidence())
    .addOption(new Option('--format <format>', "(default: by the output's extension, else html)").choices(FORMATS))
    .option(
      '-o, --output <file>',
      `where to write, or - for standard output (default: ${OUTPUT_FOLDER}/report.html, or - for the other formats)`,
    )
    .option('--transcripts', 'put the saved prompts, replies and failure messages in the HTML page')
    .action(report)
}

async function report(input: string, flags: Flags): Promise<void> {
  const named = flags.output === STANDARD_OUTPUT ? undefined : flags.output
  if (named !== undefined) refuseToReplace(named, [input], 'name another file')
  const format = named === undefined ? (flags.format ?? 'html') : await formatFor(named, flags.format)
  const output = flags.output ?? (format === 'html' ? join(OUTPUT_FOLDER, 'report.html') : STANDARD_OUTPUT)
  if (flags.transcripts && format !== 'html') {
    throw new InputError('only the HTML report shows transcripts; leave out --transcripts')
  }
  const pieces = await render(format, await openRun(input), input, flags)
  if (output === STANDARD_OUTPUT) return stream(flags.json ? asJson(format, pieces) : pieces)
  writeOutput(output, batched(format === 'csv' ? markedForExcel(pieces) : pieces))
  print(flags.json, { format, output: resolve(output) }, () => [{ heading: `Wrote ${output}` }])
}

async function render(
  format: ReportFormat,
  evidence: Evidence,
  input: string,
  flags: Flags,
): Promise<Iterable<string>> {
  if (format === 'csv') return csvReport(evidence)
  if (format === 'markdown') return [markdownReport(evidence)]
  if (format === 'otlp') return otlpReport(evidence)
  const { htmlReport } = await import('../views/html/html.js')
  const transcripts = flags.transcripts ? readTranscripts(input, evidence) : undefined
  const answers = readAnswers(input, evidence, { onlyGiven: !flags.transcripts })
  return htmlReport(evidence, answers, { transcripts, trend: await trendUpTo(evidence, input) })
}

function* asJson(format: ReportFormat, pieces: Iterable<string>): Generator<string> {
  yield `{"format":"${format}","content":"`
  for (const piece of pieces) yield JSON.stringify(piece).slice(1, -1)
  yield '"}\n'
}

/** Without a byte order mark, Excel does not read a file as UTF-8. */
function markedForExcel(rows: Iterable<string>): string[] {
  const pieces = [...batched(rows)]
  return pieces.some((piece) => /[^\0-\x7f]/.test(piece)) ? ['\uFEFF', ...pieces] : pieces
}
