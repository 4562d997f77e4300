/** Where a shell takes its commands from, and the arguments that they get. */
export type ShellsWork = { from: 'text' | 'file'; source: string; args: string[] } | { from: 'input' }

const OPTION = /^[-+]./
const OPTION_WITH_VALUE = /^([-+][a-z]*o|--rcfile|--init-file)$/i
/** A redirection in a script's text comes to us as a word. */
const NO_FILE = /^(-$|\/dev\/stdin$|\d?[<>])/

/** https://pubs.opengroup.org/onlinepubs/9799919799/utilities/sh.html */
export function shellsWork(shell: string, args: string[]): ShellsWork {
  const ofCmd = shell === 'cmd' ? args.findIndex((arg) => /^\/c$/i.test(arg)) : -1
  if (ofCmd >= 0) return { from: 'text', source: (args[ofCmd + 1] ?? '').replace(/^"(.*)"$/s, '$1'), args: [] }

  let letters = ''
  let at = 0
  for (let option = args[at]; option !== undefined && OPTION.test(option); option = args[at]) {
    if (/^-[a-z]+$/i.test(option)) letters += option
    at += OPTION_WITH_VALUE.test(option) ? 2 : 1
  }
  const [source, ...rest] = args.slice(at)
  // The first word after a text names the shell itself.
  if (letters.includes('c')) return { from: 'text', source: source ?? '', args: rest.slice(1) }
  if (letters.includes('s') || source === undefined || NO_FILE.test(source)) return { from: 'input' }
  return { from: 'file', source, args: rest }
}
