import { createHash } from 'node:crypto'
import { InputError } from '../../basics/error.js'
import { inMebibytes, LIMITS } from '../../basics/limits.js'
import type { Evidence, Session, Test } from '../../domain/schema.js'
import type { Answers, SavedAnswer } from '../../domain/transcripts.js'
import { comparisonOf } from '../../evidence/comparison.js'
import { batched, jsonPieces } from '../pieces.js'
import { DATA_ELEMENT, type ReportData } from './data.js'

/** One file that needs nothing else. Users' text is only in the JSON, and the page sets it only as text. */
export function htmlReport(
  evidence: Evidence,
  answers: Answers,
  extras: Pick<ReportData, 'trend' | 'transcripts'>,
): string[] {
  const report: ReportData = {
    evidence: { ...evidence, tests: evidence.tests.map(forPage) },
    answers: evidence.tests.map((test) => answersOf(test, answers)),
    ...extras,
  }
  const scriptHash = createHash('sha256').update(PAGE_SCRIPT).digest('base64')
  const opening = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-${scriptHash}'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>quickstarted report</title>
<style>${PAGE_STYLE}</style>
</head>
<body>
<noscript>This report needs JavaScript. For plain text, run quickstarted report --format markdown.</noscript>
<script type="application/json" id="${DATA_ELEMENT}">`
  const closing = `</script>
<script>${PAGE_SCRIPT}</script>
</body>
</html>
`
  return [opening, ...dataPieces(report), closing]
}

function forPage(test: Test): Test {
  return { ...test, comparison: comparisonOf(test), executions: test.executions.map(lighter) }
}

/** Without what the page derives or never reads, which is half of the evidence, and of the time to open it. */
function lighter<S extends Session>({ totals: _, ...session }: S): S {
  const records = session.records.map(({ id: _id, priced_as: _entry, if_fixed: _fixed, ...record }) => record)
  return { ...session, records, children: session.children.map(lighter) } as unknown as S
}

function answersOf({ executions }: Test, answers: Answers): (SavedAnswer | null)[] {
  const asked = new Set<string | undefined>()
  return executions.map((execution) => {
    const answer = answers.get(execution)
    if (!answer) return null
    const isFirst = !asked.has(execution.case)
    asked.add(execution.case)
    return isFirst ? answer : { ...answer, question: undefined }
  })
}

/** A browser must hold the data as one string, so a page with more would stay blank. */
function dataPieces(report: ReportData): string[] {
  const pieces: string[] = []
  let bytes = 0
  for (const piece of batched(jsonPieces(report))) {
    // The two marks that force a direction on text would turn the figures after a name back to front.
    const inert = piece.replaceAll('<', '\\u003c').replace(/[\u202d\u202e]/g, '\\ufffd')
    bytes += Buffer.byteLength(inert)
    if (bytes > LIMITS.evidenceBytes) {
      const remedy = report.transcripts ? 'leave out --transcripts' : 'use --format markdown or csv'
      throw new InputError(`the page would be larger than the limit of ${inMebibytes(LIMITS.evidenceBytes)}; ${remedy}`)
    }
    pieces.push(inert)
  }
  return pieces
}
