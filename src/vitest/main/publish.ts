import { appendFileSync, statSync } from 'node:fs'
import { relative } from 'node:path'
import kleur from 'kleur'
import type { Vitest } from 'vitest/node'
import { messageOf } from '../../basics/error.js'
import { dollars } from '../../basics/numbers.js'
import { plain } from '../../basics/text.js'
import type { RawTest } from '../../domain/raw.js'
import type { Evidence } from '../../domain/schema.js'
import { saveEvidence } from '../../evidence/store.js'
import { type Block, toTerminal } from '../../views/document.js'
import { callsText } from '../../views/figures.js'
import { markdownReport } from '../../views/markdown.js'
import { summary, TERMINAL_ROWS } from '../../views/summary.js'
import { stdoutIsTaken } from '../internals.js'
import type { Configuration } from './configuration.js'
import { replayNotes } from './replay-notes.js'

/** GitHub drops a step's whole summary if it is larger. */
const JOB_SUMMARY_BYTES = 1024 * 1024
/** Vitest's own GitHub reporter may still add to it. */
const ROOM_FOR_OTHERS = 16 * 1024

/** Warnings that fail the run, since something that was paid for is lost. */
const LOSSES = ['journal_failed', 'recording_failed']

/** Saves and prints the evidence, and says whether it was saved. The totals are printed either way. */
export function publish(
  vitest: Vitest,
  configuration: Configuration,
  evidence: Evidence,
  facts: RawTest[],
  notes: Block[],
): boolean {
  const failure = save(evidence, configuration)
  const path = plain(relative(process.cwd(), configuration.outputFile))
  const saved = failure ? '' : `\n  ${kleur.dim(`evidence: ${path}`)}\n`
  const blocks = [...summary(evidence, TERMINAL_ROWS, facts), ...notes, ...replayNotes(vitest, evidence)]
  print(vitest, toTerminal(blocks) + saved)
  if (failure) reportFailure(vitest, failure)
  if (evidence.run.status === 'interrupted' || evidence.warnings.some(({ code }) => LOSSES.includes(code)))
    process.exitCode ||= 1
  addToJobSummary(vitest, evidence)
  return failure === undefined
}

/** Saves a run's evidence again, now with the calls that came after its summary. */
export function amend(vitest: Vitest, configuration: Configuration, evidence: Evidence): boolean {
  const { estimated_cost_usd, cost_status } = evidence.totals
  const cost = estimated_cost_usd === null ? 'unknown' : `${dollars(estimated_cost_usd)} (${cost_status})`
  const line = `  quickstarted: with those after the last test, ${callsText(evidence.totals, 'model call')}; estimated cost: ${cost}`
  print(vitest, line)
  if (evidence.run.stop_reason) reportFailure(vitest, evidence.run.stop_reason)
  const failure = save(evidence, configuration)
  if (failure) reportFailure(vitest, failure)
  return failure === undefined
}

/** Gives what to tell the user, if it fails. */
function save(evidence: Evidence, { root, outputFile }: Configuration): string | undefined {
  try {
    saveEvidence(evidence, root, outputFile)
    return undefined
  } catch (error) {
    return `THE EVIDENCE WAS NOT SAVED to ${outputFile}: ${messageOf(error)}. The next run recovers what the journal holds.`
  }
}

const print = (vitest: Vitest, text: string): void => vitest.logger[stdoutIsTaken(vitest) ? 'error' : 'log'](text)

export function reportFailure(vitest: Vitest, message: string): void {
  vitest.logger.error(kleur.red(`quickstarted: ${plain(message)}`))
  process.exitCode ||= 1
}

function addToJobSummary(vitest: Vitest, evidence: Evidence): void {
  const path = process.env.GITHUB_STEP_SUMMARY
  if (!path) return
  try {
    const used = statSync(path, { throwIfNoEntry: false })?.size ?? 0
    const markdown = markdownReport(evidence, JOB_SUMMARY_BYTES - ROOM_FOR_OTHERS - used)
    if (markdown) appendFileSync(path, `\n${markdown}`)
  } catch (error) {
    vitest.logger.error(`quickstarted: the job summary could not be written: ${messageOf(error)}`)
  }
}
