import { parsePriceFile } from './parse.js'
import { MILLION, suspectUnit } from './units.js'

// Adds to the text of a TOML price file, and leaves all that the user wrote as it is.

const MODELS_HEADER = /^\uFEFF?[ \t]*\[[ \t]*["']?models["']?[ \t]*\].*/im

/** Puts lines under `[models]`. Gives nothing if the file's layout has no such place. */
export function withLines(text: string, lines: string[], path: string): string | undefined {
  const newline = text.includes('\r\n') ? '\r\n' : '\n'
  const added = newline + lines.join(newline)
  const result = MODELS_HEADER.test(text)
    ? text.replace(MODELS_HEADER, (line) => line + added)
    : `${text}${/\n$/.test(text) ? '' : newline}[models]${added}${newline}`
  try {
    const { perTokens, rates } = parsePriceFile(result.replace(/^\uFEFF/, ''), path)
    // Judged as if all were typed, since cheap models could have the file refused once the user adds an entry.
    if (perTokens !== undefined || suspectUnit(rates, '') === undefined) return result
    return result.replace(/^\uFEFF?/, (mark) => `${mark}per_tokens = ${MILLION}${newline}`)
  } catch {
    return undefined
  }
}
