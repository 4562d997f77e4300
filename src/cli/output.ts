import { existsSync, realpathSync } from 'node:fs'
import { resolve } from 'node:path'
import { pipeline } from 'node:stream/promises'
import type { Command } from 'commander'
import { codeOf, InputError, messageOf } from '../basics/error.js'
import { type Content, writeAtomically } from '../basics/files.js'
import { plain } from '../basics/text.js'
import { type Block, terminalLines } from '../views/document.js'
import { batched, jsonPieces } from '../views/pieces.js'

export const EXIT = { ok: 0, failed: 1, badInput: 2 }

export interface Help {
  description: string
  example: string
  /** What exit code 1 means, if the command uses it. */
  fails?: string
  json?: string
}

/** Adds a command with what every command has: an example, `--json` and its exit codes. */
export function addCommand(program: Command, name: string, { description, example, fails, json }: Help): Command {
  const codes = ['0  done', ...(fails ? [`1  ${fails}`] : []), '2  bad input or usage']
  return program
    .command(name)
    .description(description)
    .option('--json', json ?? 'print JSON')
    .addHelpText('after', `\nExample:\n  quickstarted ${example}\n\nExit codes:\n  ${codes.join('\n  ')}`)
}

export function print(json: boolean | undefined, value: unknown, blocks: () => Block[]): void {
  const pieces = json ? jsonPieces(value) : terminalLines(blocks()).map((line) => `${line}\n`)
  for (const piece of batched(pieces)) process.stdout.write(piece)
  process.stdout.write('\n')
}

/** Exits once the output has left, since a global setup may have left a server or a timer running. */
export function exitWhenPrinted(code: number): void {
  process.stdout.write('', () => process.exit(code))
}

export const isClosedPipe = (error: unknown): boolean => codeOf(error) === 'EPIPE'

/** Writes no faster than the reader reads, so that the output is never all in memory. */
export async function stream(pieces: Iterable<string>): Promise<void> {
  try {
    await pipeline(batched(pieces), process.stdout, { end: false })
  } catch (error) {
    if (!isClosedPipe(error)) throw error
  }
}

export const canonical = (path: string): string => (existsSync(path) ? realpathSync(path) : resolve(path))

export function refuseToReplace(output: string, inputs: readonly string[], remedy: string): void {
  if (inputs.some((input) => canonical(input) === canonical(output))) {
    throw new InputError(`${output}: this is also an input; ${remedy}`)
  }
}

export function writeOutput(path: string, content: Content): void {
  try {
    writeAtomically(path, content)
  } catch (error) {
    if (error instanceof InputError) throw error
    throw new InputError(`${path}: it cannot be written (${messageOf(error)})`)
  }
}

export function warn(message: string): undefined {
  process.stderr.write(`quickstarted: ${plain(message)}\n`)
}
