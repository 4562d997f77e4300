export interface TextSpan {
  start: number
  end: number
}

export interface Edit extends TextSpan {
  text: string
}

/** Every match of a global pattern. `matchAll` copies its pattern first, which costs more than searching a short text. */
export function matchesOf(pattern: RegExp, text: string): RegExpExecArray[] {
  const matches: RegExpExecArray[] = []
  pattern.lastIndex = 0
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    matches.push(match)
    if (match[0] === '') pattern.lastIndex++
  }
  return matches
}

/** Where a global pattern matches. If it has a group named `value`, that must end the match and is all that counts. */
export function spansOf(pattern: RegExp, text: string): TextSpan[] {
  return matchesOf(pattern, text).map((match) => {
    const end = match.index + match[0].length
    return { start: end - (match.groups?.value ?? match[0]).length, end }
  })
}

/** In order, with those that overlap made one, and empty ones dropped. */
export function joinSpans(spans: readonly TextSpan[]): TextSpan[] {
  const joined: TextSpan[] = []
  for (const { start, end } of spans.toSorted((a, b) => a.start - b.start)) {
    const last = joined.at(-1)
    if (last && start < last.end) last.end = Math.max(last.end, end)
    else if (start < end) joined.push({ start, end })
  }
  return joined
}

export const applyEdits = (text: string, edits: readonly Edit[]): string => editPieces([text], edits).join('')

/** For each position in the edited text, its end included, the position in the text before the edits. */
export function positionsBefore(edits: readonly Edit[], length: number): number[] {
  const positions: number[] = []
  let at = 0
  for (const { start, end, text } of edits) {
    while (at < start) positions.push(at++)
    positions.push(...Array<number>(text.length).fill(start))
    at = end
  }
  while (at <= length) positions.push(at++)
  return positions
}

/** The edits that replace each of these matches. */
export const editsAt = (matches: readonly RegExpExecArray[], replace: (match: RegExpExecArray) => string): Edit[] =>
  matches.map((match) => ({ start: match.index, end: match.index + match[0].length, text: replace(match) }))

/** Edits, in order, a text that came in pieces. Each replacement goes to the piece in which its edit starts. */
export function editPieces(pieces: readonly string[], edits: readonly Edit[]): string[] {
  const whole = pieces.join('')
  let next = 0
  let copied = 0
  let pieceEnd = 0
  return pieces.map((piece) => {
    pieceEnd += piece.length
    let edited = ''
    for (let edit = edits[next]; edit && edit.start < pieceEnd; edit = edits[++next]) {
      edited += whole.slice(copied, edit.start) + edit.text
      copied = edit.end
    }
    edited += whole.slice(copied, pieceEnd)
    copied = Math.max(copied, pieceEnd)
    return edited
  })
}
