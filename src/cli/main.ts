#!/usr/bin/env node
import { Command, CommanderError } from 'commander'
import { messageOf } from '../basics/error.js'
import { addCompare } from './compare.js'
import { addDiff } from './diff.js'
import { addExplain } from './explain.js'
import { addInit } from './init.js'
import { EXIT, isClosedPipe, warn } from './output.js'
import { addPlan } from './plan.js'
import { addPrices } from './prices.js'
import { addMerge, addReprice } from './rebuild.js'
import { addRecordings } from './recordings.js'
import { addReport } from './report.js'
import { addRun } from './run.js'
import { addRuns } from './runs.js'
import { addShow } from './show.js'

const program = new Command('quickstarted')
  .description('What a suite of LLM agent tests uses and costs.')
  .version(VERSION)
  .exitOverride()
const COMMANDS = [
  addRun,
  addCompare,
  addPlan,
  addShow,
  addExplain,
  addDiff,
  addRecordings,
  addReprice,
  addPrices,
  addMerge,
  addReport,
  addRuns,
  addInit,
]
for (const add of COMMANDS) add(program)

// A reader such as `head` may close the pipe early.
process.stdout.on('error', (error) => {
  if (!isClosedPipe(error)) throw error
})

// No top-level await: chunks that a command loads import this one, and would wait for it for ever.
program.parseAsync().catch((error: unknown) => {
  if (!(error instanceof CommanderError)) warn(messageOf(error))
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? EXIT.ok : EXIT.badInput
})
