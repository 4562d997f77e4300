import { existsSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { pathFrom } from './paths.js'
import { shellWord } from './text.js'

/**
 * Our command with these arguments, ready to paste into a shell in the folder `from`.
 * It names the installed program by its path. The npm name `quickstarted` is someone else's, and `npx` turns to the
 * registry or its own cache wherever we are not installed, with `--no` as well.
 */
export function ourCommand(words: readonly string[], from = process.cwd()): string {
  return [installedProgram(resolve(from)), ...words].map(shellWord).join(' ')
}

function installedProgram(from: string): string {
  for (let folder = from; ; folder = dirname(folder)) {
    const program = join(folder, 'node_modules/.bin/quickstarted')
    if (existsSync(program)) return pathFrom(from, program)
    // A global install, or one without node_modules, is on the PATH.
    if (dirname(folder) === folder) return 'quickstarted'
  }
}
