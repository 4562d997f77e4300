import { type Edit, editsAt, matchesOf } from './edits.js'
import { SPELLINGS } from './known-values.js'
import { FOURTH_EDITION, LATEST_EDITION } from './rules/editions.js'

export const REDACTED = '[redacted]'

/** Stands in an answer for a value that its request held too, so that replay can take it from the request. */
const NUMBERED_MARK = /\[redacted (\d+) of (\d+)( as [\w ]+)?\]/g

const AS_BASE64 = ' as base64'
const inBase64 = (value: string): string => Buffer.from(value).toString('base64')

/** What was taken out of a request, numbered in the order in which it was met. */
export class TakenValues {
  /** What each edition of the rules would have taken, in its order. */
  private byEdition = Array.from({ length: LATEST_EDITION + 1 }, () => new Set<string>())
  private numbers: Map<string, string> | undefined

  /** `edition` is the first that finds the value here. */
  add(value: string, edition: number): void {
    if (this.byEdition[edition]?.has(value)) return
    for (const values of this.byEdition.slice(edition)) values.add(value)
    this.numbers = undefined
  }

  has(value: string): boolean {
    return this.by(LATEST_EDITION).has(value)
  }

  /** In the order in which that edition met them. */
  by(edition: number): ReadonlySet<string> {
    return this.byEdition[edition] as Set<string>
  }

  copy(): TakenValues {
    const copy = new TakenValues()
    copy.byEdition = this.byEdition.map((values) => new Set(values))
    return copy
  }

  markFor(value: string, spelling = ''): string {
    // The shortest list that has the value counts. A key may have parts where the dummy that replays it has none.
    this.numbers ??= new Map(this.lists().slice(0, -FOURTH_EDITION).flatMap(numbered))
    const number = this.numbers.get(value)
    if (number) return `[redacted ${number}${spelling}]`
    const decoded = Buffer.from(value, 'base64').toString()
    return !spelling && this.has(decoded) && inBase64(decoded) === value ? this.markFor(decoded, AS_BASE64) : REDACTED
  }

  editsToRestore(text: string): Edit[] {
    return text.includes('[redacted ') ? editsToFill(text, this.lists()) : []
  }

  /** The latest edition's first. After the fourth, each puts its finds behind those of the one before. */
  private lists(): string[][] {
    const lists: string[][] = []
    for (const [edition, values] of this.byEdition.entries()) {
      lists.unshift([...new Set([...(edition > FOURTH_EDITION ? (lists[0] ?? []) : []), ...values])])
    }
    return lists
  }
}

const numbered = (values: string[]) => values.map((value, at) => [value, `${at + 1} of ${values.length}`] as const)

/** The edits that put values in place of an answer's marks. A mark counts in the first list that is as long as it says. */
export function editsToFill(text: string, lists: readonly (readonly string[])[]): Edit[] {
  return editsAt(matchesOf(NUMBERED_MARK, text), ([, number, total, spelling = '']) => {
    const value = lists.find(({ length }) => length === Number(total))?.[Number(number) - 1]
    const spell = spelling === AS_BASE64 ? inBase64 : SPELLINGS[spelling]
    return value !== undefined && spell ? spell(value) : REDACTED
  })
}
