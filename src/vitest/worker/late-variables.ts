import type { Settings } from '../../domain/options.js'

/** `test.env`, or a `.env` that a setup file loads, sets a variable after it was read. A run must not seem guarded by it. */
export function whyTooLate({ guardVariables = {} }: Settings): string | undefined {
  for (const [name, harmless] of Object.entries(guardVariables)) {
    const value = process.env[name]?.trim()
    if (!value || harmless.some((each) => each === value || Number(each) === Number(value))) continue
    return `${name} was set after the run had begun, as by test.env or a setup file, so it has no effect. Set it in the shell, or give the plugin the same value`
  }
  return undefined
}
