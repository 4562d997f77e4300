import kleur from 'kleur'
import type { Vitest } from 'vitest/node'
import { dollars, integer, percent } from '../../basics/numbers.js'
import { plain } from '../../basics/text.js'
import type { Totals } from '../../domain/schema.js'
import { tokenSum } from '../../domain/tokens.js'
import type { RunCap } from '../../meter/run-cap.js'
import type { LiveRun } from '../../run/live-run.js'
import { experimentProgress } from '../../views/experiment/progress.js'
import { callsText, cost, tokenCount } from '../../views/figures.js'
import { addToReporters } from '../internals.js'

const MOST_EXPERIMENTS = 4

/** Adds usage to what Vitest's own reporters draw. */
export function decorateReporters(vitest: Vitest, current: () => LiveRun | undefined, cap: RunCap | undefined): void {
  addToReporters(
    vitest,
    (test) => tokenSuffix(current()?.builtTest(test.module.id, test.id)?.totals),
    () => [...experimentLines(current()), ...progressLines(current(), cap)],
  )
}

function tokenSuffix(totals: Totals | undefined): string {
  if (totals?.calls) return kleur.dim(` ${tokenCount(totals)} tokens`)
  return totals?.not_billed ? kleur.dim(` ${tokenCount(totals.not_billed)} tokens, not billed`) : ''
}

const labelled = (label: string, text: string): string => `${kleur.dim(label.padStart(11))}  ${text}`

function experimentLines(run: LiveRun | undefined): string[] {
  const lines = (run?.runningTests() ?? []).flatMap((test) => experimentProgress(test, Date.now()) ?? [])
  return lines.slice(0, MOST_EXPERIMENTS).map((line) => labelled('A/B', plain(line)))
}

function progressLines(run: LiveRun | undefined, cap: RunCap | undefined): string[] {
  const spent = run?.spentSoFar
  if (!spent || (spent.calls === 0 && !cap)) return []
  cap?.refresh()
  const { max_tokens, max_usd } = cap?.limits ?? {}
  // Calls in flight would make every figure read as partial.
  const parts = [
    `${integer(tokenSum(spent.tokens))} tokens in ${callsText(spent)}`,
    spent.estimated_cost_usd !== null && `${cost({ ...spent, cost_status: 'complete' })} priced so far`,
    cap && max_tokens && `${percent(cap.tokens / max_tokens)} of the cap of ${integer(max_tokens)} tokens`,
    cap && max_usd && `${percent(cap.usd / max_usd)} of the cap of ${dollars(max_usd)}`,
  ]
  return [labelled('Usage', parts.filter(Boolean).join(', '))]
}
