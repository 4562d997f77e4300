import { parse, TomlError } from 'smol-toml'
import { InputError } from '../basics/error.js'
import { parseJson } from '../basics/files.js'
import { LIMITS } from '../basics/limits.js'

// The text of a price file as TOML or JSON, with the likely cause of each slip.

// The parser limits the depth of values, but not of dotted keys.
const TOO_MANY_DOTS = new RegExp(
  String.raw`(?:\.[ \t]*(?:[\w-]+|"(?:[^"\\\n]|\\.){0,200}"|'[^'\n]{0,200}')[ \t]*){${LIMITS.priceFileDepth}}`,
)

export function parseToml(text: string, path: string): unknown {
  if (TOO_MANY_DOTS.test(text)) {
    throw new InputError(`${path}: a key is nested deeper than the limit of ${LIMITS.priceFileDepth}`)
  }
  try {
    return parse(text, { maxDepth: LIMITS.priceFileDepth })
  } catch (error) {
    if (!(error instanceof TomlError)) throw error
    const line = text.split('\n', error.line)[error.line - 1]?.trim().slice(0, 200) ?? ''
    const cause = decimalComma(line) ?? unseenCharacter(line) ?? error.message.split('\n', 1)[0]
    throw new InputError(`${path}:${error.line}:${error.column}: ${cause}, in: ${line}`)
  }
}

export function parseBook(text: string, path: string): unknown {
  try {
    return parseJson(text, path)
  } catch (error) {
    const comma = decimalComma(text)
    throw comma ? new InputError(`${path}: ${comma}`) : error
  }
}

/** JSON.parse keeps the last of two equal keys without a word. */
export function rejectRepeatedKeys(text: string, path: string): void {
  const open: Set<string>[] = []
  for (const [token] of text.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"\s*:?|[{}]/g)) {
    if (token === '{') open.push(new Set())
    else if (token === '}') open.pop()
    else if (token.endsWith(':')) {
      const key = token.slice(0, -1).trim()
      if (open.at(-1)?.has(key)) throw new InputError(`${path}: ${key} is given twice; keep one`)
      open.at(-1)?.add(key)
    }
  }
}

function decimalComma(line: string): string | undefined {
  const number = /[=:]\s*([\d.]+,\d+)/.exec(line)?.[1]
  return number && `${number} has a comma; write numbers with a decimal point and no thousands separator`
}

function unseenCharacter(line: string): string | undefined {
  if (line.includes('\u00a0')) return 'there is a no-break space, as web pages have; type a plain one'
  return line.includes('\r') ? 'lines end in a lone carriage return; save the file with LF or CRLF' : undefined
}
