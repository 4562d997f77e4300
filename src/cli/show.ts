import type { Command } from 'commander'
import { InputError } from '../basics/error.js'
import type { Evidence } from '../domain/schema.js'
import { readAnswers } from '../evidence/transcript-answers.js'
import { readTranscripts } from '../evidence/transcripts.js'
import { failingCases, worstCases } from '../views/answers/worst-cases.js'
import { caseListBlocks, casesJson, failedRunBlocks, runBlocks, testBlocks, treeBlocks } from '../views/show.js'
import { transcriptsJson } from '../views/test-tree.js'
import { addNarrowing, findExecutions, isNarrowed, type Narrowing, openTest } from './find-test.js'
import { addCommand, print } from './output.js'

interface Flags extends Narrowing {
  json?: boolean
  failed?: boolean
  transcripts?: boolean
}

export function addShow(program: Command): void {
  const command = addCommand(program, 'show', {
    description: "Print a run's summary again, a test's answers and calls, or the cases that failed.",
    example: 'show "refund prompt" --case "late parcel"',
    json: 'print the evidence of the run or the test or, with --case, --side or --failed, the answers',
  })
    .option('--evidence <file>', 'the run to show (default: the latest)')
    .option('--failed', 'only what failed or has no result, with its answers and reasons')
    .option('--transcripts', "add a test's conversations, if the run saved them")
  addNarrowing(command).action(show)
}

async function show(query: string | undefined, flags: Flags): Promise<void> {
  const { json, failed, all = false } = flags
  const { path, evidence, test } = await openTest(query, flags)
  if (!test && flags.transcripts) throw new InputError('--transcripts shows one test; name it')
  if (!test)
    return failed ? showFailedRun(path, evidence, flags) : print(json, evidence, () => runBlocks(evidence, all))

  const transcripts = flags.transcripts ? readTranscripts(path, evidence) : undefined
  const texts = { answers: readAnswers(path, evidence), transcripts, all }
  const executions = findExecutions(test, flags)
  if (!failed && !isNarrowed(flags)) {
    const value = json && transcripts ? { ...test, transcripts: transcriptsJson(executions, texts) } : test
    return print(json, value, () => (transcripts ? treeBlocks(test, executions, texts) : testBlocks(test, texts)))
  }

  const cases = failed ? failingCases(test, executions) : worstCases(test, executions)
  const showsCalls = transcripts || (flags.case !== undefined && flags.side !== undefined)
  const chosen = cases.flatMap((each) => each.executions)
  print(json, json && casesJson(cases, texts), () =>
    showsCalls && cases.length > 0 ? treeBlocks(test, chosen, texts) : caseListBlocks(cases, texts),
  )
}

function showFailedRun(path: string, evidence: Evidence, { json, all = false }: Flags): void {
  const texts = { answers: readAnswers(path, evidence), all }
  const failedFirst = evidence.tests.toSorted((a, b) => Number(b.outcome === 'failed') - Number(a.outcome === 'failed'))
  const cases = failedFirst.flatMap((test) => failingCases(test, test.executions))
  print(json, json && casesJson(cases, texts), () => failedRunBlocks(evidence, cases, texts))
}
