import { createRequire } from 'node:module'
import { resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import type { Command } from 'commander'
import { bundlePath } from '../basics/bundles.js'
import { handedOver } from '../vitest/main/handover.js'
import { vitestProgram } from '../vitest/main/running-vitest.js'
import { addCommand, EXIT } from './output.js'
import { addSuiteFlags, applySuiteFlags } from './suite-flags.js'

export function addRun(program: Command): void {
  const command = addCommand(program, 'run', {
    description: 'Run Vitest once with the quickstarted reporter. Other arguments go to Vitest.',
    example: 'run --max-run-tokens 500000 --repeat 3 refunds.test.ts',
    fails: 'a test failed, the run was interrupted, or Vitest could not start',
    json: 'print the evidence, and send all other output to standard error',
  })
  addSuiteFlags(command).action(async (_arguments, { json }: { json?: boolean }) => {
    const rest = applySuiteFlags(command)
    if (json) printOnlyEvidence()
    handedOver().keepsReporters = !rest.some((word) => /^--reporters?(=|$)/.test(word))
    const watch = rest.includes('--watch') || rest.includes('-w')
    await startVitest([watch ? 'watch' : 'run', ...rest])
  })
}

/** Vitest's own command runs in this process, so its signals, prompts and exit code need no passing on. */
export async function startVitest(args: string[]): Promise<void> {
  const vitest = vitestProgram()
  process.once('exit', () => {
    if (handedOver().rejectedInput) process.exitCode = EXIT.badInput
  })
  // Changed in place: `plan --pilot` has imported Vitest already, which then holds this very array.
  process.argv.splice(1, process.argv.length, vitest, ...args, `--reporter=${reporterName()}`)
  await import(pathToFileURL(vitest).href)
}

/** Vitest keeps the options that the config gives a reporter only if the flag has the same name. */
export function reporterName(): string {
  try {
    createRequire(resolve('package.json')).resolve('quickstarted')
    return 'quickstarted'
  } catch {
    return bundlePath('index.js')
  }
}

export function printOnlyEvidence(): void {
  const write = process.stdout.write.bind(process.stdout)
  process.stdout.write = process.stderr.write.bind(process.stderr)
  handedOver().onEvidence = (evidence) => write(`${JSON.stringify(evidence)}\n`)
}
