import { dirname } from 'node:path'

const setOf = (names: string): Set<string> => new Set(names.trim().split(/\s+/))

/** These call no model and start no other program. */
const ALWAYS = setOf(`
  : [ basename cat cd chmod cmp cp cut date df diff dirname du echo exit export false getconf grep head hostname id jq
  kill ldd ln ls mkdir mktemp mv nproc pgrep printenv printf ps pwd readlink realpath rm rmdir seq sleep stat tail
  tee test touch tr true uname uniq wc which whoami`)

/** Git's other commands can run hooks or aliases. */
const GIT_COMMANDS = setOf('--version add blame config describe diff init log ls-files rev-list rev-parse show status')

/** The options with which `find`, ripgrep and `sort` start programs. A variable could hold one. */
const STARTS_PROGRAMS = /^(-exec|-ok|--pre|--compress)|\$/

/** Only a program in one of these is trusted by its name. `./cat` could be anything. */
const SYSTEM_FOLDER = /^(\/usr|\/usr\/local|\/opt\/homebrew|\/nix\/.+|\/run\/current-system\/sw)?\/s?bin$/

/** `path` is where the program was found. A shell's own commands are found nowhere. */
export function isHarmless(name: string, path: string | undefined, args: readonly string[]): boolean {
  // tsx and Vite compile through this.
  if (name === 'esbuild') return args[0]?.startsWith('--service=') === true
  if (path !== undefined && !SYSTEM_FOLDER.test(dirname(path))) return false
  if (name === 'git') return GIT_COMMANDS.has(args[args[0] === '-C' ? 2 : 0] ?? '')
  if (['find', 'rg', 'sort'].includes(name)) return !args.some((arg) => STARTS_PROGRAMS.test(arg))
  return ALWAYS.has(name)
}
